"""Characters that make code read differently from how it runs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import filterfalse

from hunkwise.changes.memo import Memo, Topic
from hunkwise.lazy import regex
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Section
from hunkwise.text import Span

_ANY = (
    "[\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028-\u202e\u2060-\u2064\u2066-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)
_SUSPECT = regex(f"{_ANY}{_ANY}*")  # Unlike `+`, this lets the search skip ahead.
_TYPOGRAPHY = regex("[\u061c\u180e\u200b-\u200f\ufe00-\ufe0f\U000e0100-\U000e01ef]{1,2}")
_FLAG = regex("[\U000e0061-\U000e007a]{4,6}\U000e007f")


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


def in_added_lines(document: Document, memo: Memo) -> Iterator[tuple[Span, str]]:
    """The first run of invisible characters in each added line that has one."""
    known = memo[Topic.INVISIBLE_RUNS]
    for section in document.sections:
        if (runs := known.get(section.revision)) is None:
            runs = known[section.revision] = list(_in_section(document, section))
        for offset, start, end, run in runs:
            yield Span.on(section.start + offset, start, end), run


def _in_section(document: Document, section: Section) -> Iterator[tuple[int, int, int, str]]:
    lines = document.text.lines[section.start : section.end]
    if not has_suspects("".join(filterfalse(str.isascii, lines))):
        return
    for offset, line in enumerate(lines):
        if line[:1] in "+>!" and has_suspects(line):
            hunk = document.locate(section.start + offset).hunk
            column = 1 if line[0] == "+" else 2
            runs = invisible_runs(line[column:], starts_file=bool(hunk and hunk.new_start <= 1))
            if hunk and (run := next(runs, None)):
                yield offset, column + run.start(), column + run.end(), run[0]


def describe(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()
