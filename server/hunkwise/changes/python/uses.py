"""Finds the calls that have a capability. It walks only statements that name something of note."""

from __future__ import annotations

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from hunkwise.changes.python import capabilities
from hunkwise.changes.python.assignments import bound_by, defaults, dotted
from hunkwise.changes.python.capabilities import capability_of
from hunkwise.changes.python.hosts import hosts_of
from hunkwise.changes.python.mentions import Mentions
from hunkwise.changes.python.model import MOST_USES, Capability, Disguise, Hiding, Use
from hunkwise.changes.python.names import Names, plain
from hunkwise.changes.python.statements import Scope, Statement, parts
from hunkwise.lazy import lazy, regex

_MOST_ROUNDS = 8
_METHODS = ("get", "request", "open", "connect", "dlopen")
_SHORTEST_ENCODED = 80
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MAY_ACT = {ast.Call, ast.Dict, ast.FormattedValue}
_MAY_TAKE_ENVIRONMENT = {*_MAY_ACT, ast.List, ast.Tuple, ast.For, ast.BinOp, *_COMPREHENSIONS}
_DIGEST = regex(r"[0-9a-fA-F]{0,128}")
_ONLY_LOOKS = regex(
    r"isinstance|issubclass|hasattr|callable|len|.*\b(?:monkey)?patch\b.*|.*partial|.*wraps"
)


class Finder:
    def __init__(self, statements: list[Statement], mentions: Mentions) -> None:
        self._mentions = mentions
        self._statements = statements
        self._found: list[tuple[Use, Statement, bool]] = []
        self.literals: list[Hiding] = []
        """The long literals that are decoded."""
        self._reads_keys = not mentions.words.isdisjoint(capabilities.KEY_WORDS)
        names_environment = not mentions.words.isdisjoint(("environ", "environb"))
        self._may_act = _MAY_TAKE_ENVIRONMENT if names_environment else _MAY_ACT
        for statement in self._notable():
            if len(self._found) < MOST_USES:
                self._walk(statement)

    @lazy
    def _names(self) -> Names:
        return Names(self._statements)

    @property
    def uses(self) -> list[Use]:
        running = self._run_on_import(
            {s.scope.function for _, s, _ in self._found if s.scope.function}
        )
        return sorted(
            (
                use._replace(
                    on_import=not (is_put_off or s.is_idle) and s.scope.function in running
                )
                for use, s, is_put_off in self._found
            ),
            key=lambda use: use.line,
        )

    def _notable(self) -> list[Statement]:
        """Find the statements that name a module of note, or whatever such a one was bound to."""
        wanted = capabilities.words_of_note(self._mentions.words)
        found: dict[Statement, None] = {}
        for _ in range(_MOST_ROUNDS):
            if not wanted:
                break
            fresh = [s for s in self._mentions.of(wanted) if s not in found]
            found |= dict.fromkeys(fresh)
            wanted = {name for statement in fresh for name in self._aliases(statement)}
            wanted = self._mentions.words if "*" in wanted else wanted
        return [each for each in found if not isinstance(each.node, ast.Import | ast.ImportFrom)]

    def _aliases(self, statement: Statement) -> Iterator[str]:
        for name, value in (*bound_by(statement.node), *defaults(statement.node)):
            meanings = (
                self._names.meanings(value, statement.scope)
                if isinstance(value, ast.expr)
                else {value or ""}
            )
            if any(map(_may_lead_on, meanings)):
                yield name.rpartition(".")[2]

    def _walk(self, statement: Statement) -> None:
        for node, is_put_off in ((statement.node, False), *_expressions(statement)):
            if type(node) not in self._may_act:
                continue
            for capability, name, given in self._facts(node, statement.scope):
                strings = self._names.strings(given, statement.scope)
                line = getattr(node, "lineno", statement.first)
                hosts = frozenset(hosts_of(name, given, strings, self._names, statement.scope))
                target, shape = "".join(strings[:1])[:200], _shape(given)
                use = Use(
                    capability, name, statement.scope.dotted, line, False, shape, target, hosts
                )
                self._found.append((use, statement, is_put_off))

    def _facts(
        self, node: ast.AST, scope: Scope
    ) -> Iterator[tuple[Capability, str, list[ast.AST]]]:
        """Give each capability that one expression has, its name, and what it is given."""
        if not isinstance(node, ast.Call):
            if any(self._names.meanings(e, scope) & capabilities.ENVIRONMENT for e in _taken(node)):
                yield Capability.CREDENTIALS, "os.environ", []
            return
        given: list[ast.AST] = [*node.args, *node.keywords]
        names = sorted(self._names.meanings(node.func, scope))
        for name in names:
            if capability := capability_of(name):
                yield capability, name, given
                break
            if capabilities.COMPUTED.fullmatch(name):
                yield Capability.DYNAMIC_CODE, name, given
            elif capabilities.WHOLE_ENVIRONMENT.fullmatch(name):
                yield Capability.CREDENTIALS, name, []
            elif capabilities.DECODER.fullmatch(name):
                self._decoded(node, name, scope)
        if not any(map(_ONLY_LOOKS.fullmatch, names or [_as_written(node.func)])):
            yield from self._passed(node, scope)
        reader = node.func.attr if isinstance(node.func, ast.Attribute) else dotted(node.func)
        if self._reads_keys and reader in capabilities.READERS:
            strings = self._names.strings([node.func, *given[:1]], scope)
            if found := capabilities.KEY_FILE.search("/".join(strings).replace("\\", "/")):
                yield Capability.CREDENTIALS, f"{reader} of {found[0]}", []

    def _passed(
        self, call: ast.Call, scope: Scope
    ) -> Iterator[tuple[Capability, str, list[ast.AST]]]:
        """Find a function that is handed to another to call, and the environment handed over."""
        values = [*call.args, *(k.value for k in call.keywords if k.arg not in ("env", "environ"))]
        for value in values:
            if isinstance(value, ast.Name | ast.Attribute):
                for name in sorted(self._names.meanings(value, scope)):
                    is_function = name.rpartition(".")[2].islower() and name != "socket.socket"
                    if name in capabilities.ENVIRONMENT:
                        yield Capability.CREDENTIALS, name, []
                    elif is_function and "dll" not in name and (capability := capability_of(name)):
                        yield capability, name, [other for other in values if other is not value]

    def _decoded(self, call: ast.Call, name: str, scope: Scope) -> None:
        text = "".join(self._names.strings([*call.args, *call.keywords][:1], scope))
        if len(text) >= _SHORTEST_ENCODED and not _DIGEST.fullmatch(text) and not _is_prose(text):
            detail = f"{name} decodes a literal of {len(text):,} characters"
            self.literals.append(
                Hiding(Disguise.ENCODED_LITERAL, call.lineno, _digest(text), detail)
            )

    def _run_on_import(self, functions: set[Scope]) -> set[Scope | None]:
        """Find which of some functions the top of the file calls, directly or through others."""
        callers: dict[Scope, set[Scope | None]] = {}
        for _ in range(_MOST_ROUNDS):
            if not functions:
                break
            callers |= {function: set() for function in functions}
            by_name = defaultdict(list)
            for function in functions:
                is_maker = function.name in ("__init__", "__new__") and function.parent
                by_name[
                    function.parent.name if is_maker and function.parent else function.name
                ].append(function)
            for statement in self._mentions.of(set(by_name)):
                for name in self._called_by(statement) if not statement.is_idle else ():
                    for function in by_name.get(name, ()):
                        callers[function].add(statement.scope.function)
            functions = {f for found in callers.values() for f in found if f and f not in callers}
        running: set[Scope | None] = {None}
        while more := {f for f, found in callers.items() if f not in running and found & running}:
            running |= more
        return running

    def _called_by(self, statement: Statement) -> Iterator[str]:
        """Name what a statement calls, decorates with or starts a thread on, of this file's own."""
        called = list(getattr(statement.node, "decorator_list", ()))
        for node, is_put_off in _expressions(statement):
            if isinstance(node, ast.Call) and not is_put_off:
                called += [node.func, *(k.value for k in node.keywords if k.arg == "target")]
        for function in called:
            if isinstance(function, ast.Name):
                yield function.id
            elif isinstance(function, ast.Attribute):
                owner = (
                    function.value.func if isinstance(function.value, ast.Call) else function.value
                )
                bound = self._names.bindings.get(dotted(owner) or "", ())
                if dotted(owner) in ("self", "cls") or any(b.value is None for b in bound):
                    yield function.attr


