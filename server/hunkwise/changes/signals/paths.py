"""Signals from where files are installed: start-up hooks, native code, scripts and import names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import read_head
from hunkwise.changes.model import FileChange
from hunkwise.changes.signals import build_scripts
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.lazy import regex
from hunkwise.syntax import layout, sdist_paths
from hunkwise.syntax.model import Side, Status
from hunkwise.text import is_binary
from hunkwise.wording import escape_unprintable

_HOOK_SUFFIXES = (".pth", ".start")
_CUSTOMIZE = regex(
    rf"(?:{re.escape(layout.PREFIX)}(?:lib(?:64)?/python[\d.]+t?/(?:lib-dynload/)?|[Ll]ib/|DLLs/)?)?"
    r"(?:__pycache__/)?(?:site|user)customize[./]"
)
"""In site-packages, or in another folder of the environment that Python imports from."""
_PLAIN_SUFFIXES = (".py", ".pyi", ".po", ".mo", ".html", ".css", ".js", ".json", ".txt")
_COMPILED = (Kind.NATIVE_CODE, Kind.BYTE_CODE)
_EXECUTABLE_STARTS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")


def signals(changes: Changes) -> Iterator[Signal]:
    """Report each installed file once, though a section and a row may spell it differently."""
    reported: dict[tuple[Kind, str], Signal] = {}
    is_of_sdists = build_scripts.is_of_sdists(changes)
    if changes.wheels or is_of_sdists or any(map(_is_notable, changes.new_paths)):
        for change in changes.files:
            if change.path and change.status is not Status.REMOVED:
                for signal in _of_file(changes, change, change.path):
                    reported.setdefault((signal.kind, layout.installed_path(change.path)), signal)
    yield from reported.values()
    yield from _new_in_sdist(changes) if is_of_sdists else _new_top_levels(changes)


def compiled_code(changes: Changes) -> Iterator[Signal]:
    """Report native code and byte code in a commit or patch, whose paths say no more than that."""
    for change in changes.files:
        path = change.side_path(Side.NEW) or ""
        if layout.is_native(path) or _is_byte_code(path):
            found = _of_file(changes, change, path)
            yield from (signal for signal in found if signal.kind in _COMPILED)


def _is_notable(path: str) -> bool:
    """Tell by its name alone whether a file may have a signal, which spares listing all changes."""
    if path.endswith(_PLAIN_SUFFIXES) and not ("customize" in path or _lands_elsewhere(path)):
        return False
    installed = layout.installed_path(path)
    is_compiled = layout.is_native(installed) or _is_byte_code(installed)
    return is_compiled or is_hook(installed) or _is_script(installed)


def _lands_elsewhere(path: str) -> bool:
    """Tell whether a member may be installed in another folder than the one that it starts with."""
    return ".data" in path or ".." in path


def _is_byte_code(installed: str) -> bool:
    return installed.lower().endswith((".pyc", ".pyo"))


def is_hook(installed: str) -> bool:
    if installed.endswith(_HOOK_SUFFIXES):
        # On Windows the root of an environment is a site folder too.
        return "/" not in installed.removeprefix(layout.PREFIX)
    return "customize" in installed and _is_module(installed) and bool(_CUSTOMIZE.match(installed))


def _is_module(installed: str) -> bool:
    return installed.lower().endswith(layout.MODULE_SUFFIXES)


def _is_script(installed: str) -> bool:
    return installed.startswith(layout.SCRIPTS)


def _installed(changes: Changes, path: str) -> str:
    if build_scripts.is_of_sdists(changes):
        return sdist_paths.without_source_folder(build_scripts.member(changes, path))
    return layout.installed_path(path)


def _of_file(changes: Changes, change: FileChange, path: str) -> Iterator[Signal]:
    def signal(kind: Kind, detail: str, subject: str = path) -> Signal:
        return Signal(kind, subject, path, escape_unprintable(detail), changes.span_of(change))

    installed, was = _installed(changes, path), _installed(changes, change.old_path or "")
    is_new = layout.without_version(was) != layout.without_version(installed)
    state = "New" if is_new else "Changed"
    if not is_new and (change.same_content or change.same_bytes or _shows_only_mode(change)):
        return
    if is_hook(installed):
        detail = f"{state} start-up hook, read whenever Python starts: {path}"
        yield signal(Kind.STARTUP_HOOK, detail)
    only_moved = change.status is Status.RENAMED and change.same_content
    if _is_native(changes, change, installed) and not (
        only_moved and layout.is_native(was) == layout.is_native(installed)
    ):
        yield signal(Kind.NATIVE_CODE, f"{state} native code, which no diff can show: {path}")
    if _is_byte_code(installed) and not _is_installers(changes, change):
        detail = f"{state} byte code, which Python can run in place of the source shown: {path}"
        yield signal(Kind.BYTE_CODE, detail)
    if is_new and _is_script(installed):
        name = posixpath.basename(installed)
        yield signal(Kind.SCRIPT_ADDED, f"New script, installed as a command: {name}", name)


def _is_installers(changes: Changes, change: FileChange) -> bool:
    """Tell the byte code of an environment's diff, which installers and Python write there."""
    return bool(changes.records) and not (changes.is_upgrade or (changes.commit and change.section))


