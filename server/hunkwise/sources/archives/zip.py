"""Reads the members of a zip archive whose directory zipfile has parsed.

zipfile's own reader gives no access to the stored bytes, and with bzip2 or LZMA it expands a block
in memory however large that turns out to be.
"""

from __future__ import annotations

import hashlib
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.sources.archives.archive_file import ArchiveFile
from hunkwise.sources.files import CHUNK

METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2)
ENCRYPTED, UTF8_NAME = 0x41, 0x800

_LOCAL_HEADER = struct.Struct("<4sBxHH4xLLLHH")


class Directory(NamedTuple):
    """The list of members at the end of an archive."""

    entries: list[zipfile.ZipInfo]
    start: int


class LocalHeader(NamedTuple):
    """What stands before a member's data."""

    version: int
    flags: int
    method: int
    checksum: int
    packed_size: int
    size: int
    extra: bytes
    data_offset: int


def raw_name(member: zipfile.ZipInfo) -> bytes:
    name = member.orig_filename
    return name.encode("utf-8" if member.flag_bits & UTF8_NAME or name.isascii() else "cp437")


class Damage(Exception):
    """A member's data does not agree with the archive's directory."""


class MemberReader:
    """Safe to use from several threads. Raises `Damage`, `OSError` or `SourceError`."""

    def __init__(self, file: ArchiveFile) -> None:
        self._file = file
        self.size = file.size

    def sha256(self) -> str:
        """Hash the whole archive."""
        state = hashlib.sha256()
        for at in range(0, self.size, CHUNK):
            state.update(self.read(at, min(CHUNK, self.size - at)))
        return state.hexdigest()

    def local_header(self, member: zipfile.ZipInfo) -> LocalHeader:
        name = raw_name(member)
        data = self.read(member.header_offset, _LOCAL_HEADER.size + len(name))
        fields = _LOCAL_HEADER.unpack_from(data)
        magic, name_size, extra_size = fields[0], fields[7], fields[8]
        # Installers that stream an archive go by this name, and others by the directory's.
        if magic != b"PK\x03\x04" or data[_LOCAL_HEADER.size :] != name or name_size != len(name):
            raise Damage("its own header disagrees with the archive's directory")
        end = member.header_offset + len(data)
        extra = self.read(end, extra_size) if extra_size else b""
        return LocalHeader._make((*fields[1:7], extra, end + extra_size))

    def stored(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        start = self.local_header(member).data_offset
        for at in range(0, member.compress_size, CHUNK):
            yield self.read(start + at, min(CHUNK, member.compress_size - at))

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
        if member.compress_type == zipfile.ZIP_STORED or not member.compress_size:
            return chunks
        return (
            _inflated(chunks)
            if member.compress_type == zipfile.ZIP_DEFLATED
            else _bunzipped(chunks)
        )

    def read(self, offset: int, size: int) -> bytes:
        if not 0 <= offset <= self.size:
            raise Damage("its data lies outside the file")
        data = self._file.read(offset, size)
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
            # An installer that streams the archive would take such bytes for the next member.
            if chunk or state.unused_data:
                raise Damage("other bytes follow its compressed data")
        yield state.flush()
        if not state.eof:
            raise Damage("its compressed data has no end")
    except zlib.error as error:
        raise Damage("its data cannot be inflated") from error


def _bunzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    import bz2

    state = bz2.BZ2Decompressor()
    for chunk in chunks:
        while not state.eof and (chunk or not state.needs_input):
            yield state.decompress(chunk, CHUNK)
            chunk = b""
