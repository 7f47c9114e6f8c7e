"""The protocol through which rules and features see real files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from hunkwise.settings import Limits
from hunkwise.syntax.hashes import SHA256, Hash

CHUNK = 1 << 20
_HEAD = 1 << 13

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is (0 if unknown)."""


class Notice(str):
    """Given to a `Progress` in place of a task: something that the user must get to read."""


def no_progress(_task: str, _done: int, _total: int) -> None:
    """The `Progress` for callers that show none."""


class SourceError(Exception):
    """Something could not be read. The message is the whole reason, on one line."""


class TooLarge(SourceError):
    def __init__(self, what: str, actual: int, limit: int, setting: str) -> None:
        super().__init__(
            f"{what} {actual:,}, past the limit of {limit:,}; raise limits.{setting} to read it"
        )


def check_expansion(members: int, size: int, limits: Limits) -> None:
    """Refuse an archive that has too many members, or expands to too many bytes."""
    if members > limits.archive_members:
        what = "The number of members is"
        raise TooLarge(what, members, limits.archive_members, "archive-members")
    if size > limits.expanded_size:
        raise TooLarge("The expanded size in bytes is", size, limits.expanded_size, "expanded-size")


class FileRef(NamedTuple):
    """A file on disk, or a member of the archive at `path`."""

    path: Path
    member: str | None = None


class Files(Protocol):
    """Files by the paths that a document uses. Any method may raise `SourceError`."""

    @property
    def location(self) -> Path: ...

    def paths(self, folder: str = "") -> Iterable[str]:
        """Every file below a folder."""

    def size(self, path: str) -> int | None:
        """None only when the file is known to be absent."""

    def hash(self, path: str, like: Hash = SHA256) -> Hash: ...

    def read(self, path: str) -> bytes: ...

    def ref(self, path: str) -> FileRef: ...


class FaultKind(Enum):
    INVALID = auto()
    REPEATED_MEMBER = auto()
    UNSAFE_PATH = auto()
    DAMAGED_MEMBER = auto()
    OTHER_RELEASE = auto()
    NO_RECORD = auto()
    NOT_READ = auto()


class ArchiveFault(NamedTuple):
    """Something for which installers refuse an archive, or read it in different ways."""

    kind: FaultKind
    message: str
    member: str | None = None
    ambiguous: bool = False
    """Whether it leaves in doubt which bytes get installed, so that nothing can be verified."""


class ArchiveKind(StrEnum):
    WHEEL = auto()
    SDIST = auto()
    ABSENT = auto()
    """The old side of a release that has nothing before it."""


class Archive(Files, Protocol):
    """The members of one file on disk, which does not change while this is in use."""

    @property
    def kind(self) -> ArchiveKind: ...

    @property
    def sha256(self) -> str:
        """The hash of the whole archive, in hex."""

    @property
    def faults(self) -> Sequence[ArchiveFault]: ...

    def fingerprint(self, path: str) -> object:
        """Identify a member without unpacking it. Unequal ones may still have equal bytes."""

    def head(self, path: str) -> bytes:
        """Read the first few thousand bytes or more, which tell what kind of file it is."""

    def stream(self, path: str) -> Iterator[bytes]:
        """Read a member of any size in pieces. Damage may show only after the last."""

    def unpacked(self, path: str) -> Iterator[bytes]:
        """Stream a gzipped member's content. It fails if the member holds anything else."""

    def mode(self, path: str) -> str:
        """Give the mode as git spells it: 100755 if it is executable, and else 100644."""

    def link(self, path: str) -> str | None:
        """Give the target of the symbolic link that a path is, or lies below."""


def read_if_present(files: Files, path: str | None) -> bytes | None:
    return None if path is None or files.size(path) is None else files.read(path)


def head_of(chunks: Iterator[bytes]) -> bytes:
    """Take as many pieces as it needs to tell a binary file from text."""
    head = b""
    for chunk in chunks:
        if len(head := head + chunk) >= _HEAD:
            break
    return head


def has_file(files: Files, path: str) -> bool:
    """Whether the file is there and may be read."""
    try:
        return files.size(path) is not None
    except SourceError:
        return False


def reason(error: OSError) -> str:
    cause = error.strerror or str(error)
    return cause[:1].lower() + cause[1:]
