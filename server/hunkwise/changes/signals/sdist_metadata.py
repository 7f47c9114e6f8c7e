"""What an sdist states beside PKG-INFO: entry points, and in older ones the dependencies."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hunkwise.changes.changeset import Changes
from hunkwise.changes.signals import build_scripts, entry_points, metadata
from hunkwise.changes.signals.build_scripts import text_of
from hunkwise.changes.signals.build_settings import (
    PYPROJECT,
    SETUP_CFG,
    lookup,
    read_toml,
    strings_in,
)
from hunkwise.changes.signals.model import Fact, Signal
from hunkwise.lazy import regex
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive
from hunkwise.syntax import layout, sdist_paths
from hunkwise.syntax.model import Side
from hunkwise.text import Span, to_bytes
from hunkwise.wording import clip, escape_unprintable

_PKG_INFO = "PKG-INFO"
_STATES_ALL = regex(r"(?i)Metadata-Version: *2\.[2-9]")
"""From this version on, a field that a build may fill in is marked as dynamic."""
_DYNAMIC = regex(r"(?im)^Dynamic: *Requires-Dist")
_STATING_FILE = regex(
    r"pyproject\.toml|setup\.cfg|(?:[^/]+/)?[^/]+\.egg-info/(?:requires|entry_points)\.txt"
)
_SCRIPTS = {
    "project.scripts": "console_scripts",
    "project.gui-scripts": "gui_scripts",
    "tool.poetry.scripts": "console_scripts",
}


def other_requirements(sdist: Archive) -> dict[str, str]:
    """Map each dependency to the file that states it, where PKG-INFO lists none."""
    if _lists_requirements(text_of(sdist, _PKG_INFO)):
        return {}
    found = [(line, PYPROJECT) for line in _project_requirements(sdist)]
    if path := _egg_file(sdist, "requires.txt"):
        found += [(line, path) for line in _egg_requirements(text_of(sdist, path))]
    return {" ".join(line.split()): path for line, path in found}


def hides_requirements(sdist: Archive) -> bool:
    """Tell whether only a build would show the dependencies, so that silence means nothing."""
    pkg_info = text_of(sdist, _PKG_INFO)
    if _lists_requirements(pkg_info) or _egg_file(sdist, _PKG_INFO, "requires.txt"):
        return False
    if isinstance(project := lookup(read_toml(text_of(sdist, PYPROJECT)), "project"), dict):
        return "dependencies" in strings_in(project.get("dynamic")) and not _states_all(pkg_info)
    has_setup = any(sdist.size(name) is not None for name in ("setup.py", SETUP_CFG))
    return has_setup and not _states_all(pkg_info)


def unknowns(changes: Changes) -> Iterator[str]:
    """Say where the dependencies or entry points of two sdists were not read."""
    if not build_scripts.is_of_sdists(changes):
        return
    if sdists := changes.wheels:
        hiding = [side for side in Side if hides_requirements(sdists.side(side))]
        if hiding and changes.leads:
            which = "either sdist" if hiding[1:] else f"the {hiding[0]} sdist"
            yield f"Dependencies were not checked: only a build tells those of {which}"
        return
    paths = (build_scripts.member(changes, each.path) for each in changes.changeset.sections)
    stating = (path for path in paths if not sdist_paths.is_support(path))
    if names := ", ".join(dict.fromkeys(filter(_STATING_FILE.fullmatch, stating))):
        names = escape_unprintable(clip(names, 200))
        yield f"Without the sdists, dependencies and entry points are not read from {names}"


def signal_in(changes: Changes, path: str, fact: Fact) -> Signal:
    """Put a fact where the diff speaks of the file that states it."""
    change = next((change for change in changes.files if change.path == path), None)
    span = changes.span_of(change) if change else Span.at(changes.changeset.start)
    detail = escape_unprintable(fact.detail)
    return Signal(fact.kind, fact.subject, path, detail, span, fact.extra, urls=fact.urls)


def entry_point_signals(changes: Changes, sdists: FilePair) -> Iterator[Signal]:
    old, new = map(_entry_point_texts, sdists)
    for fact in entry_points.facts(list(old.values()), list(new.values())):
        texts = old if fact.removed else new
        path = next(path for path, text in texts.items() if fact.statement[1] in text)
        yield signal_in(changes, path, fact)


def _lists_requirements(pkg_info: str) -> bool:
    return any(field == "requires-dist" for (field, _), _ in metadata.statements(pkg_info))


def _states_all(pkg_info: str) -> bool:
    return bool(_STATES_ALL.match(pkg_info)) and not _DYNAMIC.search(pkg_info)


def _project_requirements(sdist: Archive) -> Iterator[str]:
    table = read_toml(text_of(sdist, PYPROJECT))
    yield from strings_in(lookup(table, "project.dependencies"))
    if isinstance(extras := lookup(table, "project.optional-dependencies"), dict):
        from hunkwise.changes.signals.markers import split_requirement

        for extra, lines in extras.items():
            for requirement, marker in map(split_requirement, strings_in(lines)):
                yield f'{requirement} ; {marker and f"({marker}) and "}extra == "{extra}"'


def _egg_requirements(text: str) -> list[str]:
    """Have the standard library turn the sections of `requires.txt` into markers."""
    from importlib.metadata import Distribution

    class Egg(Distribution):
        def read_text(self, filename: str) -> str:
            return text if filename == "requires.txt" else "Name: any"

        def locate_file(self, path: Any) -> Path:
            raise NotImplementedError

    return Egg().requires or []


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


def _egg_file(sdist: Archive, *names: str) -> str:
    """Find a file of the sdist's own `.egg-info`, or give nothing. It may be in any one folder."""
    endings = tuple(f".egg-info/{name}" for name in names)
    found = [
        path
        for path in sdist.paths()
        if path.endswith(endings)
        if path.count("/") <= 2 and not sdist_paths.is_support(path)
    ]
    release = layout.SdistName.of_metadata(to_bytes(text_of(sdist, _PKG_INFO)))

    def is_own(path: str) -> bool:
        folder = path.split("/")[-2].removesuffix(".egg-info")
        return not release or layout.same_name(folder, release.name)

    return min(filter(is_own, found), key=len, default="")
