"""Moves and copies: the hash of a non-empty file that appears under a new path."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from hunkwise.changes.model import FileChange
from hunkwise.syntax.hashes import Hash
from hunkwise.syntax.model import Status


def with_moves(changes: list[FileChange], unchanged: Mapping[Hash, str]) -> list[FileChange]:
    """Turn added files into moves and copies. A move takes the place of its removed file.

    A removed file stays in the list if it has a section, or if a section shows the move as a new
    file and so leaves the removal out.
    """
    sources = dict(unchanged)
    removed: dict[tuple[Hash, str | None], list[FileChange]] = {}
    for change in reversed(changes):
        if change.old_hash and change.old_path:
            sources[change.old_hash] = change.old_path
            if change.status is Status.REMOVED:
                removed.setdefault((change.old_hash, _name(change)), []).append(change)
                removed.setdefault((change.old_hash, None), []).append(change)
        if change.status is Status.MODIFIED and change.new_hash and change.path:
            sources.setdefault(change.new_hash, change.path)

    added = [change for change in changes if change.status is Status.ADDED and change.new_size]
    moved: dict[str | None, str | None] = {}
    taken: set[str | None] = set()
    for by_name in (True, False):  # Among files with one content, keep names together.
        for change in added:
            if change.new_hash and change.path not in moved:
                candidates = removed.get((change.new_hash, _name(change) if by_name else None), [])
                while candidates and candidates[-1].path in taken:
                    candidates.pop()
                if candidates:
                    moved[change.path] = candidates[-1].path
                    taken.add(candidates[-1].path)

    taken -= {moved.get(change.path) for change in added if change.shown}
    modes = {change.old_path: change.old_mode for change in changes if change.old_path}
    result = []
    for change in changes:
        if change.status is Status.ADDED and change.new_size and change.new_hash in sources:
            assert change.new_hash
            origin = moved.get(change.path)
            change = change._replace(
                status=Status.RENAMED if change.path in moved else Status.COPIED,
                old_path=origin or sources[change.new_hash],
                old_size=change.new_size,
                old_hash=change.new_hash,
                old_mode=modes.get(origin or ""),
            )
        if change.status is not Status.REMOVED or change.path not in taken or change.shown:
            result.append(change)
    return result


def _name(change: FileChange) -> str:
    return posixpath.basename(change.path or "")
