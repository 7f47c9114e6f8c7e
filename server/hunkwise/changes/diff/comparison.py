"""The files that differ between two wheels, judged by their bytes and nothing else."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.diff.moves import with_moves
from hunkwise.changes.model import FileChange
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import CHUNK, Files, Progress, no_progress, read_if_present
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import Hash, hash_of
from hunkwise.syntax.model import Side, Status


def compare(wheels: FilePair, progress: Progress = no_progress) -> list[FileChange]:
    """The changed files, with moves and copies found. `.dist-info` comes last."""
    files = list(pair_files(wheels, progress))
    changed = [file for file in files if not is_same(file)]
    # Only an unchanged file of an added one's size can be what that was copied from.
    sizes = {file.new_size for file in changed if file.status is Status.ADDED}
    sources = (file.path for file in files if is_same(file) and file.new_size in sizes)
    return with_moves(changed, {wheels.new.hash(path): path for path in sources if path})


def is_same(file: FileChange) -> bool:
    return file.status is Status.MODIFIED and file.old_hash == file.new_hash


def pair_files(wheels: FilePair, progress: Progress = no_progress) -> Iterator[FileChange]:
    """Every file, paired through the `.dist-info` rename. One stored alike has no hashes."""
    old, new = _by_key(wheels.old), _by_key(wheels.new)
    keys = sorted(old | new, key=lambda key: (key.startswith("\0"), key))
    for done, key in enumerate(keys):
        progress("Comparing files", done, len(keys))
        yield _paired(wheels, old.get(key), new.get(key))


def contents(wheels: FilePair, change: FileChange) -> tuple[bytes, bytes]:
    """Both versions of a file; empty where it does not exist."""
    old, new = (read_if_present(wheels.side(side), change.side_path(side)) for side in Side)
    return old or b"", new or b""


def _paired(wheels: FilePair, old: str | None, new: str | None) -> FileChange:
    old_size = wheels.old.size(old) if old else None
    new_size = wheels.new.size(new) if new else None
    status = Status.MODIFIED if old and new else Status.ADDED if new else Status.REMOVED
    file = FileChange(new or old, old, status, old_size, new_size)
    if (
        old
        and new
        and old_size == new_size
        and wheels.old.fingerprint(old) == wheels.new.fingerprint(new)
    ):
        return file
    return file._replace(
        old_hash=_hash(wheels.old, old) if old else None,
        new_hash=_hash(wheels.new, new) if new else None,
    )


def _hash(files: Files, path: str) -> Hash:
    """A small file is read whole, since its diff will be wanted next."""
    return hash_of(files.read(path)) if (files.size(path) or 0) < CHUNK else files.hash(path)


def _by_key(files: Files) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for path in files.paths():
        if keyed.setdefault(layout.without_version(path), path) != path:
            keyed[path] = path
    return keyed
