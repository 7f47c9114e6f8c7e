"""Splits a mailbox into mails and their parts, where `git mailsplit` and `git mailinfo` would."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import commits
from hunkwise.syntax.model import Commit
from hunkwise.text import BLANK, Text

DEEPEST = 4
"""As many multiparts within each other as git reads."""

_NEVER_A_PATCH = regex(r"image/|application/[\w-]*signature", re.IGNORECASE)
_FLOWED = regex(r'format="?flowed', re.IGNORECASE)
_DELSP = regex(r'delsp="?yes', re.IGNORECASE)
_DASH = regex("-")


class Transfer(Enum):
    PLAIN = auto()
    QUOTED_PRINTABLE = auto()
    BASE64 = auto()
    UUENCODE = auto()


_TRANSFERS = {
    "base64": Transfer.BASE64,
    "quoted-printable": Transfer.QUOTED_PRINTABLE,
    "uue": Transfer.UUENCODE,
}


class ContentType(NamedTuple):
    is_flowed: bool
    deletes_space: bool
    """Whether the space that ends a flowed line was added by the mailer."""
    may_be_patch: bool

    @classmethod
    def of(cls, value: str) -> ContentType:
        is_flowed, deletes_space = bool(_FLOWED.search(value)), bool(_DELSP.search(value))
        return cls(is_flowed, deletes_space, not _NEVER_A_PATCH.match(value))


class Part(NamedTuple):
    """A run of body lines that are all encoded in one way."""

    lines: range
    transfer: Transfer
    content_type: ContentType

    @property
    def is_encoded(self) -> bool:
        return self.transfer is not Transfer.PLAIN or self.content_type.is_flowed


class TooDeep(Exception):
    """The header at `line` opens one multipart more than `DEEPEST`."""

    def __init__(self, line: int) -> None:
        self.line = line


class Mail(NamedTuple):
    heading: Commit
    parts: list[Part]
    """Empty if the boundary that its header names never occurs."""

    @property
    def is_multipart(self) -> bool:
        return not self.parts or self.parts[0].lines.start > self.heading.end + 1


def mails_in(text: Text, first: Commit) -> list[Mail]:
    """List the mails from the one that `first` heads to the end of the text. Raises `TooDeep`."""
    lines = (found.start() for found in re.finditer("F", text.marks))
    later = filter(None, (commits.read_mail(text, line) for line in lines if line >= first.end))
    headings = [first, *later]
    ends = [*(heading.start for heading in headings[1:]), len(text) - (not text.lines[-1])]
    return [
        Mail(heading, list(_parts(text, heading, end)))
        for heading, end in zip(headings, ends, strict=True)
    ]


def fields(text: Text, lines: range) -> Iterator[tuple[str, range]]:
    """Give each field of a header, unfolded, with the lines that it takes."""
    starts = [line for line in lines if text.marks[line] not in " \t"]
    for start, end in pairwise([*starts, lines.stop]):
        yield " ".join(line.strip() for line in text.lines[start:end]), range(start, end)


def _parts(text: Text, heading: Commit, end: int) -> Iterator[Part]:
    header = range(heading.start, heading.end)
    open_boundaries: list[str] = []
    content_type = ContentType.of("")  # git keeps it for a later part that has none.
    while True:
        values = _values(text, header)
        if "content-type" in values:
            content_type = ContentType.of(values["content-type"])
        line = min(end, header.stop + (text.mark(header.stop) == BLANK))
        boundary = commits.delimiters_in(values.get("content-type", ""))[:1]
        open_boundaries += boundary
        if len(open_boundaries) > DEEPEST:
            raise TooDeep(header.start)
        stop = _find(text, open_boundaries[-1], line, end) if open_boundaries else end
        if not boundary:
            name = values.get("content-transfer-encoding", "").lower()
            transfer = next((t for word, t in _TRANSFERS.items() if word in name), Transfer.PLAIN)
            yield Part(range(line, stop), transfer, content_type)
        while stop < end and text.lines[stop].startswith(f"{open_boundaries[-1]}--"):
            open_boundaries.pop()
            stop = _find(text, open_boundaries[-1], stop + 1, end) if open_boundaries else end
        if stop == end:
            return
        header = range(stop + 1, commits.header_end(text, stop + 1))


def _values(text: Text, header: range) -> dict[str, str]:
    pairs = (field.partition(":") for field, _ in fields(text, header))
    return {name.lower(): value.strip() for name, _, value in pairs}


def _find(text: Text, boundary: str, start: int, end: int) -> int:
    lines = (found.start() for found in _DASH.finditer(text.marks, start, end))
    return next((line for line in lines if text.lines[line].startswith(boundary)), end)
