"""Reads a file at any offset, and keeps it open only while it does.

An open file cannot be replaced or deleted on Windows, so it would fail the user's next build. And a
bump of hundreds of packages would run out of descriptors.
"""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from hunkwise.sources import disk
from hunkwise.sources.files import SourceError, reason

_BLOCK = 1 << 16
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
"""It does not wait, should a pipe have taken the file's place."""


class ArchiveFile:
    """The file as it was when `stream` was opened. Safe to use from several threads."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self._path = path.absolute()
        status = os.fstat(stream.fileno())
        self._stamp = disk.stamp_of(status)
        self.size = status.st_size

    def read(self, offset: int, size: int) -> bytes:
        """Give fewer bytes only at the end. Raises `SourceError` once the file has changed."""
        index, start = divmod(offset, _BLOCK)
        if start + size <= _BLOCK:
            return _block(self, index)[start : start + size]
        return self.read_afresh(offset, size)

    def read_afresh(self, offset: int, size: int) -> bytes:
        try:
            with os.fdopen(os.open(self._path, _FLAGS), "rb") as stream:
                stream.seek(offset)
                data = stream.read(max(0, min(size, self.size - offset)))
                if disk.stamp_of(os.fstat(stream.fileno())) == self._stamp:
                    return data
        except OSError as error:
            if disk.stamp(self._path) == self._stamp:
                raise SourceError(f"{self._path.name}: {reason(error)}") from error
        raise SourceError(f"{self._path.name} has changed since it was opened")


@lru_cache(maxsize=32)
def _block(file: ArchiveFile, index: int) -> bytes:
    """Small members lie side by side, so one opening serves many."""
    return file.read_afresh(index * _BLOCK, _BLOCK)
