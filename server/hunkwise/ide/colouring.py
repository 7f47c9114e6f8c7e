"""Colours a fragment of code with Pygments, so that every editor shows the same."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from hunkwise.lazy import regex

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LANGUAGES = {
    "python": "py pyi pyw pth",
    "cython": "pyx pxd",
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp",
    "rust": "rs",
    "go": "go",
    "java": "java",
    "javascript": "js mjs cjs",
    "typescript": "ts",
    "lua": "lua",
    "bash": "sh bash",
    "css": "css",
    "json": "json",
    "toml": "toml",
    "yaml": "yaml yml",
}
"""A fixed list: looking a lexer up by file name would also load other packages' plugins."""
_BY_SUFFIX = {suffix: name for name, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}
_BY_TOKEN = (
    ("Comment.Preproc", "macro"),
    ("Comment", "comment"),
    ("Literal.Number", "number"),
    ("Literal", "string"),
    ("Keyword.Type", "type"),
    ("Keyword", "keyword"),
    ("Operator.Word", "keyword"),
    ("Name.Builtin.Pseudo", "variable"),
    ("Name.Function", "function"),
    ("Name.Builtin", "function"),
    ("Name.Class", "class"),
    ("Name.Exception", "class"),
    ("Name.Decorator", "decorator"),
    ("Name.Tag", "property"),
    ("Name", "variable"),
    ("Operator", "operator"),
    ("Punctuation", "operator"),
)
TYPES = tuple(dict.fromkeys(kind for _, kind in _BY_TOKEN))

_TRIPLE_QUOTE = regex(r"^(.*?)(\"\"\"|''')(.*)$", re.MULTILINE)


def types_by_character(path: str, lines: list[str]) -> list[list[str | None]]:
    """For each line, each character's token type; None where there is none to give."""
    types: list[str | None] = []
    code = "".join(f"{line}\n" for line in lines)
    if language := _BY_SUFFIX.get(path.rpartition(".")[2].lower()):
        opening = _open_string(code) if language == "python" else ""
        for _, token, text in _lexer(language).get_tokens_unprocessed(opening + code):
            types += [_type_of(str(token))] * len(text)
        del types[: len(opening)]
    types += [None] * (len(code) - len(types))
    result, start = [], 0
    for line in lines:
        result.append(types[start : start + len(line)])
        start += len(line) + 1
    return result


def _open_string(code: str) -> str:
    """The quotes to put first, where a fragment of Python seems to start inside a docstring."""
    match = _TRIPLE_QUOTE.search(code)
    if not match or match[3].strip(" ),"):
        return ""
    before, above = match[1].strip(), code[: match.start()].rstrip()
    opens = re.search(r"[=(,\[][ \w]{0,3}$|^(?:return |[rfb]{1,2}$)", before[-8:]) or (
        not before and (above.endswith((":", "(", "=")) or not above)
    )
    return "" if opens else match[2]


@cache
def _lexer(language: str) -> Lexer:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language)


@cache
def _type_of(token: str) -> str | None:
    name = token.removeprefix("Token.")
    return next((kind for prefix, kind in _BY_TOKEN if name.startswith(prefix)), None)
