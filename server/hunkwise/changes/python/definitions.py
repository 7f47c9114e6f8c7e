"""The functions and classes of a file, each with its own lines. Local ones are their function's."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from hunkwise.changes.python import lexing
from hunkwise.changes.python.model import Definition
from hunkwise.lazy import regex

HEAD = regex(r"(?:async[ \t]+)?(def|class)[ \t]+(\w+)[ \t]*[(\[:\\]")
_DEFINITIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef}
COMPOUND = {ast.If, ast.Try, ast.TryStar, ast.With, ast.For, ast.While, ast.Match}
_DEEPEST = 100
"""Python refuses more levels of indentation."""


class Block:
    """A definition as `lines[start:end]`, with its decorators."""

    def __init__(
        self,
        name: str,
        is_class: bool,
        indent: int,
        head: int,
        start: int,
        end: int,
        members: Iterable[Block] = (),
    ) -> None:
        self.name, self.is_class, self.indent = name, is_class, indent
        self.head = head
        """The line of `def` or `class`; -1 where that is above the lines."""
        self.start, self.end = start, end
        self.members = list(members)


def bodies(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    """Give the branches of a compound statement, in order."""
    yield getattr(node, "body", [])
    for branch in getattr(node, "handlers", None) or getattr(node, "cases", ()):
        yield branch.body
    yield getattr(node, "orelse", [])
    yield getattr(node, "finalbody", [])


def blocks_of_tree(body: list[ast.stmt]) -> list[Block]:
    blocks, pending = [], body[::-1]
    while pending:
        node = pending.pop()
        if type(node) in _DEFINITIONS:
            at = cast(ast.ClassDef, node)
            head, is_class = at.lineno - 1, type(node) is ast.ClassDef
            start = at.decorator_list[0].lineno - 1 if at.decorator_list else head
            members = blocks_of_tree(at.body) if is_class else []
            end = at.end_lineno or 0
            blocks.append(Block(at.name, is_class, at.col_offset, head, start, end, members))
        elif type(node) in COMPOUND:
            pending += reversed([inner for branch in bodies(node) for inner in branch])
    return blocks


def blocks_of_tokens(source: str, within: Sequence[Block] = ()) -> list[Block]:
    """Go by indentation. `within` are the definitions in which the text starts, outermost first."""
    blocks, around, decorated = list(within[:1]), list(within), None
    for above, text in lexing.logical_lines(source):
        code = text.lstrip()
        indent = len(text) - len(code)
        goes_on = code[0] in ")]}"
        while around and indent + goes_on <= around[-1].indent:
            around.pop()
        takes_members = not around or (around[-1].is_class and len(around) < _DEEPEST)
        if takes_members and (found := HEAD.match(code)):
            start = above if decorated is None else decorated
            block = Block(found[2], found[1] == "class", indent, above, start, above)
            (around[-1].members if around else blocks).append(block)
            around.append(block)
        if code[0] == "@":
            decorated = above if decorated is None else decorated
            continue
        decorated = None
        for block in around:
            block.end = above + text.count("\n") + 1
    return blocks


def named(blocks: Iterable[Block], prefix: str = "") -> Iterator[tuple[str, Block]]:
    """Give each block and its members with their dotted names."""
    for block in blocks:
        yield prefix + block.name, block
        if block.members:
            yield from named(block.members, f"{prefix}{block.name}.")


def own_lines(block: Block, lines: Sequence[str]) -> list[range]:
    """Leave out a class's members, with the comments and blank lines around them."""
    if not block.members:
        return [range(block.start, block.end)]
    ranges = []
    starts = [block.start, *(member.end for member in block.members)]
    ends = [*(member.start for member in block.members), block.end]
    for start, end in zip(starts, ends, strict=True):
        while start < end and lines[end - 1].lstrip()[:1] in "#":
            end -= 1
        while start < end and lines[start].lstrip()[:1] in "#":
            start += 1
        if start < end:
            ranges.append(range(start, end))
    return ranges


def own_text(block: Block, ranges: list[range], lines: Sequence[str]) -> str:
    """Join a block's own lines, so that they read the same wherever it stands."""
    text = ""
    for each in ranges:
        text += "\n" + "\n".join(lines[each.start : each.stop])
    if block.indent and block.head >= 0:
        text = text.replace("\n" + lines[block.head][: block.indent], "\n")
    return "\n".join(filter(str.strip, text.split("\n"))) if block.is_class else text


def definitions(source: str, tree: ast.Module | None) -> tuple[Definition, ...]:
    """Read a whole file. Definitions that share a name, as overloads do, are one."""
    lines = source.split("\n")
    found: dict[str, Definition] = {}
    for name, block in named(blocks_of_tree(tree.body) if tree else blocks_of_tokens(source)):
        ranges = own_lines(block, lines)
        text = own_text(block, ranges, lines).encode(errors="surrogatepass")
        if earlier := found.get(name):
            text += earlier.digest
            earlier.lines.extend(ranges)
            ranges = earlier.lines
        found[name] = Definition(name, block.is_class, hashlib.sha256(text).digest(), ranges)
    return tuple(found.values())
