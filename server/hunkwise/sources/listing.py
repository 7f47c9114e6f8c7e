"""A `series` file, held against the folder that it is in."""

from __future__ import annotations

import os
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder
from hunkwise.sources.series import Series, is_compressed
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document, Kind
from hunkwise.syntax.model import Dialect
from hunkwise.syntax.series import NAME, SeriesEntry, commented_out, read_series
from hunkwise.text import Text, decode

_SUFFIXES = (".patch", ".diff")


class Flaw(Enum):
    """Why an entry gives no diff to check."""

    OUTSIDE = auto()
    REPEATED = auto()
    UNREADABLE = auto()
    COMPRESSED = auto()
    EMPTY = auto()
    NO_DIFF = auto()


class Listed(NamedTuple):
    entry: SeriesEntry
    path: Path
    position: int | None = None
    """Its place in the series; None for a name that leads out of the folder."""
    flaw: Flaw | None = None
    cause: str = ""


class Listing:
    """`tree` is what the patches are for, if that is known."""

    def __init__(self, text: Text, folder: Folder, tree: Folder | None, limits: Limits) -> None:
        self._text, self._folder = text, folder
        self._entries = read_series(text)
        self.series = Series.listed(folder.location, self._entries, tree or folder, limits)

    @lazy
    def patches(self) -> list[Listed]:
        """One for each entry, in order."""
        return list(self._patches())

    def _patches(self) -> Iterator[Listed]:
        seen = set()
        for entry in self._entries:
            path = self._folder.location / entry.name
            listed = Listed(entry, path, self.series.positions.get(path))
            if listed.position is None:
                yield listed._replace(flaw=Flaw.OUTSIDE)
            elif path in seen:
                yield listed._replace(flaw=Flaw.REPEATED)
            else:
                seen.add(path)
                try:
                    yield listed._replace(flaw=_flaw(path, self.series.read(listed.position)))
                except SourceError as error:
                    yield listed._replace(flaw=Flaw.UNREADABLE, cause=str(error))

    @lazy
    def unlisted(self) -> list[str]:
        """The patches that no series file here names, not even in a comment."""
        names = [name for name in self._folder.paths() if not name.startswith(".")]
        known = {entry.name for entry in self._entries} | commented_out(self._text)
        for name in names:  # Such as `ubuntu.series`, or a subfolder's own.
            if name != NAME and NAME in Path(name).name.split(".") and not name.endswith("~"):
                known |= self._named_in(name)
        known = set(map(os.path.normpath, known))
        return [n for n in names if n.endswith(_SUFFIXES) and os.path.normpath(n) not in known]

    def _named_in(self, other: str) -> set[str]:
        try:
            entries = read_series(decode(self._folder.read(other))[0])
        except SourceError:
            return set()
        return {str(Path(other).parent / entry.name) for entry in entries}


def _flaw(path: Path, patch: Document) -> Flaw | None:
    if is_compressed(path):
        return Flaw.COMPRESSED
    if patch.text.lines == [""]:
        return Flaw.EMPTY
    has_change = any(s.hunks or s.dialect is not Dialect.CLASSIC for s in patch.sections)
    return None if has_change or patch.kind is Kind.UNREAD else Flaw.NO_DIFF


def is_series(path: Path) -> bool:
    """Tell quilt's file from another of that name: it is in `patches`, or names a patch."""
    if path.name != NAME:
        return False
    try:
        text = decode(disk.read_file(path, Limits()))[0]
    except SourceError:
        return False
    if Document(text, named_series=True).kind is not Kind.SERIES:
        return False
    entries = read_series(text)
    series = Series.listed(path.parent, entries, Folder(path.parent, Limits(), Watch()), Limits())
    return (
        path.absolute().parent.name == "patches"
        or any(entry.name.endswith(_SUFFIXES) for entry in entries)
        or any(_is_patch(series, index) for index in range(len(series.members)))
    )


def _is_patch(series: Series, index: int) -> bool:
    try:
        return bool(series.read(index).sections)
    except SourceError:
        return False
