"""The members of a zip archive. They are streamed, and never written anywhere."""

from __future__ import annotations

import hashlib
import os
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.archives.archive_file import ArchiveFile
from hunkwise.sources.archives.content_cache import contents
from hunkwise.sources.archives.gzipped import Unpacker
from hunkwise.sources.archives.zip import ENCRYPTED, METHODS, Damage, Directory, MemberReader
from hunkwise.sources.files import FileRef, SourceError, check_expansion, head_of
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import SHA256, Hash, Hasher, hash_of
from hunkwise.wording import escape_unprintable

_ZIP64_END = b"PK\x06\x06"


class ZipArchive:
    """Where two members share a path, the later one is read, as installers do."""

    def __init__(self, location: Path, limits: Limits) -> None:
        self.location = location
        self._limits = limits
        with disk.open_regular(location) as stream:
            self._reader = MemberReader(ArchiveFile(location, stream))
            expected = "an sdist" if layout.sdist_suffix(location.name) else "a wheel"
            self._directory = _read_directory(stream, limits, expected)
        members = [member for member in self._directory.entries if member.filename[-1:] != "/"]
        _refuse_unreadable(members, limits)
        self._members = {member.filename.replace("\\", "/"): member for member in members}
        self._hashes: dict[tuple[str, Hash], Hash] = {}
        self._unpacker = Unpacker(limits, sum(member.file_size for member in members))

    @lazy
    def sha256(self) -> str:
        try:
            return self._reader.sha256()
        except (Damage, OSError) as error:
            raise SourceError(f"{self.location.name} could not be read to its end") from error

    def paths(self, folder: str = "") -> list[str]:
        prefix = folder and folder + "/"
        return [path for path in self._members if path.startswith(prefix)]

    def size(self, path: str) -> int | None:
        member = self._members.get(path)
        return member.file_size if member else None

    def hash(self, path: str, like: Hash = SHA256) -> Hash:
        key = path, like.pattern
        if key not in self._hashes:
            hasher = Hasher(like)
            for chunk in self._chunks(path):
                hasher.update(chunk)
            self._hashes[key] = hasher.result()
        return self._hashes[key]

    def fingerprint(self, path: str) -> object:
        chunks = self._chunks(path, stored=True)
        first, state = next(chunks, b""), hashlib.sha256()  # Comparing is quicker than hashing.
        for chunk in chunks:
            state.update(chunk)
        member = self._members[path]
        return member.compress_type, member.file_size, first, state.digest()

    def read(self, path: str) -> bytes:
        disk.check_size(self.size(path) or 0, self._limits)
        if (data := self._cached(path)) is None:
            data = b"".join(self._chunks(path))
            contents.put(self._hashes.setdefault((path, SHA256), hash_of(data)), data)
        return data

    def head(self, path: str) -> bytes:
        return head_of(self._chunks(path))

    def stream(self, path: str) -> Iterator[bytes]:
        return self._chunks(path)

    def unpacked(self, path: str) -> Iterator[bytes]:
        return self._unpacker.content(path, self.stream(path))

    def mode(self, path: str) -> str:
        return "100755" if self._members[path].external_attr >> 16 & stat.S_IXUSR else "100644"

    def link(self, path: str) -> None:
        """Installers make no links from a zip archive."""

    def ref(self, path: str) -> FileRef:
        return FileRef(self.location, path)

    def _cached(self, path: str) -> bytes | None:
        known = self._hashes.get((path, SHA256))
        return known and contents.get(known)

    def _chunks(self, path: str, *, stored: bool = False) -> Iterator[bytes]:
        if path not in self._members:
            raise SourceError(f"{self.location.name} has no member {escape_unprintable(path)}")
        if not stored and (data := self._cached(path)) is not None:
            yield data
            return
        try:
            yield from (self._reader.stored if stored else self._reader.content)(
                self._members[path]
            )
        except (Damage, OSError) as error:
            raise SourceError(f"member {escape_unprintable(path)} is damaged: {error}") from error


def _read_directory(stream: BinaryIO, limits: Limits, expected: str) -> Directory:
    starts_as_zip = stream.read(2) == b"PK"
    check_expansion(_zip64_member_count(stream), 0, limits)
    try:
        archive = zipfile.ZipFile(stream)
        return Directory(archive.infolist(), archive.start_dir)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        if starts_as_zip:
            raise SourceError("the zip archive is truncated or damaged; get it again") from error
        raise SourceError(f"not a zip archive, so not {expected}") from error


def _zip64_member_count(stream: BinaryIO) -> int:
    """What a large archive claims, so that it can be refused before its directory is loaded."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 98))
    end = stream.read()
    return int.from_bytes(end[32:40], "little") if end.startswith(_ZIP64_END) else 0


def _refuse_unreadable(members: list[zipfile.ZipInfo], limits: Limits) -> None:
    check_expansion(len(members), sum(member.file_size for member in members), limits)
    for member in members:
        if member.flag_bits & ENCRYPTED:
            raise SourceError(f"member {escape_unprintable(member.filename)} is encrypted")
        if member.compress_type not in METHODS:
            name, method = escape_unprintable(member.filename), member.compress_type
            raise SourceError(f"member {name} uses compression method {method}, which is not read")
