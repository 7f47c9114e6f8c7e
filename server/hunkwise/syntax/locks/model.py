"""What a lock file says of one release. What a diff does not show of it is None."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from hunkwise.text import Span


class LockFormat(StrEnum):
    UV = auto()
    POETRY = auto()
    PYLOCK = auto()
    REQUIREMENTS = auto()


class SourceKind(StrEnum):
    INDEX = auto()
    VCS = auto()
    URL = auto()
    LOCAL = auto()
    """A folder or a file on disk, such as the project itself."""


class PackageSource(NamedTuple):
    kind: SourceKind
    location: str
    """Without credentials. Empty for the default index. A repository's has its commit, and
    a URL that no hash vouches for has a digest of its query."""
    commit: str = ""
    """What follows the last `@` of a repository's location: a commit, or else a tag or branch."""

    @property
    def place(self) -> str:
        """The location without its commit."""
        return self.location.removesuffix(f"@{self.commit}") if self.commit else self.location


class LockedArtifact(NamedTuple):
    """A wheel or an sdist. Its spans are in the diff, and None where that does not show it."""

    name: str | None
    """The file's name. A requirements file gives only hashes."""
    hashes: Mapping[str, str]
    """The well-formed ones, in lower-case hex, by algorithm."""
    size: int | None = None
    url: str | None = None
    hash_span: Span | None = None
    size_span: Span | None = None


class LockedRelease(NamedTuple):
    name: str | None
    """Normalised."""
    version: str | None
    source: PackageSource | None
    artifacts: tuple[LockedArtifact, ...]
    has_all_artifacts: bool
    """Whether the whole list of them was seen."""
    span: Span | None = None
    """The line of the diff that best stands for it."""
