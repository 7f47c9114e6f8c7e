"""Semantic tokens for the lines in view: digests, changed words, and the code inside hunks."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.changes.record.rows import is_record_section
from hunkwise.ide import colouring
from hunkwise.lazy import regex
from hunkwise.syntax.lines import HunkLine, hunk_lines, side_lines
from hunkwise.syntax.model import Hunk, Section, Side, Style
from hunkwise.syntax.record import Field, Row, parse_row

TYPES = ("digest", "text", *colouring.TYPES)
MODIFIERS = ("changed", "unchanged")
MOST_LINES = 3000
"""Of one request. A client that asks for a whole document gets its first lines."""

_WORD = regex(r"\w+|\s+|.")
_LONGEST_LINE = 1000
_LINES_OF_LEAD = 200
_MOST_PAIRED_WORDS = 5000


class Token(NamedTuple):
    line: int
    column: int
    end_column: int
    type: str
    modifier: str = ""


def tokens(analysis: Analysis, first: int, last: int) -> Iterator[Token]:
    """In order, and never overlapping."""
    document, last = analysis.document, min(last, first + MOST_LINES)
    for row in map(document.row_at, range(first, last + 1)) if document.rows else ():
        yield from _row_tokens(row) if row else ()
    sections = document.sections
    for section in sections[max(0, bisect_right(sections, first, key=lambda s: s.start) - 1) :]:
        if section.start > last:
            break
        for hunk in section.hunks:
            if hunk.line <= last and first < hunk.end:
                found = _hunk_tokens(analysis, section, _clipped(hunk, first, last))
                yield from sorted(token for token in found if first <= token.line <= last)


def _clipped(hunk: Hunk, first: int, last: int) -> Hunk:
    """Enough of a huge hunk to colour the lines in view. Its line numbers are not needed."""
    if hunk.style is not Style.UNIFIED or hunk.end - hunk.line < 2 * _LINES_OF_LEAD:
        return hunk
    return hunk._replace(
        line=max(hunk.line, first - _LINES_OF_LEAD), end=min(hunk.end, last + _LINES_OF_LEAD)
    )


def _row_tokens(row: Row, modifier: str = "") -> Iterator[Token]:
    if row.readable and row.hash_text:
        span = row.field_span(Field.HASH)
        yield Token(row.line, span.column, span.end_column, "digest", modifier)


def _hunk_tokens(analysis: Analysis, section: Section, hunk: Hunk) -> Iterator[Token]:
    text = analysis.text
    lines = [line for line in hunk_lines(text, hunk) if len(line.text) <= _LONGEST_LINE]
    if is_record_section(text, section):
        for line in lines:
            row = parse_row(line.content, line.line, line.column)
            is_unchanged = analysis.unchanged_file_at(line.line)
            yield from _row_tokens(row, "unchanged" if is_unchanged else "")
        return
    types: dict[int, list[str | None]] = {}
    for side in Side:
        shown = side_lines(lines, side)
        coloured = colouring.types_by_character(
            section.path or "", [line.content for line in shown]
        )
        types |= {line.line: kinds for line, kinds in zip(shown, coloured, strict=True)}
    changed = _changed_columns(lines)
    for line in lines:
        marked = changed.get(line.line, ())
        styles = [(kind, column in marked) for column, kind in enumerate(types.get(line.line, ()))]
        column = line.column
        for (kind, is_changed), run in groupby(styles):
            end = column + len(list(run))
            if kind or is_changed:
                yield Token(line.line, column, end, kind or "text", "changed" if is_changed else "")
            column = end


def _changed_columns(lines: list[HunkLine]) -> dict[int, set[int]]:
    """The words that differ between a run of removed lines and the added lines after it."""
    columns: dict[int, set[int]] = {}
    for is_change, group in groupby(lines, key=lambda line: not line.is_context):
        run = list(group)
        old, new = (_words(side_lines(run, side)) if is_change else [] for side in Side)
        if not old or not new or len(old) + len(new) > _MOST_PAIRED_WORDS:
            continue
        blocks = changed_blocks([word[0] for _, word in old], [word[0] for _, word in new])
        removed = [found for block in blocks for found in old[block.old_start : block.old_end]]
        added = [found for block in blocks for found in new[block.new_start : block.new_end]]
        # Where most of the text is new, marking words only adds noise.
        before, after = _letters(old), _letters(new)
        kept = before - _letters(removed)
        if 2 * kept >= min(before, after) and 4 * kept >= max(before, after):
            for line, word in (*removed, *added):
                if word.start() or word[0].strip():
                    columns.setdefault(line, set()).update(range(*word.span()))
    return columns


def _words(lines: list[HunkLine]) -> list[tuple[int, re.Match[str]]]:
    return [(line.line, word) for line in lines for word in _WORD.finditer(line.content)]


def _letters(words: list[tuple[int, re.Match[str]]]) -> int:
    return sum(len(word[0].strip()) for _, word in words)
