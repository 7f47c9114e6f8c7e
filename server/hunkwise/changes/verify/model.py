"""What came of checking one section, and a whole document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from hunkwise.changes.difference import Difference
from hunkwise.changes.model import Verdict
from hunkwise.syntax.model import Side


class Basis(StrEnum):
    """What a section was held against."""

    WHEELS = "both wheels"
    SDISTS = "both sdists"
    COMMIT = "the commit"
    BLOBS = "blob ids"
    RECORD = "RECORD"
    TREE = "the tree"
    ARTIFACTS = "the packages' files"


class BlobMismatch(NamedTuple):
    side: Side
    message: str
    true_id: str | None
    """What that side's id would be if the hunks are right."""
    false_line: Difference | None = None


class Verification(NamedTuple):
    verdict: Verdict = Verdict.UNCHECKED
    basis: Basis | None = None
    reason: str = ""
    """Why it was not checked."""
    differences: tuple[Difference, ...] = ()
    """What the evidence contradicts."""
    false_labels: tuple[Difference, ...] = ()
    """Untrue statements that leave the result as it is, such as a hunk's function name."""
    omits: bool = False
    """Whether the section is known to leave out a part of its file's change."""
    size_matches: bool = False
    """Whether the hunks account for the size in RECORD, though nothing proves the content."""
    blob_mismatch: BlobMismatch | None = None
    lacks_evidence: bool = False
    """Whether it was not checked because the repository lacks its blobs."""
    is_reported: bool = False
    """Whether it was not checked because of damage that has a finding of its own."""

    @classmethod
    def unchecked(cls, reason: str, *, omits: bool = False) -> Verification:
        return cls(Verdict.UNCHECKED, Basis.WHEELS, reason, omits=omits)

    @classmethod
    def contradicted(cls, *differences: Difference) -> Verification:
        return cls(Verdict.CONTRADICTED, Basis.WHEELS, differences=differences, omits=True)


VERIFIED_BY_WHEELS = Verification(Verdict.VERIFIED, Basis.WHEELS)


class Tally(NamedTuple):
    """Numbers of files, and of lines."""

    verified: int = 0
    contradicted: int = 0
    unchecked: int = 0
    left_out: int = 0
    unread_lines: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> Tally:
        counts = Counter(verdicts)
        return cls(
            counts[Verdict.VERIFIED], counts[Verdict.CONTRADICTED], counts[Verdict.UNCHECKED]
        )

    @property
    def verdict(self) -> Verdict:
        if self.contradicted:
            return Verdict.CONTRADICTED
        return Verdict.VERIFIED if self.is_all_verified else Verdict.UNCHECKED

    @property
    def is_all_verified(self) -> bool:
        """Whether there was something to verify, and nothing is false, unchecked or left out."""
        return self.verified > 0 and not any(self[1:])

    def plus(self, other: Tally) -> Tally:
        return Tally(*map(sum, zip(self, other, strict=True)))
