"""Holds every section that lies between two wheels against them."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter

from hunkwise.changes.content import Content
from hunkwise.changes.diff import comparison
from hunkwise.changes.difference import Difference
from hunkwise.changes.members import Members
from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.verify.binary import verify_binary
from hunkwise.changes.verify.gzipped import verify_gzipped
from hunkwise.changes.verify.header import HeaderCheck
from hunkwise.changes.verify.hunks import Hidden, HunkCheck
from hunkwise.changes.verify.model import VERIFIED_BY_WHEELS, Basis, Verification
from hunkwise.changes.verify.paths import PathClaims
from hunkwise.changes.verify.whole_files import LINES_NOT_SHOWN, hides_deleted_lines
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import Cause, FilePair, Unavailable
from hunkwise.sources.files import ArchiveFault, Progress, SourceError, has_file, no_progress
from hunkwise.syntax.model import Changeset, Dialect, Section, Side, Status
from hunkwise.syntax.upgrades import Upgrade
from hunkwise.text import Text

_LINK = (
    "it is a link or below one, and this diff shows links in another way than a build reads them"
)


class WheelAccount:
    """One for each pair of wheels, however many changesets the diff spreads their changes over."""

    def __init__(self, text: Text, pair: FilePair, memo: Memo) -> None:
        self.pair = pair
        self.basis = Basis.SDISTS if pair.is_of_sdists else Basis.WHEELS
        self.changesets: list[tuple[Changeset, Upgrade | None]] = []
        self._text = text
        self._verified = memo[Topic.VERIFIED_CONTENT]
        self._verifications: dict[int, Verification] = {}
        self._left_out: list[FileChange] | Unavailable | None = None

    def in_wheels(self, section: Section) -> Section:
        """Give a section the paths that the wheels use."""
        index = bisect_right(self.changesets, section.start, key=lambda each: each[0].start) - 1
        return self._with_paths(section, self.changesets[index][1])

    def verification(self, section: Section) -> Verification:
        """Verified means that the section turns the old file into exactly the new one."""
        if section.start not in self._verifications:
            try:
                verification = self._verify(section, self.in_wheels(section))
            except SourceError as error:
                verification = Verification.unchecked(str(error))
            if verification.verdict is Verdict.CONTRADICTED and self._may_show_link(section):
                verification = Verification.unchecked(_LINK)
            if verification.verdict is Verdict.VERIFIED and self.doubt:
                verification = verification._replace(verdict=Verdict.UNCHECKED, reason=self.doubt)
            self._verifications[section.start] = verification._replace(basis=self.basis)
        return self._verifications[section.start]

    def left_out(self, progress: Progress = no_progress) -> list[FileChange] | Unavailable:
        """List the real changes that no section speaks of, unless a wheel is damaged."""
        if self._left_out is None:
            try:
                self._left_out = self._claims.left_out(progress)
            except SourceError as error:
                self._left_out = Unavailable(Cause.UNREADABLE, str(error))
        return self._left_out

    @property
    def real_changes(self) -> list[FileChange] | None:
        """Every changed file, unless a wheel is damaged."""
        damaged = isinstance(self.left_out(), Unavailable)
        return None if damaged else comparison.changed_files(self.pair)

    @lazy
    def faults(self) -> list[tuple[Side, ArchiveFault]]:
        return [(side, fault) for side in Side for fault in self.pair.side(side).faults]

    @lazy
    def doubt(self) -> str:
        """Why the wheels can verify nothing; empty if they can."""
        side = next((side for side, fault in self.faults if fault.ambiguous), None)
        return f"installers read the {side} {self.pair.kind} in different ways" if side else ""

    @lazy
    def _sections(self) -> list[Section]:
        """All of them, as `in_wheels` gives them. In most diffs that is as they are written."""
        sections: list[Section] = []
        for changeset, upgrade in self.changesets:
            has_roots = upgrade and any(upgrade.roots)
            sections += [
                self._with_paths(section, upgrade) if has_roots or section.binary else section
                for section in changeset.sections
            ]
        return sections

    def _with_paths(self, written: Section, upgrade: Upgrade | None) -> Section:
        """Drop the roots, and a side that `diff -N` names for a binary file though it is absent."""
        section = upgrade.in_wheels(written) if upgrade else written
        path = section.old_path
        if not (section.binary and section.dialect is Dialect.CLASSIC and path == section.new_path):
            return section
        in_old, in_new = (bool(path and has_file(wheel, path)) for wheel in self.pair)
        if in_old == in_new:
            return section
        if in_new:
            return section._replace(old_path=None, status=Status.ADDED)
        return section._replace(new_path=None, status=Status.REMOVED)

    @lazy
    def _claims(self) -> PathClaims:
        return PathClaims(self.pair, self._sections)

    @lazy
    def _usual_folders(self) -> tuple[str, str] | None:
        sections = (section for changeset, _ in self.changesets for section in changeset.sections)
        folders = Counter(filter(None, map(_folders, sections)))
        return max(folders, key=folders.__getitem__, default=None)

    def _may_show_link(self, written: Section) -> bool:
        """git shows a link to a file by its target's name, and diff follows one to a folder."""
        section = self.in_wheels(written)
        return section.dialect is not Dialect.PACKAGE and any(
            self.pair.side(side).link(section.side_path(side) or "") is not None for side in Side
        )

    def _verify(self, written: Section, section: Section) -> Verification:
        if not section.path:
            return Verification.unchecked("the hunks name no file")
        if fault := self._claims.fault(section):
            return Verification.contradicted(Difference(self._text.line_span(section.start), fault))
        folders = _folders(written)
        if folders not in (None, ("a/", "b/")) and folders != self._usual_folders:
            names, usual = (" and ".join(each or ()) for each in (folders, self._usual_folders))
            why = f"its names start with {names}, as if it were there, but others with {usual}"
            return Verification.unchecked(why, omits=True)
        key = self.pair, section.old_path, section.new_path
        if self._verified.get(section.revision) == key:
            return VERIFIED_BY_WHEELS
        members = Members.at(self.pair, section.old_path, section.new_path)
        for member in members:
            member.unpack()
        header = HeaderCheck(self._text, written, section, self.pair, members)
        if differences := list(header.differences()):
            return Verification.contradicted(*differences)
        if members.old.size and hides_deleted_lines(self._text, section):
            result = Verification.unchecked(LINES_NOT_SHOWN, omits=True)
            return result._replace(false_labels=tuple(header.false_labels()))
        hunks = None if section.binary else self._hunk_check(section, members)
        result = hunks.verify() if hunks else self._verify_binary(section, members)
        if result.verdict is Verdict.CONTRADICTED:
            return result
        if omission := header.omitted_mode():
            result = Verification.unchecked(
                f"the diff does not show that it {omission}", omits=True
            )
        if false_labels := (*result.false_labels, *header.false_labels()):
            result = result._replace(false_labels=false_labels)
        if result == VERIFIED_BY_WHEELS and (not hunks or hunks.is_exact):
            self._verified[section.revision] = key
        return result

    def _hunk_check(self, section: Section, members: Members) -> HunkCheck:
        """A file that only moves or changes its mode is not read, since it may be huge."""
        is_settled = not section.hunks and members.are_alike
        content = Content(b"", b"") if is_settled else Content.of(members)
        return HunkCheck(self._text, section, content, self._shows, self.pair.kind)

    def _verify_binary(self, section: Section, members: Members) -> Verification:
        if section.unpacked:
            return verify_gzipped(self._text, section, self.pair, members)
        return verify_binary(self._text, section, members, self.pair.kind)

    def _shows(self, hidden: Hidden) -> bool:
        return hidden in self._line_ends_shown

    @lazy
    def _line_ends_shown(self) -> set[Hidden]:
        text, shown = self._text, set()
        for hunk in (hunk for section in self._sections for hunk in section.hunks):
            if "\\" in text.marks[hunk.body : hunk.end]:
                shown.add(Hidden.FINAL_NEWLINE)
            ending = text.line_end(hunk.line).replace("\n", "\r")
            if any(line.endswith(ending) for line in text.lines[hunk.body : hunk.end]):
                shown.add(Hidden.CRLF)
        return shown


def _folders(section: Section) -> tuple[str, str] | None:
    """Give the first folders that were dropped from both names, as telling the sides apart."""
    old = (section.old_name or "").removesuffix(section.old_path or "")
    new = (section.new_name or "").removesuffix(section.new_path or "")
    if not (old.endswith("/") and new.endswith("/")):
        return None
    return old.rstrip("/") + "/", new.rstrip("/") + "/"  # A move from an absolute path has two.
