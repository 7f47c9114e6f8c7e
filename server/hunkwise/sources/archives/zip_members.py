"""Checks that a zip archive read from its start holds just what its directory lists.

pip goes by the directory. uv, while it downloads, goes by the header before each member's data.
Only headers are read here: no member is unpacked.
"""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from itertools import pairwise

from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.zip import (
    ENCRYPTED,
    UTF8_NAME,
    Damage,
    Directory,
    LocalHeader,
    MemberReader,
    raw_name,
)
from hunkwise.sources.files import FaultKind

_HAS_DESCRIPTOR, _PATCHED = 0x8, 0x20
_ZIP64_FIELD, _NAME_FIELD, _COMMENT_FIELD = 0x1, 0x7075, 0x6375
_SEE_ZIP64 = 0xFFFFFFFF
_LATEST_VERSION = 63
_EXTRA_HEADER = struct.Struct("<HH")
_HEADER_FIELDS = (
    *(("compression method", "d"), ("flags", "#x"), ("checksum", "08x")),
    *(("size", ","), ("packed size", ",")),
)


def check(reader: MemberReader, directory: Directory) -> Iterator[Flaw]:
    entries = sorted(directory.entries, key=lambda entry: entry.header_offset)
    offsets = [*(entry.header_offset for entry in entries), directory.start]
    if offsets[0] > 0:
        yield Flaw(
            "The file has {} bytes before its first listed member, as when two archives are "
            "joined; pip skips them, uv reads or refuses them",
            offsets[0],
            ambiguous=True,
        )
    for entry, (start, end) in zip(entries, pairwise(offsets), strict=True):
        yield from _check_listing(entry)
        try:
            header = reader.local_header(entry)
            extras = _extra_fields(header.extra)
            if header.extra:
                yield from _check_extras(entry, extras)
            if extras is None:
                continue
            yield from _check_header(entry, header, extras)
            if start != end:  # Or else it is listed twice, and its name is repeated.
                yield from _check_extent(reader, entry, header, _ZIP64_FIELD in extras, end)
        except (Damage, OSError) as error:
            yield damaged(entry.filename, error)


def damaged(name: str, cause: BaseException) -> Flaw:
    template, kind = "The archive's member {} is damaged: {}", FaultKind.DAMAGED_MEMBER
    return Flaw(template, name, str(cause), ambiguous=True, kind=kind, member=name)


def _check_listing(entry: zipfile.ZipInfo) -> Iterator[Flaw]:
    name = entry.filename
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        is_bzip2 = entry.compress_type == zipfile.ZIP_BZIP2
        method = "bzip2" if is_bzip2 else f"method {entry.compress_type}"
        yield Flaw("{} is compressed with {}, not deflate; uv refuses it", name, method)
    if entry.flag_bits & (ENCRYPTED | _PATCHED):
        yield Flaw("{} is marked as encrypted or as a patch; uv refuses it", name)
    if not entry.flag_bits & UTF8_NAME and not name.isascii():
        template = "The name {} is not marked as UTF-8; pip reads code page 437, uv refuses it"
        yield Flaw(template, name, ambiguous=True)
    if name.endswith("/") and entry.compress_size and entry.flag_bits & _HAS_DESCRIPTOR:
        template = "The folder {} gives its size after its data; uv refuses such a download"
        yield Flaw(template, name)
    if entry.extra:
        yield from _check_extras(entry, _extra_fields(entry.extra))


