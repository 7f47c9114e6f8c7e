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
from hunkwise.syntax import layout
from hunkwise.text import to_bytes
from hunkwise.wording import escape_unprintable

_COLOURS = {"+": "green", "-": "red", "@": "blue"}


def run(options: Namespace) -> int:
    write = writer.git_diff if options.style == "git" else writer.package_diff
    wheels = inputs.wheel_pair(options)
    if options.output and _is_archive(options.output, wheels):
        kind = "an sdist" if layout.sdist_suffix(options.output.resolve().name) else "a wheel"
        raise SourceError(
            f"{options.output} is {kind}, which -o would overwrite; name another file"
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


def _is_archive(output: Path, wheels: FilePair) -> bool:
    name = output.resolve().name
    return output.is_file() and (
        name.endswith((".whl", *layout.SDIST_SUFFIXES))
        or any(output.samefile(origin.location) for origin in wheels.origins)
    )


def _show(text: str) -> None:
    """For people, so a file's escape sequences are spelt out. Pipes get the exact bytes."""
    paint = Painter(sys.stdout)
    for line in text.removesuffix("\n").split("\n"):
        shown = "\t".join(map(escape_unprintable, line.split("\t")))
        print(paint(shown, _COLOURS[line[0]]) if line[:1] in _COLOURS else shown)
