"""Finds a named wheel on disk and, only when asked to, has it downloaded."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hunkwise.settings import Limits
from hunkwise.sources import dirs
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.evidence import Distribution, FilePair
from hunkwise.sources.files import Files, Progress, SourceError
from hunkwise.syntax.model import Title


class Finder(NamedTuple):
    folders: tuple[Path, ...]
    limits: Limits
    fetch: Progress | None = None
    """Given only when the user has asked for downloads."""

    def find(self, wanted: ArtifactSpec) -> Path | None:
        for folder in self._folders():
            if names := [name for name in _names_in(folder) if wanted.matches(name)]:
                return folder / (names[0] if wanted.tags else best_for_this_machine(names))
        if self.fetch is None:
            return None
        from hunkwise.sources.index import download

        return download.download(wanted, self.limits, self.fetch)

    def pair(self, title: Title) -> FilePair | None:
        """Both wheels that a title names, or None unless both are at hand."""
        if not title.names_wheels:
            return None
        old = self.find(ArtifactSpec(title.project, title.old.version, title.old.tags))
        new = old and self.find(ArtifactSpec(title.project, title.new.version, title.new.tags))
        return FilePair(self.open(old), self.open(new)) if old and new else None

    def named(self, argument: str) -> Path:
        """The wheel that a user means by a path or by `name==version`."""
        name, pinned, version = argument.partition("==")
        if not pinned or Path(argument).exists():
            return Path(argument)
        if found := self.find(ArtifactSpec(name.strip(), version.strip())):
            return found
        raise SourceError(f"no wheel found for {argument}")

    def open(self, path: Path) -> Files:
        return self.distribution(path).files

    def distribution(self, path: Path) -> Distribution:
        from hunkwise.sources.archives.wheel import open_wheel

        try:
            return open_wheel(path.absolute(), self.limits).distribution
        except SourceError as error:
            raise SourceError(f"{path.name}: {error}") from error

    def _folders(self) -> Iterator[Path]:
        yield from self.folders
        yield dirs.wheel_cache()


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(path.name for path in folder.iterdir() if path.suffix == ".whl")
    except OSError:
        return []