def _shows_only_mode(change: FileChange) -> bool:
    """Tell whether a section changes a mode and no content, where no hash says otherwise."""
    section = change.section
    if not section or section.hunks or section.binary or change.old_hash != change.new_hash:
        return False
    return change.status is Status.MODIFIED and section.old_mode != section.new_mode


def _is_native(changes: Changes, change: FileChange, installed: str) -> bool:
    """Tell native code by its name, by its first bytes, or by being a script that is not text."""
    if layout.is_native(installed):
        return True
    head = read_head(changes.wheels, change)
    if _is_script(installed):
        return is_binary(head) or bool(change.section and change.section.binary)
    return head.startswith(_EXECUTABLE_STARTS) and is_binary(head)


def _new_top_levels(changes: Changes) -> Iterator[Signal]:
    """Without the wheels, a name is known to be new only by its `__init__` or its one module."""
    if changes.changeset.title and not changes.changeset.title.names_wheels:
        return
    old_paths = set(changes.wheels.old.paths() if changes.wheels else _known_old_paths(changes))
    fresh = set(changes.new_paths) - old_paths
    seen = _top_levels(old_paths) if fresh else set()
    unseen = _top_levels(fresh) - seen
    for change in changes.files if unseen else ():
        path = change.side_path(Side.NEW) or ""
        if path.partition("/")[0] in seen and not _lands_elsewhere(path):
            continue
        name = _top_level(path)
        rest = layout.installed_path(path).partition("/")[2]
        certain = changes.wheels or not rest or rest.startswith("__init__.")
        if name and name in unseen and certain and change.status is not Status.MODIFIED:
            unseen.remove(name)
            yield _top_level_signal(changes, change, name)


def _new_in_sdist(changes: Changes) -> Iterator[Signal]:
    """Needs both sdists, to tell a package from any other folder."""
    if not changes.wheels or not changes.upgrade:
        return
    project = changes.upgrade.project
    old, new = (sdist_paths.import_paths(sdist.paths(), project) for sdist in changes.wheels)
    seen = set(map(_top_level, old.values()))
    for change in changes.files:
        path = change.side_path(Side.NEW) or ""
        if (name := _top_level(new.get(path, ""))) and name not in seen:
            seen.add(name)
            yield _top_level_signal(changes, change, name)


def _top_level_signal(changes: Changes, change: FileChange, name: str) -> Signal:
    detail = f"New top-level import name: {escape_unprintable(name)}"
    return Signal(Kind.TOP_LEVEL_ADDED, name, change.path or "", detail, changes.span_of(change))


def _known_old_paths(changes: Changes) -> Iterator[str]:
    paths = [path for record in changes.records for path in record.as_read.pairs_by_path[1]]
    return filter(None, [*paths, *(section.old_path for section in changes.changeset.sections)])


def _top_levels(paths: set[str]) -> set[str]:
    """Most paths are in a package that is already known, and need no closer look."""
    names: set[str] = set()
    for path in paths:
        is_known = path.partition("/")[0] in names and not _lands_elsewhere(path)
        if not is_known and (name := _top_level(path)):
            names.add(name)
    return names


def _top_level(path: str) -> str | None:
    installed = layout.installed_path(path)
    top, slash, _ = installed.partition("/")
    name = top if slash else top.partition(".")[0]
    return name if _is_module(installed) and name.isidentifier() and name != "__pycache__" else None
