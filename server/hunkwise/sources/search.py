"""Finds what there is to check in a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.listing import is_series
from hunkwise.syntax.document import Document, Kind

_SKIPPED = (".git", ".hg", ".svn", ".pc", "node_modules", "__pycache__")
_CERTAIN = (".whl", ".diff", ".patch", ".rej")
_MAIL = (".mbox", ".mbx", ".eml")
_POSSIBLE = ("", ".txt", ".debdiff", *_MAIL)
_HEAD_SIZE = 1 << 16
_SITE_NAMES = ("site-packages", "dist-packages")
_SITE_PATTERNS = ("lib*/*/site-packages", "Lib/site-packages")
_ENVIRONMENT_FOLDERS = (
    "bin",
    "etc",
    "include",
    "lib",
    "lib64",
    "library",
    "scripts",
    "share",
    "src",
)
"""In an environment, these are searched for site-packages alone."""


def is_site(folder: Path) -> bool:
    return folder.name in _SITE_NAMES


def search(folder: Path) -> Iterator[Path]:
    """List files, `.dist-info` folders and folders of distributions, in a stable order.

    No file in a folder stops the search for site-packages below it.
    """
    sites_only: set[Path] = set()
    seen: set[Path] = set()
    linked: list[Path] = []
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(name for name in folders if name not in _SKIPPED)
        quiet = here in sites_only
        real = here.resolve()
        if is_site(here) or is_site(real) or (not quiet and _is_installed(real, folders)):
            seen.add(real)
            yield here
            folders.clear()
            continue
        linked += filter(is_site, (here / name for name in folders))
        if quiet:
            sites_only.update(here / name for name in folders)
            continue
        if "pyvenv.cfg" in names or "conda-meta" in folders:
            linked += sorted(path for pattern in _SITE_PATTERNS for path in here.glob(pattern))
            sites_only.update(
                here / name for name in folders if name.lower() in _ENVIRONMENT_FOLDERS
            )
        if "conda-meta" in folders and "pkgs" in folders:
            folders.remove("pkgs")  # conda's cache, whose packages are not installed.
        if any(name.endswith(".dist-info") for name in folders):
            yield here
            folders[:] = [name for name in folders if not name.endswith(".dist-info")]
        yield from filter(_is_checkable, (here / name for name in sorted(names)))
    for site in linked:  # The walk follows no link.
        if site.is_dir() and site.resolve() not in seen:
            seen.add(site.resolve())
            yield site


def is_for_installers(folder: Path, named: Iterable[Path]) -> bool:
    """Whether all code in a folder of distributions should belong to one. A project's need not."""
    if is_site(folder) or is_site(folder.resolve()) or any(folder.glob("*.dist-info/INSTALLER")):
        return True
    is_project = any((folder / name).exists() for name in (".git", "pyproject.toml", "setup.py"))
    return not is_project and folder in named


def _is_installed(folder: Path, folders: list[str]) -> bool:
    """Whether this is a `.dist-info` folder, or one that `pip install --target` filled."""
    return folder.name.endswith(".dist-info") or any(
        name.endswith(".dist-info") and (folder / name / "INSTALLER").exists() for name in folders
    )


def _is_checkable(path: Path) -> bool:
    if path.suffix in _CERTAIN:
        return path.is_file()
    if is_series(path):
        return True
    if path.suffix not in _POSSIBLE:
        return False
    try:
        with disk.open_regular(path) as stream:
            head = stream.read(_HEAD_SIZE)
        whole_lines = head[: head.rfind(b"\n") + 1] if len(head) == _HEAD_SIZE else head
        document = Document.from_bytes(whole_lines or head).plain
    except (SourceError, OSError):
        return False
    if document.kind is Kind.RECORD:
        return path.name.startswith("RECORD")
    if document.unread and path.suffix in _MAIL:
        return not document.unread.may_be_prose and b"[PATCH" in head
    # A text that only quotes a diff somewhere is not offered as one.
    return bool(document.sections) and document.changesets[0].start < 3
