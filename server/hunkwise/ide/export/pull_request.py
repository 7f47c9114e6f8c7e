"""Finds the lines of a document in the diff that GitHub shows for its pull request.

That diff goes from before the first commit to after the last, with three lines of context. A line
is given a place only if it is sure to be there, since one wrong place fails the whole review.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.lazy import lazy, regex
from hunkwise.syntax.blob_ids import index_line
from hunkwise.syntax.lines import USUAL_CONTEXT, HunkLine, section_lines
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.text import Text

_FULL_ID = regex(r"(?!0+$)(?:[0-9a-f]{40}|[0-9a-f]{64})")


class Spot(NamedTuple):
    """A line of the file before the pull request or after it, from 1."""

    side: Side
    number: int


class Stretch(NamedTuple):
    path: str
    start: Spot
    end: Spot


class PullRequest:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._commits = _oldest_first(analysis)
        self._histories = {
            section.start: history
            for history in _histories(analysis.text, self._commits)
            for section in history.sections
        }

    @property
    def head(self) -> str | None:
        """The last commit's id, where it is known in full."""
        if not self._commits or not (commit := self._commits[-1].commit):
            return None
        identifier = _id_in_repository(self._commits[-1]) or commit.identifier
        return identifier if _FULL_ID.fullmatch(identifier) else None

    def find(self, first: int, last: int) -> Stretch | None:
        """Place some lines of the document, if they are all in one hunk of the pull request."""
        document = self._analysis.document
        _, section, hunk, _ = document.locate(first)
        if not section or not hunk or not hunk.body <= first <= last < hunk.end:
            return None
        history = self._histories.get(section.start)
        if not history or not history.is_sound or any(map(self._is_untrue, history.sections)):
            return None
        return history.find(section, range(first, last + 1))

    def _is_untrue(self, section: Section) -> bool:
        """A diff of two releases is of no pull request, and a false one has false numbers."""
        changeset = self._analysis.document.locate(section.start).changeset
        assert changeset
        changes = self._analysis.changes_in(changeset)
        verdict = self._analysis.account.of_section(changes, section).verdict
        return verdict is Verdict.CONTRADICTED or bool(changes.upgrade and not changes.commit)


class _History:
    """The sections that change one file, oldest first."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self.sections: list[Section] = []

    @property
    def links(self) -> list[bool]:
        """For each two sections that both have blob ids, whether the second follows the first."""
        ids = filter(None, (index_line(self._text, section) for section in self.sections))
        return [a.new.startswith(b.old) or b.old.startswith(a.new) for a, b in pairwise(ids)]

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


def _histories(text: Text, commits: Iterable[Changes]) -> list[_History]:
    histories: list[_History] = []
    by_path: dict[str | None, _History] = {}
    for changes in commits:
        taken = []
        for section in changes.changeset.sections:
            source = section.old_path if section.status is Status.RENAMED else section.path
            if not (history := by_path.pop(source, None)):
                histories.append(history := _History(text))
            history.sections.append(section)
            taken.append((section.path, history))
        by_path.update(taken)
    return histories


def _oldest_first(analysis: Analysis) -> Sequence[Changes]:
    """A log has the newest first, unless its parents or blob ids show that it was reversed."""
    listed = [changes for changes in analysis.changesets if changes.changeset.sections]
    if not analysis.document.is_history:
        return listed

    def support(order: list[Changes]) -> tuple[int, int]:
        parents = sum(
            _id_in_repository(before) in after.git.commit.commit.parents
            for before, after in pairwise(order)
            if after.git and after.git.commit
        )
        return parents, sum(sum(history.links) for history in _histories(analysis.text, order))

    return max(listed[::-1], listed, key=support)


def _id_in_repository(changes: Changes) -> str | None:
    return changes.git.commit.commit.id if changes.git and changes.git.commit else None
