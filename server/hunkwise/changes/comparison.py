"""The files that differ between two wheels, judged by their bytes and nothing else."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.model import FileChange
from hunkwise.changes.moves import with_moves
from hunkwise.sources.evidence import WheelPair
from hunkwise.sources.files import Files, Progress, no_progress
from hunkwise.syntax import layout
from hunkwise.syntax.model import Status


def compare(wheels: WheelPair, progress: Progress = no_progress) -> list[FileChange]:
    """The changed files, with moves and copies found. `.dist-info` comes last."""
    files = list(pair_files(wheels, progress))
    unchanged = {
        file.new_hash: file.path for file in files if file.new_hash and file.path and is_same(file)
    }
    return with_moves([file for file in files if not is_same(file)], unchanged)


def is_same(file: FileChange) -> bool:
    return file.status is Status.MODIFIED and file.old_hash == file.new_hash


def pair_files(wheels: WheelPair, progress: Progress = no_progress) -> Iterator[FileChange]:
    """Every file, changed or not, paired through the `.dist-info` rename."""
    old, new = _by_key(wheels.old), _by_key(wheels.new)
    keys = sorted(old | new, key=lambda key: (key.startswith("\0"), key))
    for done, key in enumerate(keys):
        progress("Comparing files", done, len(keys))
        old_path, new_path = old.get(key), new.get(key)
        status = Status.MODIFIED if new_path else Status.REMOVED
        yield FileChange(
            new_path or old_path,
            old_path,
            status if old_path else Status.ADDED,
            wheels.old.size(old_path) if old_path else None,
            wheels.new.size(new_path) if new_path else None,
            wheels.old.hash(old_path) if old_path else None,
            wheels.new.hash(new_path) if new_path else None,
        )


def _by_key(files: Files) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for path in files.paths():
        if keyed.setdefault(layout.without_version(path), path) != path:
            keyed[path] = path
    return keyed
