"""Reads a compressed stream once from its start, and after that at any offset."""

from __future__ import annotations

import io
import threading
import zlib
from collections.abc import Callable, Iterator

from hunkwise.settings import Limits
from hunkwise.sources.archives.content_cache import contents
from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.zip import Damage, MemberReader
from hunkwise.sources.files import TooLarge

GZIP, BZIP2, XZ = b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0"

_BLOCK = 1 << 16
_INPUT = 1 << 14
_FIRST_STRIDE = 8
_MOST_CHECKPOINTS = 512
"""Each holds zlib's window and state, about 50 kB."""
_MOST_XZ_MEMORY = 128 << 20
_WITH_GZIP_HEADER = 16 + zlib.MAX_WBITS


class _Cursor:
    """A place in gzip data, before the block of this `index`."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._state = zlib.decompressobj(_WITH_GZIP_HEADER)
        self.index = self.offset = 0
        self.restart: int | None = None
        """How much came out before a second gzip stream, once one is reached."""

    def copy(self) -> _Cursor:
        other = _Cursor(self._read)
        other._state, other.index, other.offset = self._state.copy(), self.index, self.offset
        return other

    def next_block(self) -> bytes:
        """Inflate one block. Only the last is short."""
        block = b""
        while len(block) < _BLOCK:
            packed = self._read(self.offset)
            if self._state.eof:
                if not packed.startswith(GZIP):
                    break
                self._state = zlib.decompressobj(_WITH_GZIP_HEADER)
                if self.restart is None:
                    self.restart = self.index * _BLOCK + len(block)
            state = self._state
            try:
                part = state.decompress(packed, _BLOCK - len(block))
            except zlib.error as error:
                raise Damage("its gzip data is damaged") from error
            if not (packed or part or state.eof):
                raise Damage("its gzip data is cut short")
            self.offset += len(packed) - len(
                state.unused_data if state.eof else state.unconsumed_tail
            )
            block += part
        self.index += 1
        return block


class Compressed:
    """`scan` comes first, and leaves checkpoints from which `read` goes on.

    bzip2 and xz cannot go on from the middle, so they are packed again in memory, with gzip.
    `read` is safe to use from several threads. Both raise `Damage` or `OSError`.
    """

    def __init__(self, file: MemberReader, limits: Limits) -> None:
        self._file, self._limits = file, limits
        start = file.read(0, min(len(XZ), file.size))
        self.format = next(filter(start.startswith, (BZIP2, XZ)), GZIP)
        self._repacked = repacked = bytearray()
        self._read: Callable[[int], bytes] = (
            (lambda at: file.read(at, min(_INPUT, file.size - at)))
            if self.format == GZIP
            else (lambda at: bytes(repacked[at : at + _INPUT]))
        )
        self._cursor = _Cursor(self._read)
        self._checkpoints: list[_Cursor] = []
        self._stride = _FIRST_STRIDE
        self._lock = threading.Lock()
        self._identity = object()
        self._end = 0

    def scan(self) -> Iterator[bytes]:
        if self.format != GZIP:
            yield from self._repack()
        while True:
            self._keep_checkpoint()
            block = self._cursor.next_block()
            if self.format == GZIP:
                self._end = self._cursor.offset
                yield block
            if len(block) < _BLOCK:
                return

    def flaws(self, needed: int) -> Iterator[Flaw]:
        """Judge a finished scan, of which the first `needed` bytes hold the members."""
        if (restart := self._cursor.restart) is not None and restart < needed:
            yield Flaw(
                "The file is several gzip streams; pip reads them all, uv stops after {} bytes",
                restart,
                ambiguous=True,
            )
        size = self._file.size
        rest = (
            self._file.read(at, min(_BLOCK, size - at)) for at in range(self._end, size, _BLOCK)
        )
        if any(chunk.strip(b"\0") for chunk in rest):
            template = (
                "The file goes on for {} bytes after its compressed data, which no diff shows"
            )
            yield Flaw(template, size - self._end, ambiguous=True)

    def read(self, start: int, size: int) -> Iterator[bytes]:
        end = start + size
        for at in range(start - start % _BLOCK, end, _BLOCK) if size else ():
            yield self._block(at // _BLOCK)[max(0, start - at) : end - at]

    def _keep_checkpoint(self) -> None:
        if self._cursor.index % self._stride == 0:
            self._checkpoints.append(self._cursor.copy())
        if len(self._checkpoints) > _MOST_CHECKPOINTS:
            self._checkpoints, self._stride = self._checkpoints[::2], 2 * self._stride

    def _block(self, index: int) -> bytes:
        with self._lock:
            if (block := contents.get((self._identity, index))) is not None:
                return block
            checkpoint = self._checkpoints[index // self._stride]
            if not checkpoint.index <= self._cursor.index <= index:
                self._cursor = checkpoint.copy()
            cursor, self._cursor = self._cursor, _Cursor(self._read)  # Lest it fail halfway.
            while True:
                block = cursor.next_block()
                contents.put((self._identity, cursor.index - 1), block)
                if cursor.index > index:
                    self._cursor = cursor
                    return block

    def _repack(self) -> Iterator[bytes]:
        packer, most = zlib.compressobj(1, wbits=_WITH_GZIP_HEADER), self._limits.document_size
        for chunk in self._legacy_chunks():
            self._repacked += packer.compress(chunk)
            if len(self._repacked) > most:
                what = "The memory in bytes that this compression needs is at least"
                raise TooLarge(what, len(self._repacked), most, "document-size")
            yield chunk
        self._repacked += packer.flush()

    def _legacy_chunks(self) -> Iterator[bytes]:
        import bz2
        import lzma

        file = self._file
        while file.read(self._end, min(len(self.format), file.size - self._end)) == self.format:
            state: bz2.BZ2Decompressor | lzma.LZMADecompressor = bz2.BZ2Decompressor()
            if self.format == XZ:
                state = lzma.LZMADecompressor(lzma.FORMAT_XZ, _MOST_XZ_MEMORY)
            while not state.eof:
                size = min(_INPUT, file.size - self._end) if state.needs_input else 0
                if state.needs_input and not size:
                    raise Damage("its compressed data is cut short")
                packed = file.read(self._end, size)
                self._end += size
                try:
                    yield state.decompress(packed, _BLOCK)
                except (OSError, lzma.LZMAError) as error:
                    raise Damage("its compressed data is damaged") from error
            self._end -= len(state.unused_data)


class Forward(io.RawIOBase):
    """Chunks as a stream, for a buffered reader to cut up."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
