"""Reports what blob ids and commits say of a diff."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Related, Verdict
from hunkwise.changes.verify.model import BlobMismatch
from hunkwise.rules.context import CONTEXT_MISMATCH
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity, replacing
from hunkwise.rules.releases import CHANGE_NOT_SHOWN
from hunkwise.rules.verification import LABEL_MISMATCH
from hunkwise.sources.files import Progress
from hunkwise.syntax.blob_ids import index_line
from hunkwise.syntax.model import Section
from hunkwise.text import Text
from hunkwise.wording import clip, count, escape_unprintable

if TYPE_CHECKING:
    from hunkwise.changes.verify.git import GitAccount

BLOB_MISMATCH = Rule(
    "blob-mismatch",
    Severity.WARNING,
    "Hunks that do not turn the old blob of an `index` line into its new one.",
    "The diff was edited after git made it. People do that by hand and git ignores a stale id, so "
    "this is a warning only under `--repo`, and otherwise a note. A new or deleted file needs no "
    "repository for it.",
    "diff --git a/n b/n\nnew file mode 100644\nindex 0000000..1234567\n--- /dev/null\n+++ b/n\n"
    "@@ -0,0 +1 @@\n+a",
    "Unsafe, since it can hide tampering: rewrite the id.",
)
RULES = (BLOB_MISMATCH,)
_MOST_NAMED = 5


def check(analysis: Analysis, progress: Progress) -> Iterator[Finding]:
    is_stated = bool(analysis.evidence.git and analysis.evidence.git.stated)
    for done, changes in enumerate(analysis.changesets):
        progress("Verifying commits", done, len(analysis.changesets))
        if changes.git:
            for finding in _against_repository(changes, changes.git, is_stated, progress):
                yield finding if is_stated else finding._replace(severity=Severity.INFO)
        elif not changes.account:
            for section, mismatch in changes.whole_file_mismatches():
                yield _mismatch(changes.text, section, mismatch)._replace(severity=Severity.INFO)


def _against_repository(
    changes: Changes, account: GitAccount, is_stated: bool, progress: Progress
) -> Iterator[Finding]:
    """Say what could not be checked only where the user named the repository."""
    text, heading = changes.text, changes.text.line_span(changes.changeset.start)
    if is_stated and account.no_commit:
        effect = ". Its files are checked by their blob ids only" * bool(changes.changeset.sections)
        message = f"Not checked against its commit: {escape_unprintable(account.no_commit)}{effect}"
        yield NOT_CHECKED.at(heading, message)
    if (left_out := account.left_out) and (is_stated or changes.changeset.sections):
        names = [escape_unprintable(clip(change.path or "")) for change in left_out[:_MOST_NAMED]]
        yield CHANGE_NOT_SHOWN.at(
            heading,
            f"The commit has {count(len(left_out), 'changed file')} that this diff does not show: "
            f"{', '.join(names)}{' and others' * (len(left_out) > _MOST_NAMED)}",
        )
    for section in changes.changeset.sections:
        progress("Verifying commits", 0, 0)
        verification = account.verification(section)
        yield from (CONTEXT_MISMATCH.at(*difference) for difference in verification.differences)
        if verification.blob_mismatch:
            yield _mismatch(text, section, verification.blob_mismatch)
        if is_stated:
            yield from (LABEL_MISMATCH.at(*label) for label in verification.false_labels)
            if verification.verdict is Verdict.UNCHECKED and not verification.is_reported:
                message = f"Not checked against the repository: {verification.reason}"
                yield NOT_CHECKED.at(text.line_span(section.start), escape_unprintable(message))


def _mismatch(text: Text, section: Section, mismatch: BlobMismatch) -> Finding:
    side, message, true_id, false_line = mismatch
    ids, fix = index_line(text, section), None
    if ids and true_id:
        fresh = true_id[: len(ids.side(side))]
        fix = replacing("Rewrite the blob id", ids.span(side), fresh, safe=False)
    if false_line:
        message += f". {false_line.message}"
    return BLOB_MISMATCH.at(
        ids.span(side) if ids else text.line_span(section.start),
        message,
        related=(Related(false_line.span, "The first line that differs"),) if false_line else (),
        fix=fix,
    )
