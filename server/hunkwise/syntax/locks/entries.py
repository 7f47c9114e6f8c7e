"""What the readers of every format make of a run of a lock file's lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hunkwise.syntax.locks.model import PackageSource
from hunkwise.text import Span

_LONGEST_SEARCH = 4000


class Line(NamedTuple):
    """A line of one side's file."""

    text: str
    number: int
    """Its index in that file."""
    at: int | None = None
    """Its line in the diff, if that shows it."""
    column: int = 0
    is_changed: bool = False

    def span(self, part: str = "") -> Span | None:
        """Where the diff shows that part of it, or else all of it."""
        if self.at is None:
            return None
        start = self.text.rfind(part, 0, _LONGEST_SEARCH) if part else -1
        if start < 0:
            return Span.on(self.at, self.column, self.column + len(self.text))
        return Span.on(self.at, self.column + start, self.column + start + len(part))


class Run(NamedTuple):
    """Lines that follow each other: a whole file, or one side of a hunk."""

    lines: list[Line]
    starts_file: bool
    ends_file: bool


class Digest(NamedTuple):
    """A hash as it is written."""

    algorithm: str
    value: str


class File(NamedTuple):
    """An artifact as it is written."""

    name: str | None
    digests: tuple[Digest, ...]
    size: object = None
    url: str | None = None
    lines: Sequence[Line] = ()
    is_cut: bool = False
    """Whether more of it may be outside the hunk."""
    path: str | None = None
    """Where it is on disk. An installer takes that rather than its URL."""

    @property
    def hashes(self) -> frozenset[Digest]:
        return frozenset(Digest(name.lower(), value.lower()) for name, value in self.digests)

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.name, self.hashes, repr(self.size), self.url, self.path

    def line_with(self, part: str) -> Line | None:
        if len(self.lines) == 1:
            return self.lines[0]
        return next((line for line in self.lines if part in line.text), None)


@dataclass(eq=False)
class Entry:
    """A release, the part of one that a hunk shows, or lines that are of no release."""

    lines: list[Line] = field(default_factory=list)
    name: str | None = None
    version: str | None = None
    source: PackageSource | None = None
    files: list[File] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)
    """All that it says besides its files, spelled one way."""
    name_line: Line | None = None
    version_line: Line | None = None
    source_lines: Sequence[Line] = ()
    is_headless: bool = False
    """Whether it starts before its hunk."""
    is_listing: bool = False
    """Whether it is an old Poetry's list of the files of all versions of one name."""
    is_inferred: bool = False
    """Whether only the names of its files tell its version."""
    may_be_forked: bool = False
    """Whether it has markers, or may have: only then can a lock hold another version of it."""
    has_all_files: bool = False

    @property
    def is_release(self) -> bool:
        return bool(self.name or self.version or self.source or self.files)


class Option(NamedTuple):
    """A line of a requirements file that says where packages come from."""

    name: str
    value: str
    line: Line


class Unpinned(NamedTuple):
    """A line of a requirements file that installs a range of versions, a folder or another file."""

    name: str | None
    meaning: str
    entry: Entry


@dataclass
class Reading:
    entries: list[Entry] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    unpinned: list[Unpinned] = field(default_factory=list)
    unread: list[Line] = field(default_factory=list)
    """Lines that could change what is installed, and whose meaning is not known."""
    fillers: list[Line] = field(default_factory=list)
    """Lines such as `[[package]]`, which a diff often pairs with those of another package."""
    mentions: list[tuple[str, Line]] = field(default_factory=list)
    """Names and versions on lines that may be, but need not be, those of a release."""
    problem: str = ""
    """Why the installer would not read a whole file."""
