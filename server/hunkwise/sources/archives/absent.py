"""Stands in for the old side of a release that has nothing before it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from hunkwise.sources.files import ArchiveFault, ArchiveKind, FileRef, SourceError
from hunkwise.syntax.hashes import SHA256, Hash
from hunkwise.syntax.paths import NO_FILE
from hunkwise.wording import escape_unprintable


class Absent:
    """An archive with no members. `Finder.open` gives it back for its location."""

    kind = ArchiveKind.ABSENT
    location = Path(NO_FILE).absolute()
    sha256 = ""
    faults: tuple[ArchiveFault, ...] = ()

    def paths(self, folder: str = "") -> list[str]:
        return []

    def size(self, path: str) -> None:
        return None

    def link(self, path: str) -> None:
        return None

    def hash(self, path: str, like: Hash = SHA256) -> Hash:
        _lacks(path)

    def read(self, path: str) -> bytes:
        _lacks(path)

    def stream(self, path: str) -> Iterator[bytes]:
        _lacks(path)

    def mode(self, path: str) -> str:
        _lacks(path)

    def ref(self, path: str) -> FileRef:
        return FileRef(self.location, path)

    head = fingerprint = read
    unpacked = stream


def _lacks(path: str) -> NoReturn:
    raise SourceError(f"the release is new, so there is no old {escape_unprintable(path)}")


ABSENT = Absent()
