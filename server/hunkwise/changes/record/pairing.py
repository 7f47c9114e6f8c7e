"""Which RECORD rows belong to which section, within one commit or one release."""

from __future__ import annotations

from collections import Counter

from hunkwise.changes.memo import Memo
from hunkwise.changes.model import RowPair
from hunkwise.changes.record.rows import RecordDiff, is_record_section, record_diffs
from hunkwise.lazy import lazy
from hunkwise.syntax import layout
from hunkwise.syntax.model import Changeset, Dialect, Section, Side, Status
from hunkwise.text import Text


class Pairing:
    def __init__(self, text: Text, changeset: Changeset, memo: Memo) -> None:
        self.memo = memo
        self.text = text
        self.changeset = changeset
        self._rows: dict[int, RowPair] = {}

    @lazy
    def record_diffs(self) -> list[RecordDiff]:
        return list(record_diffs(self.text, self.changeset.sections, self.memo))

    @lazy
    def records(self) -> list[RecordDiff]:
        """Those that describe this diff's files. A release may also carry others, as data."""
        found = [r for r in self.record_diffs if layout.is_dist_info_file(r.section.path, "RECORD")]
        return self._describing_files(found)

    def _describing_files(self, records: list[RecordDiff]) -> list[RecordDiff]:
        own = [record for record in records if layout.is_own_file(record.section.path, "RECORD")]
        return own if own or self.changeset.title else records

    @lazy
    def pairs(self) -> list[RowPair]:
        return [pair for record in self.records for pair in record.pairs]

    def pair_for(self, path: str | None, side: Side) -> RowPair | None:
        """Find the rows of a file by its old or its new path. The last RECORD counts."""
        for record in reversed(self.records):
            if pair := record.pair_for(path, side):
                return pair
        return None

    @lazy
    def unshown(self) -> list[RowPair]:
        """The changed rows whose files have no section."""
        return [record.placed(pair) for record in self.records for pair in self.unshown_in(record)]

    def unshown_in(self, record: RecordDiff) -> list[RowPair]:
        """List those of one RECORD, with the lines that they had when they were read."""
        new, old = self._sections_by_path
        return [
            pair
            for pair in record.as_read.changed_pairs
            if pair.new_path not in new and pair.old_path not in old and pair.old_path not in new
        ]

    def record_of(self, section: Section) -> RecordDiff | None:
        return self._records_by_start.get(section.start)

    def pair_at(self, section: Section, line: int) -> RowPair | None:
        """The rows of the file that a line of a RECORD section is about."""
        record = self.record_of(section) if is_record_section(self.text, section) else None
        return record.pairs_by_line.get(line) if record else None

    def section_for(self, pair: RowPair) -> Section | None:
        new, old = self._sections_by_path
        return new.get(pair.new_path) or old.get(pair.old_path) or new.get(pair.old_path)

    def sections_for(self, pair: RowPair) -> list[Section]:
        """Two, where a diff shows one file as deleted and added."""
        new, old = self._sections_by_path
        return list(
            {s.start: s for s in (old.get(pair.old_path), new.get(pair.new_path)) if s}.values()
        )

    def rows_of(self, section: Section) -> RowPair:
        """The rows for a section's two paths. In a rename, they belong to different pairs."""
        if section.start not in self._rows:
            self._rows[section.start] = self._rows_of(section)
        return self._rows[section.start]

    def _rows_of(self, section: Section) -> RowPair:
        before = self.pair_for(section.old_path, Side.OLD)
        after = self.pair_for(section.new_path, Side.NEW)
        if section.dialect is Dialect.PACKAGE and not (section.old_path and section.new_path):
            # Only the rows tell a new or deleted file from one that was or became empty.
            pair = before or after
            if pair and pair.old_path == pair.new_path:
                return pair
        return RowPair(
            before and before.old, after and after.new, section.old_path, section.new_path
        )

    def is_repeated(self, section: Section) -> bool:
        return section.old_path in self._repeated_paths or section.new_path in self._repeated_paths

    @lazy
    def _records_by_start(self) -> dict[int, RecordDiff]:
        return {s.start: record for record in self.record_diffs for s in record.sections}

    @lazy
    def _sections_by_path(self) -> tuple[dict[str | None, Section], dict[str | None, Section]]:
        sections = self.changeset.sections
        return (
            {section.new_path: section for section in sections if section.new_path},
            {s.old_path: s for s in sections if s.old_path and s.status is not Status.COPIED},
        )

    @lazy
    def _repeated_paths(self) -> set[str | None]:
        counts = Counter([s.new_path or s.old_path for s in self.changeset.sections])
        return {path for path, number in counts.items() if number > 1 and path}
