"""Which locked releases need an approval, and whether the project has one for them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from hunkwise.changes.locks.model import Movement, PackageChange
from hunkwise.sources.approvals import Approval
from hunkwise.syntax import layout
from hunkwise.syntax.locks.model import LockedRelease, PackageSource, SourceKind
from hunkwise.syntax.locks.values import DEFAULT_INDEX, PYPI, PYPI_FILES, host_of, without_query
from hunkwise.syntax.model import Side


class Need(NamedTuple):
    """What a diff newly lets be installed of one release."""

    release: LockedRelease
    hashes: frozenset[str]
    """Those that the old lock did not have for this version, as `sha256:…`."""
    hosts: frozenset[str]
    """Those that none of its files were on before."""
    is_unhashed: bool
    """Whether a file of it can now be installed with no hash."""
    has_new_source: bool

    @property
    def is_all_hashed(self) -> bool:
        """Whether hashes that an approval must have say what is installed."""
        return bool(self.hashes) and not self.is_unhashed


class Lack(NamedTuple):
    """A need that no approval meets."""

    need: Need
    nearest: Approval | None
    """An approval of that version, but of other hashes or another source."""
    hashes: list[str]
    hosts: list[str]
    """Those that no approval from its source has."""
    is_other_source: bool
    """Whether `nearest` does not count for that reason."""


class Standing(NamedTuple):
    approvals: list[Approval]
    lacks: list[Lack]


class Approvals:
    """A project's approvals, by what a release is known by."""

    def __init__(self, approvals: Iterable[Approval]) -> None:
        self._by_name: defaultdict[str, list[Approval]] = defaultdict(list)
        self._by_hash: defaultdict[str, list[Approval]] = defaultdict(list)
        for approval in approvals:
            self._by_name[approval.package].append(approval)
            for each in approval.hashes:
                self._by_hash[each].append(approval)

    def about(self, need: Need) -> list[Approval]:
        """Lines whose package the hunks do not tell can only be known by their hashes."""
        release = need.release
        if release.name is None:
            found = {id(a): a for each in sorted(need.hashes) for a in self._by_hash.get(each, ())}
            return list(found.values())
        is_any_version = release.version is None and bool(release.artifacts)
        return [
            approval
            for approval in self._by_name.get(release.name, ())
            if is_any_version or _same_version(approval.version or None, release.version)
        ]


def needs(change: PackageChange) -> Iterator[Need]:
    sources = {release.source for release in change.old}
    old_hosts = {host for release in change.old for host in _hosts(release)}
    if change.name and not change.new and change.movement is Movement.CHANGED:
        loose = LockedRelease(change.name, None, DEFAULT_INDEX, (), has_all_artifacts=True)
        yield Need(loose, frozenset(), frozenset(), is_unhashed=True, has_new_source=False)
    for release in change.new:
        before = [old for old in change.old if _same_version(old.version, release.version)]
        hashes = _hashes(release).difference(*map(_hashes, before))
        hosts = _hosts(release) - old_hosts
        alike = (old for old in before if _is_same_kind(old.source, release.source))
        is_unhashed = bool(_unhashed(release).difference(*map(_unhashed, alike)))
        # Where no hash vouches for a new package, only its source does.
        does_source_count = bool(change.old) or is_unhashed or not hashes
        has_new_source = bool(release.source and release.source not in sources)
        has_new_source &= does_source_count
        is_new = not before or hashes or hosts or is_unhashed or has_new_source
        if is_new and not _is_own_code(release, sources):
            yield Need(release, hashes, hosts, is_unhashed, has_new_source)


def standing(change: PackageChange, approvals: Approvals) -> Standing | None:
    """Hold a change against the approvals. None if it needs none."""
    found = Standing([], [])
    for need in needs(change):
        release = need.release
        named = approvals.about(need)
        fitting = [approval for approval in named if _has_source(approval, need)]
        missing = sorted(need.hashes.difference(*(approval.hashes for approval in fitting)))
        hosts = sorted(need.hosts.difference(*(_approved_hosts(a, need) for a in fitting)))
        is_met = not (missing or hosts) and any(a.unhashed >= need.is_unhashed for a in fitting)
        if is_met and (release.name or need.is_all_hashed):
            telling = [a for a in fitting if need.hashes.intersection(a.hashes)]
            found.approvals.extend(telling or fitting)
        else:
            others = [a for a in named if not fitting or set(missing).intersection(a.hashes)]
            nearest = (others or fitting)[-1] if named and release.name else None
            found.lacks.append(Lack(need, nearest, missing, hosts, bool(others)))
    return found if any(found) else None


def approvals_for(change: PackageChange, reviewer: str, day: date, note: str) -> Iterator[Approval]:
    """Write the records that sign off a change whose package is known."""
    assert change.name
    kept = set(change.versions(Side.NEW))
    replaced = [version for version in change.versions(Side.OLD) if version not in kept]
    for release, _, _, is_unhashed, _ in needs(change):
        yield Approval(
            change.name,
            release.version or "",
            tuple(replaced),
            release.source.location if release.source else "",
            tuple(sorted(_hosts(release))),
            tuple(sorted(_hashes(release))),
            is_unhashed,
            reviewer,
            day,
            note,
        )


def _has_source(approval: Approval, need: Need) -> bool:
    if not need.release.source:
        return True
    approved, locked = approval.source, need.release.source.location
    if not need.is_unhashed and need.release.artifacts:
        approved = without_query(approved)
    if _spelled(approved) == _spelled(locked):
        return True
    # Hunks may not show a source, and an exported lock does not name its index.
    return not need.has_new_source and (not approved or (not locked and need.is_all_hashed))


def _approved_hosts(approval: Approval, need: Need) -> tuple[str, ...]:
    """One from a lock with no URLs lists none, but PyPI's files are in one place."""
    is_implied = need.is_all_hashed and _spelled(approval.source) == PYPI
    return (*approval.hosts, PYPI_FILES) if is_implied else approval.hosts


def _spelled(location: str) -> str:
    """The same for each way in which locks write one source."""
    return location.rstrip("/") if location else PYPI


def _is_own_code(release: LockedRelease, before: set[PackageSource | None]) -> bool:
    """Tell the project itself, or a folder that the lock had already. An archive is neither."""
    source = release.source
    if not source or source.kind is not SourceKind.LOCAL or release.artifacts:
        return False
    return source in before or (source.location == "." and not before)


def _is_same_kind(one: PackageSource | None, other: PackageSource | None) -> bool:
    return not one or not other or one.kind is other.kind


def _same_version(one: str | None, other: str | None) -> bool:
    return layout.same_version(one, other) if one and other else one == other


def _hashes(release: LockedRelease) -> frozenset[str]:
    pairs = (pair for artifact in release.artifacts for pair in artifact.hashes.items())
    return frozenset(f"{algorithm}:{digest}" for algorithm, digest in pairs)


def _hosts(release: LockedRelease) -> frozenset[str]:
    return frozenset(filter(None, (each.url and host_of(each.url) for each in release.artifacts)))


def _unhashed(release: LockedRelease) -> set[str]:
    """Name the files that have no hash; "" stands for any file, where none is listed."""
    if not release.artifacts:
        return {""} if release.has_all_artifacts else set()
    return {each.url or each.name or "" for each in release.artifacts if not each.hashes}
