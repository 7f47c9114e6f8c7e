"""New files as moves and copies with edits. This is only how they are shown: statuses stay."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from hunkwise.changes.diff import comparison
from hunkwise.changes.diff.similarity import Likeness, likenesses, may_come_from
from hunkwise.changes.model import FileChange
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, Progress, no_progress
from hunkwise.syntax.model import Status

_UNPAIRED = (Status.ADDED, Status.COPIED, Status.REMOVED)

_lock = threading.Lock()
_found: WeakKeyDictionary[Archive, WeakKeyDictionary[Archive, _Renames]] = WeakKeyDictionary()


class _Renames:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.by_path: dict[str | None, FileChange] | None = None
        """By each new file's path, and by the path of the removed file that it replaces."""


def paired(
    pair: FilePair, change: FileChange, progress: Progress = no_progress
) -> FileChange | None:
    """Find the move or copy that a new or removed file is a part of. Raises `SourceError`."""
    if change.status not in _UNPAIRED:
        return None
    with _lock:
        renames = _found.setdefault(pair.old, WeakKeyDictionary()).setdefault(pair.new, _Renames())
    with renames.lock:
        if renames.by_path is None:
            renames.by_path = dict(_find(pair, progress))
    return renames.by_path.get(change.path)


def with_renames(
    pair: FilePair, changes: Iterable[FileChange], progress: Progress = no_progress
) -> Iterator[FileChange]:
    """Turn new files into moves and copies, and drop the removals that the moves stand for."""
    for change in changes:
        found = paired(pair, change, progress)
        if not found or change.status is not Status.REMOVED:
            yield found or change


def _find(pair: FilePair, progress: Progress) -> Iterator[tuple[str | None, FileChange]]:
    changes = {c.path or "": c for c in comparison.changed_files(pair, progress)}
    removed = {path for path, change in changes.items() if change.status is Status.REMOVED}
    found, fresh = [], []
    for path, change in changes.items():
        if change.status is Status.COPIED and _is_copy_of_old_file(pair, change):
            found.append(Likeness(path, change.old_path or "", 0, 0))
        elif change.status in (Status.ADDED, Status.COPIED):
            fresh.append(path)
    found += likenesses(pair, fresh, removed, progress)
    # Of the files that come from one removed file, the closest is the move.
    for path, source, added, dropped in sorted(found, key=lambda each: each.added + each.removed):
        change = changes[path]._replace(
            status=Status.RENAMED if source in removed else Status.COPIED,
            old_path=source,
            old_size=pair.old.size(source),
            old_hash=pair.old.hash(source),
            old_mode=pair.old.mode(source),
            counted=(added, dropped),
        )
        yield path, change
        if source in removed:
            removed.remove(source)
            yield source, change


def _is_copy_of_old_file(pair: FilePair, change: FileChange) -> bool:
    """A copy may also be of a file's new version, which no patch can start from."""
    source = change.old_path or ""
    is_there = pair.old.size(source) == change.new_size and pair.old.hash(source) == change.new_hash
    return is_there and may_come_from(change.path or "", source)
