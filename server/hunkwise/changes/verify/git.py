"""Holds one changeset against a git repository: against its commit, or else by its blob ids."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import cast

from hunkwise.changes.difference import Difference
from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.verify.blobs import BlobCheck, Sides, false_starts
from hunkwise.changes.verify.commit import CommitClaims
from hunkwise.changes.verify.header import false_headings
from hunkwise.changes.verify.model import Basis, Verification
from hunkwise.changes.verify.whole_files import LINES_NOT_SHOWN, hides_deleted_lines
from hunkwise.lazy import lazy, regex
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder
from hunkwise.sources.git.blobs import Blobs
from hunkwise.sources.git.repository import Blob, CommitObject
from hunkwise.syntax.binary_patch import DamagedData
from hunkwise.syntax.blob_ids import SHORT_ID, SUBMODULE, IndexLine, index_line, submodule_content
from hunkwise.syntax.git import is_from_line_log, is_remerge
from hunkwise.syntax.git_header import header_faults, is_line_log_habit
from hunkwise.syntax.lines import stray_markers
from hunkwise.syntax.model import Changeset, Commit, Dialect, Section, Side, Style
from hunkwise.text import Text

_COVER_LETTER = regex(r"\[[^]]*\b0+/\d+\]")
_FROM_PARENT = regex(r"\0?(?:commit )?(?:[-<>=+] )?\w+ \(from (\w+)\)")
_OVERWRITES = "it replaces a file whose old lines are not shown; make the diff without -B"
_SOME_LINES = "it shows only some lines of the change, as git log -L does"
_DAMAGED = Verification(reason="it is damaged", is_reported=True)


class GitAccount:
    def __init__(self, text: Text, changeset: Changeset, blobs: Blobs, memo: Memo) -> None:
        self._text = text
        self._changeset = changeset
        self._blobs = blobs
        self._repository = blobs.repository
        self._verified = memo[Topic.VERIFIED_BLOBS]
        self._verifications: dict[int, Verification] = {}

    @property
    def commit(self) -> CommitClaims | None:
        """The commit that the heading names, where the repository has it and its parent."""
        return self._commit if isinstance(self._commit, CommitClaims) else None

    @property
    def no_commit(self) -> str:
        """Why the commit that the heading names could not be used; empty if it names none."""
        return self._commit if isinstance(self._commit, str) else ""

    @property
    def location(self) -> Path:
        return self._repository.location

    @property
    def work_tree(self) -> Folder | None:
        return self._blobs.work_tree

    @lazy
    def left_out(self) -> list[FileChange]:
        return self.commit.left_out() if self.commit else []

    def verification(self, section: Section) -> Verification:
        if section.start not in self._verifications:
            try:
                verification = self._verify(section)
            except DamagedData:
                verification = _DAMAGED
            except SourceError as error:
                verification = Verification(reason=str(error), lacks_evidence=True)
            self._verifications[section.start] = verification
        return self._verifications[section.start]

    def sides(self, change: FileChange) -> Sides:
        """Get a file's blobs. Where a section is contradicted, one side is what its hunks give."""
        try:
            if change.section:
                ids = self._ids(change.section)
                return (
                    BlobCheck(self._text, change.section, ids, self._blobs).verify()[1]
                    if ids
                    else Sides()
                )
            return Sides(*(self._in_commit(side, change.side_path(side)) for side in Side))
        except (SourceError, DamagedData):
            return Sides()

    def _in_commit(self, side: Side, path: str | None) -> Blob | None:
        entry = self.commit.entry(side, path) if self.commit else None
        if entry and entry.mode == SUBMODULE:
            return Blob(entry.id, submodule_content(entry.id))
        return self._blobs.find(entry.id if entry else "0", path)

    @lazy
    def _commit(self) -> CommitClaims | str | None:
        heading, sections = self._changeset.heading, self._changeset.sections
        if not isinstance(heading, Commit) or not heading.identifier.strip("0"):
            return None
        if _COVER_LETTER.match(heading.subject) and not sections:
            return None  # It bears the id of the last commit of its series.
        name = heading.identifier[:SHORT_ID]
        try:
            if not (commit := self._repository.commit(heading.identifier)):
                return f"the repository does not have commit {name}"
            parents = self._parents(commit)
            if not parents and commit.parents:
                return f"commit {name} is a merge, and this is not its diff against one parent"
            if None in (found := list(map(self._repository.commit, parents))):
                return f"the repository does not have the parent of commit {name}"
            readings = [
                CommitClaims(self._repository, p, commit, sections) for p in found or [None]
            ]
            return min(readings, key=self._misfits) if readings[1:] else readings[0]
        except SourceError as error:
            return str(error)

    def _parents(self, commit: CommitObject) -> list[str]:
        """List the parents that the sections may be against."""
        if len(commit.parents) < 2:
            return commit.parents
        if named := self._named_parent:
            return [parent for parent in commit.parents if parent.startswith(named)]
        sections = self._changeset.sections
        is_of_all = self._is_remerge or any(map(self._is_combined, sections))
        return commit.parents if sections and not is_of_all else []

    @lazy
    def _is_remerge(self) -> bool:
        text, sections = self._text, self._changeset.sections
        marks = text.marks[self._changeset.start : self._changeset.end + 1]
        lines = (text.lines[self._changeset.start + at.start()] for at in re.finditer("r", marks))
        has_line = any(line.startswith("remerge ") for line in lines)
        return has_line and any(is_remerge(text, section) for section in sections)

    @property
    def _named_parent(self) -> str | None:
        named = _FROM_PARENT.match(self._text.content(self._changeset.start))
        return named[1] if named else None

    def _unsaid_parent(self, claims: CommitClaims) -> str | None:
        """Explain a diff against a later parent. A reader takes it for what the merge brings in."""
        parent = claims.parent
        if not parent or parent.id == claims.commit.parents[0] or self._named_parent:
            return None
        return (
            f"it is of a merge, against {parent.id[:SHORT_ID]} and not the first parent, and the "
            "header does not say so. Make the diff with git show -m"
        )

    def _misfits(self, claims: CommitClaims) -> int:
        sections = self._changeset.sections
        faults = (claims.fault(section, index_line(self._text, section)) for section in sections)
        return sum(map(bool, faults)) + len(claims.left_out())

    def _is_combined(self, section: Section) -> bool:
        opener = self._text.content(section.start)
        is_merge = any(hunk.style is Style.COMBINED for hunk in section.hunks)
        return is_merge or opener.startswith(("diff --cc ", "diff --combined "))

    def _verify(self, section: Section) -> Verification:
        text, commit = self._text, self.commit
        if reason := self._unverifiable(section):
            return Verification(reason=reason)
        if any(h.fault or h.strays or any(stray_markers(text, h)) for h in section.hunks):
            return _DAMAGED
        ids = self._ids(section)
        if hides_deleted_lines(text, section):
            result = Verification(reason=LINES_NOT_SHOWN, omits=True)
        elif ids:
            result = self._by_ids(section, ids)
            if result.blob_mismatch and self._is_true_excerpt(section, ids):
                result = Verification(reason=_SOME_LINES, omits=True)
        else:
            result = Verification(reason="it has no blob ids")
        if not commit or result.blob_mismatch:
            return result
        if fault := commit.fault(section, index_line(text, section)):
            if is_from_line_log(text, self._changeset, section) and not commit.path_fault(section):
                return Verification(basis=Basis.COMMIT, reason=_SOME_LINES, omits=True)  # No modes.
            difference = Difference(text.line_span(section.start), fault)
            return Verification(Verdict.CONTRADICTED, Basis.COMMIT, "", (difference,), omits=True)
        if commit.overwrites(section):
            return Verification(basis=Basis.COMMIT, reason=_OVERWRITES, omits=True)
        return result._replace(basis=Basis.COMMIT)

    def _is_true_excerpt(self, section: Section, ids: IndexLine) -> bool:
        return (
            is_from_line_log(self._text, self._changeset, section)
            and BlobCheck(self._text, section, ids, self._blobs).has_true_lines()
        )

    def _unverifiable(self, section: Section) -> str | None:
        text = self._text
        if self._is_combined(section):
            return "it is of a merge, which has more than one old side"
        if self._is_remerge and not self.commit:
            return "it is of a merge, against what git alone would have made of it"
        if not section.path:
            return "the hunks name no file"
        if any(hunk.style is not Style.UNIFIED for hunk in section.hunks):
            return "it is not a unified diff"
        faults = header_faults(text, section) if section.dialect is Dialect.GIT else ()
        if not all(is_line_log_habit(text, self._changeset, section, fault) for fault in faults):
            return "its header is damaged"
        if self.commit:
            return self._unsaid_parent(self.commit) or self.commit.why_foreign(section)
        is_repeated = self._paths[section.path] > 1 and self._headers[self._header(section)] > 1
        return "it is in the diff twice" if is_repeated else None

    def _header(self, section: Section) -> tuple[str | None, ...]:
        return section.path, *self._text.lines[section.start : section.header_end]

    @lazy
    def _paths(self) -> Counter[str | None]:
        return Counter([s.new_path or s.old_path for s in self._changeset.sections])

    @lazy
    def _headers(self) -> Counter[tuple[str | None, ...]]:
        """Those of the files that have several sections."""
        return Counter(self._header(s) for s in self._changeset.sections if self._paths[s.path] > 1)

    def _ids(self, section: Section) -> IndexLine | None:
        """Take the stated ids, in full where the commit bears them out, and else the commit's."""
        stated = index_line(self._text, section)
        if not self.commit:
            return stated
        entries = [self.commit.entry(side, section.side_path(side)) for side in Side]
        if not stated and any(section.side_path(s) and not entries[s is Side.NEW] for s in Side):
            return None
        old, new = (
            entry.id if entry and entry.id.startswith(short) else short or "0"
            for entry, short in zip(entries, stated[1:3] if stated else ("", ""), strict=True)
        )
        return IndexLine(stated.line if stated else section.start, old, new, None)

    def _by_ids(self, section: Section, ids: IndexLine) -> Verification:
        if not section.hunks and not section.binary and ids.old == ids.new:
            return Verification(Verdict.VERIFIED, Basis.BLOBS)
        key = self._repository, ids.old, ids.new
        if (known := self._verified.get(section.revision)) and known[0] == key:
            return cast(Verification, known[1])
        result, sides = BlobCheck(self._text, section, ids, self._blobs).verify()
        if result.verdict is Verdict.VERIFIED and sides.old:
            headings = false_headings(self._text, section, sides.old.data)
            result = result._replace(false_labels=(*false_starts(self._text, section), *headings))
        if not result.false_labels and not result.blob_mismatch:
            self._verified[section.revision] = key, result
        return result
