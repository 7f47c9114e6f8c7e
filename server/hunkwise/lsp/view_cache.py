"""Keeps the views that were opened, so that they outlast the server and the window."""

from __future__ import annotations

import json
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from hunkwise.ide.locations import Pane, View
from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk, windows_paths
from hunkwise.sources.files import SourceError
from hunkwise.syntax.model import Side
from hunkwise.text import from_bytes, to_bytes

_UNSAFE_IN_NAME = re.compile(r"[^\w.+@=,\[\]() -]|[. ]$")
_LONGEST_WINDOWS_PATH = 240
"""Windows allows 247 characters for a folder, and a temporary file has to fit in it too."""
_READ_ONLY = 0o400
_KEPT_SECONDS = 30 * 24 * 3600


def safe_parts(name: str) -> list[str]:
    """Split a view's name into names that every system can store."""
    parts = (_UNSAFE_IN_NAME.sub("_", part)[-120:] for part in name.split("/")[-12:])
    return [f"_{part}" if not part or windows_paths.is_special(part) else part for part in parts]


def _place(folder: Path, name: str) -> Path:
    """Leave out the first folders of a name that would be too long."""
    parts = safe_parts(name)
    room = _LONGEST_WINDOWS_PATH - len(str(folder.absolute()))
    while windows_paths.IS_WINDOWS and parts[1:] and len("/".join(parts)) > room:
        del parts[0]
    return folder.joinpath(*parts)


def keep(token: str, view: View, content: str) -> Path:
    """Store a view's text, and what it is a view of. Raises `SourceError`."""
    folder = dirs.cache_folder() / "views"
    _prune(folder)
    path, data = _place(folder / token, view.name), to_bytes(content)
    if not _holds(path, data):  # An editor may have it open.
        disk.replace_file(path, data, _READ_ONLY)
    recipe = view._replace(document=None)._asdict() | {"content": None}
    disk.replace_file(folder / f"{token}.json", json.dumps(recipe, default=str).encode(), 0o600)
    return path


def _holds(path: Path, data: bytes) -> bool:
    try:
        return disk.read_file(path, Limits()) == data
    except SourceError:
        return False


def restore(token: str) -> View | None:
    folder = dirs.cache_folder() / "views"
    try:
        recipe = json.loads(disk.read_file(folder / f"{token}.json", Limits()))
        path, pane = _place(folder / token, recipe["name"]), recipe["pane"]
        return View(
            recipe["name"],
            recipe["origin"],
            lambda: from_bytes(disk.read_file(path, Limits())),
            tuple(map(Path, recipe["wheels"])),
            recipe["folder"] and Path(recipe["folder"]),
            pane and _pane(*pane),
            stands_for=recipe["stands_for"] and Path(recipe["stands_for"]),
        )
    except (SourceError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _pane(
    diff: str,
    path: str,
    line: int,
    side: str | None,
    release: str = "",
    digests: Sequence[str] = (),
) -> Pane:
    return Pane(diff, path, line, Side(side) if side else None, release, tuple(digests))


@cache
def _prune(folder: Path) -> None:
    """Delete, once in a server's life, the views that were last opened long ago."""
    with suppress(OSError):
        for recipe in folder.glob("*.json"):
            if recipe.stat().st_mtime < time.time() - _KEPT_SECONDS:
                recipe.unlink()
                for file in filter(Path.is_file, recipe.with_suffix("").rglob("*")):
                    disk.remove(file)
                shutil.rmtree(recipe.with_suffix(""), ignore_errors=True)
