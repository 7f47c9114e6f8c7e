"""Go to definition: from a row or a hunk line to its file."""

from __future__ import annotations

from itertools import groupby

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import File
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import RowPair
from hunkwise.changes.record import against_files
from hunkwise.changes.unpacking import Gzipped
from hunkwise.ide import series
from hunkwise.ide.blob_files import blob_file
from hunkwise.ide.locations import (
    Location,
    Unsaved,
    View,
    current_text,
    file_in,
    text_of,
    unpacked_view,
    what_is_needed,
)
from hunkwise.ide.review.flow import one_file_diff
from hunkwise.sources.evidence import Distribution, FilePair
from hunkwise.sources.files import Files, SourceError, has_file
from hunkwise.sources.git.merges import blob_with_line
from hunkwise.syntax.lines import HunkLine, line_at, side_lines
from hunkwise.syntax.model import Hunk, Section, Side, Style
from hunkwise.syntax.record import Row
from hunkwise.text import Position, Span, Text, split_lines


class NotShown(Exception):
    """There is a place to go to, and the user can do something to get there."""


def definition(analysis: Analysis, at: Position, unsaved: Unsaved) -> Location | None:
    if analysis.evidence.listing:
        return series.definition(analysis, at.line)
    if (row := analysis.document.row_at(at.line)) and analysis.evidence.distribution:
        return file_of_row(row, analysis.evidence.distribution)
    changeset, section, hunk, _ = analysis.document.locate(at.line)
    if not changeset or not section:
        return None
    changes = analysis.changes_in(changeset)
    if hunk and analysis.locks and (package := analysis.locks.at(at.line)) and package.change.new:
        from hunkwise.ide.package_places import package_diff

        try:
            return Location(package_diff(package, at.line))
        except SourceError as error:
            raise NotShown(str(error)) from error
    try:
        if pair := changes.pair_at(section, at.line):
            return _location_of_pair(analysis, changes, pair)
        if account := changes.account:
            return _in_wheel(analysis.text, account.pair, account.in_wheels(section), hunk, at)
        if hunk and hunk.style is Style.COMBINED:
            in_blob = _in_merge(analysis, changes, section, hunk, at, unsaved)
        else:
            in_blob = _in_blob(analysis.text, changes, section, hunk, at, unsaved)
        return in_blob or _in_tree(analysis, section, hunk, at, unsaved)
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
    change = changes.change_for(pair)
    if changes.wheels:
        if changes.real_changes is not None and change:
            return one_file_diff(changes, change)
        files = changes.wheels.new
    if files and has_file(files, pair.path):
        return Location(file_in(files, pair.path))
    if change and not changes.wheels:
        raise NotShown(what_is_needed(change))
    return None


def _line_near(text: Text, hunk: Hunk | None, line: int) -> HunkLine | None:
    """For a header, the hunk's first line; for a marker, the line above it."""
    if not hunk:
        return None
    nearby = (line, line - 1, line + 1, line + 2, line + 3)
    return next(filter(None, (line_at(text, hunk, near) for near in nearby)), None)


def _side_at(section: Section, line: HunkLine | None, at: Position) -> Side:
    is_removed = line and line.line == at.line and line.new is None
    return Side.OLD if is_removed or not section.new_path else Side.NEW


def _stated_index(hunk: Hunk | None, line: HunkLine | None, side: Side) -> int:
    index = line and line.index_in(side)
    return (hunk.first(side) if hunk else 0) if index is None else index


def _in_wheel(
    text: Text, wheels: FilePair, section: Section, hunk: Hunk | None, at: Position
) -> Location | None:
    line = _line_near(text, hunk, at.line)
    side = _side_at(section, line, at)
    files, path = wheels.side(side), section.side_path(side)
    if not path or not has_file(files, path):
        return None
    if section.unpacked and (member := Gzipped(wheels, section.old_path, section.new_path)).form:
        view = unpacked_view(member, side)
        file = Location(view, text=Text.of(view.content().removeprefix("\ufeff")))
    else:
        file = Location(file_in(files, path), text=text_of(files, path))
    return _at_line(file, _stated_index(hunk, line, side), line, at)


