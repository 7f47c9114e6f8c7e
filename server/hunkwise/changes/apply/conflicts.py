"""Hunks that do not apply, beside the lines that the file has in their place."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from hunkwise.changes.apply.merge import Declined, Merger, Piece
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.syntax.lines import heading, side_lines
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.text import Text

_OPENER = "<<<<<<< what the tree has\n"
_BASE = "||||||| what the patch expects\n"
_DIVIDER = "=======\n"
_CLOSER = ">>>>>>> what the patch makes of it\n"


class Conflict(NamedTuple):
    start: int
    actual: list[str]
    """The file's lines from `start` that best correspond to `expected`."""
    expected: list[str]
    result: list[str]

    def trimmed(self) -> Conflict:
        """Leave out the lines at each end on which all three agree."""
        sides = self.actual, self.expected, self.result
        head = _shared_start(sides)
        tail = _shared_start(side[head:][::-1] for side in sides)
        return Conflict(self.start + head, *(side[head : len(side) - tail] for side in sides))


def _shared_start(sides: Iterable[list[str]]) -> int:
    return len(list(takewhile(lambda row: len(set(row)) == 1, zip(*sides, strict=False))))


def conflicts_of(
    text: Text, section: Section, hunks: Iterable[Hunk], file: File, source: Side
) -> list[Conflict]:
    """Find where each hunk belongs, or else where it comes closest."""
    merger, conflicts = Merger(file.lines), []
    for hunk in hunks:
        lines = file.as_in_file(text, section, hunk)
        if source is Side.NEW:
            lines = [line._replace(old=line.new, new=line.old) for line in lines]
        piece = Piece.of(lines, hunk.first(source), heading(text, hunk))
        found = merger.merge(piece)
        if not isinstance(found, Declined):
            start = max(0, found[0].start - piece.changes[0].start)
            end = found[-1].end + len(piece.old) - piece.changes[-1].end
        elif found.region:
            start, end = found.region.start, found.region.stop
        elif (closest := file.index.closest(piece.old, piece.stated)) is not None:
            start, end = closest, closest + len(piece.old)
        else:  # Nothing in the file is like it, so none of the file's lines are at stake.
            start = end = min(piece.stated, len(file.lines))
        result = [line.text for line in side_lines(lines, Side.NEW)]
        conflicts.append(Conflict(start, file.lines[start:end], piece.old, result))
    return conflicts


def with_markers(text: Text, section: Section, file: File, source: Side) -> list[str]:
    """Apply a section to a fresh file, with each hunk that fails between diff3's markers."""
    outcomes = {hunk: file.place(text, section, hunk, source).outcome for hunk in section.hunks}
    failed = [hunk for hunk, outcome in outcomes.items() if outcome is Outcome.FAILS]
    file = file.afresh(file.patched())
    lines: list[str] = []
    at = 0
    for found in sorted(map(Conflict.trimmed, conflicts_of(text, section, failed, file, source))):
        start = max(at, found.start)
        end = max(start, found.start + len(found.actual))
        lines += [*file.lines[at:start], _OPENER, *file.lines[start:end], _BASE, *found.expected]
        lines += [_DIVIDER, *found.result, _CLOSER]
        at = end
    return lines + file.lines[at:]


def first_marker(lines: list[str]) -> int | None:
    """Find the first line that `with_markers` wrote and nobody has removed."""
    return min((lines.index(m) for m in (_OPENER, _BASE, _CLOSER) if m in lines), default=None)


def has_stray_divider(lines: list[str], before: list[str], patch: Text) -> bool:
    """Tell whether a divider was left behind. The same line may underline a heading."""
    known = before.count(_DIVIDER) + sum(line[1:] == _DIVIDER[:-1] for line in patch.lines)
    return lines.count(_DIVIDER) > known
