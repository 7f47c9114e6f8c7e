"""The one account of a diff, which exit statuses, reports, lenses and JSON all read.

Each section starts as not checked, and only evidence makes it verified or contradicted. Each real
change is shown or left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain

from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.verify.model import Basis, Tally, Verification
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import NO_SDISTS, NO_WHEELS, Evidence
from hunkwise.syntax.detect import UnreadForm
from hunkwise.syntax.document import Document
from hunkwise.syntax.gaps import Gap, gaps_in, gaps_in_commit, gaps_in_headers
from hunkwise.syntax.git_header import Refuser, header_faults
from hunkwise.syntax.model import Dialect, Section
from hunkwise.syntax.upgrades import Upgrade
from hunkwise.text import Text

_NO_EVIDENCE = Verification(reason="there is nothing to check it against")


class Account:
    def __init__(
        self,
        document: Document,
        changesets: list[Changes],
        evidence: Evidence,
        applications: dict[int, Application],
        is_false_lock: Callable[[Section], bool] | None = None,
    ) -> None:
        self._is_false_lock = is_false_lock
        self._document = document
        self._changesets = changesets
        self._tree = evidence.tree
        self._is_repository_stated = bool(evidence.git and evidence.git.stated)
        self._applications = applications

    def of_section(self, changes: Changes, section: Section) -> Verification:
        """Judge a section. A lock file can be true to its commit, and false of its packages."""
        if self._is_false_lock and self._is_false_lock(section):
            return Verification(Verdict.CONTRADICTED, Basis.ARTIFACTS)
        return self.of_lines(changes, section)

    def of_lines(self, changes: Changes, section: Section) -> Verification:
        """Judge whether a section is its file's change, by the best evidence that it has."""
        if changes.account:
            return changes.account.verification(section)
        by_rows = changes.row_checks.verification(section) if changes.records else None
        if by_rows and by_rows.verdict is Verdict.CONTRADICTED:
            return by_rows
        by_tree = None
        if self._tree and (application := self._applications.get(section.start)):
            by_tree = _by_tree(self._document.text, section, application, self._tree.guessed)
        by_git = changes.git.verification(section) if changes.git else None
        if best := self._better(by_git, by_tree):
            return best
        if by_rows and by_rows.verdict is Verdict.VERIFIED:
            return by_rows
        if changes.upgrade or by_rows:
            why = changes.unavailable or NO_WHEELS
            if why is NO_WHEELS and changes.upgrade in self._of_sdists:
                why = NO_SDISTS
            return (by_rows or _NO_EVIDENCE)._replace(reason=why.message)
        return _NO_EVIDENCE

    @lazy
    def _of_sdists(self) -> set[Upgrade]:
        upgrades = filter(None, set(self._document.upgrades))
        return {upgrade for upgrade in upgrades if upgrade.is_of_sdists(self._document.sections)}

    def _better(
        self, by_git: Verification | None, by_tree: Verification | None
    ) -> Verification | None:
        """Choose between a repository's verdict and a tree's. All that were named must agree."""
        if by_git and self._is_repository_stated:
            is_weaker = by_tree and by_tree.verdict is not Verdict.VERIFIED
            return by_tree if is_weaker and by_git.verdict is not Verdict.CONTRADICTED else by_git
        if not by_git or by_git.verdict is Verdict.UNCHECKED:
            return by_tree
        is_tree_stated = self._tree and not self._tree.guessed
        # People edit patches by hand, and such a patch is as good as it applies.
        return (
            by_tree
            if by_tree and (is_tree_stated or by_git.verdict is Verdict.CONTRADICTED)
            else by_git
        )

    def of_change(self, changes: Changes, change: FileChange) -> Verification:
        """Judge a changed file, which the diff may have left out."""
        if change.section:
            return self.of_section(changes, change.section)
        if change.compared and changes.account:
            doubt = changes.account.doubt
            return Verification(
                Verdict.UNCHECKED if doubt else Verdict.VERIFIED, changes.account.basis, doubt
            )
        checks = changes.row_checks.checks_for(change.rows) if change.rows else []
        if any(check.verdict is Verdict.CONTRADICTED for check in checks):
            return Verification(
                Verdict.CONTRADICTED, changes.account.basis if changes.account else Basis.RECORD
            )
        return Verification(reason="the diff does not show it")

    def shown_in(self, changes: Changes) -> Iterator[Verification]:
        """Judge every file that one changeset shows."""
        return (verification for _, verification in self._by_path(changes))

    def _by_path(self, changes: Changes) -> Iterator[tuple[str | None, Verification]]:
        for section in changes.changeset.sections:
            yield section.path, self.of_section(changes, section)
        for change in changes.compared_files:
            yield change.path, self.of_change(changes, change)

    def unchecked_paths(self) -> dict[str, list[str]]:
        """List the shown files that are not checked, by the reason."""
        paths: dict[str, list[str]] = {}
        for path, verification in chain.from_iterable(map(self._by_path, self._changesets)):
            if verification.verdict is Verdict.UNCHECKED and verification.reason and path:
                paths.setdefault(verification.reason, []).append(path)
        return paths

    def tally_in(self, changes: Changes) -> Tally:
        """Count one changeset's files. One that is left out may be contradicted as well."""
        shown = Tally.of(verification.verdict for verification in self.shown_in(changes))
        may_be_false = changes.wheels or changes.row_checks.false_lines
        hidden = len(self._contradicted(changes, changes.not_shown)) if may_be_false else 0
        return shown.plus(Tally(contradicted=hidden, left_out=changes.not_shown_count))

    def contradicted_in(self, changes: Changes) -> list[FileChange]:
        """List the files that `tally_in` counts as contradicted."""
        return self._contradicted(changes, changes.files)

    def _contradicted(self, changes: Changes, files: list[FileChange]) -> list[FileChange]:
        return [f for f in files if self.of_change(changes, f).verdict is Verdict.CONTRADICTED]

    @lazy
    def shown(self) -> list[Verification]:
        return [each for changes in self._changesets for each in self.shown_in(changes)]

    @property
    def verdict(self) -> Verdict:
        """The weakest verdict of the shown files."""
        return Verdict.weakest(verification.verdict for verification in self.shown)

    @lazy
    def complete(self) -> bool | None:
        """Whether the diff shows every change; None where that is unknown."""
        if self.tally.left_out or any(verification.omits for verification in self.shown):
            return False
        is_known = self._changesets and all(map(_has_known_changes, self._changesets))
        return True if is_known else None

    @lazy
    def gaps(self) -> list[Gap]:
        """The text that was not read. Where wheels vouch for a diff, any of it could mislead."""
        text, changesets = self._document.text, self._document.changesets
        gaps: list[Gap] = []
        for index, changeset in enumerate(changesets):
            has_wheels = bool(self._changesets[index].wheels)
            gaps += gaps_in(
                text, changesets, index, strict=has_wheels, top=self._document.message_end
            )
            if has_wheels or self._is_repository_stated:
                gaps += gaps_in_headers(text, changeset)
            if self._is_repository_stated and not has_wheels:
                gaps += gaps_in_commit(text, changesets, index)
        return gaps

    @property
    def unread_diff(self) -> UnreadForm | None:
        """A diff that was not read at all. In a message, a quoted or indented one is only text."""
        forms = (gap.form for gap in self.gaps if gap.form and not gap.form.may_be_prose)
        return self._document.unread or next(forms, None)

    @property
    def _unchecked_commits(self) -> int:
        """How many commits show no file, and could not be looked at to see if that is right."""
        empty = (c.git for c in self._changesets if c.git and not c.changeset.sections)
        return sum(bool(account.no_commit) for account in empty)

    @lazy
    def tally(self) -> Tally:
        files = reduce(Tally.plus, map(self.tally_in, self._changesets), Tally())
        text = self._document.text
        unread = len(text) - text.lines.count("") if self._document.unread else 0
        return files._replace(
            unchecked=files.unchecked + len(self._document.mentions) + self._unchecked_commits,
            unread_lines=unread + sum(len(gap.lines) for gap in self.gaps),
        )


