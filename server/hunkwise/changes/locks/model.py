"""A changed package in a lock file, and what was found out about it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date
from enum import Enum, StrEnum, auto
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from hunkwise.changes.signals.model import Signal
from hunkwise.sources.evidence import Unavailable
from hunkwise.syntax.locks.model import LockedRelease, LockFormat
from hunkwise.syntax.model import Section, Side
from hunkwise.text import Span

Placed = TypeVar("Placed", "LockFault", Signal)


class Movement(StrEnum):
    ADDED = auto()
    REMOVED = auto()
    UPGRADED = auto()
    DOWNGRADED = auto()
    CHANGED = auto()
    """Its files or its source change, or its versions have no one direction."""


class PackageChange(NamedTuple):
    """One package whose versions, source or artifacts change."""

    name: str | None
    """Normalised. None where the hunks do not tell whose lines these are."""
    movement: Movement
    old: tuple[LockedRelease, ...]
    new: tuple[LockedRelease, ...]
    """Every release of it that is known on each side, the lowest version first."""
    lock: str
    span: Span
    """The line that stands for it: that of its new version, or else its first changed one.

    Those whose lines are not known, or not shown, share one.
    """
    lines: tuple[range, ...]
    """Its lines in the diff, in order. No two packages share one."""

    def releases(self, side: Side) -> tuple[LockedRelease, ...]:
        return self.old if side is Side.OLD else self.new

    @property
    def status(self) -> Movement:
        """Added, removed or changed, with no direction."""
        has_direction = self.movement in (Movement.UPGRADED, Movement.DOWNGRADED)
        return Movement.CHANGED if has_direction else self.movement

    def own(self, items: Sequence[Placed]) -> list[Placed]:
        """Pick those on its lines, from faults or signals in the order of the diff."""

        def index(line: int) -> int:
            return bisect_left(items, line, key=lambda item: item.span.line)

        runs = (range(self.span.line, self.span.line + 1), *self.lines) if items else ()
        found = {at for run in runs for at in range(index(run.start), index(run.stop))}
        return [items[at] for at in sorted(found) if items[at].package in (None, self.name)]

    def versions(self, side: Side) -> list[str]:
        return list(dict.fromkeys(r.version for r in self.releases(side) if r.version))


class FaultKind(Enum):
    MALFORMED_HASH = auto()
    MALFORMED_SIZE = auto()
    WRONG_FILE = auto()
    """A file name or URL that is of another package or version."""
    HASH_MISMATCH = auto()
    SIZE_MISMATCH = auto()


class LockFault(NamedTuple):
    kind: FaultKind
    span: Span
    message: str
    is_proven: bool = True
    can_be_settled: bool = False
    """Whether a download would prove it or clear it."""
    package: str | None = None
    """Whose it is, for a line that stands for several packages."""


class Uncovered(NamedTuple):
    """Changes to a requirements file that pin nothing, in a project that keeps approvals."""

    span: Span
    message: str
    was_all_pinned: bool


class LockDiff(NamedTuple):
    """One section that is of a lock file, as far as that is known without any artifact."""

    section: Section
    format: LockFormat
    from_whole_files: bool
    packages: tuple[PackageChange, ...]
    """In the order of the diff."""
    faults: tuple[LockFault, ...] = ()
    signals: tuple[Signal, ...] = ()
    unknowns: tuple[str, ...] = ()
    artifact_runs: tuple[range, ...] = ()
    """Runs of lines that only list artifacts or hashes."""
    reformatted: tuple[range, ...] = ()
    """Runs of changed lines that say just what they said before."""
    other_changes: tuple[range, ...] = ()
    """Runs of changed lines that are neither those nor of `packages`, such as a marker's."""
    blind_spots: tuple[str, ...] = ()
    """Those of `unknowns` that may hide a change to a package that is not in `packages`."""
    is_past_limit: bool = False
    """Whether it was not read for that reason. Its one blind spot then names the limit."""
    uncovered: Uncovered | None = None

    @property
    def is_only_reformatted(self) -> bool:
        has_news = self.packages or self.other_changes or self.faults or self.unknowns
        return bool(self.reformatted) and not has_news


class ArtifactPair(NamedTuple):
    """Two files to compare, each tied to the lock. A new package has no old one."""

    old: Path | None
    new: Path


class Unread(NamedTuple):
    name: str
    """A file's name, or the start of its hash where the lock gives no name."""
    side: Side
    reason: str


class PackageArtifacts(NamedTuple):
    """What the files and the index say of one changed package."""

    pairs: tuple[ArtifactPair, ...] = ()
    """One for each release that is new in the lock, or whose file changes."""
    read: tuple[Path, ...] = ()
    """Every file whose content is read: those of `pairs`, and on request the other wheels."""
    unread: tuple[Unread, ...] = ()
    faults: tuple[LockFault, ...] = ()
    signals: tuple[Signal, ...] = ()
    uploaded: date | None = None
    """When the index got the newest release's first file."""
    why_not: str = ""
    """Why `pairs` lacks a new release. Empty if it lacks none."""
    failure: Unavailable | None = None
    """Set where files that an option asked for could not be had."""
    untied: tuple[Path, ...] = ()
    """Those of `read` that were found by name alone, since the lock gives no hash of them."""
    notes: tuple[str, ...] = ()
    """What a reader should know of the files that were read, such as that one is `untied`."""
    wheel_of: Mapping[Signal, Path] = MappingProxyType({})
    """For each signal about code that only some platforms get, a wheel that has its `path`."""
