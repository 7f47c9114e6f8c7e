"""Inlay hints: what happened to a row's file, and notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import FileChange, RowPair
from hunkwise.ide import series
from hunkwise.ide.review.review import Placed
from hunkwise.syntax.model import Status
from hunkwise.wording import clip, escape_unprintable, short_size, size_change

MOST_HINTS = 5000


class Hint(NamedTuple):
    """Shown at the end of its line."""

    line: int
    label: str


def hints(analysis: Analysis, notes: Sequence[Placed], first: int, last: int) -> list[Hint]:
    found = list(_row_hints(analysis, first, last))
    found += map(Hint._make, series.labels(analysis, first, last))
    for note, _, home, _, _, absence in notes:
        lost = f" ({absence}: {clip(note.line_text, 40)})" if absence else ""
        if first <= home <= last:
            found.append(Hint(home, escape_unprintable(f"✎ {clip(note.text, 120)}{lost}")))
    return found


def _row_hints(analysis: Analysis, first: int, last: int) -> Iterator[Hint]:
    room = MOST_HINTS
    for changes in analysis.changesets:
        in_view = changes.changeset.start <= last and first < changes.changeset.end
        for record in changes.record_diffs if in_view else ():
            for section in record.sections:
                for line in range(max(first, section.start), min(last + 1, section.end)):
                    pair = record.pairs_by_line.get(line)
                    if pair and pair.changed and (row := pair.new or pair.old) and row.line == line:
                        change = changes.change_for(pair) or FileChange.revealed_by(pair)
                        yield Hint(
                            line,
                            escape_unprintable(_row_label(pair, change))
                            if room
                            else "… no more hints",
                        )
                        if (room := room - 1) < 0:
                            return


def _row_label(pair: RowPair, change: FileChange) -> str:
    if change.status is Status.RENAMED:
        return f"moved from {change.old_path}" if pair.new else f"moved to {change.path}"
    if change.status is Status.COPIED:
        return f"copy of {change.old_path}"
    if change.status is Status.ADDED:
        return "new" if change.new_size is None else f"new, {short_size(change.new_size)}"
    if change.status is Status.REMOVED:
        return "removed"
    return size_change(change.growth) if change.growth else "changed"
