"""Lists and hashes the members of a tar archive, in one pass.

tarfile parses each header block. Its own walk is not used: it loads an extended header of any size,
takes a damaged header for the archive's end, and hides what other readers see differently.
"""

from __future__ import annotations

import re
import tarfile
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.zip import Damage
from hunkwise.sources.files import CHUNK, SourceError, check_expansion
from hunkwise.syntax.hashes import SHA256, Hash, Hasher
from hunkwise.text import from_bytes
from hunkwise.wording import clip, escape_unprintable

_BLOCK = tarfile.BLOCKSIZE
_LONGEST_HEADER = 1 << 20
_USUAL_HEADER = 256
"""Extended headers may take this much for each member that the limits allow."""
_MOST_FIELDS = 1000
_USUAL_FIELDS = 32
"""Each pax header may have this many, and all together `_MOST_FIELDS` more."""
_LONGEST_PATH = 4096
_MOST_PADDING = 16 << 20
_GNU_FIELDS = {tarfile.GNUTYPE_LONGNAME: "path", tarfile.GNUTYPE_LONGLINK: "linkpath"}
_EXTENSIONS = (*_GNU_FIELDS, tarfile.XHDTYPE, tarfile.XGLTYPE)
_FILES = (tarfile.REGTYPE, tarfile.AREGTYPE, tarfile.CONTTYPE)
_PLACING = ("path", "linkpath", "size")
_PAX_RECORD = regex(rb"([1-9]\d{0,7}) ([^=\n]+)=")
_SIZE = regex(rb" *[0-7]+[ \0]*|\x80\0\0\0.{8}", re.DOTALL)
_USTAR, _GNU = b"ustar\x0000", b"ustar  \0"


class Entry(NamedTuple):
    name: str
    type: bytes
    mode: int
    target: str
    """What a link names."""
    offset: int
    size: int
    hash: Hash

    @property
    def is_file(self) -> bool:
        return self.type in _FILES


