"""A changed file's two versions in their archives, which need not fit in memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hunkwise.changes.model import FileChange
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, SourceError, TooLarge
from hunkwise.syntax.blob_ids import blob_id, streamed_id
from hunkwise.syntax.hashes import Hash, hash_of
from hunkwise.syntax.model import Side
from hunkwise.text import is_binary
from hunkwise.wording import escape_unprintable

_LARGEST_KEPT = 4 << 20


class Member(NamedTuple):
    """One version. An absent one is false, and reads as empty. Any use may raise `SourceError`."""

    archive: Archive
    path: str
    size: int | None

    @classmethod
    def of(cls, archive: Archive, path: str | None) -> Member:
        return cls(archive, path or "", None if path is None else archive.size(path))

    def __bool__(self) -> bool:
        return self.size is not None

    @property
    def head(self) -> bytes:
        return self.archive.head(self.path) if self else b""

    @property
    def hash(self) -> Hash:
        return self.archive.hash(self.path) if self else hash_of(b"")

    def unpack(self) -> None:
        """Go through it once, which finds any damage. A small one is kept for what comes next."""
        if self.size is not None:
            if self.size < _LARGEST_KEPT:
                with suppress(TooLarge):
                    self.archive.read(self.path)
            self.archive.hash(self.path)

    def stream(self) -> Iterator[bytes]:
        return self.archive.stream(self.path) if self else iter(())

    def read(self) -> bytes:
        try:
            return self.archive.read(self.path) if self else b""
        except TooLarge as error:
            name = escape_unprintable(self.path)
            raise SourceError(f"{name} is too large to be shown or checked. {error}") from error

    def blob_id(self, algorithm: str = "sha1") -> str:
        if self.size is None:
            return blob_id(None, algorithm)
        return streamed_id("blob", self.size, self.stream(), algorithm)


class Members(NamedTuple):
    old: Member
    new: Member

    @classmethod
    def at(cls, pair: FilePair, old_path: str | None, new_path: str | None) -> Members:
        return cls(Member.of(pair.old, old_path), Member.of(pair.new, new_path))

    @classmethod
    def of(cls, pair: FilePair, change: FileChange) -> Members:
        return cls.at(pair, change.old_path, change.side_path(Side.NEW))

    def side(self, side: Side) -> Member:
        return self.old if side is Side.OLD else self.new

    @property
    def is_binary(self) -> bool:
        return is_binary(self.new.head) or is_binary(self.old.head)

    @property
    def are_alike(self) -> bool:
        return self.old.size == self.new.size and self.old.hash == self.new.hash
