"""Ties the files of one locked release to the lock, by hash and size."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.locks.model import FaultKind, LockFault, PackageChange
from hunkwise.sources.artifact_spec import fits_this_machine
from hunkwise.sources.files import SourceError
from hunkwise.sources.index.answers import Question, Release
from hunkwise.sources.locked import LockedFiles
from hunkwise.syntax.locks.model import LockedArtifact, LockedRelease
from hunkwise.syntax.locks.values import file_name
from hunkwise.syntax.model import Side
from hunkwise.text import Span
from hunkwise.wording import clip, count, escape_unprintable

_ADVICE = "Find out which is right before you merge"


class Place(Enum):
    FOLDER = auto()
    INDEX = auto()
    CACHE = auto()
    """It may be from any index, so a file there that differs from the lock proves nothing."""


class Copy(NamedTuple):
    """A file that is named as one of the release. With no path, only an index's word for it."""

    name: str
    hashes: Mapping[str, str]
    size: int | None
    place: Place
    origin: str
    path: Path | None = None

    def __str__(self) -> str:
        where = "on" if self.place is Place.INDEX else "in"
        return f"{show(self.name)} {where} {escape_unprintable(self.origin)}"


def show(name: str) -> str:
    return escape_unprintable(clip(name, 200))


def _spelling(release: Release, artifact: LockedArtifact) -> str:
    """Spell a file's name as its index does. In a pylock.toml, uv normalises all but the URL."""
    name, in_url = artifact.name or "", file_name(artifact.url or "")
    return in_url if name == in_url or release.file_key(name) == release.file_key(in_url) else name


def question(release: Release, locked: LockedRelease) -> Question:
    names = frozenset(_spelling(release, each) for each in locked.artifacts if each.name)
    digests = (d for each in locked.artifacts if not each.name for d in each.hashes.values())
    return Question(release, names, frozenset(digests))


