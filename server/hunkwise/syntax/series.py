"""quilt's `series` file: one patch a line, with its options."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.text import Span, Text

NAME = "series"

_ENTRY = regex(r"\s*([^\s#]\S*)((?:\s+[^\s#]\S*)*)")
_STRIP = regex(r"\s-p\s*([0-9]{1,2})(?!\S)")
_BAD_STRIP = regex(r"\s-p(?!\s*[0-9]+(?!\S))\S*")


class SeriesEntry(NamedTuple):
    name: str
    span: Span
    strip: int = 1
    reverse: bool = False


def read_series(text: Text) -> list[SeriesEntry]:
    """List the patches in order. A `#` at the start of a word begins a comment."""
    entries = []
    for line, content in enumerate(text.lines):
        if match := _ENTRY.match(content):
            strip = _STRIP.search(match[2])
            level, reverse = int(strip[1]) if strip else 1, "-R" in match[2].split()
            entries.append(SeriesEntry(match[1], Span.on(line, *match.span(1)), level, reverse))
    return entries


def misread_lines(text: Text) -> Iterator[tuple[int, str]]:
    """Find the lines that quilt does not read as they are meant, each with what to do."""
    has_told_of_crs = False
    for line, content in enumerate(text.lines):
        entry = _ENTRY.match(content)
        if not entry and content.lstrip().startswith("#"):
            if not content.startswith("#"):
                yield line, "quilt takes an indented # for the name of a patch; unindent it"
        elif content.endswith("\r") and " #" not in content and not has_told_of_crs:
            has_told_of_crs = True
            yield line, "quilt takes the CR for part of the line; save this with LF line ends"
        elif entry and _BAD_STRIP.search(entry[2]):
            yield line, "patch needs a number after -p, such as -p1"


def commented_out(text: Text) -> set[str]:
    """Gather the words of the comments, any of which may name a patch."""
    comments = (line.partition("#")[2] for line in text.lines)
    return {word.strip("#:,;.()") for comment in comments for word in comment.split()}
