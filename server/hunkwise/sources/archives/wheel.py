"""The members of a wheel. They are streamed, and never written anywhere."""

from __future__ import annotations

import hashlib
import os
import stat
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.archives.content_cache import contents
from hunkwise.sources.archives.gzipped import Unpacker
from hunkwise.sources.archives.zip import ENCRYPTED, METHODS, Damage, Directory, MemberReader
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import ArchiveFault, FileRef, SourceError, TooLarge
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import SHA256, Hash, Hasher, hash_of
from hunkwise.wording import escape_unprintable

_ZIP64_END = b"PK\x06\x06"


def open_wheel(path: Path, limits: Limits) -> Wheel:
    """The wheel at `path`, with the hashes worked out so far if it has not changed since."""
    return _open_wheel(path, disk.stamp(path), limits)


@lru_cache(maxsize=32)
def _open_wheel(path: Path, _stamp: disk.Stamp | None, limits: Limits) -> Wheel:
    return Wheel(path, limits)


class Wheel:
    """Where two members share a path, the later one is read, as installers do."""

    def __init__(self, location: Path, limits: Limits) -> None:
        self.location = location
        self._limits = limits
        stream = disk.open_regular(location)
        self._reader = MemberReader(stream)
        self._directory = _read_directory(stream, limits)
        members = [member for member in self._directory.entries if member.filename[-1:] != "/"]
        _refuse_unreadable(members, limits)
        self._members = {member.filename.replace("\\", "/"): member for member in members}
        self._hashes: dict[tuple[str, Hash], Hash] = {}
        self._unpacker = Unpacker(limits, sum(member.file_size for member in members))

    @lazy
    def distribution(self) -> Distribution:
        """What the wheel's own RECORD describes."""
        folders = {top for path in self._members if (top := path.partition("/")[0])}
        infos = [folder for folder in folders if folder.endswith(".dist-info")]
        own = min(infos, key=self._rank) if infos[1:] else next(iter(infos), None)
        if own is None:
            raise SourceError("a zip archive with no .dist-info folder, so not a wheel")
        return Distribution(self, own, self)

    @lazy
    def sha256(self) -> str:
        try:
            return self._reader.sha256()
        except (Damage, OSError) as error:
            raise SourceError(f"{self.location.name} could not be read to its end") from error

    @lazy
    def faults(self) -> list[ArchiveFault]:
        """What installers refuse or disagree on. Worked out only when asked for."""
        from hunkwise.sources.archives.wheel_faults import find_faults

        try:
            return find_faults(self, self.distribution.dist_info, self._reader, self._directory)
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
        state = hashlib.sha256()
        for chunk in self._chunks(path, stored=True):
            state.update(chunk)
        return self._members[path].compress_type, self._members[path].file_size, state.digest()

    def read(self, path: str) -> bytes:
        disk.check_size(self.size(path) or 0, self._limits)
        if (data := self._cached(path)) is None:
            data = b"".join(self._chunks(path))
            contents.put(self._hashes.setdefault((path, SHA256), hash_of(data)), data)
        return data

    def head(self, path: str) -> bytes:
        return next(filter(None, self._chunks(path)), b"")

    def unpacked(self, path: str) -> Iterator[bytes]:
        return self._unpacker.content(path, self.read(path))

    def mode(self, path: str) -> str:
        return "100755" if self._members[path].external_attr >> 16 & stat.S_IXUSR else "100644"

    def ref(self, path: str) -> FileRef:
        return FileRef(self.location, path)

    def _rank(self, folder: str) -> tuple[bool, bool, bool, str]:
        """Order `.dist-info` folders: first with a RECORD, then named as the file is."""
        named, own = layout.WheelName.parse(self.location.name), layout.release_of(folder)
        return (
            f"{folder}/RECORD" not in self._members,
            not (named and own and layout.same_name(named.name, own.name)),
            not (named and own and layout.same_version(named.version, own.version)),
            folder,
        )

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


def _read_directory(stream: BinaryIO, limits: Limits) -> Directory:
    starts_as_zip = stream.read(2) == b"PK"
    _check_member_count(_zip64_member_count(stream), limits)
    try:
        archive = zipfile.ZipFile(stream)
        return Directory(archive.infolist(), archive.start_dir)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        if starts_as_zip:
            raise SourceError("the zip archive is truncated or damaged; get it again") from error
        raise SourceError("not a zip archive, so not a wheel") from error


def _zip64_member_count(stream: BinaryIO) -> int:
    """What a large archive claims, so that it can be refused before its directory is loaded."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 98))
    end = stream.read()
    return int.from_bytes(end[32:40], "little") if end.startswith(_ZIP64_END) else 0


def _check_member_count(count: int, limits: Limits) -> None:
    if count > limits.archive_members:
        raise TooLarge("The number of members is", count, limits.archive_members, "archive-members")


def _refuse_unreadable(members: list[zipfile.ZipInfo], limits: Limits) -> None:
    _check_member_count(len(members), limits)
    size = sum(member.file_size for member in members)
    if size > limits.expanded_size:
        raise TooLarge("The expanded size in bytes is", size, limits.expanded_size, "expanded-size")
    for member in members:
        if member.flag_bits & ENCRYPTED:
            raise SourceError(f"member {escape_unprintable(member.filename)} is encrypted")
        if member.compress_type not in METHODS:
            name, method = escape_unprintable(member.filename), member.compress_type
            raise SourceError(f"member {name} uses compression method {method}, which is not read")
