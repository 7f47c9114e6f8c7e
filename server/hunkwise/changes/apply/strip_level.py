"""Finds how many leading folders to drop from a patch's names, as `patch -p` does."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import PurePath

from hunkwise.syntax.model import Dialect, Section, Status
from hunkwise.syntax.paths import strip_components

_DEEPEST = 8
_SAMPLED = 16


def strip_level(sections: Sequence[Section], root: PurePath, exists: Callable[[str], bool]) -> int:
    """Take the level at which most files exist, and at a tie the one that the names suggest.

    Names that start with `a/` and `b/` say where their files are. They lose more than that only
    where `root` is itself the folder that is dropped, so that no namesake is ever matched.
    """
    sample = existing_sample(sections) or sections[:_SAMPLED]
    names = [name for section in sample for name in (section.old_name, section.new_name) if name]
    if any(map(_is_prefixed, sample)):
        levels = [n for n in range(1, _DEEPEST) if any(_leads_to(root, name, n) for name in names)]
    else:
        is_paired = any(section.new_name != section.new_path for section in sample)
        levels = [int(is_paired), *range(_DEEPEST + 1)]

    def found(level: int) -> int:
        targets = (filter(None, target_paths(section, level)) for section in sample)
        return sum(any(map(exists, paths)) for paths in targets)

    if len(levels) < 2 or found(levels[0]) == len(sample) or not existing_sample(sample):
        return levels[0] if levels else 1
    return max(levels, key=found)


def other_level(
    section: Section, stated: int, exists: Callable[[str], bool]
) -> tuple[int, str] | None:
    """Find a level at which the section's file exists, and that file. A namesake will not do."""
    levels = range(2 if _is_prefixed(section) else _DEEPEST + 1)
    found = ((n, path) for n in levels if n != stated for path in target_paths(section, n))
    return next(((n, path) for n, path in found if path and exists(path)), None)


def with_single_slashes(section: Section) -> Section:
    """Read the names as patch does, for which `a//f` is `a/f`."""
    old, new = (name and re.sub("/+", "/", name) for name in (section.old_name, section.new_name))
    return section._replace(old_name=old, new_name=new)


def _is_prefixed(section: Section) -> bool:
    old, new = section.old_name or "", section.new_name or ""
    if section.dialect is Dialect.GIT:
        return (old or None, new or None) != (section.old_path, section.new_path)
    is_classic = section.dialect is Dialect.CLASSIC and old != new
    return is_classic and (old.startswith("a/") or new.startswith("b/"))


def _leads_to(root: PurePath, name: str, level: int) -> bool:
    dropped = tuple(name.split("/")[1:level])
    return len(dropped) == level - 1 and root.parts[len(root.parts) - len(dropped) :] == dropped


def existing_sample(sections: Sequence[Section]) -> list[Section]:
    """Pick sections from all over a patch whose files should be there before it is applied."""
    added = Status.ADDED  # Looking a member up takes longer than the rest of the loop.
    existing = [section for section in sections if section.status is not added]
    return existing[:: len(existing) // _SAMPLED + 1]


def target_paths(section: Section, level: int) -> tuple[str | None, str | None]:
    """Give the old and the new path within the tree. One that is too short for the level is ""."""
    names = section.old_name, section.new_name
    if section.dialect is Dialect.GIT and section.status.has_source:
        names, level = (section.old_path, section.new_path), max(0, level - 1)
    old, new = (name and (strip_components(name, level) or "") for name in names)
    return old, new
