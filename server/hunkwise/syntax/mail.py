"""Decodes mail as `git am` does, and remembers where each line came from.

The `email` package keeps no positions, and differs from git on CRs, on the line end before a
boundary and on flowed text. So this goes line by line, as git does.
"""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import commits, mime, scanner
from hunkwise.syntax.detect import UnreadForm
from hunkwise.syntax.mime import ContentType, Mail, Part, Transfer
from hunkwise.syntax.model import Commit, Section
from hunkwise.text import Text, from_bytes, to_bytes

_ESCAPE = regex(rb"=(?:([0-9A-Fa-f]{2})|\n)")
_NOT_BASE64 = regex(rb"[^A-Za-z0-9+/]")
_BASE64_LINE = regex(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_MIME_FIELD = regex(r"content-(?:type|transfer-encoding):|mime-version:", re.IGNORECASE)
_ADVICE = "Ask for the patch again, sent with git send-email"

_Line = tuple[int, bytes]
"""The raw line on which a decoded line starts, and the decoded line, with its LF if it has one."""


class Decoding(NamedTuple):
    text: Text
    """A mailbox of the same mails, with plain bodies."""
    raw_lines: list[int]
    """For each of its lines, the raw one on which it starts."""
    headings: list[Commit]
    """Where the mails are in the raw text."""


def decode(text: Text, first: Commit) -> Decoding | UnreadForm | None:
    """Decode the mails from `first` on, or say why that fails. None if they need no decoding."""
    try:
        mails = mime.mails_in(text, first)
    except mime.TooDeep as error:
        cause = f"This mail's parts are nested more than {mime.DEEPEST} deep, which git refuses"
        return UnreadForm(error.line, cause, _ADVICE)
    if form := next(filter(None, (_damage(text, mail) for mail in mails)), None):
        return form
    if not any(part.is_encoded for mail in mails for part in mail.parts):
        return None
    lines = [(line, _raw(text, line)) for line in range(first.start)]
    for mail in mails:
        bodies = [(part, list(_body(text, part))) for part in mail.parts]
        cut = None if mail.is_multipart else _cut_short(bodies[0][1])
        if form := _binary_only(bodies) or cut:
            return form
        lines += _header(text, mail.heading)
        lines += (line for _, body in bodies for line in body)
    lines.append((len(text) - 1, b""))
    return Decoding(_text_of(lines), [raw for raw, _ in lines], [mail.heading for mail in mails])


def _text_of(lines: list[_Line]) -> Text:
    return Text([from_bytes(content.removesuffix(b"\n")) for _, content in lines])


def _raw(text: Text, line: int) -> bytes:
    """Read a line without the CR that `git am` drops. One that is encoded stays."""
    return to_bytes(text.lines[line].removesuffix("\r")) + b"\n" * (line + 1 < len(text))


def _header(text: Text, heading: Commit) -> Iterator[_Line]:
    for field, lines in mime.fields(text, range(heading.start, heading.end)):
        if not _MIME_FIELD.match(field):
            yield from ((line, _raw(text, line)) for line in lines)
    yield heading.end - 1, b""


def _body(text: Text, part: Part) -> Iterator[_Line]:
    start, held = part.lines.start, bytearray()  # The start of a line whose end is yet to come.
    for number in part.lines:
        start = start if held else number
        *whole, rest = _unwrapped(_raw(text, number), part.transfer).split(b"\n")
        for index, line in enumerate(whole):
            # git reads what it holds once more with the next line that it decodes.
            own = len(held) if index or part.transfer is Transfer.PLAIN else 0
            held += line
            if not (part.content_type.is_flowed and _unflow(held, own, part.content_type)):
                yield start, bytes(held) + b"\n"
                start, held = number, bytearray()
        held += rest
    if held:
        yield start, bytes(held)


def _unflow(held: bytearray, start: int, content_type: ContentType) -> bool:
    """Take out what a mailer added to the line from `start` on, and tell whether it flows on."""
    if bytes(held[start : start + 5]) in (b"-- ", b"-- \r"):
        return False
    if held.startswith(b" ", start):
        del held[start : start + 1]
    if flows := held.endswith((b" ", b" \r"), start):
        del held[held.rindex(b" ") + (not content_type.deletes_space) :]
    return flows


def _unwrapped(line: bytes, transfer: Transfer) -> bytes:
    if transfer is Transfer.QUOTED_PRINTABLE:
        return _ESCAPE.sub(lambda found: binascii.a2b_hex(found[1] or b""), line)
    if transfer is Transfer.BASE64:
        digits = _NOT_BASE64.sub(b"", line)
        return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")
    return line


def _damage(text: Text, mail: Mail) -> UnreadForm | None:
    if not mail.parts:
        cause = "This mail lacks the MIME boundary that its header names"
        return UnreadForm(mail.heading.start, cause, _ADVICE)
    for part in mail.parts:
        if part.transfer is Transfer.UUENCODE:
            return UnreadForm(part.lines.start - 1, "This mail is uuencoded", _ADVICE)
        if part.transfer is Transfer.BASE64 and (line := _bad_base64(text, part)) is not None:
            return UnreadForm(line, "This mail's base64 is damaged or cut short", _ADVICE)
    return None


def _bad_base64(text: Text, part: Part) -> int | None:
    """Find a faulty line before the data ends. What follows that may be a mailing list's footer."""
    has_begun = False
    for line in part.lines:
        content = text.lines[line].strip()
        if not _BASE64_LINE.fullmatch(content):
            return line
        if content.endswith("=") or (has_begun and not content):
            break
        has_begun = bool(content)
    return None


def _cut_short(body: list[_Line]) -> UnreadForm | None:
    """Recognise a body that ends within a hunk's line, which git calls corrupt."""
    if not body or body[-1][1].endswith(b"\n") or body[-1][1].startswith(b"\\"):
        return None
    sections = (item for item in scanner.scan(_text_of(body)) if isinstance(item, Section))
    if any(section.hunks and section.end == len(body) for section in sections):
        return UnreadForm(body[-1][0], "This mail ends in the middle of a hunk's line", _ADVICE)
    return None


def _binary_only(bodies: list[tuple[Part, list[_Line]]]) -> UnreadForm | None:
    """Recognise a mail whose patch, if it has one, is compressed or in UTF-16."""
    binary = (
        part
        for part, body in bodies
        if part.content_type.may_be_patch and any(b"\0" in line for _, line in body)
    )
    part = next(binary, None)
    if not part or any(
        commits.starts_file(from_bytes(line)) for _, body in bodies for _, line in body
    ):
        return None
    cause = "This mail decodes to binary data and no patch"
    return UnreadForm(part.lines.start, cause, "Save the attachment, unpack it and check that")
