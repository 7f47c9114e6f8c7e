"""Chooses which releases of a changed package are compared, and by which of their files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hunkwise.changes.locks.model import Movement, PackageChange
from hunkwise.changes.locks.ties import Ties
from hunkwise.sources.artifact_spec import best_for_this_machine, fits_this_machine
from hunkwise.sources.evidence import Cause
from hunkwise.sources.index.answers import Release
from hunkwise.syntax import layout
from hunkwise.syntax.locks.model import LockedArtifact, LockedRelease, SourceKind
from hunkwise.syntax.model import Side

_ELSEWHERE = {
    SourceKind.VCS: "it comes from a repository, not from an index",
    SourceKind.URL: "it comes from a URL, and no URL in a diff is followed",
    SourceKind.LOCAL: "it comes from a local path, not from an index",
}


class Step(NamedTuple):
    """A release that the lock gains or whose files change, and the one to compare it with."""

    old: LockedRelease | None
    new: LockedRelease
    fresh: frozenset[int] | None = None
    """Where the version stays, the `id` of each file that is added or has another hash."""

    def is_fresh(self, artifact: LockedArtifact) -> bool:
        return self.fresh is None or id(artifact) in self.fresh


class Choice(NamedTuple):
    """Two file names. One is None where that side has nothing to offer."""

    old: str | None
    new: str | None


def why_unread(release: LockedRelease) -> str:
    """Say why no file of a release can be looked for. Empty if one can."""
    if release.source and release.source.kind in _ELSEWHERE:
        return _ELSEWHERE[release.source.kind]
    return "" if release.version else "the diff does not show its version"


def why_nothing(package: PackageChange) -> str:
    """Say why a package has nothing to read at all. Empty if it may have."""
    if package.movement is Movement.REMOVED:
        return "it is removed"
    if not package.name:
        return "the diff does not show which package this is"
    return "" if package.new else "the diff does not show its new release"


def releases(package: PackageChange) -> Iterator[tuple[Side, Release, LockedRelease]]:
    """List those of a package's releases whose files can be looked for."""
    for side in Side if not why_nothing(package) else ():
        for locked in package.releases(side):
            if not why_unread(locked):
                yield side, Release(package.name or "", locked.version or ""), locked


def steps(package: PackageChange) -> Iterator[Step]:
    olds = [old for old in package.old if not why_unread(old)]
    gone = [old for old in olds if all(_order(old, new) != 0 for new in package.new)]
    for new in package.new:
        if why_unread(new):
            continue
        if not (kept := [old for old in olds if _order(old, new) == 0]):
            yield Step(_nearest(gone or olds, new), new)
            continue
        before = [artifact for old in kept for artifact in old.artifacts]
        release = Release(package.name or "", new.version or "")
        if fresh := frozenset(map(id, _fresh(release, new.artifacts, before))):
            yield Step(kept[0], new, fresh)


def _order(first: LockedRelease, second: LockedRelease) -> int | None:
    one, other = first.version or "", second.version or ""
    return 0 if one == other else layout.compare_versions(one, other)


def _nearest(olds: list[LockedRelease], new: LockedRelease) -> LockedRelease | None:
    """Find the release that a new one replaces: the next lower, or else the lowest."""
    lower = [old for old in olds if _order(old, new) == -1]
    return lower[-1] if lower else next(iter(olds), None)


def _fresh(
    release: Release, artifacts: Sequence[LockedArtifact], before: Sequence[LockedArtifact]
) -> Iterator[LockedArtifact]:
    """Leave out each for which there was a file of the same name, with all of its hashes."""

    def marks(artifact: LockedArtifact) -> list[object]:
        return [(release.file_key(artifact.name or ""), pair) for pair in artifact.hashes.items()]

    having: defaultdict[object, set[int]] = defaultdict(set)
    for index, old in enumerate(before):
        for mark in (old.name, *marks(old)):
            having[mark].add(index)
    for new in artifacts:
        first, *others = sorted((having[mark] for mark in marks(new) or [new.name]), key=len)
        if not any(all(index in other for other in others) for index in first):
            yield new


def choose(step: Step, old: Ties | None, new: Ties) -> Choice:
    """Pick like files. A refused new one is picked too, so that no other stands in for it."""
    names = [*new.usable, *new.refused]
    names = [name for name in names if name not in new.entries or step.is_fresh(new.entries[name])]
    if not names:
        return Choice(None, None)
    best = best_for_this_machine(names)
    if not old or best in new.refused:
        return Choice(None, best)
    for name in [best, *sorted(filter(layout.sdist_suffix, names))]:
        if like := most_like(name, old.usable):
            return Choice(like, name)
    return Choice(None, best)


def can_be_shown_whole(old: Ties, new: Ties, name: str) -> bool:
    """Whether there is known to be no old file to compare a new one with."""
    return has_no_like(old, new) or is_withdrawn(old, name)


def has_no_like(old: Ties, new: Ties) -> bool:
    """Whether one release has only wheels, and the other only an sdist."""

    def kinds(ties: Ties) -> set[bool]:
        names = [artifact.name for artifact in ties.locked.artifacts]
        if names and all(names) and ties.locked.has_all_artifacts:
            return {is_wheel(name or "") for name in names}
        return set(map(is_wheel, ties.answer.offers)) if ties.answer.is_whole else set()

    return {frozenset(kinds(old)), frozenset(kinds(new))} == {frozenset([True]), frozenset([False])}


def is_withdrawn(old: Ties, name: str) -> bool:
    """Whether every source has answered, and none has a locked old file to compare `name` with."""
    answer = old.answer
    if not answer.is_whole or (answer.shortfall and answer.shortfall.cause is not Cause.NOT_FOUND):
        return False
    may_be_locked = () if old.locked.has_all_artifacts else answer.offers
    return not (old.has_mismatch or old.refused or most_like(name, [*old.matching, *may_be_locked]))


def most_like(name: str, others: Collection[str]) -> str | None:
    """Find the file of the same kind that is for the same machines, or most nearly so."""
    alike = sorted(other for other in others if is_wheel(other) == is_wheel(name))
    if not alike or not is_wheel(name):
        return best_for_this_machine(alike) if alike else None
    if same := [other for other in alike if tags_of(other) == tags_of(name)]:
        return same[0]
    best = best_for_this_machine(alike)
    if fits_this_machine(name) and fits_this_machine(best):
        return best
    return max([best, *alike], key=lambda other: _likeness(tags_of(name), tags_of(other)))


def _likeness(tags: str, others: str) -> tuple[int, int]:
    """Count the words that two wheels' platforms share, and then all that their tags do."""
    ours, theirs = (set(re.split("[-._]", each.rpartition("-")[2])) for each in (tags, others))
    shared = sum(not word.isdigit() for word in ours & theirs)
    return shared, len(set(tags.split("-")) & set(others.split("-")))


def is_wheel(name: str) -> bool:
    return name.endswith(".whl")


def tags_of(name: str) -> str:
    wheel = layout.WheelName.parse(name)
    return wheel.tags if wheel else ""
