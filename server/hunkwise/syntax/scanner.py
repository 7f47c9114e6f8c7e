"""Finds the titles, commits and sections of a diff. Whatever lies between them is prose.

The scanner keeps no state between items, so it can restart at any of them. That is what lets an
edit reuse the items before and after it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import count
from operator import attrgetter

from hunkwise.syntax import classic, commits, git, package, perforce
from hunkwise.syntax.model import Item, Section
from hunkwise.text import BLANK, Text

_START = attrgetter("start")
_revisions = count(1)
_LOOKAHEAD_LINES = 12
"""More than any reader looks past the start of the item that follows its own."""


def scan(text: Text, line: int = 0) -> Iterator[Item]:
    marks = text.marks
    while line < len(marks):
        item = None if marks[line] == BLANK else _read_item(text, line)
        if item:
            yield item.revised(next(_revisions)) if isinstance(item, Section) else item
        line = item.end if item else line + 1


def _read_item(text: Text, line: int) -> Item | None:
    mark = text.marks[line]
    if mark == " ":
        return None
    return (
        (git.read_section(text, line) if mark == "d" else None)
        or (classic.read_section(text, line) if mark in "dI=-*BACDM" else None)
        or (perforce.read_section(text, line) if mark == "=" else None)
        or commits.read_commit(text, line)
        or package.read_title(text, line)
        or classic.read_bare_hunks(text, line)
        or package.read_section(text, line)
    )


def rescan(
    items: tuple[Item, ...], text: Text, first: int, last: int, growth: int
) -> tuple[Item, ...]:
    """The items of `text`, given those from before lines `first` to `last` were replaced."""
    kept = max(0, bisect_right(items, first - _LOOKAHEAD_LINES, key=_START) - 2)
    fresh = list(items[:kept])
    for item in scan(text, items[kept].start if kept else 0):
        old_start = item.start - (growth if item.start > first else 0)
        index = bisect_left(items, old_start, key=_START)
        was = items[index] if index < len(items) and items[index].start == old_start else None
        is_untouched = was and (was.end < first or was.start > last + 1)
        fresh.append(_with_revision_of(was, item) if was and is_untouched else item)
        if was and old_start > last + 2:
            rest = items[index + 1 :]
            fresh += [old.shifted(growth) for old in rest] if growth else rest
            break
    return tuple(fresh)


def _with_revision_of(old: Item, fresh: Item) -> Item:
    """Keep what was worked out from a section that was only read again."""
    if not isinstance(old, Section) or not isinstance(fresh, Section):
        return fresh
    again = fresh.revised(old.revision)
    return again if again == old.shifted(fresh.start - old.start) else fresh