def _has_known_changes(changes: Changes) -> bool:
    """Tell whether the evidence lists every real change, and each section could be held to it."""
    if not all(section.sound for section in changes.changeset.sections):
        return False
    if changes.git:
        return bool(changes.git.commit) or not (changes.changeset.sections or changes.git.no_commit)
    return changes.real_changes is not None and not (changes.account and changes.account.doubt)


def _by_tree(text: Text, section: Section, application: Application, guessed: bool) -> Verification:
    """Verified means that the tree has every line of one side, before or after the change."""
    outcomes = application.outcomes
    if application.unchecked:
        return Verification(Verdict.UNCHECKED, Basis.TREE, application.unchecked)
    if not section.sound or any(hunk.strays for hunk in section.hunks):
        return Verification(Verdict.UNCHECKED, Basis.TREE, "a hunk is damaged")
    faults = header_faults(text, section) if section.dialect is Dialect.GIT else ()
    if application.objection or any(fault.refuser > Refuser.NOBODY for fault in faults):
        return Verification(Verdict.UNCHECKED, Basis.TREE, "it cannot be applied as it is written")
    if Outcome.FAILS not in outcomes and len(outcomes) < 2:
        return Verification(Verdict.VERIFIED, Basis.TREE)
    if guessed:
        return Verification(Verdict.UNCHECKED, Basis.TREE, "it may be for another tree")
    return Verification(Verdict.CONTRADICTED, Basis.TREE)
