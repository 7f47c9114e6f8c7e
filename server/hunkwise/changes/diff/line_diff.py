"""Which lines differ between two files."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hunkwise.changes.diff.subsequence import unmatched
from hunkwise.sources.files import Progress, no_progress
from hunkwise.text import split_lines

TASK = "Comparing lines"


class Block(NamedTuple):
    """Old lines that new lines replace. Either range may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def changed_blocks(
    old: Sequence[Hashable], new: Sequence[Hashable], *, progress: Progress = no_progress
) -> list[Block]:
    """Compare in about linear time. `progress` is called throughout, and may raise to stop it."""
    removed, added = unmatched(old, new, partial(progress, TASK, 0, 0))
    for items, changed in ((old, removed), (new, added)):
        progress(TASK, 0, 0)
        changed.append(0)
        _compact(items, changed)
    return list(_blocks(removed, added))


def count_changed_lines(old: str, new: str, progress: Progress = no_progress) -> tuple[int, int]:
    """Count the lines added and the lines removed."""
    removed, added = unmatched(split_lines(old), split_lines(new), partial(progress, TASK, 0, 0))
    return added.count(1), removed.count(1)


def _compact(items: Sequence[Hashable], changed: bytearray) -> None:
    """Slide runs of changed lines over equal lines, up and then down, so that they join.

    The unchanged lines still read the same, and a new function no longer borrows its empty lines.
    """
    end, steps_up = 0, 4 * len(items)  # A run that keeps growing must not cross the file each time.
    while (start := changed.find(1, end)) >= 0:
        end = changed.index(0, start)
        while start and steps_up and items[start - 1] == items[end - 1]:
            changed[start - 1], changed[end - 1] = 1, 0
            start, end = changed.rfind(0, 0, start) + 1, end - 1
            steps_up -= 1
        while end < len(items) and items[start] == items[end]:
            changed[start], changed[end] = 0, 1
            start, end = start + 1, changed.index(0, end)


def _blocks(removed: bytearray, added: bytearray) -> Iterator[Block]:
    old = new = 0
    next_old, next_new = removed.find(1), added.find(1)
    while next_old >= 0 or next_new >= 0:
        to_old, to_new = next_old - old, next_new - new
        equal = to_old if next_new < 0 or (next_old >= 0 and to_old < to_new) else to_new
        old_start, new_start = old + equal, new + equal
        old, new = removed.index(0, old_start), added.index(0, new_start)
        yield Block(old_start, old, new_start, new)
        next_old = removed.find(1, old) if old > old_start else next_old
        next_new = added.find(1, new) if new > new_start else next_new
