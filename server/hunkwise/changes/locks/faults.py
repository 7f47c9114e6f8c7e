"""Finds malformed hashes and sizes, and files of another release, on a lock's added lines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.locks.model import FaultKind, LockFault
from hunkwise.changes.locks.movements import size_span
from hunkwise.changes.locks.sides import Group
from hunkwise.syntax.layout import normal_name
from hunkwise.syntax.locks import values
from hunkwise.syntax.locks.entries import Entry, File, Line
from hunkwise.syntax.locks.model import LockFormat, SourceKind
from hunkwise.syntax.locks.values import Identity, identity_of, parse_version
from hunkwise.text import Span
from hunkwise.wording import clip, escape_unprintable, quoted


class _Found(NamedTuple):
    kind: FaultKind
    message: str
    line: Line | None
    span: Span | None


def faults_of(group: Group, format: LockFormat, start: Span) -> Iterator[LockFault]:
    """`start` stands for lines that the diff does not show, or that unusual TOML hides."""
    if all(entry.lines and not _is_touched(entry) for entry in group.old + group.new):
        return
    before = {found.message for entry in group.old for found in _faults(entry, format)}
    for entry in group.new:
        stated = (entry.version_line, entry.name_line)
        heading = next((line.span() for line in stated if line and line.is_changed), None)
        for kind, message, line, span in _faults(entry, format):
            if line and line.is_changed:
                yield LockFault(kind, span or start, message, package=group.name)
            elif message in before:
                continue
            elif not entry.lines:
                yield LockFault(kind, start, message, package=group.name)
            elif heading and kind is FaultKind.WRONG_FILE:
                yield LockFault(kind, heading, message, package=group.name)
                heading = None


def _is_touched(entry: Entry) -> bool:
    return any(line.is_changed for line in entry.lines)


def _faults(entry: Entry, format: LockFormat) -> Iterator[_Found]:
    owner = _owner(entry, format)
    for file in entry.files:
        for digest in file.digests:
            if problem := values.digest_problem(digest):
                line = file.line_with(digest.value)
                span = line and line.span(digest.value)
                yield _Found(FaultKind.MALFORMED_HASH, problem, line, span)
        if file.size is not None and values.byte_count(file.size) is None:
            line = file.line_with("size")
            problem = f"Size {quoted(str(file.size))} is not a number of bytes in the digits 0-9"
            span = line and size_span(line, str(file.size))
            yield _Found(FaultKind.MALFORMED_SIZE, problem, line, span)
        if owner and (found := _wrong_file(file, entry, owner)):
            yield found


def _owner(entry: Entry, format: LockFormat) -> Identity | None:
    """The release that the files should be of. Its version is empty if that is not known."""
    identities = Counter(filter(None, (identity_of(file.name) for file in entry.files)))
    usual = identities.most_common(1)[0][0] if identities else None
    name = entry.name or (usual and usual.name)
    if entry.is_listing and entry.is_inferred:
        return Identity(name, "") if name else None
    # An old Poetry lists the files of all versions together, and a hunk may start in that list.
    if format is LockFormat.POETRY and entry.is_headless and not entry.version_line:
        return Identity(name, "") if name else None
    version = entry.version or (usual.version if usual and entry.is_headless else "")
    return Identity(name, version) if name else None


def _wrong_file(file: File, entry: Entry, owner: Identity) -> _Found | None:
    # Only an index gives several files, and only there does an sdist's name follow a rule.
    is_from_index = entry.source.kind is SourceKind.INDEX if entry.source else len(entry.files) > 1
    for name in dict.fromkeys([file.name, file.url and values.file_name(file.url)]):
        identity = identity_of(name)
        if not name or not identity or not (is_from_index or name.endswith(".whl")):
            continue
        if _agrees(identity, owner):
            continue
        what = "File" if name == file.name else "The URL's file"
        whose = "this package is" if entry.name_line else "the files beside it are of"
        message = f"{what} {quoted(name)} is of {_words(identity)}, but {whose} {_words(owner)}"
        line = file.line_with(name if name == file.name else "url") or next(iter(file.lines), None)
        return _Found(FaultKind.WRONG_FILE, message, line, line and line.span(name))
    return None


def _agrees(found: Identity, owner: Identity) -> bool:
    if found.name.replace("-", "") != owner.name.replace("-", ""):
        # In `a-1-2.tar.gz`, the name may be `a` or `a-1`.
        spelled = normal_name("-".join(found))
        if owner.version:
            return spelled == normal_name("-".join(owner))
        return spelled.startswith(f"{owner.name}-") and owner.name.startswith(f"{found.name}-")
    one, other = parse_version(found.version), parse_version(owner.version)
    if not one or not other:
        return True
    if one.local and other.local:
        return one == other
    return parse_version(one.public) == parse_version(other.public)


def _words(identity: Identity) -> str:
    return escape_unprintable(clip(" ".join(identity).strip()))
