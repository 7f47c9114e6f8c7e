"""Recognises the usual, valid spellings in a wheel's name and metadata.

Importing packaging and email takes longer than hashing a wheel, so they are asked only about what
is not recognised here. Nothing here ever calls a value invalid.
"""

from __future__ import annotations

from hunkwise.lazy import regex

_NAME = r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*"
_RELEASE = r"[0-9]{1,20}(?:\.[0-9]{1,20})*"
_SUFFIXES = r"(?:(?:a|b|rc)[0-9]{1,20})?(?:\.post[0-9]{1,20})?(?:\.dev[0-9]{1,20})?"

NAME = regex(_NAME)
VERSION = regex(_RELEASE + _SUFFIXES)
_FILE_NAME = regex(r"(?a)([\w.]+)-([^-]+)-(?:py2\.py3|[a-z]+\d+)-\w+-\w+(?:\.\w+)*\.whl")
_SPECIFIER = regex(r" *(?:[<>]=?|~=(?= *[0-9]+\.[0-9])|([=!]=)) *([^ *]+?)(?(1)(\.\*)?) *")
_REQUIREMENT = regex(r"([^ \[(<>=!~;]+)(?:\[([^\]]+)\])? *(?:\(([^;]+)\) *|([^;]*))(?:; *(.+))?")
_COMPARISON = regex(
    r"(?a)(?:extra|os_name|sys_platform|python(?:_full)?_version|implementation_name"
    r"|platform_(?:machine|system|python_implementation)) *(?:[<>]=?|[=!]=) *(['\"])[\w.-]+\1"
)
_TERMS = regex(r"\0(?: (?:and|or) \0)*")
_GROUP = regex(r"\(\0(?: (?:and|or) \0)*\)")
_DEEPEST = 4
_FIELD = regex(r"([A-Za-z][A-Za-z0-9-]*):[ \t]*([^\r\n]*(?:\n[ \t][^\r\n]*)*)(?:\n|\Z)")


def fields(header: str) -> list[tuple[str, str]] | None:
    """Split a header that has nothing but fields, with LF line ends. None for any other."""
    found, at = [], 0
    while field := _FIELD.match(header, at):
        found.append((field[1], field[2]))
        at = field.end()
    return found if at == len(header) else None


def is_file_name(value: str) -> bool:
    parts = _FILE_NAME.fullmatch(value)
    return bool(parts and NAME.fullmatch(parts[1]) and VERSION.fullmatch(parts[2]))


def is_range(value: str) -> bool:
    return all(map(_is_specifier, value.split(",")))


def _is_specifier(value: str) -> bool:
    if not (parts := _SPECIFIER.fullmatch(value)):
        return False
    return bool(VERSION.fullmatch(parts[2])) and not (parts[3] and parts[2].strip("0123456789."))


def is_requirement(value: str) -> bool:
    if not (parts := _REQUIREMENT.fullmatch(value)):
        return False
    name, extras, bracketed, bare, marker = parts.groups()
    names = [name, *(extras.split(",") if extras else ())]
    return (
        all(map(NAME.fullmatch, names))
        and (not (bracketed or bare) or is_range(bracketed or bare))
        and (marker is None or _is_marker(marker))
    )


def _is_marker(value: str) -> bool:
    """Reduce each comparison to a NUL, and then each group of them in brackets."""
    reduced = _COMPARISON.sub("\0", value)
    for _ in range(_DEEPEST):
        reduced = _GROUP.sub("\0", reduced)
    return "\0" not in value and bool(_TERMS.fullmatch(reduced))
