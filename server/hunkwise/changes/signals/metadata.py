"""Read METADATA as installers do, and compare two versions of it, whole or partial."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import Any

from hunkwise.changes.signals.model import Fact, Fields, Kind, Statement
from hunkwise.lazy import regex
from hunkwise.text import to_bytes
from hunkwise.wording import clip

GAP = "Not-Shown:\n"
"""Stands for the lines between two hunks, so that no field runs on across them."""

_NAMES = {
    "requires-dist": "requires_dist",
    "requires-python": "requires_python",
    "license": "license",
    "license-expression": "license_expression",
    "classifier": "classifiers",
    "author-email": "author_email",
    "maintainer-email": "maintainer_email",
    "home-page": "home_page",
    "download-url": "download_url",
    "project-url": "project_urls",
}
"""The fields that are compared, with packaging's names for them."""
_ANY_NAME = "|".join(_NAMES)
_EMPTY_LINE = regex(r"^\r?\n", re.MULTILINE)
_OTHER_FIELD = regex(
    rf"^(?!(?:{_ANY_NAME}):)[\w-]++:(?:[^\r\n]*+\r?\n[ \t])*+[^\r\n]*+\r?\n",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
_FIELD = regex(rf"(?<![^\r\n])({_ANY_NAME}):((?:[^\r\n]*+\r?\n[ \t])*+[^\r\n]*+)", re.IGNORECASE)


def facts(
    old_texts: list[str], new_texts: list[str], *, whole: bool, is_new: bool = False
) -> Iterator[Fact]:
    """Compare the two sides. A side has several texts where several members land on METADATA.

    A release that `is_new` has dependencies, but no Python, licence or owner that could change.
    """
    old_headers, new_headers = (
        [header for text in texts if (header := _OTHER_FIELD.sub("", _header(text)))]
        for texts in (old_texts, new_texts)
    )
    if old_headers == new_headers:
        return  # Importing packaging would take a third of a small check's time.
    from hunkwise.changes.signals import dependencies, licences, owners

    old, new = _fields(old_headers), _fields(new_headers)
    yield from dependencies.facts(old["requires-dist"], new["requires-dist"])
    if is_new:
        return
    yield from _python_facts(old["requires-python"], new["requires-python"])
    yield from licences.facts(old, new, whole=whole)
    yield from owners.facts(old, new)


def statements(text: str) -> Iterator[tuple[Statement, int]]:
    """List the compared fields, each with the index of its first line."""
    header, index, position = _header(text), 0, 0
    for field in _FIELD.finditer(header):
        index += header.count("\n", position, field.start())
        position = field.start()
        yield (field[1].lower(), _one_line(field[2])), index


def _header(text: str) -> str:
    """Cut off the description, which may quote fields, and spell out bytes that are not UTF-8."""
    return to_bytes(_EMPTY_LINE.split(text, 1)[0]).decode("utf-8", "backslashreplace")


def _one_line(value: str) -> str:
    return " ".join(value.split())


def _fields(headers: list[str]) -> Fields:
    from packaging.metadata import parse_email

    fields: Fields = {name: [] for name in _NAMES}
    for header in headers:
        # The first Content-Type counts, and packaging fails on one that announces attachments.
        raw, unparsed = parse_email(f"Content-Type: text/plain\n{header}")
        parsed: dict[str, Any] = dict(raw)
        for name, key in _NAMES.items():
            values = parsed.get(key) or unparsed.get(name, [])
            if isinstance(values, dict):
                values = [f"{label}, {url}" for label, url in values.items()]
            fields[name] += map(_one_line, [values] if isinstance(values, str) else values)
    return fields


def _python_facts(old: list[str], new: list[str]) -> Iterator[Fact]:
    if list(map(_specifiers, old)) != list(map(_specifiers, new)):
        before, after = (clip("; ".join(values), 140) or "any" for values in (old, new))
        detail = f"Python requirement: {before} → {after}"
        statement = "requires-python", (new or old)[-1]
        yield Fact(Kind.PYTHON_REQUIREMENT_CHANGED, "python", detail, statement, not new)


def _specifiers(text: str) -> Hashable:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return frozenset(SpecifierSet(text))
    except InvalidSpecifier:
        return text
