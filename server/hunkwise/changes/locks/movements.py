"""Tells whether and how a package changes, from its entries on both sides."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.locks.model import Movement
from hunkwise.changes.locks.sides import Group, Sides
from hunkwise.changes.locks.twins import counterparts, unhashed_twins
from hunkwise.syntax.locks import values
from hunkwise.syntax.locks.entries import Entry, File, Line
from hunkwise.syntax.locks.model import LockedArtifact, LockedRelease, LockFormat
from hunkwise.syntax.locks.values import parse_version, version_key
from hunkwise.syntax.model import Side
from hunkwise.text import Span
from hunkwise.wording import clip, escape_unprintable


def releases_in(entries: list[Entry]) -> list[Entry]:
    """Leave out an entry that is only a name at the end of a hunk, if another tells more."""
    telling = [entry for entry in entries if entry.version or entry.files or entry.source_lines]
    return telling or [entry for entry in entries if entry.name]


def is_changed(group: Group) -> bool:
    old, new = releases_in(group.old), releases_in(group.new)
    if _files(old) != _files(new) or any(unhashed_twins(old, new)):
        return True
    if any(pair.differ for pair in counterparts(old, new)):
        return True
    if (group.name and bool(old) != bool(new)) or _versions(old) != _versions(new):
        return True
    if not group.name:
        old, new = ([e for e in side if e.source] for side in (group.old, group.new))
        if bool(old) != bool(new):
            return any(not entry.is_headless for entry in old + new)
    sources = [{(version_key(e.version), e.source) for e in side} for side in (old, new)]
    return all(entry.source for entry in old + new) and sources[0] != sources[1]


def movement_of(group: Group, sides: Sides) -> Movement:
    old, new = releases_in(group.old), releases_in(group.new)
    if not group.name:
        return Movement.CHANGED
    if not old or not new:
        if not _is_one_sided(group.name, sides, Side.NEW if new else Side.OLD):
            return Movement.CHANGED
        return Movement.ADDED if new else Movement.REMOVED
    before, after = ({parse_version(e.version or "") for e in side} for side in (old, new))
    gone, come = (sorted(filter(None, only)) for only in (before - after, after - before))
    if None in before | after or not gone or not come:
        return Movement.CHANGED
    if come[0] > gone[0] and come[-1] > gone[-1]:
        return Movement.UPGRADED
    return Movement.DOWNGRADED if come[0] < gone[0] and come[-1] < gone[-1] else Movement.CHANGED


def _is_one_sided(name: str, sides: Sides, side: Side) -> bool:
    """Whether the other side has no such package, and not just none that was recognised."""
    return name not in sides.said[side.other] and (sides.is_whole or name in sides.said[side])


def doubts(group: Group, movement: Movement, sides: Sides, line: int) -> Iterator[str]:
    """Say what is not known of a changed package."""
    if not group.name:
        yield f"The diff does not tell which package changes at line {line + 1}"
        return
    name = escape_unprintable(clip(group.name))
    old, new = releases_in(group.old), releases_in(group.new)
    if not old or not new:
        missing = Side.NEW if old else Side.OLD
        if movement is Movement.CHANGED:
            yield f"The diff shows no {missing} pinned version of {name}"
        elif not sides.is_whole and any(entry.may_be_forked for entry in old + new):
            yield f"The hunks do not show whether the lock holds another version of {name}"
    elif sides.is_whole:
        return
    elif any(not entry.version and not entry.source_lines for entry in old + new):
        yield f"The hunks do not show every version of {name}"
    elif sides.format is not LockFormat.REQUIREMENTS:
        inferred = _versions([entry for entry in new if entry.is_inferred])
        if inferred - _versions(old) - sides.said[Side.NEW]:
            yield f"Only file names give the new version of {name}: no changed line states it"


def release_of(entry: Entry) -> LockedRelease:
    lines = (entry.version_line, entry.name_line, *(ln for ln in entry.lines if ln.is_changed))
    span = next((line.span() for line in lines if line and line.at is not None), None)
    artifacts = tuple(map(_artifact, entry.files))
    return LockedRelease(
        entry.name, entry.version, entry.source, artifacts, entry.has_all_files, span
    )


def _artifact(file: File) -> LockedArtifact:
    sound = [digest for digest in file.digests if not values.digest_problem(digest)]
    hashes = {algorithm.lower(): value.lower() for algorithm, value in sound}
    size = values.byte_count(file.size)
    size_line = None if size is None else file.line_with("size")
    return LockedArtifact(
        file.name,
        hashes,
        size,
        file.url and (values.public_url if sound else values.exact_url)(file.url),
        _span(file, sound[0].value) if sound else None,
        size_span(size_line, str(size)) if size_line else None,
    )


def _span(file: File, part: str) -> Span | None:
    line = file.line_with(part)
    return line and line.span(part)


def size_span(line: Line, size: str) -> Span | None:
    """Its digits may also be in a hash or a time."""
    span = line.span(f"size = {size}")
    is_found = span and span.end_column - span.column == len(f"size = {size}")
    return span._replace(column=span.end_column - len(size)) if span and is_found else span


def _versions(entries: list[Entry]) -> set[object]:
    return {version_key(entry.version) for entry in entries if entry.version}


def _files(entries: list[Entry]) -> set[object]:
    keys = ((version_key(entry.version), entry.files) for entry in entries)
    return {(version, file.meaning) for version, files in keys for file in files}
