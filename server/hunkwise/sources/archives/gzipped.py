"""Unpacks gzipped members, but only those that hold nothing beside their content."""

from __future__ import annotations

import hashlib
import posixpath
import struct
import threading
import zlib
from collections.abc import Callable, Iterator
from itertools import chain

from hunkwise.settings import Limits
from hunkwise.sources.files import CHUNK, SourceError, TooLarge, head_of

_HEADER, _TRAILER = 10, 8
_IS_TEXT, _HAS_NAME = 1, 8
_EFFORTS = (0, 2, 4)
_SYSTEMS = (*range(20), 255)
_LEVELS = (9, 6, 1, 2, 3, 4, 5, 7, 8, 0)


def body_digest(path: str, chunks: Iterator[bytes]) -> bytes:
    """Hash all of a gzip file but its header."""
    state = hashlib.sha256(_body_of(path, head_of(chunks)))
    for chunk in chunks:
        state.update(chunk)
    return state.digest()


def _body_of(path: str, data: bytes) -> bytes:
    """Give what follows an ordinary header: one with a time, and at most the file's own name."""
    if len(data) < _HEADER + _TRAILER or not data.startswith(b"\x1f\x8b\x08"):
        raise SourceError("it is not a gzip file")
    flags, body = data[3], data[_HEADER:]
    if flags & ~(_IS_TEXT | _HAS_NAME) or data[8] not in _EFFORTS or data[9] not in _SYSTEMS:
        raise SourceError("its gzip header has unusual fields")
    if flags & _HAS_NAME:
        name, _, body = body.partition(b"\0")
        own = posixpath.basename(path)
        if not {name.decode("latin-1"), name.decode(errors="replace")} & {own, own[:-3]}:
            raise SourceError("its gzip header names another file")
    return body


def is_packed_by_zlib(digest: bytes, content: Callable[[], Iterator[bytes]]) -> bool:
    """Tell whether the content alone explains a body. Other ways to pack it can carry a message."""
    for level in _LEVELS:
        packer = zlib.compressobj(level, wbits=-zlib.MAX_WBITS)
        state, checksum, size = hashlib.sha256(), 0, 0
        for chunk in content():
            state.update(packer.compress(chunk))
            checksum, size = zlib.crc32(chunk, checksum), size + len(chunk)
        flushed = packer.copy()  # Python flushes a text file before it closes it.
        for end in (packer.flush(), flushed.flush(zlib.Z_SYNC_FLUSH) + flushed.flush()):
            whole = state.copy()
            whole.update(end + struct.pack("<LL", checksum, size % (1 << 32)))
            if whole.digest() == digest:
                return True
    return False


class Unpacker:
    """Holds one archive's gzipped members to its limits. `expanded` is its members' own size."""

    def __init__(self, limits: Limits, expanded: int) -> None:
        self._limits = limits
        self._expanded = expanded
        self._sizes: dict[str, int] = {}
        self._lock = threading.Lock()

    def content(self, path: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
        _body_of(path, head := head_of(chunks))
        state, size = zlib.decompressobj(16 + zlib.MAX_WBITS), 0
        for packed in chain([head], chunks):
            while packed and not state.eof:
                try:
                    chunk = state.decompress(packed, CHUNK)
                except zlib.error as error:
                    raise SourceError("its gzip data is damaged") from error
                size, packed = size + len(chunk), state.unconsumed_tail
                self._count(path, size)
                yield chunk
            if packed or state.unused_data:
                raise SourceError("other bytes follow its gzip data")
        if not state.eof:
            raise SourceError("its gzip data is cut short")

    def _count(self, path: str, size: int) -> None:
        limits = self._limits
        with self._lock:
            growth = max(0, size - self._sizes.get(path, 0))
            if size > limits.document_size:
                what = "Its unpacked size in bytes is at least"
                raise TooLarge(what, size, limits.document_size, "document-size")
            if self._expanded + growth > limits.expanded_size:
                what = "With gzipped members, the expanded size in bytes is at least"
                raise TooLarge(what, self._expanded + growth, limits.expanded_size, "expanded-size")
            self._expanded += growth
            self._sizes[path] = self._sizes.get(path, 0) + growth
