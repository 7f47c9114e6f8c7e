"""Finds the tree that a patch is for, and the series that it is in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from hunkwise.lazy import regex
from hunkwise.sources import disk
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.evidence import Evidence, Tree
from hunkwise.sources.files import SourceError, has_file
from hunkwise.sources.folder import Folder
from hunkwise.sources.listing import Listing
from hunkwise.sources.series import Member, Order, Series
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Commit
from hunkwise.syntax.series import read_series
from hunkwise.text import decode

_NUMBERED = regex(r"((?:v\d+-)?)\d{2,4}-.*\.(?:patch|diff)")
_COUNTED_SUBJECT = regex(r"\[[^]]*\b\d+/\d+\]")
_MOST_FOLDERS_UP = 4
_SAMPLED = 16
_MARKERS = (".git", ".hg", ".svn", ".pc", "debian/patches/series", "patches/series")


def find_tree(document: Document, patch: Path | None, context: CheckContext) -> Tree | None:
    """Find the stated tree, or in an editor guess one."""
    limits, paths = context.settings.limits, [s.path or "" for s in document.sections[:_SAMPLED]]
    folders = [Folder(root, limits, context.watch) for root in roots_for(patch, context)]
    if not folders:
        return None
    files = folders[0]
    if folders[1:]:
        files = max(folders, key=lambda files: sum(has_file(files, path) for path in paths))
    tree = Tree(files, not context.settings.root)
    if not patch or not (found := series_of(document, patch, files.location, context)):
        return tree
    series, position = found
    first_is_named = series.members[0].path in context.named
    return tree._replace(series=series, position=position, with_earlier=first_is_named)


def series_of(
    document: Document, patch: Path, root: Path, context: CheckContext
) -> tuple[Series, int] | None:
    """Find the series that a patch is in, and its place there."""
    patch = Path(os.path.normpath(patch))
    around = _series_around(document, patch, root, context)
    return next(((s, s.positions[patch]) for s in around if patch in s.positions), None)


def around_series(document: Document, path: Path, context: CheckContext) -> Evidence:
    """Find the patches that a `series` file lists, and the tree that they are for."""
    limits, watch = context.settings.limits, context.watch
    files = next((Folder(root, limits, watch) for root in roots_for(path, context)[-1:]), None)
    listing = Listing(document.text, Folder(path.parent, limits, watch), files, limits)
    if not files:
        return Evidence(listing=listing)
    tree = Tree(files, not context.settings.root, listing.series, with_earlier=bool(context.named))
    return Evidence(tree, listing=listing)


def roots_for(patch: Path | None, context: CheckContext) -> list[Path]:
    """Offer the nearest repository or quilt tree, after the workspace if that lies within it."""
    if context.settings.root or not context.guess_tree:
        return [context.settings.root] if context.settings.root else []
    home = context.workspace or (patch and patch.parent)
    around = patch.parents if patch else (home, *home.parents) if home else ()
    marked = (f for f in around if any(_exists(f / name, context.watch) for name in _MARKERS))
    nearest = next(marked, None)
    if nearest and not (context.workspace and not nearest.is_relative_to(context.workspace)):
        return [nearest]
    return list(filter(None, (home, nearest)))


def repository_around(*folders: Path | None) -> Path | None:
    """Find the nearest repository at or above the first of these folders that is in one."""
    around = (parent for folder in filter(None, folders) for parent in (folder, *folder.parents))
    return next((folder for folder in around if _is_repository(folder)), None)


def _is_repository(folder: Path) -> bool:
    """Test for a working tree, a bare repository, or the folder that git keeps for a submodule."""
    if os.path.lexists(folder / ".git"):
        return True
    parts = ("HEAD", "objects", "refs")
    return folder.name != ".git" and all(os.path.lexists(folder / part) for part in parts)


def _exists(marker: Path, watch: Watch) -> bool:
    """Test for a marker. One that is there is not watched, since `.git` changes all the time."""
    return marker.exists() or watch.add(marker).exists()


def _series_around(
    document: Document, patch: Path, root: Path, context: CheckContext
) -> Iterator[Series]:
    """Offer each series that a patch could be in, the surest first."""
    limits = context.settings.limits

    def shared(key: object, make: Callable[[Folder], Series]) -> Series:
        return context.share((Series, key, root), lambda: make(Folder(root, limits, Watch())))

    def listed(files: Folder) -> Series:
        try:
            text = decode(disk.read_file(files.watch.add(folder / "series"), limits))[0]
        except SourceError:
            return Series([], Order.LISTED, files, limits)
        return Series.listed(folder, read_series(text), files, limits)

    def numbered(files: Folder) -> Series:
        return Series(_numbered_like(patch, files.watch), order, files, limits)

    def named(files: Folder) -> Series:
        return Series(list(map(Member, context.named)), Order.POSSIBLE, files, limits)

    for folder in patch.parents[:_MOST_FOLDERS_UP]:
        yield shared(folder, listed)
    if own := _NUMBERED.fullmatch(patch.name):
        is_sure = context.named.get(patch) or _is_counted(document)
        order = Order.NUMBERED if is_sure else Order.POSSIBLE
        yield shared((patch.parent, own[1], order), numbered)
    if len(context.named) > 1:
        yield shared(None, named)


def _is_counted(document: Document) -> bool:
    """Tell whether a mail's subject numbers it, as in `[PATCH 2/3]`."""
    heading = document.changesets[0].heading if document.changesets else None
    return isinstance(heading, Commit) and bool(_COUNTED_SUBJECT.match(heading.subject))


def _numbered_like(patch: Path, watch: Watch) -> list[Member]:
    """List `0001-….patch` and its siblings, as `git format-patch` names them."""
    own = _NUMBERED.fullmatch(patch.name)
    try:
        matches = [_NUMBERED.fullmatch(path.name) for path in watch.add(patch.parent).iterdir()]
    except OSError:
        return []
    names = {match[0] for match in matches if match and own and match[1] == own[1]}
    return [Member(patch.with_name(name)) for name in sorted(names | {patch.name})]
