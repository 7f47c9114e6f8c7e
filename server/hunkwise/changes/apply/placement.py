"""Where the hunks of one section go in one file. They are placed as `git apply` places them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from hunkwise.changes.difference import Difference, is_same_line, line_difference, squeezed
from hunkwise.lazy import lazy
from hunkwise.syntax.lines import HunkLine, hunk_lines, side_lines
from hunkwise.syntax.model import Dialect, Hunk, Section, Side
from hunkwise.text import Text

_COMMON_LINE = 200
"""A line that occurs more often than this says nothing about where a hunk belongs."""


class Outcome(Enum):
    APPLIES = auto()
    APPLIED = auto()
    FAILS = auto()


class Placement(NamedTuple):
    outcome: Outcome
    start: int
    """Where the hunk's lines start in the file. On failure, where they come closest."""
    offset: int = 0
    difference: Difference | None = None
    resembles: bool = True
    """Whether the file has any of the hunk's lines."""


class File:
    """A file's lines, each with its line end, and the places that hunks have taken in it."""

    def __init__(self, name: str, lines: list[str], *, anchored: bool = True) -> None:
        self.name = name
        self.lines = lines
        self._anchored = anchored
        self._taken = bytearray(len(lines))
        self._replacements: list[tuple[int, int, list[str]]] = []

    def place(self, text: Text, section: Section, hunk: Hunk, source: Side) -> Placement:
        """Find the `source` side of a hunk, and plan to put the other side there."""
        lines = self.as_in_file(text, section, hunk)
        if (index := self.find(hunk, lines, source)) is not None:
            size = len(side_lines(lines, source))
            self._taken[index : index + size] = b"\1" * size
            replacement = [line.text for line in side_lines(lines, source.other)]
            self._replacements.append((index, index + size, replacement))
            return Placement(Outcome.APPLIES, index, index - hunk.first(source))
        index = self.find(hunk, lines, source.other)
        if index is not None and side_lines(lines, source.other):
            return Placement(Outcome.APPLIED, index)
        return self._failure(text, hunk, side_lines(lines, source), hunk.first(source))

    def patched(self) -> list[str]:
        lines: list[str] = []
        at = 0
        for start, end, replacement in sorted(self._replacements, key=lambda found: found[:2]):
            lines += self.lines[at:start] + replacement
            at = end
        return lines + self.lines[at:]

    def as_in_file(self, text: Text, section: Section, hunk: Hunk) -> list[HunkLine]:
        """The hunk's lines, given CRLF where the file has it and the diff could not show it."""
        lines = hunk_lines(text, hunk)
        hidden = section.dialect is Dialect.PACKAGE or text.line_end(hunk.line) == "\r\n"
        if not (hidden and self.lines and self.lines[0].endswith("\r\n")):
            return lines
        return [
            line._replace(text=line.content + "\r\n") if line.text.endswith("\n") else line
            for line in lines
        ]

    def find(self, hunk: Hunk, lines: list[HunkLine], side: Side) -> int | None:
        """The free place nearest to the stated one that has all of one side's lines."""
        wanted = side_lines(lines, side)
        last = len(self.lines) - len(wanted)
        stated = max(0, min(hunk.first(side), last))
        at_start, at_end = self._anchors(hunk, lines, side)
        candidates: Iterable[int]
        if at_start or at_end:
            candidates = {0} & {last} if at_start and at_end else {0 if at_start else last}
        elif self._fits(wanted, stated):
            return stated
        else:
            rarest = min(enumerate(wanted), key=lambda found: self._rarity(found[1]), default=None)
            places = self._places.get(squeezed(rarest[1].text), ()) if rarest else ()
            candidates = sorted(
                (place - rarest[0] for place in places if rarest),
                key=lambda index: (abs(index - stated), index < stated),
            )
        return next((index for index in candidates if self._fits(wanted, index)), None)

    def closest(self, wanted: list[HunkLine], stated: int) -> int | None:
        """The place at which most of the lines agree, whitespace aside."""
        votes = Counter(
            place - offset
            for offset, line in enumerate(wanted)
            if len(places := self._places.get(key := squeezed(line.text), ())) < _COMMON_LINE
            for place in places
            if key and place >= offset
        )
        return max(votes, key=lambda index: (votes[index], -abs(index - stated)), default=None)

    def _anchors(self, hunk: Hunk, lines: list[HunkLine], side: Side) -> tuple[bool, bool]:
        """A hunk from line 1 must start the file, and one with no context after it must end it."""
        if not self._anchored or not hunk.numbered or not lines:
            return False, False
        start = hunk.old_start if side is Side.OLD else hunk.new_start
        return start <= 1, not lines[-1].is_context

    def _fits(self, wanted: list[HunkLine], index: int) -> bool:
        end = index + len(wanted)
        if index < 0 or end > len(self.lines) or any(self._taken[index:end]):
            return False
        return all(map(_agrees, wanted, self.lines[index:end]))

    def _failure(self, text: Text, hunk: Hunk, wanted: list[HunkLine], stated: int) -> Placement:
        closest = self.closest(wanted, stated)
        index = stated if closest is None else closest
        for at, line in enumerate(wanted, index):
            actual = self.lines[at] if at < len(self.lines) else None
            if actual is None or not _agrees(line, actual):
                difference = line_difference(line, at, actual, self.name)
                break
        else:
            difference = Difference(text.line_span(hunk.line), self._misplacement(wanted, index))
        return Placement(Outcome.FAILS, index, index - stated, difference, closest is not None)

    def _misplacement(self, wanted: list[HunkLine], index: int) -> str:
        if not wanted:
            return f"This hunk is for an empty file, but {self.name} has content"
        found = f"This hunk's lines are at line {index + 1:,} of {self.name}"
        if any(self._taken[index : index + len(wanted)]):
            return f"{found}, where an earlier hunk already applies"
        if index and not wanted[0].old:
            return f"{found}, but git applies a hunk from line 1 only at the top; refresh it"
        return f"{found}, but git applies a hunk with no context after it only at the end"

    def _rarity(self, line: HunkLine) -> int:
        unknown = "\ufffd" in line.text
        return len(self.lines) if unknown else len(self._places.get(squeezed(line.text), ()))

    @lazy
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for index, line in enumerate(self.lines):
            places.setdefault(squeezed(line), []).append(index)
        return places


def _agrees(line: HunkLine, actual: str) -> bool:
    """git lets a last line of context gain its newline."""
    return is_same_line(line.text, actual) or (line.is_context and actual == line.text + "\n")
