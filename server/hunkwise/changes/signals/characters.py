"""Characters that make code read differently from how it runs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import filterfalse, islice

from hunkwise.changes.changeset import Changes
from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.signals.build_scripts import is_aside
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.lazy import regex
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import hunk_lines
from hunkwise.syntax.model import Section, Status
from hunkwise.text import Span
from hunkwise.wording import escape_unprintable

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


def in_document(document: Document, memo: Memo) -> Iterator[Signal]:
    """Report the first run of invisible characters in each added line that has one."""
    known = memo[Topic.INVISIBLE_RUNS]
    for section in document.sections:
        if (runs := known.get(section.revision)) is None:
            runs = known[section.revision] = list(_in_section(document, section))
        for offset, start, end, character, number in runs:
            span = Span.on(section.start + offset, start, end)
            yield _signal(section.path or "", character, span, number)


def in_wheels(changes: Changes) -> Iterator[Signal]:
    """Search the files that have no section. One that a diff leaves out is reported once."""
    for change in changes.files if changes.wheels else ():
        if change.section or not change.path or change.status is Status.REMOVED:
            continue
        if change.same_content or change.same_bytes or is_aside(changes, change.path):
            continue
        if not change.shown and layout.is_generated(change.path):
            continue
        if versions := changes.versions(change):
            runs = _in_new_lines(versions.old, versions.new)
            for character, number in islice(runs, None if change.shown else 1):
                yield _signal(change.path, character, changes.span_of(change), number)


def _in_section(document: Document, section: Section) -> Iterator[tuple[int, int, int, str, int]]:
    """List each run's line in the section, its columns, its first character and its file line."""
    lines = document.text.lines[section.start : section.end]
    if not has_suspects("".join(filterfalse(str.isascii, lines))):
        return
    for hunk in section.hunks:
        if not has_suspects("".join(document.text.lines[hunk.line : hunk.end])):
            continue
        for line in hunk_lines(document.text, hunk):
            if line.old is None and line.new is not None and has_suspects(line.text):
                runs = invisible_runs(line.content, starts_file=line.new == 0)
                if run := next(runs, None):
                    start, end = line.column + run.start(), line.column + run.end()
                    yield line.line - section.start, start, end, run[0][0], line.new + 1


def _in_new_lines(old_text: str, new_text: str) -> Iterator[tuple[str, int]]:
    """List the first invisible character of each new line that has one, with the line's number."""
    if not has_suspects(new_text):
        return
    old_lines = set(old_text.split("\n"))
    for index, line in enumerate(new_text.split("\n")):
        if line not in old_lines and (
            run := next(invisible_runs(line, starts_file=index == 0), None)
        ):
            yield run[0][0], index + 1


def _signal(path: str, character: str, span: Span, line: int) -> Signal:
    name = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()
    detail = f"{name} added{path and ' to '}{escape_unprintable(path)}"
    return Signal(Kind.INVISIBLE_CHARACTER, path, path, detail, span, line=line)
