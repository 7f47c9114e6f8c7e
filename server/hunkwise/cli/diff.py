"""`hunkwise diff`."""

import sys
from argparse import Namespace
from pathlib import Path

from hunkwise.changes.diff import writer
from hunkwise.cli import inputs
from hunkwise.cli.terminal import Painter, progress
from hunkwise.sources import disk
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import SourceError
from hunkwise.text import to_bytes
from hunkwise.wording import escape_unprintable

_COLOURS = {"+": "green", "-": "red", "@": "blue"}


def run(options: Namespace) -> int:
    write = writer.git_diff if options.style == "git" else writer.package_diff
    wheels = inputs.wheel_pair(options)
    if options.output and _is_wheel(options.output, wheels):
        raise SourceError(
            f"{options.output} is a wheel, which -o would overwrite; name another file"
        )
    text = "".join(write(wheels, progress, find_renames=options.find_renames))
    progress.clear()
    if options.output and str(options.output) not in ("-", "/dev/stdout"):
        disk.replace_file(options.output, to_bytes(text))
    elif sys.stdout.isatty():
        _show(text)
    else:
        sys.stdout.buffer.write(to_bytes(text))
    return 0


def _is_wheel(output: Path, wheels: FilePair) -> bool:
    return output.is_file() and (
        output.resolve().suffix == ".whl" or any(output.samefile(w.location) for w in wheels)
    )


def _show(text: str) -> None:
    """For people, so a file's escape sequences are spelt out. Pipes get the exact bytes."""
    paint = Painter(sys.stdout)
    for line in text.removesuffix("\n").split("\n"):
        shown = "\t".join(map(escape_unprintable, line.split("\t")))
        print(paint(shown, _COLOURS[line[0]]) if line[:1] in _COLOURS else shown)
