"""Reads TOML that may be hostile."""

from __future__ import annotations

import tomllib
from typing import Any

from hunkwise.lazy import regex

DEEPEST = 32

_KEY = r"""(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = regex(rf"\.(?:[ \t]*+{_KEY}[ \t]*+\.){{{DEEPEST}}}")
"""tomllib takes quadratic time and memory for one."""


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"its TOML is nested more than {DEEPEST} deep")


def loads(source: str) -> dict[str, Any]:
    """`tomllib.loads`, but it raises `TooDeep` for what no recursive code could go through."""
    if _DEEP_KEY.search(source):
        raise TooDeep
    try:
        table = tomllib.loads(source)
    except RecursionError:
        raise TooDeep from None
    level: list[Any] = [table]
    for _ in range(DEEPEST + 1):
        values = (v for each in level for v in (each.values() if type(each) is dict else each))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return table
    raise TooDeep
