"""Pairs the files of a release on both sides. A lock may hold one version in several entries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hunkwise.syntax.locks.entries import Entry, File
from hunkwise.syntax.locks.values import version_key


class Counterparts(NamedTuple):
    """Entries of one version that stand for each other. Neither side is empty."""

    old: list[Entry]
    new: list[Entry]

    @property
    def files(self) -> tuple[list[File], list[File]]:
        old, new = ([file for entry in side for file in entry.files] for side in self)
        return old, new

    @property
    def differ(self) -> bool:
        old, new = ({file.meaning for file in files} for files in self.files)
        return old != new


def counterparts(old: list[Entry], new: list[Entry]) -> Iterator[Counterparts]:
    """Pair a version's entries one to one if all keep their source and markers, else together."""
    before = _by_version(old)
    for version, after in _by_version(new).items():
        if version not in before:
            continue
        olds, news = _by_wording(before[version]), _by_wording(after)
        if olds.keys() == news.keys():
            yield from (Counterparts(olds[wording], news[wording]) for wording in news)
        else:
            yield Counterparts(before[version], after)


def unhashed_twins(old: list[Entry], new: list[Entry]) -> Iterator[Entry]:
    """Find new entries with no file, of a version for which another entry may list some."""
    before = _by_version(old)
    for version, after in _by_version(new).items():
        if version in before and not all(map(_lists_no_file, after)):
            sources = {entry.source for entry in before[version] if _lists_no_file(entry)}
            yield from (e for e in after if _lists_no_file(e) and e.source not in sources)


def _lists_no_file(entry: Entry) -> bool:
    return entry.has_all_files and not entry.files


def _by_version(entries: list[Entry]) -> dict[object, list[Entry]]:
    return _grouped(entries, lambda entry: version_key(entry.version))


def _by_wording(entries: list[Entry]) -> dict[object, list[Entry]]:
    return _grouped(entries, lambda entry: (entry.source, *entry.rest[:1]))


def _grouped(entries: list[Entry], key: Callable[[Entry], object]) -> dict[object, list[Entry]]:
    found: dict[object, list[Entry]] = {}
    for entry in entries:
        found.setdefault(key(entry), []).append(entry)
    return found
