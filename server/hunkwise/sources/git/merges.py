"""Finds the version of a file that a line of a merge's combined diff comes from."""

from __future__ import annotations

from hunkwise.lazy import regex
from hunkwise.sources.git.blobs import Blobs
from hunkwise.sources.git.repository import Blob
from hunkwise.syntax import unified
from hunkwise.syntax.model import Hunk, Section
from hunkwise.text import Text

_INDEX = regex(r"index ((?:[0-9a-f]+,)+[0-9a-f]+)\.\.([0-9a-f]+)$")


def blob_with_line(
    blobs: Blobs, text: Text, section: Section, hunk: Hunk, line: int
) -> tuple[Blob, int] | None:
    """Give the result, or for a removed line the first parent that has it, and its index there.

    The result of an unfinished merge has no blob. Raises `SourceError`.
    """
    header = (_INDEX.match(text.content(at)) for at in range(section.start, section.header_end))
    stated, ranges = (
        next(filter(None, header), None),
        unified.combined_ranges(text.lines[hunk.line]),
    )
    ids = [*stated[1].split(","), stated[2]] if stated else []
    if not ranges or len(ids) != len(ranges):
        return None
    parents = len(ids) - 1
    presence = unified.combined_presence(text.lines[line], parents)
    version = parents if presence[parents] else presence.index(True)
    blob = blobs.find(ids[version], section.path) if ids[version].strip("0") else None
    above = unified.combined_lengths(text, hunk.body, line, parents)[version]
    return (blob, ranges[version][0] - 1 + above) if blob else None
