"""What a document can be checked against."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from hunkwise.sources.environment import Site
from hunkwise.sources.files import Archive, Files
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Side
from hunkwise.syntax.upgrades import Upgrade


class Cause(Enum):
    """Why there are no wheels to check against."""

    NOT_OFFERED = auto()
    """Nothing says that they should be there: no release is named, or no place to look."""
    NOT_FOUND = auto()
    UNREADABLE = auto()
    """A wheel is damaged, or could not be downloaded."""
    AMBIGUOUS = auto()
    SDIST = auto()


class Unavailable(NamedTuple):
    cause: Cause
    message: str


NO_WHEELS = Unavailable(Cause.NOT_OFFERED, "the wheels are not available")


class FilePair(NamedTuple):
    """The files before and after a changeset."""

    old: Archive
    new: Archive

    def side(self, side: Side) -> Archive:
        return self.old if side is Side.OLD else self.new


class Tree(NamedTuple):
    """The files that a patch is meant for."""

    files: Files
    guessed: bool = False
    earlier: tuple[Document, ...] = ()
    later: tuple[Document, ...] = ()
    """The patches around this one in its series."""
    named_before: tuple[Document, ...] = ()
    """Patches that come first on the command line. They may be a series, or alternatives."""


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


class Evidence(NamedTuple):
    tree: Tree | None = None
    wheels: Mapping[Upgrade, FilePair | Unavailable] = MappingProxyType({})
    """For each upgrade that the document names."""
    made_from: FilePair | None = None
    """For a diff that Hunkwise wrote, the wheels that it wrote it from."""
    distribution: Distribution | None = None
    no_original: Unavailable | None = None
    """Why an installed distribution lacks the wheel that it was to be compared with."""

    def wheels_for(self, upgrade: Upgrade | None) -> FilePair | Unavailable:
        return self.made_from or (upgrade and self.wheels.get(upgrade)) or NO_WHEELS
