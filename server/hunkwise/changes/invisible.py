"""Characters that make code read differently from how it runs."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections.abc import Iterator
from itertools import compress, count

from hunkwise.syntax.document import Document
from hunkwise.text import Span

_SUSPECT = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028-\u202e\u2060-\u2064\u2066-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e007f\U000e0100-\U000e01ef]+"
)
_TYPOGRAPHY = re.compile("[\u061c\u180e\u200b-\u200f\ufe00-\ufe0f\U000e0100-\U000e01ef]{1,2}")
_FLAG = re.compile("[\U000e0061-\U000e007a]{4,6}\U000e007f")


def has_suspects(text: str) -> bool:
    return not text.isascii() and bool(_SUSPECT.search(text))


def invisible_runs(line: str, *, starts_file: bool = False) -> Iterator[re.Match[str]]:
    """Leaves out a byte order mark, and the joiners that emoji and many scripts are spelt with."""
    for run in _SUSPECT.finditer(line):
        before, after = line[max(0, run.start() - 1) : run.start()], line[run.end() : run.end() + 1]
        if starts_file and run.span() == (0, 1) and run[0] == "\ufeff":
            continue
        if _TYPOGRAPHY.fullmatch(run[0]) and not (before + after).isascii():
            continue
        if not (before == "\U0001f3f4" and _FLAG.fullmatch(run[0])):
            yield run


def in_added_lines(document: Document) -> Iterator[tuple[Span, str]]:
    """The first run of invisible characters in each added line that has one."""
    text = document.text
    for line in compress(count(), map(operator.not_, map(str.isascii, text.lines))):
        if text.marks[line] not in "+>!" or not _SUSPECT.search(text.lines[line]):
            continue
        hunk = document.locate(line).hunk
        if hunk and hunk.body <= line:
            column = 1 if text.marks[line] == "+" else 2
            at_top = hunk.new_start <= 1
            if run := next(invisible_runs(text.lines[line][column:], starts_file=at_top), None):
                yield Span.on(line, column + run.start(), column + run.end()), run[0]


def describe(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()
