"""Reads TOML a line at a time, so that a hunk can be read without the rest of its file."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any, NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import toml

Table = dict[str, Any]

_PLAIN = r'"([ !#-\[\]-~]*+)"'
_USUAL_PAIR = regex(rf"([A-Za-z0-9_-]++) = {_PLAIN}")
_USUAL_FILE = regex(
    rf" *+\{{ ?(url|file) = {_PLAIN}, hash = {_PLAIN}(?:, size = ([1-9][0-9]{{0,17}}))?"
    rf"(?:, (upload[-_]time) = {_PLAIN})? ?\}},"
)
_BRACKETS = regex(r"(\][\], ]*+)(\[?)\s*+(?:#.*)?")
_SIZE = regex(r"\bsize = ([^,}\"'\\]{0,80}?)(?= ?[,}]|$)")


class Shape(Enum):
    BLANK = auto()
    COMMENT = auto()
    TABLE = auto()
    """`[a.b]`"""
    NEXT_TABLE = auto()
    """`[[a.b]]`"""
    PAIR = auto()
    OPEN = auto()
    """`key = [`"""
    ITEMS = auto()
    CLOSE = auto()
    UNREAD = auto()


class Statement(NamedTuple):
    shape: Shape
    path: tuple[str, ...] = ()
    value: Any = None


def load(source: str) -> Table | None:
    """None if it is not TOML. Raises `TooDeep`."""
    try:
        return toml.loads(source)
    except toml.TooDeep:
        raise
    except ValueError:
        return None


def read_statement(line: str) -> Statement:
    if usual := _USUAL_FILE.fullmatch(line):
        key, place, digest, size, time_key, time = usual.groups()
        file = {key: place, "hash": digest} | ({"size": int(size)} if size else {})
        return Statement(Shape.ITEMS, (), [file | ({time_key: time} if time_key else {})])
    if usual := _USUAL_PAIR.fullmatch(line):
        return Statement(Shape.PAIR, (usual[1],), usual[2])
    line = line.strip(" \t")
    if not line or line[0] == "#":
        return Statement(Shape.COMMENT if line else Shape.BLANK)
    if brackets := _BRACKETS.fullmatch(line):
        return Statement(Shape.ITEMS, (), ["], ["]) if brackets[2] else Statement(Shape.CLOSE)
    # A size that is not even TOML is read as a string, to be reported as a malformed size.
    return _parsed(line) or _parsed(_SIZE.sub(r'size = "\1"', line)) or Statement(Shape.UNREAD)


def _parsed(line: str) -> Statement | None:
    if line[0] == "[" and (found := load(line)):
        path: list[str] = []
        inner: Any = found
        while isinstance(inner, dict) and inner:
            [(key, inner)] = inner.items()
            path.append(key)
        return Statement(Shape.NEXT_TABLE if inner else Shape.TABLE, tuple(path))
    if line[0] != "{":
        for ending in ("", "\n]", "\n]]"):
            if found := load(line + ending):
                [(key, value)] = found.items()
                if ending and not isinstance(value, list):
                    return None
                return Statement(Shape.OPEN if ending else Shape.PAIR, (key,), value)
    found = load(f"items = [{line}\n]")
    return Statement(Shape.ITEMS, (), found["items"]) if found else None
