"""Definition, references, links, and moving between hunks and files."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain

from hunkwise.changes import contents
from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import RowPair
from hunkwise.changes.part import PartChanges
from hunkwise.changes.placing import File
from hunkwise.ide.places import Location, file_diff, file_in, text_of
from hunkwise.sources.evidence import Home, WheelPair
from hunkwise.sources.files import Files, SourceError, has_file
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import HunkLine, line_at, side_lines
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.syntax.record import Field, Row
from hunkwise.text import Position, Span, Text, from_bytes, split_lines


def definition(analysis: Analysis, at: Position) -> Location | None:
    if (row := analysis.document.row_at(at.line)) and analysis.evidence.home:
        return _file_of_row(row, analysis.evidence.home)
    part, section, hunk, _ = analysis.document.locate(at.line)
    if not part or not section:
        return None
    changes = analysis.changes_in(part)
    try:
        if pair := changes.pair_at(section, at.line):
            return _location_of_pair(analysis, changes, pair)
        if changes.wheels:
            return _in_wheel(analysis.text, changes.wheels, section, hunk, at)
        return _in_tree(analysis, section, hunk, at)
    except SourceError:
        return None


def _file_of_row(row: Row, home: Home) -> Location | None:
    path = contents.file_of(row, home.files)
    return Location(file_in(home.files, path)) if has_file(home.files, path) else None


def _location_of_pair(analysis: Analysis, changes: PartChanges, pair: RowPair) -> Location | None:
    """The file's section; else its diff made from the wheels; else the file itself."""
    if section := changes.section_for(pair):
        return Location(None, analysis.text.line_span(section.start))
    files = analysis.evidence.tree and analysis.evidence.tree.files
    if changes.wheels:
        if changes.real_changes is not None and (change := changes.change_for(pair)):
            return Location(file_diff(changes.wheels, change))
        files = changes.wheels.new
    return Location(file_in(files, pair.path)) if files and has_file(files, pair.path) else None


def _line_near(text: Text, hunk: Hunk | None, line: int) -> HunkLine | None:
    """For a header, the hunk's first line; for a marker, the line above it."""
    if not hunk:
        return None
    nearby = (line, line - 1, line + 1, line + 2, line + 3)
    return next(filter(None, (line_at(text, hunk, near) for near in nearby)), None)


def _in_wheel(
    text: Text, wheels: WheelPair, section: Section, hunk: Hunk | None, at: Position
) -> Location | None:
    line = _line_near(text, hunk, at.line)
    is_old = not section.new_path or (line and line.line == at.line and line.new is None)
    side = Side.OLD if is_old else Side.NEW
    files, path = wheels.side(side), section.side_path(side)
    if not path or not has_file(files, path):
        return None
    index = line and line.index_in(side)
    return _at_line(
        files, path, (hunk.first(side) if hunk else 0) if index is None else index, line, at
    )


def _in_tree(
    analysis: Analysis, section: Section, hunk: Hunk | None, at: Position
) -> Location | None:
    tree, path = analysis.evidence.tree, analysis.path_in_tree(section)
    if not tree or not path:
        return None
    line = _line_near(analysis.text, hunk, at.line)
    if not hunk or not line:
        return Location(file_in(tree.files, path))
    file = File(path, split_lines(from_bytes(tree.files.read(path))), anchored=False)
    index = _find_line(file, hunk, file.as_in_file(analysis.text, section, hunk), line)
    return _at_line(tree.files, path, index, line, at)


def _find_line(file: File, hunk: Hunk, lines: list[HunkLine], line: HunkLine) -> int:
    """The file may be from before or after the change, and may have drifted since."""
    sides = sorted(Side, key=lambda side: -len(side_lines(lines, side)))
    above = {
        side: sum(other.line < line.line for other in side_lines(lines, side)) for side in Side
    }
    for side in sides:
        if side_lines(lines, side) and (start := file.find(hunk, lines, side)) is not None:
            return start + above[side]
    side = Side.OLD if line.new is None else Side.NEW
    start = file.closest(side_lines(lines, side), hunk.first(side))
    guess = (hunk.first(side) if start is None else start) + above[side]
    same = (index for index, text in enumerate(file.lines) if text.strip() == line.text.strip())
    return (
        min(same, key=lambda index: abs(index - guess), default=guess)
        if line.text.strip()
        else guess
    )


def _at_line(files: Files, path: str, index: int, line: HunkLine | None, at: Position) -> Location:
    text = text_of(files, path)
    index = max(0, min(index, len(text) - 1 - (not text.lines[-1])))
    column = max(0, at.column - line.column) if line and line.line == at.line else 0
    return Location(
        file_in(files, path), Span.at(index, min(column, len(text.content(index)))), text
    )


def references(analysis: Analysis, at: Position) -> list[Span]:
    """A file's header, old row and new row."""
    part, section, _, _ = analysis.document.locate(at.line)
    if not part or not section:
        return []
    changes = analysis.changes_in(part)
    pair = changes.pair_at(section, at.line)
    shown = changes.section_for(pair) if pair else section
    pair = pair or changes.rows_of(section)
    spans = {row.field_span(Field.PATH) for row in (pair.old, pair.new) if row}
    if shown:
        spans.add(analysis.text.line_span(shown.start))
    return sorted(spans)


def links(analysis: Analysis) -> Iterator[tuple[Span, Location]]:
    """Paths that lead to a file. Only files in the evidence are ever linked to."""
    text, evidence = analysis.text, analysis.evidence
    for row in analysis.document.rows if evidence.home else ():
        if evidence.home and row.readable and (found := _file_of_row(row, evidence.home)):
            yield row.field_span(Field.PATH), found
    for changes in analysis.parts:
        for section in changes.part.sections:
            files: Files | None = evidence.tree.files if evidence.tree else None
            path = analysis.path_in_tree(section)
            if changes.wheels:
                files = changes.wheels.side(Side.NEW if section.new_path else Side.OLD)
                path = section.path
            if files and path and has_file(files, path):
                yield _path_span(text, section), Location(file_in(files, path))


def _path_span(text: Text, section: Section) -> Span:
    name = section.path or ""
    for line in range(section.header_end - 1, section.start - 1, -1):
        if (column := text.content(line).rfind(name)) >= 0:
            return Span.on(line, column, column + len(name))
    return text.line_span(section.start)


def step(document: Document, line: int, steps: int, *, by_hunk: bool) -> int | None:
    """The line of the hunk or file so many away, or of the last one on the way there."""
    if by_hunk:
        hunks = chain.from_iterable(section.hunks for section in document.sections)
        stops = [hunk.line for hunk in hunks]
    else:
        stops = [section.start for section in document.sections]
    if steps > 0:
        ahead = stops[bisect_right(stops, line) :]
    else:
        ahead = stops[: bisect_left(stops, line)][::-1]
    return ahead[min(max(1, abs(steps)), len(ahead)) - 1] if ahead else None
