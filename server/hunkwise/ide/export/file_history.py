"""Follows one file's lines through several commits, to the file before them all and after."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.lazy import lazy
from hunkwise.syntax.blob_ids import index_line
from hunkwise.syntax.lines import USUAL_CONTEXT, HunkLine, section_lines
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.text import Text


class Spot(NamedTuple):
    """A line of the file before the pull request or after it, from 1."""

    side: Side
    number: int


class Stretch(NamedTuple):
    path: str
    start: Spot
    end: Spot


class History:
    """The sections that change one file, oldest first."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self.sections: list[Section] = []

    @property
    def links(self) -> list[bool]:
        """For each two sections that both have blob ids, whether the second follows the first."""
        ids = filter(None, (index_line(self._text, section) for section in self.sections))
        return [a.new.startswith(b.old) or b.old.startswith(a.new) for a, b in pairwise(ids)]

    @property
    def names(self) -> set[str]:
        return {path for s in self.sections for path in (s.old_path, s.new_path) if path}

    @lazy
    def texts(self) -> set[str]:
        return {line.content for lines in self._lines for line in lines if line.content.strip()}

    @lazy
    def is_sound(self) -> bool:
        return all(self.links) and all(
            s.dialect is Dialect.GIT and s.sound and s.regular and (s.path or "\0").isprintable()
            for s in self.sections
        )

    def find(self, section: Section, lines: range) -> Stretch | None:
        step = self.sections.index(section)
        found = [self._spot(step, line) for line in self._lines[step] if line.line in lines]
        spots = list(filter(None, found))
        if not spots or len(spots) < len(found):
            return None
        if self.sections[1:]:  # Other commits may have parted these lines, or reordered the sides.
            after = [spot.number for spot in spots if spot.side is Side.NEW]
            numbers = after or [spot.number for spot in spots]
            if spots[0].side is not spots[-1].side or (after and spots[0].side is Side.OLD):
                return None
            if numbers[-1] - numbers[0] != len(numbers) - 1:
                return None
        return Stretch(self.sections[-1].path or "", spots[0], spots[-1])

    def _spot(self, step: int, line: HunkLine) -> Spot | None:
        base, head = self._index(step, line, Side.OLD), self._index(step, line, Side.NEW)
        if line.new is None:
            is_sure = self._keeps_old_side and base in self._changed[Side.OLD]
            return Spot(Side.OLD, base + 1) if is_sure and base is not None else None
        is_near = self._is_near(head, Side.NEW) or self._is_near(base, Side.OLD)
        return Spot(Side.NEW, head + 1) if is_near and head is not None else None

    @property
    def _keeps_old_side(self) -> bool:
        """GitHub shows a copy as a new file, and may not follow a file that moves and changes."""
        moves = (Status.COPIED, Status.RENAMED) if self.sections[1:] else (Status.COPIED,)
        return not any(section.status in moves for section in self.sections)

    def _is_near(self, index: int | None, side: Side) -> bool:
        around = () if index is None else range(index - USUAL_CONTEXT, index + USUAL_CONTEXT + 1)
        return not self._changed[side].isdisjoint(around)

    @lazy
    def _lines(self) -> list[list[HunkLine]]:
        return [section_lines(self._text, section) for section in self.sections]

    @lazy
    def _changed(self) -> dict[Side, set[int]]:
        """The lines that only the base has, and only the head. One may undo another of its text."""
        own = {
            side: {
                index: line.content
                for step, lines in enumerate(self._lines)
                for line in lines
                if not line.is_context and (index := self._index(step, line, side)) is not None
            }
            for side in Side
        }
        undone = set(own[Side.OLD].values()) & set(own[Side.NEW].values())
        undone = undone if self.sections[1:] else set()
        return {side: {i for i, text in own[side].items() if text not in undone} for side in Side}

    def _index(self, step: int, line: HunkLine, side: Side) -> int | None:
        """Follow a line back to the base, or on to the head. None if it is not there."""
        index = line.index_in(side)
        steps = range(step + 1, len(self.sections)) if side is Side.NEW else range(step)[::-1]
        for other in steps:
            if index is None:
                break
            shown = self._shown[side][other]
            index = shown[index] if index in shown else _shifted(self.sections[other], index, side)
        return index

    @lazy
    def _shown(self) -> dict[Side, list[dict[int | None, int | None]]]:
        """For each side and section, where the lines that it shows of the other side go."""
        return {
            side: [{x.index_in(side.other): x.index_in(side) for x in xs} for xs in self._lines]
            for side in Side
        }


def _shifted(section: Section, index: int, side: Side) -> int | None:
    """Take a line that no hunk shows to `side`."""
    if section.side_path(side) is None:
        return None
    growth = sum(h.added - h.removed for h in section.hunks if h.first(side.other) <= index)
    return index + (growth if side is Side.NEW else -growth)


def histories_in(text: Text, commits: Iterable[Changes]) -> list[History]:
    histories: list[History] = []
    by_path: dict[str | None, History] = {}
    for changes in commits:
        taken = []
        for section in changes.changeset.sections:
            source = section.old_path if section.status is Status.RENAMED else section.path
            if not (history := by_path.pop(source, None)):
                histories.append(history := History(text))
            history.sections.append(section)
            taken.append((section.path, history))
        by_path.update(taken)
    return histories


def untangled(histories: list[History]) -> list[History]:
    """Leave out files that a diff of all the commits at once may pair in another way.

    Those are files that had the same name at some time, and new ones much like a removed one.
    """
    names = Counter(name for history in histories for name in history.names)
    ends = {
        Side.NEW: [h for h in histories if h.sections[0].status is Status.ADDED],
        Side.OLD: [h for h in histories if h.sections[-1].status is Status.REMOVED],
    }
    tangled = {h for h in histories if any(names[name] > 1 for name in h.names)}
    for side in Side:
        others = {text for history in ends[side.other] for text in history.texts}
        tangled.update(h for h in ends[side] if 4 * len(h.texts & others) > len(h.texts))
    return [history for history in histories if history not in tangled]
