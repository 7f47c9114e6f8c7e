"""The Python functions and classes that a file changes, in a hover and in the outline."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.changes.python.model import SymbolChange
from hunkwise.changes.python.reader import READER, StillReading
from hunkwise.changes.python.symbols import Source, symbols_of
from hunkwise.ide.document_symbols import MOST_SYMBOLS, Shape, Symbol
from hunkwise.ide.hover_wording import listed
from hunkwise.syntax.lines import section_lines
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Span, Text
from hunkwise.wording import clip, code, count, escape_unprintable

HOVER_SECONDS = 0.1
OUTLINE_SECONDS = 0.5
_MOST_OF_A_STATUS = 8
_MOST_IN_A_FILE = 200


def hover_blocks(analysis: Analysis, line: int) -> Iterator[str]:
    """Speak on a file's header, and on its row in a diff of RECORD."""
    if not (file := _file_at(analysis, line)):
        return
    try:
        with READER.patience(HOVER_SECONDS):
            changed, source = symbols_of(*file, analysis.memo)
    except StillReading:
        yield "Still reading its functions and classes; hover again in a moment"
        return
    if changed:
        yield "Functions and classes" + (
            ", as far as the hunks show:" if source is Source.HUNKS else ":"
        )
        yield listed(_by_status(changed))


def _by_status(changed: list[SymbolChange]) -> Iterator[str]:
    """Name classes and plain functions before methods, where some must be left out."""
    for status in (Status.ADDED, Status.REMOVED, Status.MODIFIED):
        if names := [each.name for each in changed if each.status is status]:
            shown = sorted(names, key=lambda name: name.count("."))[:_MOST_OF_A_STATUS]
            more = f" and {len(names) - len(shown):,} more" * (len(names) > len(shown))
            spelt = ", ".join(code(clip(name)) for name in names if name in shown)
            yield f"{status.capitalize()}: {spelt}{more}"


def _file_at(analysis: Analysis, line: int) -> tuple[Changes, FileChange] | None:
    changeset, section, hunk, _ = analysis.document.locate(line)
    if not changeset or not section:
        return None
    changes = analysis.changes_in(changeset)
    if not hunk:
        return changes, changes.change_of(section)
    change = (pair := changes.pair_at(section, line)) and changes.change_for(pair)
    return (changes, change) if change else None


def in_outline(analysis: Analysis, outline: Sequence[Symbol]) -> list[Symbol]:
    """Put each under the hunk that first changes it, or under the row of a file with no section.

    Files that are not read in time, or for which there is no room, stay as they are.
    """
    room = MOST_SYMBOLS

    def extended(symbol: Symbol) -> Symbol:
        nonlocal room
        if symbol.shape is Shape.FILE and room > 0:
            try:
                READER.check_patience()
                entries = _entries(analysis, symbol.span)
            except StillReading:
                entries = []
            if entries:
                room -= len(entries)
                return _nested(symbol, entries)
        if symbol.children and symbol.children[0].shape is not Shape.HUNK:
            return symbol._replace(children=[extended(child) for child in symbol.children])
        return symbol

    with READER.patience(OUTLINE_SECONDS):
        return [extended(symbol) for symbol in outline]


def _entries(analysis: Analysis, span: Span) -> list[Symbol]:
    if not (file := _file_at(analysis, span.line)):
        return []
    changes, change = file
    section = change.section
    if section and section.start != span.line:
        return []  # A row, whose file has an entry of its own.
    changed = symbols_of(changes, change, analysis.memo).changed
    shown, home = changed[:_MOST_IN_A_FILE], Span.at(*span.start)
    places = _places(analysis.text, section, shown) if section and shown else [None] * len(shown)
    entries = []
    for each, place in zip(shown, places, strict=True):
        name, at = escape_unprintable(clip(each.name, 200)), place or home
        entries.append(
            Symbol(name, each.status, Shape.CLASS if each.is_class else Shape.FUNCTION, at, at)
        )
    if left := len(changed) - len(shown):
        more = count(left, "more function or class", "more functions and classes")
        entries.append(Symbol(f"… {more}", "", Shape.NOTE, home, home))
    return entries


def _places(text: Text, section: Section, changed: list[SymbolChange]) -> Iterator[Span | None]:
    """Find the first changed line of each, if the section has one."""
    lines = [line for line in section_lines(text, section) if not line.is_context]
    sides = [
        sorted((index, line.line) for line in lines if (index := line.index_in(side)) is not None)
        for side in Side
    ]
    for each in changed:
        found = [
            side[at][1]
            for side, ranges in zip(sides, (each.old_lines, each.new_lines), strict=True)
            for own in ranges
            if (at := bisect_left(side, (own.start, 0))) < len(side) and side[at][0] in own
        ]
        yield text.line_span(min(found)) if found else None


def _nested(file: Symbol, entries: list[Symbol]) -> Symbol:
    hunks = []
    for hunk in file.children:
        inside = [e for e in entries if hunk.span.line <= e.span.line <= hunk.span.end_line]
        entries = [entry for entry in entries if entry not in inside]
        hunks.append(hunk._replace(children=sorted(inside, key=lambda entry: entry.span)))
    return file._replace(children=[*entries, *hunks])
