"""Selection ranges: what a selection grows to."""

from __future__ import annotations

from hunkwise.changes.record.rows import is_record_section
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import line_at
from hunkwise.syntax.record import Field, parse_row
from hunkwise.text import Position, Span


def selections(document: Document, at: Position) -> list[Span]:
    """From the smallest outwards: field, line, run of changes, hunk, file, commit, document."""
    text = document.text
    changeset, section, hunk, _ = document.locate(at.line)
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
    blocks += [(block.start, block.end) for block in (section, changeset) if block]
    spans += [text.block_span(*block) for block in (*blocks, (0, len(text)))]
    around = [span for span in dict.fromkeys(spans) if span.start <= at <= span.end]
    return around or [Span.at(*at)]
