"""What a document can be checked against."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from hunkwise.sources.archives.absent import ABSENT
from hunkwise.sources.files import Archive, ArchiveKind, Files
from hunkwise.syntax.model import Side

if TYPE_CHECKING:
    from hunkwise.settings import Limits
    from hunkwise.sources.approvals import ApprovalsFile
    from hunkwise.sources.environment import Site
    from hunkwise.sources.folder import Folder
    from hunkwise.sources.git.blobs import Blobs
    from hunkwise.sources.listing import Listing
    from hunkwise.sources.locked import LockedFiles
    from hunkwise.sources.series import Series
    from hunkwise.syntax.document import Document
    from hunkwise.syntax.upgrades import Upgrade


class Cause(Enum):
    """Why there are no wheels to check against."""

    NOT_OFFERED = auto()
    """Nothing says that they should be there: the user has named no place to look."""
    UNNAMED = auto()
    """An option asked for wheels, and this diff is not of any that it names."""
    NOT_FOUND = auto()
    UNPUBLISHED = auto()
    """The index lacks the wheel of a distribution that says it came from elsewhere. No failure."""
    UNREADABLE = auto()
    """A wheel is damaged, or could not be downloaded."""
    AMBIGUOUS = auto()


class Unavailable(NamedTuple):
    cause: Cause
    message: str

    @property
    def applies(self) -> bool:
        """Whether wheels were to be looked for, for this document."""
        return self.cause not in (Cause.NOT_OFFERED, Cause.UNNAMED)


NO_WHEELS = Unavailable(Cause.NOT_OFFERED, "the wheels are not available")
NO_SDISTS = Unavailable(Cause.NOT_OFFERED, "the sdists are not available")


def kind_sought(document: Document, upgrade: Upgrade | None) -> ArchiveKind:
    """Give the word for an upgrade's files where they are not at hand."""
    is_of_sdists = upgrade and upgrade.is_of_sdists(document.sections)
    return ArchiveKind.SDIST if is_of_sdists else ArchiveKind.WHEEL


class OriginKind(StrEnum):
    WHEEL = auto()
    SDIST = auto()
    TREE = auto()
    FOLDER = auto()
    """One that distributions are installed in."""
    REPOSITORY = auto()


class Level(StrEnum):
    """How far a repository vouches for a diff."""

    COMMIT = auto()
    BLOB = auto()
    """Only that the hunks fit the ids, which can be forged along with them."""


class Origin(NamedTuple):
    """Where evidence came from, as every report names it."""

    kind: OriginKind
    location: Path
    sha256: str | None = None
    level: Level | None = None

    @classmethod
    def of_wheel(cls, wheel: Archive) -> Origin:
        """Name a wheel or an sdist. For a pair, of which one may be absent, use its `origins`."""
        kind = OriginKind.SDIST if wheel.kind is ArchiveKind.SDIST else OriginKind.WHEEL
        return cls(kind, wheel.location, wheel.sha256)

    def __str__(self) -> str:
        if self.sha256:
            return f"{self.location} (sha256 {self.sha256})"
        return f"the {self.kind} {self.location}" + (f": {self.reach}" if self.level else "")

    @property
    def reach(self) -> str:
        """What a repository's level means, in words."""
        if self.level is Level.BLOB:
            return "blob ids only, which can be forged along with the lines"
        return "the commits that the diff names" if self.level else ""


class FilePair(NamedTuple):
    """The files before and after a changeset."""

    old: Archive
    new: Archive

    @classmethod
    def of_new(cls, archive: Archive) -> FilePair:
        """Pair a release with nothing, so that all of its files are added."""
        return cls(ABSENT, archive)

    @property
    def is_new(self) -> bool:
        return self.old.kind is ArchiveKind.ABSENT

    @property
    def kind(self) -> ArchiveKind:
        """Wheel or sdist, which is also the word for each side in a message."""
        return self.new.kind

    @property
    def is_of_sdists(self) -> bool:
        return self.kind is ArchiveKind.SDIST

    @property
    def origins(self) -> list[Origin]:
        return [Origin.of_wheel(side) for side in self if side.kind is not ArchiveKind.ABSENT]

    def side(self, side: Side) -> Archive:
        return self.old if side is Side.OLD else self.new


class Tree(NamedTuple):
    """The files that a patch is meant for."""

    files: Folder
    guessed: bool = False
    series: Series | None = None
    position: int = 0
    """The place of this patch in the series."""
    with_earlier: bool = False
    """Whether the user is checking the earlier patches too."""

    @property
    def source(self) -> Side:
        """The side of the patch that the tree should have: the new one under `-R`."""
        return Side.NEW if self.series and self.series.members[self.position].reverse else Side.OLD


class GitEvidence(NamedTuple):
    blobs: Blobs
    stated: bool
    """Whether the user named the repository."""


class LockEvidence(NamedTuple):
    """What the packages of a lock diff are held against."""

    files: LockedFiles
    approvals: ApprovalsFile
    limits: Limits
    only: frozenset[str] = frozenset()
    """The packages to get, by normalised name, where the user has named some."""

    def wants(self, name: str | None) -> bool:
        return not self.only or name in self.only


class Distribution(NamedTuple):
    """The files that a RECORD describes."""

    files: Files
    dist_info: str
    archive: Archive | None = None
    """The same as `files`, where they are a wheel's members."""
    site: Site | None = None
    """The folder that it is installed in."""
    original: Archive | None = None
    """The wheel that an installed distribution came from."""
    other_origin: str | None = None
    """Why `original`, which an index supplied, may not be that wheel after all."""

    @property
    def in_wheel(self) -> bool:
        return self.archive is not None

    @property
    def origins(self) -> list[Origin]:
        wheels = [Origin.of_wheel(wheel) for wheel in (self.archive, self.original) if wheel]
        return wheels if self.archive else [Origin(OriginKind.FOLDER, self.files.location), *wheels]


class Evidence(NamedTuple):
    tree: Tree | None = None
    wheels: Mapping[Upgrade | None, FilePair | Unavailable] = MappingProxyType({})
    """For each upgrade that the document names, and under None for a diff that names none."""
    made_from: FilePair | None = None
    """For a diff that Hunkwise wrote, the wheels that it wrote it from."""
    distribution: Distribution | None = None
    no_original: Unavailable | None = None
    """Why an installed distribution lacks the wheel that it was to be compared with."""
    git: GitEvidence | None = None
    merge_bases: Blobs | None = None
    """Those of `git`, or else of the tree's own repository, which verifies nothing unasked."""
    listing: Listing | None = None
    """For a `series` file, the patches around it."""
    locks: LockEvidence | None = None

    def wheels_for(self, upgrade: Upgrade | None) -> FilePair | Unavailable:
        return self.made_from or self.wheels.get(upgrade) or NO_WHEELS
