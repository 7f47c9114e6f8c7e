"""The pieces of a diff. Line ranges include their start and exclude their end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from hunkwise.text import Span


class Status(StrEnum):
    ADDED = auto()
    REMOVED = auto()
    MODIFIED = auto()
    RENAMED = auto()
    COPIED = auto()

    @property
    def has_source(self) -> bool:
        """Whether the file is moved or copied from another."""
        return self in (Status.RENAMED, Status.COPIED)


class Side(StrEnum):
    OLD = auto()
    NEW = auto()

    @property
    def other(self) -> Side:
        return Side.NEW if self is Side.OLD else Side.OLD


class Dialect(Enum):
    """How a section names its file."""

    PACKAGE = auto()
    GIT = auto()
    CLASSIC = auto()
    BARE = auto()


class Style(Enum):
    """How a hunk spells its lines."""

    UNIFIED = auto()
    COMBINED = auto()
    CONTEXT = auto()
    NORMAL = auto()


class Unpacked(StrEnum):
    """How a package diff shows a gzipped file's content, in the words of its note."""

    SAME = "same content"
    TEXT = "shown unpacked"
    SPLIT = "shown unpacked with line breaks added"


class Fault(Enum):
    COUNT = auto()
    BROKEN_HEADER = auto()
    NO_HEADER = auto()


class Hunk(NamedTuple):
    """Starts and counts are what the header claims; the other numbers are what the body has.

    For a combined hunk, the old side is the first parent.
    """

    line: int
    end: int
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    added: int
    removed: int
    context: int
    style: Style = Style.UNIFIED
    fault: Fault | None = None
    strays: tuple[int, ...] = ()
    """Body lines with no prefix, as offsets from `line`. They count as context."""

    @property
    def body(self) -> int:
        return self.line if self.fault is Fault.NO_HEADER else self.line + 1

    @property
    def old_length(self) -> int:
        return self.context + self.removed

    @property
    def new_length(self) -> int:
        return self.context + self.added

    @property
    def numbered(self) -> bool:
        return self.fault is None or self.fault is Fault.COUNT

    def first(self, side: Side) -> int:
        """How many lines of the file come before the hunk. An empty range names the line before."""
        if side is Side.OLD:
            return max(0, self.old_start - bool(self.old_length))
        return max(0, self.new_start - bool(self.new_length))


class _MovedHunks(Sequence[Hunk]):
    """Hunks that are renumbered only when they are looked at. A keystroke moves thousands."""

    __slots__ = ("_lines", "_unmoved")
    _lines: int
    _unmoved: Sequence[Hunk]

    def _moved(self, hunk: Hunk) -> Hunk:
        return tuple.__new__(Hunk, (hunk[0] + self._lines, hunk[1] + self._lines) + hunk[2:])  # noqa: RUF005

    def __len__(self) -> int:
        return len(self._unmoved)

    def __iter__(self) -> Iterator[Hunk]:
        return map(self._moved, self._unmoved)

    def __getitem__(self, index: Any) -> Any:
        found: Any = self._unmoved[index]
        return tuple(map(self._moved, found)) if type(index) is slice else self._moved(found)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


class Section(NamedTuple):
    """One file's header and hunks."""

    start: int
    end: int
    hunks: Sequence[Hunk]
    dialect: Dialect
    status: Status = Status.MODIFIED
    old_path: str | None = None
    new_path: str | None = None
    """Decoded and without prefix. None where the file does not exist or has no name."""
    old_name: str | None = None
    new_name: str | None = None
    """Decoded, with the prefix as written, for finding the strip level."""
    binary: bool = False
    old_mode: str | None = None
    new_mode: str | None = None
    old_size: int | None = None
    new_size: int | None = None
    revision: int = 0
    """Numbers this reading of the section's text. An edit elsewhere leaves it as it is."""
    unpacked: Unpacked | None = None
    """Set for a binary file whose hunks, if any, are of its content and not of its bytes."""

    @property
    def path(self) -> str | None:
        return self.new_path or self.old_path

    @property
    def header_end(self) -> int:
        return self.hunks[0].line if self.hunks else self.end

    @property
    def added(self) -> int:
        return sum(hunk.added for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(hunk.removed for hunk in self.hunks)

    @property
    def sound(self) -> bool:
        """Whether the hunks can serve as evidence: none is damaged, and each has one old side."""
        return all(hunk.fault is None and hunk.style is not Style.COMBINED for hunk in self.hunks)

    @property
    def regular(self) -> bool:
        """Whether the hunks are a file's text, and not a link's target or a submodule's commit."""
        return not self.binary and (self.new_mode or self.old_mode) not in ("120000", "160000")

    def side_path(self, side: Side) -> str | None:
        return self.old_path if side is Side.OLD else self.new_path

    def revised(self, revision: int) -> Section:
        return tuple.__new__(Section, (*self[:-2], revision, self.unpacked))

    def shifted(self, lines: int) -> Section:
        # Every keystroke that adds a line comes here for each later section, so it makes no call.
        hunks: Any = self[2]
        if type(hunks) is _MovedHunks:
            hunks, before = _MovedHunks(), hunks
            hunks._unmoved, hunks._lines = before._unmoved, before._lines + lines
        elif hunks:
            hunks = _MovedHunks()
            hunks._unmoved, hunks._lines = self[2], lines
        return tuple.__new__(Section, (self[0] + lines, self[1] + lines, hunks) + self[3:])  # noqa: RUF005


class Commit(NamedTuple):
    start: int
    end: int
    identifier: str
    subject: str
    history: bool
    """From a log, which lists the newest commit first, and not from a series to apply."""

    def shifted(self, lines: int) -> Commit:
        return Commit(self.start + lines, self.end + lines, *self[2:])


class Release(NamedTuple):
    """One side of a title."""

    version: str
    tags: str | None
    """For a wheel, what follows the version in its file name, without `.whl`."""
    column: int
    is_sdist: bool = False


class Title(NamedTuple):
    start: int
    end: int
    project: str
    old: Release
    new: Release

    @property
    def names_wheels(self) -> bool:
        return bool(self.old.tags and self.new.tags)

    def release(self, side: Side) -> Release:
        return self.old if side is Side.OLD else self.new

    def version_span(self, side: Side) -> Span:
        release = self.release(side)
        return Span.on(self.start, release.column, release.column + len(release.version))

    def shifted(self, lines: int) -> Title:
        return Title(self.start + lines, self.end + lines, *self[2:])


Item = Section | Commit | Title


class Changeset(NamedTuple):
    """The sections of one commit, one release or one patch."""

    heading: Commit | Title | None
    sections: tuple[Section, ...]

    @property
    def start(self) -> int:
        return (
            self.heading.start if self.heading else self.sections[0].start if self.sections else 0
        )

    @property
    def end(self) -> int:
        return self.sections[-1].end if self.sections else self.heading.end if self.heading else 0

    @property
    def title(self) -> Title | None:
        return self.heading if isinstance(self.heading, Title) else None
