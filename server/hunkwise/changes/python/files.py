"""The Python files that a changeset changes: whole where there is evidence, else their hunks."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple, cast

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import read_head
from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.model import FileChange
from hunkwise.changes.python.model import Module, Piece
from hunkwise.changes.python.reader import READER
from hunkwise.lazy import regex
from hunkwise.sources.files import SourceError, has_file
from hunkwise.syntax import layout
from hunkwise.syntax.lines import heading, hunk_lines, side_lines
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Text, to_bytes

_SUFFIXES = (".py", ".pyw", ".pth")
_SHEBANG = regex(rb"#![^\n]{0,200}python")
_DEFINED = regex(r"(?:async )?(?:def|class) (\w+)")
_NOT_RUN = regex(rb"(?<![^\r\n])(?!import[ \t])[^\r\n]+")
"""Of a `.pth` file, Python runs only the lines that start with `import`."""


class PythonFile(NamedTuple):
    change: FileChange
    read: Callable[[Side], Module]
    """Raises `SourceError` or `StillReading`. A side that is not Python is empty."""
    whole: bool


def is_python(changes: Changes, change: FileChange, side: Side) -> bool:
    """Go by the name, or for a script with no suffix by its first line."""
    path = change.side_path(side)
    if not path or path.lower().endswith(_SUFFIXES):
        return bool(path)
    if (
        not layout.installed_path(path).startswith(layout.SCRIPTS)
        and "." in path.rpartition("/")[2]
    ):
        return False
    hunks = change.section.hunks if change.section else ()
    shown = side_lines(hunk_lines(changes.text, hunks[0])[:2], side) if hunks else []
    head = read_head(changes.wheels, change) or (to_bytes(shown[0].text) if shown else b"")
    return bool(_SHEBANG.match(head))


def python_files(changes: Changes, files: list[FileChange], memo: Memo) -> Iterator[PythonFile]:
    """Leave out a file whose code is the same as it was, wherever it now is."""
    for change in files:
        sides = [side for side in Side if is_python(changes, change, side)]
        is_same = change.same_content or change.same_bytes
        if not sides or (is_same and Side.OLD in sides):
            continue
        if changes.wheels:
            yield PythonFile(change, partial(_from_wheels, changes, change, sides), True)
        elif changes.git and (ids := _blob_ids(changes, change, memo)):
            yield PythonFile(change, partial(_from_blobs, changes, change, sides, ids), True)
        elif (section := change.section) and section.hunks:
            is_whole = section.status in (Status.ADDED, Status.REMOVED) and section.sound
            read = partial(_from_hunks, changes.text, section, sides, is_whole, memo)
            yield PythonFile(change, read, is_whole)
        elif not section or section.binary or (Side.OLD not in sides and change.old_path):
            yield PythonFile(change, _not_shown, False)


class NotShown(SourceError):
    """The diff leaves the file's lines out, and there is no evidence to read them from."""


def _not_shown(_side: Side) -> Module:
    raise NotShown


def _read(path: str, load: Callable[[], bytes], key: Hashable) -> Module:
    if path.lower().endswith(".pth"):
        return READER.read(lambda: _NOT_RUN.sub(b"", load().removeprefix(BOM_UTF8)))
    return READER.read(load, key)


def _from_wheels(changes: Changes, change: FileChange, sides: list[Side], side: Side) -> Module:
    assert changes.wheels
    files, path = changes.wheels.side(side), change.side_path(side)
    if changes.upgrade and change.section:
        path = changes.upgrade.member(path, side) if path and not has_file(files, path) else path
    if side not in sides or not path or not has_file(files, path):
        return Module()
    return _read(path, partial(files.read, path), files.hash(path))


def _blob_ids(changes: Changes, change: FileChange, memo: Memo) -> dict[Side, str] | None:
    assert changes.git
    known, revision = memo[Topic.BLOB_IDS], change.section and change.section.revision
    if revision and revision in known:
        return dict(known[revision])
    READER.check_patience()
    ids = {
        side: blob.id for side, blob in zip(Side, changes.git.sides(change), strict=True) if blob
    }
    if len(ids) == 2 and revision:
        known[revision] = ids
    return ids if len(ids) == 2 else None


def _from_blobs(
    changes: Changes, change: FileChange, sides: list[Side], ids: dict[Side, str], side: Side
) -> Module:
    def load() -> bytes:
        if not (blob := changes.git and changes.git.sides(change).side(side)):
            raise SourceError("its blob is gone from the repository")
        return blob.data

    return _read(change.side_path(side) or "", load, ids[side]) if side in sides else Module()


def _from_hunks(
    text: Text, section: Section, sides: list[Side], is_whole: bool, memo: Memo, side: Side
) -> Module:
    known = memo[Topic.PYTHON_IN_HUNKS].setdefault(section.revision, {})
    if side not in known and side in sides:
        from hunkwise.changes.python.modules import read_pieces

        READER.check_patience()
        pieces = list(_pieces(text, section, side))
        if is_whole:
            content = to_bytes("".join(piece.text for piece in pieces))
            known[side] = _read(section.side_path(side) or "", lambda: content, None)
        else:
            known[side] = read_pieces(pieces)
    return cast(Module, known.get(side, Module()))


def _pieces(text: Text, section: Section, side: Side) -> Iterator[Piece]:
    for hunk in section.hunks:
        if lines := side_lines(hunk_lines(text, hunk), side):
            defined = _DEFINED.match(heading(text, hunk))
            content = "".join(line.text for line in lines)
            yield Piece(hunk.first(side) + 1, content, defined[1] if defined else "")
