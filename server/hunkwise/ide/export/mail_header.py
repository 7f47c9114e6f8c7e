"""The header of a reply. What it takes from the mail is parsed and written anew."""

from __future__ import annotations

from email.errors import HeaderParseError
from email.header import Header, decode_header, make_header
from email.utils import formataddr, getaddresses
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import mime
from hunkwise.syntax.model import Commit
from hunkwise.text import Text
from hunkwise.wording import clip, escape_unprintable

_ADDRESS = regex(
    r"[A-Za-z0-9_][A-Za-z0-9_.+='~/-]{0,99}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63})+"
)
"""Nothing that sendmail could take for an option, a file or a command."""
_UNSAFE_NAME = regex(r'=\?|["\\<>@]')
_MESSAGE_ID = regex(r"<[!-;=?-~]{1,250}>")
_REPLY = regex(r"(?i)^(?:re: *)+")
_NEEDS_ENCODING = regex(r"[^ -~]|=\?|\*\*\* SUBJECT HERE")
"""git send-email takes the last for an unfinished cover letter, even in the reply to one."""
_LONGEST_NAME = 60
_LONGEST_SUBJECT = 400
"""In bytes. git unfolds each field, and a line of mail holds 998."""
_LONGEST_REFERENCES = 900


class ReplyHeader(NamedTuple):
    text: str
    is_threaded: bool
    has_recipient: bool
    unusable: list[str]
    """The addresses that were left out."""


def reply_header(text: Text, heading: Commit | None, subject: str, reviewer: str) -> ReplyHeader:
    values: dict[str, list[str]] = {}
    for field, _ in mime.fields(text, range(heading.start, heading.end)) if heading else ():
        name, _, value = field.partition(":")
        values.setdefault(name.lower(), []).append(value.strip())
    authors = values.get("reply-to") or values.get("from") or values.get("author") or []
    to, unusable = _mailboxes(authors)
    cc, also_unusable = _mailboxes([*values.get("to", []), *values.get("cc", [])])
    own, _ = _mailboxes([reviewer])
    identifier = _ids(values.get("message-id"))[:1]
    earlier = _ids(values.get("references")) or _ids(values.get("in-reply-to"))[:1]
    fields = {
        "To": ",\n ".join(to.values()),
        "Cc": ",\n ".join(box for key, box in cc.items() if key not in to and key not in own),
        "Subject": _subject(subject),
        "In-Reply-To": "".join(identifier),
        "References": _references([*earlier, *identifier]) if identifier else "",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
    }
    lines = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    return ReplyHeader(lines, bool(identifier), bool(to), unusable + also_unusable)


def _mailboxes(values: list[str]) -> tuple[dict[str, str], list[str]]:
    """Give the usable ones by their address in lower case, and the rest as they were."""
    usable: dict[str, str] = {}
    unusable = []
    for value in filter(None, values):
        try:
            pairs = getaddresses([value])
        except RecursionError:  # Comments within comments.
            pairs = [("", "")]
        for name, address in pairs:
            if _ADDRESS.fullmatch(address):
                usable.setdefault(address.lower(), formataddr((_name(name), address)))
            elif address or "@" in value:
                unusable.append(address or value)
    return usable, unusable


def _name(name: str) -> str:
    """Empty unless it is harmless once decoded, since git send-email decodes it."""
    try:
        name = str(make_header(decode_header(name)))
    except (HeaderParseError, LookupError, ValueError):
        return ""
    is_safe = name.isprintable() and not _UNSAFE_NAME.search(name)
    return name if is_safe and len(name) <= _LONGEST_NAME else ""


def _ids(values: list[str] | None) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(values or ()))


def _references(ids: list[str]) -> str:
    """Where there are too many, keep the thread's first and the latest."""
    ids = ids[:1] + ids[1:][-20:]
    while len(" ".join(ids)) > _LONGEST_REFERENCES:
        del ids[1]
    return "\n ".join(ids)


def _subject(subject: str) -> str:
    words = escape_unprintable(" ".join(_REPLY.sub("", subject).split())) or "(no subject)"
    words = clip(words, _LONGEST_SUBJECT)
    while len(words.encode()) > _LONGEST_SUBJECT:
        words = clip(words, len(words) - 1)
    if not _NEEDS_ENCODING.search(words):
        return f"Re: {words}"
    return "Re: " + Header(words, "utf-8", header_name="Subject: Re").encode()
