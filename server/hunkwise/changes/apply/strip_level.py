"""Finds how many leading folders to drop from a patch's names, as `patch -p` does."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hunkwise.syntax.model import Section, Status
from hunkwise.syntax.paths import strip_components

_DEEPEST = 8
_SAMPLED = 16


def strip_level(sections: Sequence[Section], exists: Callable[[str], bool]) -> int | None:
    """The level at which most files exist. None for the paths as the outline shows them."""
    sample = existing_sample(sections)

    def found(level: int | None) -> int:
        targets = (filter(None, target_paths(section, level)) for section in sample)
        return sum(any(map(exists, paths)) for paths in targets)

    if found(None) == len(sample):
        return None
    return max([None, *range(_DEEPEST + 1)], key=found)


def existing_sample(sections: Sequence[Section]) -> list[Section]:
    """Sections from all over a patch whose files should be there before it is applied."""
    existing = [section for section in sections if section.status is not Status.ADDED]
    return existing[:: len(existing) // _SAMPLED + 1]


def target_paths(section: Section, level: int | None) -> tuple[str | None, str | None]:
    """The old and the new path within the tree."""
    if level is None:
        return section.old_path, section.new_path
    old, new = section.old_name, section.new_name
    return old and strip_components(old, level), new and strip_components(new, level)
