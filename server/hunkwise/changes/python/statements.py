"""A file as a flat list of statements in their scopes."""

from __future__ import annotations

import ast
import threading
import warnings
from collections.abc import Iterator

PARSE_FAILURES = (SyntaxError, ValueError, RecursionError, MemoryError, SystemError)

_FILE_NAME = "<under review>"
_PARSING = threading.Lock()
"""Python 3.11 keeps one count of the parser's depth for all threads."""
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_COMPOUND = {
    kind
    for kind in vars(ast).values()
    if isinstance(kind, type) and not set(_BODIES).isdisjoint(getattr(kind, "_fields", ()))
}

warnings.filterwarnings("ignore", module=_FILE_NAME)


def parse(source: str) -> ast.Module:
    """Build a syntax tree, which runs nothing. Raises one of `PARSE_FAILURES`."""
    with _PARSING:
        return ast.parse(source, _FILE_NAME)


class Scope:
    """A module, a class or a function."""

    def __init__(self, name: str = "", parent: Scope | None = None, is_class: bool = False) -> None:
        self.name, self.parent, self.is_class = name, parent, is_class
        self.dotted: str = f"{parent.dotted}.{name}".lstrip(".") if parent else ""
        self.arguments: ast.arguments | None = None

    @property
    def function(self) -> Scope | None:
        """The innermost function, whose call it takes to run this."""
        return self.parent and (self.parent.function if self.is_class else self)


class Statement:
    """A simple statement, or the head of a compound one. `is_idle` ones never run on import."""

    __slots__ = ("first", "is_idle", "last", "node", "scope")

    def __init__(self, node: ast.AST, first: int, last: int, scope: Scope, is_idle: bool) -> None:
        self.node, self.first, self.last, self.scope, self.is_idle = (
            node,
            first,
            last,
            scope,
            is_idle,
        )


def parts(node: ast.AST) -> Iterator[ast.AST]:
    """Give a statement's own expressions, without the statements in its body."""
    for name, value in ast.iter_fields(node):
        if name not in _BODIES:
            items = value if isinstance(value, list) else [value]
            yield from (item for item in items if isinstance(item, ast.AST))


def of_tree(tree: ast.Module) -> list[Statement]:
    statements: list[Statement] = []
    pending: list[tuple[list[ast.stmt], Scope, bool]] = [(tree.body, Scope(), False)]
    while pending:
        body, scope, is_idle = pending.pop()
        for node in body:
            if type(node) not in _COMPOUND:
                statements.append(
                    Statement(node, node.lineno, node.end_lineno or 0, scope, is_idle)
                )
                continue
            fields = vars(node)
            first = (fields.get("decorator_list") or [fields.get("pattern", node)])[0].lineno
            inner = fields.get("body") or [fields["cases"][0].pattern]
            statements.append(Statement(node, first, inner[0].lineno, scope, is_idle))
            own = scope
            if "decorator_list" in fields:
                own = Scope(fields["name"], scope, isinstance(node, ast.ClassDef))
                own.arguments = fields.get("args")
            for name in _BODIES:
                if nodes := fields.get(name):
                    is_guarded = name == "body" and isinstance(node, ast.If) and is_guard(node.test)
                    pending.append((nodes, own, is_idle or is_guarded))
    return statements


def is_guard(test: ast.expr) -> bool:
    match test:
        case ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False
