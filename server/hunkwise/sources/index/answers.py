"""What is asked of the indexes about a release, and what they say. Nothing here is slow to load."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, MutableMapping
from datetime import date
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from hunkwise.sources.evidence import Unavailable
from hunkwise.syntax import layout
from hunkwise.wording import clip, escape_unprintable


class Release(NamedTuple):
    name: str
    """Normalised."""
    version: str

    def __str__(self) -> str:
        return escape_unprintable(clip(f"{self.name} {self.version}", 200))

    def files_among(self, file_names: Iterable[str]) -> list[str]:
        return self.select(files_by_version(self.name, file_names))

    def file_key(self, file_name: str) -> object:
        """Equal for two spellings of the name of one of its files."""
        name = file_name.lower()
        if not self.files_among([name]):
            return name
        if wheel := layout.WheelName.parse(name):
            parts = wheel.tags.split("-")
            return *parts[:-3], *(frozenset(tags.split(".")) for tags in parts[-3:])
        return (layout.sdist_suffix(name),)

    def select(self, by_version: Mapping[str, list[str]]) -> list[str]:
        """Pick its own from the result of `files_by_version`."""
        own = (version for version in by_version if layout.same_version(version, self.version))
        return [name for version in own for name in by_version[version]]


def files_by_version(project: str, file_names: Iterable[str]) -> dict[str, list[str]]:
    """Sort out a project's wheels and sdists, by the version as their names spell it."""
    found: dict[str, list[str]] = {}
    start = project.partition("-")[0]
    for name in file_names:
        if name.lower().startswith(start):
            named = layout.WheelName.parse(name) or layout.SdistName.parse(name, project)
            if named and layout.same_name(named.name, project):
                found.setdefault(named.version, []).append(name)
    return found


class Offer(NamedTuple):
    """One file, as a source lists it."""

    url: str
    hashes: dict[str, str]
    """In lower-case hex, by algorithm."""
    origin: str
    """The source, as messages name it."""
    size: int | None = None
    yanked: str | None = None
    """The reason, which may be empty."""
    uploaded: date | None = None
    has_provenance: bool = False


class Question(NamedTuple):
    """A release, and the files of it that are looked for. With none, any will do."""

    release: Release
    names: frozenset[str] = frozenset()
    digests: frozenset[str] = frozenset()
    """Of the files whose names are not known."""


class Answer(NamedTuple):
    offers: Mapping[str, Offer] = MappingProxyType({})
    """By file name."""
    shortfall: Unavailable | None = None
    """Why a file that was looked for is not among them."""
    is_whole: bool = False
    """Whether every source that counts gave its list, so that a file's absence means something."""
    downloads: Mapping[str, Path] = MappingProxyType({})
    failures: Mapping[str, str] = MappingProxyType({})
    """Why a file could not be downloaded."""


Answers = MutableMapping[Release, Answer]
