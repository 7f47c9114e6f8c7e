"""RECORD rows. One parser serves RECORD files and the RECORD hunks of a diff."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.hashes import USUAL_HASH, Hash, parse_hash
from hunkwise.text import Span, Text

_FIELD = regex(r'"((?:[^"]|"")*+)"([^,]*+)|[^,]*+')
_USUAL_ROW = regex(rf'([^,"]++)(?<!/),({USUAL_HASH}),([0-9]{{1,18}})')
_HASH_SHAPE = regex(r"\w+=.|$")
_MOST_LINES_IN_A_PATH = 4


class Field(IntEnum):
    PATH = 0
    HASH = 1
    SIZE = 2


class RowFault(Enum):
    BLANK = auto()
    FIELD_COUNT = auto()
    UNQUOTED_COMMA = auto()
    QUOTING = auto()
    DIRECTORY = auto()


class Row(NamedTuple):
    line: int
    column: int
    """Where `raw` starts. Negative when a quoted path began on an earlier line."""
    raw: str
    path: str
    hash_text: str = ""
    size_text: str = ""
    hash: Hash | None = None
    size: int | None = None
    """The values, where the fields leave no doubt about them."""
    hash_problem: str | None = None
    fault: RowFault | None = None

    @property
    def readable(self) -> bool:
        """Whether the three fields could be told apart."""
        return self.fault is None or self.fault is RowFault.UNQUOTED_COMMA

    @property
    def is_usual(self) -> bool:
        """Whether it is well formed in any RECORD, a wheel's included."""
        return (
            self.size is not None
            and self.hash_text.startswith("sha256=")
            and not (self.fault or self.hash_problem)
            and not (".." in self.path or ":" in self.path or self.path[0] == "/")
        )

    @property
    def span(self) -> Span:
        return self._span(0, len(self.raw))

    @property
    def field_count(self) -> int:
        return sum(1 for _ in _fields(self.raw))

    def field_span(self, field: Field) -> Span:
        spans = [match.span() for match in _fields(self.raw)]
        if self.fault is RowFault.UNQUOTED_COMMA:
            spans = [(0, spans[-3][1]), *spans[-2:]]
        return self._span(*spans[field]) if field < len(spans) else self.span

    def _span(self, start: int, end: int) -> Span:
        return Span.on(self.line, max(0, self.column + start), max(0, self.column + end))


def parse_row(raw: str, line: int, column: int = 0) -> Row:
    """Parse a row as Python's default CSV reader does, and keep what it can of a damaged one."""
    if usual := _USUAL_ROW.fullmatch(raw):
        path, hash_text, size_text = usual.groups()
        found = Hash("sha256", hash_text[7:])
        return Row(line, column, raw, path, hash_text, size_text, found, int(size_text))
    if not raw.strip():
        return Row(line, column, raw, "", fault=RowFault.BLANK)
    fields = raw.split(",") if '"' not in raw else _unquoted_fields(raw)
    if fields is None:
        return Row(line, column, raw, raw.partition(",")[0].strip('"'), fault=RowFault.QUOTING)
    fault = None
    if len(fields) > 3 and _is_comma_in_path(raw, fields):
        fields, fault = [",".join(fields[:-2]), *fields[-2:]], RowFault.UNQUOTED_COMMA
    elif len(fields) != 3 or not fields[0]:
        return Row(line, column, raw, fields[0], fault=RowFault.FIELD_COUNT)
    path, hash_text, size_text = fields
    if path.endswith("/"):
        return Row(line, column, raw, path, fault=RowFault.DIRECTORY)
    value, problem = parse_hash(hash_text)
    size = int(size_text) if is_size(size_text) else None
    return Row(line, column, raw, path, hash_text, size_text, value, size, problem, fault)


def is_size(field: str) -> bool:
    return field.isascii() and field.isdigit() and len(field) <= 100


def _is_comma_in_path(raw: str, fields: list[str]) -> bool:
    """Whether the extra fields belong to the path, and do not trail after a hash."""
    return (
        not raw.startswith('"')
        and bool(_HASH_SHAPE.match(fields[-2]))
        and (not fields[-1] or is_size(fields[-1]))
        and bool(fields[-3])
        and not any(parse_hash(field)[0] for field in fields[1:-2])
    )


def _fields(raw: str) -> Iterator[re.Match[str]]:
    start = 0
    while start <= len(raw) and (match := _FIELD.match(raw, start)):
        yield match
        start = match.end() + 1


def _unquoted_fields(raw: str) -> list[str] | None:
    fields = []
    for match in _fields(raw):
        if match[2] or (match[1] is None and match[0].startswith('"')):
            return None
        fields.append(match[0] if match[1] is None else match[1].replace('""', '"'))
    return fields


def quote_field(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def parse_record(text: Text) -> list[Row]:
    rows = []
    line, end = 0, len(text) - (not text.lines[-1])
    while line < end:
        row = parse_row(text.content(line), line)
        if row.fault is RowFault.QUOTING:
            row = _row_with_newline_in_path(text, line) or row
        rows.append(row)
        line = row.line + 1
    return rows


def _row_with_newline_in_path(text: Text, start: int) -> Row | None:
    if re.search(r",\w+=|,,", text.lines[start]):
        return None  # A whole row that lacks its closing quote.
    for line in range(start + 1, min(len(text), start + _MOST_LINES_IN_A_PATH)):
        earlier = "\n".join(text.lines[start:line]) + "\n"
        row = parse_row(earlier + text.content(line), line, -len(earlier))
        if row.fault is None:
            return row
    return None