def _check_header(
    entry: zipfile.ZipInfo, header: LocalHeader, extras: dict[int, bytes]
) -> Iterator[Flaw]:
    flags = ENCRYPTED | _HAS_DESCRIPTOR | _PATCHED | (0 if entry.filename.isascii() else UTF8_NAME)
    sizes = header.size, header.packed_size
    if _SEE_ZIP64 in sizes:
        wide = iter(_numbers(extras.get(_ZIP64_FIELD, b"")))
        size, packed_size = (next(wide, n) if n == _SEE_ZIP64 else n for n in sizes)
        sizes = size, packed_size
    own = [header.method, header.flags & flags, header.checksum, *sizes]
    listed = [entry.compress_type, entry.flag_bits & flags, *_measures(entry)]
    if header.flags & _HAS_DESCRIPTOR:  # Its writer may not have known the last three yet.
        own[2:] = (value or true for value, true in zip(own[2:], listed[2:], strict=True))
    if own != listed:
        at = next(at for at, value in enumerate(own) if value != listed[at])
        field, form = _HEADER_FIELDS[at]
        values = format(own[at], form), format(listed[at], form)
        template = "{} has {} {} in its own header, but {} in the directory; uv refuses it"
        yield Flaw(template, entry.filename, field, *values, ambiguous=True)
    if header.version > _LATEST_VERSION:
        template = "{} needs zip version {}, later than 6.3; uv refuses it"
        yield Flaw(template, entry.filename, str(header.version / 10))


def _check_extent(
    reader: MemberReader, entry: zipfile.ZipInfo, header: LocalHeader, is_zip64: bool, end: int
) -> Iterator[Flaw]:
    """Check that a member ends just where the next thing starts."""
    name, at = entry.filename, header.data_offset + entry.compress_size
    if header.flags & _HAS_DESCRIPTOR and at <= end:
        checksum, size, packed_size = _measures(entry)
        form = "<LQQ" if is_zip64 or max(size, packed_size) >= _SEE_ZIP64 else "<LLL"
        bare = struct.pack(form, checksum, packed_size, size)
        found = reader.read(at, min(end - at, len(bare) + 4))
        descriptor = next(filter(found.startswith, (b"PK\x07\x08" + bare, bare)), None)
        if descriptor is None:
            template = "The checksum and sizes after {} are not the directory's; uv refuses it"
            yield Flaw(template, name, ambiguous=True)
            return
        at += len(descriptor)
    if at > end:
        template = "{} overlaps what follows it by {} bytes; uv refuses it"
        yield Flaw(template, name, at - end, ambiguous=True)
    elif at < end:
        what = "a member" if reader.read(at, 4) == b"PK\x03\x04" else "data"
        yield Flaw(
            "After {} comes {} of {} bytes that the directory leaves out; pip skips it, uv refuses "
            "the archive as a download",
            *(name, what, end - at),
            ambiguous=True,
        )


def _check_extras(entry: zipfile.ZipInfo, extras: dict[int, bytes] | None) -> Iterator[Flaw]:
    name = entry.filename
    if extras is None:
        yield Flaw(
            "An extra field of {} is cut short or repeated; uv refuses it", name, ambiguous=True
        )
        return
    if wide := _numbers(extras.get(_ZIP64_FIELD, b"")):
        true = iter((entry.file_size, entry.compress_size, entry.header_offset))
        is_deferred = entry.flag_bits & _HAS_DESCRIPTOR and not any(wide)
        if not is_deferred and not all(number in true for number in wide):
            template = "The zip64 field of {} disagrees with its sizes or offset; uv refuses it"
            yield Flaw(template, name, ambiguous=True)
    if field := extras.get(_NAME_FIELD):
        own = raw_name(entry)
        if field[1:5] == zlib.crc32(own).to_bytes(4, "little") and field[5:] != own:
            template = "{} is named {} in an extra field, which only some installers go by"
            names = (each.decode(errors="surrogateescape") for each in (own, field[5:]))
            yield Flaw(template, *names, ambiguous=True)


def _extra_fields(data: bytes) -> dict[int, bytes] | None:
    """Split extra fields by their kinds; None if they are malformed."""
    fields: dict[int, bytes] = {}
    at = 0
    while at + _EXTRA_HEADER.size <= len(data):
        kind, size = _EXTRA_HEADER.unpack_from(data, at)
        at += _EXTRA_HEADER.size + size
        is_short = kind in (_NAME_FIELD, _COMMENT_FIELD) and size < 5
        if at > len(data) or kind in fields or is_short:
            return None
        fields[kind] = data[at - size : at]
    return fields


def _numbers(field: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{len(field) // 8}Q", field)


def _measures(entry: zipfile.ZipInfo) -> tuple[int, int, int]:
    return entry.CRC, entry.file_size, entry.compress_size
