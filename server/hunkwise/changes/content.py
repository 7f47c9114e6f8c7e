"""Both versions of a changed file: whole where the wheels are at hand, else as the hunks show."""

from __future__ import annotations

from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.diff import comparison
from hunkwise.changes.model import FileChange
from hunkwise.sources.files import SourceError
from hunkwise.syntax.lines import HunkLine, section_lines, side_lines
from hunkwise.syntax.model import Side, Status
from hunkwise.text import from_bytes, is_binary


class Versions(NamedTuple):
    old: str
    new: str
    whole: bool
    shown: list[HunkLine]


def versions_of(changes: Changes, change: FileChange) -> Versions | None:
    """None for a binary file, and when nothing is known of the content."""
    shown = section_lines(changes.text, change.section) if change.section else []
    if changes.wheels:
        if is_binary(head_of(changes, change)):
            return None
        try:
            old, new = map(from_bytes, comparison.contents(changes.wheels, change))
            return Versions(old, new, True, shown)
        except SourceError:
            pass
    if not shown:
        return None
    old, new = ("".join(line.text for line in side_lines(shown, side)) for side in Side)
    return Versions(old, new, change.status in (Status.ADDED, Status.REMOVED), shown)


def head_of(changes: Changes, change: FileChange) -> bytes:
    """The start of the file's last version; empty without the wheels."""
    side = Side.OLD if change.status is Status.REMOVED else Side.NEW
    try:
        return changes.wheels.side(side).head(change.path or "") if changes.wheels else b""
    except SourceError:
        return b""
