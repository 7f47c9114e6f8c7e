"""The members of an sdist that is a tar archive. They are streamed, and never written anywhere."""

from __future__ import annotations

import io
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.archives import sdist_layout, tar_links
from hunkwise.sources.archives.compressed import BZIP2, GZIP, XZ, Compressed, Forward
from hunkwise.sources.archives.flaws import Flaw, as_faults
from hunkwise.sources.archives.gzipped import Unpacker
from hunkwise.sources.archives.tar import Entry, Walk
from hunkwise.sources.archives.zip import Damage, MemberReader
from hunkwise.sources.files import (
    ArchiveFault,
    ArchiveKind,
    FileRef,
    SourceError,
    check_expansion,
)
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import SHA256, Hash, Hasher, hash_of
from hunkwise.text import to_bytes
from hunkwise.wording import escape_unprintable

_LINKS = (tarfile.SYMTYPE, tarfile.LNKTYPE)
_FORMATS = {".tar.gz": GZIP, ".tgz": GZIP, ".tar.bz2": BZIP2, ".tar.xz": XZ}
_HEAD = 1 << 15


class TarSdist:
    """Paths lack the top folder. Where two members share one, the later is read.

    A link to a file has that file's bytes, which is what a build reads. Any other link is as git
    has it: its target's name, with mode 120000.
    """

    kind = ArchiveKind.SDIST

    def __init__(self, location: Path, limits: Limits) -> None:
        self.location = location
        self._limits = limits
        stream = disk.open_regular(location)
        self._file = MemberReader(stream)
        try:
            self._data = Compressed(self._file, limits)
            walk = Walk(io.BufferedReader(Forward(self._data.scan())), limits)
            self._flaws = [*walk.flaws, *self._data.flaws(walk.end), *self._check_format(stream)]
        except (Damage, OSError) as error:
            raise SourceError(f"the sdist is truncated or damaged: {error}") from error
        if not walk.entries:
            raise SourceError("an empty tar archive, so not an sdist")
        self._all = walk.entries
        self._names = [
            entry.name.rstrip("/") + "/" if entry.type == tarfile.DIRTYPE else entry.name
            for entry in walk.entries
        ]
        self._top = sdist_layout.top_folder(self._names)
        self._entries = {
            sdist_layout.place(entry.name, self._top): entry
            for entry in walk.entries
            if entry.is_file or entry.type in _LINKS
        }
        self._members = {path: self._followed(path) for path in self._entries}
        expanded = sum(member.size for member in self._members.values())
        check_expansion(len(self._members), expanded, limits)
        self._unpacker = Unpacker(limits, expanded)

    @lazy
    def sha256(self) -> str:
        try:
            return self._file.sha256()
        except (Damage, OSError) as error:
            raise SourceError(f"{self.location.name} could not be read to its end") from error

    @lazy
    def faults(self) -> list[ArchiveFault]:
        """What installers refuse or disagree on. Worked out only when asked for."""
        return as_faults(
            [
                *self._flaws,
                *self._check_types(),
                *sdist_layout.check(self._names, self._top, self),
                *tar_links.check(self._entries, self._top),
            ]
        )

    def paths(self, folder: str = "") -> list[str]:
        prefix = folder and folder + "/"
        return [path for path in self._members if path.startswith(prefix)]

    def size(self, path: str) -> int | None:
        member = self._members.get(path)
        return member.size if member else None

    def hash(self, path: str, like: Hash = SHA256) -> Hash:
        if like.pattern == SHA256:
            return self._member(path).hash
        hasher = Hasher(like)
        for chunk in self._chunks(path):
            hasher.update(chunk)
        return hasher.result()

    def fingerprint(self, path: str) -> object:
        return self._member(path).hash

    def read(self, path: str) -> bytes:
        disk.check_size(self._member(path).size, self._limits)
        return b"".join(self.stream(path))

    def stream(self, path: str) -> Iterator[bytes]:
        hasher = Hasher(SHA256)
        for chunk in self._chunks(path):
            hasher.update(chunk)
            yield chunk
        if hasher.result() != self._member(path).hash:
            raise SourceError(f"{self.location.name} has changed since it was opened")

    def head(self, path: str) -> bytes:
        return b"".join(self._chunks(path, _HEAD))

    def unpacked(self, path: str) -> Iterator[bytes]:
        return self._unpacker.content(path, self.stream(path))

    def mode(self, path: str) -> str:
        if not (member := self._member(path)).is_file:
            return "120000"
        return "100755" if member.mode & stat.S_IXUSR else "100644"

    def link(self, path: str) -> str | None:
        while path and path not in self._entries:
            path = path.rpartition("/")[0]
        entry = self._entries.get(path)
        return entry.target if entry and entry.type == tarfile.SYMTYPE else None

    def ref(self, path: str) -> FileRef:
        return FileRef(self.location, path)

    def _followed(self, path: str) -> Entry:
        if (entry := self._entries[path]).is_file:
            return entry
        if end := self._entries.get(tar_links.followed(path, self._entries, self._top) or ""):
            return end
        target = to_bytes(entry.target)
        return entry._replace(size=len(target), hash=hash_of(target))

    def _member(self, path: str) -> Entry:
        if path not in self._members:
            raise SourceError(f"{self.location.name} has no member {escape_unprintable(path)}")
        return self._members[path]

    def _chunks(self, path: str, most: int | None = None) -> Iterator[bytes]:
        if not (member := self._member(path)).is_file:
            yield to_bytes(member.target)
            return
        try:
            yield from self._data.read(member.offset, min(member.size, most or member.size))
        except (Damage, OSError) as error:
            raise SourceError(f"member {escape_unprintable(path)} is damaged: {error}") from error

    def _check_types(self) -> Iterator[Flaw]:
        for entry in self._all:
            if entry.type == tarfile.DIRTYPE:
                continue
            if not (entry.is_file or entry.type in _LINKS):
                template = "{} is a device, a pipe or of an unknown type; installers differ"
                yield Flaw(template, entry.name, ambiguous=True)
            elif entry.name.rpartition("/")[2] in ("", "."):
                template = "The file {} is named like a folder; installers differ"
                yield Flaw(template, entry.name, ambiguous=True)

    def _check_format(self, stream: BinaryIO) -> Iterator[Flaw]:
        suffix = layout.sdist_suffix(self.location.name)
        if suffix and _FORMATS.get(suffix) != self._data.format:
            yield Flaw("The file is not packed as {} says; pip and uv refuse it", suffix)
        if zipfile.is_zipfile(stream):
            template = "The file also ends as a zip archive, which older versions of pip go by"
            yield Flaw(template, ambiguous=True)
