"""What could not be told of a change, in words, so that no silence passes for an all-clear."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hunkwise.changes.changeset import Changes
from hunkwise.changes.signals import release
from hunkwise.sources.evidence import Unavailable
from hunkwise.wording import clip, count, escape_unprintable

if TYPE_CHECKING:
    from hunkwise.changes.analysis import Analysis

_STILL_READING = "The Python is still being read, so what it does is not yet listed"


def unknowns(analysis: Analysis, changesets: list[Changes], of_code: bool = True) -> Iterator[str]:
    for changes in changesets:
        yield from _of_wheels(changes)
        yield from release.unknowns(changes)
        yield from analysis.behaviour(changes).unknowns if of_code else [_STILL_READING]
        yield from (unknown for lock in analysis.locks_in(changes) for unknown in lock.unknowns)
    if unread := sum(len(gap.lines) for gap in analysis.account.gaps):
        yield f"Not read: {count(unread, 'line')} outside the files' sections"
    if mentions := analysis.document.mentions:
        first = escape_unprintable(clip(mentions[0][1]))
        yield f"The diff names {count(len(mentions), 'more file')} without content, such as {first}"


def _of_wheels(changes: Changes) -> Iterator[str]:
    if not (changes.account and changes.leads):
        return
    kind = changes.account.pair.kind
    if isinstance(damage := changes.account.left_out(), Unavailable):
        yield f"The {kind}s could not be compared in full: {damage.message}"
    yield from (f"In the {side} {kind}: {fault.message}" for side, fault in changes.account.faults)
