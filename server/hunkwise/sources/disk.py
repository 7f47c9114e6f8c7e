"""Reading and replacing single files, safely."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO

from hunkwise.settings import Limits
from hunkwise.sources.files import CHUNK, SourceError, TooLarge, reason
from hunkwise.text import Text

Stamp = tuple[int, int, int, int]
"""Changes when a file does, even if its size and modification time are put back."""


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def stamp(path: Path) -> Stamp | None:
    try:
        return stamp_of(path.stat())
    except (OSError, ValueError):
        return None


def open_regular(path: Path) -> BinaryIO:
    """Open a file, and never a device or pipe, which could block or have effects."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise SourceError("it is not a regular file")
        return path.open("rb")
    except OSError as error:
        raise SourceError(reason(error)) from error


def read_file(path: Path, limits: Limits) -> bytes:
    with open_regular(path) as stream:
        size = os.fstat(stream.fileno()).st_size
        check_size(size, limits)
        try:
            return stream.read()
        except OSError as error:
            raise SourceError(reason(error)) from error


def read_stream(stream: BinaryIO, limits: Limits) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(CHUNK):
        chunks.append(chunk)
        size += len(chunk)
        if size > limits.document_size:
            raise TooLarge("The size in bytes is over", size, limits.document_size, "document-size")
    return b"".join(chunks)


def check_size(size: int, limits: Limits) -> None:
    if size > limits.document_size:
        raise TooLarge("The size in bytes is", size, limits.document_size, "document-size")


def check_text(text: Text, limits: Limits) -> int:
    """Hold a text to the limits, and give its size. For one in memory, characters will do."""
    size = sum(map(len, text.lines)) + len(text) - 1
    check_size(size, limits)
    longest = max(map(len, text.lines)) if size > limits.line_length else 0
    if longest > limits.line_length:
        raise TooLarge("The longest line's length is", longest, limits.line_length, "line-length")
    return size


def set_executable(path: Path, executable: bool) -> None:
    """Let whoever may read a regular file run it, or nobody."""
    try:
        if not stat.S_ISREG(mode := path.lstat().st_mode):
            raise SourceError("it is not a regular file")
        path.chmod(stat.S_IMODE(mode | (mode & 0o444) >> 2 if executable else mode & ~0o111))
    except OSError as error:
        raise SourceError(f"Could not change the mode of {path.name}: {reason(error)}") from error


def replace_file(path: Path, data: bytes | IO[bytes], mode: int | None = None) -> None:
    """Write a whole file or nothing. A symbolic link stays one.

    With no `mode`, a file that exists keeps its mode, owner and hard links, and must be writable.
    """
    if path.exists() and not path.is_file():
        raise SourceError(f"cannot write {path}: it is not a regular file")
    path = path.resolve()
    try:
        if mode is None and path.exists():
            _rewrite(path, data)
        else:
            with replacing(path, mode) as stream:
                _write(stream, data)
    except OSError as error:
        raise SourceError(f"cannot write {path}: {reason(error)}") from error


def _rewrite(path: Path, data: bytes | IO[bytes]) -> None:
    """Swap in a new file where that can pass for the old one, and else write in place."""
    status = path.stat()
    mode = stat.S_IMODE(status.st_mode)
    if not mode & 0o222 or not os.access(path, os.W_OK):
        raise SourceError(f"cannot write {path}: it is read-only")
    if status.st_nlink == 1:
        with suppress(PermissionError):
            with replacing(path, mode) as stream:
                own = os.fstat(stream.fileno())
                if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
                    os.fchown(stream.fileno(), status.st_uid, status.st_gid)
                _write(stream, data)
            return
    before = path.read_bytes()
    try:
        _overwrite(path, data)
    except BaseException:
        _overwrite(path, before)  # Its blocks are still the file's, so a full disk has room.
        raise


def _write(stream: BinaryIO, data: bytes | IO[bytes]) -> None:
    if isinstance(data, bytes):
        stream.write(data)
        return
    data.seek(0)
    while chunk := data.read(CHUNK):
        stream.write(chunk)


def _overwrite(path: Path, data: bytes | IO[bytes]) -> None:
    with path.open("r+b") as stream:
        _write(stream, data)
        stream.truncate()
        os.fsync(stream.fileno())


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """What is written takes the file's place only if the block succeeds. Raises `OSError`."""
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("xb") as stream:
            if mode is not None:
                temporary.chmod(mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
