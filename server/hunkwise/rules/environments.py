"""Findings for what the account of a distribution, or of an environment's other files, holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.verify.file_verdict import FileVerdict, Problem, ProblemKind
from hunkwise.rules.claims import DAMAGED_MEMBER, HASH_MISMATCH, MISSING_FILE
from hunkwise.rules.coverage import UNRECORDED_FILE, record_span
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Severity
from hunkwise.syntax.record import Field
from hunkwise.text import Span
from hunkwise.wording import count, escape_unprintable

_RULES = {
    ProblemKind.CHANGED: HASH_MISMATCH,
    ProblemKind.MISSING: MISSING_FILE,
    ProblemKind.UNRECORDED: UNRECORDED_FILE,
    ProblemKind.DAMAGED: DAMAGED_MEMBER,
}


def check(analysis: Analysis) -> Iterator[Finding]:
    if account := analysis.distribution_account:
        whole = record_span(analysis.document)
        yield from (finding for _, finding in findings_of(account.files(), whole))


def findings_of(files: Iterable[FileVerdict], whole: Span) -> Iterator[tuple[str, Finding]]:
    """Give each finding with its file's path. Files not checked for one reason share a note."""
    unchecked: dict[Problem, list[FileVerdict]] = {}
    for file in files:
        if not (problem := file.problem):
            continue
        if problem.kind is ProblemKind.UNCHECKED:
            unchecked.setdefault(problem, []).append(file)
            continue
        on_hash = problem.kind is ProblemKind.CHANGED and file.row and file.row.hash_text
        span = file.row.field_span(Field.HASH if on_hash else Field.PATH) if file.row else whole
        at_most = Severity.WARNING if problem.minor else Severity.ERROR
        yield file.path, _RULES[problem.kind].at(span, problem.message, at_most=at_most)
    for problem, (first, *others) in unchecked.items():
        more = f" (and {count(len(others), 'other file')})" if others else ""
        message = f"{escape_unprintable(first.path)}{more} was not checked: {problem.message}"
        span = first.row.field_span(Field.PATH) if first.row else whole
        yield first.path, NOT_CHECKED.at(span, message)
