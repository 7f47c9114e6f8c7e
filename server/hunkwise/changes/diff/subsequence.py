"""Finds a long common subsequence of two sequences, in time that grows only with their length.

It is a longest one wherever a table of both is small, once the items that only one has are gone.
Larger inputs are cut into such tables.
"""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, count, pairwise, repeat
from operator import ne
from typing import NamedTuple

Items = Sequence[Hashable]
Checkpoint = Callable[[], None]
"""Called between the steps of the work, which it may abandon by raising."""

_LARGEST_TABLE = 1 << 25
"""In bits, of which each pair of items takes one."""
_PIECE = 2048
"""How many items of both sides together go into a table, where there is a choice."""
_DEEPEST = 3
_PROBES, _RUN = 32, 32
"""How many runs of items are looked for where few items are unique, and how long each is."""
_FARTHEST_SKIP = 1 << 17
_BATCH = 1 << 14


class Marks(NamedTuple):
    """For each item of each side, 0 if it is in the subsequence and 1 if it is not."""

    old: bytearray
    new: bytearray

    @classmethod
    def all_of(cls, old: Items, new: Items) -> Marks:
        return cls(bytearray(b"\1") * len(old), bytearray(b"\1") * len(new))

    @property
    def changes(self) -> int:
        return self.old.count(1) + self.new.count(1)

    def extend(self, more: Marks) -> None:
        self.old.extend(more.old)
        self.new.extend(more.new)


def unmatched(old: Items, new: Items, checkpoint: Checkpoint, depth: int = 0) -> Marks:
    checkpoint()
    return _between_ends(old, new, partial(_among_shared, checkpoint=checkpoint, depth=depth))


def _between_ends(old: Items, new: Items, solve: Callable[[Items, Items], Marks]) -> Marks:
    """Match the items that both sides start and end with, and `solve` what lies between."""
    shorter = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), shorter)
    tail = min(
        shorter - head, next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    )
    middle = solve(old[head : len(old) - tail], new[head : len(new) - tail])
    return Marks(*(bytearray(head) + marks + bytes(tail) for marks in middle))


def _among_shared(old: Items, new: Items, checkpoint: Checkpoint, depth: int) -> Marks:
    """Set aside the items that only one side has, which in most edits is nearly all the change."""
    kept_new = bytes(map(set(old).__contains__, new))
    if not (after := list(compress(new, kept_new))):
        return Marks.all_of(old, new)
    kept_old = bytes(map(set(after).__contains__, old))
    kept, before = (kept_old, kept_new), list(compress(old, kept_old))
    checkpoint()
    if before == after:
        return Marks(*(bytearray(flags).translate(b"\1".ljust(256, b"\0")) for flags in kept))
    if len(before) * len(after) <= _LARGEST_TABLE:
        found = _between_ends(before, after, _by_table)
    else:
        found = _in_pieces(before, after, checkpoint, depth)
    return Marks(*map(_spread, found, kept))


def _spread(marks: bytearray, kept: bytes) -> bytearray:
    """Put the items that were set aside back among the marks."""
    runs, at = [], 0
    for size in map(len, kept.split(b"\0")):
        runs.append(marks[at : at + size])
        at += size
    return bytearray(b"\1").join(runs)


def _by_table(old: Items, new: Items) -> Marks:
    """Find a longest subsequence, with each row of the usual table as the bits of one integer.

    A bit is 0 where its old item makes the subsequence longer (Hyyrö's bit-parallel method).
    """
    if len(old) > len(new):
        return Marks(*reversed(_by_table(new, old)))
    places: dict[Hashable, int] = {}
    for at, item in enumerate(old):
        places[item] = places.get(item, 0) | 1 << at
    row = ones = (1 << len(old)) - 1
    rows = [row]
    for bits in map(places.get, new, repeat(0)):
        if matches := row & bits:
            row = (row + matches | row ^ matches) & ones
        rows.append(row)
    removed, added = marks = Marks.all_of(old, new)
    a, b = len(old), len(new)
    while a and b:
        if rows[b] >> a - 1 & 1:
            a -= 1
        elif not rows[b - 1] >> a - 1 & 1:
            b -= 1
        else:
            while a and b and old[a - 1] == new[b - 1]:
                a, b = a - 1, b - 1
                removed[a] = added[b] = 0
    return marks


def _in_pieces(old: Items, new: Items, checkpoint: Checkpoint, depth: int) -> Marks:
    """Cut at anchors. Moved lines can be bad ones, so lopsided pieces get a second opinion."""
    if depth == _DEEPEST or not (anchors := _anchors(old, new, checkpoint)):
        return _by_windows(old, new, checkpoint)
    marks, forced = Marks(bytearray(), bytearray()), 0
    for (a, b), (a_end, b_end) in pairwise(_cuts([*anchors, (len(old), len(new))])):
        marks.extend(unmatched(old[a:a_end], new[b:b_end], checkpoint, depth + 1))
        forced += abs((a_end - a) - (b_end - b))
    if forced <= abs(len(old) - len(new)) + _PIECE // 2:
        return marks
    return min(marks, _by_windows(old, new, checkpoint), key=lambda each: each.changes)


