"""Finds removed lines that may loosen a release which stays, for all that the hunks show."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.locks.sides import Group, Sides
from hunkwise.syntax.locks.entries import Entry, Line, Reading
from hunkwise.syntax.locks.model import LockFormat, SourceKind
from hunkwise.syntax.locks.values import version_key
from hunkwise.syntax.model import Side

_WITH_NO_FILES = (SourceKind.VCS, SourceKind.LOCAL)


def unsure_lines(sides: Sides) -> list[Line]:
    """Those without which a release may have no hash, another source, or another's files."""
    if sides.is_whole:
        return []
    found = [line for group in sides.groups for line in _lost(group, sides.said[Side.OLD])]
    for old, new, is_open in zip(*sides.readings.values(), sides.open_ends, strict=True):
        if is_open and sides.format is not LockFormat.REQUIREMENTS:
            found += _cut_off(old, new, sides.format)
    return [line for line in found if line.is_changed]


def _lost(group: Group, removed: set[object]) -> Iterator[Line]:
    """The version, source or files of a release that stays, where the new side shows none."""
    versions = {version_key(new.version) for new in group.new}
    has_version = any(new.version_line for new in group.new)
    has_source = any(new.source_lines or (new.source and new.version) for new in group.new)
    has_files = any(new.files or (new.has_all_files and new.version) for new in group.new)
    has_files |= any(new.source and new.source.kind in _WITH_NO_FILES for new in group.new)
    for old in group.old:
        version = version_key(old.version)
        is_local = old.source and old.source.kind is SourceKind.LOCAL
        if old.version_line and not (has_version or is_local or group.name in removed):
            yield old.version_line
        if version in versions or (old.is_headless and removed.isdisjoint((group.name, version))):
            yield from () if has_source else old.source_lines
            yield from () if has_files else (line for file in old.files for line in file.lines)


def _cut_off(old: Reading, new: Reading, format: LockFormat) -> list[Line]:
    """The start of a release or a table whose rest may follow the hunk, and so join another."""
    last, heir = (next((e for e in reversed(r.entries) if e.lines), Entry()) for r in (old, new))
    is_removed = last.name_line and last.name_line.is_changed and heir.name != last.name
    is_replaced = heir.name_line and heir.name_line.is_changed  # That one is listed as added.
    if is_removed and not is_replaced and not _is_complete(last, format):
        return last.lines
    if len(last.lines) == 1 and last.lines[0].text.startswith("[[") and _starts_at_name(old):
        return []  # The diff removes the next `[[package]]` in place of the release's own.
    end = [line for line in last.lines[-2:] if line.is_changed][-1:]
    kept = {line.text for line in heir.lines[-3:]}
    return [ln for ln in end if "[" in (ln.text[:1], ln.text[-1:]) and ln.text not in kept]


def _starts_at_name(reading: Reading) -> bool:
    first = reading.entries[0]
    return bool(first.name_line and first.name_line.is_changed and first.is_headless)


def _is_complete(entry: Entry, format: LockFormat) -> bool:
    """Whether no source or file of it can follow."""
    if format is LockFormat.POETRY and not entry.is_listing:
        return bool(entry.source)
    return entry.has_all_files or (format is LockFormat.UV and not entry.lines[-1].text)
