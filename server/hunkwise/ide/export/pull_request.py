"""Finds the lines of a document in the diff that GitHub shows for its pull request.

That diff goes from before the first commit to after the last, with three lines of context. A line
is given a place only if it is sure to be there, since one wrong place fails the whole review.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.ide.export.file_history import Stretch, histories_in, untangled
from hunkwise.lazy import regex
from hunkwise.syntax.model import Section

_FULL_ID = regex(r"(?!0+$)(?:[0-9a-f]{40}|[0-9a-f]{64})")


class PullRequest:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._commits = _oldest_first(analysis)
        histories = histories_in(analysis.text, self._commits)
        self._histories = {
            section.start: history
            for history in (untangled(histories) if self._commits[1:] else histories)
            for section in history.sections
        }

    @property
    def head(self) -> str | None:
        """The last commit's id, where it is known in full."""
        if not self._commits or not (commit := self._commits[-1].commit):
            return None
        identifier = _id_in_repository(self._commits[-1]) or commit.identifier
        return identifier if _FULL_ID.fullmatch(identifier) else None

    def find(self, first: int, last: int) -> Stretch | None:
        """Place some lines of the document, if they are all in one hunk of the pull request."""
        document = self._analysis.document
        _, section, hunk, _ = document.locate(first)
        if not section or not hunk or not hunk.body <= first <= last < hunk.end:
            return None
        history = self._histories.get(section.start)
        if not history or not history.is_sound or any(map(self._is_untrue, history.sections)):
            return None
        return history.find(section, range(first, last + 1))

    def _is_untrue(self, section: Section) -> bool:
        """A diff of two releases is of no pull request, and a false one has false numbers."""
        changeset = self._analysis.document.locate(section.start).changeset
        assert changeset
        changes = self._analysis.changes_in(changeset)
        verdict = self._analysis.account.of_section(changes, section).verdict
        return verdict is Verdict.CONTRADICTED or bool(changes.upgrade and not changes.commit)


def _oldest_first(analysis: Analysis) -> Sequence[Changes]:
    """A log has the newest first, unless its parents or blob ids show that it was reversed."""
    listed = [changes for changes in analysis.changesets if changes.changeset.sections]
    if not analysis.document.is_history:
        return listed

    def support(order: list[Changes]) -> tuple[int, int]:
        parents = sum(
            _id_in_repository(before) in after.git.commit.commit.parents
            for before, after in pairwise(order)
            if after.git and after.git.commit
        )
        return parents, sum(sum(history.links) for history in histories_in(analysis.text, order))

    return max(listed[::-1], listed, key=support)


def _id_in_repository(changes: Changes) -> str | None:
    return changes.git.commit.commit.id if changes.git and changes.git.commit else None
