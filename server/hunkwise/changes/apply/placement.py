"""Where the hunks of one section go in one file, as `git apply` or `patch -F0` places them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from hunkwise.changes.apply.search import LineIndex, nearest_first
from hunkwise.changes.apply.tool import Tool
from hunkwise.changes.difference import Difference, is_same_line, line_difference
from hunkwise.syntax.lines import HunkLine, context_around, hunk_lines, side_lines
from hunkwise.syntax.model import Dialect, Hunk, Section, Side
from hunkwise.text import Text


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
    repeats: bool = False
    """Whether it applies at an offset, though its change is already at the stated place."""


class File:
    """A file's lines, each with its line end, and the places that hunks have taken in it.

    A diff with no context anywhere is not `anchored`: git then ties no hunk to an end of the file.
    With `converted`, git reads the file's CRLF as LF.
    """

    def __init__(
        self,
        name: str,
        lines: list[str],
        *,
        tool: Tool = Tool.GIT_APPLY,
        anchored: bool = True,
        converted: bool = False,
    ) -> None:
        self.name = name
        self.lines = lines
        self.tool = tool
        self.anchored = anchored
        self.converted = converted
        self.index = LineIndex(lines)
        self.is_inexact = False
        """Whether a hunk was placed with U+FFFD where the file has bytes that are not UTF-8."""
        self._taken = bytearray(len(lines))
        """git lets no hunk touch another's lines, not even its context."""
        self._written = 0
        """patch goes down the file once, and this much lies behind it."""
        self._offset = self._growth = 0
        self._replacements: list[tuple[int, int, list[str]]] = []

    def afresh(self, lines: list[str]) -> File:
        """Make a file with the same rules, in which no hunk has been placed."""
        return File(
            self.name, lines, tool=self.tool, anchored=self.anchored, converted=self.converted
        )

    def place(self, text: Text, section: Section, hunk: Hunk, source: Side) -> Placement:
        """Find the `source` side of a hunk, and plan to put the other side there."""
        lines = self.as_in_file(text, section, hunk)
        wanted, result = side_lines(lines, source), side_lines(lines, source.other)
        if self.tool is Tool.PATCH:
            near = hunk.first(source) + self._offset
        else:  # git goes by the new start, in the file as the hunks so far have left it.
            near = hunk.first(source.other) - self._growth
        index = self.find(hunk, lines, source, near)
        self._growth += len(result) - len(wanted)
        if index is not None:
            self._take(index, lines, source)
            self._offset = offset = index - hunk.first(source) if self.lines else 0
            growth = len(result) - len(wanted)
            places = (hunk.first(source.other), *((index, index - growth) if growth > 0 else ()))
            repeats = bool(offset and result) and any(self._matches(result, at) for at in places)
            return Placement(Outcome.APPLIES, index, offset, repeats=repeats)
        if result and (index := self.find(hunk, lines, source.other)) is not None:
            return Placement(Outcome.APPLIED, index)
        return self._failure(text, hunk, lines, source)

    def patched(self) -> list[str]:
        lines: list[str] = []
        at = 0
        for start, end, replacement in sorted(self._replacements, key=lambda found: found[:2]):
            lines += self.lines[at:start] + replacement
            at = end
        return lines + self.lines[at:]

    def as_in_file(self, text: Text, section: Section, hunk: Hunk) -> list[HunkLine]:
        """Read the hunk's lines, with CRLF where the file has it and the diff could not show it."""
        lines = hunk_lines(text, hunk)
        hidden = section.dialect is Dialect.PACKAGE or text.line_end(hunk.line) == "\r\n"
        if not ((hidden or self.converted) and self.lines and self.lines[0].endswith("\r\n")):
            return lines
        return [
            line._replace(text=line.content + "\r\n") if line.text.endswith("\n") else line
            for line in lines
        ]

    def find(
        self, hunk: Hunk, lines: list[HunkLine], side: Side, near: int | None = None
    ) -> int | None:
        """Find the free place nearest to the stated one that has all of one side's lines."""
        wanted = side_lines(lines, side)
        last = len(self.lines) - len(wanted)
        near = hunk.first(side) if near is None else near
        before = context_around(lines)[0]

        def fits(index: int) -> bool:
            is_behind = index + (before if index >= near else 0) < self._written
            return not is_behind and self._is_free(index, wanted) and self._matches(wanted, index)

        at_start, at_end = self._anchors(hunk, lines, side)
        if at_start or at_end:
            index = 0 if at_start else last
            return index if fits(index) and (index == last or not at_end) else None
        if fits(stated := max(0, min(near, last))):
            return stated
        return next(filter(fits, self._candidates(wanted, stated)), None) if wanted else None

    def _candidates(self, wanted: list[HunkLine], near: int) -> Iterable[int]:
        """Offer the places that have these lines, and forget for good those that are taken."""
        texts = [line.text for line in wanted]
        if any("\ufffd" in text for text in texts):  # It may stand for any bytes.
            yield from nearest_first(range(len(self.lines)), near)
            return
        places = self.index.places_of(texts)
        while (place := next(nearest_first(places, near), None)) is not None:
            if self._is_free(place, wanted) and place + len(wanted) > self._written:
                break
            del places[bisect_left(places, place)]
        yield from nearest_first(places, near)

    def _anchors(self, hunk: Hunk, lines: list[HunkLine], side: Side) -> tuple[bool, bool]:
        """Tell whether a hunk must start the file, and whether it must end it."""
        if not hunk.numbered or not lines:
            return False, False
        from_top = (hunk.old_start if side is Side.OLD else hunk.new_start) <= 1
        before, after = context_around(lines)
        if self.tool is Tool.PATCH:
            return from_top and before < after, after < before
        return self.anchored and from_top, self.anchored and not after

    def _take(self, index: int, lines: list[HunkLine], source: Side) -> None:
        before, after = context_around(lines)
        wanted = side_lines(lines, source)
        end = index + len(wanted)
        self.is_inexact |= any(
            "\ufffd" in line.text and line.content != self.lines[at].rstrip("\r\n")
            for at, line in enumerate(wanted, index)
        )
        if self.tool is Tool.PATCH:
            self._written = end - after
        else:
            self._taken[index:end] = b"\1" * (end - index)
        changed = side_lines(lines[before : len(lines) - after], source.other)
        self._replacements.append((index + before, end - after, [line.text for line in changed]))

    def _is_free(self, index: int, wanted: list[HunkLine]) -> bool:
        return not any(self._taken[index : index + len(wanted)])

    def _matches(self, wanted: list[HunkLine], index: int) -> bool:
        end = index + len(wanted)
        is_inside = index >= 0 and end <= len(self.lines)
        return is_inside and all(map(self._agrees, wanted, self.lines[index:end]))

    def _agrees(self, line: HunkLine, actual: str) -> bool:
        """Compare two lines. git lets a last line of context gain its newline."""
        return is_same_line(line.text, actual) or (
            line.is_context and actual == line.text + "\n" and self.tool is not Tool.PATCH
        )

    def _failure(self, text: Text, hunk: Hunk, lines: list[HunkLine], source: Side) -> Placement:
        wanted, stated = side_lines(lines, source), hunk.first(source)
        closest = self.index.closest([line.text for line in wanted], stated)
        index = stated if closest is None else closest
        for at, line in enumerate(wanted, index):
            actual = self.lines[at] if at < len(self.lines) else None
            if actual is None or not self._agrees(line, actual):
                difference = line_difference(line, at, actual, self.name)
                break
        else:
            message = self._misplacement(wanted, index, self._anchors(hunk, lines, source))
            difference = Difference(text.line_span(hunk.line), message)
        return Placement(Outcome.FAILS, index, index - stated, difference, closest is not None)

    def _misplacement(self, wanted: list[HunkLine], index: int, anchors: tuple[bool, bool]) -> str:
        if not wanted:
            return f"This hunk is for an empty file, but {self.name} has content"
        found = f"This hunk's lines are at line {index + 1:,} of {self.name}"
        program = "patch" if self.tool is Tool.PATCH else "git"
        if anchors[0] and index:
            return f"{found}, but {program} applies this hunk, from line 1, only at the top"
        if anchors[1] and index + len(wanted) < len(self.lines):
            amount = (
                "less context after it than before" if program == "patch" else "no context after it"
            )
            return f"{found}, but {program} applies a hunk with {amount} only at the end"
        if self.tool is Tool.PATCH:
            return f"{found}, above where an earlier hunk applies; patch takes hunks in order"
        return f"{found}, where an earlier hunk already applies"
