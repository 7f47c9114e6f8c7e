"""How much of one commit or one release is proven, by the best evidence at hand."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes import contents, proofs
from hunkwise.changes.model import FileChange, Proof, RowPair, Verdict
from hunkwise.changes.pairing import Pairing
from hunkwise.changes.verifying import Verification, verify
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import WheelPair
from hunkwise.syntax import layout
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.record import Field


class Verdicts:
    def __init__(self, pairing: Pairing, wheels: WheelPair | None) -> None:
        self._pairing = pairing
        self._wheels = wheels
        self._proofs: dict[int, list[Proof]] = {}
        self._verifications: dict[int, Verification] = {}

    def of(self, change: FileChange) -> Verdict:
        """Whether the diff shows this file's change truly. A size alone does not prove that."""
        if self._wheels and change.section:
            return self.verification(change.section).verdict
        found = self.proofs_for(change.rows) if change.rows else []
        verdict = Verdict.weakest(proof.verdict for proof in found)
        hashed = any(proof.field is Field.HASH for proof in found)
        return verdict if verdict is Verdict.CONTRADICTED or hashed else Verdict.UNCHECKED

    def size_agrees(self, change: FileChange) -> bool:
        """Whether the hunks account for the size, though nothing proves the content."""
        found = self.proofs_for(change.rows) if change.rows and not self._wheels else []
        return {(p.field, p.verdict) for p in found} == {(Field.SIZE, Verdict.VERIFIED)}

    def verification(self, section: Section) -> Verification:
        if not self._wheels:
            return Verification(Verdict.UNCHECKED, reason="the wheels are not at hand")
        if section.start not in self._verifications:
            self._verifications[section.start] = verify(self._pairing.text, section, self._wheels)
        return self._verifications[section.start]

    def proofs_for(self, pair: RowPair) -> list[Proof]:
        """From the wheels where they are at hand, and otherwise from the diff alone."""
        if self._wheels:
            return [
                proof
                for side in (Side if pair.old is not pair.new else [Side.NEW])
                if (row := pair.row(side)) and not layout.is_own_file(row.path, "RECORD")
                for proof in contents.prove_by_file(
                    row, self._wheels.side(side), f"the {side} wheel"
                )
            ]
        found = self._proofs_by_hunks(pair)
        if any(proof.verdict is Verdict.CONTRADICTED for proof in found):
            return found
        return [*found, *filter(None, map(self._inconsistent.get, _lines_of(pair)))]

    def contradictions(self) -> Iterator[tuple[Proof, RowPair]]:
        """Without the wheels, only rows that have a section or contradict another need a look."""
        suspects = self._pairing.pairs
        if not self._wheels and self._pairing.records:
            lines = {*self._inconsistent, *self._contradicted_lines()}
            suspects = [pair for pair in suspects if lines and _lines_of(pair) & lines]
        for pair in suspects:
            found = self.proofs_for(pair)
            yield from ((p, pair) for p in found if p.verdict is Verdict.CONTRADICTED)

    def _contradicted_lines(self) -> Iterator[int]:
        for section in self._pairing.part.sections:
            rows = self._pairing.rows_of(section)
            claims = (
                rows.old and rows.old.raw,
                rows.new and rows.new.raw,
                self._pairing.is_repeated(section),
            )
            if section.memo.get("agrees with") != claims:
                found = self._proofs_of(section)
                lines = [proof.row.line for proof in found if proof.verdict is Verdict.CONTRADICTED]
                section.memo["agrees with"] = None if lines else claims
                yield from lines

    def _proofs_by_hunks(self, pair: RowPair) -> list[Proof]:
        found = (
            proof
            for section in self._pairing.sections_for(pair)
            for proof in self._proofs_of(section)
        )
        return [proof for proof in found if proof.row in (pair.old, pair.new)]

    def _proofs_of(self, section: Section) -> list[Proof]:
        if section.start not in self._proofs:
            rows = self._pairing.rows_of(section)
            provable = (
                (rows.old or rows.new)
                and not self._pairing.is_repeated(section)
                and not self._pairing.record_of(section)
            )
            found = proofs.prove_by_hunks(self._pairing.text, rows, section) if provable else []
            self._proofs[section.start] = found
        return self._proofs[section.start]

    @lazy
    def _inconsistent(self) -> dict[int, Proof]:
        found: dict[int, Proof] = {}
        for record in self._pairing.records:
            found |= record.inconsistencies
        return found


def _lines_of(pair: RowPair) -> set[int]:
    return {row.line for row in (pair.old, pair.new) if row}
