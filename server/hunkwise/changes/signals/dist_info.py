"""Signals from METADATA and `entry_points.txt`, each placed on the line that states it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import Versions, content_of
from hunkwise.changes.model import FileChange
from hunkwise.changes.signals import entry_points, metadata, sdist_metadata
from hunkwise.changes.signals.model import Fact, Kind, Signal, Statement
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import SourceError
from hunkwise.syntax import layout
from hunkwise.syntax.lines import HunkLine
from hunkwise.syntax.model import Side
from hunkwise.text import Span, from_bytes
from hunkwise.wording import escape_unprintable

_METADATA, _ENTRY_POINTS = "METADATA", "entry_points.txt"
_SUBJECTS = {_METADATA: "dependencies", _ENTRY_POINTS: "entry points"}
_FOLDED = " " * 8
"""How build tools indent the lines of a long field."""


class _Version(NamedTuple):
    """One side of a changed file."""

    change: FileChange
    text: str
    whole: bool
    indexes: list[int | None] | None
    """Where each line of the text is in the file, if the text was joined from hunks."""
    shown: dict[int | None, HunkLine]


_Places = dict[Statement, tuple[_Version, int | None]]


def signals(changes: Changes) -> Iterator[Signal]:
    old, new = _versions(changes, _METADATA, metadata.GAP)
    if changes.wheels and changes.wheels.is_of_sdists:
        yield from _of_sdists(changes, changes.wheels, old, new)
        return
    whole = all(version.whole for version in old + new)
    texts = (tuple(version.text for version in side) for side in (old, new))
    facts = list(_metadata_facts(*texts, whole, _is_new(changes)))
    yield from _placed(changes, facts, old, new, metadata.statements)
    old, new = _versions(changes, _ENTRY_POINTS, entry_points.GAP)
    facts = list(entry_points.facts([v.text for v in old], [v.text for v in new]))
    yield from _placed(changes, facts, old, new, entry_points.statements)


def _of_sdists(
    changes: Changes, sdists: FilePair, old: list[_Version], new: list[_Version]
) -> Iterator[Signal]:
    """Compare PKG-INFO, with the dependencies that it leaves to other files."""
    others = [sdist_metadata.other_requirements(sdist) for sdist in sdists]
    texts = (
        ("".join([*(f"Requires-Dist: {line}\n" for line in lines), *(v.text for v in side)]),)
        for lines, side in zip(others, (old, new), strict=True)
    )
    whole = all(version.whole for version in old + new)
    is_hidden = sdist_metadata.hides_requirements(sdists.new)
    in_pkg_info = []
    for fact in _metadata_facts(*texts, whole, _is_new(changes)):
        (field, line), paths = fact.statement, others[not fact.removed]
        if fact.kind is Kind.DEPENDENCY_REMOVED and is_hidden:
            continue
        if field == "requires-dist" and paths:
            yield sdist_metadata.signal_in(changes, paths.get(line) or min(paths.values()), fact)
        else:
            in_pkg_info.append(fact)
    yield from _placed(changes, in_pkg_info, old, new, metadata.statements)
    yield from sdist_metadata.entry_point_signals(changes, sdists)


def _is_new(changes: Changes) -> bool:
    return bool(changes.upgrade and changes.upgrade.is_new)


@lru_cache(maxsize=8)  # Each edit asks again.
def _metadata_facts(
    old: tuple[str, ...], new: tuple[str, ...], whole: bool, is_new: bool
) -> tuple[Fact, ...]:
    return tuple(metadata.facts(list(old), list(new), whole=whole, is_new=is_new))


def unknowns(changes: Changes) -> Iterator[str]:
    """Say what the signals cannot tell, because what states it is not available."""
    yield from sdist_metadata.unknowns(changes)
    if changes.real_changes is not None:
        return
    pairs = (pair for record in changes.records for pair in changes.unshown_in(record))
    named = [pair.new_path or pair.old_path or "" for pair in pairs]
    paths = [path for path in named if ".dist-info" in path or "PKG-INFO" in path]
    for section in changes.changeset.sections:
        moved_here = section.old_path and _role(section.old_path) != _role(section.path)
        if section.binary or (moved_here and section.new_path):
            paths.append(section.path or "")
    for name in dict.fromkeys(filter(None, map(_role, paths))):
        yield f"{name} changed and is not shown, so its {_SUBJECTS[name]} are unknown"


def _role(path: str | None) -> str | None:
    """Tell which of the two files a path is installed as. An sdist's PKG-INFO is its METADATA."""
    if not path or not (".dist-info" in path or "PKG-INFO" in path):
        return None
    installed = layout.installed_path(path)
    folder, name = posixpath.split(installed)
    if name == "PKG-INFO" and "/" not in folder and not folder.endswith(".egg-info"):
        return _METADATA
    return name if layout.is_own_file(installed, *_SUBJECTS) else None


