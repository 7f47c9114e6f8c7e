"""The lines of Markdown that several hovers share."""

from __future__ import annotations

from collections.abc import Iterable

from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.reading import is_same_inside, move_of
from hunkwise.syntax.model import Section, Status
from hunkwise.wording import code, count, markdown, signed

MARKS = {Verdict.VERIFIED: "✓", Verdict.CONTRADICTED: "✗", Verdict.UNCHECKED: "○"}


def size_text(size: int | None) -> str:
    return "not stated" if size is None else count(size, "byte")


def sizes_line(old: int | None, new: int | None) -> str:
    if old is None or new is None:
        return f"Size: {size_text(old)} → {size_text(new)}"
    return (
        f"Size: {old:,} → {count(new, 'byte')} ({signed(new - old) if new != old else 'no change'})"
    )


def verdict_line(subject: str, verdict: Verdict, against: str) -> str:
    joint = {Verdict.VERIFIED: " against", Verdict.CONTRADICTED: " by", Verdict.UNCHECKED: ":"}
    return f"{MARKS[verdict]} {subject} **{verdict}**{joint[verdict]} {markdown(against)}"


def line_counts(section: Section) -> str:
    if not section.hunks:
        return "Binary file" if section.binary else "No lines change"
    return f"+{section.added:,} −{section.removed:,} lines in {count(len(section.hunks), 'hunk')}"


def reading_aids(changes: Changes, change: FileChange | None) -> list[str]:
    """Say why less of a file needs reading than its status suggests."""
    if change and is_same_inside(changes, change):
        return ["The same inside: it was only gzipped again"]
    move = change and move_of(changes, change)
    if not change or not move or not move.counted or move.same_content:
        return []
    verb = "Moved" if move.status is Status.RENAMED else "Copied"
    way, other = ("from", move.old_path) if move.path == change.path else ("to", move.path)
    added, removed = move.counted
    return [f"{verb} {way} {code(other or '')} with edits: +{added:,} −{removed:,} lines"]


def listed(facts: Iterable[str]) -> str:
    return "\n".join(f"- {fact}" for fact in facts)
