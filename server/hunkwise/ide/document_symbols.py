"""The outline of a document, and the search for a changed file by name.

VS Code's sticky scroll pins the line of a symbol's selection, from there to the symbol's end.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange, RowPair
from hunkwise.changes.record.rows import RecordDiff
from hunkwise.ide.folding_ranges import extents
from hunkwise.ide.overview import measure, short_id
from hunkwise.sources.environment.paths import is_cache
from hunkwise.syntax.commits import subject_line
from hunkwise.syntax.lines import heading
from hunkwise.syntax.model import Commit, Hunk, Section, Side, Status
from hunkwise.syntax.record import Field, Row
from hunkwise.text import Span, Text
from hunkwise.wording import clip, count, escape_unprintable, short_size, size_change

if TYPE_CHECKING:
    from hunkwise.changes.locks.model import LockDiff

MOST_SYMBOLS = 5000
_DEEPEST_FOLDER = 32
_GROUPS = {
    Status.ADDED: "Added",
    Status.MODIFIED: "Modified",
    Status.REMOVED: "Removed",
    Status.RENAMED: "Moved",
    Status.COPIED: "Copied",
}


class Shape(Enum):
    COMMIT = auto()
    FILE = auto()
    PACKAGE = auto()
    HUNK = auto()
    GROUP = auto()
    NOTE = auto()
    CLASS = auto()
    FUNCTION = auto()


class Symbol(NamedTuple):
    name: str
    detail: str
    shape: Shape
    span: Span
    selection: Span
    children: Sequence[Symbol] = ()


def outline(analysis: Analysis) -> list[Symbol]:
    """Past `MOST_SYMBOLS`, hunks go first and then files. A last entry says what was left out."""
    document, text = analysis.document, analysis.text
    if document.rows:
        listed = [row for row in document.rows if row.readable]
        rows = [row for row in listed if row.hash_text or not is_cache(row.path)]
        return [
            *_folder_tree(rows[:MOST_SYMBOLS], 0),
            *_left_out(text, len(listed) - len(rows), "cache file"),
            *_left_out(text, len(rows) - MOST_SYMBOLS, "row"),
        ]
    hunks = sum(len(section.hunks) for section in document.sections)
    with_hunks = len(document.sections) + hunks <= MOST_SYMBOLS
    symbols: list[Symbol] = []
    room = MOST_SYMBOLS
    for changes, lines in zip(analysis.changesets[:MOST_SYMBOLS], extents(document), strict=False):
        sections = changes.changeset.sections[:room]
        files = [_file(analysis, changes, section, with_hunks) for section in sections]
        room -= len(files)
        symbols += [_commit(changes, changes.commit, lines, files)] if changes.commit else files
    for line, path in document.mentions[:room]:
        span = text.line_span(line)
        symbols.append(Symbol(_file_name(path), "not shown", Shape.FILE, span, span))
    symbols.sort(key=lambda symbol: symbol.span)
    symbols += _left_out(text, len(document.sections) - MOST_SYMBOLS, "file")
    return symbols + _left_out(text, 0 if with_hunks else hunks, "hunk")


def _left_out(text: Text, number: int, noun: str) -> list[Symbol]:
    span = Span.at(len(text) - 1)
    name = f"… {count(number, noun)} left out of the outline"
    return [Symbol(name, "", Shape.NOTE, span, span)] if number > 0 else []


def _name(text: str) -> str:
    return escape_unprintable(clip(text, 200)).strip() or "(unnamed)"


def _file_name(path: str | None) -> str:
    """Put the folder last, since a narrow outline cuts off the end."""
    folder, name = posixpath.split(path or "")
    return _name(f"{name} ({folder})" if folder and name else path or "")


def _commit(changes: Changes, commit: Commit, lines: range, files: list[Symbol]) -> Symbol:
    text, name = changes.text, _name(commit.subject or commit.identifier)
    subject = text.line_span(min(subject_line(text, commit), lines[-1]))
    span = text.block_span(lines.start, lines.stop)
    return Symbol(name, short_id(commit), Shape.COMMIT, span, subject, files)


def _file(analysis: Analysis, changes: Changes, section: Section, with_hunks: bool) -> Symbol:
    text, change = changes.text, changes.change_of(section)
    children: Sequence[Symbol] = ()
    if (record := changes.record_of(section)) and record.section.start == section.start:
        children = list(_rows_by_status(changes, record))
    elif analysis.locks and (lock := analysis.locks.of(section)) and section.sound:
        children = _packages(text, lock)[:MOST_SYMBOLS]
    elif with_hunks and not record and not _is_one_whole_hunk(section):
        children = [_hunk(text, hunk) for hunk in section.hunks]
    status = "" if change.status is Status.MODIFIED else change.status
    was = f"from {change.old_path}" if change.status.has_source else ""
    detail = escape_unprintable(" ".join(filter(None, [status, was, measure(change)])))
    span, first = text.block_span(section.start, section.end), text.line_span(section.start)
    return Symbol(_file_name(change.path), detail, Shape.FILE, span, first, children)


def _packages(text: Text, lock: LockDiff) -> list[Symbol]:
    """List each package once, the other changes one by one, and all reformatting as one."""
    from hunkwise.changes.locks.wording import label

    symbols = []
    for change in lock.packages:
        first = text.line_span(change.span.line)
        runs = (text.block_span(run.start, run.stop) for run in change.lines if first.line in run)
        span = next(runs, first)
        symbols.append(Symbol(label(change), change.movement, Shape.PACKAGE, span, first))
    for run in lock.other_changes:
        name, first = _name(text.content(run.start)), text.line_span(run.start)
        span = text.block_span(run.start, run.stop)
        symbols.append(Symbol(name, "other change", Shape.HUNK, span, first))
    if lock.reformatted:
        lines, at = count(sum(map(len, lock.reformatted)), "line"), Span.at(lock.reformatted[0][0])
        symbols.append(Symbol("Reformatted", lines, Shape.NOTE, at, at))
    return sorted(symbols, key=lambda symbol: symbol.span)


def _is_one_whole_hunk(section: Section) -> bool:
    return len(section.hunks) == 1 and section.status in (Status.ADDED, Status.REMOVED)


def _hunk(text: Text, hunk: Hunk) -> Symbol:
    side = Side.NEW if hunk.new_length else Side.OLD
    place = f"line {hunk.first(side) + 1}" if hunk.numbered else "damaged hunk"
    context = heading(text, hunk)
    detail = f"+{hunk.added} −{hunk.removed}" + (f" at {place}" if context else "")
    span = text.block_span(hunk.line, hunk.end)
    return Symbol(_name(context or place), detail, Shape.HUNK, span, text.line_span(hunk.line))


def _rows_by_status(changes: Changes, record: RecordDiff) -> Iterator[Symbol]:
    groups: dict[Status, list[Symbol]] = {status: [] for status in _GROUPS}
    changed = [pair for pair in record.pairs if pair.changed or changes.change_for(pair)]
    section = record.section
    for pair in changed[:MOST_SYMBOLS]:
        change = changes.change_for(pair) or FileChange.revealed_by(pair)
        if pair.new or change.status is Status.REMOVED:
            groups[change.status].append(_row(changes.text, section, pair, change))
    for status, symbols in groups.items():
        if symbols:
            yield _group(_GROUPS[status], count(len(symbols), "file"), symbols)
    if len(changed) > MOST_SYMBOLS:
        span = changes.text.line_span(section.start)
        yield Symbol(f"… {len(changed) - MOST_SYMBOLS:,} rows left out", "", Shape.NOTE, span, span)


def _row(text: Text, section: Section, pair: RowPair, change: FileChange) -> Symbol:
    row = pair.new or pair.old
    span = (
        row.span
        if row and section.start <= row.line < section.end
        else text.line_span(section.start)
    )
    detail = "" if change.growth is None or change.same_content else size_change(change.growth)
    if change.status.has_source:
        detail = escape_unprintable(f"from {change.old_path} {detail}".rstrip())
    return Symbol(_file_name(change.path), detail, Shape.FILE, span, span)


def _group(name: str, detail: str, children: list[Symbol]) -> Symbol:
    """Select its end, so that it pins no row: the rows between its own belong to other groups."""
    first = min(child.span for child in children)
    span = Span(*first.start, *max(child.span.end for child in children))
    return Symbol(name, detail, Shape.GROUP, span, Span.at(*span.end), children)


def _folder_tree(rows: list[Row], depth: int) -> list[Symbol]:
    folders: dict[str, list[Row]] = {}
    files = []
    for row in rows:
        parts = row.path.replace("\\", "/").split("/", min(depth + 1, _DEEPEST_FOLDER))
        if len(parts) > depth + 1:
            folders.setdefault(parts[depth] or "/", []).append(row)
        else:
            detail = "" if row.size is None else short_size(row.size)
            files.append(
                Symbol(_name(parts[-1]), detail, Shape.FILE, row.span, row.field_span(Field.PATH))
            )
    return [_folder(name, inside, depth + 1) for name, inside in folders.items()] + files


def _folder(name: str, rows: list[Row], depth: int) -> Symbol:
    """Join folders that hold only one another, such as `../../../bin`."""
    children = _folder_tree(rows, depth)
    if len(children) == 1 and children[0].shape is Shape.GROUP:
        return children[0]._replace(name=_name(f"{name.rstrip('/')}/{children[0].name}"))
    return _group(_name(name), count(len(rows), "file"), children)


def find_files(analysis: Analysis, query: str) -> Iterator[Symbol]:
    """Changed files whose path has the query's letters in order."""
    letters = "".join(query.lower().split())
    for changes in analysis.changesets:
        for change in changes.files:
            remaining = iter((change.path or "").lower())
            if change.path and all(letter in remaining for letter in letters):
                span = changes.span_of(change)
                yield Symbol(_name(change.path), change.status, Shape.FILE, span, span)
    for package in analysis.locks.changes if analysis.locks else ():
        if package.name and letters in package.name:
            yield Symbol(
                _name(package.name), package.movement, Shape.PACKAGE, package.span, package.span
            )
