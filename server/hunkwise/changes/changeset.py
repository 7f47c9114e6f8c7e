"""The files that one commit or one release changes."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.content import Versions, read_versions
from hunkwise.changes.diff import comparison
from hunkwise.changes.diff.moves import with_moves
from hunkwise.changes.memo import Memo
from hunkwise.changes.model import FileChange, RowPair
from hunkwise.changes.record.checks import Verdicts
from hunkwise.changes.record.pairing import Pairing
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import FilePair, Unavailable
from hunkwise.sources.files import SourceError
from hunkwise.syntax import layout
from hunkwise.syntax.model import Changeset, Section, Status
from hunkwise.syntax.record import Field
from hunkwise.syntax.upgrades import Upgrade
from hunkwise.text import Span, Text


class Changes(Pairing):
    def __init__(
        self,
        text: Text,
        changeset: Changeset,
        memo: Memo,
        upgrade: Upgrade | None,
        wheels: FilePair | Unavailable,
    ) -> None:
        super().__init__(text, changeset, memo)
        self.upgrade = upgrade
        self.wheels = wheels if isinstance(wheels, FilePair) else None
        self.unavailable = wheels if isinstance(wheels, Unavailable) else None
        self.verdicts = Verdicts(self, self.wheels)
        self.damage: str | None = None

    def versions(self, change: FileChange) -> Versions | None:
        return read_versions(self.text, self.wheels, change)

    @lazy
    def files(self) -> list[FileChange]:
        """One change for each section, in order, and then those that have none."""
        shown = [self.shown_by(section) for section in self.changeset.sections]
        if self.real_changes is not None:
            return list(self._with_real_changes(shown, self.real_changes))
        if not self.pairs:
            return shown
        unchanged = {
            pair.new.hash: pair.path
            for pair in self.pairs
            if pair.new and pair.new.hash and not pair.changed
        }
        return with_moves([*shown, *map(FileChange.revealed_by, self.unshown)], unchanged)

    @lazy
    def real_changes(self) -> list[FileChange] | None:
        """What the wheels' bytes show, unless they are absent or damaged."""
        try:
            return self.wheels and comparison.changed_files(self.wheels)
        except SourceError as error:
            self.damage = str(error)
            return None

    @lazy
    def new_paths(self) -> list[str]:
        """Those that may have new content. Much cheaper than `files`, for a first look."""
        if self.real_changes is not None:
            return [change.path for change in self.files if change.path]
        paths = [pair.new_path for record in self.records for pair in record.changed_pairs]
        return list(
            filter(None, [*paths, *(section.new_path for section in self.changeset.sections)])
        )

    def change_of(self, section: Section) -> FileChange:
        return self._changes_by_start[section.start] if self.records else self.shown_by(section)

    def change_for(self, pair: RowPair) -> FileChange | None:
        """None for a row that has not changed."""
        new, old = self._changes_by_path
        return new.get(pair.new_path) if pair.new else old.get(pair.old_path)

    def span_of(self, change: FileChange) -> Span:
        """Where the document speaks of a file: its header, else its row, else the title."""
        if change.section:
            return self.text.line_span(change.section.start)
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

    def _with_real_changes(
        self, shown: list[FileChange], real: list[FileChange]
    ) -> Iterator[FileChange]:
        left = {change.path: change for change in real}
        for change in shown:
            found = left.pop(change.path, None)
            yield found._replace(section=change.section, rows=change.rows) if found else change
        new, old = self.pairs_by_path
        for path, change in left.items():
            yield change._replace(rows=new.get(path) or old.get(path))

    @lazy
    def _changes_by_start(self) -> dict[int, FileChange]:
        return {change.section.start: change for change in self.files if change.section}

    @lazy
    def _changes_by_path(self) -> tuple[dict[str | None, FileChange], dict[str | None, FileChange]]:
        return (
            {c.path: c for c in self.files if c.status is not Status.REMOVED},
            {c.old_path: c for c in self.files if c.old_path and c.status is not Status.COPIED},
        )
