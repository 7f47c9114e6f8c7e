"""Takes the colour, the quoting, the indentation or the CR line ends off a diff."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.detect import Disguise
from hunkwise.syntax.document import Document, Kind
from hunkwise.syntax.gaps import gaps_in
from hunkwise.syntax.model import Dialect, Section
from hunkwise.text import Text

_COLOUR = regex(r"\x1b\[[0-9;]*+[mK]")
_OPENER = regex(r"([>|\t ]++)(?:@@+ -\d|diff --git )")
_GRAPH_COMMIT = regex(r"([| ]*+)\*[-.|/\\ ]++(?=commit [0-9a-f]{7})")
_MOST_LAYERS = 4


class Unmasked(NamedTuple):
    text: Text
    is_certain: bool
    """Whether it is an undamaged diff, and nothing was taken off but the disguise."""


def unmask(document: Document) -> Unmasked | None:
    """Remove each layer of disguise. None unless what is under them can be read."""
    is_lossless = True
    for _ in range(_MOST_LAYERS):
        if not document.unread or not (disguise := document.unread.disguise):
            break
        before, document = document.text, document.with_text(_without(document.text, disguise))
        if disguise is Disguise.COLOUR:
            is_lossless = is_lossless and not _has_own_escapes(before)
    if not document.sections and document.kind is not Kind.RECORD:
        return None
    return Unmasked(document.text, is_lossless and _is_undamaged(document))


def _without(text: Text, disguise: Disguise) -> Text:
    if disguise is Disguise.CR:
        return Text.of(str(text).replace("\r", "\n"))
    if disguise is Disguise.COLOUR:
        return Text([_COLOUR.sub("", line) for line in text.lines])
    lines = text.lines.copy()
    for block, width in _blocks(text):
        for line in block:
            content = text.content(line)
            lines[line] = content[width:] + lines[line][len(content) :]
    return Text(lines)


def _blocks(text: Text) -> Iterator[tuple[range, int]]:
    """Find the runs of lines that share a margin and hold a diff, each with the margin's width."""
    line = floor = 0
    while line < len(text):
        content, start = text.content(line), line
        if opener := _GRAPH_COMMIT.match(content):
            width = opener.end()
            margin = re.compile(rf"[|/\\_ ]{{{width}}}(?!\*)|[|/\\_ ]*$")
        elif opener := _OPENER.match(content):
            width = opener.end(1)
            margin = re.compile(rf"{re.escape(opener[1])}|{re.escape(opener[1].rstrip())}\s*$")
            while start > floor and margin.match(text.content(start - 1)):
                start -= 1
        line += 1
        if opener:
            while line < len(text) and margin.match(text.content(line)):
                line += 1
            yield range(start, line), width
            floor = line


def _has_own_escapes(text: Text) -> bool:
    """Guess whether a file has escapes too. A tool colours whole lines, and resets one way."""
    whole = str(text)
    if "\x1b[m" in whole and "\x1b[0m" in whole:
        return True
    for line in text.lines:
        pieces = _COLOUR.split(line)
        if "".join(pieces).startswith((" ", "+", "-")):
            written = [piece for piece in pieces if piece.strip(" \t\r+->")]
            if len(written) > 1 and "@@" not in written[0]:
                return True
    return False


def _is_undamaged(document: Document) -> bool:
    text, changesets = document.text, document.changesets
    gaps = (gaps_in(text, changesets, index, strict=False) for index in range(len(changesets)))
    return all(_is_whole(text, section) for section in document.sections) and not any(
        map(any, gaps)
    )


def _is_whole(text: Text, section: Section) -> bool:
    """Tell whether a section is as a tool wrote it. Remarks in a reply cut one into pieces."""
    is_package = section.dialect is Dialect.PACKAGE
    if not section.path or (is_package and "." not in section.path and "/" not in section.path):
        return False
    return (
        (is_package or section.end < len(text))
        and not any(hunk.fault or hunk.strays for hunk in section.hunks)
        and all(first.end == second.line for first, second in pairwise(section.hunks))
    )
