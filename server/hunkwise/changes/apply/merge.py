"""Where a three-way merge would put a hunk's changes in a file, or why that cannot be told.

The hunk's old lines are all that is known of the merge base. As in git, a change merges only if the
lines that it removes, and the line on each side, are still there. So the place that looks most like
the hunk is chosen first, and is then held to that: a lesser place is never a second choice.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from hunkwise.changes.apply.likeness import Candidate, Likeness, has_words
from hunkwise.changes.apply.outline import Outline, defined_name
from hunkwise.changes.difference import is_same_line
from hunkwise.syntax.lines import HunkLine

_LEAST_SCORE = 1.0
"""As much as one line that the file has only once."""
_LEAST_SHARE = 0.4
_CLOSE_RIVAL = 0.85
_NEARER_RIVAL = 0.5


class Reason(Enum):
    NO_PLACE = auto()
    PLACES_ALIKE = auto()
    OTHER_FUNCTION = auto()
    REMOVED_LINE_CHANGED = auto()
    NEIGHBOUR_CHANGED = auto()
    ALREADY_ADDED = auto()
    OUT_OF_ORDER = auto()
    OTHER_HUNK_IN_DOUBT = auto()


class Declined(NamedTuple):
    reason: Reason
    region: range | None = None
    """The lines of the file that best correspond to the hunk's old lines, if any do."""


class Change(NamedTuple):
    """Lines `start` up to `end` give way to `added`."""

    start: int
    end: int
    added: list[str]

    def at(self, start: int) -> Change:
        return Change(start, start + self.end - self.start, self.added)


class Piece(NamedTuple):
    """A hunk, apart from how it is written."""

    old: list[str]
    changes: list[Change]
    """Within `old`."""
    stated: int
    heading: str = ""

    @classmethod
    def of(cls, lines: list[HunkLine], stated: int, heading: str = "") -> Piece:
        old: list[str] = []
        changes = []
        for is_context, group in groupby(lines, lambda line: line.is_context):
            run, start = list(group), len(old)
            old += [line.text for line in run if line.old is not None]
            if not is_context:
                changes.append(Change(start, len(old), [x.text for x in run if x.old is None]))
        return cls(old, changes, stated, heading)


class Merger:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.outline = Outline(lines)
        self._likeness = Likeness(lines)

    def merge(self, piece: Piece) -> list[Change] | Declined:
        """The piece's changes at their places in the file."""
        if len(piece.old) == sum(change.end - change.start for change in piece.changes):
            return Declined(Reason.NO_PLACE)
        choices = [
            self._choose(piece, change, names)
            for change, names in zip(piece.changes, _enclosing_names(piece), strict=True)
        ]
        places = [place for place, _ in choices if place]
        reason = next((reason for _, reason in choices if reason), None)
        if not reason and places:
            moved = [c.at(place.start) for c, place in zip(piece.changes, places, strict=True)]
            if all(first.end < second.start for first, second in pairwise(moved)):
                return moved
            reason = Reason.OUT_OF_ORDER
        return Declined(reason or Reason.NO_PLACE, self._region(piece, places))

    def _choose(
        self, piece: Piece, change: Change, names: set[str]
    ) -> tuple[Candidate | None, Reason | None]:
        """The likeliest place for a change, and what speaks against it."""
        near = piece.stated + change.start
        found = self._likeness.candidates(piece.old, change.start, change.end, near)
        inside = [place for place in found if names <= self.outline.names(place.start)]
        if not found or found[0].share < _LEAST_SHARE / 2:
            return None, Reason.NO_PLACE
        if not inside or inside[0].score < found[0].score:
            return None, Reason.OTHER_FUNCTION
        best, *rivals = inside
        if conflict := self._conflict(piece, change, best):
            return best, conflict
        for rival in rivals:
            is_nearer = abs(rival.start - near) < abs(best.start - near)
            is_apart = set(rival.matches.values()).isdisjoint(best.matches.values())
            limit = _NEARER_RIVAL if is_nearer and is_apart else _CLOSE_RIVAL
            if rival.score >= limit * best.score:
                return best, Reason.PLACES_ALIKE
        is_weak = best.score < _LEAST_SCORE or best.share < _LEAST_SHARE
        return best, Reason.NO_PLACE if is_weak else None

    def _conflict(self, piece: Piece, change: Change, place: Candidate) -> Reason | None:
        old, shift = piece.old, place.start - change.start
        if not self._has(old[change.start : change.end], place.start):
            return Reason.REMOVED_LINE_CHANGED
        first, end = max(0, change.start - 1), change.end + shift
        if not self._has(old[first : change.end + 1], first + shift):
            return Reason.NEIGHBOUR_CHANGED
        if change.added and not change.added[-1].endswith("\n") and end < len(self.lines):
            return Reason.NEIGHBOUR_CHANGED
        if change.start < change.end:
            return None
        if self._has(change.added, end) or self._has(change.added, end - len(change.added)):
            return Reason.ALREADY_ADDED
        if (change.end == len(old) and end < len(self.lines)) or (
            change.start == piece.stated == 0 and end
        ):
            return Reason.NEIGHBOUR_CHANGED
        # Empty lines and brackets do not say on which side of new code an addition belongs.
        for side in (range(change.start - 1, -1, -1), range(change.end, len(old))):
            nearest = next((at for at in side if has_words(old[at])), -1)
            if place.matches.get(nearest, nearest + shift) != nearest + shift:
                return Reason.NEIGHBOUR_CHANGED
        return None

    def _has(self, wanted: list[str], index: int) -> bool:
        if index < 0 or index + len(wanted) > len(self.lines):
            return False
        return all(map(is_same_line, wanted, self.lines[index : index + len(wanted)]))

    def _region(self, piece: Piece, places: list[Candidate]) -> range | None:
        if not places:
            return None
        at, to = next(iter(max(places, key=lambda place: place.score).matches.items()))
        reach = 4 * len(piece.old)
        pairs = [p for x in places for p in x.matches.items() if abs(p[1] - p[0] - to + at) < reach]
        (first, start), (last, end) = min(pairs), max(pairs)
        start, end = max(0, start - first), min(len(self.lines), end + len(piece.old) - last)
        return range(start, end) if start < end else None


def _enclosing_names(piece: Piece) -> Iterator[set[str]]:
    """For each change, the definitions that the hunk shows it to be in."""
    outer, inner, at = defined_name(piece.heading), None, 0
    if piece.heading.startswith(("def ", "async def ")):  # It may be a method's, unindented.
        outer, inner = None, outer
    for change in piece.changes:
        for line in piece.old[at : change.start]:
            if name := defined_name(line):
                outer, inner = (outer, name) if line[0].isspace() else (name, None)
        at = change.start
        yield set(filter(None, (outer, inner)))