class Ties:
    """Which of the files at hand are those that the lock lists, and which only look like them."""

    def __init__(
        self,
        release: Release,
        locked: LockedRelease,
        side: Side,
        package: PackageChange,
        files: LockedFiles,
    ) -> None:
        self.release, self.locked, self.side = release, locked, side
        self.answer = files.answer(release)
        self._span, self._files = package.span, files
        self._of_twins = _hashes_of_twins(locked, package.releases(side))
        self.usable: dict[str, Copy] = {}
        """By name, those that match the lock, or that may once they are downloaded.

        A file that is at hand under several spellings is here under one.
        """
        self.entries: dict[str, LockedArtifact] = {}
        """What the lock says of each file that it lists, by that file's name."""
        self.refused: dict[str, str] = {}
        """By name, the files that the lock is about but that cannot be used, and why."""
        self.uncompared = 0
        """How many files the index lists with no hash that the lock's can be held against."""
        self.matching: set[str] = set()
        """The names of `usable`, and of those that would be if downloads were allowed."""
        self._supplied: set[int] = set()
        """The `id` of each entry that has a usable file."""
        self.has_mismatch = False
        self.faults: list[LockFault] = []

        copies: dict[object, list[Copy]] = {}
        for copy in self._copies():
            copies.setdefault(release.file_key(copy.name), []).append(copy)
        named: dict[object, list[LockedArtifact]] = {}
        for artifact in locked.artifacts:
            if artifact.name:
                named.setdefault(release.file_key(artifact.name), []).append(artifact)
        for key, namesakes in named.items():
            alike = copies.get(key, [])
            spoken_for = {c.name for each in namesakes for c in alike if self._is_surely(each, c)}
            for artifact in namesakes:
                self._tie_named(artifact, self._copies_of(artifact, alike, spoken_for))
        rest = [copy for key, each in copies.items() if key not in named for copy in each]
        if unnamed := [each for each in locked.artifacts if each.hashes and not each.name]:
            self._tie_unnamed(unnamed, rest)
        elif not named:
            for copy in rest:
                self._accept(copy)

    def is_tied(self, name: str) -> bool:
        """Whether a hash in the lock vouches for a usable file."""
        return name in self.entries and bool(_shared(self.entries[name], self.usable[name]))

    def _copies(self) -> Iterator[Copy]:
        """List what there is of the release, the best evidence first."""
        files, artifacts = self._files, self.locked.artifacts
        offers, downloads = self.answer.offers, self.answer.downloads
        names = {self.release.file_key(artifact.name or "") for artifact in artifacts}
        algorithms = {name for artifact in artifacts for name in artifact.hashes}

        def measured(path: Path, place: Place, origin: str) -> Copy:
            return Copy(path.name, *files.measure(path, algorithms), place, origin, path)

        for path in files.in_folders(self.release):
            if not names or "" in names or self.release.file_key(path.name) in names:
                try:
                    yield measured(path, Place.FOLDER, str(path.parent))
                except SourceError as error:
                    self.refused[path.name] = str(error)
        for name, offer in offers.items():
            copy = Copy(name, offer.hashes, offer.size, Place.INDEX, offer.origin)
            with suppress(SourceError, KeyError):
                download = measured(downloads[name], Place.INDEX, offer.origin)
                if download.hashes["sha256"] == downloads[name].parent.name:
                    copy = download
            yield copy
        sha256s = [artifact.hashes.get("sha256", "") for artifact in artifacts]
        is_by_hash = sha256s and all(sha256s) and "" in names
        for path in files.in_cache(self.release, sha256s if is_by_hash else None):
            with suppress(SourceError):
                copy = measured(path, Place.CACHE, "the download cache")
                if copy.hashes["sha256"] == path.parent.name:
                    yield copy

    def _is_surely(self, artifact: LockedArtifact, copy: Copy) -> bool:
        """Whether a file of a like name has the locked hash, or else the very name."""
        has_hash = bool(artifact.hashes) and _may_be(artifact, copy)
        return has_hash or copy.name.lower() == _spelling(self.release, artifact).lower()

    def _copies_of(
        self, artifact: LockedArtifact, alike: list[Copy], spoken_for: set[str]
    ) -> list[Copy]:
        """Pick the files to hold against an entry, from those whose names normalise as its does.

        Two spellings can be two files, where the lock or one place has both.
        """
        sure = [copy for copy in alike if self._is_surely(artifact, copy)]
        names, places = {copy.name for copy in sure}, {copy.place for copy in sure}
        return [
            copy
            for copy in alike
            if copy.name in names
            or (artifact.hashes and copy.place not in places and copy.name not in spoken_for)
        ]

    def _accept(self, copy: Copy, artifact: LockedArtifact | None = None) -> None:
        self.matching.add(copy.name)
        if artifact:
            self.entries.setdefault(copy.name, artifact)
        if (copy.path or self._files.finder.fetch) and id(artifact) not in self._supplied:
            self.usable.setdefault(copy.name, copy)
            if artifact:
                self._supplied.add(id(artifact))

    def _tie_named(self, artifact: LockedArtifact, copies: list[Copy]) -> None:
        others = [c for c in copies if c.place is Place.CACHE and not _may_be(artifact, c)]
        copies = [copy for copy in copies if copy not in others]
        name, is_listed = artifact.name or "", self.answer.is_whole and self.answer.offers
        if others and not copies and _shared(artifact, others[0]):
            self._doubt(artifact, others[0])
        # An egg is not looked for, and a file of another release has a fault of its own.
        if not copies and is_listed and self.release.files_among([name]):
            self._warn_unlisted(artifact, f"The index has {self.release}, but not {show(name)}")
        if artifact.hashes and copies and not any(c.path or _shared(artifact, c) for c in copies):
            self.uncompared += 1
        wrong = [copy for copy in copies if _difference(artifact, copy)]
        right = [copy for copy in copies if copy not in wrong]
        for copy in right:
            self._accept(copy, artifact)
        if wrong:
            # A stray file in a folder that no option named does not outweigh the real one.
            is_stray = bool(right) and not self._files.is_asked_for
            copy = min(wrong, key=lambda c: (self._is_of_twin(c), c.place is not Place.INDEX))
            self._report(artifact, copy, not (is_stray and copy.place is Place.FOLDER))
            if not right:
                self.refused[copy.name] = "it does not match the lock"
                self.entries[copy.name] = artifact
                self.usable.pop(copy.name, None)

    def _report(self, artifact: LockedArtifact, copy: Copy, is_proven: bool) -> None:
        if (key := _difference(artifact, copy)) != "size" and self._is_of_twin(copy):
            self._warn_of_twin(artifact, copy)
            return
        if key == "size":
            kind, span = FaultKind.SIZE_MISMATCH, artifact.size_span
            said, real = count(artifact.size or 0, "byte"), count(copy.size or 0, "byte")
            advice = "Lock the package again"
        else:
            kind, span, advice = FaultKind.HASH_MISMATCH, artifact.hash_span, _ADVICE
            said, real = (f"{key}:{each.hashes[key]}" for each in (artifact, copy))
        self._fault(kind, span, f"says {said}, but {copy} has {show(real)}", advice, is_proven)

    def _doubt(self, artifact: LockedArtifact, copy: Copy) -> None:
        """Warn of an earlier download with the locked name and another hash."""
        key = _difference(artifact, copy)
        said, real = (f"{key}:{each.hashes[key]}" for each in (artifact, copy))
        message = (
            f"The lock says {said}, but {copy} has {real}. That may be from another index; "
            "download the packages to settle it."
        )
        if self.side is Side.NEW:
            span = artifact.hash_span or self._span
            self.faults.append(LockFault(FaultKind.HASH_MISMATCH, span, message, False, True))

    def _tie_unnamed(self, artifacts: list[LockedArtifact], copies: list[Copy]) -> None:
        """Go by pip's hash-checking mode, in which any of the hashes may be of any file."""
        by_hash = {item: artifact for artifact in artifacts for item in artifact.hashes.items()}
        algorithms = {algorithm for algorithm, _ in by_hash}
        explained: list[LockedArtifact] = []
        uncovered: list[Copy] = []
        is_known = self.answer.is_whole and bool(self.answer.offers)
        for copy in copies:
            if own := [by_hash[item] for item in copy.hashes.items() if item in by_hash]:
                explained += own
                self._accept(copy, own[0])
            elif not copy.path and not algorithms <= copy.hashes.keys():
                is_known = False
                self.uncompared += 1
                self._accept(copy)
            elif copy.place is not Place.CACHE:
                uncovered.append(copy)
        unexplained = [artifact for artifact in artifacts if artifact not in explained]
        if not self.locked.has_all_artifacts:
            uncovered = []
        listed = [copy for copy in uncovered if copy.place is Place.INDEX]
        near = [
            copy
            for copy in uncovered
            if copy.place is Place.FOLDER
            and (copy.name.endswith("-any.whl") or (not explained and fits_this_machine(copy.name)))
        ]
        if is_known and listed:
            for artifact in unexplained:
                self._report_uncovered([artifact], listed)
        elif near and unexplained:
            self._report_uncovered(unexplained, near)
        elif is_known:
            for artifact in unexplained:
                what = f"No file of {self.release} on the index has {_first_hash(artifact)}"
                self._warn_unlisted(artifact, what)

    def _report_uncovered(self, artifacts: list[LockedArtifact], copies: list[Copy]) -> None:
        first, copy = artifacts[0], min(copies, key=self._is_of_twin)
        if self._is_of_twin(copy):
            self._warn_of_twin(first, copy)
            return
        algorithm = next((name for name in first.hashes if name in copy.hashes), "sha256")
        said = _first_hash(first) + _and_more(len(artifacts))
        real = show(f"{algorithm}:{copy.hashes.get(algorithm)}")
        what = f"says {said} for {self.release}, but {copy} has {real}, which it does not list"
        span = None if artifacts[1:] else first.hash_span
        self._fault(FaultKind.HASH_MISMATCH, span, what, _ADVICE, is_proven=True)

    def _is_of_twin(self, copy: Copy) -> bool:
        return not self._of_twins.isdisjoint(copy.hashes.items())

    def _warn_of_twin(self, artifact: LockedArtifact, copy: Copy) -> None:
        """Two indexes may have different files of one name, and only one of them is found."""
        what = f"says {_first_hash(artifact)}, but {copy} is that of another entry of this version"
        advice = "This hash was not checked; find out whether another index has it"
        self._fault(FaultKind.HASH_MISMATCH, artifact.hash_span, what, advice, is_proven=False)

    def _fault(
        self, kind: FaultKind, span: Span | None, what: str, advice: str, is_proven: bool
    ) -> None:
        self.has_mismatch = True
        if self.side is Side.OLD:
            message = f"The old lock {what}. That file is not read as the old release."
        else:
            message = f"The lock {what}. {advice}."
        is_proven &= self.side is Side.NEW
        self.faults.append(LockFault(kind, span or self._span, message, is_proven))

    def _warn_unlisted(self, artifact: LockedArtifact, what: str) -> None:
        if self.side is Side.NEW:
            message = f"{what}. Find out where that file comes from."
            span = artifact.hash_span or self._span
            self.faults.append(LockFault(FaultKind.HASH_MISMATCH, span, message, False))


