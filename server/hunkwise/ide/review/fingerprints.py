"""Tells whether a change in a document is one that was reviewed before, perhaps since edited."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from heapq import nsmallest
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.memo import Topic
from hunkwise.ide.review.marks import release_of
from hunkwise.lazy import lazy, regex
from hunkwise.sources.review_store import Fingerprint
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Section, Side
from hunkwise.text import to_bytes

if TYPE_CHECKING:
    from hunkwise.changes.locks.model import PackageChange

BY_NAME = 4
"""The strength of a match by release or commit. Equal lines give 2 to 3, and a subject 1."""

_SAMPLE = 16
_MOST_FILES = 300
_MOST_LINES = 2000
_MOST_PAIRS = 2500
_ENOUGH_LINES = 6
"""Fewer shared lines than this may be shared by chance."""
_TAGS = regex(r"(?:\s*\[[^]]*\])*\s*")
_NUMBER = regex(r"(\d+)/\d+\]")
_WORD = regex(r"\w")


class Match(NamedTuple):
    strength: float
    paths: Container[str] | None = None
    """The files that are alike, where the two only overlap. None where they are one change."""


class Candidate:
    """One changeset of a document, or the whole of a document that has none."""

    lock = ""
    """For a package, the lock file that it is in."""

    def __init__(self, analysis: Analysis, index: int, lines: range, place: str) -> None:
        self.index, self.lines, self._analysis, self._place = index, lines, analysis, place
        changes = analysis.changesets[index] if analysis.changesets else None
        self.sections = changes.changeset.sections if changes else ()
        commit = changes.commit if changes else None
        self.release = release_of(changes) if changes and changes.is_upgrade else ""
        is_id = commit and re.fullmatch("0*[1-9a-f][0-9a-f]{6,}", commit.identifier)
        self.commit = commit.identifier if commit and is_id else ""
        self._subject = commit.subject if commit else ""

    @lazy
    def files(self) -> dict[str, Section | None]:
        """A sample of its files, which another version of it would share."""
        named = {section.path or "": section for section in self.sections}
        sample = nsmallest(_MOST_FILES, named, key=_hash) if len(named) > _MOST_FILES else named
        return {path: named[path] for path in sample} or {"": None}

    def fingerprint(self, identifier: str, places: Sequence[str] = ()) -> Fingerprint:
        known = list(places) if self._place in places else [*places[-7:], self._place]
        files = {path: self._sample(path) for path in self.files}
        names = self.release, self.commit, self._subject, self._repository
        return Fingerprint(identifier, *names, known, files)

    def match(self, stored: Fingerprint) -> Match | None:
        if self.release and stored.release:
            return Match(BY_NAME) if self.release == stored.release else None
        if self.commit and stored.commit and all(map(str.__eq__, self.commit, stored.commit)):
            return Match(BY_NAME)
        paths = {path: path for path in self.files.keys() & stored.files.keys()}
        if self._has_subject_of(stored) or self._place in stored.places:
            paths |= self.renames(stored)
        samples = {old: self._overlaps(stored.files[old], new) for old, new in paths.items()}
        return self._by_lines(stored, samples) if samples else None

    def rank(self, stored: Fingerprint, match: Match) -> tuple[int, bool, bool, float]:
        """Order the matches of one change. Patches with equal lines differ by their subjects."""
        numbers = [_NUMBER.findall(subject)[:1] for subject in (self._subject, stored.subject)]
        is_named = self._has_subject_of(stored)
        is_numbered = is_named and match.strength >= 2 and numbers[0] == numbers[1]
        return int(match.strength), is_named, is_numbered, match.strength

    def renames(self, stored: Fingerprint) -> dict[str, str]:
        """For a stored path that is gone, the one new path that has most of its changed lines."""
        gone, new = stored.files.keys() - self.files.keys(), self.files.keys() - stored.files.keys()
        if self.release or len(self.sections) > _MOST_FILES or len(gone) * len(new) > _MOST_PAIRS:
            return {}
        found = {}
        for old in gone - {""}:
            overlaps = ((path, self._overlaps(stored.files[old], path)[0]) for path in new - {""})
            alike = [path for path, overlap in overlaps if overlap.is_same_file]
            if len(alike) == 1:
                found[old] = alike[0]
        return found

    def _overlaps(self, sample: str, path: str) -> list[_Overlap]:
        return list(map(_Overlap.of, sample.split(";"), self._sample(path).split(";")))

    def _has_subject_of(self, stored: Fingerprint) -> bool:
        own = _untagged(self._subject)
        return bool(own) and own == _untagged(stored.subject)

    def _by_lines(self, stored: Fingerprint, samples: dict[str, list[_Overlap]]) -> Match | None:
        changed = [overlaps[0] for overlaps in samples.values()]
        less, more = sorted(
            (
                sum(overlap.of_stored for overlap in changed) / len(stored.files),
                sum(overlap.of_current for overlap in changed) / len(self.files),
            )
        )
        is_same_spot = any(overlaps[-1].is_most for overlaps in samples.values())
        is_enough = sum(overlap.shared for overlap in changed) >= _ENOUGH_LINES
        if less >= 0.9 and (is_enough or is_same_spot or self._is_twin(stored)):
            return Match(2 + less)
        if self._has_subject_of(stored):
            is_next_version = self._subject != stored.subject and is_same_spot
            return Match(1 + less) if more >= 0.25 or is_next_version else None
        if self._repository and stored.repository and self._repository != stored.repository:
            return None
        are_named = _untagged(self._subject) and _untagged(stored.subject)
        if self._place in stored.places and not are_named and (more >= 0.25 or is_same_spot):
            return Match(less)
        if more > 0.5 and (is_enough or (is_same_spot and (less > 0.5 or self._repository))):
            alike = frozenset(path for path, overlaps in samples.items() if overlaps[0].is_most)
            return Match(less, None if less > 0.5 and self._repository else alike)
        return None

    def _is_twin(self, stored: Fingerprint) -> bool:
        return all(self._sample(path) == stored.files.get(path) for path in self.files)

    @property
    def _repository(self) -> str:
        git, tree = self._analysis.evidence.git, self._analysis.evidence.tree
        if git:
            return str(git.blobs.repository.location)
        return str(tree.files.location) if tree and (tree.files.location / ".git").exists() else ""

    def _sample(self, path: str) -> str:
        lines = self._analysis.text.lines
        if not (section := self.files[path]):
            return _sampled(lines[self.lines.start : self.lines.stop][:_MOST_LINES]) + ";"
        known = self._analysis.memo[Topic.LINE_SAMPLES]
        if (sample := known.get(section.revision)) is None:
            start = section.header_end
            body = lines[start : min(section.end, start + _MOST_LINES)]
            changed = _sampled(line for line in body if line.startswith(("+", "-", "!", "<", ">")))
            changed = changed or _sampled(lines[section.start : start][:_MOST_LINES])
            context = _sampled(line for line in body if line.startswith(" "))
            sample = known[section.revision] = f"{changed};{context}"
        return sample


class LockedCandidate(Candidate):
    """An upgrade in a lock diff. It shares its review with any diff of the same two releases."""

    def __init__(
        self, analysis: Analysis, index: int, package: PackageChange, release: str, place: str
    ) -> None:
        line = package.span.line
        self.index, self.lines, self._analysis = index, range(line, line + 1), analysis
        self.sections, self.release, self.commit = (), release, ""
        self._subject, self._place, self.lock = "", place, package.lock

    @lazy
    def files(self) -> dict[str, Section | None]:
        return {}

    def match(self, stored: Fingerprint) -> Match | None:
        """Notes on a version that the bump has since passed over are still of this package."""
        if self.release == stored.release:
            return Match(BY_NAME)
        is_from_same = self.release.rpartition(" ")[0] == stored.release.rpartition(" ")[0]
        return Match(1, _EveryPath()) if is_from_same else None


class _EveryPath:
    def __contains__(self, path: object) -> bool:
        return True


def candidates(analysis: Analysis, place: str) -> list[Candidate]:
    ranges = enumerate(line_ranges(analysis.document))
    found = [Candidate(analysis, index, lines, place) for index, lines in ranges]
    for package in analysis.locks.changes if analysis.locks else ():
        for release in _releases(package):
            found.append(LockedCandidate(analysis, len(found), package, release, place))
    return found


def _releases(package: PackageChange) -> list[str]:
    """Name each upgrade that a package's diff may be of, the likeliest first."""
    old, new = map(package.versions, Side)
    fresh = [version for version in new if version not in old] or new
    replaced = sorted(old, key=lambda version: version not in new)[::-1] or [""]
    return [f"{package.name} {a} {b}" for b in fresh for a in replaced if package.name]


