"""What an sdist states beside PKG-INFO: entry points, and in older ones the dependencies."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hunkwise.changes.changeset import Changes
from hunkwise.changes.signals import entry_points
from hunkwise.changes.signals.build_scripts import text_of
from hunkwise.changes.signals.build_settings import PYPROJECT, lookup, read_toml
from hunkwise.changes.signals.model import Signal
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive
from hunkwise.syntax import sdist_paths
from hunkwise.text import Span
from hunkwise.wording import escape_unprintable

_SCRIPTS = {
    "project.scripts": "console_scripts",
    "project.gui-scripts": "gui_scripts",
    "tool.poetry.scripts": "console_scripts",
}


def with_requirements(sdist: Archive, pkg_info: str) -> str:
    """Add the dependencies that setuptools long wrote only to `requires.txt`."""
    if "\nRequires-Dist:" in pkg_info or not (path := _egg_file(sdist, "requires.txt")):
        return pkg_info
    from importlib.metadata import Distribution

    class Egg(Distribution):
        def read_text(self, filename: str) -> str:
            return text_of(sdist, path) if filename == "requires.txt" else "Name: any"

        def locate_file(self, path: Any) -> Path:
            raise NotImplementedError

    return "".join(f"Requires-Dist: {line}\n" for line in Egg().requires or ()) + pkg_info


def entry_point_signals(changes: Changes, sdists: FilePair) -> Iterator[Signal]:
    old, new = map(_entry_point_texts, sdists)
    files = {change.path: change for change in changes.files}
    for fact in entry_points.facts(list(old.values()), list(new.values())):
        texts = old if fact.removed else new
        path = next(path for path, text in texts.items() if fact.statement[1] in text)
        span = changes.span_of(files[path]) if path in files else Span.at(changes.changeset.start)
        yield Signal(fact.kind, fact.subject, path, escape_unprintable(fact.detail), span)


def _entry_point_texts(sdist: Archive) -> dict[str, str]:
    """Give each file's entry points in the form of `entry_points.txt`."""
    table = read_toml(text_of(sdist, PYPROJECT))
    groups = [(group, lookup(table, key)) for key, group in _SCRIPTS.items()]
    for key in ("project.entry-points", "tool.poetry.plugins"):
        groups += found.items() if isinstance(found := lookup(table, key), dict) else ()
    lines = (
        f"[{group}]\n{name} = {target}\n"
        for group, entries in groups
        if isinstance(entries, dict)
        for name, target in entries.items()
    )
    written = _egg_file(sdist, "entry_points.txt")
    return ({written: text_of(sdist, written)} if written else {}) | {PYPROJECT: "".join(lines)}


def _egg_file(sdist: Archive, name: str) -> str:
    """Find a file of the sdist's own `.egg-info`, or give nothing."""
    paths = (path for path in sdist.paths() if path.endswith(f".egg-info/{name}"))
    own = (path for path in paths if sdist_paths.without_source_folder(path).count("/") == 1)
    return min(own, default="")
