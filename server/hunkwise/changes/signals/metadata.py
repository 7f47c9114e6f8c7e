"""What differs between two versions, whole or partial, of METADATA or `entry_points.txt`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.wording import clip

_FIELD = regex(
    r"^(requires-dist|requires-python|license|license-expression|classifier):"
    r"[ \t]*+(.*+(?:\n[ \t].*+)*+)",
    re.IGNORECASE | re.MULTILINE,
)
_EXTRA = regex(r'extra == "([^"]*)"')


class Fact(NamedTuple):
    kind: str
    subject: str
    detail: str
    evidence: str
    """The name or the value on the line that states it."""
    removed: bool = False
    extra: str | None = None


def metadata_facts(old_text: str, new_text: str, *, whole: bool) -> Iterator[Fact]:
    old, new = _fields(old_text), _fields(new_text)
    if old.get("requires-dist") != new.get("requires-dist"):
        yield from _dependency_facts(old.get("requires-dist", []), new.get("requires-dist", []))
    before, after = (" ".join(fields.get("requires-python", [])) for fields in (old, new))
    if before != after and _specifiers(before) != _specifiers(after):
        detail = f"Python requirement: {before or 'any'} → {after or 'any'}"
        yield Fact("python-requirement-changed", "python", detail, "Requires-Python", not after)
    yield from _licence_facts(old, new, whole)


def _fields(text: str) -> dict[str, list[str]]:
    """The fields of interest. The description, after the first empty line, may quote others."""
    fields: dict[str, list[str]] = {}
    for match in _FIELD.finditer(text.replace("\r\n", "\n").partition("\n\n")[0]):
        fields.setdefault(match[1].lower(), []).append(" ".join(match[2].split()))
    return fields


def _specifiers(text: str) -> Hashable:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return frozenset(SpecifierSet(text))
    except InvalidSpecifier:
        return text


def _licence_facts(
    old: dict[str, list[str]], new: dict[str, list[str]], whole: bool
) -> Iterator[Fact]:
    """One licence may move between fields, so each side speaks through its best one."""
    stated = [
        [name for name in f.get("license-expression") or f.get("license", []) if name != "UNKNOWN"]
        for f in (old, new)
    ]
    classified = [
        sorted(c.rpartition(" :: ")[2] for c in f.get("classifier", []) if c.startswith("License"))
        for f in (old, new)
    ]
    for before, after in (stated, classified):
        if before and after and _essence(before) != _essence(after):
            break
    else:
        before, after = stated[0] or classified[0], stated[1] or classified[1]
        comparable = all(stated) or all(classified) or not (whole or any(stated))
        if comparable or _essence(before) == _essence(after):
            return
    absent = "not stated" if whole else "not in the lines shown"
    old_name, new_name = (clip(", ".join(names), 60) or absent for names in (before, after))
    yield Fact(
        "license-changed", new_name, f"Licence: {old_name} → {new_name}", "License", not after
    )


def _essence(names: list[str]) -> list[str]:
    """Without case, order, punctuation, filler words, or the years in a pasted copyright line."""
    words = re.findall(r"[a-z]+|\d+", " ".join(names).lower())
    return sorted(w for w in words if not re.fullmatch(r"licen[sc]e|the|version|(19|20)\d\d", w))


def _dependency_facts(old_lines: list[str], new_lines: list[str]) -> Iterator[Fact]:
    old, new = _dependencies(old_lines), _dependencies(new_lines)
    for key in sorted(old | new, key=lambda key: (key[1] or "", key[0])):
        name, extra = key
        before, after = old.get(key, {}), new.get(key, {})
        if before.keys() == after.keys():
            continue
        was, now = (" or ".join(text for text, _ in side.values()) for side in (before, after))
        if before and after:
            kind, detail = "dependency-changed", f"Dependency changed: {was} → {now}"
        elif after:
            kind, detail = "dependency-added", f"New dependency: {now}"
        else:
            kind, detail = "dependency-removed", f"Dependency removed: {was}"
        line = next(iter((after or before).values()))[1]
        yield Fact(kind, name, detail, line, not after, extra)


def _dependencies(
    lines: list[str],
) -> dict[tuple[str, str | None], dict[Hashable, tuple[str, str]]]:
    """By name and extra: each requirement's meaning, with its short and its written form."""
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    found: dict[tuple[str, str | None], dict[Hashable, tuple[str, str]]] = {}
    for line in lines:
        try:
            requirement = Requirement(line)
            versions = frozenset(requirement.specifier)  # packaging parses these only now.
        except (ValueError, RecursionError):
            name = re.split(r"[^\w.-]", line)[0]
            found.setdefault((canonicalize_name(name), None), {})[line] = (line, line)
            continue
        marker = str(requirement.marker or "")
        conditions = _conditions(marker)
        extras = frozenset(map(canonicalize_name, requirement.extras))
        meaning = (versions, extras, requirement.url, frozenset(conditions))
        requirement.marker = None
        short = "; ".join(filter(None, [str(requirement), " and ".join(conditions)]))
        for extra in _EXTRA.findall(marker) or [None]:
            key = canonicalize_name(requirement.name), extra and canonicalize_name(extra)
            found.setdefault(key, {})[meaning] = (short, line)
    return found


def _conditions(marker: str) -> list[str]:
    """The parts of a marker that must all hold, other than its extra."""
    clauses = marker.replace("(", "").replace(")", "").split(" and ")
    if " or " in marker:
        rest = re.sub(r'^extra == "[^"]*" and | and extra == "[^"]*"$', "", marker)
        wrapped = rest.startswith("(") and rest.endswith(")") and rest.count("(") == 1
        clauses = [rest[1:-1] if wrapped else rest]
    return [clause for clause in clauses if _EXTRA.sub("", clause).replace(" or ", "")]


def entry_point_facts(old_text: str, new_text: str) -> Iterator[Fact]:
    old, new = _entry_points(old_text), _entry_points(new_text)
    for key in sorted(old | new):
        group, name = key
        before, after = old.get(key), new.get(key)
        if before != after:
            where = f"{name} ({group})" if group else name
            verb = "changed" if before and after else "added" if after else "removed"
            detail = f"Entry point {verb}: {where} = {' → '.join(filter(None, (before, after)))}"
            yield Fact("entry-point-changed", name, detail, name, not after)


def _entry_points(text: str) -> dict[tuple[str, str], str]:
    group, found = "", {}
    for line in map(str.strip, text.split("\n")):
        if line.startswith("["):
            group = line.strip("[] ")
        elif "=" in line and not line.startswith(("#", ";")):
            name, _, target = line.partition("=")
            found[group, name.strip()] = "".join(target.split())
    return found
