"""What rows prove about each other: one hash has one size, and only no bytes have size 0."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from hunkwise.changes.model import FieldCheck, Related, Verdict
from hunkwise.syntax.hashes import Hash, hash_of
from hunkwise.syntax.record import Field, Row


def check_consistency(rows: Collection[Row]) -> dict[int, FieldCheck]:
    """Contradictions, by line. The size that most rows give is believed; in a tie, the first."""
    by_hash: dict[Hash, list[Row]] = {}
    for row in rows:
        if row.hash and row.size is not None:
            by_hash.setdefault(row.hash, []).append(row)
    patterns = {found.algorithm: found for found in by_hash}
    empty = {hash_of(b"", found) for found in patterns.values()}
    empty |= {hash_of(b"", found) for found in by_hash if found.algorithm.startswith("shake")}
    checks = []
    for found, alike in by_hash.items():
        if found in empty:
            checks += [_not_empty(row) for row in alike if row.size]
        elif len(alike) > 1 or not alike[0].size:
            checks += [_empty(row, found) for row in alike if not row.size]
            checks += _odd_sizes([row for row in alike if row.size])
    return {check.row.line: check for check in checks}


def _not_empty(row: Row) -> FieldCheck:
    message = f"Size is {row.size:,}, but the hash is that of an empty file, whose size is 0"
    return _against_own_hash(row, message)


def _empty(row: Row, found: Hash) -> FieldCheck:
    message = f"Size is 0, but the hash is not that of an empty file, {hash_of(b'', found)}"
    return _against_own_hash(row, message)


def _against_own_hash(row: Row, message: str) -> FieldCheck:
    related = (Related(row.field_span(Field.HASH), "The hash"),)
    return FieldCheck(row, Field.SIZE, Verdict.CONTRADICTED, "the row's own hash", message, related)


def _odd_sizes(rows: list[Row]) -> list[FieldCheck]:
    if len({row.size for row in rows}) < 2:
        return []
    [(size, _)] = Counter(row.size for row in rows).most_common(1)
    witness = next(row for row in rows if row.size == size)
    related = (Related(witness.field_span(Field.SIZE), "The same hash with another size"),)
    reason = f"line {witness.line + 1} gives {size:,} for the same hash; one content has one size"
    return [
        FieldCheck(
            *(row, Field.SIZE, Verdict.CONTRADICTED, "the other rows"),
            message=f"Size is {row.size:,}, but {reason}",
            related=related,
        )
        for row in rows
        if row.size != size
    ]
