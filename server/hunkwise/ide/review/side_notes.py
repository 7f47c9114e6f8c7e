"""Notes and hunks on one side of a file that is shown side by side."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.diff.line_diff import Block, changed_blocks
from hunkwise.changes.review_order import Entry
from hunkwise.ide.review.notes import LONGEST_ANCHOR, end_of, hunk_line_at, new_id
from hunkwise.ide.review.review import Placed, Review, Update, replacing
from hunkwise.ide.side_by_side import Sides
from hunkwise.lazy import lazy
from hunkwise.sources.review_store import Extent, Note
from hunkwise.syntax.lines import hunk_lines, leading_context, side_lines
from hunkwise.syntax.model import Side
from hunkwise.text import Text


class SideReview:
    """Lines here are those of the side's own text."""

    def __init__(self, review: Review, entry: Entry, sides: Sides, side: Side) -> None:
        self._review, self._entry, self._sides, self._side = review, entry, sides, side
        self.text = Text.of(sides.side(side).content())

    @property
    def stops(self) -> list[int]:
        """The first changed line of each hunk."""
        if not (section := self._entry.as_read.section) or not section.sound:
            return [self._range(block).start for block in self._blocks]
        text = self._review.analysis.text
        starts = zip(section.hunks, self._sides.starts[self._side], strict=True)
        return [start + leading_context(text, hunk) for hunk, start in starts]

    @lazy
    def notes(self) -> list[Placed]:
        """The notes that are on this side, with their lines in it."""
        line = self._entry.line
        scope = [line] if self._entry.changes.package else self._review.scope_at(line)
        return [
            placed._replace(home=lines[0], first=lines[0], last=lines[-1], absence=None)
            for placed in self._review.notes
            if placed.note.path == (self._entry.change.path or "") and placed.home in scope
            if (lines := self._lines_of(placed))
        ]

    def noting(self, first: int, last: int, text: str) -> Update:
        there = [placed.note for placed in self.notes if placed.first == first]
        last = min(last, len(self.text) - 1)
        ends = [self._in_diff.get(line) for line in (first, last)]
        if ends[0] is not None and ends[1] is not None:
            note = self._review.note_on(ends[0], ends[1], text, self._side)
            return replacing(there, ends[0], note)
        before, own, after = map(self._anchor, (first - 1, first, first + 1))
        number = first + 1 if self._sides.whole else 0
        extent = Extent("", self._side.value, number, last - first, self._anchor(last), True)
        path = self._entry.change.path or ""
        note = Note(new_id(), text, path, own, before, after, 0, False, extent)
        return replacing(there, self._entry.line, note)

    def _lines_of(self, placed: Placed) -> list[int]:
        note = placed.note
        if placed.first is not None and placed.last is not None and not note.extent.outside:
            if self._side_of(placed.last, note) is not self._side:
                return []
            return [at for at, line in self._in_diff.items() if placed.first <= line <= placed.last]
        side = note.extent.side or (Side.OLD if note.line_text.startswith("-") else Side.NEW)
        first = self._find(note) if side == self._side else None
        if first is None:
            return []
        return [first, end_of(note, first, len(self.text), self._is_like)]

    def _side_of(self, last: int, note: Note) -> Side:
        """A note is on the side of its last line, as on GitHub. Context is where it was written."""
        line = hunk_line_at(self._review.analysis.document, last)
        if line and not line.is_context:
            return Side.OLD if line.new is None else Side.NEW
        return Side.OLD if note.extent.side == Side.OLD else Side.NEW

    def _find(self, note: Note) -> int | None:
        """Find a line that the diff lacks: at its number, or else where its neighbours are."""
        stated = note.extent.number - 1
        alike = [line for line in range(len(self.text)) if self._is_like(line, note.line_text)]
        framed = [
            line
            for line in alike
            if self._is_like(line - 1, note.before) and self._is_like(line + 1, note.after)
        ]
        found = framed or [line for line in alike if line == stated or len(alike) == 1]
        return min(found, key=lambda line: abs(line - stated), default=None)

    def _is_like(self, line: int, anchor: str) -> bool:
        return self.text.content(line)[: LONGEST_ANCHOR - 1] == anchor[1:]

    def _anchor(self, line: int) -> str:
        """Write a line as a diff would have it."""
        is_changed = any(line in self._range(block) for block in self._blocks)
        mark = ("-" if self._side is Side.OLD else "+") if is_changed else " "
        return (mark + self.text.content(line))[:LONGEST_ANCHOR]

    @lazy
    def _in_diff(self) -> dict[int, int]:
        """For each line that a hunk has, its line in the diff."""
        return dict(self._hunk_lines())

    def _hunk_lines(self) -> Iterator[tuple[int, int]]:
        section, text = self._entry.change.section, self._review.analysis.text
        for hunk, start in zip(
            section.hunks if section else (), self._sides.starts[self._side], strict=True
        ):
            for at, line in enumerate(side_lines(hunk_lines(text, hunk), self._side), start):
                if self.text.content(at).rstrip("\r") == line.content:
                    yield at, line.line

    @lazy
    def _blocks(self) -> list[Block]:
        return changed_blocks(*(self._sides.side(side).content().split("\n") for side in Side))

    def _range(self, block: Block) -> range:
        return range(*(block[:2] if self._side is Side.OLD else block[2:]))
