"""The lines of one hunk with their numbers, worked out on demand for every style."""

import re
from collections.abc import Iterator
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import legacy, unified
from hunkwise.syntax.model import Hunk, Section, Side, Style
from hunkwise.text import BLANK, Text, to_bytes

USUAL_CONTEXT = 3

_MARKER = regex(r"\\ .{9}")
"""git takes any words after the backslash, since they are translated, but not too few."""
_ONLY = {mark: bytes(byte == ord(mark) for byte in range(256)) for mark in "+-"}


class HunkLine(NamedTuple):
    line: int
    """Where it is in the document."""
    column: int
    """The width of its prefix."""
    text: str
    """As the file has it, with its line end."""
    old: int | None
    new: int | None
    """Its index in each file, from 0; None where that file lacks it."""

    def index_in(self, side: Side) -> int | None:
        return self.old if side is Side.OLD else self.new

    @property
    def is_context(self) -> bool:
        return self.old is not None and self.new is not None

    @property
    def content(self) -> str:
        return self.text.rstrip("\r\n")


_Entry = tuple[int, int, bool, bool]
"""A document line, the width of its prefix, and whether the old and the new file have it."""


def hunk_lines(text: Text, hunk: Hunk) -> list[HunkLine]:
    """The hunk's lines in file order.

    A CR on the header shows that the whole document was saved with CRLF, so one CR is dropped from
    each line. Otherwise a CR belongs to the file.
    """
    saved_with_crlf = text.lines[hunk.line].endswith("\r")
    old, new = hunk.first(Side.OLD), hunk.first(Side.NEW)
    lines, marks = text.lines, text.marks
    result = []
    for line, column, in_old, in_new in hunk_entries(text, hunk):
        content = lines[line][column:]
        if saved_with_crlf:
            content = content.removesuffix("\r")
        if marks[line + 1 : line + 2] != "\\":
            content += "\n"
        result.append(
            HunkLine(line, column, content, old if in_old else None, new if in_new else None)
        )
        old += in_old
        new += in_new
    return result


def section_lines(text: Text, section: Section) -> list[HunkLine]:
    return [line for hunk in section.hunks for line in hunk_lines(text, hunk)]


def hunk_entries(text: Text, hunk: Hunk) -> Iterator[_Entry]:
    return _ENTRIES[hunk.style](text, hunk)


def side_lines(lines: list[HunkLine], side: Side) -> list[HunkLine]:
    if side is Side.OLD:
        return [line for line in lines if line.old is not None]
    return [line for line in lines if line.new is not None]


def context_around(lines: list[HunkLine]) -> tuple[int, int]:
    """Count the lines of context before a hunk's first change, and after its last."""
    changed = [at for at, line in enumerate(lines) if not line.is_context]
    return (changed[0], len(lines) - changed[-1] - 1) if changed else (0, len(lines))


def changed_bytes(text: Text, section: Section, side: Side) -> bytes:
    """The lines that only one side has, as its file holds them."""
    if (lines := _plain_changes(text, section, side)) is not None:
        return to_bytes("\n".join([*map(itemgetter(slice(1, None)), lines), ""]))
    every = section_lines(text, section)
    return to_bytes("".join(line.text for line in every if line.index_in(side.other) is None))


def changed_size(text: Text, section: Section, side: Side) -> int:
    """The length of `changed_bytes`. Each line's prefix is as long as its line end."""
    lines = _plain_changes(text, section, side)
    return len(changed_bytes(text, section, side) if lines is None else to_bytes("".join(lines)))


def _plain_changes(text: Text, section: Section, side: Side) -> Iterator[str] | None:
    """With their prefixes, at no Python work per line. None unless each just ends in LF."""
    start, mark = section.hunks[0].line, "-" if side is Side.OLD else "+"
    marks = text.marks[start : section.end]
    if mark + "\\" in marks or any(
        hunk.style is not Style.UNIFIED or text.lines[hunk.line][-1] == "\r"
        for hunk in section.hunks
    ):
        return None
    wanted = marks.encode("ascii", "replace").translate(_ONLY[mark])
    return compress(text.lines[start : section.end], wanted)