def _in_blob(
    text: Text,
    changes: Changes,
    section: Section,
    hunk: Hunk | None,
    at: Position,
    unsaved: Unsaved,
) -> Location | None:
    """Go to a line's own version. A line that both have goes to the working file if it can."""
    blobs = changes.git.sides(changes.change_of(section)) if changes.git else None
    if not blobs or not all(blobs):
        return None
    line = _line_near(text, hunk, at.line)
    is_changed = line and line.line == at.line and not line.is_context
    files = {
        side: blob_file(changes, path, blob, unsaved)
        for side in ([_side_at(section, line, at)] if is_changed else [Side.NEW, Side.OLD])
        if (path := section.side_path(side)) and (blob := blobs.side(side))
    }
    side = min(files, key=lambda side: isinstance(files[side].target, View), default=None)
    if not side:
        return None
    # git finds an edited hunk by its old lines, so its new numbers may be stale.
    shift = _shift(section, hunk) if hunk and side is Side.NEW else 0
    return _at_line(files[side], _stated_index(hunk, line, side) + shift, line, at)


def _in_merge(
    analysis: Analysis,
    changes: Changes,
    section: Section,
    hunk: Hunk,
    at: Position,
    unsaved: Unsaved,
) -> Location | None:
    git, line = analysis.evidence.git, _line_near(analysis.text, hunk, at.line)
    found = git and line and blob_with_line(git.blobs, analysis.text, section, hunk, line.line)
    if not found or not section.path:
        return None
    return _at_line(blob_file(changes, section.path, found[0], unsaved), found[1], line, at)


def _shift(section: Section, hunk: Hunk) -> int:
    growth = sum(each.added - each.removed for each in section.hunks if each.line < hunk.line)
    return hunk.first(Side.OLD) + growth - hunk.first(Side.NEW)


def _in_tree(
    analysis: Analysis, section: Section, hunk: Hunk | None, at: Position, unsaved: Unsaved
) -> Location | None:
    tree, path = analysis.evidence.tree, analysis.path_in_tree(section)
    if not tree or not path:
        return None
    target, line = file_in(tree.files, path), _line_near(analysis.text, hunk, at.line)
    if not hunk or not line:
        return Location(target)
    text = current_text(tree.files, path, unsaved)
    file = File(path, split_lines(str(text)), anchored=False)
    index = _find_line(file, hunk, file.as_in_file(analysis.text, section, hunk), line)
    return _at_line(Location(target, text=text), index, line, at)


def _find_line(file: File, hunk: Hunk, lines: list[HunkLine], line: HunkLine) -> int:
    """The file may be from before or after the change, and may have drifted since."""
    for side in sorted(Side, key=lambda side: -len(side_lines(lines, side))):
        if side_lines(lines, side) and (start := file.find(hunk, lines, side)) is not None:
            return start + _offset(lines, line, side)
    side = Side.OLD if line.new is None else Side.NEW
    start = file.index.closest([line.text for line in side_lines(lines, side)], hunk.first(side))
    guess = (hunk.first(side) if start is None else start) + _offset(lines, line, side)
    same = (index for index, text in enumerate(file.lines) if text.strip() == line.text.strip())
    return (
        min(same, key=lambda index: abs(index - guess), default=guess)
        if line.text.strip()
        else guess
    )


def _offset(lines: list[HunkLine], line: HunkLine, side: Side) -> int:
    """Place a line among one side's. One from the other side goes to the line that it replaces."""
    if line.index_in(side) is None:
        runs = (list(run) for _, run in groupby(lines, lambda each: each.is_context))
        run = next((run for run in runs if run[0].line <= line.line <= run[-1].line), [])
        if replaced := side_lines(run, side):
            place = sum(each.line < line.line for each in side_lines(run, side.other))
            line = replaced[min(place, len(replaced) - 1)]
    return sum(each.line < line.line for each in side_lines(lines, side))


def _at_line(file: Location, index: int, line: HunkLine | None, at: Position) -> Location:
    text = file.text or Text.of("")
    index = max(0, min(index, len(text) - 1 - (not text.lines[-1])))
    is_on_line = line and line.line == at.line
    column = at.column - line.column - line.text.startswith("\ufeff") if line and is_on_line else 0
    return file._replace(span=Span.at(index, max(0, min(column, len(text.content(index))))))
