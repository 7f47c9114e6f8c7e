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
from hunkwise.syntax.locks.model import LockedRelease, SourceKind
from hunkwise.syntax.locks.values import identity_of, version_key
from hunkwise.text import Span
from hunkwise.wording import clip, escape_unprintable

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
        return [*self.artifacts.signals, *(s for one in self.insides for s in self._within(one))]

    def _within(self, inside: Inside) -> list[Signal]:
        """Where several versions were read, each signal names its own and stands on its line."""
        release = self._release_of(inside) if self.insides[1:] else None
        span = (release and release.span) or self.change.span
        opening = f"In {escape_unprintable(clip(release.version or ''))}: " if release else ""
        return [
            signal._replace(span=span, package=self.change.name, detail=opening + signal.detail)
            for signal in inside.contents().signals
        ]

    def _release_of(self, inside: Inside) -> LockedRelease | None:
        identity = identity_of(inside.pair.new.name)
        version = identity and version_key(identity.version)
        return next((r for r in self.change.new if version_key(r.version) == version), None)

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
                if any((s.kind, s.path, s.detail) == key for s in self._within(inside))
            ),
            None,
        )

    def inside_at(self, line: int) -> Inside:
        """Where a lock has several versions, find the comparison of the one above a line."""
        above = [r for r in self.change.new if r.span and r.span.line <= line and r.version]
        nearest = max(above, key=lambda r: r.span or Span.at(0), default=None)
        own = (one for one in self.insides if self._release_of(one) is nearest)
        return next(own, self.insides[0])

    @property
    def rank(self) -> tuple[bool, int, int, str]:
        """Order packages: the contradicted, those with signals, and then the largest."""
        urgency = min((signal.urgency for signal in self.signals), default=_NO_SIGNAL)
        lines = sum(contents.added + contents.removed for contents in self.contents)
        return not self.is_contradicted, urgency, -lines, self.change.name or ""
