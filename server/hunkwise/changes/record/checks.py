"""Checks the RECORD rows of one changeset: against the wheels, or else against its hunks."""

from __future__ import annotations

import weakref
from collections.abc import Iterator

from hunkwise.changes.memo import Topic
from hunkwise.changes.model import FieldCheck, RowPair, Verdict
from hunkwise.changes.record import against_files, against_hunks
from hunkwise.changes.record.pairing import Pairing
from hunkwise.changes.verify.model import Basis, Verification
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import FilePair
from hunkwise.syntax import layout
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.record import Field


class RowChecks:
    def __init__(self, pairing: Pairing, wheels: FilePair | None) -> None:
        self._pairing: Pairing = weakref.proxy(pairing)
        """It owns this. A cycle would keep the text of every keystroke until a collection."""
        self._wheels = wheels
        self._checks: dict[int, list[FieldCheck]] = {}

    def verification(self, section: Section) -> Verification:
        """Judge a section by its rows alone. A size that matches does not verify it."""
        checks = self._checks_of(section)
        if self._inconsistent:
            checks = [*checks, *self._inconsistencies_for(section)]
        verdict = Verdict.weakest(check.verdict for check in checks)
        if verdict is Verdict.VERIFIED and all(check.field is Field.SIZE for check in checks):
            return Verification(basis=Basis.RECORD, size_matches=True)
        return Verification(verdict, Basis.RECORD)

    def _inconsistencies_for(self, section: Section) -> list[FieldCheck]:
        """Lay a row at its file's section, or at RECORD's where the file has none."""
        record = self._pairing.record_of(section)
        pairs = [self._pairing.rows_of(section)]
        if record:
            pairs = [pair for pair in record.pairs if not self._pairing.section_for(pair)]
        lines = (line for pair in pairs for line in _lines_of(pair))
        return list(filter(None, map(self._inconsistent.get, lines)))

    def checks_for(self, pair: RowPair) -> list[FieldCheck]:
        """Check a file's rows against the wheels, or without them against the diff."""
        if self._wheels:
            return [
                check
                for side in (Side if pair.old is not pair.new else [Side.NEW])
                if (row := pair.row(side)) and not layout.is_own_file(row.path, "RECORD")
                for check in against_files.check_against_file(
                    row, self._wheels.side(side), f"the {side} {self._wheels.kind}"
                )
            ]
        found = self._checks_by_hunks(pair)
        if any(check.verdict is Verdict.CONTRADICTED for check in found):
            return found
        return [*found, *filter(None, map(self._inconsistent.get, _lines_of(pair)))]

    def contradictions(self) -> Iterator[tuple[FieldCheck, RowPair]]:
        """Without the wheels, only rows that have a section or contradict another need a look."""
        if self._wheels:
            suspects = self._pairing.pairs
        else:
            lines = self.false_lines
            suspects = (
                [pair for pair in self._pairing.pairs if _lines_of(pair) & lines] if lines else []
            )
        for pair in suspects:
            found = self.checks_for(pair)
            yield from ((p, pair) for p in found if p.verdict is Verdict.CONTRADICTED)

    @lazy
    def false_lines(self) -> set[int]:
        """The rows that the diff alone contradicts."""
        return (
            {*self._inconsistent, *self._contradicted_lines()} if self._pairing.records else set()
        )

    def _contradicted_lines(self) -> Iterator[int]:
        agreeing = self._pairing.memo[Topic.AGREEING_ROWS]
        for section in self._pairing.changeset.sections:
            rows = self._pairing.rows_of(section)
            claims = (
                rows.old and rows.old.raw,
                rows.new and rows.new.raw,
                self._pairing.is_repeated(section),
            )
            if agreeing.get(section.revision) != claims:
                found = self._checks_of(section)
                lines = [check.row.line for check in found if check.verdict is Verdict.CONTRADICTED]
                agreeing[section.revision] = None if lines else claims
                yield from lines

    def _checks_by_hunks(self, pair: RowPair) -> list[FieldCheck]:
        found = (
            check
            for section in self._pairing.sections_for(pair)
            for check in self._checks_of(section)
        )
        return [check for check in found if check.row in (pair.old, pair.new)]

    def _checks_of(self, section: Section) -> list[FieldCheck]:
        if section.start not in self._checks:
            rows = self._pairing.rows_of(section)
            provable = (
                (rows.old or rows.new)
                and not self._pairing.is_repeated(section)
                and not self._pairing.record_of(section)
            )
            found = (
                against_hunks.check_against_hunks(self._pairing.text, rows, section)
                if provable
                else []
            )
            self._checks[section.start] = found
        return self._checks[section.start]

    @lazy
    def _inconsistent(self) -> dict[int, FieldCheck]:
        found: dict[int, FieldCheck] = {}
        for record in self._pairing.records:
            found |= record.inconsistencies
        return found


def _lines_of(pair: RowPair) -> set[int]:
    return {row.line for row in (pair.old, pair.new) if row}
