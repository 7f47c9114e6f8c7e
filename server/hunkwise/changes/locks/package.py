"""One changed package of a lock diff, with its artifacts and what is inside them."""

from __future__ import annotations

from typing import NamedTuple

from hunkwise.changes.locks.approvals import Standing, needs
from hunkwise.changes.locks.contents import Contents, Inside
from hunkwise.changes.locks.model import (
    LockDiff,
    LockFault,
    PackageArtifacts,
    PackageChange,
)
from hunkwise.changes.signals.model import Signal
from hunkwise.sources.files import Archive
from hunkwise.syntax.locks.model import SourceKind
from hunkwise.text import Span

_NO_SIGNAL = 3


class Package(NamedTuple):
    change: PackageChange
    lock: LockDiff
    artifacts: PackageArtifacts
    insides: tuple[Inside, ...]
    has_needs: bool
    """Whether the lock lets something new of it be installed."""
    standing: Standing | None
    """None where the project keeps no approvals, or it needs none."""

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
