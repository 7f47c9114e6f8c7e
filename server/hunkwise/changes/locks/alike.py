"""Finds the changes that are the same in several locks, such as a lock and its exports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hunkwise.changes.locks.model import PackageChange
from hunkwise.changes.locks.package import Package
from hunkwise.sources.index.answers import Release
from hunkwise.syntax.locks.values import host_of
from hunkwise.syntax.model import Side

_MOST_VARIANTS = 8
"""How many groups a change is held against, so that the work stays linear."""

_Details = dict[object, object]


class Alike(NamedTuple):
    """One change, and every lock that has it."""

    package: Package
    """As the lock that tells most of it has it."""
    locks: list[str]


class _Group(NamedTuple):
    members: dict[str, Package]
    """By lock."""
    details: _Details

    def takes(self, package: Package, details: _Details) -> bool:
        agrees = all(self.details.get(key, value) == value for key, value in details.items())
        return agrees and bool(package.change.name) and package.change.lock not in self.members


def grouped(packages: Iterable[Package]) -> list[Alike]:
    """Keep the order. What only some formats state, such as a file's name, may be left unsaid."""
    groups: list[_Group] = []
    by_facts: dict[object, list[_Group]] = {}
    for package in packages:
        details, like = _details(package.change), by_facts.setdefault(_facts(package), [])
        group = next((g for g in like[-_MOST_VARIANTS:] if g.takes(package, details)), None)
        if group is None:
            groups.append(group := _Group({}, {}))
            like.append(group)
        group.members[package.change.lock] = package
        group.details.update(details)
    return [Alike(max(members.values(), key=_named_files), list(members)) for members, _ in groups]


def _facts(package: Package) -> object:
    """Give what every lock has of a change, and all that was found out about it."""
    change, artifacts = package.change, package.artifacts
    files = [
        (side, release.version, frozenset(each.hashes.items()) or each.url or each.name)
        for side in Side
        for release in change.releases(side)
        for each in release.artifacts
    ]
    counted: list[Iterable[object]] = [
        files,
        ((signal.kind, signal.message) for signal in package.signals),
        ((fault.message, fault.is_proven) for fault in package.faults),
        ((unread.side, unread.reason) for unread in artifacts.unread),
        package.unknowns,
        artifacts.read,
    ]
    return (
        (change.name, change.movement, *(tuple(change.versions(side)) for side in Side)),
        (artifacts.pairs, artifacts.uploaded, package.why_not, package.failure),
        (package.has_needs, package.standing and not package.standing.lacks),
        *(frozenset(Counter(each).items()) for each in counted),
    )


def _details(change: PackageChange) -> _Details:
    found: dict[object, set[object]] = {}
    for key, value in _stated(change):
        if value or value == 0:
            found.setdefault(key, set()).add(value)
    return dict(found)


def _stated(change: PackageChange) -> Iterator[tuple[object, object]]:
    for side in Side:
        for locked in change.releases(side):
            release = Release(change.name or "", locked.version or "")
            yield (side, release), locked.source and locked.source.location
            for each in locked.artifacts:
                file = side, release, frozenset(each.hashes.items())
                yield (file, "name"), each.name and release.file_key(each.name)
                yield (file, "size"), each.size
                yield (file, "host"), each.url and host_of(each.url)


def _named_files(package: Package) -> int:
    return sum(bool(each.name) for release in package.change.new for each in release.artifacts)