def _versions(changes: Changes, name: str, gap: str) -> tuple[list[_Version], list[_Version]]:
    """Collect a file's old and new texts. A diff may show it as deleted and added."""
    sections = (
        section
        for section in changes.changeset.sections
        if "INFO" in (paths := f"{section.old_path} {section.new_path}") or "-info" in paths
        if name in map(_role, (section.old_path, section.path))
    )
    sides: dict[Side, dict[str | int | None, _Version]] = {side: {} for side in Side}
    for change in changes.files if changes.wheels else map(changes.shown_by, sections):
        wanted = [side for side in Side if _role(change.side_path(side)) == name]
        if changes.wheels and changes.wheels.is_of_sdists:
            wanted = [side for side in wanted if change.side_path(side) == "PKG-INFO"]
        if wanted and (versions := _read(changes, change)):
            for side in wanted:
                # The wheels give the old text for both of those sections. One of them shows it.
                key = change.side_path(side) if changes.wheels else len(sides[side])
                if key not in sides[side] or (change.section and change.section.side_path(side)):
                    sides[side][key] = _one_side(change, versions, side, gap)
    return list(sides[Side.OLD].values()), list(sides[Side.NEW].values())


def _read(changes: Changes, change: FileChange) -> Versions | None:
    """Get a file's texts, even where a NUL makes it binary to a diff: installers read past it."""
    versions = changes.versions(change)
    if not versions and changes.wheels:
        with suppress(SourceError):
            old, new = (from_bytes(data or b"") for data in content_of(changes.wheels, change))
            return Versions(old, new, True, [])
    return versions


def _one_side(change: FileChange, versions: Versions, side: Side, gap: str) -> _Version:
    shown = {line.index_in(side): line for line in versions.shown}
    if versions.whole:
        text = versions.old if side is Side.OLD else versions.new
        return _Version(change, text, True, None, shown)
    lines: list[tuple[int | None, str]] = []
    following = 0
    for line in versions.shown:
        if (index := line.index_in(side)) is None:
            continue
        runs_on = lines and lines[-1][1].startswith(_FOLDED) and line.text.startswith(_FOLDED)
        if index != following and not runs_on:
            lines.append((None, gap))
        lines.append((index, line.text))
        following = index + 1
    text = "".join(text for _, text in lines)
    return _Version(change, text, False, [index for index, _ in lines], shown)


def _placed(
    changes: Changes,
    facts: list[Fact],
    old: list[_Version],
    new: list[_Version],
    statements: Callable[[str], Iterator[tuple[Statement, int]]],
) -> Iterator[Signal]:
    if not facts:
        return
    old_places, new_places = _places(old, statements), _places(new, statements)
    main = (new or old)[0]
    for fact in facts:
        places = old_places if fact.removed else new_places
        version, index = places.get(fact.statement, (main, None))
        change = main.change if fact.removed else version.change
        span = changes.span_of(change)
        if index is not None and (line := version.shown.get(index)):
            span = Span.on(line.line, line.column, line.column + len(line.content))
        yield Signal(
            fact.kind,
            fact.subject,
            change.path or "",
            escape_unprintable(fact.detail),
            span,
            fact.extra,
            line=None if fact.removed or index is None else index + 1,
            urls=fact.urls,
        )


def _places(
    versions: list[_Version], statements: Callable[[str], Iterator[tuple[Statement, int]]]
) -> _Places:
    places: _Places = {}
    for version in versions:
        for statement, index in statements(version.text):
            in_file = version.indexes[index] if version.indexes else index
            places.setdefault(statement, (version, in_file))
    return places
