"""The modules of one release, and where each name in them comes from. Each is read on demand."""

from __future__ import annotations

import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from hunkwise.changes.python.api import Alias, Binding, Class, Interface, Value
from hunkwise.changes.python.reader import READER
from hunkwise.lazy import regex
from hunkwise.sources.files import Archive, ArchiveKind
from hunkwise.syntax import layout, sdist_paths
from hunkwise.text import from_bytes

_COMPUTES_NAMES = regex(
    r"\bglobals\(\)|\b(?:locals|vars)\(\)(?:\[|\.update)|\bsys\.modules\[__name__\]"
    r"|\bglobal_enum\b|\._convert_\(|^exec\(",
    re.MULTILINE,
)
_COMPUTES_MEMBERS = regex(
    r"setattr\((?:self|cls), *[^'\" ]|(?:locals|vars)\(\)|def __getattribute__|__dict__\.update"
)
_GLOBAL = regex(r"global ([\w, ]+)")
_ASSIGNS = regex(r"^[ \t]*(\w+)\.(\w+) *=|setattr\( *(\w+)", re.MULTILINE)
_OWN_ATTRIBUTE = regex(r"(?:self|cls)\.(\w+)")
_QUOTED = regex(r"['\"](\w+)['\"]")
_PLAIN_BASES = {"ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum", "IntEnum", "Flag"}
_MOST_STEPS = 50


class Found(NamedTuple):
    """A binding, and the module and the dotted name with which it is defined."""

    module: str
    name: str
    binding: Binding


UNKNOWN = Found("", "", Value())
"""A name that is there or may be, and cannot be followed."""


def module_name(path: str) -> str | None:
    if not layout.is_importable(path) or path.endswith(".pth"):
        return None
    *folders, file = layout.installed_path(path).split("/")
    stem = file.partition(".")[0]
    if "__pycache__" in folders or (file.endswith(".py") and file != f"{stem}.py"):
        return None
    return ".".join(folders if stem == "__init__" else [*folders, stem]) or None


def module_names(files: Archive) -> dict[str, str]:
    """Name a release's modules, by their paths."""
    installed = {path: path for path in files.paths()}
    if files.kind is ArchiveKind.SDIST:
        named = layout.SdistName.parse(files.location.name)
        installed = sdist_paths.import_paths(installed, named.name if named else "")
    return {path: name for path, place in installed.items() if (name := module_name(place))}


def packages_of(module: str) -> Iterator[str]:
    """Name the packages that a module is in, the nearest first."""
    while module := module.rpartition(".")[0]:
        yield module


