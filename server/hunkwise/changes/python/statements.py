"""A file as a flat list of statements in their scopes: from its syntax tree, or else its tokens."""

from __future__ import annotations

import ast
import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from hunkwise.changes.python import lexing
from hunkwise.changes.python.model import Piece
from hunkwise.lazy import regex

PARSE_FAILURES = (SyntaxError, ValueError, RecursionError, MemoryError, SystemError)

_FILE_NAME = "<under review>"
_LONGEST_LINE_PARSED = 20_000
_PARSING = threading.Lock()
"""Python 3.11 keeps one count of the parser's depth for all threads."""
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_DEFINITION = regex(r"(?:async\s+)?(def|class)\s+(\w+)")
_NOT_ON_IMPORT = regex(r"if\s+(?:__name__\s*==\s*['\"]__main__['\"]|(?:\w+\.)?TYPE_CHECKING)\s*:")
_BINDS = regex(r"(?:import|from|for|with|async|def|class)\b|[\w., ]+(?::[^=\n]+)?=[^=]")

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
        self.function: Scope | None = (
            self if parent and not is_class else parent and parent.function
        )
        """The innermost function, whose call it takes to run this."""
        self.arguments: ast.arguments | None = None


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
            if not hasattr(node, "body") and not isinstance(node, ast.Match):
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
                    is_guarded = (
                        name == "body" and isinstance(node, ast.If) and _is_guard(node.test)
                    )
                    pending.append((nodes, own, is_idle or is_guarded))
    return statements


def _is_guard(test: ast.expr) -> bool:
    match test:
        case ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def of_tokens(pieces: list[Piece]) -> list[Statement]:
    """Read each logical line by itself. Indentation gives the scopes."""
    module = Scope()
    statements: list[Statement] = []
    for piece in pieces:
        # Until a line of a hunk is flush left, it may be in a function that starts above it.
        outer = Scope(piece.function, module) if piece.function else module
        blocks = [(-1, module, False), (0, outer, piece.line > 1)]
        for index, text in lexing.logical_lines(piece.text):
            code, first = text.lstrip(), piece.line + index
            indent = len(text) - len(code)
            while indent <= blocks[-1][0]:
                blocks.pop()
            _, scope, is_idle = blocks[-1]
            if not code.startswith((">>>", "... ")):
                statements += (
                    Statement(node, first, first + code.count("\n"), scope, is_idle)
                    for node in _nodes(code, first)
                )
            if found := _DEFINITION.match(code):
                blocks.append((indent, Scope(found[2], scope, found[1] == "class"), is_idle))
            elif code.rstrip().endswith(":"):
                blocks.append((indent, scope, is_idle or bool(_NOT_ON_IMPORT.match(code))))
    return statements


def _nodes(code: str, line: int) -> list[ast.AST]:
    """Parse one logical line, and else make up a tree of the calls and strings in it."""
    if "(" not in code and "*" not in code and not _BINDS.match(code):
        return []
    for reading in (code, f"{code}\n pass") if len(code) < _LONGEST_LINE_PARSED else ():
        with suppress(*PARSE_FAILURES):
            tree = ast.increment_lineno(parse(reading), line - 1)
            return [statement.node for statement in of_tree(tree)]
    calls = _calls(code[found.end() :] if (found := _DEFINITION.match(code)) else code, line)
    return [ast.Expr(ast.Tuple(list(calls), ast.Load()))]


def _calls(code: str, line: int, depth: int = 0) -> Iterator[ast.expr]:
    call, counted = None, 0
    for token in lexing.TOKEN.finditer(code):
        line += code.count("\n", counted, token.start())
        counted = token.start()
        if token["call"] and code[token.start() - 1 : token.start()] != ".":
            first, *rest = re.split(r"\s*\.\s*", token["name"])[:10]
            root: ast.expr = ast.Name(unicodedata.normalize("NFKC", first), ast.Load())
            function = reduce(
                lambda owner, name: ast.Attribute(owner, name, ast.Load()), rest, root
            )
            yield (call := ast.Call(function, [], [], lineno=line))
        elif string := token["string"]:
            prefix = (token["prefix"] or "").lower()
            content = string[len(prefix) :].strip("'\"")
            if call:
                call.args.append(ast.Constant(content))
            if not depth and {"f", "t"} & set(prefix):
                for field in re.findall(r"\{([^{}]*)", content):
                    yield from _calls(field, line, depth + 1)
