"""Document links: the paths that lead to a file."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.ide import series
from hunkwise.ide.goto_definition import file_of_row
from hunkwise.ide.locations import Location, file_in
from hunkwise.sources.files import Files, has_file
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.record import Field
from hunkwise.text import Span, Text


def links(analysis: Analysis) -> Iterator[tuple[Span, Location]]:
    """Paths that lead to a file. Only files in the evidence are ever linked to."""
    text, evidence = analysis.text, analysis.evidence
    yield from series.links(analysis)
    for row in analysis.document.rows if evidence.distribution else ():
        if (
            evidence.distribution
            and row.readable
            and (found := file_of_row(row, evidence.distribution))
        ):
            yield row.field_span(Field.PATH), found
    for changes in analysis.changesets:
        for section in changes.changeset.sections:
            files: Files | None = evidence.tree.files if evidence.tree else None
            path = analysis.path_in_tree(section)
            if changes.account:
                files = changes.account.pair.side(Side.NEW if section.new_path else Side.OLD)
                path = changes.account.in_wheels(section).path
            if files and path and has_file(files, path):
                yield _path_span(text, section), Location(file_in(files, path))


def _path_span(text: Text, section: Section) -> Span:
    name = section.path or ""
    for line in range(section.header_end - 1, section.start - 1, -1):
        if (column := text.content(line).rfind(name)) >= 0:
            return Span.on(line, column, column + len(name))
    return text.line_span(section.start)
