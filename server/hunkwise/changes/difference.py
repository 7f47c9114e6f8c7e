"""A line of a diff that a real file contradicts, put into words."""

from __future__ import annotations

import os
from itertools import groupby
from typing import NamedTuple

from hunkwise.syntax.lines import HunkLine
from hunkwise.text import Span
from hunkwise.wording import clip, count, quoted


class Difference(NamedTuple):
    span: Span
    message: str


def line_difference(line: HunkLine, index: int, actual: str | None, where: str) -> Difference:
    """`actual` is line `index` of the file that `where` names, or None past its end."""
    span = Span.on(line.line, line.column if line.content else 0, line.column + len(line.content))
    stated = _unindented(line.content)
    if actual is None:
        return Difference(span, f"The diff has {quoted(stated)} past the end of {where}")
    content = actual.rstrip("\r\n")
    real, place = _unindented(content), f"Line {index + 1:,} of {where}"
    if content == line.content:
        return Difference(
            span,
            f"{place} is {quoted(real)} with {_line_end(actual)}, but the diff has "
            f"{_line_end(line.text)}; only the line ends differ",
        )
    if real == stated:
        indents = [text.removesuffix(real) for text in (content, line.content)]
        message = f"{place} is {quoted(real)} with {_indent(indents[0])}, but the diff has "
        message += _indent(indents[1])
    else:
        focus = len(os.path.commonprefix([real, stated]))  # noqa: RUF071 - not paths.
        message = f"{place} is {quoted(real, focus)}, not {quoted(stated, focus)}"
    if squeezed(content) == squeezed(line.content):
        message += "; only whitespace differs"
    return Difference(span, message)


def _unindented(content: str) -> str:
    return content.lstrip(" \t") or content


def _indent(blanks: str) -> str:
    runs = (
        count(len(list(run)), "tab" if blank == "\t" else "space") for blank, run in groupby(blanks)
    )
    return f"an indent of {clip(' and '.join(runs))}" if blanks else "no indent"


def squeezed(line: str) -> str:
    """For comparing lines, whitespace aside."""
    return "".join(line.split())


def _line_end(text: str) -> str:
    return "CRLF" if text.endswith("\r\n") else "LF" if text.endswith("\n") else "no final newline"


def is_same_line(shown: str, actual: str) -> bool:
    """Equal, allowing for an editor that has put U+FFFD for bytes that are not UTF-8."""
    if shown == actual:
        return True
    return "\ufffd" in shown and shown == actual.encode("utf-8", "surrogateescape").decode(
        "utf-8", "replace"
    )
