"""Turns a `series` file or a folder into patches, and says in one line what becomes of each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hunkwise.cli.terminal import inert
from hunkwise.rules.patch_status import Judgement
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder
from hunkwise.sources.listing import Listed, Listing, is_series
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document, Kind
from hunkwise.syntax.series import NAME
from hunkwise.wording import escape_unprintable


class Target(NamedTuple):
    name: str
    was_found: bool = False
    """Whether a folder or a series led to it, rather than the user."""
    listed: Listed | None = None
    left_out: bool = False
    """Whether it lies beside a series that does not list it."""


class PatchLine(NamedTuple):
    path: str
    judgement: Judgement | None

    def __str__(self) -> str:
        return inert(f"{escape_unprintable(self.path)}: {self.judgement or 'not checked'}")


def in_series_order(targets: Sequence[Target], limits: Limits) -> list[Target]:
    """Follow each series with the patches that it lists, which then come nowhere else."""
    listings = {
        Path(target.name).absolute(): list(_patches(Path(target.name), listing))
        for target in targets
        if (listing := _listing(target, limits))
    }
    if not listings:
        return list(targets)
    members = {Path(patch.name).absolute() for patches in listings.values() for patch in patches}
    folders = [series.parent for series in listings]
    ordered: dict[Path, Target] = {}
    for target in targets:
        path = Path(target.name).absolute()
        if path not in members:
            is_beside = target.was_found and any(map(path.is_relative_to, folders))
            ordered.setdefault(path, target._replace(left_out=is_beside and path not in listings))
        for patch in listings.get(path, ()):
            ordered.setdefault(Path(patch.name).absolute(), patch)
    return list(ordered.values())


def _listing(target: Target, limits: Limits) -> Listing | None:
    path = Path(target.name)
    if path.name != NAME or (target.was_found and not is_series(path)):
        return None
    try:
        text = Document.from_bytes(disk.read_file(path, limits)).text
    except SourceError:
        return None  # Reading it as a document reports that.
    if Document(text, named_series=True).kind is not Kind.SERIES:
        return None
    return Listing(text, Folder(path.absolute().parent, limits, Watch()), None, limits)


def _patches(series: Path, listing: Listing) -> Iterable[Target]:
    return (Target(str(series.parent / p.entry.name), True, p) for p in listing.patches)


def as_json(lines: Iterable[PatchLine]) -> Iterator[dict[str, object]]:
    for path, judgement in lines:
        if judgement:
            yield {"path": path, "status": judgement.status, "reason": judgement.reason or None}
