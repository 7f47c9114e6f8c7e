"""`hunkwise diff`."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from hunkwise.changes.diff import writer
from hunkwise.cli.context import wheel_pair
from hunkwise.cli.terminal import Painter, progress
from hunkwise.sources import disk
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import SourceError
from hunkwise.syntax import layout
from hunkwise.text import to_bytes
from hunkwise.wording import escape_unprintable

_COLOURS = {"+": "green", "-": "red", "@": "blue"}
_BATCH = 4 << 20


def run(options: Namespace) -> int:
    write = writer.git_diff if options.style == "git" else writer.package_diff
    wheels = wheel_pair(options)
    if options.output and _is_archive(options.output, wheels):
        kind = "an sdist" if layout.sdist_suffix(options.output.resolve().name) else "a wheel"
        raise SourceError(
            f"{options.output} is {kind}, which -o would overwrite; name another file"
        )
    batches = _batches(write(wheels, progress, find_renames=options.find_renames))
    if options.output and str(options.output) not in ("-", "/dev/stdout"):
        _save(batches, options.output)
    elif sys.stdout.isatty():
        for batch in batches:
            _show(batch)
    else:
        sys.stdout.buffer.writelines(map(to_bytes, batches))
    return 0


def _batches(pieces: Iterable[str]) -> Iterator[str]:
    """Join pieces of whole lines, so that a diff of usual size is written whole or not at all."""
    waiting, size = [], 0
    for piece in pieces:
        waiting.append(piece)
        if (size := size + len(piece)) >= _BATCH:
            progress.clear()
            yield "".join(waiting)
            waiting, size = [], 0
    progress.clear()
    if size:
        yield "".join(waiting)


def _save(batches: Iterable[str], output: Path) -> None:
    """Leave the file alone until the whole diff is made."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(2 * _BATCH) as whole:
        for batch in batches:
            whole.write(to_bytes(batch))
        disk.replace_file(output, whole)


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
