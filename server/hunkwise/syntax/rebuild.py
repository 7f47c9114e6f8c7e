"""Builds one side of a file from the other and a section, exactly or not at all."""

from __future__ import annotations

from itertools import compress
from operator import itemgetter

from hunkwise.syntax import binary_patch
from hunkwise.syntax.model import Hunk, Section, Side, Style
from hunkwise.text import BLANK, Text, from_bytes, to_bytes

_UNMARKED = itemgetter(slice(1, None))
_KEPT = {other: bytes(chr(mark) not in (other, "\\") for mark in range(256)) for other in "+-"}
"""For `bytes.translate`: 1 for the marks of one side's lines."""


def rebuild(text: Text, section: Section, data: bytes, source: Side, most: int) -> bytes | None:
    """Give the other side, if every hunk has its `source` lines right where it says.

    `most` limits the size of a binary result.
    """
    if section.binary:
        try:
            blocks = (binary_patch.read_blocks(text, section) or [])[source is Side.NEW :]
            return blocks[0].apply(data, most) if blocks else None
        except binary_patch.DamagedData:
            return None
    file, result, done = from_bytes(data).split("\n"), [], 0
    for hunk in section.hunks:
        if hunk.fault or hunk.strays or hunk.style is not Style.UNIFIED:
            return None
        wanted, fresh = _side(text, hunk, source), _side(text, hunk, source.other)
        start = hunk.first(source)
        end = start + len(wanted)
        reaches_end = "\\" in text.marks[hunk.body : hunk.end]
        if start < done or file[start:end] != wanted or (end >= len(file)) != reaches_end:
            return None
        result += file[done:start] + fresh
        done = end
    return to_bytes("\n".join(result + file[done:]))


def _side(text: Text, hunk: Hunk, side: Side) -> list[str]:
    """Give one side as `split` would. At the file's end, a last newline leaves an empty string."""
    other = "+" if side is Side.OLD else "-"
    marks, body = text.marks[hunk.body : hunk.end], text.lines[hunk.body : hunk.end]
    if BLANK in marks:  # Lines of context that have lost their space.
        body = [" " * (mark == BLANK) + line for mark, line in zip(marks, body, strict=True)]
    lines = list(map(_UNMARKED, compress(body, marks.encode().translate(_KEPT[other]))))
    if text.line_end(hunk.line) == "\r\n":
        lines = [line.removesuffix("\r") for line in lines]
    if "\\" in marks and "\\" not in marks.replace(f"{other}\\", ""):
        lines.append("")
    return lines
