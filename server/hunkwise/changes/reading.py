"""A change as it is best read: a moved file by its edits, and a gzipped one by its content."""

from __future__ import annotations

from contextlib import suppress

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import gzipped, line_counts
from hunkwise.changes.diff.renames import paired
from hunkwise.changes.model import FileChange
from hunkwise.sources.files import SourceError
from hunkwise.syntax.model import Status, Unpacked


def move_of(changes: Changes, change: FileChange) -> FileChange | None:
    """Find the move or copy with edits that a file is a part of, unless its section names one."""
    section, wheels = change.section, changes.wheels
    if not wheels or changes.real_changes is None:
        return None
    if section and section.old_path and section.new_path:
        return None
    with suppress(SourceError):
        return paired(wheels, change)
    return None


def as_read(changes: Changes, change: FileChange) -> FileChange:
    """Give the names and counts to show for a file. Its verdict and its marks are not from this."""
    if move := move_of(changes, change):
        return move._replace(compared=change.shown)
    has_hunks = change.section and change.section.hunks
    if changes.wheels and not has_hunks and gzipped(changes.wheels, change).form:
        counted = line_counts(changes.wheels, change._replace(section=None))
        return change._replace(section=None, compared=change.shown, counted=counted)
    return change


def is_same_inside(changes: Changes, change: FileChange) -> bool:
    """Tell whether the wheels show that a gzipped file was only packed again."""
    if not changes.wheels or change.status is not Status.MODIFIED or change.changes_mode:
        return False
    is_changed = change.old_hash != change.new_hash
    return is_changed and gzipped(changes.wheels, change).form is Unpacked.SAME
