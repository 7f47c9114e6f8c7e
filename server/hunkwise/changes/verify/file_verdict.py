"""What came of checking one file of a wheel or an environment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hunkwise.changes.model import FieldCheck, Verdict
from hunkwise.changes.verify.model import Tally
from hunkwise.syntax.record import Field, Row
from hunkwise.wording import escape_unprintable


class ProblemKind(Enum):
    CHANGED = auto()
    MISSING = auto()
    UNRECORDED = auto()
    DAMAGED = auto()
    UNCHECKED = auto()


class Problem(NamedTuple):
    kind: ProblemKind
    message: str
    """Safe to show. For `UNCHECKED` it is the reason alone, which many files may share."""
    minor: bool = False
    """Whether it often has a harmless cause."""


class FileVerdict(NamedTuple):
    path: str
    verdict: Verdict | None
    """None for what is not counted, such as RECORD itself."""
    problem: Problem | None = None
    """What there is to say beyond `checks`."""
    row: Row | None = None
    checks: Sequence[FieldCheck] = ()
    """Of the row's own fields."""

    @classmethod
    def unchecked(cls, path: str, reason: str) -> FileVerdict:
        problem = Problem(ProblemKind.UNCHECKED, escape_unprintable(reason))
        return cls(path, Verdict.UNCHECKED, problem)

    @classmethod
    def contradicted(
        cls, path: str, kind: ProblemKind, message: str, *, minor: bool = False
    ) -> FileVerdict:
        return cls(path, Verdict.CONTRADICTED, Problem(kind, escape_unprintable(message), minor))

    @classmethod
    def passed_over(cls, row: Row, verdict: Verdict | None, reason: str) -> FileVerdict:
        """Give a row that is never checked a reason for its hover, and no finding."""
        check = FieldCheck(row, Field.HASH, Verdict.UNCHECKED, reason)
        return cls(row.path, verdict, None, row, [check])

    @classmethod
    def from_checks(cls, row: Row, checks: list[FieldCheck]) -> FileVerdict:
        """Judge a file by its row. A right size alone does not verify it."""
        verdict = Verdict.weakest(check.verdict for check in checks)
        if verdict is Verdict.VERIFIED and not row.hash:
            verdict = Verdict.UNCHECKED
        return cls(row.path, verdict, None, row, checks)

    @property
    def read_error(self) -> str | None:
        """Why the row's file could not be looked at."""
        for check in self.checks:
            if check.field is Field.PATH and check.verdict is Verdict.UNCHECKED:
                return check.against
        return None


def tally_of(files: Iterable[FileVerdict]) -> Tally:
    """Count files by verdict. One that is listed twice counts once, with the weaker verdict."""
    verdicts: dict[str, Verdict] = {}
    for file in files:
        if file.verdict:
            earlier = verdicts.get(file.path)
            verdicts[file.path] = (
                Verdict.weakest((earlier, file.verdict)) if earlier else file.verdict
            )
    return Tally.of(verdicts.values())
