"""The lines of a requirements file that install without pinning, held to a project's approvals."""

from __future__ import annotations

from dataclasses import replace

from hunkwise.changes.locks.model import Uncovered
from hunkwise.changes.locks.sides import Group, Sides
from hunkwise.syntax.locks.entries import Line
from hunkwise.syntax.locks.values import DEFAULT_INDEX
from hunkwise.syntax.model import Side
from hunkwise.text import Span
from hunkwise.wording import count

_IN_PLACE_OF_PYPI = ("--index-url", "--pypi-url", "--no-index")


class UnpinnedLines:
    """Each judgement of the file is of as much of it as was read."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        old, new = (
            [each for reading in sides.readings[side] for each in reading.unpinned] for side in Side
        )
        had_pins = any(entry.version for group in sides.groups for entry in group.old)
        had_ranges = any(each.name for each in old)
        self._has_pins = had_pins or any(e.version for group in sides.groups for e in group.new)
        self._was_all_pinned = had_pins and not had_ranges
        self._is_no_lock = not self._has_pins and (sides.is_whole or had_ranges)
        meanings = {each.meaning for each in old}
        self._new = [each for each in new if each.meaning not in meanings]

    @property
    def has_unread(self) -> bool:
        """Whether a file with pins gains a line that was not understood.

        With no pin in view, such a line is taken for prose, unless pip would expand it.
        """
        unread = (line for reading in self._sides.readings[Side.NEW] for line in reading.unread)
        gained = [line for line in unread if line.is_changed]
        return not self._is_no_lock and any(self._has_pins or "${" in ln.text for ln in gained)

    def packages(self) -> list[Group]:
        """Take a new name in a file of nothing but pins as a package, which can be approved."""
        known = {group.name for group in self._sides.groups}
        groups: dict[str, Group] = {}
        for name, _, entry in self._new if self._was_all_pinned else ():
            if name and name not in known:
                named = replace(entry, name=name, name_line=entry.lines[0], has_all_files=True)
                named.source = DEFAULT_INDEX
                groups.setdefault(name, Group(name)).new.append(named)
        return list(groups.values())

    def uncovered(self, header: Span) -> Uncovered | None:
        """Find the changes that are of no package, and so can have no approval."""
        if self._is_no_lock:
            return None
        covered = {group.name for group in self.packages()}
        covered |= {group.name for group in self._sides.groups if group.name and not group.new}
        lines = [each.entry.lines[0] for each in self._new if each.name not in covered]
        if not (lines := lines + self._index_lines()):
            return None
        first = min(lines, key=lambda line: line.number)
        where = f"its line {first.number + 1}" if first.at is None else f"line {first.at + 1}"
        message = (
            f"No approval covers {count(len(lines), 'line')} of the lock that can change what is "
            f"installed without pinning a release; the first is {where}"
        )
        return Uncovered(first.span() or header, message, self._was_all_pinned)

    def _index_lines(self) -> list[Line]:
        """Those that name a new place for packages, or else bring back the default one."""
        old, new = map(self._sides.options, Side)
        come = [option for key, option in new.items() if key not in old]
        gone = [o for key, o in old.items() if key not in new and o.name in _IN_PLACE_OF_PYPI]
        return [option.line for option in come or gone]
