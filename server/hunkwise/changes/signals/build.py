"""Signals from what runs when an sdist is built: its scripts, its backend and their settings."""

from __future__ import annotations

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import Versions
from hunkwise.changes.model import FileChange
from hunkwise.changes.signals import build_scripts
from hunkwise.changes.signals.build_settings import (
    BACKEND,
    BACKEND_PATH,
    PYPROJECT,
    REQUIRES,
    SETUP_CFG,
    SETUP_REQUIRES,
    settings_in,
)
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.syntax.model import Status
from hunkwise.text import Span, split_lines
from hunkwise.wording import clip, escape_unprintable

_LABELS = {
    BACKEND: "Build backend",
    BACKEND_PATH: "Build backend's path in the sdist",
    REQUIRES: "Build requirements",
    SETUP_REQUIRES: "Build requirements (setup_requires)",
}
_REQUIREMENTS = (REQUIRES, SETUP_REQUIRES)
_MOST_ALIKE = 3
"""Vendored code can bring dozens of scripts with one name."""
_WIDTH = 300
_BEFORE_VERSION = r"""(?i)(version_*["']?(?:\s*:\s*str)?\s*[:= ]\s*["']?v?)"""


def signals(changes: Changes) -> Iterator[Signal]:
    if not build_scripts.is_of_sdists(changes):
        return
    scripts: dict[str, list[Signal]] = defaultdict(list)
    settings: list[Signal] = []
    for change in changes.files:
        path = build_scripts.member(changes, change.path)
        if change.same_bytes:
            continue
        if path in (PYPROJECT, SETUP_CFG):
            settings += _of_settings(changes, change, path)
        elif (role := build_scripts.role(changes, change.path)) and (
            signal := _of_script(changes, change, path, role)
        ):
            likeness = role if role == build_scripts.IN_BACKEND_PATH else posixpath.basename(path)
            scripts[likeness].append(signal)
    for alike in scripts.values():
        alike.sort(key=lambda signal: signal.path.count("/"))
        *first, last = alike[:_MOST_ALIKE]
        more = len(alike) - _MOST_ALIKE
        yield from first
        yield last._replace(detail=last.detail + f" (and {more:,} more like it)" * (more > 0))
    yield from settings


def _of_script(changes: Changes, change: FileChange, path: str, role: str) -> Signal | None:
    if change.status is Status.REMOVED:
        return None
    is_new = build_scripts.member(changes, change.old_path) != path
    if not is_new and (change.same_content or _only_version_changes(changes, change)):
        return None
    runs = "may run" if role == build_scripts.IN_BACKEND_PATH else "runs"
    state = "New" if is_new else "Changed"
    detail = escape_unprintable(f"{state} {role}: {path}, {runs} on install")
    span = changes.span_of(change)
    return Signal(Kind.BUILD_CHANGED, path, change.path or "", detail, span, on_import=True)


def _only_version_changes(changes: Changes, change: FileChange) -> bool:
    """The same number anywhere else, as in a URL or a requirement, is a change."""
    if not changes.upgrade or not (versions := changes.versions(change)):
        return False
    before, after = changes.upgrade.versions
    stated = re.compile(rf"{_BEFORE_VERSION}{re.escape(before)}(?![\w.+!-])")
    old, new = split_lines(versions.old), split_lines(versions.new)
    return len(old) == len(new) and all(
        was == now or (len(was) < 1000 and stated.sub(lambda found: found[1] + after, was) == now)
        for was, now in zip(old, new, strict=True)
    )


def _of_settings(changes: Changes, change: FileChange, name: str) -> Iterator[Signal]:
    if not (versions := _own_versions(changes, change, name)):
        return
    old, new = (settings_in(name, text, whole=versions.whole) for text in versions[:2])
    signal = Signal(Kind.BUILD_CHANGED, name, change.path or "", "", changes.span_of(change))
    if new is None:
        yield signal._replace(
            detail=f"{name} cannot be parsed, so what builds the sdist is unknown"
        )
        return
    absent = "none" if versions.whole and old is not None else "unknown"
    for key in (old or {}) | new:
        before, after = (old or {}).get(key), new.get(key)
        if _meaning(key, before) != _meaning(key, after):
            values = [_shown(value) or absent for value in (before, after)]
            is_new = changes.upgrade and changes.upgrade.is_new
            detail = (
                f"{_LABELS.get(key, f'Build hook {key}')}: {' → '.join(values[bool(is_new) :])}"
            )
            line, span = _place(versions, key) if key in new else (None, None)
            yield signal._replace(
                subject=key,
                detail=escape_unprintable(detail),
                span=span or signal.span,
                line=line,
                on_import=key not in _REQUIREMENTS,
            )


def _own_versions(changes: Changes, change: FileChange, name: str) -> Versions | None:
    """Read the file of this name on each side, whatever a diff says that it was moved from."""
    if not changes.wheels:
        return changes.versions(change)
    old, new = (build_scripts.text_of(sdist, name) for sdist in changes.wheels)
    versions = changes.versions(change)
    return Versions(old, new, True, versions.shown if versions else [])


def _meaning(key: str, value: object) -> object:
    if key in _REQUIREMENTS and isinstance(value, list):
        return {re.sub(r"""[\s"']""", "", str(each)) for each in value}
    return value


def _shown(value: object) -> str:
    if isinstance(value, list):
        return clip(", ".join(clip(str(each), _WIDTH // 2) for each in value), 2 * _WIDTH)
    if value is None or isinstance(value, str):
        return clip(value or "", _WIDTH)
    return clip(json.dumps(value, default=str, ensure_ascii=False), _WIDTH)


def _place(versions: Versions, key: str) -> tuple[int | None, Span | None]:
    """Find the line of the new file that states a setting, and its place in the diff."""
    shown = {line.new: line for line in versions.shown if line.new is not None}
    lines = {at: line.content for at, line in shown.items()}
    if versions.whole:
        lines = dict(enumerate(versions.new.split("\n")))
    name = re.escape(key.rpartition(".")[2])
    stating = re.compile(rf"(?:^|[.\s]){name}(?:\s*=|[.\]])")
    found = [at for at, line in lines.items() if stating.search(line)]
    table = next((at for at, line in lines.items() if key.partition(".")[0] in line), 0)
    if (index := next((at for at in found if at >= table), None)) is None:
        return None, None
    line = shown.get(index)
    return index + 1, line and Span.on(line.line, line.column, line.column + len(line.content))
