"""The order in which to read a change: new code, modified code, removals, then what can wait."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.diff.line_diff import count_changed_lines
from hunkwise.changes.model import FileChange
from hunkwise.changes.version_lines import is_version_bump
from hunkwise.syntax import layout
from hunkwise.syntax.model import Status
from hunkwise.text import split_lines

_LARGEST_VERSION_ONLY = 1 << 20


class Group(StrEnum):
    NEW = "New"
    MODIFIED = "Modified"
    REMOVED = "Removed"
    MOVED = "Moved"
    COPIED = "Copied"
    MODE = "Mode only"
    VERSION = "Version only"
    GENERATED = "Generated"

    @property
    def collapsed(self) -> bool:
        return self not in (Group.NEW, Group.MODIFIED, Group.REMOVED)


class Entry(NamedTuple):
    group: Group
    change: FileChange
    changes: Changes

    @property
    def line(self) -> int:
        return self.changes.span_of(self.change).line

    @property
    def weight(self) -> int:
        """Bytes gained or lost where sizes are known, else changed lines."""
        section, growth = self.change.section, self.change.growth
        if growth is not None:
            return abs(growth)
        return section.added + section.removed if section else 0


class Part(NamedTuple):
    """The files of one commit, or those that are of none."""

    of_commit: Changes | None
    groups: dict[Group, list[Entry]]

    @property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.groups.values() for entry in entries]


def reading_order(changesets: list[Changes]) -> list[Part]:
    """The parts that have files, in the document's order."""
    runs = groupby(changesets, key=lambda changes: changes if changes.commit else None)
    return [Part(of_commit, groups) for of_commit, run in runs if (groups := _groups(run))]


def _groups(changesets: Iterable[Changes]) -> dict[Group, list[Entry]]:
    """The groups that have files, in order, each with its largest change first."""
    groups: dict[Group, list[Entry]] = {group: [] for group in Group}
    for changes in changesets:
        for change in changes.files:
            group = _group(changes, change)
            groups[group].append(Entry(group, change, changes))
    return {
        group: sorted(entries, key=lambda entry: -entry.weight)
        for group, entries in groups.items()
        if entries
    }


def _group(changes: Changes, change: FileChange) -> Group:
    if layout.is_generated(change.path or ""):
        return Group.GENERATED
    if change.same_bytes and change.changes_mode:
        return Group.MODE
    if change.same_content:
        return Group.MOVED if change.status is Status.RENAMED else Group.COPIED
    if change.status in (Status.ADDED, Status.REMOVED):
        return Group.NEW if change.status is Status.ADDED else Group.REMOVED
    return Group.VERSION if _is_version_only(changes, change) else Group.MODIFIED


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


def line_counts(changes: Changes, change: FileChange) -> tuple[int, int] | None:
    """Lines added and removed, from the hunks or else from the wheels."""
    if change.shown:
        return change.line_counts
    versions = changes.versions(change)
    if not versions or "\0" in versions.old or "\0" in versions.new:
        return None
    return count_changed_lines(versions.old, versions.new)
