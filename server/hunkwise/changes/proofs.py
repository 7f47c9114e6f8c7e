"""What a diff proves about its RECORD rows with no other evidence.

A package diff may hide a file's CRLF line ends and its lack of a final newline. A row is
contradicted only when no such reading of the hunks fits it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from hunkwise.changes.model import Proof, Related, RowPair, Verdict
from hunkwise.changes.records import USUAL_CONTEXT, RecordDiff
from hunkwise.syntax.hashes import Hash, hash_of
from hunkwise.syntax.lines import HunkLine, hunk_lines
from hunkwise.syntax.model import Dialect, Section, Side
from hunkwise.syntax.record import Field, Row
from hunkwise.text import Text, to_bytes
from hunkwise.wording import count, plain, signed

HUNKS = "the hunks in this diff"
CONTENT = "the content in this diff"
OTHER_ROWS = "the other rows"


def prove_by_hunks(text: Text, pair: RowPair, section: Section) -> list[Proof]:
    if not section.sound or not section.regular or not section.hunks:
        return list(_by_stated_sizes(text, pair, section))
    lines = [line for hunk in section.hunks for line in hunk_lines(text, hunk)]
    if any("\ufffd" in line.text for line in lines if line.old is None or line.new is None):
        row = pair.new or pair.old
        cause = "the hunks have U+FFFD, which may stand for other bytes"
        proofs = list(_Reading(text, section, lines).prove(pair))
        holds = all(proof.verdict is Verdict.VERIFIED for proof in proofs)
        return proofs if holds or not row else [Proof(row, Field.SIZE, Verdict.UNCHECKED, cause)]
    return list(_Reading(text, section, lines).prove(pair))


def _by_stated_sizes(text: Text, pair: RowPair, section: Section) -> Iterator[Proof]:
    """A note about a binary or empty file has no content to prove, but may state sizes."""
    for row, size in ((pair.old, section.old_size), (pair.new, section.new_size)):
        if row and row.size is not None and size is not None and row.size != size:
            message = (
                f"Size is {row.size:,}, but the diff says {plain(row.path)} has {size:,} bytes"
            )
            related = (Related(text.line_span(section.start), "The file's section"),)
            yield Proof(row, Field.SIZE, Verdict.CONTRADICTED, HUNKS, message, related)


class _Reading:
    """The hunks of one file, and the ways in which they may stand for its bytes."""

    def __init__(self, text: Text, section: Section, lines: list[HunkLine]) -> None:
        self._text = text
        self._section = section
        self._lines = lines
        self._removed = to_bytes("".join(line.text for line in lines if line.new is None))
        self._added = to_bytes("".join(line.text for line in lines if line.old is None))
        self._related = (Related(text.line_span(section.start), "The file's hunks"),)

    def prove(self, pair: RowPair) -> Iterator[Proof]:
        whole = [side for side in Side if self._is_whole(side, pair)]
        for side in whole:
            if row := pair.row(side):
                yield from self._by_content(row, self._removed if side is Side.OLD else self._added)
        if not whole and pair.old and pair.new:
            yield from self._by_change(pair.old, pair.new)

    def _is_whole(self, side: Side, pair: RowPair) -> bool:
        """A file is here whole if the other side lacks it, or has it empty."""
        other = side.other
        other_row = pair.row(other)
        if self._section.side_path(other) is None:
            # `-0,0` also opens a hunk that has no context, at the top of a file that exists.
            return self._section.dialect is not Dialect.PACKAGE or not (
                other_row and other_row.size
            )
        empty = all(line.index_in(other) is None for line in self._lines)
        return empty and bool(other_row and other_row.size == 0)

    @property
    def _hides_line_ends(self) -> bool:
        """A document that was converted to CRLF no longer tells which files had it."""
        section = self._section
        converted = self._text.line_end(section.hunks[0].line) == "\r\n"
        in_view = any(line.text.endswith("\r\n") for line in self._lines)
        return (section.dialect is Dialect.PACKAGE or converted) and not in_view

    @property
    def _hides_final_newline(self) -> bool:
        section, marks = self._section, self._text.marks
        last = section.hunks[-1]
        body = marks[last.body : last.end]
        trailing = len(body) - len(body.rstrip(" \n"))
        reaches_end = trailing < USUAL_CONTEXT
        return section.dialect is Dialect.PACKAGE and reaches_end and "\\" not in body

    def _by_content(self, row: Row, data: bytes) -> Iterator[Proof]:
        readings = [data]
        if self._hides_line_ends:
            readings.append(data.replace(b"\n", b"\r\n"))
        if self._hides_final_newline:
            readings += [data[:-1], *(crlf[:-2] for crlf in readings[1:])]
        by_hash = [found for found in readings if row.hash and hash_of(found, row.hash) == row.hash]
        fitting = by_hash or [found for found in readings if len(found) == row.size] or readings
        name, note = plain(row.path), self._note()
        if row.hash:
            actual = hash_of(fitting[0], row.hash)
            message = f"Hash is {row.hash}, but {name} as this diff shows it has {actual}{note}"
            yield self._proof(row, Field.HASH, bool(by_hash), CONTENT, message, str(actual))
        if row.size is not None:
            size = len(fitting[0])
            message = f"Size is {row.size:,}, but {name} as this diff shows it has {size:,} bytes"
            yield self._proof(row, Field.SIZE, size == row.size, CONTENT, message + note, str(size))

    def _by_change(self, old: Row, new: Row) -> Iterator[Proof]:
        name = plain(new.path)
        if old.hash and old.hash == new.hash and self._changes_content():
            message = f"Hash is still {new.hash}, but the hunks of {name} change its content"
            yield self._proof(new, Field.HASH, False, HUNKS, message)
        elif old.size is not None and new.size is not None:
            growth = len(self._added) - len(self._removed)
            message = (
                f"Size is {new.size:,}, but the hunks of {name} change it by "
                f"{signed(growth)} from {old.size:,}, to {count(old.size + growth, 'byte')}"
            )
            holds = new.size - old.size - growth in self._hidden_growths()
            proof = self._proof(new, Field.SIZE, holds, HUNKS, message + self._note())
            related = (Related(old.field_span(Field.SIZE), "The old size"), *proof.related)
            yield proof._replace(related=related, actual=str(max(0, old.size + growth)))

    def _hidden_growths(self) -> set[int]:
        """By how many bytes the real change may differ from the visible one."""
        added, removed = self._added.count(b"\n"), self._removed.count(b"\n")
        crlf = [(0, 0), (1, 1)] if self._hides_line_ends else [(0, 0)]
        if self._hides_line_ends and not any(hunk.context for hunk in self._section.hunks):
            crlf += [(0, 1), (1, 0)]  # Every line changed, perhaps in its line end too.
        ends = (0, 1) if self._hides_final_newline else (0,)
        return {
            new_cr * added - old_cr * removed - new_cut * (1 + new_cr) + old_cut * (1 + old_cr)
            for (old_cr, new_cr), old_cut, new_cut in product(crlf, ends, ends)
        }

    def _changes_content(self) -> bool:
        old, new = (
            [line.text for line in self._lines if line.index_in(side) is not None] for side in Side
        )
        return old != new

    def _note(self) -> str:
        """Name a likely cause: empty context lines that have lost their space show it."""
        text = self._text
        if any("\n" in text.marks[hunk.body : hunk.end] for hunk in self._section.hunks):
            return ". This diff has lost trailing spaces, which may be the cause"
        return ""

    def _proof(
        self, row: Row, field: Field, holds: bool, against: str, why: str, actual: str | None = None
    ) -> Proof:
        return Proof(row, field, Verdict.of(holds), against, why, self._related, actual)


def prove_emptiness(row: Row) -> Iterator[Proof]:
    """The digest of no bytes has size 0, and size 0 has that digest."""
    if not row.hash or row.size is None:
        return
    empty = _empty(row.hash.pattern)
    if row.hash == empty and row.size:
        message = f"Size is {row.size:,}, but the hash is that of an empty file, whose size is 0"
    elif row.size == 0 and row.hash != empty:
        message = f"Size is 0, but the hash is not that of an empty file, {empty}"
    else:
        return
    related = (Related(row.field_span(Field.HASH), "The hash"),)
    yield Proof(row, Field.SIZE, Verdict.CONTRADICTED, "the row's own hash", message, related)


@lru_cache
def _empty(pattern: Hash) -> Hash:
    return hash_of(b"", pattern)


def prove_consistency(record: RecordDiff) -> dict[int, Proof]:
    """One hash has one size. The size that most rows give is believed; in a tie, the older."""
    by_hash: dict[Hash, list[Row]] = {}
    proofs = {}
    for row in {row.line: row for row in (*record.old_rows, *record.new_rows)}.values():
        if proof := next(prove_emptiness(row), None):
            proofs[row.line] = proof
        elif row.hash and row.size is not None:
            by_hash.setdefault(row.hash, []).append(row)
    for rows in by_hash.values():
        if len(rows) == 1:
            continue
        size = Counter(row.size for row in rows).most_common(1)[0][0]
        witness = next(row for row in rows if row.size == size)
        related = (Related(witness.field_span(Field.SIZE), "The same hash with another size"),)
        for row in rows:
            if row.size != size:
                message = (
                    f"Size is {row.size:,}, but line {witness.line + 1} gives {size:,} for the "
                    "same hash; one content has one size"
                )
                proofs[row.line] = Proof(
                    row, Field.SIZE, Verdict.CONTRADICTED, OTHER_ROWS, message, related
                )
    return proofs
