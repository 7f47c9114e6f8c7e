"""File names as diffs write them: quoted, prefixed, stamped or joined by an arrow."""

import re

from hunkwise.lazy import regex
from hunkwise.text import from_bytes, to_bytes

NO_FILE = "/dev/null"
ARROW = regex(r" (?:→|->) ")

_QUOTED = regex(r'"((?:[^"\\]|\\.)*+)"')
_ESCAPE = regex(rb"\\([0-3][0-7]{2}|.)")
_NEEDS_ESCAPE = regex(rb'[\x00-\x1f"\\\x7f-\xff]')
_UNESCAPED = dict(zip(b'abtnvfr"\\', b'\a\b\t\n\v\f\r"\\', strict=True))
_ESCAPED = {byte: letter for letter, byte in _UNESCAPED.items()}
_STAMP_WITHOUT_TAB = regex(
    r" (?:\d{4}-\d\d-\d\d[ T]\d\d:\d\d"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \w{3} {1,2}\d\d? \d\d:\d\d"
    r"|\((?:revision \d+|working copy|nonexistent)\)$)"
)
_ABSENT_STAMP = regex(
    r"1970-01-01 (\d\d):(\d\d):00(?:\.0+)?(?: \+\1:?\2| -0000)?$"
    r"|1969-12-31 \d\d:[03]0:00(?:\.0+)? -\d{4}$"
    r"|Thu Jan {1,2}0?1 00:00:00 1970|\(nonexistent\)|\(revision 0\)"
)


def unquote(name: str) -> str:
    """Undo git's C-style quoting. A name without quotes stays as it is."""
    match = _QUOTED.fullmatch(name) if name.startswith('"') else None
    return from_bytes(_ESCAPE.sub(_unescape, to_bytes(match[1]))) if match else name


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 8) if len(code) == 3 else _UNESCAPED.get(code[0], code[0])])


def quote(name: str, *, always: bool = False) -> str:
    """Quote a name as git does, when it needs it."""
    escaped, changes = _NEEDS_ESCAPE.subn(_escape, to_bytes(name))
    return f'"{escaped.decode("ascii")}"' if changes or always else name


def _escape(match: re.Match[bytes]) -> bytes:
    byte = match[0][0]
    return b"\\%c" % _ESCAPED[byte] if byte in _ESCAPED else b"\\%03o" % byte


def split_quoted(text: str) -> tuple[str, str] | None:
    """The quoted name that `text` starts with, decoded, and what follows it."""
    match = _QUOTED.match(text)
    return (unquote(match[0]), text[match.end() :]) if match else None


def split_stamp(text: str) -> tuple[str, str]:
    """Split what follows `--- ` or `+++ ` into the name and the rest."""
    if quoted := split_quoted(text):
        return quoted
    if "\t" not in text and (match := _STAMP_WITHOUT_TAB.search(text)):
        return text[: match.start()].rstrip(" "), text[match.start() :]
    name, _, stamp = text.partition("\t")
    return name, stamp


def read_stamped_name(text: str) -> tuple[str, bool]:
    """From what follows `--- ` or `+++ `: the name, and whether that file exists."""
    name, stamp = split_stamp(text)
    absent = name.rstrip() == NO_FILE or bool(stamp and _ABSENT_STAMP.match(stamp.strip()))
    return name, not absent


def strip_components(name: str, levels: int) -> str | None:
    """The name as `patch -p LEVELS` takes it, or None when it is too short."""
    parts = name.split("/", levels)
    return parts[levels] if len(parts) > levels else None


def without_prefixes(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Drop a first folder that only tells the sides apart, such as `a/` or `pkg.orig/`."""
    if old and new:
        old_prefix, _, old_rest = old.partition("/")
        new_prefix, _, new_rest = new.partition("/")
        conventional = {old_prefix, new_prefix} == {"a", "b"}
        paired = old_prefix != new_prefix and old_rest == new_rest
        if old_rest and new_rest and (conventional or paired):
            return old_rest, new_rest
        return old.removeprefix("./"), new.removeprefix("./")
    return _without_usual_prefix(old), _without_usual_prefix(new)


def _without_usual_prefix(name: str | None) -> str | None:
    return (name[2:] if name.startswith(("a/", "b/", "./")) else name) or None if name else None


def split_arrow(text: str) -> tuple[str, str]:
    """Both paths of `pkg/{a → b}/c` or `a → b`. A path with no arrow is both."""
    if quoted := split_quoted(text):
        old, rest = quoted
        arrow = ARROW.match(rest)
        return old, unquote(rest[arrow.end() :]) if arrow else old
    arrow = ARROW.search(text) or re.search(r"(?<=\{)(?:→|->) | (?:→|->)(?=\})", text)
    if not arrow:
        return text, text
    before, after = text[: arrow.start()], text[arrow.end() :]
    if "{" not in before or "}" not in after:
        return before, after
    head, _, old = before.rpartition("{")
    new, _, tail = after.partition("}")
    return _join(head, old, tail), _join(head, new, tail)


def _join(head: str, middle: str, tail: str) -> str:
    return head + middle + tail if middle else head + tail.removeprefix("/")


def join_arrow(old: str, new: str) -> str:
    """The short form of a rename, for people. `split_arrow` reads it back for ordinary names."""
    if old == new:
        return new
    old_parts, new_parts = old.split("/"), new.split("/")
    room = min(len(old_parts), len(new_parts)) - 1
    head = next((n for n in range(room) if old_parts[n] != new_parts[n]), room)
    tail = next((n for n in range(room - head) if old_parts[~n] != new_parts[~n]), room - head)
    if not head and not tail:
        return f"{old} → {new}"
    old_middle = "/".join(old_parts[head : len(old_parts) - tail])
    new_middle = "/".join(new_parts[head : len(new_parts) - tail])
    braces = f"{{{old_middle} → {new_middle}}}"
    return "/".join([*new_parts[:head], braces, *new_parts[len(new_parts) - tail :]])
