"""Installed distributions: where they are, and which files they own."""

from __future__ import annotations

import csv
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from hunkwise.lazy import lazy, regex
from hunkwise.settings import Limits
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import Archive, SourceError, read_if_present
from hunkwise.sources.folder import Folder
from hunkwise.sources.watch import Watch
from hunkwise.syntax import layout
from hunkwise.text import from_bytes, split_lines

SITE_NAMES = ("site-packages", "dist-packages")

_CODE = (".py", ".pyw", ".pyc", ".pth", ".so", ".pyd")
_SEEDED = ("_virtualenv.py", "_virtualenv.pth", "easy-install.pth")
"""Put there by virtualenv, uv or `setup.py develop`, with no RECORD."""
_PREFIX = regex(r"(.+)/(?:lib(?:64)?/(?:python|pypy)[^/]*|Lib)/(?:site|dist)-packages$")


def is_code(path: str) -> bool:
    """Whether Python may run this file, on import or at start-up."""
    return path.endswith(_CODE)


def is_cache(path: str) -> bool:
    """Whether Python or the desktop writes this by itself. virtualenv lists cache folders too."""
    folder, _, name = f"/{path}".rpartition("/")
    is_byte_code = folder.endswith("/__pycache__") and not name.endswith((".py", ".so", ".pyd"))
    return is_byte_code or name in ("__pycache__", ".DS_Store")


class Site:
    """A folder that holds `.dist-info` folders. Its files are read within its environment."""

    def __init__(self, location: Path, limits: Limits, watch: Watch) -> None:
        self.location = location
        prefix = _PREFIX.match(location.resolve().as_posix())
        self.files = Folder(location, limits, watch, Path(prefix[1]) if prefix else None)

    @lazy
    def entries(self) -> list[str]:
        try:
            return sorted(path.name for path in self.files.watch.add(self.location).iterdir())
        except OSError:
            return []

    @lazy
    def dist_infos(self) -> list[str]:
        return [name for name in self.entries if name.endswith(".dist-info")]

    def distribution(self, dist_info: str, original: Archive | None = None) -> Distribution:
        return Distribution(
            self.files, dist_info, None, lambda: self._owned_by_others(dist_info), original
        )

    def tags_of(self, dist_info: str) -> set[str]:
        """The compatibility tags of the wheel that a distribution was installed from."""
        lines = self._lines(f"{dist_info}/WHEEL")
        return {line.removeprefix("Tag:").strip() for line in lines if line.startswith("Tag:")}

    def is_from_index(self, dist_info: str) -> bool:
        """False for an editable or locally built install, which no published wheel describes."""
        origin = "".join(self._lines(f"{dist_info}/direct_url.json"))
        return not origin or '.whl"' in origin

    def strays(self) -> Iterator[str]:
        """Modules and `.pth` files outside the packages of every distribution."""
        claimed = {package_folder(path) for paths in self._listed.values() for path in paths}
        known = {path for paths in self._listed.values() for path in paths}
        unlisted = self._unlisted_names()
        for path in self.files.paths():
            if not is_code(path) or is_cache(path) or path in known or path in _SEEDED:
                continue
            top = path.partition("/")[0]
            if top.partition(".")[0] in unlisted or top == "bin":  # `pip install --target`.
                continue
            if path.removesuffix("c") not in known and claimed.isdisjoint(folders_of(path)):
                yield path

    @lazy
    def _listed(self) -> dict[str, set[str]]:
        """For each distribution, the paths that it lists."""
        listed = {}
        for name in self.entries:
            if name.endswith(".dist-info"):
                listed[name] = set(map(self._normal, _first_fields(self._lines(f"{name}/RECORD"))))
            elif name.endswith(".egg-info"):
                lines = self._lines(f"{name}/installed-files.txt")
                listed[name] = {self._normal(f"{name}/{line.strip()}") for line in lines}
        return listed

    def _owned_by_others(self, dist_info: str) -> set[str]:
        return {path for name, paths in self._listed.items() if name != dist_info for path in paths}

    def _unlisted_names(self) -> set[str]:
        """Top-level names of distributions with no list of files, as system packages often are."""
        names = set()
        for name, paths in self._listed.items():
            if not paths:
                names.add(re.split(r"[-.]", name)[0].lower())
                names.update(line.strip() for line in self._lines(f"{name}/top_level.txt"))
        return names

    def _normal(self, path: str) -> str:
        path = posixpath.normpath(path.replace("\\", "/"))
        return path.removeprefix(self.location.absolute().as_posix() + "/")

    def _lines(self, path: str) -> list[str]:
        try:
            return split_lines(from_bytes(read_if_present(self.files, path) or b""))
        except SourceError:
            return []


def _first_fields(lines: list[str]) -> Iterator[str]:
    try:
        yield from (row[0] for row in csv.reader(lines) if row)
    except csv.Error:
        return


def package_folder(path: str) -> str | None:
    """The folder that listing this path makes a distribution answer for, with all below it."""
    folder = posixpath.dirname(path)
    return None if not folder or is_cache(path) or layout.escapes(path) else folder


def folders_of(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while (path := posixpath.dirname(path)).strip("/"):
        yield path


def sites_in(environment: Path) -> list[Path]:
    """The site-packages folders of a virtual environment, each once."""
    patterns = ("lib*/*/site-packages", "Lib/site-packages")
    found = sorted(path for pattern in patterns for path in environment.glob(pattern))
    return list({os.path.realpath(path): path for path in reversed(found)}.values())
