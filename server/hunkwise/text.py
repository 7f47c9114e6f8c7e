"""Lines, spans and edits.

A line ends at LF only and keeps its CR. Lines and columns count from 0, in code points. Bytes
that are not UTF-8 are carried as lone surrogates, so encoding a text gives its bytes back.
"""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterable
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

BLANK = "\n"
"""The mark of an empty line."""

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECODE_CHUNK = 1 << 14


class Position(NamedTuple):
    line: int
    column: int


class Span(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def on(cls, line: int, column: int, end_column: int) -> Span:
        return cls(line, column, line, end_column)

    @classmethod
    def at(cls, line: int, column: int = 0) -> Span:
        return cls(line, column, line, column)

    @property
    def start(self) -> Position:
        return Position(self.line, self.column)

    @property
    def end(self) -> Position:
        return Position(self.end_line, self.end_column)


class Edit(NamedTuple):
    span: Span
    replacement: str


class Text:
    """An immutable list of lines, with the first character of each gathered in `marks`.

    Counting a hunk is then `marks.count("+", start, end)`, with no Python work per line. The last
    line is whatever follows the final LF, so it is empty in a text that ends with one.
    """

    __slots__ = ("lines", "marks")

    def __init__(self, lines: list[str], marks: str | None = None) -> None:
        self.lines = lines
        self.marks = _marks(lines) if marks is None else marks

    @classmethod
    def of(cls, string: str) -> Text:
        return cls(string.split("\n"))

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def content(self, line: int) -> str:
        """The line without its line end; empty past either end of the text."""
        return self.lines[line].rstrip("\r") if 0 <= line < len(self.lines) else ""

    def mark(self, line: int) -> str:
        """The line's first character; `BLANK` when it is empty or outside the text."""
        return self.marks[line] if 0 <= line < len(self.marks) else BLANK

    def line_end(self, line: int) -> str:
        return "\r\n" if self.lines[line].endswith("\r") else "\n"

    def line_span(self, line: int, column: int = 0) -> Span:
        length = len(self.content(line))
        return Span(line, min(column, length), line, length)

    def block_span(self, start: int, end: int) -> Span:
        """Lines `start` up to `end`, without the last line end."""
        last = max(start, end - 1)
        return Span(start, 0, last, len(self.content(last)))

    def whole_lines(self, start: int, end: int) -> Span:
        """Lines `start` up to `end`, with the last line end if there is one."""
        if end < len(self.lines):
            return Span(start, 0, end, 0)
        return Span(start, 0, len(self.lines) - 1, len(self.lines[-1]))

    def with_edit(self, edit: Edit) -> Text:
        """The same as `edited` for one edit, at the speed of a keystroke."""
        (line, column, end_line, end_column), replacement = edit
        fresh = (self.lines[line][:column] + replacement + self.lines[end_line][end_column:]).split(
            "\n"
        )
        lines = self.lines.copy()
        lines[line : end_line + 1] = fresh
        return Text(lines, self.marks[:line] + _marks(fresh) + self.marks[end_line + 1 :])

    def edited(self, edits: Iterable[Edit]) -> Text:
        """A new text with edits that do not overlap applied."""
        lines: list[str] = []
        marks: list[str] = []
        line = column = 0
        pending = ""  # Output since the last line that was copied whole.

        def flush(string: str) -> None:
            fresh = string.split("\n")
            lines.extend(fresh)
            marks.append(_marks(fresh))

        for span, replacement in sorted(edits):
            if span.line > line:
                flush(pending + self.lines[line][column:])
                lines.extend(self.lines[line + 1 : span.line])
                marks.append(self.marks[line + 1 : span.line])
                pending, column = "", 0
            pending += self.lines[span.line][column : span.column] + replacement
            line, column = span.end
        flush(pending + self.lines[line][column:])
        lines.extend(self.lines[line + 1 :])
        marks.append(self.marks[line + 1 :])
        return Text(lines, "".join(marks))


def _marks(lines: list[str]) -> str:
    try:  # Twice as fast, and a patch seldom has an empty line before its last.
        marks = "".join(map(itemgetter(0), islice(lines, len(lines) - 1))) + (
            lines[-1][:1] or BLANK
        )
    except IndexError:
        marks = "".join([line[:1] or BLANK for line in lines])
    return marks.replace("\r", BLANK)


class Encoding(NamedTuple):
    """How a file was stored, so that a fix can write it back the same way."""

    codec: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: Text) -> bytes:
        errors = "surrogateescape" if self.codec == "utf-8" else "surrogatepass"
        return self.bom + str(text).encode(self.codec, errors)


def encoding_of(data: bytes) -> Encoding:
    """Tell a file's encoding from its first three bytes."""
    return next((Encoding(c, bom) for bom, c in _BOMS if data.startswith(bom)), Encoding())


def decode(data: bytes) -> tuple[Text, Encoding]:
    """Read UTF-8, or UTF-16 with a byte order mark. Never fails."""
    encoding = encoding_of(data)
    start = len(encoding.bom)
    if encoding.codec != "utf-8":
        whole_units = data[start : len(data) - len(data) % 2]
        return Text.of(whole_units.decode(encoding.codec, "surrogatepass")), encoding
    # In pieces that fit the processor's cache. Whole, one emoji would quadruple the string.
    lines: list[str] = []
    marks = []
    while start <= len(data):
        if (end := data.find(b"\n", start + _DECODE_CHUNK)) < 0:
            end = len(data)
        piece = from_bytes(data[start:end]).split("\n")
        lines += piece
        marks.append(_marks(piece))
        start = end + 1
    return Text(lines, "".join(marks)), encoding


def is_binary(data: bytes) -> bool:
    """git's test: a NUL near the start."""
    return b"\0" in data[:8000]


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(string: str) -> bytes:
    try:
        return string.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # Half a UTF-16 pair, which only an editor can send.
        return string.encode("utf-8", "replace")


def split_lines(string: str) -> list[str]:
    """A file's lines, each with its LF. Unlike `str.splitlines`, nothing else ends a line."""
    return io.StringIO(string, newline="\n").readlines()
