"""Folding and selection ranges."""

from __future__ import annotations

from hunkwise.changes.records import is_record_section
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import line_at
from hunkwise.syntax.model import Commit
from hunkwise.syntax.record import Field, parse_row
from hunkwise.text import Position, Span

MOST_FOLDS = 5000
"""VS Code takes no more."""


def folds(document: Document, most: int = MOST_FOLDS) -> list[tuple[int, int]]:
    """First and last lines. Where there are too many, hunks are the first to go."""
    commits = [(p.start, p.end) for p in document.parts if isinstance(p.heading, Commit)]
    files = [(section.start, section.end) for section in document.sections]
    hunks = [(hunk.line, hunk.end) for section in document.sections for hunk in section.hunks]
    ranges = dict.fromkeys(
        (start, end - 1) for start, end in (*commits, *files, *hunks) if end - start > 1
    )
    return sorted(list(ranges)[:most], key=lambda lines: (lines[0], -lines[1]))


def selections(document: Document, at: Position) -> list[Span]:
    """From the smallest outwards: field, line, run of changes, hunk, file, commit, document."""
    text = document.text
    part, section, hunk, _ = document.locate(at.line)
    row = document.row_at(at.line)
    spans = [text.line_span(at.line)]
    if section and hunk and (line := line_at(text, hunk, at.line)):
        spans.insert(0, text.line_span(at.line, line.column))
        if is_record_section(text, section):
            row = parse_row(line.content, line.line, line.column)
        if text.marks[at.line] in "+-":
            above = text.marks[hunk.body : at.line].rstrip("+-\\")
            below = text.marks[at.line : hunk.end].lstrip("+-\\")
            spans.append(text.block_span(hunk.body + len(above), hunk.end - len(below)))
    if row and row.readable:
        spans[:0] = [row.field_span(field) for field in Field]
    blocks = [(hunk.line, hunk.end)] if hunk else []
    blocks += [(block.start, block.end) for block in (section, part) if block]
    spans += [text.block_span(*block) for block in (*blocks, (0, len(text)))]
    around = [span for span in dict.fromkeys(spans) if span.start <= at <= span.end]
    return around or [Span.at(*at)]
