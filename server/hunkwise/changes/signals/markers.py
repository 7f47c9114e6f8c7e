"""Work out which extras bring in a requirement, and under what other conditions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from packaging.markers import Marker
from packaging.utils import canonicalize_name

_MOST_EXTRAS = 32
_BEFORE_MARKER = re.compile(r"(?:[^;@=]*@[ \t]*[^ \t]+)?[^;]*")
"""A URL may have a `;` of its own."""
_TOKEN = re.compile(r"""[()]|\b(?:and|or)\b|(?:'[^']*'|"[^"]*"|(?!\b(?:and|or)\b)[^()'"])++""")
_PLAIN_COMPARISON = re.compile(r"""[^'"]*(['"])[^'"\\]*\1[^'"]*""")
_OF_EXTRA = re.compile(r'extra [^"]+"(.*)"|"(.*)"[^"]+ extra')


class _Comparison(NamedTuple):
    text: str
    extra: str | None = None
    """What `extra` is compared with, if it is."""


_Tree = list["_Tree | _Comparison | str"]
"""Comparisons, `and`, `or`, and lists for parentheses."""
_Alternatives = list[list[str]]
"""Conditions that must all hold, for each way that a marker can hold. `[[]]` always holds."""


def split_requirement(line: str) -> tuple[str, str]:
    """Give what a requirement has before its marker, and the marker."""
    head = _BEFORE_MARKER.match(line)
    assert head
    return head[0].strip(), line[head.end() + 1 :].strip()


def conditions_by_extra(marker: str) -> dict[str | None, str]:
    """Split a valid marker by extra. One that can hold with no extra stays whole, under None.

    Conditions come in one spelling and order, so they can be compared as text.
    """
    tree = _parse(map(str.strip, _TOKEN.findall(marker)))
    extras = dict.fromkeys(_extras_in(tree))
    by_extra: dict[str | None, str] = {}
    if len(extras) <= _MOST_EXTRAS and not _simplify(tree, ""):
        by_extra = {extra: _text(rest) for extra in extras if (rest := _simplify(tree, extra))}
    return by_extra or {None: _text(_simplify(tree, None))}


def _parse(tokens: Iterator[str]) -> _Tree:
    """Read up to the closing parenthesis. packaging shows no parts of a marker, only the whole."""
    tree: _Tree = []
    for token in tokens:
        if token == ")":
            break
        if token == "(":
            tree.append(_parse(tokens))
        elif token:
            tree.append(token if token in ("and", "or") else _comparison(token))
    return tree


@lru_cache(maxsize=4096)
def _comparison(written: str) -> _Comparison:
    """Respell a comparison. One with a quote or an escape in its value is taken for any other."""
    if not _PLAIN_COMPARISON.fullmatch(written):
        return _Comparison(written)
    found = _OF_EXTRA.fullmatch(text := str(Marker(written)))
    return _Comparison(text, canonicalize_name(found[1] or found[2] or "") if found else None)


def _extras_in(tree: _Tree) -> Iterator[str]:
    for node in tree:
        if isinstance(node, list):
            yield from _extras_in(node)
        elif isinstance(node, _Comparison) and node.extra:
            yield node.extra


def _simplify(tree: _Tree, extra: str | None) -> _Alternatives:
    """Decide the comparisons of `extra`, unless it is None. The others may hold somewhere."""
    groups: list[list[_Alternatives]] = [[]]
    for node in tree:
        if node == "or":
            groups.append([])
        elif isinstance(node, list):
            groups[-1].append(_simplify(node, extra))
        elif isinstance(node, _Comparison):
            groups[-1].append(_decide(node, extra))
    alternatives = [way for group in groups if all(group) for way in _all_of(group)]
    return [[]] if [] in alternatives else alternatives


def _all_of(parts: list[_Alternatives]) -> _Alternatives:
    parts = [part for part in parts if part != [[]]]
    if len(parts) == 1:
        return parts[0]
    return [[term for p in parts for term in (p[0] if len(p) == 1 else [f"({_text(p)})"])]]


def _decide(comparison: _Comparison, extra: str | None) -> _Alternatives:
    text = comparison.text
    if extra is None or comparison.extra is None:
        return [[text]]
    try:
        return [[]] if _holds(text, extra) else []
    except ValueError:
        return [[text]]


@lru_cache(maxsize=4096)
def _holds(comparison: str, extra: str) -> bool:
    return Marker(comparison).evaluate({"extra": extra})


def _text(alternatives: _Alternatives) -> str:
    return " or ".join(sorted({" and ".join(sorted(set(terms))) for terms in alternatives}))
