"""The statements of note in source that cannot be parsed as a whole, found by its tokens."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from hunkwise.changes.python import capabilities, lexing
from hunkwise.changes.python.model import Piece
from hunkwise.changes.python.statements import PARSE_FAILURES, Scope, Statement, of_tree, parse
from hunkwise.lazy import regex

_ROUNDS = 4
_DEEPEST = 100
_MOST_PARSED = 30_000
_WORD = regex(r"[^\W\d]\w*")
_TARGETS = regex(r"^(?:for )?([\w., ]+)(?::[^=\n]+)?(?:\+?=(?!=)| in )|\bas (\w+)")
_LONGEST_LINE_PARSED = 20_000
_DEFINITION = regex(r"(?:async\s+)?(def|class)\s+(\w+)")
_NOT_ON_IMPORT = regex(r"if\s+(?:__name__\s*==\s*['\"]__main__['\"]|(?:\w+\.)?TYPE_CHECKING)\s*:")


class _Line(NamedTuple):
    code: str
    number: int
    scope: Scope
    is_idle: bool


def of_tokens(pieces: list[Piece]) -> list[Statement]:
    """Read each logical line by itself, and only those that bear on a call of note."""
    may_start_in_string = any(piece.line > 1 for piece in pieces)
    return [
        Statement(node, number, number + code.count("\n"), scope, is_idle)
        for code, number, scope, is_idle in _of_note(list(_lines(pieces)))[:_MOST_PARSED]
        if not (may_start_in_string and lexing.is_prose(code))
        for node in _nodes(code, number)
    ]


def _lines(pieces: list[Piece]) -> Iterator[_Line]:
    """Indentation gives the scopes."""
    module = Scope()
    for piece in pieces:
        # Until a line of a hunk is flush left, it may be in a function that starts above it.
        outer = Scope(piece.function, module) if piece.function else module
        blocks = [(-1, module, False), (0, outer, piece.line > 1)]
        for above, text in lexing.logical_lines(piece.text):
            code = text.lstrip()
            indent = len(text) - len(code)
            while indent <= blocks[-1][0]:
                blocks.pop()
            _, scope, is_idle = blocks[-1]
            if not code.startswith((">>>", "... ")):
                yield _Line(code, piece.line + above, scope, is_idle)
            if len(blocks) > _DEEPEST:
                continue
            if found := _DEFINITION.match(code):
                blocks.append((indent, Scope(found[2], scope, found[1] == "class"), is_idle))
            elif code.rstrip().endswith(":"):
                blocks.append((indent, scope, is_idle or bool(_NOT_ON_IMPORT.match(code))))


def _of_note(lines: list[_Line]) -> list[_Line]:
    """Choose lines that name a module of note, and then what they bind, use and are called by."""
    words = [set(_WORD.findall(unicodedata.normalize("NFKC", line.code))) for line in lines]
    everything = set[str]().union(*words)
    wanted, used = capabilities.words_of_note(everything), set[str]()
    chosen: dict[int, None] = {}
    for _ in range(_ROUNDS if wanted else 0):
        fresh = [
            at
            for at, own in enumerate(words)
            if at not in chosen
            and (
                not wanted.isdisjoint(own)
                or (not used.isdisjoint(own) and used & _bound(lines[at]))
            )
        ]
        wanted, used = set(), set()
        for at in fresh:
            chosen[at], line = None, lines[at]
            is_import = "import" in words[at]
            wanted |= (
                everything
                if is_import and "*" in line.code
                else words[at]
                if is_import
                else _bound(line)
            )
            wanted |= set(line.scope.dotted.split("."))
            used |= words[at]
        wanted -= {"import", "from", "as", "self"}
    return [lines[at] for at in chosen]


def _bound(line: _Line) -> set[str]:
    if found := _DEFINITION.match(line.code):
        return {found[2]}
    if line.code.startswith(("import ", "from ")):
        return set(_WORD.findall(line.code))
    targets = (text for found in _TARGETS.findall(line.code[:500]) for text in found)
    return set(_WORD.findall(" ".join(targets))) - {"self"}


def _nodes(code: str, line: int) -> list[ast.AST]:
    """Parse one logical line, and else make up a tree of the calls and strings in it."""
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
