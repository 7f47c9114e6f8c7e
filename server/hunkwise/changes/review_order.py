"""The order in which to read a change: files with signals, the rest by size, then what can wait."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import line_counts
from hunkwise.changes.model import FileChange
from hunkwise.changes.reading import as_read, is_same_inside, move_of
from hunkwise.changes.signals.model import Signal
from hunkwise.changes.version_lines import is_version_bump
from hunkwise.syntax import layout
from hunkwise.syntax.model import Section, Status
from hunkwise.text import split_lines

_LARGEST_VERSION_ONLY = 1 << 20
_BYTES_IN_A_LINE = 40
"""For a file whose lines cannot be counted."""


class Group(StrEnum):
    FIRST = "Read first"
    """Only a heading. A file under it has one of the next three as its group."""
    NEW = "New"
    MODIFIED = "Modified"
    REMOVED = "Removed"
    MOVED = "Moved"
    COPIED = "Copied"
    MODE = "Mode only"
    REPACKED = "Same inside"
    VERSION = "Version only"
    REFORMATTED = "Reformatted"
    GENERATED = "Generated"

    @property
    def collapsed(self) -> bool:
        return self not in (Group.FIRST, Group.NEW, Group.MODIFIED, Group.REMOVED)


class Entry(NamedTuple):
    group: Group
    change: FileChange
    changes: Changes

    @property
    def line(self) -> int:
        return self.changes.span_of(self.change).line

    @property
    def as_read(self) -> FileChange:
        return as_read(self.changes, self.change)

    @property
    def weight(self) -> float:
        """The changed lines, or a guess from the change in size."""
        changes, change = self.changes, self.as_read
        is_known = self.group.collapsed or change.counted
        counts = change.line_counts if is_known else line_counts(changes.wheels, change)
        return sum(counts) if counts else abs(change.growth or 0) / _BYTES_IN_A_LINE


class Part(NamedTuple):
    """The files of one commit, of one package in a lock diff, or of neither."""

    of_commit: Changes | None
    groups: dict[Group, list[Entry]]
    """By heading."""
    entries: list[Entry]
    """In reading order, in which new, modified and removed files mix."""

    def within(self, changes: Changes) -> Part:
        """Give the same files, as those of another view of their changeset."""

        def moved(entries: list[Entry]) -> list[Entry]:
            return [entry._replace(changes=changes) for entry in entries]

        groups = {group: moved(entries) for group, entries in self.groups.items()}
        return Part(None, groups, moved(self.entries))

    @classmethod
    def joined(cls, parts: list[Part]) -> Part:
        groups = {g: [entry for part in parts for entry in part.groups.get(g, ())] for g in Group}
        entries = [entry for part in parts for entry in part.entries]
        return Part(None, {group: own for group, own in groups.items() if own}, entries)


Signals = Callable[[list[Changes]], list[Signal]]


def reading_order(
    changesets: list[Changes], signals: Signals, is_reformatted: Callable[[Section], bool]
) -> list[Part]:
    """The parts that have files, in the document's order."""
    runs = groupby(changesets, key=lambda changes: changes if changes.commit else None)
    parts = (_part(of_commit, run, signals, is_reformatted) for of_commit, run in runs)
    return [part for part in parts if part.entries]


def _part(
    of_commit: Changes | None,
    changesets: Iterable[Changes],
    signals: Signals,
    is_reformatted: Callable[[Section], bool],
) -> Part:
    ranked: list[tuple[int, float, Group, Entry]] = []
    tiers = {group: 4 + at if group.collapsed else 3 for at, group in enumerate(Group)}
    for changes in changesets:
        least_first = sorted(signals([changes]), key=lambda signal: -signal.urgency)
        urgencies = {signal.path: signal.urgency for signal in least_first}
        old_scripts = _old_script_names(changes)
        for change in changes.files:
            urgency = urgencies.get(change.path or "")
            group = _collapsed(changes, change, old_scripts) if urgency is None else None
            if urgency is None and change.section and is_reformatted(change.section):
                group = Group.REFORMATTED
            entry = Entry(group or _plain_group(change), change, changes)
            if urgency is None:
                ranked.append((tiers[entry.group], -entry.weight, entry.group, entry))
            else:
                ranked.append((urgency, -entry.weight, Group.FIRST, entry))
    ranked.sort(key=lambda item: item[:2])
    groups = {
        group: [entry for *_, heading, entry in ranked if heading is group] for group in Group
    }
    headed = {group: entries for group, entries in groups.items() if entries}
    return Part(of_commit, headed, [item[-1] for item in ranked])


def _plain_group(change: FileChange) -> Group:
    if change.status is Status.REMOVED:
        return Group.REMOVED
    return Group.NEW if change.status is Status.ADDED or change.same_content else Group.MODIFIED


def _collapsed(changes: Changes, change: FileChange, old_scripts: set[str]) -> Group | None:
    path, old_path = change.path or "", change.old_path or ""
    if layout.is_generated(path):
        name = layout.script_name(path)
        is_fresh = name is not None and name not in old_scripts
        return None if is_fresh and change.status is not Status.REMOVED else Group.GENERATED
    if change.same_bytes and change.changes_mode:
        return Group.MODE
    if is_same_inside(changes, change):
        return Group.REPACKED
    if change.status is Status.REMOVED and move_of(changes, change):
        return Group.MOVED
    if change.same_content:
        if _reach(path) > _reach(old_path):
            return None
        return Group.MOVED if change.status is Status.RENAMED else Group.COPIED
    is_edited = change.status not in (Status.ADDED, Status.REMOVED)
    return Group.VERSION if is_edited and _is_version_only(changes, change) else None


def _reach(path: str) -> int:
    """0 for a file that cannot be imported, 1 for a module, 2 for one run with its package."""
    return layout.is_importable(path) * (1 + path.rpartition("/")[2].startswith("__init__."))


def _old_script_names(changes: Changes) -> set[str]:
    """Name the scripts that were there before, of which a bundler's next build has new copies."""
    if not any(layout.is_generated(change.path or "") for change in changes.files):
        return set()
    paths = [*(changes.wheels.old.paths() if changes.wheels else ())]
    paths += filter(None, (change.old_path for change in changes.files))
    return {name for name in map(layout.script_name, paths) if name is not None}


def _is_version_only(changes: Changes, change: FileChange) -> bool:
    """RECORD counts too, since it only lists the other changes."""
    upgrade = changes.upgrade
    if layout.is_own_file(change.path, "RECORD"):
        return True
    if not upgrade or (change.new_size or 0) > _LARGEST_VERSION_ONLY:
        return False
    path, section = change.path or "", change.section
    keeps_name = layout.without_version(change.old_path or path) == layout.without_version(path)
    changes_mode = change.changes_mode or (section and section.old_mode != section.new_mode)
    versions = changes.versions(change) if keeps_name and not changes_mode else None
    if not versions:
        return False
    # An old version number may rightly stay in other lines, such as a changelog's.
    old, new = split_lines(versions.old), split_lines(versions.new)
    return len(old) == len(new) and all(
        before == after or is_version_bump(upgrade, path, before, after)
        for before, after in zip(old, new, strict=True)
    )
