"""Reads the members of a zip archive whose directory zipfile has parsed.

zipfile's own reader gives no access to the stored bytes, and with bzip2 or LZMA it expands a block
in memory however large that turns out to be.
"""

from __future__ import annotations

import hashlib
import os
import struct
import threading
import zipfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from hunkwise.sources.files import CHUNK

METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2)

_LOCAL_HEADER = struct.Struct("<4s22xHH")
_UTF8_NAME = 0x800


class Damage(Exception):
    """A member's data does not agree with the archive's directory."""


class MemberReader:
    """Safe to use from several threads. Raises `Damage` or `OSError`."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._stream.close()

    def sha256(self) -> str:
        """Hash the whole archive."""
        state = hashlib.sha256()
        size = os.fstat(self._stream.fileno()).st_size
        for at in range(0, size, CHUNK):
            state.update(self._read(at, min(CHUNK, size - at)))
        return state.hexdigest()

    def stored(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        name = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_NAME else "cp437")
        header = self._read(member.header_offset, _LOCAL_HEADER.size + len(name))
        magic, name_size, extra_size = _LOCAL_HEADER.unpack_from(header)
        # Installers that stream an archive go by this name, and others by the directory's.
        if magic != b"PK\x03\x04" or header[_LOCAL_HEADER.size :] != name or name_size != len(name):
            raise Damage("its own header disagrees with the archive's directory")
        start = member.header_offset + len(header) + extra_size
        for at in range(0, member.compress_size, CHUNK):
            yield self._read(start + at, min(CHUNK, member.compress_size - at))

    def content(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        """Never more than the stated size, which is what the limits were checked against."""
        size = checksum = 0
        for chunk in self._expanded(member):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
            if size > member.file_size:
                raise Damage(f"it expands past the {member.file_size:,} bytes that it states")
            yield chunk
        if (size, checksum) != (member.file_size, member.CRC):
            raise Damage("its size or checksum is not what the archive states")

    def _expanded(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        chunks = self.stored(member)
        if member.compress_type == zipfile.ZIP_STORED:
            return chunks
        return (
            _inflated(chunks)
            if member.compress_type == zipfile.ZIP_DEFLATED
            else _bunzipped(chunks)
        )

    def _read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._stream.seek(offset if 0 <= offset < 1 << 62 else 0)
            data = self._stream.read(size)
        if len(data) < size:
            raise Damage("its data is cut short")
        return data


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    state = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        for chunk in chunks:
            while chunk and not state.eof:
                yield state.decompress(chunk, CHUNK)
                chunk = state.unconsumed_tail
        yield state.flush()
    except zlib.error as error:
        raise Damage("its data cannot be inflated") from error


def _bunzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    import bz2

    state = bz2.BZ2Decompressor()
    for chunk in chunks:
        while not state.eof and (chunk or not state.needs_input):
            yield state.decompress(chunk, CHUNK)
            chunk = b""
