"""Finds a named wheel or sdist on disk and, only when asked to, has it downloaded."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources import dirs
from hunkwise.sources.archives.absent import ABSENT
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.evidence import Distribution, FilePair
from hunkwise.sources.files import Archive, ArchiveKind, Progress, SourceError
from hunkwise.sources.index import cache
from hunkwise.sources.index.errors import NotOnIndex
from hunkwise.sources.watch import Watch
from hunkwise.syntax import layout

_PIN = regex(r"([^/\\]+?)==([^/\\]*)(?<!\.whl)")


def pinned(argument: str) -> ArtifactSpec | None:
    """Read `name==version`. A file of that name does not count, since a checkout may hold one."""
    match = _PIN.fullmatch(argument)
    return (
        ArtifactSpec(match[1].strip(), match[2].strip())
        if match and not layout.sdist_suffix(argument)
        else None
    )


class Finder(NamedTuple):
    folders: tuple[Path, ...]
    limits: Limits
    watch: Watch
    fetch: Progress | None = None
    """Given only when the user has asked for downloads."""
    use_cache: bool = False
    """Whether earlier downloads will do, without asking the index for their hash."""

    def candidates(self, spec: ArtifactSpec) -> list[Path]:
        """List the wheels that fit, from the first place that has any."""
        for folder in self.folders:
            if paths := spec.files_in(self.watch.add(folder)):
                return paths
        if self.fetch:
            from hunkwise.sources.index import download

            return [download.download(spec, self.limits, self.fetch)]
        if not self.use_cache:
            return []
        self.watch.add(dirs.wheel_cache())
        return cache.cached_wheels(spec)

    def find(self, spec: ArtifactSpec) -> Path | None:
        """Find the wheel that an installer would pick of those that fit."""
        by_name = {path.name: path for path in reversed(self.candidates(spec))}
        return by_name[best_for_this_machine(by_name)] if by_name else None

    def named(self, argument: str) -> Path:
        """Find the file that a user means by a path, or by `name==version`.

        That is a wheel, or else the sdist. What the named folders hold comes before any download.
        """
        if not (spec := pinned(argument)):
            return Path(argument)
        at_hand = self._replace(fetch=None, use_cache=False)
        if path := at_hand.find(spec) or at_hand._sdist(spec):
            return path
        try:
            path = self.find(spec) or self._sdist(spec)
        except NotOnIndex:
            if not (path := self._sdist(spec)):
                raise
        if not path:
            raise SourceError(f"no wheel or sdist found for {argument}")
        return path

    def pair(self, old: str, new: str) -> FilePair:
        """Open what two arguments name. If one is an sdist, the other is too where it can be."""
        first = self._opened(old, as_sdist=bool(layout.sdist_suffix(new)))
        second = self._opened(new, as_sdist=first.kind is ArchiveKind.SDIST)
        if second.kind is ArchiveKind.SDIST and first.kind is ArchiveKind.WHEEL:
            first = self._opened(old, as_sdist=True)
        return FilePair(first, second)

    def _opened(self, argument: str, *, as_sdist: bool) -> Archive:
        spec = pinned(argument) if as_sdist else None
        return self.open((spec and self._sdist(spec)) or self.named(argument))

    def _sdist(self, spec: ArtifactSpec) -> Path | None:
        try:
            return self.find(spec._replace(is_sdist=True))
        except NotOnIndex:
            return None

    def open(self, path: Path) -> Archive:
        """Open a wheel or an sdist; or for the location of an absent side, that."""
        from hunkwise.sources.archives.opening import open_archive

        if path.absolute() == ABSENT.location:
            return ABSENT
        with _naming(path):
            return open_archive(self.watch.add(path.absolute()), self.limits)

    def distribution(self, path: Path) -> Distribution:
        """Open a wheel as the files that its own RECORD describes."""
        from hunkwise.sources.archives.wheel import open_wheel

        with _naming(path):
            return open_wheel(self.watch.add(path.absolute()), self.limits).distribution


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        raise SourceError(f"{path.name}: {error}") from error
