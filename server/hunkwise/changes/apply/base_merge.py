"""A three-way merge of a hunk's changes, where the whole file that it was made from is known."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter

from hunkwise.changes.apply.likeness import has_words
from hunkwise.changes.apply.merge import Change, Declined, Merger, Piece, Reason
from hunkwise.changes.apply.outline import Outline, defined_name
from hunkwise.changes.diff.line_diff import Block, changed_blocks

_SHORTEST_RUN = 3
"""Fewer equal lines of code than this, with changes around them, may be equal by chance."""


class BaseMerger:
    """As in git, a change conflicts if the file differs from the base in its lines or beside it."""

    def __init__(self, base: list[str], merger: Merger) -> None:
        self._base, self._merger = base, merger
        self._outline = Outline(base)
        self._blocks = changed_blocks(base, merger.lines)

    def merge(self, piece: Piece) -> list[Change] | Declined:
        """Place the piece's changes in the file. One from another base goes by its lines."""
        alone = self._merger.merge(piece)
        has_context = len(piece.old) > sum(change.end - change.start for change in piece.changes)
        if not has_context or self._base[piece.stated : piece.stated + len(piece.old)] != piece.old:
            return alone
        moved, is_firm = [], True
        for change in (change.at(piece.stated + change.start) for change in piece.changes):
            index = bisect_left(self._blocks, change.start, key=attrgetter("old_end"))
            above, below = self._around(index)
            if below.old_start <= change.end and index < len(self._blocks):
                return alone if isinstance(alone, Declined) else Declined(_reason(change, below))
            moved.append(change.at(change.start + above.new_end - above.old_end))
            if self._is_other_function(change.start, moved[-1].start):
                return Declined(Reason.OTHER_FUNCTION)
            run = self._base[above.old_end : below.old_start]
            is_firm &= sum(map(has_words, run)) >= _SHORTEST_RUN
        if is_firm or moved == alone:
            return moved
        return alone if isinstance(alone, Declined) else Declined(Reason.PLACES_ALIKE)

    def _around(self, index: int) -> tuple[Block, Block]:
        """Give the differences before and after a run of equal lines, or the ends of the file."""
        old, new = len(self._base), len(self._merger.lines)
        above = self._blocks[index - 1] if index else Block(0, 0, 0, 0)
        return above, self._blocks[index] if index < len(self._blocks) else Block(
            old, old, new, new
        )

    def _is_other_function(self, old: int, new: int) -> bool:
        """Tell whether a line has left a definition that the file still has, so was not renamed."""
        left = self._outline.names(old) - self._merger.outline.names(new)
        return bool(left) and not left.isdisjoint(map(defined_name, self._merger.lines))


def _reason(change: Change, block: Block) -> Reason:
    overlaps = max(change.start, block.old_start) < min(change.end, block.old_end)
    return Reason.REMOVED_LINE_CHANGED if overlaps else Reason.NEIGHBOUR_CHANGED
