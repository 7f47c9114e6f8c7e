"""Finds code that a reader of the diff would not see, or would read as something else."""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from hunkwise.changes.python import lexing
from hunkwise.changes.python.model import Disguise, Hiding, Piece
from hunkwise.lazy import regex

_WIDE_GAP = 80
_WIDE_INDENT = 120
_TALL_GAP = 100
_MOST_OF_A_KIND = 200
_USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "ascii", "iso8859-1")
_COOKIE = regex(
    r"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)", re.ASCII
)
_GAP = regex(r"(?<![ \t\f])[ \t\f]{10,}+(?=[^\s#])")
_BLANK_LINES = regex(r"(?<!\s)\s{100,}+(?=[^\s#])")
_FORMATTED = regex(r'\b(?i:r?[ft]|[ft]r)"+')
_FIELD = regex(r"\{\{|\{([^{}]*)")
_LONE_CR = regex(r"\r(?!\n)[ \t\f]*+(?=[^\s#])")


def stated_encoding(source: str) -> tuple[str, int] | None:
    """Read the encoding that a file's first two lines name, and the line that does."""
    found = _COOKIE.match(source.removeprefix("\ufeff"))
    return (found[1], 1 + found[0].count("\n")) if found else None


def is_usual(encoding: str) -> bool:
    try:
        return codecs.lookup(re.sub(r"-(?:unix|dos|mac)$", "", encoding)).name in _USUAL_ENCODINGS
    except LookupError:
        return False


def hidings(piece: Piece) -> Iterator[Hiding]:
    """`piece` is as it is stored, with any CRs."""
    text = piece.text
    if piece.line == 1 and (stated := stated_encoding(text)) and not is_usual(stated[0]):
        detail = (
            f"it is in the encoding {stated[0][:40]}, so Python may read other code than you do"
        )
        yield Hiding(Disguise.ENCODING, stated[1], stated[0].lower(), detail)
    has_gap = " " * _WIDE_GAP in text or "\t" in text or "\f" in text
    has_cr = "\r" in text and text.count("\r") > text.count("\r\n")
    is_tall = b"\n" * _TALL_GAP in text.encode(errors="replace").translate(None, b" \t\f\r")
    is_odd = not text.isascii() and not unicodedata.is_normalized("NFKC", text)
    if not (has_gap or has_cr or is_tall or is_odd):
        return
    code = lexing.without_prose(text.replace("\r\n", " \n").replace("\r", "\n"))
    finders = (_gaps, has_gap), (_blank_lines, is_tall), (_lone_crs, has_cr), (_aliases, is_odd)
    for finder, is_wanted in finders:
        for disguise, at, detail in islice(finder(text, code), _MOST_OF_A_KIND * is_wanted):
            hidden = text[at : at + 200].partition("\n")[0].strip()
            key = detail if disguise is Disguise.IDENTIFIER else hidden
            yield Hiding(disguise, piece.line + text.count("\n", 0, at), key, detail)


_Found = Iterator[tuple[Disguise, int, str]]


def _gaps(_text: str, code: str) -> _Found:
    for gap in _GAP.finditer(code):
        width, is_indent = len(gap[0].expandtabs()), code[gap.start() - 1 : gap.start()] in "\n"
        if width >= (_WIDE_INDENT if is_indent else _WIDE_GAP):
            yield Disguise.WHITESPACE, gap.end(), f"it follows {width:,} columns of whitespace"


def _blank_lines(_text: str, code: str) -> _Found:
    for gap in _BLANK_LINES.finditer(code):
        if (lines := gap[0].count("\n") - 1) >= _TALL_GAP:
            yield Disguise.WHITESPACE, gap.end(), f"it follows {lines:,} empty lines"


def _lone_crs(text: str, code: str) -> _Found:
    for found in _LONE_CR.finditer(text):
        if code[found.start()] == "\n":
            detail = "it follows a lone CR, which ends a line for Python but not in a diff"
            yield Disguise.LONE_CR, found.end(), detail


def _aliases(text: str, code: str) -> _Found:
    for start, part in ((0, code), *_fields(text, code)):
        for word in re.finditer(r"[\w\x80-\U0010ffff]+", part):
            if (name := unicodedata.normalize("NFKC", word[0])) != word[0] and name.isidentifier():
                detail = f"Python reads {word[0][:60]} as {name[:60]}"
                yield Disguise.IDENTIFIER, start + word.start(), detail


def _fields(text: str, code: str) -> Iterator[tuple[int, str]]:
    """Give the code in f-strings that is not ASCII, with where it starts."""
    for string in _FORMATTED.finditer(code):
        for field in _FIELD.finditer(text, *string.span()):
            if field[1] and not field[1].isascii():
                yield field.start(1), lexing.without_prose(field[1])
