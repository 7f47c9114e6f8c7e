"""Which files of an sdist run when an installer builds it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from hunkwise.changes.changeset import Changes
from hunkwise.changes.signals import build_settings
from hunkwise.changes.signals.build_settings import BACKEND, BACKEND_PATH, COMMANDS, strings_in
from hunkwise.lazy import regex
from hunkwise.sources.files import Archive, SourceError
from hunkwise.syntax import sdist_paths
from hunkwise.syntax.model import Side
from hunkwise.syntax.upgrades import Form
from hunkwise.text import from_bytes

IN_BACKEND_PATH = "file in the build backend's path"

_AT_THE_TOP = ("setup.py", "hatch_build.py", "pdm_build.py")
_ANYWHERE = ("meson.build", "CMakeLists.txt", "build.rs")
_IMPORT = regex(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([\w\s,]*|[\w., \t]+)",
    re.MULTILINE,
)
_KNOWN: WeakKeyDictionary[Archive, dict[str, str]] = WeakKeyDictionary()


def is_of_sdists(changes: Changes) -> bool:
    if changes.wheels:
        return changes.wheels.is_of_sdists
    return bool(changes.upgrade and changes.upgrade.form is Form.SDISTS)


def member(changes: Changes, path: str | None) -> str:
    """Give a changed file's path in its release, whichever folder that was unpacked into."""
    if changes.wheels or not changes.upgrade:
        return path or ""
    return changes.upgrade.member(changes.upgrade.member(path, Side.NEW), Side.OLD) or ""


def role(changes: Changes, path: str | None) -> str | None:
    """Say what a file is to the new sdist's build, if it is anything."""
    if not is_of_sdists(changes):
        return None
    path = member(changes, path)
    is_native = posixpath.basename(path) in _ANYWHERE or path.endswith(".cmake")
    if path in _AT_THE_TOP or (is_native and not sdist_paths.is_support(path)):
        return "build script"
    if not changes.wheels:
        return None
    if (sdist := changes.wheels.new) not in _KNOWN:
        _KNOWN[sdist] = _named_files(sdist)
    return _KNOWN[sdist].get(path)


def is_aside(changes: Changes, path: str | None) -> bool:
    """Tell whether a file is among an sdist's tests or docs, and no part of its build."""
    is_support = is_of_sdists(changes) and sdist_paths.is_support(member(changes, path))
    return is_support and not role(changes, path)


def text_of(sdist: Archive, path: str) -> str:
    """Empty for a file that is absent or cannot be read."""
    try:
        return from_bytes(sdist.read(path))
    except SourceError:
        return ""


def _named_files(sdist: Archive) -> dict[str, str]:
    """Find the files that the settings name, and the modules that any script imports itself."""
    settings: build_settings.Settings = {}
    for name in (build_settings.PYPROJECT, build_settings.SETUP_CFG):
        settings |= build_settings.settings_in(name, text_of(sdist, name)) or {}
    scripts = [*_AT_THE_TOP, *_hooks(settings)]
    found = {path: "build script" for path in scripts if sdist.size(path) is not None}
    folders = [posixpath.normpath(path) for path in strings_in(settings.get(BACKEND_PATH))]
    for folder in folders:
        backend = _files_of(str(settings.get(BACKEND)).partition(":")[0].strip(), folder)
        found |= {path: "build backend" for path in backend if sdist.size(path) is not None}
        if sdist_paths.without_source_folder(f"{folder}/"):  # Or else it is the whole package.
            found = dict.fromkeys(sdist.paths(folder), IN_BACKEND_PATH) | found
    for script in [path for path in found if path.endswith(".py")]:
        places = {".", "src", posixpath.dirname(script), *folders}
        for name in _imports(text_of(sdist, script), script):
            for path in (path for place in places for path in _files_of(name, place)):
                found.setdefault(path, f"module that {script} imports")
    return found


def _hooks(settings: build_settings.Settings) -> Iterator[str]:
    for key, value in settings.items():
        for text in strings_in(value) if key.startswith("tool.") or key in COMMANDS else ():
            if key in COMMANDS:
                module = text.rpartition("=")[2].strip().rpartition(".")[0]
                yield from (path for place in (".", "src") for path in _files_of(module, place))
            elif text.endswith(".py"):
                yield posixpath.normpath(text)


def _imports(code: str, script: str) -> Iterator[str]:
    """Name the modules that a script may import, by the look of its lines."""
    for source, names in _IMPORT.findall(code):
        if source.startswith("."):
            level = len(source) - len(source.lstrip("."))
            source = ".".join(filter(None, [*script.split("/")[:-level], source[level:]]))
        for words in filter(None, map(str.split, names.lstrip("(").split(","))):
            yield f"{source}.{words[0]}".lstrip(".")


def _files_of(module: str, folder: str) -> Iterator[str]:
    """List the files that importing a module from a folder may run."""
    parts = module.split(".", 16)
    for end in range(1, len(parts) + 1):
        stem = posixpath.normpath(posixpath.join(folder, *parts[:end]))
        yield from (f"{stem}.py", f"{stem}/__init__.py")
