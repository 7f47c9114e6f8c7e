"""The files that a lock's releases may be read from: in folders, in the cache or on an index."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.files import Archive, SourceError
from hunkwise.sources.finder import Finder
from hunkwise.sources.index import cache
from hunkwise.sources.index.answers import Answer, Answers, Release
from hunkwise.sources.watch import Watch

if TYPE_CHECKING:
    from hunkwise.sources.index.batch import Batch

_Result = TypeVar("_Result")


class LockedFiles:
    """Lists each folder once, so build a new one for each check."""

    def __init__(self, finder: Finder, answers: Answers, all_wheels: bool = False) -> None:
        self.finder, self.answers, self.all_wheels = finder, answers, all_wheels
        self._watch = finder.watch
        self._names: dict[Path, list[str]] = {}

    @property
    def is_asked_for(self) -> bool:
        """Whether an option asked for files, so that going on without them is a failure."""
        return not self.finder.use_cache

    def answer(self, release: Release) -> Answer:
        return self.answers.get(release) or Answer()

    @contextmanager
    def batch(self) -> Iterator[Batch | None]:
        """Open the way to the indexes, if the user has asked for downloads."""
        if not self.finder.fetch:
            yield None
            return
        from hunkwise.sources.index.batch import Batch

        with closing(Batch(self.finder.limits, self.finder.fetch, self.answers)) as batch:
            yield batch

    def in_folders(self, release: Release) -> list[Path]:
        """List the files that are named as a release's, the nearest folder first."""
        return [
            folder / name
            for folder in dict.fromkeys(self.finder.folders)
            for name in release.files_among(self._names_in(folder))
        ]

    def in_cache(self, release: Release, sha256s: Collection[str] | None) -> list[Path]:
        """List a release's earlier downloads, where those count: by hash, or else all of them."""
        if not self.finder.use_cache:
            return []
        known = self._cached
        folders = known.values() if sha256s is None else filter(None, map(known.get, sha256s))
        return [
            folder / name
            for folder in folders
            for name in release.files_among(self._names_in(folder))
        ]

    def measure(self, path: Path, algorithms: Iterable[str]) -> tuple[Mapping[str, str], int]:
        """Give a file's hashes and its size."""
        return cache.measure(self._watch.add(path), algorithms)

    def derive(self, path: Path, work: Callable[[Archive], _Result]) -> _Result:
        """Open a file and give it to `work`. The result, or the error, lasts until it changes."""
        result = _derive(path, disk.stamp(self._watch.add(path)), self.finder.limits, work)
        if isinstance(result, _Failure):
            raise SourceError(result)
        return cast(_Result, result)

    @lazy
    def _cached(self) -> dict[str, Path]:
        root = dirs.wheel_cache()
        return {name: root / name for name in self._names_in(root) if len(name) == 64}

    def _names_in(self, folder: Path) -> list[str]:
        if folder not in self._names:
            try:
                self._names[folder] = sorted(p.name for p in self._watch.add(folder).iterdir())
            except OSError:
                self._names[folder] = []
        return self._names[folder]


class _Failure(str):
    """A message, kept in place of a result."""


@lru_cache(maxsize=2048)
def _derive(
    path: Path, _stamp: disk.Stamp | None, limits: Limits, work: Callable[[Archive], object]
) -> object:
    try:
        archive = Finder((), limits, Watch()).open(path)
    except SourceError as error:
        return _Failure(error)
    try:
        return work(archive)
    except SourceError as error:
        return _Failure(f"{path.name}: {error}")
