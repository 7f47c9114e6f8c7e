"""Reads one version of a Python file: all of it, or the pieces that a diff shows."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from hunkwise.changes.python import hiding, lexing, scanning, statements
from hunkwise.changes.python.bindings import interface_of
from hunkwise.changes.python.definitions import definitions
from hunkwise.changes.python.mentions import Mentions
from hunkwise.changes.python.model import Module, Piece
from hunkwise.changes.python.statements import PARSE_FAILURES, Statement
from hunkwise.changes.python.uses import Finder
from hunkwise.text import from_bytes

LARGEST_PARSED = 2 << 20
"""A syntax tree takes up to some hundred times the memory of its source."""
LARGEST_SCANNED = 8 << 20
_SLOW_CODECS = ("idna", "punycode")


@contextmanager
def _not_collecting() -> Iterator[None]:
    """The collector would go over a syntax tree again and again, and find nothing."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@_not_collecting()
def read_file(data: bytes, why_not_parse: str = "") -> Module:
    """Read a whole file. One that cannot be parsed is scanned by tokens."""
    stored = from_bytes(data[:LARGEST_SCANNED]).removeprefix("\ufeff")
    encoding, _ = hiding.stated_encoding(stored) or (None, 0)
    source = _decode(data[:LARGEST_SCANNED], encoding) or stored
    plain = source.replace("\r\n", "\n").replace("\r", "\n") if "\r" in source else source
    if len(data) > LARGEST_PARSED:
        part = f". All after {LARGEST_SCANNED >> 20} MiB is unread" * (len(data) > LARGEST_SCANNED)
        why_not_parse = f"it is over {LARGEST_PARSED >> 20} MiB{part}"
    found = tree = None
    if not why_not_parse:
        try:
            found = statements.of_tree(tree := statements.parse(plain))
        except PARSE_FAILURES as error:
            why_not_parse = _cause(error)
    if found is None:
        found = scanning.of_tokens([Piece(1, plain)])
    numbers: list[int] = []
    if plain.count("\n") != stored.count("\n"):
        numbers = _decoded_line_numbers(data[:LARGEST_SCANNED], encoding)
    return _module(found, plain, [Piece(1, stored)], numbers)._replace(
        unparsed=why_not_parse,
        definitions=definitions(plain, tree) if len(data) <= LARGEST_SCANNED else (),
        interface=interface_of(tree) if tree else None,
    )


def read_pieces(pieces: Sequence[Piece]) -> Module:
    """Read the lines of a file that its hunks show."""
    code: list[Piece] = []
    numbers = [0, 0]  # No piece is on line 1, unless it is so in the file.
    for line, text, function in pieces:
        plain = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
        numbers = [0] if line == 1 and not code else numbers
        code.append(
            Piece(len(numbers), lexing.from_code_on(plain) if line > 1 else plain, function)
        )
        numbers += _line_numbers(text, line)
    source = "\n" * (code[0].line - 1) + "\n".join(piece.text for piece in code) if code else ""
    return _module(scanning.of_tokens(code), source, pieces, numbers)


def _module(
    found: list[Statement], source: str, stored: Sequence[Piece], numbers: Sequence[int] = ()
) -> Module:
    """`numbers` has the file's line for each of `source`, where they differ."""
    finder = Finder(found, Mentions(source, found))

    def in_file(line: int) -> int:
        return numbers[min(line, len(numbers) - 1)] if numbers else line

    return Module(
        tuple(use._replace(line=in_file(use.line)) for use in finder.uses),
        (
            *(each for piece in stored for each in hiding.hidings(piece)),
            *(each._replace(line=in_file(each.line)) for each in finder.literals),
        ),
    )


def _line_numbers(text: str, first: int) -> list[int]:
    """Number each line that Python sees as a diff does, for which a lone CR ends none."""
    ends = re.findall(r"\r\n?|\n", text)
    return list(accumulate((end != "\r" for end in ends), initial=first))


def _decoded_line_numbers(data: bytes, encoding: str | None) -> list[int]:
    """Number each line that Python sees as a diff does, where decoding may add line ends."""
    numbers = [0]
    for number, line in enumerate(data.split(b"\n"), 1):
        decoded = _decode(line, encoding) or from_bytes(line)
        numbers += [number] * len(_line_numbers(decoded.removesuffix("\r"), number))
    return numbers


def _decode(data: bytes, encoding: str | None) -> str | None:
    """Decode as Python would, which for some encodings gives other code than a reader sees."""
    if not encoding or encoding.lower() in _SLOW_CODECS:
        return None
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, ValueError):
        return None


def _cause(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"line {error.lineno:,} is not syntax that this Python knows"
    return (
        "it is not Python source"
        if isinstance(error, ValueError | SyntaxError)
        else "it is nested too deeply"
    )
