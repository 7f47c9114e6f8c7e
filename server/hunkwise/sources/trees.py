"""The tree that a patch is for, and the other patches of its series."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.evidence import Tree
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder
from hunkwise.sources.watch import Watch
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.text import from_bytes

_NUMBERED = regex(r"((?:v\d+-)?)\d{2,4}-.*\.(?:patch|diff)")
_MOST_FOLDERS_UP = 4


def stated_tree(root: Path, patch: Path | None, limits: Limits, watch: Watch) -> Tree:
    return Tree(Folder(root, limits, watch), False, *_series_around(patch, limits, watch))


def guessed_tree(
    patch: Path | None, workspace: Path | None, limits: Limits, watch: Watch
) -> Tree | None:
    """The nearest repository or quilt tree around the patch, or else the workspace."""
    root = workspace
    for folder in patch.parents if patch else ():
        markers = (".git", ".hg", ".svn", ".pc", "debian/patches/series", "patches/series")
        if any(_exists(folder / marker, watch) for marker in markers):
            root = folder if not workspace or folder.is_relative_to(workspace) else workspace
            break
        if folder == workspace:
            break
    root = root or (patch and patch.parent)
    return (
        Tree(Folder(root, limits, watch), True, *_series_around(patch, limits, watch))
        if root
        else None
    )


def _exists(marker: Path, watch: Watch) -> bool:
    """Test for a marker. One that is there is not watched, since `.git` changes all the time."""
    return marker.exists() or watch.add(marker).exists()


def _series_around(
    patch: Path | None, limits: Limits, watch: Watch
) -> tuple[tuple[Document, ...], tuple[Document, ...]]:
    series = (
        (_listed_series(patch, limits, watch) or _numbered_series(patch, watch)) if patch else []
    )
    if not patch or not series:
        return (), ()
    documents = [_read(path, disk.stamp(watch.add(path)), limits) for path in series]
    index = series.index(patch)
    return tuple(documents[:index]), tuple(documents[index + 1 :])


def _listed_series(patch: Path, limits: Limits, watch: Watch) -> list[Path]:
    """The patches in the quilt `series` file that lists this one."""
    for folder in patch.parents[:_MOST_FOLDERS_UP]:
        try:
            lines = from_bytes(disk.read_file(watch.add(folder / "series"), limits)).splitlines()
        except SourceError:
            continue
        names = [words[0] for line in lines if (words := line.partition("#")[0].split())]
        series = [folder / name for name in names if not layout.escapes(name) and "\0" not in name]
        if patch in series:
            return series
    return []


def _numbered_series(patch: Path, watch: Watch) -> list[Path]:
    """`0001-….patch` and its siblings, as `git format-patch` names them."""
    if not (own := _NUMBERED.fullmatch(patch.name)):
        return []
    try:
        matches = [_NUMBERED.fullmatch(path.name) for path in watch.add(patch.parent).iterdir()]
    except OSError:
        return []
    names = {match[0] for match in matches if match and match[1] == own[1]}
    return [patch.with_name(name) for name in sorted(names | {patch.name})]


@lru_cache(maxsize=512)
def _read(path: Path, _stamp: disk.Stamp | None, limits: Limits) -> Document:
    try:
        return Document.from_bytes(disk.read_file(path, limits)).plain
    except SourceError:
        return Document.of("")
