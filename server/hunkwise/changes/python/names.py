"""What a name may stand for: through imports, rebinding, `getattr` and the like.

The order of statements is ignored, so a name stands for everything that is ever bound to it.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from hunkwise.changes.python.assignments import bound_by, defaults, dotted
from hunkwise.changes.python.statements import Scope, Statement
from hunkwise.lazy import regex

UNKNOWN = "*"
"""Stands for an attribute whose name is worked out as the code runs."""

_MOST_STEPS = 200
_MOST_BINDINGS = 16
_LONGEST_NAME = 200
_IMPORTERS = {"__import__", "importlib.__import__", "importlib.import_module"}
_COPIES = regex(
    r"^(?:.*\.(?:_vendor|vendored|vendor|extern)\.)?(?:six\.moves\.|(?:__)?builtins?(?:__)?\.)?"
)
_THROUGH = regex(r"^[\w.]+\._?(?=os(?:\.|$))")


class Binding(NamedTuple):
    value: ast.expr | str | None
    """An expression, an imported name, or None for a definition."""
    scope: Scope
    line: int


class Names:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        for statement in statements:
            if type(statement.node) not in (ast.Expr, ast.Return, ast.If):
                for name, value in bound_by(statement.node):
                    self.bindings[name].append(Binding(value, statement.scope, statement.first))
        self._scoped: dict[str, dict[Scope, list[Binding]]] = {}
        self._found: dict[tuple[str, Scope], list[Binding]] = {}
        self._attributes: dict[str, list[Binding]] = {}
        self._steps = 0
        self._followed: dict[Binding, set[str]] = {}

    def meanings(self, node: ast.expr, scope: Scope) -> set[str]:
        """Give dotted names, in which `()` stands for the result of a call."""
        self._steps, self._followed = 0, {}
        return self._meanings(node, scope)

    def text(self, node: ast.AST, scope: Scope) -> str | None:
        """Give an expression's value, if that is a constant string."""
        self._steps = 0
        return self._text(node, scope)

    def strings(self, nodes: Iterable[ast.AST], scope: Scope) -> list[str]:
        """List the strings in some expressions, and in what is bound to the names in them."""
        found, seen = [], set()
        pending = [(node, scope) for node in nodes][::-1]
        for _ in range(5 * _MOST_STEPS):
            if not pending:
                break
            node, scope = pending.pop()
            if not isinstance(node, ast.Name) and (text := self.text(node, scope)) is not None:
                found.append(text)
            elif (
                (name := dotted(node)) and name not in seen and (bound := self._bound(name, scope))
            ):
                seen.add(name)
                pending += [(b.value, b.scope) for b in bound[::-1] if isinstance(b.value, ast.AST)]
            else:
                pending += [(child, scope) for child in self._parts(node, scope)][::-1]
        return found

    def _parts(self, node: ast.AST, scope: Scope) -> list[ast.AST]:
        """List an expression's parts, with a constant host put into `f"https://{HOST}"`."""
        match node:
            case ast.JoinedStr([ast.Constant(str(start)), ast.FormattedValue(value), *rest]):
                if start.endswith("://") and (host := self.text(value, scope)):
                    after = self.text(rest[0], scope) if rest else None
                    return [ast.Constant(start + host + (after or "")), *rest[bool(after) : 50]]
        return list(islice(ast.iter_child_nodes(node), 50))

    def _bound(self, name: str, scope: Scope) -> list[Binding]:
        """Find a name's bindings in the nearest scope with any. `self.x` may be set anywhere."""
        if (name, scope) not in self._found:
            own = self._by_scope(name)
            bound = self._of_attribute(name) if "." in name else []
            at: Scope | None = scope
            while at and not bound:
                bound = own.get(at, []) if at is scope or not at.is_class else []
                if at.parent:
                    given = (value for each, value in defaults(at.arguments) if each == name)
                    bound = [*bound, *(Binding(value, at.parent, 0) for value in given)]
                at = at.parent
            # A function may have imported it under `global`.
            bound = bound or [
                b for each in own.values() for b in each[:1] if isinstance(b.value, str)
            ]
            half = _MOST_BINDINGS // 2
            self._found[name, scope] = [*bound[:half], *bound[half:][-half:]]
        return self._found[name, scope]

    def _of_attribute(self, name: str) -> list[Binding]:
        """Find where `owner.name` is set: as that, or in the body of a class."""
        if name not in self._attributes:
            owner, _, own = name.partition(".")
            self._attributes[name] = self.bindings.get(name, []) + [
                b
                for b in self.bindings.get(own, ())
                if b.value and b.scope.is_class and owner in ("self", "cls", b.scope.name)
            ]
        return self._attributes[name]

    def _by_scope(self, name: str) -> dict[Scope, list[Binding]]:
        if name not in self._scoped:
            self._scoped[name] = defaultdict(list)
            for binding in self.bindings.get(name, ()):
                self._scoped[name][binding.scope].append(binding)
        return self._scoped[name]

    def _meanings(self, node: ast.expr, scope: Scope) -> set[str]:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return set()
        match node:
            case ast.Name():
                return self._of_name(node, scope)
            case ast.Attribute():
                bound = self._bound(name, scope) if (name := dotted(node)) else []
                return self._of_bindings(bound) | self._member(node.value, node.attr, scope)
            case ast.Call():
                return self._of_call(node, scope)
            case ast.Subscript():
                key = self._text(node.slice, scope)
                return {_item(owner, key or UNKNOWN) for owner in self._meanings(node.value, scope)}
            case ast.NamedExpr() | ast.Await():
                return self._meanings(node.value, scope)
            case ast.IfExp():
                return self._meanings(node.body, scope) | self._meanings(node.orelse, scope)
            case ast.BoolOp():
                return set().union(*(self._meanings(value, scope) for value in node.values))
        return set()

    def _of_name(self, node: ast.Name, scope: Scope) -> set[str]:
        bound = self._bound(node.id, scope)
        # At the top of a file, a name means the built-in until it is bound.
        line = getattr(node, "lineno", None)
        is_early = not scope.function and line and all(b.line >= line for b in bound)
        if bound and not is_early:
            return self._of_bindings(bound)
        stars = (str(b.value)[:-1] + node.id for b in self.bindings.get("*", ())[:_MOST_BINDINGS])
        return {node.id, *stars} | self._of_bindings(bound)

    def _of_bindings(self, bindings: list[Binding]) -> set[str]:
        found: set[str] = set()
        for binding in bindings:
            value, scope, _ = binding
            if isinstance(value, ast.expr) and binding not in self._followed:
                self._followed[binding] = set()  # Names may stand for each other.
                self._followed[binding] = self._meanings(value, scope)
            found |= (
                {plain(value)} if isinstance(value, str) else self._followed.get(binding, set())
            )
        return found

    def _member(self, owner: ast.expr, name: str, scope: Scope) -> set[str]:
        owners = self._meanings(owner, scope)
        return {plain(f"{each}.{name}") for each in owners if len(each) < _LONGEST_NAME}

    def _of_call(self, node: ast.Call, scope: Scope) -> set[str]:
        functions, arguments = self._meanings(node.func, scope), node.args
        if functions & _IMPORTERS and (module := self._module(node, scope)):
            return {module, module.partition(".")[0]}
        if "getattr" in functions and len(arguments) > 1:
            return self._member(arguments[0], self._text(arguments[1], scope) or UNKNOWN, scope)
        if "vars" in functions and arguments:
            return self._member(arguments[0], "__dict__", scope)
        if "functools.partial" in functions and arguments:
            return self._meanings(arguments[0], scope)
        return {f"{function}()" for function in functions}

    def _module(self, call: ast.Call, scope: Scope) -> str | None:
        """Name what a call of `import_module` or `__import__` imports."""
        given = dict(zip(("name", "package"), call.args, strict=False))
        given |= {each.arg: each.value for each in call.keywords if each.arg}
        name = self._text(given["name"], scope) if "name" in given else None
        if name and name[0] == "." and "package" in given:
            return (self._text(given["package"], scope) or "") + name
        return name

    def _text(self, node: ast.AST, scope: Scope) -> str | None:
        """Work out a constant string, also one that is added, joined or reversed."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return None
        pieces: list[str | None] = [None]
        separator: str | None = ""
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Constant(bytes(data)):
                return data.decode("latin-1")
            case ast.Name() if len(bound := self._bound(node.id, scope)) == 1:
                value = bound[0].value
                return self._text(value, bound[0].scope) if isinstance(value, ast.AST) else None
            case ast.BinOp(left, ast.Add(), right):
                pieces = [self._text(left, scope), self._text(right, scope)]
            case ast.Call(ast.Attribute(glue, "join"), [ast.List(items) | ast.Tuple(items)]):
                separator, pieces = self._text(glue, scope), [self._text(i, scope) for i in items]
            case ast.Subscript(
                value, ast.Slice(None, None, ast.UnaryOp(ast.USub(), ast.Constant(1)))
            ):
                return (whole := self._text(value, scope)) and whole[::-1]
        known = [piece for piece in pieces if piece is not None]
        is_whole = len(known) == len(pieces) and sum(map(len, known)) < 1 << 20
        return separator.join(known) if separator is not None and is_whole else None


def plain(name: str) -> str:
    """Drop what only says where a copy of a module comes from."""
    return _COPIES.sub("", _THROUGH.sub("", name, count=1), count=1)


def _item(owner: str, key: str) -> str:
    if owner in ("sys.modules", "globals()"):
        return key
    is_namespace = owner.endswith("__dict__") or owner == "__builtins__"
    return (
        plain(f"{owner.removesuffix('__dict__').rstrip('.')}.{key}").lstrip(".")
        if is_namespace
        else f"{owner}[]"
    )
