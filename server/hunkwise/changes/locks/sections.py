"""Reads each lock file of a changeset, from the whole files where git or the tree has them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from hunkwise.changes.apply.strip_level import target_paths
from hunkwise.changes.changeset import Changes
from hunkwise.changes.locks.model import LockDiff
from hunkwise.changes.locks.reading import is_moved, read_lock
from hunkwise.changes.memo import Topic
from hunkwise.changes.model import Verdict
from hunkwise.settings import Limits
from hunkwise.sources.files import SourceError, has_file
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
        data = (
            _from_git(changes, section)
            or _from_tree(analysis, section)
            or _only_moved(analysis, changes, section)
        )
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


def _only_moved(
    analysis: Analysis, changes: Changes, section: Section
) -> tuple[bytes, bytes] | None:
    """Take a file that is moved as it is, and so has no blob ids, from a tree that has the move."""
    if section.hunks or not is_moved(section):
        return None
    tree = analysis.evidence.tree
    old, new = target_paths(section, analysis.strip)
    try:
        files = tree.files if tree else changes.git and changes.git.work_tree
        if not files or not old or not new or not has_file(files, new):
            return None
        data = files.read(new)
        if has_file(files, old) and files.read(old) != data:
            return None
    except SourceError:
        return None
    # If another section has that name too, the tree's file may be the one before the move.
    others = (each for each in analysis.document.sections if each.start != section.start)
    is_reused = any(section.path in (each.old_path, each.new_path) for each in others)
    return None if is_reused else (data, data)
