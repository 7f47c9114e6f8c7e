"""Compare two lists of requirements by meaning, each extra apart."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hunkwise.changes.signals.markers import conditions_by_extra, split_requirement
from hunkwise.changes.signals.model import Fact, Kind
from hunkwise.wording import clip

_WIDTH = 300


class _Dependency(NamedTuple):
    name: str
    extra: str | None
    meaning: Hashable
    short: str
    """Without its extra."""
    written: str
    url: str | None


_ByMeaning = dict[Hashable, _Dependency]


def facts(old_lines: list[str], new_lines: list[str]) -> Iterator[Fact]:
    if old_lines == new_lines:
        return
    old, new = _by_name_and_extra(old_lines), _by_name_and_extra(new_lines)
    for key in sorted(old | new, key=lambda key: (key[1] or "", key[0])):
        before, after = old.get(key, {}), new.get(key, {})
        if before.keys() == after.keys():
            continue
        if before and after:
            kind = Kind.DEPENDENCY_CHANGED
            detail = f"Dependency changed: {_describe(before)} → {_describe(after)}"
        elif after:
            kind, detail = Kind.DEPENDENCY_ADDED, f"New dependency: {_describe(after)}"
        else:
            kind, detail = Kind.DEPENDENCY_REMOVED, f"Dependency removed: {_describe(before)}"
        stated = after or before
        first = next((one for one in after.values() if one.meaning not in before), None)
        statement = "requires-dist", (first or next(iter(stated.values()))).written
        urls = tuple(dict.fromkeys(one.url for one in stated.values() if one.url))
        yield Fact(kind, key[0], detail, statement, not after, key[1], urls)


def _describe(requirements: _ByMeaning) -> str:
    """Join the requirements for one name. One with a URL is never cut short."""
    with_url = [one.short for one in requirements.values() if one.url]
    others = " or ".join(one.short for one in requirements.values() if not one.url)
    return " or ".join(filter(None, [*with_url, clip(others, _WIDTH)]))


def _by_name_and_extra(lines: list[str]) -> dict[tuple[str, str | None], _ByMeaning]:
    grouped: dict[tuple[str, str | None], _ByMeaning] = {}
    for line in lines:
        for one in _parse(line):
            grouped.setdefault((one.name, one.extra), {})[one.meaning] = one
    return grouped


def _as_text(line: str) -> _Dependency:
    name = canonicalize_name(re.split(r"[^\w.-]", line)[0]) or clip(line)
    url = re.search(r"(?<![^\s@])[^\s@]*://.*|(?<=@).+", line)
    return _Dependency(name, None, line, line, line, url[0].strip() if url else None)


def _parse(line: str) -> list[_Dependency]:
    """Read a requirement, once for each of its extras. A malformed one means its own text."""
    if "=?" in line:  # uv decodes a mail header's `=?utf-8?q?…?=`, which can spell anything.
        return [_as_text(line)]
    try:
        requirement = Requirement(line)
        versions = frozenset(requirement.specifier)  # packaging parses these only now.
        conditions = conditions_by_extra(split_requirement(line)[1])
    except (ValueError, RecursionError):
        return [_as_text(line)]
    requirement.marker = None
    meaning = versions, frozenset(map(canonicalize_name, requirement.extras)), requirement.url
    separator = " ; " if requirement.url else "; "
    return [
        _Dependency(
            canonicalize_name(requirement.name),
            extra,
            (meaning, condition),
            separator.join(filter(None, [str(requirement), condition])),
            line,
            requirement.url,
        )
        for extra, condition in conditions.items()
    ]
