"""Keeps the views that were opened, so that they outlast the server and the window."""

from __future__ import annotations

import json
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from hunkwise.ide.locations import Pane, View
from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.files import SourceError
from hunkwise.syntax.model import Side
from hunkwise.text import from_bytes, to_bytes

_UNSAFE_IN_NAME = re.compile(r"[^\w.+@=,\[\]() -]|^\.+$")
_READ_ONLY = 0o400
_KEPT_SECONDS = 30 * 24 * 3600


def safe_parts(name: str) -> list[str]:
    return [_UNSAFE_IN_NAME.sub("_", part)[-120:] or "_" for part in name.split("/")[-12:]]


def keep(token: str, view: View, content: str) -> Path:
    """Store a view's text, and what it is a view of. Raises `SourceError`."""
    folder = dirs.cache_folder() / "views"
    _prune(folder)
    path = folder.joinpath(token, *safe_parts(view.name))
    disk.replace_file(path, to_bytes(content), _READ_ONLY)
    recipe = view._replace(document=None)._asdict() | {"content": None}
    disk.replace_file(folder / f"{token}.json", json.dumps(recipe, default=str).encode(), 0o600)
    return path


def restore(token: str) -> View | None:
    folder = dirs.cache_folder() / "views"
    try:
        recipe = json.loads(disk.read_file(folder / f"{token}.json", Limits()))
        path, pane = folder.joinpath(token, *safe_parts(recipe["name"])), recipe["pane"]
        return View(
            recipe["name"],
            recipe["origin"],
            lambda: from_bytes(disk.read_file(path, Limits())),
            tuple(map(Path, recipe["wheels"])),
            recipe["folder"] and Path(recipe["folder"]),
            pane and Pane(pane[0], pane[1], pane[2], pane[3] and Side(pane[3])),
            stands_for=recipe["stands_for"] and Path(recipe["stands_for"]),
        )
    except (SourceError, ValueError, LookupError, TypeError, AttributeError):
        return None


@cache
def _prune(folder: Path) -> None:
    """Delete, once in a server's life, the views that were last opened long ago."""
    with suppress(OSError):
        for recipe in folder.glob("*.json"):
            if recipe.stat().st_mtime < time.time() - _KEPT_SECONDS:
                recipe.unlink()
                shutil.rmtree(recipe.with_suffix(""), ignore_errors=True)
