"""Go to definition: from a row or a hunk line to its file."""

from __future__ import annotations

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import File
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import RowPair
from hunkwise.changes.record import against_files
from hunkwise.ide import series
from hunkwise.ide.locations import Location, file_diff, file_in, text_of
from hunkwise.sources.evidence import Distribution, FilePair
from hunkwise.sources.files import Files, SourceError, has_file
from hunkwise.syntax.lines import HunkLine, line_at, side_lines
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.syntax.record import Row
from hunkwise.text import Position, Span, Text, from_bytes, split_lines


def definition(analysis: Analysis, at: Position) -> Location | None:
    if analysis.evidence.listing:
        return series.definition(analysis, at.line)
    if (row := analysis.document.row_at(at.line)) and analysis.evidence.distribution:
        return file_of_row(row, analysis.evidence.distribution)
    changeset, section, hunk, _ = analysis.document.locate(at.line)
    if not changeset or not section:
        return None
    changes = analysis.changes_in(changeset)
    try:
        if pair := changes.pair_at(section, at.line):
            return _location_of_pair(analysis, changes, pair)
        if account := changes.account:
            return _in_wheel(analysis.text, account.pair, account.in_wheels(section), hunk, at)
        return _in_tree(analysis, section, hunk, at)
    except SourceError:
        return None


def file_of_row(row: Row, distribution: Distribution) -> Location | None:
    path = against_files.file_of(row, distribution.files)
    return (
        Location(file_in(distribution.files, path)) if has_file(distribution.files, path) else None
    )


def _location_of_pair(analysis: Analysis, changes: Changes, pair: RowPair) -> Location | None:
    """The file's section; else its diff made from the wheels; else the file itself."""
    if section := changes.section_for(pair):
        return Location(None, analysis.text.line_span(section.start))
    files: Files | None = analysis.evidence.tree and analysis.evidence.tree.files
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
    text: Text, wheels: FilePair, section: Section, hunk: Hunk | None, at: Position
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
    start = file.index.closest([line.text for line in side_lines(lines, side)], hunk.first(side))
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