def _cuts(anchors: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Keep only enough anchors to make small pieces, since a table does better than they do."""
    yield (last := (0, 0))
    for anchor, following in pairwise(anchors):
        if sum(following) - sum(last) > _PIECE:
            yield (last := anchor)
    yield anchors[-1]


def _anchors(old: Items, new: Items, checkpoint: Checkpoint) -> list[tuple[int, int]]:
    """Pair places, in order, by items that each side has once; or if few are, by runs of items."""
    old_places, new_places = _unique_places(old), _unique_places(new)
    pairs = [(at, new_places[item]) for item, at in old_places.items() if item in new_places]
    if len(pairs) < min(len(old), len(new)) // _RUN:
        pairs = sorted(dict([*pairs, *_unique_runs(old, new, checkpoint)]).items())
    return _longest_rising(pairs, checkpoint)


def _unique_runs(old: Items, new: Items, checkpoint: Checkpoint) -> Iterator[tuple[int, int]]:
    """Search with each item as a character. Two may share one, since an anchor is only a cut."""
    numbered = enumerate(dict.fromkeys(chain(old, new)))
    letters = {item: chr(number % sys.maxunicode) for number, item in numbered}
    before, after = ("".join(map(letters.__getitem__, items)) for items in (old, new))
    for at in range(0, len(old) - _RUN, len(old) // _PROBES + 1):
        checkpoint()
        place = after.find(run := before[at : at + _RUN])
        if place >= 0 and after.find(run, place + 1) < 0 and before.count(run) == 1:
            yield at, place


def _unique_places(items: Items) -> dict[Hashable, int]:
    counts = Counter(items)
    if 1 not in counts.values():
        return {}
    return {item: at for at, item in enumerate(items) if counts[item] == 1}


def _longest_rising(pairs: list[tuple[int, int]], checkpoint: Checkpoint) -> list[tuple[int, int]]:
    """Choose the most pairs whose second places rise too, by patience sorting."""
    tops: list[int] = []
    piles = []
    for index, (_, place) in enumerate(pairs):
        if not index % _BATCH:
            checkpoint()
        piles.append(pile := bisect_left(tops, place))
        tops[pile : pile + 1] = (place,)
    chosen: list[tuple[int, int]] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(tops) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


def _by_windows(old: Items, new: Items, checkpoint: Checkpoint) -> Marks:
    """Move a table along both sides, and keep most of what it finds each time."""
    marks = Marks(bytearray(), bytearray())
    while True:
        checkpoint()
        a, b = len(marks.old), len(marks.new)
        old_left, new_left = len(old) - a, len(new) - b
        if old_left * new_left <= _LARGEST_TABLE // 8:
            marks.extend(_by_table(old[a:], new[b:]))
            return marks
        width = 2 * _PIECE * old_left // (old_left + new_left)
        width = min(max(width, _PIECE // 2), 3 * _PIECE // 2)
        found = _by_table(old[a : a + width], new[b : b + 2 * _PIECE - width])
        marks.extend(_start_of(found) or _skip(old, new, a, b, found))


def _start_of(marks: Marks) -> Marks | None:
    """Cut both sides after one match, short of the table's far edge. None if there is no match."""
    matches = marks.old.count(0)
    if not matches:
        return None
    kept = matches - matches // 4
    a, b = (len(side) - len(side.split(b"\0", kept)[-1]) for side in marks)
    # Where the matches end early, what follows them goes too, so that each step is a long one.
    if a + b < _PIECE // 4:
        a, b = (max(side.rindex(0) + 1, len(side) // 2) for side in marks)
    return Marks(marks.old[:a], marks.new[:b])


def _skip(old: Items, new: Items, a: int, b: int, table: Marks) -> Marks:
    """Get past a table with no match, on the side that sooner reaches the other's next item."""
    in_old, in_new = _distance(old, a, new[b]), _distance(new, b, old[a])
    if min(in_old, in_new) == _FARTHEST_SKIP or min(in_old, in_new) < _PIECE // 2:
        return table
    if in_old <= in_new:
        return Marks.all_of(range(in_old), ())
    return Marks.all_of((), range(in_new))


def _distance(items: Items, start: int, wanted: Hashable) -> int:
    try:
        return items.index(wanted, start, start + _FARTHEST_SKIP) - start
    except ValueError:
        return _FARTHEST_SKIP
