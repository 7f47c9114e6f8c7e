"""Read `entry_points.txt` as installers do, and compare two versions of it."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.signals.model import Fact, Kind, Statement
from hunkwise.wording import clip

GAP = "[]\n"
"""Stands for the lines between two hunks, where another group may start."""


def facts(old_texts: list[str], new_texts: list[str]) -> Iterator[Fact]:
    old, new = _entry_points(old_texts), _entry_points(new_texts)
    for key in sorted(old | new):
        group, name = key
        before, after = old.get(key, {}), new.get(key, {})
        if list(before) != list(after):
            where = clip(f"{name} ({group})" if group else name)
            verb = "changed" if before and after else "added" if after else "removed"
            targets = " → ".join(clip(" or ".join(side), 140) for side in (before, after) if side)
            statement = group, list((after or before).values())[-1]
            detail = f"Entry point {verb}: {where} = {targets}"
            yield Fact(Kind.ENTRY_POINT_CHANGED, name, detail, statement, not after)


def statements(text: str) -> Iterator[tuple[Statement, int]]:
    """List the entries, each with its group and the index of its line.

    For `importlib.metadata`, and so for pip, any line break of Unicode ends an entry, and only `#`
    starts a comment.
    """
    group = ""
    for index, whole_line in enumerate(text.split("\n")):
        for line in map(str.strip, whole_line.splitlines()):
            if line.startswith("[") and (line.endswith("]") or "=" not in line):
                group = line.strip("[]").partition("]")[0]
            elif "=" in line and not line.startswith("#"):
                yield (group, line), index


def _entry_points(texts: list[str]) -> dict[tuple[str, str], dict[str, str]]:
    """Map each group and name to its targets, with their lines. A name may be given twice."""
    entries: dict[tuple[str, str], dict[str, str]] = {}
    for text in texts:
        for (group, line), _index in statements(text):
            name, _, target = line.partition("=")
            entries.setdefault((group, name.strip()), {})["".join(target.split())] = line
    return entries
