"""A changed file, and the outcome of a check."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from hunkwise.syntax.hashes import Hash
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.syntax.record import Field, Row
from hunkwise.text import Span


class Verdict(StrEnum):
    VERIFIED = "verified"
    CONTRADICTED = "contradicted"
    UNCHECKED = "not checked"

    @classmethod
    def of(cls, holds: bool) -> Verdict:
        return cls.VERIFIED if holds else cls.CONTRADICTED

    @classmethod
    def weakest(cls, verdicts: Iterable[Verdict]) -> Verdict:
        """Verified only if there was something to check, and all of it was."""
        found = set(verdicts)
        if cls.CONTRADICTED in found:
            return cls.CONTRADICTED
        return cls.VERIFIED if found == {cls.VERIFIED} else cls.UNCHECKED


class Related(NamedTuple):
    """The other place in the document, where two places disagree."""

    span: Span
    message: str


class FieldCheck(NamedTuple):
    """What came of checking one field of one row."""

    row: Row
    field: Field
    verdict: Verdict
    against: str
    """The evidence, or why there is none."""
    message: str = ""
    related: tuple[Related, ...] = ()
    actual: str | None = None
    """What the field would say if the evidence is right."""


class RowPair(NamedTuple):
    """One file's rows in a diff of RECORD. A context row is both."""

    old: Row | None
    new: Row | None
    old_path: str | None
    new_path: str | None
    """As the diff's sections name the file."""

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def changed(self) -> bool:
        """A row that only moved, or only followed the `.dist-info` rename, has not changed."""
        old, new = self.old, self.new
        if not old or not new:
            return True
        if not old.readable or not new.readable:
            return old.raw != new.raw
        if old.size != new.size:
            return True
        return old.hash != new.hash if old.hash and new.hash else old.hash_text != new.hash_text

    def row(self, side: Side) -> Row | None:
        return self.old if side is Side.OLD else self.new


class FileChange(NamedTuple):
    """What is unknown is None. For a removed file, `path` is its old path."""

    path: str | None
    old_path: str | None
    status: Status
    old_size: int | None = None
    new_size: int | None = None
    old_hash: Hash | None = None
    new_hash: Hash | None = None
    section: Section | None = None
    rows: RowPair | None = None
    old_mode: str | None = None
    new_mode: str | None = None
    stored_alike: bool = False
    """Whether both wheels have the same compressed bytes for it, which spares hashing it."""
    compared: bool = False
    """Whether two wheels were compared for it with no diff, in which case it counts as shown."""
    counted: tuple[int, int] | None = None
    """The lines that such a file gains and loses, unless it is binary."""

    @classmethod
    def revealed_by(cls, pair: RowPair) -> FileChange:
        old, new = pair.old, pair.new
        return cls(
            pair.path,
            pair.old_path if old else None,
            Status.MODIFIED if old and new else Status.ADDED if new else Status.REMOVED,
            old.size if old else None,
            new.size if new else None,
            old.hash if old else None,
            new.hash if new else None,
            rows=pair,
        )

    @property
    def shown(self) -> bool:
        return self.section is not None or self.compared

    @property
    def line_counts(self) -> tuple[int, int] | None:
        """The lines added and removed, where they are shown."""
        if not self.section:
            return self.counted
        is_opaque = self.section.binary and not self.section.unpacked
        return None if is_opaque else (self.section.added, self.section.removed)

    @property
    def growth(self) -> int | None:
        old = 0 if self.status is Status.ADDED else self.old_size
        new = 0 if self.status is Status.REMOVED else self.new_size
        return None if old is None or new is None else new - old

    @property
    def same_bytes(self) -> bool:
        """Whether the file keeps its name and is known to keep its content."""
        same = self.stored_alike or (self.old_hash is not None and self.old_hash == self.new_hash)
        return self.status is Status.MODIFIED and same

    @property
    def changes_mode(self) -> bool:
        return bool(self.old_mode and self.new_mode and self.old_mode != self.new_mode)

    @property
    def same_content(self) -> bool:
        """Whether this is a move or a copy, and nothing more."""
        if not self.status.has_source:
            return False
        if self.old_hash and self.new_hash:
            return self.old_hash == self.new_hash
        return bool(self.section and not self.section.hunks and not self.section.binary)

    def side_path(self, side: Side) -> str | None:
        if side is Side.OLD:
            return self.old_path
        return None if self.status is Status.REMOVED else self.path
