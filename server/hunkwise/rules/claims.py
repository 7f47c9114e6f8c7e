"""The hashes and sizes that rows claim, against whatever evidence there is."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import FieldCheck, Verdict
from hunkwise.changes.verify.distribution import DistributionAccount
from hunkwise.rules.model import Finding, Fix, Rule, Severity
from hunkwise.rules.rows import in_old_release
from hunkwise.sources.files import Progress
from hunkwise.syntax.record import Field
from hunkwise.text import Edit

SIZE_MISMATCH = Rule(
    "size-mismatch",
    Severity.ERROR,
    "A size that the file, the hunks or the hash contradict.",
    "The bytes that a file's hunks add, less those they remove, must equal the change in its "
    "size. One hash has one size. A package diff may hide CRLF line ends and a missing final "
    "newline, so this is reported only when no such reading fits. In a lock file, it is the "
    "size of a wheel or an sdist.",
    "a.py\n\n@@ -1 +1 @@\n-n = 6\n+n = 6000\n\ndemo-1.dist-info/RECORD\n\n"
    "@@ -1 +1 @@\n-a.py,,6\n+a.py,,6",
    "Unsafe, since it can hide tampering: rewrite the size from the evidence.",
)
HASH_MISMATCH = Rule(
    "hash-mismatch",
    Severity.ERROR,
    "A hash that the content contradicts.",
    "The content is the file on disk or in the wheel, or a new or deleted file that a diff shows "
    "whole. A file whose hunks change it cannot keep its hash. An edited file in a wheel or an "
    "environment gives this one finding, which names both sizes too; `size-mismatch` takes its "
    "place if this rule is turned off or down. In a lock file, the content is the package's "
    "wheel or sdist, or what the index lists for it.",
    fix="Unsafe, since it can hide tampering: rewrite the hash from the content.",
)
MISSING_FILE = Rule(
    "missing-file",
    Severity.ERROR,
    "A row with no file.",
    "The file was deleted after RECORD was written. Byte code in `__pycache__` is exempt.",
)
DAMAGED_MEMBER = Rule(
    "damaged-member",
    Severity.ERROR,
    "A member of a wheel that cannot be unpacked.",
    "Its data is cut short or fails the archive's own checksum, so no hash can vouch for it.",
)
RULES = (SIZE_MISMATCH, HASH_MISMATCH, MISSING_FILE, DAMAGED_MEMBER)

_BY_FIELD = {Field.PATH: MISSING_FILE, Field.HASH: HASH_MISMATCH, Field.SIZE: SIZE_MISMATCH}


def check(analysis: Analysis, progress: Progress) -> Iterator[Finding]:
    if account := analysis.distribution_account:
        yield from _check_distribution(account, progress)
    for changes in analysis.changesets:
        for check, pair in changes.row_checks.contradictions():
            finding = _finding(check)
            if check.row != pair.new:
                yield in_old_release(finding)
            else:
                yield finding._replace(fix=None) if pair.old == pair.new else finding


def _check_distribution(account: DistributionAccount, progress: Progress) -> Iterator[Finding]:
    """Report the rows that their files contradict. `environments` reports other problems."""
    for file in account.files(progress):
        if file.verdict is not Verdict.VERIFIED and not file.problem:
            false = {c.field: c for c in file.checks if c.verdict is Verdict.CONTRADICTED}
            findings = {field: _finding(check) for field, check in false.items()}
            if Field.HASH in false and Field.SIZE in false:
                findings[Field.HASH] = findings[Field.HASH]._replace(
                    fix=_rewriting(*false.values())
                )
            yield from findings.values()


def _finding(check: FieldCheck) -> Finding:
    span, fix = check.row.field_span(check.field), _rewriting(check)
    return _BY_FIELD[check.field].at(span, check.message, related=check.related, fix=fix)


def _rewriting(*checks: FieldCheck) -> Fix | None:
    edits = [Edit(c.row.field_span(c.field), c.actual) for c in checks if c.actual is not None]
    fields = " and ".join(check.field.name.lower() for check in checks)
    title = f"Rewrite the {fields} from {checks[0].against}"
    return Fix(title, lambda: edits, safe=False) if edits else None
