"""The files that one commit or one release changes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from hunkwise.changes.content import Versions, read_versions
from hunkwise.changes.diff import comparison
from hunkwise.changes.diff.moves import with_moves
from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.model import FileChange, RowPair
from hunkwise.changes.record.checks import RowChecks
from hunkwise.changes.record.pairing import Pairing
from hunkwise.changes.record.rows import RecordDiff
from hunkwise.changes.verify.model import BlobMismatch
from hunkwise.changes.verify.wheels import WheelAccount
from hunkwise.changes.verify.whole_files import whole_file_mismatch
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import Unavailable
from hunkwise.sources.files import SourceError, has_file
from hunkwise.syntax import layout
from hunkwise.syntax.model import Changeset, Commit, Dialect, Section, Side, Status
from hunkwise.syntax.record import Field
from hunkwise.syntax.upgrades import Form, Upgrade
from hunkwise.text import Span, Text

if TYPE_CHECKING:
    from hunkwise.changes.locks.model import PackageChange
    from hunkwise.changes.verify.git import GitAccount
    from hunkwise.sources.git.blobs import Blobs


class Changes(Pairing):
    package: PackageChange | None = None
    """The package in a lock diff whose files these are."""

    def __init__(
        self,
        text: Text,
        changeset: Changeset,
        memo: Memo,
        upgrade: Upgrade | None,
        evidence: WheelAccount | Unavailable,
        blobs: Blobs | None = None,
    ) -> None:
        super().__init__(text, changeset, memo)
        self.upgrade = upgrade
        self.account = evidence if isinstance(evidence, WheelAccount) else None
        self.wheels = self.account.pair if self.account else None
        self.unavailable = evidence if isinstance(evidence, Unavailable) else None
        self.leads = bool(self.account and not self.account.changesets)
        """Whether it is the first for its wheels, and so speaks for what all of them leave out."""
        if self.account:
            self.account.changesets.append((changeset, upgrade))
        self.row_checks = RowChecks(self, self.wheels)
        self._id_mismatches = memo[Topic.WHOLE_FILE_IDS]
        self.git: GitAccount | None = None
        if blobs and not self.account:
            from hunkwise.changes.verify import git

            self.git = git.GitAccount(text, changeset, blobs, memo)

    def whole_file_mismatches(self) -> Iterator[tuple[Section, BlobMismatch]]:
        """Find the new and deleted files that do not have their blob id, with no repository."""
        known = self._id_mismatches
        for section in self.changeset.sections:
            if section.dialect is Dialect.GIT and not (section.old_path and section.new_path):
                if section.revision not in known:
                    known[section.revision] = whole_file_mismatch(self.text, section)
                if known[section.revision]:
                    yield section, known[section.revision]

    @property
    def commit(self) -> Commit | None:
        heading = self.changeset.heading
        return heading if isinstance(heading, Commit) else None

    @property
    def is_upgrade(self) -> bool:
        """Whether it is beyond doubt a diff of two releases."""
        is_clear = self.upgrade and self.upgrade.form is not Form.UNCLEAR
        return bool(self.wheels or self.changeset.title or is_clear)

    def versions(self, change: FileChange) -> Versions | None:
        return read_versions(self.text, self.wheels, change)

    @lazy
    def files(self) -> list[FileChange]:
        """One change for each section, in order, and then those that have none."""
        shown = [self.shown_by(section) for section in self.changeset.sections]
        if self.account and self.real_changes is not None:
            return [*map(self._with_real_facts, shown), *self._left_out]
        if self.git and self.git.commit:
            return [*shown, *self.git.left_out]
        if not self.pairs:
            return shown
        unchanged = {
            pair.new.hash: pair.path
            for pair in self.pairs
            if pair.new and pair.new.hash and not pair.changed
        }
        return with_moves([*shown, *map(FileChange.revealed_by, self._only_in_rows)], unchanged)

    @lazy
    def _only_in_rows(self) -> list[RowPair]:
        """Without an installer's byte code, which a diff of an environment rightly ignores."""
        if self.is_upgrade:
            return self.unshown
        return [pair for pair in self.unshown if not _is_installers_byte_code(pair)]

    @property
    def compared_files(self) -> list[FileChange]:
        """The changes that are shown without a section. A diff has none."""
        return []

    @property
    def real_changes(self) -> list[FileChange] | None:
        """What the wheels' bytes show, unless they are absent or damaged."""
        return self.account.real_changes if self.account else None

    def real_change(self, path: str | None) -> FileChange | None:
        return self._real_by_path.get(path)

    @lazy
    def _real_by_path(self) -> dict[str | None, FileChange]:
        return {change.path: change for change in self.real_changes or ()}

    @lazy
    def not_shown(self) -> list[FileChange]:
        """The changed files that have no section. Every count of them is of this list."""
        may_have_any = self.account or (self.git and self.git.commit) or self._only_in_rows
        return [change for change in self.files if not change.shown] if may_have_any else []

    @lazy
    def not_shown_count(self) -> int:
        """How many those are. From rows alone, that lasts while no path or RECORD changes."""
        if self.account or (self.git and self.git.commit) or not self.records:
            return len(self.not_shown)
        known, revision = self.memo[Topic.NOT_SHOWN], self.records[0].section.revision
        headers = [(*section[3:-2], bool(section.hunks)) for section in self.changeset.sections]
        key = [record.as_read for record in self.records], self.is_upgrade, headers
        if known.get(revision, (None,))[0] != key:
            known[revision] = key, len(self.not_shown)
        return int(known[revision][1])

    @lazy
    def new_paths(self) -> list[str]:
        """Those that may have new content. Much cheaper than `files`, for a first look."""
        if self.real_changes is not None:
            return [change.path for change in self.files if change.path]
        paths = [pair.new_path for record in self.records for pair in record.as_read.changed_pairs]
        return list(
            filter(None, [*paths, *(section.new_path for section in self.changeset.sections)])
        )

    def change_of(self, section: Section) -> FileChange:
        if self.records or self.account:
            return self._changes_by_start[section.start]
        return self.shown_by(section)

    def change_for(self, pair: RowPair) -> FileChange | None:
        """None for a row that has not changed."""
        new, old = self._changes_by_path
        return new.get(pair.new_path) if pair.new else old.get(pair.old_path)

    def span_of(self, change: FileChange) -> Span:
        """Where the document speaks of a file: its header, else its row, else the title."""
        if change.section:
            return self.text.line_span(change.section.start)
        if self.package:
            return self.package.span
        row = change.rows and (change.rows.new or change.rows.old)
        return row.field_span(Field.PATH) if row else self.text.line_span(self.changeset.start)

    def shown_by(self, section: Section) -> FileChange:
        """A section's change as it and its rows tell it, before moves are looked for."""
        rows = self.rows_of(section)
        status = section.status
        same_file = layout.without_version(section.old_path or "") == layout.without_version(
            section.new_path or ""
        )
        if (status is Status.RENAMED and same_file and (section.hunks or section.binary)) or (
            status in (Status.ADDED, Status.REMOVED) and rows.old and rows.new
        ):
            status = Status.MODIFIED
        change = FileChange.revealed_by(rows)
        return change._replace(
            path=section.path,
            old_path=section.old_path or rows.old_path,
            status=status,
            old_size=section.old_size if change.old_size is None else change.old_size,
            new_size=section.new_size if change.new_size is None else change.new_size,
            section=section,
            rows=rows if rows.old or rows.new else None,
        )

    def _with_real_facts(self, shown: FileChange) -> FileChange:
        """Put the wheels' word in place of the section's, so that a false one misleads nothing."""
        assert self.account and shown.section
        section, old_wheel = self.account.in_wheels(shown.section), self.account.pair.old
        change = self.real_change(section.path)
        if not change and not section.old_path and (kept := self._only_renamed.get(section.path)):
            with suppress(SourceError):
                same = old_wheel.hash(kept.old_path or "")
                change = kept._replace(status=Status.RENAMED, old_hash=same, new_hash=same)
        if not change or (not section.new_path and change.new_size):
            old_path = self.upgrade and self.upgrade.member(shown.old_path, Side.OLD)
            return shown._replace(path=section.path, old_path=old_path or shown.old_path)
        source = section.old_path
        is_fresh = section.new_path and change.status is not Status.MODIFIED
        if source and is_fresh and source != change.old_path and has_file(old_wheel, source):
            # The diff may pair an added file with any old one, as git does for a move with edits.
            with suppress(SourceError):
                change = change._replace(
                    status=Status.COPIED if section.status is Status.COPIED else Status.RENAMED,
                    old_path=source,
                    old_size=old_wheel.size(source),
                    old_hash=old_wheel.hash(source),
                )
        return change._replace(section=shown.section, rows=shown.rows)

    @lazy
    def _only_renamed(self) -> dict[str | None, FileChange]:
        """The unchanged files in `.dist-info` and `.data`, which some diffs show as new."""
        files = comparison.all_files(self.wheels) if self.wheels else ()
        return {file.path: file for file in files if file.same_bytes and file.path != file.old_path}

    @lazy
    def _left_out(self) -> list[FileChange]:
        left_out = self.account.left_out() if self.account and self.leads else []
        old_root, new_root = self.upgrade.roots if self.upgrade else ("", "")
        return [
            change._replace(
                rows=self.pair_for(f"{new_root}{change.path}", Side.NEW)
                or self.pair_for(f"{old_root}{change.path}", Side.OLD)
            )
            for change in (left_out if isinstance(left_out, list) else ())
        ]

    def _describing_files(self, records: list[RecordDiff]) -> list[RecordDiff]:
        if not (account := self.account):
            return super()._describing_files(records)
        return [
            r for r in records if layout.is_own_file(account.in_wheels(r.section).path, "RECORD")
        ]

    @lazy
    def _changes_by_start(self) -> dict[int, FileChange]:
        return {change.section.start: change for change in self.files if change.section}

    @lazy
    def _changes_by_path(self) -> tuple[dict[str | None, FileChange], dict[str | None, FileChange]]:
        return (
            {c.path: c for c in self.files if c.status is not Status.REMOVED},
            {c.old_path: c for c in self.files if c.old_path and c.status is not Status.COPIED},
        )


def _is_installers_byte_code(pair: RowPair) -> bool:
    rows = filter(None, (pair.old, pair.new))
    return pair.path.endswith(".pyc") and not any(row.hash_text for row in rows)
