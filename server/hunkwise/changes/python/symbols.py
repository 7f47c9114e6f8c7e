"""The functions and classes that a changed file adds, removes or modifies."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.model import FileChange
from hunkwise.changes.python.files import PythonFile, python_files
from hunkwise.changes.python.model import Definition, SymbolChange
from hunkwise.changes.python.reader import READER
from hunkwise.sources.files import SourceError
from hunkwise.syntax.model import Side, Status


class Source(StrEnum):
    FILES = "files"
    HUNKS = "hunks"
    """Which may show only some of the symbols that change."""


class Symbols(NamedTuple):
    changed: list[SymbolChange]
    source: Source | None
    """None where no Python changes, or it could not be read."""


def symbols_of(changes: Changes, change: FileChange, memo: Memo) -> Symbols:
    """Raises `StillReading` where the caller has set a limit to its patience."""
    file = next(python_files(changes, [change], memo), None)
    if file and file.whole:
        old, new = _definitions(file, Side.OLD), _definitions(file, Side.NEW)
        if old is not None and new is not None:
            return Symbols(_compared(old, new), Source.FILES)
    if not file or not (section := change.section) or not section.hunks:
        return Symbols([], None)
    known = memo[Topic.SYMBOLS_IN_HUNKS]
    if (shown := known.get(section.revision)) is None:
        from hunkwise.changes.python.hunk_symbols import shown_by

        READER.check_patience()
        shown = known[section.revision] = shown_by(changes.text, section)
    return Symbols(shown, Source.HUNKS)


def _definitions(file: PythonFile, side: Side) -> dict[str, Definition] | None:
    try:
        module = file.read(side)
    except SourceError:
        return None
    if module.unparsed and not module.definitions:
        return None
    return {definition.name: definition for definition in module.definitions}


def _compared(old: dict[str, Definition], new: dict[str, Definition]) -> list[SymbolChange]:
    """In the new file's order, and then what is gone."""
    changed = []
    for name, definition in (new | {name: old[name] for name in old if name not in new}).items():
        was, now = old.get(name), new.get(name)
        if not was or not now or was.digest != now.digest:
            status = Status.MODIFIED if was and now else Status.ADDED if now else Status.REMOVED
            lines = (was.lines if was else [], now.lines if now else [])
            changed.append(SymbolChange(name, status, definition.is_class, *lines))
    return changed
