"""The one way to get a changed file's old and new content."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

from hunkwise.changes.diff.line_diff import count_changed_lines
from hunkwise.changes.model import FileChange
from hunkwise.changes.unpacking import Gzipped
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, SourceError, read_if_present
from hunkwise.syntax.lines import HunkLine, section_lines, side_lines
from hunkwise.syntax.model import Side, Status, Unpacked
from hunkwise.text import Text, from_bytes, is_binary

_COUNTED: WeakKeyDictionary[Archive, dict[object, tuple[int, int] | None]] = WeakKeyDictionary()
"""By both hashes, for as long as the new wheel is open, since each edit asks again."""


class Content(NamedTuple):
    """A file's bytes in the evidence; None where it has no such file."""

    old: bytes | None
    new: bytes | None

    def side(self, side: Side) -> bytes | None:
        return self.old if side is Side.OLD else self.new

    @property
    def is_binary(self) -> bool:
        return is_binary(self.old or b"") or is_binary(self.new or b"")


class Versions(NamedTuple):
    """A file's old and new text."""

    old: str
    new: str
    whole: bool
    """False where these are only the lines that the hunks show."""
    shown: list[HunkLine]


def read_content(pair: FilePair, old_path: str | None, new_path: str | None) -> Content:
    """Read both versions of a file, through the cache of contents. Raises `SourceError`."""
    return Content(read_if_present(pair.old, old_path), read_if_present(pair.new, new_path))


def content_of(pair: FilePair, change: FileChange) -> Content:
    return read_content(pair, change.old_path, change.side_path(Side.NEW))


def gzipped(pair: FilePair, change: FileChange) -> Gzipped:
    """Take a change as one to a gzipped member. A copy counts as new."""
    old_path = None if change.status is Status.COPIED else change.old_path
    return Gzipped(pair, old_path, change.side_path(Side.NEW))


def unpacked_line_counts(member: Gzipped) -> tuple[int, int]:
    if member.form is Unpacked.SAME:
        return 0, 0
    return count_changed_lines(*(from_bytes(member.shown(side) or b"") for side in Side))


def read_versions(text: Text, pair: FilePair | None, change: FileChange) -> Versions | None:
    """Get a file's texts from the evidence, or else from its hunks. None if binary or unknown."""
    shown = section_lines(text, change.section) if change.section else []
    if pair:
        if is_binary(read_head(pair, change)):
            return None
        try:
            old, new = (from_bytes(data or b"") for data in content_of(pair, change))
            return Versions(old, new, True, shown)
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
