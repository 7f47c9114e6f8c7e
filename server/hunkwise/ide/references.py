"""Find references: the places in a diff that speak of one file."""

from __future__ import annotations

from hunkwise.changes.analysis import Analysis
from hunkwise.syntax.record import Field
from hunkwise.text import Position, Span


def references(analysis: Analysis, at: Position, *, with_header: bool) -> list[Span]:
    """Find a file's old row and new row, and its header, which counts as its declaration."""
    changeset, section, _, _ = analysis.document.locate(at.line)
    if not changeset or not section:
        return []
    changes = analysis.changes_in(changeset)
    pair = changes.pair_at(section, at.line)
    shown = changes.section_for(pair) if pair else section
    pair = pair or changes.rows_of(section)
    spans = {row.field_span(Field.PATH) for row in (pair.old, pair.new) if row}
    if shown and with_header:
        spans.add(analysis.text.line_span(shown.start))
    return sorted(spans)
