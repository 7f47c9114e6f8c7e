"""A folder of installed distributions, and which files each of them lists."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterator
from pathlib import Path

from hunkwise.lazy import lazy, regex
from hunkwise.settings import Limits
from hunkwise.sources import windows_paths
from hunkwise.sources.environment import paths
from hunkwise.sources.environment.conda import CondaRecords
from hunkwise.sources.files import SourceError, has_file, read_if_present
from hunkwise.sources.folder import Folder
from hunkwise.sources.watch import Watch
from hunkwise.text import from_bytes, split_lines

_PREFIX = regex(r"(.+)/(?:lib(?:64)?/(?:python|pypy)[^/]*|Lib)/(?:site|dist)-packages$")
_ROUNDABOUT = regex(r"^/|^[A-Za-z]:/|//|(?:^|/)\.\.?(?:/|$)")
_LONGEST_PATH = 4096


class Site:
    """A folder that holds `.dist-info` folders. Its files are read within its environment."""

    def __init__(self, location: Path, limits: Limits, watch: Watch) -> None:
        self.location = location
        self._real = location.resolve()
        self._spellings: dict[str, str] = {}
        prefix = _PREFIX.match(self._real.as_posix())
        self.files = Folder(location, limits, watch, Path(prefix[1]) if prefix else None)
        self.to_prefix = prefix and "../" * prefix[0].count("/", prefix.end(1))
        """The way up to the environment's top, where this folder is laid out as part of one."""

    @lazy
    def dist_infos(self) -> list[str]:
        """The `.dist-info` folders. A file of such a name, or a link to another folder, is none."""
        places = ((name, self.location / name) for name in self.files.names(".dist-info"))
        return [
            name
            for name, place in places
            if place.is_dir() and place.resolve().name.endswith(".dist-info")
        ]

    @property
    def has_windows_layout(self) -> bool:
        return self.to_prefix == "../../"

    @lazy
    def scripts(self) -> str:
        """The folder of commands, with a final slash."""
        return f"{self.to_prefix or ''}{'Scripts' if self.has_windows_layout else 'bin'}/"

    @lazy
    def conda(self) -> CondaRecords:
        return CondaRecords(self)

    def locate(self, path: str) -> str:
        """Give the one spelling, from this folder, of the file that a list of files names."""
        if "\\" in path and (windows_paths.IS_WINDOWS or not has_file(self.files, path)):
            path = path.replace("\\", "/")
        if path.startswith("//") or len(path) > _LONGEST_PATH or self.is_off_limits(path):
            return path
        if not _ROUNDABOUT.search(path):
            return self._in_case_on_disk(path)
        # `pip install --target` writes RECORD two folders deep, then moves all into one folder.
        moved = path.removeprefix("../../")
        is_plain = not _ROUNDABOUT.search(moved)
        if is_plain and has_file(self.files, moved) and not has_file(self.files, path):
            return moved
        folder, name = os.path.split(path)
        try:
            real = Path(os.path.realpath(self._real / folder), name)
            return os.path.relpath(real, self._real).replace(os.sep, "/")
        except (ValueError, OSError):
            return path

    def _in_case_on_disk(self, path: str) -> str:
        """On Windows `Demo/` and `demo/` are one folder, spelt as its first owner spelt it."""
        if not windows_paths.IS_WINDOWS or "/" not in path:
            return path
        folder, _, name = path.rpartition("/")
        if folder not in self._spellings:
            real = os.path.realpath(self._real / folder).replace(os.sep, "/")[-len(folder) :]
            is_alike = real != folder and real.lower() == folder.lower()
            self._spellings[folder] = real if is_alike and not self._is_renamed(real) else folder
        return f"{self._spellings[folder]}/{name}"

    def _is_renamed(self, folder: str) -> bool:
        """Whether no owner spells a folder so. Python then cannot import from it."""
        return any(
            names and each.rpartition("/")[2] not in names
            for each in paths.folders_of(f"{folder}/")
            for names in [self._folder_names.get(each.lower())]
        )

    @lazy
    def _folder_names(self) -> dict[str, set[str]]:
        """For each folder in lower case, how the RECORDs spell its last part."""
        names: dict[str, set[str]] = {}
        for dist_info in self.dist_infos:
            for path, _ in _rows(self.lines(f"{dist_info}/RECORD")):
                for folder in paths.folders_of(path[:_LONGEST_PATH].replace("\\", "/")):
                    names.setdefault(folder.lower(), set()).add(folder.rpartition("/")[2])
        return names

    @lazy
    def records(self) -> dict[str, dict[str, str]]:
        """For each `.dist-info` folder, the hash field of each path in its RECORD."""
        return {
            name: {
                self.locate(path): digest for path, digest in _rows(self.lines(f"{name}/RECORD"))
            }
            for name in self.dist_infos
        }

    @lazy
    def egg_infos(self) -> dict[str, set[str]]:
        """For each `.egg-info`, the paths that it lists. It has no hashes, and often no list."""
        return {
            name: {
                self.locate(f"{name}/{line.strip()}")
                for line in self.lines(f"{name}/installed-files.txt")
                if line.strip()
            }
            for name in self.files.names(".egg-info")
        }

    @lazy
    def listed(self) -> set[str]:
        """The paths in any RECORD."""
        return {path for record in self.records.values() for path in record}

    @lazy
    def folder_owners(self) -> dict[str, set[str]]:
        """For each folder, the distributions whose RECORD lists a file directly in it."""
        owners: dict[str, set[str]] = {}
        for name, record in self.records.items():
            for folder in filter(None, map(paths.package_folder, record)):
                owners.setdefault(folder, set()).add(name)
        return owners

    @lazy
    def unlisted_names(self) -> dict[str, str]:
        """The top-level names of distributions with no list of files, each with its metadata."""
        return {
            top.strip(): name
            for name, listed in (*self.egg_infos.items(), *self.records.items())
            if not listed
            for top in (re.split(r"[-.]", name)[0].lower(), *self.lines(f"{name}/top_level.txt"))
            if top.strip()
        }

    def is_link(self, path: str) -> bool:
        return not self.is_off_limits(path) and (self.location / path).is_symlink()

    def is_off_limits(self, path: str) -> bool:
        """Whether Windows must not even be asked about a path that a file here states."""
        return bool(windows_paths.refusal(path, self._real, self.location))

    def text(self, path: str) -> str:
        """Read a file of metadata; empty if it is absent or cannot be read."""
        try:
            return from_bytes(read_if_present(self.files, path) or b"")
        except SourceError:
            return ""

    def lines(self, path: str) -> list[str]:
        return split_lines(self.text(path))


def _rows(lines: list[str]) -> Iterator[tuple[str, str]]:
    try:
        yield from ((row[0], "".join(row[1:2])) for row in csv.reader(lines) if row)
    except csv.Error:
        return
