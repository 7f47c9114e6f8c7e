"""Patches that apply one after another, and the tree that they are for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk, windows_paths
from hunkwise.sources.files import SourceError, has_file, read_if_present
from hunkwise.sources.folder import Folder
from hunkwise.sources.watch import Watch
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.series import SeriesEntry
from hunkwise.text import from_bytes

_COMPRESSED = (".gz", ".tgz", ".bz2", ".xz", ".lzma", ".lz")


class Order(Enum):
    """How sure it is that the patches follow each other."""

    LISTED = auto()
    """A `series` file says so."""
    NUMBERED = auto()
    """Their subjects count them, or the user named their folder."""
    POSSIBLE = auto()
    """They may as well be alternatives."""


class Member(NamedTuple):
    path: Path
    strip: int | None = None
    """None where nothing states it."""
    reverse: bool = False


class Series:
    """Good for as long as nothing that `watch` has seen changes."""

    def __init__(
        self, members: Sequence[Member], order: Order, files: Folder, limits: Limits
    ) -> None:
        self.members = members
        self.order = order
        self.files = files
        self._limits = limits
        self.positions = {member.path: at for at, member in reversed(list(enumerate(members)))}

    @classmethod
    def listed(
        cls, folder: Path, entries: Iterable[SeriesEntry], files: Folder, limits: Limits
    ) -> Series:
        """Make the series that a file in `folder` lists. No name leads out of that folder."""
        members = [
            Member(folder / entry.name, entry.strip, entry.reverse)
            for entry in entries
            if not (layout.escapes(entry.name) or windows_paths.refusal(entry.name))
            and "\0" not in entry.name
        ]
        return cls(members, Order.LISTED, files, limits)

    def read(self, index: int) -> Document:
        """Read one patch. Raises `SourceError`."""
        path = self.members[index].path
        return _read(path, disk.stamp(self.files.watch.add(path)), self._limits)

    def read_or_empty(self, index: int) -> Document:
        try:
            return self.read(index)
        except SourceError:
            return Document.of("")

    @property
    def watch(self) -> Watch:
        return self.files.watch

    def backup(self, index: int, path: str) -> bytes | None:
        """Read quilt's copy of a file from before a pushed patch. Raises `SourceError`."""
        return read_if_present(self.files, f".pc/{(self._record or [])[index]}/{path}")

    def is_forced(self, index: int) -> bool:
        """Tell whether quilt pushed a patch in spite of failures, and awaits its refresh."""
        names = (self._record or [])[: self.pushed or 0]
        return index < len(names) and has_file(self.files, f".pc/{names[index]}~refresh")

    @lazy
    def _record(self) -> list[str] | None:
        try:
            record = read_if_present(self.files, ".pc/applied-patches")
        except SourceError:
            return None
        return None if record is None else from_bytes(record).split()

    @lazy
    def pushed(self) -> int | None:
        """How many of the patches quilt has applied; None where it keeps no record."""
        if (names := self._record) is None or self.order is not Order.LISTED:
            return None
        pairs = zip(names, self.members, strict=False)
        is_ours = all(member.path.as_posix().endswith(f"/{name}") for name, member in pairs)
        return min(len(names), len(self.members)) if is_ours else None


def is_compressed(patch: Path) -> bool:
    """Tell a patch that quilt unpacks, and that is not read here."""
    return patch.suffix in _COMPRESSED


@lru_cache(maxsize=512)
def _read(path: Path, _stamp: disk.Stamp | None, limits: Limits) -> Document:
    return Document.from_bytes(disk.read_file(path, limits)).plain
