"""What a lock file claims of its packages, and whether anyone has approved them."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources.files import Progress

ARTIFACT_NAME_MISMATCH = Rule(
    "artifact-name-mismatch",
    Severity.ERROR,
    "A locked file whose name or URL is of another package or version.",
    "The lock then installs something other than it says. Lock files are written by tools, so "
    "this is a hand edit or a bad merge: lock again.",
)
UNREVIEWED_UPGRADE = Rule(
    "unreviewed-upgrade",
    Severity.ERROR,
    "A locked release with no approval, where the project keeps approvals.",
    "Where `hunkwise-approvals.toml` exists, each release, hash and source that a diff brings into "
    "a lock file must be in it. `hunkwise approve` records them. A file of approvals that cannot "
    "be read approves nothing. In a file of pinned requirements, a line that no approval can "
    "cover, such as another index, is a warning.",
)
RULES = (ARTIFACT_NAME_MISMATCH, UNREVIEWED_UPGRADE)


def check(analysis: Analysis, progress: Progress) -> Iterator[Finding]:
    if analysis.locks:
        from hunkwise.rules.lock_findings import findings

        analysis.locks.read(progress)
        yield from findings(analysis.locks, analysis.text)