def _expressions(statement: Statement) -> Iterator[tuple[ast.AST, bool]]:
    """Walk a statement, saying of each node whether it is in a lambda that is not called there."""
    pending = [(node, False) for node in parts(statement.node)]
    while pending:
        node, is_put_off = pending.pop()
        yield node, is_put_off
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Lambda):
            children = [node.func.body, *node.args, *node.keywords]
            pending += [(child, is_put_off) for child in children]
        elif isinstance(node, ast.Attribute | ast.keyword):
            pending.append((node.value, is_put_off))
        elif not isinstance(node, ast.Name | ast.Constant):
            is_put_off |= isinstance(node, ast.Lambda)
            pending += [(child, is_put_off) for child in ast.iter_child_nodes(node)]


def _taken(node: ast.AST) -> list[ast.expr]:
    """List what a node takes whole: to hold it, spell it out, merge it or go through it."""
    match node:
        case ast.Dict(values=values) | ast.List(values) | ast.Tuple(values):
            return [value for value in values if not isinstance(value, ast.Constant)]
        case ast.FormattedValue(value) | ast.For(iter=value):
            return [value]
        case ast.BinOp(left, ast.BitOr() | ast.Mod(), right):
            return [left, right]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return [each.iter for each in node.generators]
    return []


def _as_written(node: ast.expr) -> str:
    """Spell a name and its attributes, such as those of a parameter."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return ".".join([dotted(node) or "", *names[::-1]])


@lru_cache(maxsize=4096)
def _may_lead_on(name: str) -> bool:
    """Tell a module of note, and a thing in one that is or makes a call of note, from the rest."""
    name = plain(name)
    if name.startswith("os.path") or not any(map(capabilities.is_of_note, re.split(r"\W+", name))):
        return False
    return "()" not in name or any(capability_of(f"{name}.{use}") for use in _METHODS)


def _shape(nodes: Iterable[ast.AST]) -> str:
    """Describe some expressions without their layout."""
    walked = islice((each for node in nodes for each in ast.walk(node)), 500)
    fields = ("id", "attr", "arg", "value")
    plain_values = (vars(node).get(field) for node in walked for field in fields)
    return _digest("\0".join(value for value in plain_values if isinstance(value, str)))


def _is_prose(text: str) -> bool:
    return len(re.findall(r"\w \w", text[:1000])) > 0.08 * len(text[:1000])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
