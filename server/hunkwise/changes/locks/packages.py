"""The packages that a document's lock files change, each with its artifacts and approval."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby
from typing import TYPE_CHECKING

from hunkwise.changes.changeset import Changes
from hunkwise.changes.comparison import Comparison
from hunkwise.changes.locks.approvals import Approvals, needs, standing
from hunkwise.changes.locks.contents import Inside, insides_of, read_in_processes
from hunkwise.changes.locks.model import (
    ArtifactPair,
    LockDiff,
    PackageArtifacts,
    PackageChange,
)
from hunkwise.changes.locks.package import Package
from hunkwise.changes.review_order import Part
from hunkwise.lazy import lazy
from hunkwise.sources.files import Progress, SourceError, no_progress
from hunkwise.syntax.model import Section

if TYPE_CHECKING:
    from hunkwise.changes.analysis import Analysis

_NOT_LOOKED_FOR = PackageArtifacts(why_not="its files were not looked for")


class Locks:
    """Nothing is downloaded or compared until it is asked for."""

    def __init__(self, analysis: Analysis, sections: dict[Changes, list[Section]]) -> None:
        from hunkwise.changes.locks.sections import lock_diffs

        self._evidence, self._memo = analysis.evidence.locks, analysis.memo
        self.by_changeset = {
            changes: list(lock_diffs(analysis, changes, own, self.approvals is not None))
            for changes, own in sections.items()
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
    def refusals(self) -> list[str]:
        """Why each lock that is past a limit was not read."""
        return [why for lock in self.diffs if lock.is_past_limit for why in lock.blind_spots]

    @property
    def blind_spots(self) -> list[str]:
        return [spot for lock in self.diffs for spot in lock.blind_spots]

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
        found: dict[int, PackageArtifacts] = {}
        insides: dict[ArtifactPair, Inside] = {}
        if evidence:
            wanted = [change for change in self.changes if evidence.wants(change.name)]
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
                standing(change, self.approvals) if isinstance(self.approvals, Approvals) else None,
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
    def _shared_lines(self) -> set[int]:
        """Those that stand for several packages, so that a command given there is for none."""
        lines = Counter(change.span.line for change in self.changes)
        return {line for line, number in lines.items() if number > 1}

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
        return None if index is None or line in self._shared_lines else self.packages[index]

    def packages_in(self, section: Section) -> list[Package]:
        """List those that have a line of their own."""
        packages = self._packages_by_start.get(section.start, [])
        return [package for package in packages if package.line not in self._shared_lines]

    def contradicts(self, section: Section) -> bool:
        """Tell whether an artifact or an index proves a line of this lock file false."""
        return section.start in self._by_start and any(
            fault.is_proven
            for package in self._packages_by_start.get(section.start, [])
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


def _parts_of(package: Package, insides: list[Inside]) -> Iterator[Part]:
    for inside in insides:
        if not inside.contents().failure:
            analysis = inside.analysis()
            (comparison,) = analysis.changesets
            assert isinstance(comparison, Comparison)
            placed = comparison.of_package(package.change)
            yield from (part.within(placed) for part in analysis.parts)
