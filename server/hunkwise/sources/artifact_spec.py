"""Which wheel or sdist is meant, and whether a file name is that one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hunkwise.syntax import layout
from hunkwise.wording import clip, escape_unprintable


class ArtifactSpec(NamedTuple):
    name: str
    version: str
    tags: str | frozenset[str] | None = None
    """As in the file name; or as the WHEEL file lists them; or None for the best there is."""
    is_sdist: bool = False
    suffix: str = ""
    """For an sdist, how its file name ends; empty for the best there is."""

    @property
    def kind(self) -> str:
        return "sdist" if self.is_sdist else "wheel"

    def __str__(self) -> str:
        tags = f" ({self.tags})" if isinstance(self.tags, str) else ""
        return escape_unprintable(clip(f"{self.name} {self.version}{tags}", 200))

    def matches(self, file_name: str) -> bool:
        if self.is_sdist:
            sdist = layout.SdistName.parse(file_name, self.name)
            is_release = sdist is not None and layout.same_version(sdist.version, self.version)
            return is_release and file_name.lower().endswith(self.suffix)
        wheel = layout.WheelName.parse(file_name)
        if not wheel or not layout.same_name(wheel.name, self.name):
            return False
        if not layout.same_version(wheel.version, self.version):
            return False
        if isinstance(self.tags, str):
            same_build = self.tags.split("-")[:-3] == wheel.tags.split("-")[:-3]
            return same_build and _expanded(self.tags) == _expanded(wheel.tags)
        return self.tags is None or self.tags == _expanded(wheel.tags)

    def files_in(self, folder: Path) -> list[Path]:
        """List the files in a folder that are named like this one."""
        start = layout.normal_name(self.name).partition("-")[0]
        try:
            names = [name for name in os.listdir(folder) if name.lower().startswith(start)]  # noqa: PTH208
        except OSError:
            return []
        return sorted(folder / name for name in names if self.matches(name))


def _expanded(tags: str) -> frozenset[str]:
    pythons, abis, platforms = (part.split(".") for part in f"--{tags}".split("-")[-3:])
    return frozenset(f"{p}-{a}-{o}" for p in pythons for a in abis for o in platforms)


def best_for_this_machine(file_names: Iterable[str]) -> str:
    """The wheel that an installer would pick here; failing that, the first by name.

    An sdist is picked only where there is no wheel, and the standard format before the others.
    """
    every = sorted(file_names)
    names = [name for name in every if not layout.sdist_suffix(name)]
    if not names:
        return min(every, key=lambda name: layout.SDIST_SUFFIXES.index(layout.sdist_suffix(name)))
    return names[0] if len(names) == 1 else min(names, key=_rank)


def fits_this_machine(file_name: str) -> bool:
    """Whether an installer here would take this file."""
    return bool(layout.sdist_suffix(file_name)) or _rank(file_name) < len(_ranks())


def _rank(wheel: str) -> int:
    ranks = _ranks()
    return min(ranks.get(tag, len(ranks)) for tag in _expanded(wheel.removesuffix(".whl")))


@cache
def _ranks() -> dict[str, int]:
    from packaging.tags import sys_tags

    return {tag: rank for rank, tag in enumerate(dict.fromkeys(map(str, sys_tags())))}
