"""Finds what there is to check in a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from hunkwise.sources import disk, environment
from hunkwise.sources.files import SourceError
from hunkwise.syntax.document import Document, Kind
from hunkwise.text import decode

_SKIPPED = (".git", ".hg", ".svn", ".pc", "node_modules", "__pycache__")
_CERTAIN = (".whl", ".diff", ".patch", ".rej")
_POSSIBLE = ("", ".txt", ".mbox", ".eml", ".debdiff")
_HEAD_SIZE = 1 << 16


def is_site(folder: Path) -> bool:
    return folder.name in environment.SITE_NAMES


def search(folder: Path) -> Iterator[Path]:
    """Files, `.dist-info` folders and site-packages folders, in a stable order."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        if "pyvenv.cfg" in names:
            yield from environment.sites_in(here)
            folders.clear()
        elif (
            here.name.endswith(".dist-info") or is_site(here.resolve()) or _is_target(here, folders)
        ):
            yield here
            folders.clear()
        else:
            folders[:] = sorted(name for name in folders if name not in _SKIPPED)
            if here == folder and _holds_distributions(folder, folders):
                yield here
                folders[:] = [name for name in folders if not name.endswith(".dist-info")]
            yield from filter(_is_checkable, (here / name for name in sorted(names)))


def _is_target(folder: Path, folders: list[str]) -> bool:
    """Whether an installer filled this folder, as `pip install --target` does."""
    return any(
        name.endswith(".dist-info") and (folder / name / "INSTALLER").exists() for name in folders
    )


def _holds_distributions(folder: Path, folders: list[str]) -> bool:
    """Whether the folder serves as site-packages under another name. A project's does not."""
    is_project = any((folder / name).exists() for name in (".git", "pyproject.toml", "setup.py"))
    return not is_project and any(name.endswith(".dist-info") for name in folders)


def _is_checkable(path: Path) -> bool:
    if path.suffix in _CERTAIN:
        return path.is_file()
    if path.suffix not in _POSSIBLE:
        return False
    try:
        with disk.open_regular(path) as stream:
            document = Document(decode(stream.read(_HEAD_SIZE))[0])
    except (SourceError, OSError):
        return False
    if document.kind is Kind.RECORD:
        return path.name.startswith("RECORD")
    # A text that only quotes a diff somewhere is not offered as one.
    return bool(document.sections) and document.changesets[0].start < 3
