"""Tells apart equal lines of a file by the definition that each is in."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.lazy import regex
from hunkwise.syntax.lines import HunkLine, hunk_lines
from hunkwise.syntax.model import Hunk
from hunkwise.text import Text

_HEADING = regex(r"[A-Za-z_$][^(\r\n]{0,39}")
"""A line that git would put after a hunk's `@@`, without its parameters."""


def headed_lines(text: Text, hunk: Hunk) -> Iterator[tuple[HunkLine, str]]:
    """Give each line with the heading above it in the old file. An unindented line has none."""
    heading = _heading(text.content(hunk.line).partition(" @@ ")[2])
    for line in hunk_lines(text, hunk):
        yield line, heading if line.text.startswith((" ", "\t")) else ""
        if line.old is not None:
            heading = _heading(line.text) or heading


def _heading(line: str) -> str:
    found = _HEADING.match(line)
    return found[0].rstrip() if found else ""
