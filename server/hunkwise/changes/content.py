"""The one way to get a changed file's old and new content."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

from hunkwise.changes.diff.line_diff import count_changed_lines
from hunkwise.changes.members import Members
from hunkwise.changes.model import FileChange
from hunkwise.changes.unpacking import Gzipped
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import CHUNK, Archive, Progress, SourceError, no_progress
from hunkwise.syntax.lines import HunkLine, section_lines, side_lines
from hunkwise.syntax.model import Side, Status, Unpacked
from hunkwise.text import Text, from_bytes, is_binary

_COUNTED: WeakKeyDictionary[Archive, dict[object, tuple[int, int] | None]] = WeakKeyDictionary()
"""By both hashes, for as long as the new wheel is open, since each edit asks again."""


class Content(NamedTuple):
    """A file's bytes in the evidence; None where it has no such file."""

    old: bytes | None
    new: bytes | None

    @classmethod
    def of(cls, members: Members) -> Content:
        return cls(*(member.read() if member else None for member in members))

    def side(self, side: Side) -> bytes | None:
        return self.old if side is Side.OLD else self.new


class Versions(NamedTuple):
    """A file's old and new text."""

    old: str
    new: str
    whole: bool
    """False where these are only the lines that the hunks show."""
    shown: list[HunkLine]


def content_of(pair: FilePair, change: FileChange) -> Content:
    """Read both versions of a file whole, through the cache of contents. Raises `SourceError`."""
    return Content.of(Members.of(pair, change))


def gzipped(pair: FilePair, change: FileChange) -> Gzipped:
    """Take a change as one to a gzipped member. A copy counts as new."""
    old_path = None if change.status is Status.COPIED else change.old_path
    return Gzipped(pair, old_path, change.side_path(Side.NEW))


def unpacked_line_counts(member: Gzipped, progress: Progress = no_progress) -> tuple[int, int]:
    if member.form is Unpacked.SAME:
        return 0, 0
    old, new = (from_bytes(member.shown(side) or b"") for side in Side)
    return count_changed_lines(old, new, progress)


def read_versions(text: Text, pair: FilePair | None, change: FileChange) -> Versions | None:
    """Get a file's texts from the evidence, or else from its hunks. None if binary or unknown."""
    shown = section_lines(text, change.section) if change.section else []
    if pair:
        if is_binary(read_head(pair, change)):
            return None
        try:
            before, after = Members.of(pair, change)
            # Where text replaces a large binary file, the start of that says as much as the rest.
            is_data = (before.size or 0) > CHUNK and is_binary(before.head)
            old = from_bytes(before.head if is_data else before.read())
            return Versions(old, from_bytes(after.read()), True, shown)
        except SourceError:
            pass
    if not shown:
        return None
    old, new = ("".join(line.text for line in side_lines(shown, side)) for side in Side)
    return Versions(old, new, change.status in (Status.ADDED, Status.REMOVED), shown)


def read_head(pair: FilePair | None, change: FileChange) -> bytes:
    """Read the start of a file's last version; empty where it cannot be had."""
    side = Side.OLD if change.status is Status.REMOVED else Side.NEW
    try:
        return pair.side(side).head(change.path or "") if pair else b""
    except SourceError:
        return b""


def line_counts(pair: FilePair | None, change: FileChange) -> tuple[int, int] | None:
    """Count the lines added and removed, from the hunks or else from the wheels."""
    if change.shown or not pair:
        return change.line_counts
    known, key = _COUNTED.setdefault(pair.new, {}), (change.old_hash, change.new_hash)
    if key not in known and (member := gzipped(pair, change)).form:
        known[key] = unpacked_line_counts(member)
    if key not in known:
        versions = read_versions(Text.of(""), pair, change)
        is_text = versions and "\0" not in versions.old and "\0" not in versions.new
        known[key] = count_changed_lines(*versions[:2]) if versions and is_text else None
    return known[key]
