"""Splits Python into tokens and logical lines. It takes any text, in time linear in its length."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.lazy import regex

_STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:"""|\\?\Z)'
    r"|'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:'''|\\?\Z)"
    r'|"(?:[^"\\\n]++|\\[\s\S])*+"?'
    r"|'(?:[^'\\\n]++|\\[\s\S])*+'?"
)
TOKEN = regex(
    rf"(?P<string>(?P<prefix>\b[rRbBuUfFtT]{{1,2}})?(?:{_STRING}))|(?P<comment>#[^\n]*+)"
    r"|(?P<name>\w++(?:[ \t]*+\.[ \t]*+[^\W\d]\w*+)*+)(?P<call>[ \t]*+\()?"
)
_PROSE = regex(rf"{_STRING}|#[^\n]*+")
_STRUCTURE = regex(rf"{_STRING}|#[^\n]*+|\\\n|[][(){{}}\n]")
_STARTS_STATEMENT = regex(r"[ \t]*(?:def|class|import|return|try:|raise|while|with)\b")
_WORD = rf"\b(?!(?:{'|'.join(keyword.kwlist)}|match|case|type|lazy)\b)[A-Za-z]\w*+"
_NEVER_CODE = regex(rf"`|{_WORD} ++{_WORD}(?!\")")
_MAY_HOLD_CODE = regex(r"[;\n]|\"\"\"|'''|\b(?i:r?[ft]|[ft]r)[\"']")
_CODE_NEXT = regex(r"\n(?:\n|[ \t]*(?:[\w.]+(?:\(| = )|(?:return|if|for|import|from|try|with)\b))")
"""What follows quotes that close a docstring, and seldom those that open one."""
_TRIPLE_QUOTE = regex(r"\"\"\"|'''")


class LogicalLine(NamedTuple):
    above: int
    """How many lines come before it."""
    text: str


def logical_lines(source: str) -> Iterator[LogicalLine]:
    """A bracket that is never closed ends at the next line that can only start a statement."""
    start = depth = index = 0
    for token in _STRUCTURE.finditer(source + "\n"):
        first = token[0][0]
        if first in "([{":
            depth += 1
        elif first in ")]}":
            depth = max(0, depth - 1)
        elif first == "\n" and (not depth or _STARTS_STATEMENT.match(source, token.end())):
            text = source[start : token.start()]
            if (bare := text.lstrip()) and bare[0] != "#":
                yield LogicalLine(index, text)
            start, depth, index = token.end(), 0, index + text.count("\n") + 1
    if source[start:].strip():
        yield LogicalLine(index, source[start:])


def without_prose(source: str) -> str:
    """Fill comments with `#` and strings with `"`, so that every character keeps its place."""
    return _PROSE.sub(lambda found: ("#" if found[0][0] == "#" else '"') * len(found[0]), source)


def is_prose(line: str) -> bool:
    """Tell a line that cannot be code, and in which no string can end and give way to code."""
    return not _MAY_HOLD_CODE.search(line) and bool(_NEVER_CODE.search(without_prose(line)))


def from_code_on(fragment: str) -> str:
    """Blank the start of a fragment that seems to begin inside a docstring."""
    if not (quote := _TRIPLE_QUOTE.search(fragment)):
        return fragment
    above, _, before = fragment[: quote.start()].rpartition("\n")
    after = fragment[quote.end() :].partition("\n")[0].strip()
    follows_code = re.search(
        r"(?:[=(\[,:\\]|\breturn|\A)\s*[rRbBuUfF]{0,2}\Z",
        f"{above[-200:]}\n{before[-200:]}".strip(),
    )
    starts_fragment = not (above + before).strip()
    if after.strip("),") or (
        follows_code and not (starts_fragment and _CODE_NEXT.match(fragment, quote.end()))
    ):
        return fragment
    return "\n" * fragment.count("\n", 0, quote.end()) + fragment[quote.end() :]
