"""What a file's lens says of a patch: git's verdict, and what the tool will make of it."""

from __future__ import annotations

from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.presence import presences
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.changes.verify.model import Basis
from hunkwise.lazy import lazy
from hunkwise.rules.model import Finding
from hunkwise.rules.patch_status import REFUSED, Judgement, PatchStatus, damage_in, judge
from hunkwise.syntax.model import Dialect, Section
from hunkwise.wording import clip, escape_unprintable

_ACCEPTED = (PatchStatus.APPLIES, PatchStatus.OFFSET)
_LONGEST_REASON = 100


class State(NamedTuple):
    verdict: Verdict
    """Which mark the text deserves."""
    text: str


class FileStates:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._tree = analysis.evidence.tree

    def of(self, changes: Changes, section: Section) -> State:
        """Lead with git's verdict, unless it is the tree that contradicts the file."""
        in_tree = self._in_tree(changes, section)
        by_git = changes.git.verification(section) if changes.git else None
        if not by_git or by_git.verdict is Verdict.UNCHECKED:
            why = by_git.reason if by_git else self._why_untried(section)
            return in_tree or unchecked(why)
        verdict = self._analysis.account.of_section(changes, section).verdict
        if by_git.verdict is Verdict.VERIFIED:
            level = "the commit" if by_git.basis is Basis.COMMIT else "blob ids only"
            of_git = f"verified against {level}"
        elif by_git.basis is Basis.COMMIT:
            of_git = "contradicted by the commit: read it with git show instead"
        else:
            is_false = verdict is Verdict.CONTRADICTED
            of_git = "does not match its blob ids" + ": make the diff again" * is_false
        texts = [of_git, in_tree.text] if in_tree else [of_git]
        if verdict is Verdict.CONTRADICTED and by_git.verdict is Verdict.VERIFIED:
            texts.reverse()
        elif verdict is not by_git.verdict:
            verdict = Verdict.UNCHECKED
        return State(verdict, " · ".join(texts))

    def _why_untried(self, section: Section) -> str:
        document = self._analysis.document
        if not self._tree:
            return "there is no folder to try it in"
        if not section.path:
            return "the hunks name no file"
        if document.is_git_buffer:
            return "it is a diff of git's index"
        if document.is_history and not self._analysis.trial:
            return "it is from a log, and no repository is around it"
        if any(other.dialect is Dialect.PACKAGE for other in document.sections[:1]):
            return "it is a package diff with no wheels"
        if section.hunks and section.sound and not self._analysis.trial:
            return f"the patch's files are not in {self._tree.files.location.name}"
        return "it has no change that can be tried on a file"

    def _in_tree(self, changes: Changes, section: Section) -> State | None:
        if not (found := self._analysis.trial.get(section.start)) or not self._tree:
            return None
        if found.unchecked:
            return unchecked(found.unchecked)
        verdict = self._analysis.account.of_section(changes, section).verdict
        own = judge([found], self._damage)
        again = own.status in _ACCEPTED and self._is_in_already(section, found)
        if own.status is PatchStatus.APPLIED or again:
            is_git_diff = changes.git and not changes.changeset.heading and not self._tree.series
            if is_git_diff and section.dialect is Dialect.GIT:
                return State(verdict, "in the working tree")
            if again:
                return State(Verdict.UNCHECKED, "already applied, and would go in a second time")
            return State(verdict, "already applied")
        if own.status is PatchStatus.PARTLY_APPLIED:
            return State(Verdict.CONTRADICTED, str(own))
        if own.status not in _ACCEPTED:
            # Where the tree was only guessed and is much unlike the patch, say which it is.
            folder = escape_unprintable(self._tree.files.location.name)
            where = "" if self._analysis.applications else f" to {folder}"
            verdict = Verdict.UNCHECKED if where else Verdict.CONTRADICTED
            return State(verdict, f"does not apply{where}: {_brief(own.reason)}")
        if self._whole.status in REFUSED:
            why = _brief(self._whole.reason or self._whole.status)
            return State(Verdict.UNCHECKED, f"fits, but the patch is refused: {why}")
        offset = "at an offset" if own.status is PatchStatus.OFFSET else ""
        return State(verdict, " ".join(filter(None, ("applies", offset, own.reason))))

    def _is_in_already(self, section: Section, found: Application) -> bool:
        """Tell whether the hunks apply only because other code is like what they changed."""
        at_offset = any(at.offset for at in found.placements.values())
        if not (at_offset and found.file and self._tree and found.whole is not Outcome.APPLIES):
            return False
        present = presences(self._analysis.text, section, found.file.afresh(found.file.lines))
        sides = {each.side for each in present}
        return sides == {self._tree.source.other}

    @lazy
    def _damage(self) -> list[Finding]:
        return sorted(damage_in(self._analysis), key=lambda finding: finding.span)[:1]

    @lazy
    def _whole(self) -> Judgement:
        return judge(list(self._analysis.trial.values()), self._damage)


def unchecked(why: str) -> State:
    return State(Verdict.UNCHECKED, f"not checked: {_brief(escape_unprintable(why))}")


def _brief(reason: str) -> str:
    return clip(reason.replace("This ", "this ", reason.startswith("This ")), _LONGEST_REASON)