class Walk:
    """Raises `Damage`, `OSError` or `SourceError`."""

    def __init__(self, stream: BinaryIO, limits: Limits) -> None:
        self._stream, self._limits = stream, limits
        self._offset = self._expanded = self._headers = self._extended = 0
        self._spare_fields = _MOST_FIELDS
        self._formats: set[bytes] = set()
        self.flaws: list[Flaw] = []
        self.entries = list(self._entries())
        self.end = self._offset
        """Where the last member ends."""
        self._check_rest()
        if {_USTAR, _GNU} <= self._formats:
            self.flaws.append(Flaw("The archive mixes pax and GNU headers; uv refuses it"))

    def _entries(self) -> Iterator[Entry]:
        fields: dict[str, str] = {}
        kinds: set[bytes] = set()
        members, is_pending = 0, False
        while (block := self._stream.read(_BLOCK)).strip(b"\0"):
            header = self._header(block)
            if not (is_pending := header.type in _EXTENSIONS):
                members += 1
                yield self._entry(header, block, fields, members)
                fields, kinds = {}, set()
                continue
            more = self._extension(header)
            if header.type == tarfile.XGLTYPE:
                self._headers += 1
                check_expansion(self._headers, 0, self._limits)
                if kinds or more:
                    self._doubt("A global header at byte {} renames or resizes members")
                continue
            if header.type in kinds:
                raise Damage(f"a member at byte {self._offset:,} has two headers of one kind")
            if any(fields.get(key, value) != value for key, value in more.items()):
                self._doubt("The member at byte {} has two names, in a pax and a GNU header")
            fields, kinds = more | fields, kinds | {header.type}
        if is_pending:
            raise Damage("it ends after the header of a member")

    def _header(self, block: bytes) -> tarfile.TarInfo:
        try:
            header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        except (tarfile.HeaderError, ValueError) as error:
            if not self._offset:
                raise SourceError("it holds no tar archive, so it is not an sdist") from error
            raise Damage(f"the header at byte {self._offset:,} cannot be read") from error
        if not _SIZE.fullmatch(block[124:136]):
            raise Damage(f"the header at byte {self._offset:,} has no valid size")
        if header.type in _EXTENSIONS and not block.startswith(b"ustar", 257):
            self._doubt("The extended header at byte {} is not marked as ustar or GNU")
        self._formats.add(block[257:265])
        self._offset += _BLOCK
        return header

    def _extension(self, header: tarfile.TarInfo) -> dict[str, str]:
        """Read the fields of an extended header that say where the next member goes or ends."""
        self._extended += header.size
        most = _LONGEST_HEADER + _USUAL_HEADER * self._limits.archive_members
        if header.size > _LONGEST_HEADER or self._extended > most:
            raise SourceError(
                f"its extended headers take {self._extended:,} bytes, far more than names need"
            )
        data = self._read(header.size)
        if self._read(-header.size % _BLOCK).strip(b"\0"):  # tarfile reads on into the padding.
            self._doubt("The extended header before byte {} runs past its size")
        if header.type in _GNU_FIELDS:
            return {_GNU_FIELDS[header.type]: from_bytes(data.removesuffix(b"\0"))}
        fields: dict[str, str] = {}
        self._spare_fields += _USUAL_FIELDS
        for key, value in _pax_records(data):
            self._spare_fields -= 1
            if self._spare_fields < 0:
                raise SourceError("its extended headers have far more fields than files need")
            if key.startswith("GNU.sparse."):
                raise _sparse(header.name)
            if key in _PLACING and (fields.setdefault(key, value) != value or not value):
                self._doubt("The pax header before byte {} has an empty or repeated field")
        return fields

    def _entry(
        self, header: tarfile.TarInfo, block: bytes, fields: dict[str, str], number: int
    ) -> Entry:
        name, target = fields.get("path", header.name), fields.get("linkpath", header.linkname)
        if header.type == tarfile.GNUTYPE_SPARSE:
            raise _sparse(name)
        if max(len(name), len(target)) > _LONGEST_PATH:
            raise SourceError(f"the path of {_shown(name)} is longer than file systems allow")
        size = fields.get("size", str(header.size))
        if not (size.isascii() and size.isdecimal() and len(size) < 20):
            raise Damage(f"{_shown(name)} has no valid size")
        if int(size) != header.size and int(size) < 8**11:
            template = "{} has {} bytes by its pax header, but {} by its own; installers differ"
            self.flaws.append(Flaw(template, name, int(size), header.size, ambiguous=True))
        if block[345] and block[257:265] != _USTAR and "path" not in fields:
            self._doubt("The header before byte {} has a folder's name but is not marked as ustar")
        has_content = header.type in _FILES or header.type not in tarfile.SUPPORTED_TYPES
        if int(size) and not has_content:
            template = (
                "{} is no file, but has a size; pip reads its content as members, uv refuses it"
            )
            self.flaws.append(Flaw(template, name, ambiguous=True))
        length, offset, hasher = int(size) * has_content, self._offset, Hasher(SHA256)
        self._expanded += length
        check_expansion(number, self._expanded, self._limits)
        for chunk in self._content(length):
            hasher.update(chunk)
        return Entry(name, header.type, header.mode, target, offset, length, hasher.result())

    def _content(self, size: int) -> Iterator[bytes]:
        for at in range(0, size, CHUNK):
            yield self._read(min(CHUNK, size - at))
        self._read(-size % _BLOCK)

    def _read(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise Damage("it ends within a member")
        self._offset += size
        return data

    def _check_rest(self) -> None:
        """Read on to the end of the file, where only padding should be left."""
        size = zeros = 0
        while chunk := self._stream.read(CHUNK):
            size, zeros = size + len(chunk), zeros + chunk.count(0)
            if size > _MOST_PADDING:
                raise SourceError(f"over {_MOST_PADDING:,} bytes follow its last member")
        if size < _BLOCK:
            self.flaws.append(
                Flaw("The archive lacks the two empty blocks at its end; uv refuses it")
            )
        if zeros < size:
            template = "Data follows the archive's end at byte {}; pip skips it, uv refuses it"
            self.flaws.append(Flaw(template, self.end, ambiguous=True))

    def _doubt(self, template: str) -> None:
        self.flaws.append(Flaw(f"{template}; installers differ", self._offset, ambiguous=True))


def _pax_records(data: bytes) -> Iterator[tuple[str, str]]:
    at = 0
    while at < len(data):
        record = _PAX_RECORD.match(data, at)
        at += int(record[1]) if record else 0
        if not record or at <= record.end() or data[at - 1 : at] != b"\n":
            raise Damage("a pax header is malformed")
        yield from_bytes(record[2]), from_bytes(data[record.end() : at - 1])


def _sparse(name: str) -> SourceError:
    return SourceError(f"member {_shown(name)} is a sparse file, which is not read")


def _shown(name: str) -> str:
    return escape_unprintable(clip(name, 200))
