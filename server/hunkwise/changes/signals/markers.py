"""Work out which extras bring in a requirement, and under what other conditions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from packaging.markers import Marker
from packaging.utils import canonicalize_name

_MOST_EXTRAS = 32

_Tree = list[Any]
"""packaging's parsed marker: comparisons as triples, `and`, `or`, and lists for parentheses."""
_Alternatives = list[list[str]]
"""Conditions that must all hold, for each way that a marker can hold. `[[]]` always holds."""


def conditions_by_extra(marker: Marker | None) -> dict[str | None, str]:
    """Split a marker by extra. One that can hold with no extra stays whole, under None.

    Conditions come in one spelling and order, so they can be compared as text.
    """
    if marker is None:
        return {None: ""}
    tree: _Tree = marker._markers  # packaging has no public way to evaluate a part of a marker.
    extras = dict.fromkeys(_extras_in(tree))
    by_extra: dict[str | None, str] = {}
    if len(extras) <= _MOST_EXTRAS and not _simplify(tree, ""):
        by_extra = {extra: _text(rest) for extra in extras if (rest := _simplify(tree, extra))}
    return by_extra or {None: _text(_simplify(tree, None))}


def _extras_in(tree: _Tree) -> Iterator[str]:
    for node in tree:
        if isinstance(node, list):
            yield from _extras_in(node)
        elif isinstance(node, tuple) and (extra := _compared_extra(node)):
            yield canonicalize_name(extra)


def _compared_extra(comparison: tuple[Any, ...]) -> str | None:
    """Get the text that `extra` is compared with; None for a comparison of anything else."""
    left, _, right = comparison
    for variable, value in ((left, right), (right, left)):
        if variable.serialize() == "extra" and value.serialize() != value.value:
            return str(value.value)
    return None


def _simplify(tree: _Tree, extra: str | None) -> _Alternatives:
    """Decide the comparisons of `extra`, unless it is None. The others may hold somewhere."""
    groups: list[list[_Alternatives]] = [[]]
    for node in tree:
        if node == "or":
            groups.append([])
        elif isinstance(node, list):
            groups[-1].append(_simplify(node, extra))
        elif isinstance(node, tuple):
            groups[-1].append(_decide(node, extra))
    alternatives = [way for group in groups if all(group) for way in _all_of(group)]
    return [[]] if [] in alternatives else alternatives


def _all_of(parts: list[_Alternatives]) -> _Alternatives:
    parts = [part for part in parts if part != [[]]]
    if len(parts) == 1:
        return parts[0]
    return [[term for p in parts for term in (p[0] if len(p) == 1 else [f"({_text(p)})"])]]


def _decide(comparison: tuple[Any, ...], extra: str | None) -> _Alternatives:
    text = " ".join(
        f"'{node.value}'" if '"' in node.value else node.serialize() for node in comparison
    )
    if extra is None or _compared_extra(comparison) is None:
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
