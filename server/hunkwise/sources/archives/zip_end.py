"""Checks the records at the end of a zip archive, which say where its directory is."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Sequence

from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.zip import Directory, MemberReader, raw_name

_END = struct.Struct("<4x4H2LH")
_LOCATOR = struct.Struct("<4s4xQ4x")
_ZIP64_END = struct.Struct("<4s12x2L4Q")
_LISTING = struct.Struct("<28x3H12x")
_FIELDS = (
    *("disk number", "directory's disk number", "number of members on this disk"),
    *("number of members", "directory's size", "directory's offset"),
)
_SEE_ZIP64 = (0xFFFF,) * 4 + (0xFFFFFFFF,) * 2


def check(reader: MemberReader, directory: Directory) -> Iterator[Flaw]:
    start = max(0, reader.size - (1 << 16) - _END.size)
    tail = reader.read(start, reader.size - start)
    at = tail.rfind(b"PK\x05\x06", 0, len(tail) - _END.size + 4)
    *stated, comment_size = _END.unpack_from(tail, at)
    yield from _check_comment(tail[at + _END.size :], comment_size)
    end = start + at
    if zip64 := _zip64_end(reader, end):
        end -= _ZIP64_END.size + _LOCATOR.size
    number = len(directory.entries)
    true = [0, 0, number, number, end - directory.start, directory.start]
    if any(entry.header_offset == 0 for entry in directory.entries):
        if zip64:
            yield from _compare(
                "zip64 end record", (*_FIELDS, "offset of itself"), zip64, [*true, end]
            )
    else:
        true.pop()  # Bytes before the archive shift every offset, and are reported themselves.
    if zip64:
        fields = zip(stated, _SEE_ZIP64, zip64, strict=False)
        stated = [wide if value == mark else value for value, mark, wide in fields]
    yield from _compare("end record", _FIELDS, stated, true)
    yield from _check_last_listing(reader, directory)


def _check_last_listing(reader: MemberReader, directory: Directory) -> Iterator[Flaw]:
    """Report a listing that runs past the directory's end, which zipfile silently cuts short."""
    sizes = [
        _LISTING.size + len(raw_name(entry)) + len(entry.extra) + len(entry.comment)
        for entry in directory.entries
    ]
    fixed = reader.read(directory.start + sum(sizes[:-1]), _LISTING.size)
    if excess := _LISTING.size + sum(_LISTING.unpack(fixed)) - sizes[-1]:
        template = "The listing of {} runs {} bytes past the archive's directory; uv refuses it"
        yield Flaw(template, directory.entries[-1].filename, excess)


def _zip64_end(reader: MemberReader, end: int) -> list[int]:
    """Read the fields of the zip64 end record, if there is one, and then its stated offset."""
    size = _ZIP64_END.size + _LOCATOR.size
    if end < size:
        return []
    data = reader.read(end - size, size)
    magic, *fields = _ZIP64_END.unpack_from(data)
    locator_magic, offset = _LOCATOR.unpack_from(data, _ZIP64_END.size)
    return [*fields, offset] if (magic, locator_magic) == (b"PK\x06\x06", b"PK\x06\x07") else []


def _compare(
    record: str, fields: Sequence[str], stated: list[int], true: list[int]
) -> Iterator[Flaw]:
    for field, value, right in zip(fields, stated, true, strict=False):
        if value != right:
            template = "The archive's {} gives the {} as {}, but it is {}; uv refuses it"
            yield Flaw(template, record, field, value, right, ambiguous=True)
            return


def _check_comment(rest: bytes, size: int) -> Iterator[Flaw]:
    if len(rest) < size:
        yield Flaw("The archive's comment has {} of its {} bytes; uv refuses it", len(rest), size)
    elif any(rest[size:]):
        template = "The file goes on for {} bytes after the archive; pip skips them, uv refuses it"
        yield Flaw(template, len(rest) - size, ambiguous=True)
    elif rest[size:]:
        yield Flaw("The file is padded with {} zero bytes after the archive", len(rest) - size)
    if re.search(rb"[\x01-\x08]", rest[:size]):
        template = "The archive's comment has bytes that may be zip records; uv refuses it"
        yield Flaw(template, ambiguous=True)