def leading_context(text: Text, hunk: Hunk) -> int:
    marks = text.marks[hunk.body : hunk.end]
    return len(marks) - len(marks.lstrip(" " + BLANK))


def trailing_context(text: Text, hunk: Hunk) -> int:
    """With less than `USUAL_CONTEXT` of it, a hunk reaches the end of its file."""
    marks = text.marks[hunk.body : hunk.end].rstrip("\\")
    return len(marks) - len(marks.rstrip(" " + BLANK))


def stray_markers(text: Text, hunk: Hunk) -> Iterator[int]:
    """Find the `\\` lines that do not mark the last line of one side, or are too short for git."""
    marks = text.marks[hunk.body : hunk.end].replace(BLANK, " ")
    for at in (found.start() for found in re.finditer(r"\\", marks)):
        follower = {"-": "+", "+": "-", " ": ""}.get(marks[at - 1]) if at else None
        is_last = follower is not None and not marks[at:].strip(f"\\{follower}")
        if not is_last or not _MARKER.match(text.lines[hunk.body + at]):
            yield hunk.body + at


def line_at(text: Text, hunk: Hunk, line: int) -> HunkLine | None:
    """One line of a hunk. In a unified hunk this costs no work for the other lines."""
    if hunk.style is not Style.UNIFIED:
        return next((found for found in hunk_lines(text, hunk) if found.line == line), None)
    if not hunk.body <= line < hunk.end or text.marks[line] == "\\":
        return None
    before = line - hunk.body - text.marks.count("\\", hunk.body, line)
    old = hunk.first(Side.OLD) + before - text.marks.count("+", hunk.body, line)
    new = hunk.first(Side.NEW) + before - text.marks.count("-", hunk.body, line)
    mark = text.marks[line]
    column = int(mark in " +-")
    content = text.content(line)[column:] + "\n"
    return HunkLine(
        line, column, content, None if mark == "+" else old, None if mark == "-" else new
    )


def heading(text: Text, hunk: Hunk) -> str:
    """The enclosing code that diff wrote after the ranges."""
    content = text.content(hunk.line)
    if hunk.style is Style.CONTEXT:
        return content.lstrip("*").strip()
    header = unified.HEADER.match(content) or unified.COMBINED_HEADER.match(content)
    return content[header.end() :].strip() if header else ""


def _unified_entries(text: Text, hunk: Hunk) -> Iterator[_Entry]:
    for line, mark in enumerate(text.marks[hunk.body : hunk.end], hunk.body):
        if mark != "\\":
            yield line, int(mark in " +-"), mark != "+", mark != "-"


def _combined_entries(text: Text, hunk: Hunk) -> Iterator[_Entry]:
    parents = text.lines[hunk.line].index(" ") - 1
    for line in range(hunk.body, hunk.end):
        if text.marks[line] != "\\":
            presence = unified.combined_presence(text.lines[line], parents)
            yield line, min(parents, len(text.content(line))), presence[0], presence[-1]


def _normal_entries(text: Text, hunk: Hunk) -> Iterator[_Entry]:
    for line, mark in enumerate(text.marks[hunk.body : hunk.end], hunk.body):
        if mark in "<>":
            yield line, min(2, len(text.content(line))), mark == "<", mark == ">"


def _context_entries(text: Text, hunk: Hunk) -> Iterator[_Entry]:
    """Interleave the two halves. Context that both list is taken from the old one."""
    old, new = (
        [line for line in range(half.end - 1, half.body - 1, -1) if text.marks[line] != "\\"]
        if half
        else []
        for half in legacy.context_halves(text, hunk.line)
    )
    while old or new:
        if old and text.marks[old[-1]] not in " " + BLANK:
            line, in_old, in_new = old.pop(), True, False
        elif new and text.marks[new[-1]] not in " " + BLANK:
            line, in_old, in_new = new.pop(), False, True
        else:
            line, in_old, in_new = (old or new)[-1], True, True
            del old[-1:], new[-1:]
        yield line, min(2, len(text.content(line))), in_old, in_new


_ENTRIES = {
    Style.UNIFIED: _unified_entries,
    Style.COMBINED: _combined_entries,
    Style.NORMAL: _normal_entries,
    Style.CONTEXT: _context_entries,
}
