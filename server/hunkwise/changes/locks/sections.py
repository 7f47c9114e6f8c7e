"""Reads each lock file of a changeset, from the whole files where git or the tree has them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from hunkwise.changes.changeset import Changes
from hunkwise.changes.locks.model import LockDiff
from hunkwise.changes.locks.reading import read_lock
from hunkwise.changes.memo import Topic
from hunkwise.changes.model import Verdict
from hunkwise.settings import Limits
from hunkwise.sources.files import SourceError
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.rebuild import rebuild
from hunkwise.text import from_bytes

if TYPE_CHECKING:
    from hunkwise.changes.analysis import Analysis


def lock_diffs(
    analysis: Analysis, changes: Changes, sections: Iterable[Section], keeps_approvals: bool
) -> Iterator[LockDiff]:
    known = analysis.memo[Topic.LOCKS]
    limits = analysis.evidence.locks.limits if analysis.evidence.locks else Limits()
    for section in sections:
        data = _from_git(changes, section) or _from_tree(analysis, section)
        key = section.start, hash(data), limits, keeps_approvals
        if known.get(section.revision, (None,))[0] != key:
            whole = data and (from_bytes(data[0]), from_bytes(data[1]))
            lock = read_lock(analysis.text, section, whole, limits, keeps_approvals=keeps_approvals)
            known[section.revision] = key, lock
        if found := known[section.revision][1]:
            yield found


def _from_git(changes: Changes, section: Section) -> tuple[bytes, bytes] | None:
    if not changes.git or changes.git.verification(section).verdict is not Verdict.VERIFIED:
        return None
    old, new = changes.git.sides(changes.change_of(section))
    return (old.data, new.data) if old and new else None


def _from_tree(analysis: Analysis, section: Section) -> tuple[bytes, bytes] | None:
    """Take the tree's file where it is exactly one side, and could not be the other."""
    tree = analysis.evidence.tree
    if not tree or not section.hunks or not (path := analysis.path_in_tree(section)):
        return None
    try:
        data = tree.files.read(path)
    except SourceError:
        return None
    after, before = (rebuild(analysis.text, section, data, side, 0) for side in Side)
    if after is not None and before is None:
        return data, after
    return (before, data) if before is not None and after is None else None