class ReleaseModules:
    """Any method may raise `SourceError` or `StillReading`."""

    def __init__(self, files: Archive) -> None:
        self._files = files
        self.names = module_names(files)
        named = [(name, path) for path, name in self.names.items()]
        # A package hides a module of its name.
        named.sort(key=lambda item: item[1].endswith("/__init__.py"))
        self.sources = {name: path for name, path in named if path.endswith(".py")}
        self.with_code = {name for name, _ in named}
        self.importable = self.with_code.union(*map(packages_of, self.with_code))
        self.interface: Callable[[str], Interface | None] = cache(self._interface)
        self.text: Callable[[str], str] = cache(self._text)
        self._lines = cache(lambda module: self.text(module).split("\n"))
        self._globals, self._assigned = cache(self._find_globals), cache(self._find_assigned)
        self._attributes: dict[tuple[str, str], set[str] | None] = {}
        self._bases: dict[tuple[str, str, str], Found] = {}

    def _interface(self, module: str) -> Interface | None:
        if not (path := self.sources.get(module)):
            return None
        return READER.read(partial(self._files.read, path), self._files.hash(path)).interface

    def _text(self, module: str) -> str:
        return from_bytes(self._files.read(path)) if (path := self.sources.get(module)) else ""

    def is_package(self, module: str) -> bool:
        return self.sources.get(module, "").endswith("/__init__.py")

    def absolute(self, module: str, imported: str) -> str:
        """Give the full name of what an import in `module` names."""
        name = imported.lstrip(".")
        if not (level := len(imported) - len(name)):
            return name
        parts = module.split(".")
        kept = parts[: max(0, len(parts) - level + self.is_package(module))]
        return ".".join(filter(None, [*kept, name]))

    def find(
        self, module: str, name: str, seen: set[tuple[str, str]] | None = None
    ) -> Found | None:
        """Follow a name to its definition. None only where the module surely lacks it."""
        seen = set() if seen is None else seen
        if (module, name) in seen:
            return None
        seen.add((module, name))
        if len(seen) > _MOST_STEPS or not (interface := self.interface(module)):
            return UNKNOWN
        if isinstance(binding := interface.names.get(name), Alias):
            source = self.absolute(module, binding.module)
            return (self.find(source, binding.name, seen) if binding.name else None) or UNKNOWN
        if binding is not None:
            return Found(module, name, binding)
        for star in reversed(interface.stars):
            source = self.absolute(module, star)
            other = self.interface(source)
            if other and other.listed is not None and other.is_all_listed:
                if name in other.listed:
                    return self.find(source, name, seen) or UNKNOWN
            elif found := self.find(source, name, seen):
                return found
        may_be_served = (
            "__getattr__" in interface.names
            or f"{module}.{name}" in self.importable
            or (bound := self._globals(module)) is None
            or name in bound
        )
        return UNKNOWN if may_be_served else None

    def base(self, child: Found, dotted: str) -> Found:
        """Follow one of a class's bases."""
        if (key := (child.module, child.name, dotted)) not in self._bases:
            self._bases[key] = self._base(child, dotted)
        return self._bases[key]

    def _base(self, child: Found, dotted: str) -> Found:
        module, (*path, name) = child.module, dotted.split(".")
        interface = self.interface(module)
        if path and interface and isinstance(alias := interface.names.get(path[0]), Alias):
            module = ".".join(
                filter(None, [self.absolute(module, alias.module), alias.name, *path[1:]])
            )
        elif path or not name:
            return UNKNOWN
        found = self.find(module, name)
        return found if found and found[:2] != child[:2] else UNKNOWN

    def member(
        self, owner: Found, name: str, seen: set[tuple[str, str]] | None = None
    ) -> Found | None:
        """Look a name up in a class and its bases. None only where they surely lack it."""
        seen = set() if seen is None else seen
        if not isinstance(cls := owner.binding, Class) or len(seen) > _MOST_STEPS:
            return UNKNOWN
        if (owner.module, owner.name) in seen:
            return None
        seen.add((owner.module, owner.name))
        if name in cls.names:
            return Found(owner.module, f"{owner.name}.{name}", cls.names[name])
        bases = [(dotted, self.base(owner, dotted)) for dotted in cls.bases]
        inherited = [
            found
            for dotted, base in bases
            if (base is not UNKNOWN or _may_have(dotted, name))
            and (found := self.member(base, name, seen))
        ]
        if inherited:
            # The order in which several bases are searched is not worked out.
            return inherited[0] if len(inherited) == 1 else UNKNOWN
        if (key := (owner.module, owner.name)) not in self._attributes:
            self._attributes[key] = self._set_by_code(owner, cls)
        attributes = self._attributes[key]
        return UNKNOWN if attributes is None or name in attributes else None

    def _set_by_code(self, owner: Found, cls: Class) -> set[str] | None:
        """Name what running the code may give a class or its instances. None for anything."""
        body = "\n".join(self._lines(owner.module)[slice(*cls.lines)])
        outside = self._assigned(owner.module)[owner.name]
        if "__getattr__" in cls.names or "" in outside or _COMPUTES_MEMBERS.search(body):
            return None
        quoted = _QUOTED.findall(body) if "__slots__" in body or "setattr" in body else []
        return {*_OWN_ATTRIBUTE.findall(body), *quoted, *outside}

    def _find_assigned(self, module: str) -> dict[str, set[str]]:
        """Find the attributes that are set on each name. One that `setattr` is given is empty."""
        assigned = defaultdict(set)
        for owner, attribute, given in _ASSIGNS.findall(self.text(module)):
            assigned[owner or given].add(attribute)
        return assigned

    def _find_globals(self, module: str) -> set[str] | None:
        """Name what functions bind in a module. None if it may be anything."""
        text = self.text(module)
        if _COMPUTES_NAMES.search(text):
            return None
        return {name.strip() for names in _GLOBAL.findall(text) for name in names.split(",")}


def _may_have(base: str, name: str) -> bool:
    """Tell whether a class from outside the release may have a member."""
    if isinstance(builtin := getattr(builtins, base, None), type):
        return hasattr(builtin, name)
    return base.rpartition(".")[2] not in _PLAIN_BASES or name in ("name", "value")