def _hashes_of_twins(
    locked: LockedRelease, releases: Iterable[LockedRelease]
) -> set[tuple[str, str]]:
    """Gather those of the same version from another source. Requirements do not name theirs."""
    return {
        item
        for other in releases
        if other is not locked and other.version == locked.version
        for artifact in other.artifacts
        if other.source != locked.source or not artifact.name
        for item in artifact.hashes.items()
    }


def _shared(artifact: LockedArtifact, copy: Copy) -> list[str]:
    """List the algorithms by which the two can be compared. BLAKE2 comes in several lengths."""
    hashes = artifact.hashes.items()
    return [name for name, digest in hashes if len(copy.hashes.get(name, "")) == len(digest)]


def _difference(artifact: LockedArtifact, copy: Copy) -> str:
    """Name the algorithm by which a file is not the locked one, or else "size", or nothing."""
    for algorithm in _shared(artifact, copy):
        if artifact.hashes[algorithm] != copy.hashes[algorithm]:
            return algorithm
    return "size" if len({artifact.size, copy.size} - {None}) > 1 else ""


def _may_be(artifact: LockedArtifact, copy: Copy) -> bool:
    """Whether a cached file counts: by its hash, and by its name only if the lock has no hash."""
    if not artifact.hashes:
        return not _difference(artifact, copy)
    return bool(_shared(artifact, copy)) and _difference(artifact, copy) in ("", "size")


def _first_hash(artifact: LockedArtifact) -> str:
    return ":".join(next(iter(artifact.hashes.items())))


def _and_more(number: int) -> str:
    return f" and {count(number - 1, 'other hash', 'other hashes')}" if number > 1 else ""
