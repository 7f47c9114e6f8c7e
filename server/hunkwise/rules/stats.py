"""Reports false diffstats and the like, where wheels or a stated repository vouch for a diff."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.model import Finding
from hunkwise.rules.verification import LABEL_MISMATCH
from hunkwise.sources.files import Progress


def check(analysis: Analysis, progress: Progress) -> Iterator[Finding]:
    changesets, git = analysis.changesets, analysis.evidence.git
    for index, changes in enumerate(changesets):
        # A diffstat also counts the submodules that `--submodule=log` only mentions.
        if (changes.account or (git and git.stated)) and not analysis.document.mentions:
            from hunkwise.changes.verify.stats import false_stats

            progress("Comparing diffstats", index, len(changesets))
            # In a log, what follows the last section may be of a commit that shows no file.
            takes_rest = changes.account and changes is changesets[-1]
            outer = range(
                changes.changeset.start if index else 0,
                len(analysis.text) if takes_rest else changes.changeset.end,
            )
            yield from (LABEL_MISMATCH.at(*label) for label in false_stats(changes, outer))
