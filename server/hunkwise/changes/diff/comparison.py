"""Finds the files that differ between two wheels, by their bytes and modes and nothing else."""

from __future__ import annotations

import threading
from weakref import WeakKeyDictionary

from hunkwise.changes.diff.moves import with_moves
from hunkwise.changes.members import Member
from hunkwise.changes.model import FileChange
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, Progress, no_progress
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import Hash
from hunkwise.syntax.model import Status

_lock = threading.Lock()
_compared: WeakKeyDictionary[Archive, WeakKeyDictionary[Archive, _Comparison]] = WeakKeyDictionary()


class _Comparison:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.files: list[FileChange] = []
        self.changed: list[FileChange] | None = None


def changed_files(pair: FilePair, progress: Progress = no_progress) -> list[FileChange]:
    """List the changed files, with moves and copies found. `.dist-info` comes last."""
    return _compare(pair, progress).changed or []


def all_files(pair: FilePair, progress: Progress = no_progress) -> list[FileChange]:
    """List every file of both wheels. Files with identical compressed bytes are not hashed."""
    return _compare(pair, progress).files


def _compare(pair: FilePair, progress: Progress) -> _Comparison:
    """Compare two wheels once. If `progress` raises, the next call goes on from there."""
    with _lock:
        known = _compared.setdefault(pair.old, WeakKeyDictionary())
        comparison = known.setdefault(pair.new, _Comparison())
    with comparison.lock:
        if comparison.changed is None:
            paths = _paired_paths(pair)
            for old, new in paths[len(comparison.files) :]:
                progress("Comparing files", len(comparison.files), len(paths))
                comparison.files.append(_compare_file(pair, old, new))
            comparison.changed = _changed(pair, comparison.files)
    return comparison


def _changed(pair: FilePair, files: list[FileChange]) -> list[FileChange]:
    changed = [file for file in files if not file.same_bytes or file.changes_mode]
    # Only an unchanged file of an added one's size can be what that was copied from.
    sizes = {file.new_size for file in changed if file.status is Status.ADDED}
    sources = (file.path for file in files if file.same_bytes and file.new_size in sizes)
    return with_moves(changed, {pair.new.hash(path): path for path in sources if path})


def _paired_paths(pair: FilePair) -> list[tuple[str | None, str | None]]:
    """Pair members by name, through the `.dist-info` rename, or else by where they install."""
    old, new = _by_key(pair.old), _by_key(pair.new)
    gone = {layout.installed_path(old[key]): key for key in sorted(old.keys() - new.keys())}
    for key in sorted(new.keys() - old.keys()):
        if replaced := gone.pop(layout.installed_path(new[key]), None):
            old[key] = old.pop(replaced)
    keys = sorted(old | new, key=lambda key: (key.startswith("\0"), key))
    return [(old.get(key), new.get(key)) for key in keys]


def _by_key(files: Archive) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for path in files.paths():
        if keyed.setdefault(layout.without_version(path), path) != path:
            keyed[path] = path
    return keyed


def _compare_file(pair: FilePair, old: str | None, new: str | None) -> FileChange:
    status = Status.ADDED if new else Status.REMOVED
    if old and new:
        same_name = layout.without_version(old) == layout.without_version(new)
        status = Status.MODIFIED if same_name else Status.RENAMED
    file = FileChange(
        new or old,
        old,
        status,
        pair.old.size(old) if old else None,
        pair.new.size(new) if new else None,
        old_mode=old and pair.old.mode(old),
        new_mode=new and pair.new.mode(new),
    )
    if (
        status is Status.MODIFIED
        and file.old_size == file.new_size
        and pair.old.fingerprint(old or "") == pair.new.fingerprint(new or "")
    ):
        return file._replace(stored_alike=True)
    return file._replace(
        old_hash=_hash(pair.old, old) if old else None,
        new_hash=_hash(pair.new, new) if new else None,
    )


def _hash(files: Archive, path: str) -> Hash:
    member = Member.of(files, path)
    member.unpack()
    return member.hash
