"""The packages that a document's lock files change, each with its artifacts and approval."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.comparison import Comparison
from hunkwise.changes.locks.approvals import Approvals, Standing, needs, standing
from hunkwise.changes.locks.contents import Contents, Inside, insides_of, read_in_processes
from hunkwise.changes.locks.model import (
    ArtifactPair,
    LockDiff,
    LockFault,
    PackageArtifacts,
    PackageChange,
)
from hunkwise.changes.review_order import Part
from hunkwise.changes.signals.model import Signal
from hunkwise.lazy import lazy
from hunkwise.sources.files import Archive, Progress, SourceError, no_progress
from hunkwise.syntax.locks.model import SourceKind
from hunkwise.syntax.model import Section
from hunkwise.text import Span

if TYPE_CHECKING:
    from hunkwise.changes.analysis import Analysis

_NO_SIGNAL = 3
_NOT_LOOKED_FOR = PackageArtifacts(why_not="its files were not looked for")


class Package(NamedTuple):
    change: PackageChange
    lock: LockDiff
    artifacts: PackageArtifacts
    insides: tuple[Inside, ...]
    has_needs: bool
    """Whether the lock lets something new of it be installed."""

    @property
    def line(self) -> int:
        return self.change.span.line

    @property
    def is_ready(self) -> bool:
        """Whether its contents can be had without reading anything more."""
        return all(inside.known for inside in self.insides)

    @property
    def contents(self) -> list[Contents]:
        return [inside.contents() for inside in self.insides]

    @property
    def is_read(self) -> bool:
        return bool(self.insides) and not self.why_not

    @property
    def lacks_reading(self) -> bool:
        """Whether the lock lets something new be installed that was not read."""
        return bool(self.why_not) and self.has_needs

    @property
    def can_be_fetched(self) -> bool:
        """Whether a download may bring what is missing."""
        releases = (need.release for need in needs(self.change))
        is_on_index = any(
            r.name and r.version and (not r.source or r.source.kind is SourceKind.INDEX)
            for r in releases
        )
        return self.lacks_reading and is_on_index and not (self.failure or self.is_contradicted)

    @property
    def is_approvable(self) -> bool:
        return bool(self.change.name) and self.has_needs and not self.is_contradicted

    @property
    def why_not(self) -> str:
        """Why a new release of it was not read."""
        return self.artifacts.why_not or self._damage

    @property
    def failure(self) -> str:
        """Why files that an option asked for, or that were found, could not be used."""
        return self.artifacts.failure.message if self.artifacts.failure else self._damage

    @property
    def _damage(self) -> str:
        return next(
            (one.known.failure for one in self.insides if one.known and one.known.failure), ""
        )

    @property
    def faults(self) -> list[LockFault]:
        return [*self.change.own(self.lock.faults), *self.artifacts.faults]

    @property
    def is_contradicted(self) -> bool:
        return any(fault.is_proven for fault in self.faults)

    @property
    def lock_signals(self) -> list[Signal]:
        """Those that the lock file alone gives."""
        return self.change.own(self.lock.signals)

    @property
    def found_signals(self) -> list[Signal]:
        """Those of its index and its contents, on its line."""
        within = (signal for contents in self.contents for signal in contents.signals)
        placed = (s._replace(span=self.change.span, package=self.change.name) for s in within)
        return [*self.artifacts.signals, *placed]

    @property
    def signals(self) -> list[Signal]:
        return sorted([*self.lock_signals, *self.found_signals], key=lambda s: s.urgency)

    @property
    def unknowns(self) -> list[str]:
        within = (unknown for contents in self.contents for unknown in contents.unknowns)
        return [*self.artifacts.notes, *within]

    def wheel_with(self, signal: Signal) -> Archive | None:
        """Open a wheel that has the code of a signal about some platforms."""
        path = self.artifacts.wheel_of.get(signal)
        return self.insides[0].open(path) if path and self.insides else None

    def inside_with(self, signal: Signal) -> Inside | None:
        """Find the comparison that gave a signal."""
        key = signal.kind, signal.path, signal.detail
        return next(
            (
                inside
                for inside in self.insides
                if any((s.kind, s.path, s.detail) == key for s in inside.contents().signals)
            ),
            None,
        )

    def inside_at(self, line: int) -> Inside:
        """Where a lock has several versions, find the comparison of the one above a line."""
        above = [r for r in self.change.new if r.span and r.span.line <= line and r.version]
        version = max(above, key=lambda r: r.span or Span.at(0)).version if above else ""
        named = (one for one in self.insides if f"-{version}-" in one.pair.new.name)
        return next(named, self.insides[0])

    @property
    def rank(self) -> tuple[bool, int, int, str]:
        """Order packages: the contradicted, those with signals, and then the largest."""
        urgency = min((signal.urgency for signal in self.signals), default=_NO_SIGNAL)
        lines = sum(contents.added + contents.removed for contents in self.contents)
        return not self.is_contradicted, urgency, -lines, self.change.name or ""


class Locks:
    """Nothing is downloaded or compared until it is asked for."""

    def __init__(self, analysis: Analysis, sections: dict[Changes, list[Section]]) -> None:
        from hunkwise.changes.locks.sections import lock_diffs

        self._evidence, self._memo = analysis.evidence.locks, analysis.memo
        self.by_changeset = {
            changes: list(lock_diffs(analysis, changes, own)) for changes, own in sections.items()
        }
        self.diffs = [lock for locks in self.by_changeset.values() for lock in locks]
        self._by_start = {lock.section.start: lock for lock in self.diffs}
        self._gathering = threading.Lock()
        self._packages: list[Package] | None = None

    def of(self, section: Section | None) -> LockDiff | None:
        return self._by_start.get(section.start) if section else None

    @lazy
    def changes(self) -> list[PackageChange]:
        return [change for lock in self.diffs for change in lock.packages]

    @property
    def packages(self) -> list[Package]:
        """In the order of the document. This is what downloads, where the user asked for that."""
        with self._gathering:
            if self._packages is None:
                self._packages = self._gathered()
            return self._packages

    def _gathered(self) -> list[Package]:
        from hunkwise.changes.locks.artifacts import gather

        evidence = self._evidence
        wanted = (
            [change for change in self.changes if evidence.wants(change.name)] if evidence else []
        )
        found: dict[int, PackageArtifacts] = {}
        insides: dict[ArtifactPair, Inside] = {}
        if evidence:
            found = dict(zip(map(id, wanted), gather(wanted, evidence.files), strict=True))
            pairs = (pair for artifacts in found.values() for pair in artifacts.pairs)
            insides = insides_of(pairs, evidence.limits, self._memo.packages)
        return [
            Package(
                change,
                lock,
                artifacts,
                tuple(insides[pair] for pair in artifacts.pairs),
                any(needs(change)),
            )
            for lock in self.diffs
            for change in lock.packages
            for artifacts in [found.get(id(change), _NOT_LOOKED_FOR)]
        ]

    @lazy
    def _index_by_line(self) -> dict[int, int]:
        """Into `changes`, and `packages`, which is in the same order."""
        return {
            line: index
            for index, change in reversed(list(enumerate(self.changes)))
            for line in chain([change.span.line], *change.lines)
        }

    @lazy
    def _packages_by_start(self) -> dict[int, list[Package]]:
        groups = groupby(self.packages, lambda package: package.lock.section.start)
        return {start: list(packages) for start, packages in groups}

    @lazy
    def has_several_files(self) -> bool:
        return len({change.lock for change in self.changes}) > 1

    def change_at(self, line: int) -> PackageChange | None:
        index = self._index_by_line.get(line)
        return None if index is None else self.changes[index]

    def at(self, line: int) -> Package | None:
        index = self._index_by_line.get(line)
        return None if index is None else self.packages[index]

    def packages_in(self, section: Section) -> list[Package]:
        return self._packages_by_start.get(section.start, [])

    def contradicts(self, section: Section) -> bool:
        """Tell whether an artifact or an index proves a line of this lock file false."""
        return section.start in self._by_start and any(
            fault.is_proven
            for package in self.packages_in(section)
            for fault in package.artifacts.faults
        )

    @property
    def _insides(self) -> list[Inside]:
        return list(dict.fromkeys(one for package in self.packages for one in package.insides))

    def read(self, progress: Progress = no_progress, *, in_processes: bool = False) -> None:
        """Compare every package that has its artifacts. `progress` may raise to stop that."""
        insides = self._insides
        if in_processes:
            read_in_processes(insides, progress)
        for done, inside in enumerate(insides):

            def report(*_: object, done: int = done, name: str = inside.pair.new.name) -> None:
                progress(f"Reading {name}", done, len(insides))

            report()
            inside.contents(report)

    @lazy
    def ranked(self) -> list[Package]:
        return sorted(self.packages, key=lambda package: package.rank)

    @lazy
    def parts(self) -> list[Part]:
        """Each package's files, as part of the review. A pair in two lock files comes once."""
        homes = {inside: package for package in self.ranked[::-1] for inside in package.insides}
        parts = (
            Part.joined(
                list(_parts_of(package, [i for i in package.insides if homes[i] is package]))
            )
            for package in self.ranked
        )
        return [part for part in parts if part.entries]

    @lazy
    def approvals(self) -> Approvals | SourceError | None:
        """None where the project keeps none."""
        try:
            records = self._evidence.approvals.load() if self._evidence else None
        except SourceError as error:
            return error
        return None if records is None else Approvals(records)

    def standing(self, change: PackageChange) -> Standing | None:
        """None where the project keeps no approvals, or this change needs none."""
        return standing(change, self.approvals) if isinstance(self.approvals, Approvals) else None


def _parts_of(package: Package, insides: list[Inside]) -> Iterator[Part]:
    for inside in insides:
        if not inside.contents().failure:
            analysis = inside.analysis()
            (comparison,) = analysis.changesets
            assert isinstance(comparison, Comparison)
            placed = comparison.of_package(package.change)
            yield from (part.within(placed) for part in analysis.parts)