def line_ranges(document: Document) -> list[range]:
    """Divide all of a document's lines among its changesets."""
    starts = [0, *(changeset.start for changeset in document.changesets[1:])]
    return list(map(range, starts, [*starts[1:], len(document.text)]))


class _Overlap(NamedTuple):
    shared: int
    of_stored: float
    of_current: float

    @classmethod
    def of(cls, stored: str, current: str) -> _Overlap:
        """Compare two samples of the smallest hashes, as far as both of them reach."""
        samples = stored.split(), current.split()
        reach = min((sample[-1] for sample in samples if len(sample) >= _SAMPLE), default="g")
        old, new = ({each for each in sample if each <= reach} for sample in samples)
        shared = len(old & new)
        return cls(shared, shared / (len(old) or 1), shared / (len(new) or 1))

    @property
    def is_most(self) -> bool:
        return max(self.of_stored, self.of_current) > 0.5

    @property
    def is_same_file(self) -> bool:
        return self.shared >= _ENOUGH_LINES and min(self.of_stored, self.of_current) > 0.5


def _untagged(subject: str) -> str:
    return _TAGS.sub("", subject, count=1)


def _sampled(lines: Iterable[str]) -> str:
    hashes = {_hash(line.rstrip()) for line in lines if _WORD.search(line)}
    return " ".join(f"{value:08x}" for value in nsmallest(_SAMPLE, hashes))


def _hash(text: str) -> int:
    return crc32(to_bytes(text))
