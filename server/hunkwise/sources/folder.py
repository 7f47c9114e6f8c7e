"""The files in a folder. No path from a document leads outside its boundary."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk, windows_paths
from hunkwise.sources.files import CHUNK, FileRef, SourceError, reason
from hunkwise.sources.watch import Watch
from hunkwise.syntax.hashes import SHA256, Hash, Hasher

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)
_LONGEST_PATH = 32_767


class PathKind(StrEnum):
    ABSENT = "absent"
    FILE = "a regular file"
    LINK = "a symbolic link"
    FOLDER = "a folder"
    OTHER = "a special file"


_KINDS = {stat.S_IFREG: PathKind.FILE, stat.S_IFLNK: PathKind.LINK, stat.S_IFDIR: PathKind.FOLDER}


class Folder:
    """Paths start at `location`, and may lead anywhere within `boundary`."""

    def __init__(
        self, location: Path, limits: Limits, watch: Watch, boundary: Path | None = None
    ) -> None:
        self.location = location
        self.limits = limits
        self._boundary = os.path.realpath(boundary or location).rstrip(os.sep) + os.sep
        self._real_folders: dict[str, str] = {}
        self.watch = watch
        self._prefix = f"{location}{os.sep}"

    def paths(self, folder: str = "") -> Iterator[str]:
        return (path for path in self.walk(folder) if not path.endswith("/"))

    def walk(self, folder: str = "") -> Iterator[str]:
        """List the files below a folder and, with a final slash, linked and unreadable folders."""
        try:
            start = self.location / self._usable(folder)
            self._confined(os.path.realpath(start))
        except (SourceError, ValueError):
            return
        errors: list[OSError] = []
        for parent, folders, names in os.walk(self.watch.add(start), onerror=errors.append):
            folders.sort()
            links = [
                f"{name}/" for name in folders if self.watch.add(Path(parent, name)).is_symlink()
            ]
            prefix = Path(parent).relative_to(self.location).as_posix() + "/"
            yield from (prefix.removeprefix("./") + name for name in sorted(names + links))
        for error in errors:
            if error.errno not in _ABSENT:
                yield Path(error.filename).relative_to(self.location).as_posix() + "/"

    def names(self, suffix: str, folder: str = "") -> list[str]:
        """List the names directly in a folder that have this ending."""
        try:
            place = self.watch.add(self.location / self._usable(folder))
            self._confined(os.path.realpath(place))
            return sorted(path.name for path in place.iterdir() if path.name.endswith(suffix))
        except (SourceError, OSError):
            return []

    @lazy
    def ignores_case(self) -> bool:
        """Whether names that differ only in letter case are one file here."""
        with suppress(OSError):
            names = {path.name for path in self.location.iterdir()}
            for other in sorted({name.swapcase() for name in names} - names)[:1]:
                return os.path.lexists(self.location / other)
        return windows_paths.IS_WINDOWS

    def may_have(self, path: str) -> bool:
        """Whether the file is there, or is where it cannot be looked for."""
        try:
            return self.size(path) is not None
        except SourceError:
            return True

    def kind(self, path: str) -> PathKind:
        """Tell what is at a path, without following a link at its end."""
        try:
            mode = os.lstat(self._unfollowed(path)).st_mode
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno not in _ABSENT:
                raise SourceError(reason(error)) from error
            mode = 0
        if not stat.S_ISDIR(mode):  # A folder's stamp changes with every name in it.
            self.watch.add(self.location / path)
        return _KINDS.get(stat.S_IFMT(mode), PathKind.OTHER if mode else PathKind.ABSENT)

    def is_executable(self, path: str) -> bool:
        _, status = self._look(path)
        return bool(status and status.st_mode & stat.S_IXUSR)

    def link_target(self, path: str) -> str:
        try:
            return os.readlink(self._unfollowed(path))  # noqa: PTH115 - pathlib would tidy it.
        except OSError as error:
            raise SourceError(reason(error)) from error

    def size(self, path: str) -> int | None:
        _, status = self._look(path)
        return status.st_size if status else None

    def hash(self, path: str, like: Hash = SHA256) -> Hash:
        real, status = self._look(path)
        if not status:
            raise SourceError("it has vanished")
        return _hash_file(real, disk.stamp_of(status), like.pattern)

    def read(self, path: str) -> bytes:
        return disk.read_file(Path(self._look(path)[0]), self.limits)

    def ref(self, path: str) -> FileRef:
        return FileRef(Path(os.path.normpath(self.location / path)))

    def _look(self, path: str) -> tuple[str, os.stat_result | None]:
        """The real path, and its status if it is a regular file."""
        if "\0" in path or len(path) > _LONGEST_PATH:
            return "", None
        real = ""
        named = path if os.path.isabs(path) else self._prefix + path  # noqa: PTH117
        try:
            real = self._real(path)
            status = os.stat(real)  # noqa: PTH116 - pathlib triples the time for an environment.
        except UnicodeError:
            return real, None
        except OSError as error:
            if error.errno not in _ABSENT:
                raise SourceError(reason(error)) from error
            self.watch.add_stamp(named, None)
            return real, None
        # Under the name that was asked for, so that a link which is aimed elsewhere counts too.
        self.watch.add_stamp(named, disk.stamp_of(status))
        return real, status if stat.S_ISREG(status.st_mode) else None

    def _real(self, path: str) -> str:
        real = self._unfollowed(path)
        return self._confined(os.path.realpath(real)) if os.path.islink(real) else real  # noqa: PTH114

    def _unfollowed(self, path: str) -> str:
        folder, name = os.path.split(self._usable(path))
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(self.location / folder)
        real = self._real_folders[folder].rstrip(os.sep) + os.sep + name
        return self._confined(os.path.realpath(real) if name == ".." else real)

    def _usable(self, path: str) -> str:
        if why := windows_paths.refusal(path, self._boundary, self.location):
            raise SourceError(why)
        return path

    def _confined(self, real: str) -> str:
        if not (real + os.sep).startswith(self._boundary):
            raise SourceError(f"it leads outside {self._boundary}")
        return real


@lru_cache(maxsize=50_000)
def _hash_file(real: str, _stamp: disk.Stamp, like: Hash) -> Hash:
    hasher = Hasher(like)
    with disk.open_regular(Path(real)) as stream:
        try:
            while chunk := stream.read(CHUNK):
                hasher.update(chunk)
        except OSError as error:
            raise SourceError(reason(error)) from error
    return hasher.result()
