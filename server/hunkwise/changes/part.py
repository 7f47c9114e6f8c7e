"""What one commit or one release changes, and how much of that is proven."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from hunkwise.changes import comparison, contents, proofs
from hunkwise.changes.model import FileChange, Proof, RowPair, Verdict
from hunkwise.changes.moves import with_moves
from hunkwise.changes.records import RecordDiff, is_record_section, record_diffs
from hunkwise.changes.verifying import Verification, verify
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import WheelPair
from hunkwise.sources.files import SourceError
from hunkwise.syntax import layout
from hunkwise.syntax.model import Dialect, Part, Section, Side, Status
from hunkwise.syntax.record import Field
from hunkwise.text import Text


class PartChanges:
    def __init__(self, text: Text, part: Part, wheels: WheelPair | None = None) -> None:
        self.text = text
        self.part = part
        self.wheels = wheels
        self._proofs: dict[int, list[Proof]] = {}
        self._verifications: dict[int, Verification] = {}

    @lazy
    def record_diffs(self) -> list[RecordDiff]:
        return list(record_diffs(self.text, self.part.sections))

    @lazy
    def records(self) -> list[RecordDiff]:
        """Those that describe this diff's files. A release may also carry others, as data."""
        found = [r for r in self.record_diffs if layout.is_dist_info_file(r.section.path, "RECORD")]
        own = [record for record in found if layout.is_own_file(record.section.path, "RECORD")]
        return own if own or self.part.title else found

    @lazy
    def pairs(self) -> list[RowPair]:
        return [pair for record in self.records for pair in record.pairs]

    def record_of(self, section: Section) -> RecordDiff | None:
        return self._records_by_start.get(section.start)

    def pair_at(self, section: Section, line: int) -> RowPair | None:
        """The rows of the file that a line of a RECORD section is about."""
        record = self.record_of(section) if is_record_section(self.text, section) else None
        return record.pairs_by_line.get(line) if record else None

    def section_for(self, pair: RowPair) -> Section | None:
        new, old = self._sections_by_path
        return new.get(pair.new_path) or old.get(pair.old_path) or new.get(pair.old_path)

    @lazy
    def unshown(self) -> list[RowPair]:
        """The changed rows whose files have no section."""
        new, old = self._sections_by_path
        return [
            pair
            for record in self.records
            for pair in record.changed_pairs
            if pair.new_path not in new and pair.old_path not in old and pair.old_path not in new
        ]

    @lazy
    def files(self) -> list[FileChange]:
        """One change for each section, in order, and then those that have none."""
        shown = [self.shown_by(section) for section in self.part.sections]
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
    def new_paths(self) -> list[str]:
        """Those that may have new content. Much cheaper than `files`, for a first look."""
        if self.real_changes is not None:
            return [change.path for change in self.files if change.path]
        paths = [pair.new_path for record in self.records for pair in record.changed_pairs]
        return list(filter(None, [*paths, *(section.new_path for section in self.part.sections)]))

    def change_of(self, section: Section) -> FileChange:
        return self._changes_by_start[section.start] if self.records else self.shown_by(section)

    def change_for(self, pair: RowPair) -> FileChange | None:
        """None for a row that has not changed."""
        new, old = self._changes_by_path
        return new.get(pair.new_path) if pair.new else old.get(pair.old_path)

    @lazy
    def real_changes(self) -> list[FileChange] | None:
        """What the wheels' bytes show, unless they are absent or damaged."""
        try:
            return self.wheels and comparison.compare(self.wheels)
        except SourceError:
            return None

    def verification(self, section: Section) -> Verification:
        if not self.wheels:
            return Verification(Verdict.UNCHECKED, reason="the wheels are not at hand")
        if section.start not in self._verifications:
            self._verifications[section.start] = verify(self.text, section, self.wheels)
        return self._verifications[section.start]

    def proofs_for(self, pair: RowPair) -> list[Proof]:
        """From the wheels where they are at hand, and otherwise from the diff alone."""
        if self.wheels:
            return [
                proof
                for side in (Side if pair.old is not pair.new else [Side.NEW])
                if (row := pair.row(side)) and not layout.is_own_file(row.path, "RECORD")
                for proof in contents.prove_by_file(
                    row, self.wheels.side(side), f"the {side} wheel"
                )
            ]
        found = self._proofs_by_hunks(pair)
        if any(proof.verdict is Verdict.CONTRADICTED for proof in found):
            return found
        return [*found, *filter(None, map(self._inconsistent.get, _lines_of(pair)))]

    def contradictions(self) -> Iterator[tuple[Proof, RowPair]]:
        """Without the wheels, only rows that have a section or contradict another need a look."""
        suspects = self.pairs
        if not self.wheels and self.records:
            lines = {*self._inconsistent, *self._contradicted_lines()}
            suspects = [pair for pair in suspects if lines and _lines_of(pair) & lines]
        for pair in suspects:
            found = self.proofs_for(pair)
            yield from ((p, pair) for p in found if p.verdict is Verdict.CONTRADICTED)

    def _contradicted_lines(self) -> Iterator[int]:
        for section in self.part.sections:
            rows = self.rows_of(section)
            claims = (
                rows.old and rows.old.raw,
                rows.new and rows.new.raw,
                self._is_repeated(section),
            )
            if section.memo.get("agrees with") != claims:
                found = self._proofs_of(section)
                lines = [proof.row.line for proof in found if proof.verdict is Verdict.CONTRADICTED]
                section.memo["agrees with"] = None if lines else claims
                yield from lines

    def _is_repeated(self, section: Section) -> bool:
        return section.old_path in self._repeated_paths or section.new_path in self._repeated_paths

    def verdict(self, change: FileChange) -> Verdict:
        """Whether the diff shows this file's change truly. A size alone does not prove that."""
        if self.wheels and change.section:
            return self.verification(change.section).verdict
        found = self.proofs_for(change.rows) if change.rows else []
        verdict = Verdict.weakest(proof.verdict for proof in found)
        hashed = any(proof.field is Field.HASH for proof in found)
        return verdict if verdict is Verdict.CONTRADICTED or hashed else Verdict.UNCHECKED

    def size_agrees(self, change: FileChange) -> bool:
        """Whether the hunks account for the size, though nothing proves the content."""
        found = self.proofs_for(change.rows) if change.rows and not self.wheels else []
        return {(p.field, p.verdict) for p in found} == {(Field.SIZE, Verdict.VERIFIED)}

    def _proofs_by_hunks(self, pair: RowPair) -> list[Proof]:
        new, old = self._sections_by_path
        sections = {s.start: s for s in (old.get(pair.old_path), new.get(pair.new_path)) if s}
        found = (proof for section in sections.values() for proof in self._proofs_of(section))
        return [proof for proof in found if proof.row in (pair.old, pair.new)]

    def _proofs_of(self, section: Section) -> list[Proof]:
        if section.start not in self._proofs:
            rows = self.rows_of(section)
            provable = (
                (rows.old or rows.new)
                and not self._is_repeated(section)
                and not self.record_of(section)
            )
            found = proofs.prove_by_hunks(self.text, rows, section) if provable else []
            self._proofs[section.start] = found
        return self._proofs[section.start]

    def rows_of(self, section: Section) -> RowPair:
        """The rows for a section's two paths. In a rename, they belong to different pairs."""
        new, old = self._pairs_by_path
        before = old.get(section.old_path)
        after = new.get(section.new_path)
        if section.dialect is Dialect.PACKAGE and not (section.old_path and section.new_path):
            # Only the rows tell a new or deleted file from one that was or became empty.
            pair = before or after
            if pair and pair.old_path == pair.new_path:
                return pair
        return RowPair(
            before and before.old, after and after.new, section.old_path, section.new_path
        )

    def shown_by(self, section: Section) -> FileChange:
        """A section's change as it and its rows tell it, before moves are looked for."""
        rows = self.rows_of(section)
        status = section.status
        same_file = layout.without_version(section.old_path or "") == layout.without_version(
            section.new_path or ""
        )
        if (status is Status.RENAMED and same_file and section.hunks) or (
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
        new, old = self._pairs_by_path
        for path, change in left.items():
            yield change._replace(rows=new.get(path) or old.get(path))

    @lazy
    def _inconsistent(self) -> dict[int, Proof]:
        found: dict[int, Proof] = {}
        for record in self.records:
            found |= record.inconsistencies
        return found

    @lazy
    def _records_by_start(self) -> dict[int, RecordDiff]:
        return {s.start: record for record in self.record_diffs for s in record.sections}

    @lazy
    def _sections_by_path(self) -> tuple[dict[str | None, Section], dict[str | None, Section]]:
        sections = self.part.sections
        return (
            {section.new_path: section for section in sections if section.new_path},
            {s.old_path: s for s in sections if s.old_path and s.status is not Status.COPIED},
        )

    @lazy
    def _repeated_paths(self) -> set[str | None]:
        counts = Counter(section.path for section in self.part.sections)
        return {path for path, number in counts.items() if number > 1 and path}

    @lazy
    def _pairs_by_path(self) -> tuple[dict[str | None, RowPair], dict[str | None, RowPair]]:
        new: dict[str | None, RowPair] = {}
        old: dict[str | None, RowPair] = {}
        for record in self.records:
            new |= record.pairs_by_path[0]
            old |= record.pairs_by_path[1]
        return new, old

    @lazy
    def _changes_by_start(self) -> dict[int, FileChange]:
        return {change.section.start: change for change in self.files if change.section}

    @lazy
    def _changes_by_path(self) -> tuple[dict[str | None, FileChange], dict[str | None, FileChange]]:
        return (
            {c.path: c for c in self.files if c.status is not Status.REMOVED},
            {c.old_path: c for c in self.files if c.old_path and c.status is not Status.COPIED},
        )


def _lines_of(pair: RowPair) -> set[int]:
    return {row.line for row in (pair.old, pair.new) if row}
