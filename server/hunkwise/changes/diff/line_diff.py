"""Which lines differ between two files.

rapidfuzz finds a longest common subsequence in compiled code, which docs/performance.md compares
with difflib. Where it is not installed, difflib stands in.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, compress, count, pairwise
from operator import ne
from typing import NamedTuple

from hunkwise.text import split_lines

_LARGEST_TABLE = 400_000_000
"""rapidfuzz takes one bit for each pair of lines, so larger inputs are split first."""


class Block(NamedTuple):
    """Old lines that new lines replace. Either range may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def changed_blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Block]:
    shorter = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), shorter)
    tail = min(
        shorter - head, next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    )
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    removed, added = (bytearray(head) + b"\1" * len(middle) + bytes(tail + 1) for middle in middles)
    if all(middles):
        # Numbers, because rapidfuzz takes items with equal hashes for equal.
        numbers = dict(zip(chain(*middles), count()))
        before, after = (list(map(numbers.__getitem__, middle)) for middle in middles)
        for old_at, new_at, size in _matches(before, after, head, head):
            removed[old_at : old_at + size] = added[new_at : new_at + size] = bytes(size)
    _compact(old, removed)
    _compact(new, added)
    return list(_blocks(removed, added))


def count_changed_lines(old: str, new: str) -> tuple[int, int]:
    """Count the lines added and the lines removed."""
    blocks = changed_blocks(split_lines(old), split_lines(new))
    return (
        sum(block.new_end - block.new_start for block in blocks),
        sum(block.old_end - block.old_start for block in blocks),
    )


def _matches(
    old: list[int], new: list[int], old_at: int, new_at: int, *, anchor: bool = True
) -> Iterator[tuple[int, int, int]]:
    """Where runs of equal lines start in each file, and how long they are."""
    if not old or not new:
        return
    if old == new:
        yield old_at, new_at, len(old)
    elif len(old) * len(new) <= _LARGEST_TABLE:
        yield from ((old_at + a, new_at + b, size) for a, b, size in _library_matches(old, new))
    else:
        cuts = (_anchors(old, new) if anchor else []) or [(len(old) // 2, len(new) // 2)]
        for (a, b), (a_end, b_end) in pairwise([(0, 0), *cuts, (len(old), len(new))]):
            yield from _matches(old[a:a_end], new[b:b_end], old_at + a, new_at + b, anchor=False)


def _library_matches(old: list[int], new: list[int]) -> list[tuple[int, int, int]]:
    try:
        from rapidfuzz.distance import Indel
    except ImportError:
        from difflib import SequenceMatcher

        matcher = SequenceMatcher(None, old, new)
        return [(found.a, found.b, found.size) for found in matcher.get_matching_blocks()]
    return [
        (found.a, found.b, found.size) for found in Indel.editops(old, new).as_matching_blocks()
    ]


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The longest run, in order, of lines that each file has exactly once (patience diff)."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: at for at, item in enumerate(new) if new_counts[item] == old_counts[item] == 1}
    pairs = [(at, places[item]) for at, item in enumerate(old) if item in places]
    tops: list[int] = []
    previous = []
    for index, (_, new_at) in enumerate(pairs):
        pile = bisect_left(tops, new_at, key=lambda top: pairs[top][1])
        previous.append(tops[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [index]
    anchors = []
    index = tops[-1] if tops else -1
    while index >= 0:
        anchors.append(pairs[index])
        index = previous[index]
    return anchors[::-1]


def _compact(items: Sequence[Hashable], changed: bytearray) -> None:
    """Slide runs of changed lines over equal lines, up and then down, so that they join.

    The unchanged lines still read the same, and a new function no longer borrows its empty lines.
    """
    end = 0
    while (start := changed.find(1, end)) >= 0:
        end = changed.index(0, start)
        while start and items[start - 1] == items[end - 1]:
            changed[start - 1], changed[end - 1] = 1, 0
            start, end = changed.rfind(0, 0, start) + 1, end - 1
        while end < len(items) and items[start] == items[end]:
            changed[start], changed[end] = 0, 1
            start, end = start + 1, changed.index(0, end)


def _blocks(removed: bytearray, added: bytearray) -> Iterator[Block]:
    old = new = 0
    next_old, next_new = removed.find(1), added.find(1)
    while next_old >= 0 or next_new >= 0:
        equal = min(found - at for found, at in ((next_old, old), (next_new, new)) if found >= 0)
        old_start, new_start = old + equal, new + equal
        old, new = removed.index(0, old_start), added.index(0, new_start)
        yield Block(old_start, old, new_start, new)
        next_old = removed.find(1, old) if old > old_start else next_old
        next_new = added.find(1, new) if new > new_start else next_new
