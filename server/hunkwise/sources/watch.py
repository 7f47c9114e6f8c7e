"""Remembers the files that an analysis read, to tell when its results are out of date."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar, cast

from hunkwise.sources import disk


class Watch:
    """Only a path's first state is kept, since that is the one which results may rest on."""

    def __init__(self) -> None:
        self._stamps: dict[str, disk.Stamp | None] = {}
        self._included: set[Watch] = set()

    def add(self, path: Path) -> Path:
        """Watch a file, or a folder's list of names. Call this before reading it."""
        if str(path) not in self._stamps:
            self.add_stamp(str(path), disk.stamp(path))
        return path

    def add_stamp(self, path: str, stamp: disk.Stamp | None) -> None:
        """Watch a path whose state the caller has just looked up; None if it is absent."""
        self._stamps.setdefault(path, stamp)

    def include(self, other: Watch) -> None:
        """Watch all that a shared result rests on, now and later."""
        self._included.add(other)

    def has_changed(self) -> bool:
        return any(map(Watch.has_changed, list(self._included))) or any(
            disk.stamp(Path(path)) != was for path, was in list(self._stamps.items())
        )


class Watched(Protocol):
    @property
    def watch(self) -> Watch: ...


W = TypeVar("W", bound=Watched)


class Shared:
    """Sources that serve many documents or edits, such as a series or a repository."""

    def __init__(self) -> None:
        self._sources: dict[object, Watched] = {}

    def get(self, key: object, make: Callable[[], W]) -> W:
        return cast(W, self._sources.get(key) or self._sources.setdefault(key, make()))

    def forget_changed(self) -> None:
        for key, source in list(self._sources.items()):
            if source.watch.has_changed():
                self._sources.pop(key, None)
