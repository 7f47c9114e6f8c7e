"""Reports the account of a diff against its wheels."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.changes.verify.wheels import WheelAccount
from hunkwise.rules.context import CONTEXT_MISMATCH
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.rules.wheels import FAULT_RULES
from hunkwise.sources.evidence import Unavailable
from hunkwise.sources.files import Progress
from hunkwise.syntax.model import Side
from hunkwise.wording import escape_unprintable

LABEL_MISMATCH = Rule(
    "label-mismatch",
    Severity.WARNING,
    "A function name after `@@`, an `index` line or a diffstat that the evidence contradicts.",
    "Such a label does not alter what the diff does, but it can mislead a reader about where a "
    "change is. A function name must occur above the hunk's first change, and an `index` line must "
    "give the files' blob ids and mode. The lines of `--stat`, `--numstat`, `--summary` and "
    "`--raw`, and a `similarity index`, must agree with the files.",
)
RULES = (LABEL_MISMATCH,)


def check(analysis: Analysis, progress: Progress) -> Iterator[Finding]:
    for changes in analysis.changesets:
        if account := changes.account:
            if changes.leads:
                yield from _check_wheels(changes, account, progress)
            yield from _check_sections(changes, account, progress)


def _check_wheels(changes: Changes, account: WheelAccount, progress: Progress) -> Iterator[Finding]:
    span = changes.text.line_span(changes.changeset.start)
    kind = account.pair.kind
    if isinstance(damage := account.left_out(progress), Unavailable):
        yield NOT_CHECKED.at(span, f"The {kind}s could not be compared in full: {damage.message}")
    for side, fault in account.faults:
        is_history = side is Side.OLD and not fault.ambiguous
        yield FAULT_RULES[fault.kind].at(
            span,
            f"In the {side} {kind}: {fault.message}",
            at_most=Severity.WARNING if is_history else Severity.ERROR,
        )


def _check_sections(
    changes: Changes, account: WheelAccount, progress: Progress
) -> Iterator[Finding]:
    sections = changes.changeset.sections
    for done, section in enumerate(sections):
        progress("Verifying files", done, len(sections))
        verification = account.verification(section)
        yield from (CONTEXT_MISMATCH.at(*difference) for difference in verification.differences)
        yield from (LABEL_MISMATCH.at(*label) for label in verification.false_labels)
        is_explained = not section.sound or section.binary or verification.reason == account.doubt
        if verification.verdict is Verdict.UNCHECKED and (verification.omits or not is_explained):
            why = escape_unprintable(verification.reason)
            message = f"Not checked against the {account.pair.kind}s: {why}"
            yield NOT_CHECKED.at(changes.text.line_span(section.start), message)
