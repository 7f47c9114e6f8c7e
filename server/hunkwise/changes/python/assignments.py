"""The names that one statement binds, with their values."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import zip_longest

_PASSED_ON = {"os", "subprocess", "socket", "pickle", "ctypes", "requests", "httplib", "urllib"}


def dotted(node: ast.AST) -> str | None:
    """Spell a plain name, or an attribute of one."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def bound_by(node: ast.AST) -> Iterator[tuple[str, ast.expr | str | None]]:
    """List the names that a statement binds, with their values."""
    match node:
        case ast.Assign():
            for target in node.targets:
                yield from _assigned(target, node.value)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name, None
        case ast.ImportFrom():
            module = "." * node.level + (node.module or "")
            yield from (
                (each.asname or each.name, _imported(module, each.name)) for each in node.names
            )
        case ast.Import():
            for each in node.names:
                top = each.name.partition(".")[0]
                yield (each.asname, each.name) if each.asname else (top, top)
        case ast.AnnAssign() | ast.AugAssign() if node.value:
            yield from _assigned(node.target, node.value)
        case ast.For() | ast.AsyncFor():
            yield from _assigned(node.target, node.iter)
        case ast.With() | ast.AsyncWith():
            for item in node.items:
                yield from _assigned(item.optional_vars, item.context_expr)


def _assigned(target: ast.expr | None, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for each, own in zip(target.elts, value.elts, strict=False):
            yield from _assigned(each, own)
    elif target and (name := dotted(target)):
        yield name, value


def _imported(module: str, name: str) -> str:
    """Take a well-known module for itself, also where another passes it on or wraps it."""
    return name if name in _PASSED_ON and module != name else f"{module}.{name}"


def defaults(node: ast.AST | None) -> Iterator[tuple[str, ast.expr | None]]:
    """List a function's parameters, each with its default if it has one."""
    arguments = getattr(node, "args", None) if isinstance(node, ast.stmt) else node
    if isinstance(arguments, ast.arguments):
        ordered = [*arguments.posonlyargs, *arguments.args][::-1]
        for each, value in (
            *zip_longest(ordered, arguments.defaults[::-1]),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ):
            yield each.arg, value
