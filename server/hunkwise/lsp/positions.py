"""Converts between our positions, in code points and LF lines, and the client's."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from lsprotocol import types

from hunkwise.lazy import lazy
from hunkwise.text import Edit, Position, Span, Text

BOM = "\ufeff"
RAW_BYTE = re.compile("[\udc80-\udcff]")


class Units(NamedTuple):
    """How a client counts."""

    encoding: str = "utf-16"
    breaks_at_cr: bool = True
    """The protocol ends a line at a lone CR. Neovim does not."""
    has_bom: bool = False
    """Whether its text starts with a byte order mark, which ours leaves out."""
    latin_1: bool = False
    """Whether it shows a byte that is not UTF-8 as Latin-1, and not as U+FFFD."""
    loss: str = ""
    """What its text lacks of the stored file, and so what saving would change."""

    def shown(self, string: str) -> str:
        """A piece of our text as the client has it."""
        if string.isascii():
            return string
        return RAW_BYTE.sub(lambda b: chr(ord(b[0]) - 0xDC00) if self.latin_1 else "\ufffd", string)

    def width(self, string: str) -> int:
        if string.isascii() or self.encoding == "utf-32":
            return len(string)
        if self.encoding == "utf-8":
            return len(self.shown(string).encode("utf-8", "surrogatepass"))
        return len(string.encode("utf-16-le", "surrogatepass")) // 2

    def column(self, string: str, width: int) -> int:
        """How many characters fit in a width. Half a character does not."""
        if string.isascii() or self.encoding == "utf-32":
            return min(width, len(string))
        return bisect_right(range(1, len(string) + 1), width, key=lambda n: self.width(string[:n]))


def has_lone_cr(lines: list[str], *, ends_text: bool = True) -> bool:
    joined = "\n".join(lines) + ("" if ends_text else "\n")
    return joined.count("\r") > joined.count("\r\n")


class Mapper:
    """Positions from a client are clamped to the text, so every one of them is valid."""

    def __init__(self, text: Text, units: Units, *, lone_cr: bool | None = None) -> None:
        self._text = text
        self._units = units
        self.lone_cr = units.breaks_at_cr and (
            has_lone_cr(text.lines) if lone_cr is None else lone_cr
        )
        """False only if no line has one."""

    def position(self, line: int, column: int) -> types.Position:
        line = max(0, min(line, len(self._text) - 1))
        before = self._text.lines[line][:column]
        first = line
        if self.lone_cr:
            before = self._body(line)[:column]
            first = self._first_lines[line] + before.count("\r")
            before = before.rpartition("\r")[2]
        lead = BOM if self._units.has_bom and not first else ""
        return types.Position(first, self._units.width(lead + before))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(*span.start), self.position(*span.end))

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), self._units.shown(edit.replacement))

    def from_client(self, position: types.Position) -> Position:
        line, start, skipped = position.line, 0, 0
        if self.lone_cr:
            line = bisect_right(self._first_lines, position.line) - 1
            skipped = position.line - self._first_lines[line]
        if line >= len(self._text):
            return Position(len(self._text) - 1, len(self._text.lines[-1]))
        content = self._body(line) if self._units.breaks_at_cr else self._text.lines[line]
        if self.lone_cr:
            pieces = content.split("\r")
            start, content = sum(len(piece) + 1 for piece in pieces[:skipped]), pieces[skipped]
        lead = self._units.width(BOM) if self._units.has_bom and not position.line else 0
        return Position(
            line, start + self._units.column(content, max(0, position.character - lead))
        )

    def span(self, lines: types.Range) -> Span:
        start, end = sorted((self.from_client(lines.start), self.from_client(lines.end)))
        return Span(*start, *end)

    def _body(self, line: int) -> str:
        """The line without the CR of a CRLF."""
        content = self._text.lines[line]
        return content.removesuffix("\r") if line + 1 < len(self._text) else content

    @lazy
    def _first_lines(self) -> list[int]:
        """For each of our lines, and for the end, the client's line."""
        counts = (self._body(line).count("\r") + 1 for line in range(len(self._text)))
        return [0, *accumulate(counts)]
