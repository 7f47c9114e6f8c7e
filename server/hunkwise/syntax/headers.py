"""Edits to the numbers in hunk headers. Everything else on the line stays as it is."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from hunkwise.lazy import regex
from hunkwise.syntax import legacy, unified
from hunkwise.syntax.model import Hunk, Section, Side, Style
from hunkwise.text import Edit, Span, Text

_LOOSE_HEADER = regex(
    r"@{1,3} {0,9}-? ?([0-9]{1,18})(?: ?[,.] ?[0-9]{0,18})? {0,9}[ +]"
    r"([0-9]{1,18})(?: ?[,.] ?[0-9]{0,18})?(?: {0,9}@{1,3}|$|(?= ))"
)


def header(old_before: int, old_length: int, new_before: int, new_length: int) -> str:
    old, new = (
        unified.write_range(old_before, old_length),
        unified.write_range(new_before, new_length),
    )
    return f"@@ -{old} +{new} @@"


def ranges_span(text: Text, hunk: Hunk) -> Span:
    """A header up to its closing `@@`; the whole line where it has none."""
    content = text.lines[hunk.line]
    match = unified.HEADER.match(content) or unified.COMBINED_HEADER.match(content)
    return Span.on(hunk.line, 0, match.end()) if match else text.line_span(hunk.line)


def recount(text: Text, section: Section, lines: Container[int]) -> list[Edit]:
    """Make the counts of the hunks at these lines agree with their bodies.

    A later hunk is renumbered only if its new start follows from the counts as they were. Then
    the body was edited; otherwise it was the count that went wrong.
    """
    edits: list[Edit] = []
    spell_one = _spells_one(text, section)
    claimed_shift = true_shift = 0
    for read in section.hunks:
        hunk = read if read.line in lines or not read.fault else _as_claimed(read)
        if hunk.style is not Style.UNIFIED:
            edits += _recount_other(text, hunk) if hunk.line in lines else []
        elif hunk.numbered:
            old, new = _lines_before(hunk, claimed_shift)
            shift = true_shift if new - old == claimed_shift else new - old
            edits += renumber(text, hunk, old, max(0, old + shift), spell_one=spell_one)
            claimed_shift = new - old + hunk.new_count - hunk.old_count
            true_shift = shift + hunk.added - hunk.removed
    return edits


def _as_claimed(hunk: Hunk) -> Hunk:
    return hunk._replace(context=0, removed=hunk.old_count, added=hunk.new_count)


def _lines_before(hunk: Hunk, shift: int) -> tuple[int, int]:
    """An empty range names the line before it, so a side that became empty starts one lower."""
    old, new = hunk.first(Side.OLD), hunk.first(Side.NEW)
    claimed = hunk.old_start - bool(hunk.old_count), hunk.new_start - bool(hunk.new_count)
    use_claimed = new - old != shift and claimed[1] - claimed[0] == shift and min(claimed) >= 0
    return claimed if use_claimed else (old, new)


def _spells_one(text: Text, section: Section) -> bool:
    """Whether the tool that wrote this section writes `5,1` where git writes `5`."""
    return any(
        (match[2] == "1" and hunk.old_length == 1) or (match[4] == "1" and hunk.new_length == 1)
        for hunk in section.hunks
        if (match := unified.HEADER.match(text.lines[hunk.line]))
    )


def renumber(
    text: Text, hunk: Hunk, old_before: int, new_before: int, *, spell_one: bool = False
) -> Iterator[Edit]:
    """Give a unified hunk new starts, and the counts of its body."""
    match = unified.HEADER.match(text.lines[hunk.line])
    sides = (
        (1, old_before, hunk.old_length, hunk.old_count, hunk.first(Side.OLD)),
        (3, new_before, hunk.new_length, hunk.new_count, hunk.first(Side.NEW)),
    )
    for group, before, length, claimed, was_before in sides:
        if match and (before, length) != (was_before, claimed):
            spelt = match[group + 1] == "1" if length == claimed else spell_one
            span = Span.on(
                hunk.line, match.start(group), max(match.end(group), match.end(group + 1))
            )
            yield Edit(span, unified.write_range(before, length, spell_one=spelt))


def read_loosely(text: Text, hunk: Hunk) -> Hunk | None:
    """The hunk with the starts of its broken `@@` line, if both can be made out."""
    match = _LOOSE_HEADER.match(text.content(hunk.line))
    if not match or text.content(hunk.line).startswith("@@@"):
        return None
    return hunk._replace(old_start=int(match[1]), new_start=int(match[2]))


def fix_header(text: Text, hunk: Hunk) -> list[Edit]:
    """Rewrite the `@@` line of a hunk that was read loosely."""
    match = _LOOSE_HEADER.match(text.content(hunk.line))
    line = header(hunk.first(Side.OLD), hunk.old_length, hunk.first(Side.NEW), hunk.new_length)
    return [Edit(Span.on(hunk.line, 0, match.end()), line)] if match else []


def _recount_other(text: Text, hunk: Hunk) -> list[Edit]:
    content = text.content(hunk.line)
    if hunk.style is Style.COMBINED:
        ranges = list(unified.RANGE.finditer(content.partition(" @@")[0]))
        lengths = unified.combined_lengths(text, hunk.body, hunk.end, len(ranges) - 1)
        return [
            Edit(Span.on(hunk.line, found.end(1), found.end()), f",{length}")
            for found, length in zip(ranges, lengths, strict=True)
            if int(found[2] or 1) != length
        ]
    old, new = (
        _inclusive(hunk.old_start, hunk.old_length),
        _inclusive(hunk.new_start, hunk.new_length),
    )
    if hunk.style is Style.NORMAL:
        command = "c" if hunk.added and hunk.removed else "a" if hunk.added else "d"
        return [Edit(text.line_span(hunk.line), old + command + new)] if command in content else []
    return [
        Edit(Span.on(half.body - 1, *found.span()), numbers)
        for half, numbers in zip(legacy.context_halves(text, hunk.line), (old, new), strict=True)
        if half and (found := re.search("[0-9,]+", text.lines[half.body - 1]))
        if found[0] != numbers
    ]


def _inclusive(start: int, length: int) -> str:
    return f"{start},{start + length - 1}" if length > 1 else str(start)
