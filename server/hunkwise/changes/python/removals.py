"""The public modules, names and parameters that one release has and the next surely lacks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from hunkwise.changes.python.api import CALLED, Alias, Class, Function, Interface
from hunkwise.changes.python.reader import READER
from hunkwise.changes.python.release_modules import (
    UNKNOWN,
    Found,
    ReleaseModules,
    packages_of,
)
from hunkwise.lazy import regex
from hunkwise.sources.evidence import FilePair

_NOT_FOR_IMPORT = regex(
    r"(?:^|\.)(?:_|test_|(?:tests|conftest|\w+_tests?|_?vendor(?:ed)?)(?:\.|$))"
    r"|^(?:test|testing|docs?|examples?|benchmarks?|scripts|setup|noxfile)(?:\.|$)"
)
_USED = regex(r"(?<![\w.`])(\w++)(?:[(\[]|\.\w)|(?:= ?|(?<=\w)[(\[])(\w+)")
_SERVES_MODULES = regex(r"\bsys\.(?:modules\[[^\n]{0,200}\] *=[^=]|modules\.[su]|meta_path)")


class What(StrEnum):
    MODULE = "module"
    NAME = "name"
    PARAMETER = "parameter"


class Removal(NamedTuple):
    what: What
    name: str
    """As users write it, such as `demo.Client.send(timeout)`."""
    paths: tuple[str, ...]
    """The old files that defined it and offered it."""


class _Loss(NamedTuple):
    removal: Removal
    origin: tuple[str, str]
    """Where it was defined, which all of its public names share."""
    is_inherited: bool = False


def removals(pair: FilePair, changed_paths: Iterable[str]) -> list[Removal]:
    """Give each once, by its shortest public name. Raises `SourceError` or `StillReading`."""
    changed = [path for path in changed_paths if path.endswith(".py")]
    return _Comparison(pair, changed).removals() if changed else []


class _Comparison:
    def __init__(self, pair: FilePair, changed_paths: list[str]) -> None:
        self._old, self._new = map(ReleaseModules, pair)
        self._changed = self._old.sources.keys() & map(self._old.names.get, changed_paths)
        self._test_folders = {
            name.rpartition(".")[0] for name in self._old.sources if ".test.test_" in name
        }

    def removals(self) -> list[Removal]:
        if not self._new.importable:
            return []  # It may now only depend on the distribution that has its code.
        shrunk = {module for module in self._changed if self._may_have_lost(module)}
        # An unchanged module loses what it takes from a changed one.
        offering = {name for module in shrunk for name in (module, *packages_of(module))}
        offering |= {re.sub(r"(?<![^.])_(?=[^.]*$)", "", module) for module in shrunk}
        modules = sorted(filter(self._is_public, offering | self._changed))
        losses = [loss for module in modules if module in offering for loss in self._lost(module)]
        losses.sort(key=lambda loss: (loss.is_inherited, loss.removal.name.count(".")))
        once: dict[tuple[str, str], Removal] = {}
        for loss in losses:
            once.setdefault(loss.origin, loss.removal)
        found = {*self._modules(modules), *once.values()}
        return sorted(found, key=lambda each: (list(What).index(each.what), each.name))

    def _is_public(self, module: str) -> bool:
        in_tests = self._test_folders.intersection([module, *packages_of(module)])
        return not in_tests and not _NOT_FOR_IMPORT.search(module)

    def _may_have_lost(self, module: str) -> bool:
        if module not in self._new.importable:
            return True
        return self._old.interface(module) != self._new.interface(module)

    def _modules(self, modules: list[str]) -> Iterator[Removal]:
        """Name a package that is gone, and not also its modules."""
        gone: dict[str, str] = {}
        for module in modules:
            if module in self._changed and module not in self._new.importable:
                lacking = [p for p in packages_of(module) if p not in self._new.importable]
                gone.setdefault([module, *lacking][-1], self._old.sources[module])
        for module, path in gone.items():
            if not self._may_be_served(module):
                yield Removal(What.MODULE, module, (path,))

    def _may_be_served(self, module: str) -> bool:
        package, _, name = module.rpartition(".")
        interface = self._new.interface(package)
        if interface and name in interface.names:
            return True
        if package in self._new.with_code and not interface:
            return True
        texts = [self._new.text(each) for each in packages_of(module)]
        is_lazy = interface and "__getattr__" in interface.names
        if is_lazy and re.search(rf"['\".]{re.escape(name)}['\"]", texts[0]):
            return True
        return any(map(_SERVES_MODULES.search, texts))

    def _lost(self, module: str) -> Iterator[_Loss]:
        old, new = self._old.interface(module), self._new.interface(module)
        if not old or not new:
            return
        for name in sorted(self._offered(module, old, {module})):
            READER.check_patience()
            if self._is_untouched(module, name, old, new):
                continue
            if was := self._old.find(module, name):
                was = was if was.module else Found(module, name, was.binding)
                yield from self._compare(module, name, was, self._new.find(module, name))

    def _offered(self, module: str, interface: Interface, seen: set[str]) -> set[str]:
        """Without `__all__`: what it defines, and what a package imports only to pass it on."""
        if interface.listed is not None:
            return {n for n in interface.listed if f"{module}.{n}" not in self._old.importable}
        names = {name for name, binding in interface.names.items() if binding.is_offered}
        if is_package := self._old.is_package(module):
            names |= self._passed_on(module, interface)
        for source in (self._old.absolute(module, star) for star in interface.stars):
            is_own = is_package or not self._is_public(source)
            if is_own and source not in seen and (other := self._old.interface(source)):
                seen.add(source)
                names |= self._offered(source, other, seen)
        return {n for n in names if n[0] != "_" and f"{module}.{n}" not in self._old.importable}

    def _passed_on(self, package: str, interface: Interface) -> set[str]:
        """Name what a package imports from its own modules, and does not use itself."""
        used = {name for found in _USED.findall(self._old.text(package)) for name in found}
        return {
            name
            for name, binding in interface.names.items()
            if isinstance(binding, Alias) and binding.name and name not in used
            if self._old.absolute(package, binding.module).startswith(package + ".")
        }

    def _is_untouched(self, module: str, name: str, old: Interface, new: Interface) -> bool:
        """Tell the same import of the same file, which then need not be read."""
        alias = old.names.get(name)
        if not isinstance(alias, Alias) or alias != new.names.get(name):
            return False
        source = self._old.absolute(module, alias.module)
        return source not in self._changed and not self._old.is_package(source)

    def _compare(self, module: str, name: str, was: Found, now: Found | None) -> Iterator[_Loss]:
        paths = (self._old.sources[was.module], self._old.sources[module])
        if not now:
            yield _Loss(Removal(What.NAME, f"{module}.{name}", paths), (was.module, was.name))
        elif isinstance(was.binding, Function) and isinstance(now.binding, Function):
            for each in _lost_parameters(was.binding, now.binding):
                removal = Removal(What.PARAMETER, f"{module}.{name}({each})", paths)
                yield _Loss(removal, (was.module, f"{was.name}({each})"))
        elif isinstance(was.binding, Class) and isinstance(now.binding, Class):
            is_remade = not now.binding.makers <= was.binding.makers
            all_bases = was.binding.bases != now.binding.bases
            for member, old in self._members(was, all_bases, set()).items():
                READER.check_patience()
                new = self._new.member(now, member)
                if new and (new is UNKNOWN or new.binding == old.binding):
                    continue
                if not new and (is_remade or member in CALLED):
                    continue
                is_inherited = old.name != f"{was.name}.{member}" or old.module != was.module
                if is_inherited and new and not self._is_sure_method(was, member, old):
                    continue
                for loss in self._compare(module, f"{name}.{member}", old, new):
                    yield loss._replace(is_inherited=loss.is_inherited or is_inherited)

    def _is_sure_method(self, owner: Found, name: str, method: Found) -> bool:
        """Tell whether it is a function, and the only one of that name that a class inherits."""
        return isinstance(method.binding, Function) and self._old.member(owner, name) == method

    def _members(
        self, owner: Found, all_bases: bool, seen: set[tuple[str, str]]
    ) -> dict[str, Found]:
        """Gather a class's public members, and those that it may have lost with a base."""
        members: dict[str, Found] = {}
        if not isinstance(cls := owner.binding, Class) or owner[:2] in seen or len(seen) > 50:
            return members
        seen.add((owner.module, owner.name))
        for dotted in reversed(cls.bases):
            if all_bases or self._is_changed(owner.module, dotted):
                members |= self._members(self._old.base(owner, dotted), all_bases, seen)
        for name, binding in cls.names.items():
            if binding.is_offered and (name[0] != "_" or name in CALLED):
                members[name] = Found(owner.module, f"{owner.name}.{name}", binding)
        return members

    def _is_changed(self, module: str, dotted: str) -> bool:
        """Tell whether a name is from a changed file, without reading that."""
        interface = self._old.interface(module)
        if interface and isinstance(alias := interface.names.get(dotted.split(".")[0]), Alias):
            module = self._old.absolute(module, alias.module)
            return module in self._changed or f"{module}.{alias.name}" in self._changed
        return module in self._changed


def _lost_parameters(old: Function, new: Function) -> Iterator[str]:
    if new.is_wrapped:
        return
    kept = {*new.by_name, *new.by_position}
    for name in dict.fromkeys(old.by_position + old.by_name):
        if name[0] == "_" or name in kept:
            continue
        if name in old.by_name:
            is_taken = bool(new.double_star)
        else:
            is_taken = bool(new.star) or old.by_position.index(name) < len(new.by_position)
        if not is_taken:
            yield name
    # New parameters may spell out all that the starred ones were used for.
    if kept <= {*old.by_name, *old.by_position}:
        if old.star[:1] not in "_" and not new.star:
            yield f"*{old.star}"
        if old.double_star[:1] not in "_" and not new.double_star:
            yield f"**{old.double_star}"
