"""Commit headers: format-patch mails, `git log` and Mercurial changesets."""

from hunkwise.lazy import regex
from hunkwise.syntax.model import Commit
from hunkwise.text import BLANK, Text

_MAIL = regex(r"From (\S+) +\w{3} \w{3} [ \d]\d ")
_MAIL_FIELD = regex(r"[A-Za-z][\w-]*:|[ \t]")
_LOG = regex(r"commit ([0-9a-f]{7,64})\b|changeset: +\d+:([0-9a-f]{12,40})$")
_LOG_FIELDS = ("Author:", "Merge:", "tree ", "gpg:", "user:", "tag:", "branch:", "parent:")
_ONELINE = regex(r"([0-9a-f]{7,40}) (.+)")
_PATCH_START = regex(r"diff -|Index: |--- \S|---\s*$")
_LONGEST_HEADER = 200


def read_commit(text: Text, start: int) -> Commit | None:
    """Read a commit's header fields. The cursor continues at its `end`, before the message."""
    opener = text.content(start)
    if mail := _MAIL.match(opener):
        return _read_mail(text, start, mail[1])
    if (log := _LOG.match(opener)) and text.content(start + 1).startswith(_LOG_FIELDS):
        return _read_log(text, start, log[1] or log[2])
    if opener == "# HG changeset patch":
        return _read_hg_export(text, start)
    if (oneline := _ONELINE.match(opener)) and text.content(start + 1).startswith("diff --"):
        return Commit(start, start + 1, oneline[1], oneline[2], history=True)
    return None


def patch_start(text: Text, start: int, end: int) -> int | None:
    """Find the line of a mail's body at which `git am` ends the message and starts the patch."""
    lines = (line for line in range(start, end) if text.marks[line] in "-dI")
    return next((line for line in lines if _PATCH_START.match(text.lines[line])), None)


def _read_mail(text: Text, start: int, identifier: str) -> Commit:
    end = start + 1
    subject: list[str] = []
    in_subject = False
    while _MAIL_FIELD.match(content := text.content(end)):
        in_subject = content.startswith("Subject:") or (in_subject and content[0] in " \t")
        if in_subject:
            subject.append(content.removeprefix("Subject:").strip())
        end += 1
    return Commit(start, end, identifier, _decoded(" ".join(subject)), history=False)


def _decoded(subject: str) -> str:
    if "=?" not in subject:
        return subject
    from email.errors import HeaderParseError
    from email.header import decode_header, make_header

    try:
        return str(make_header(decode_header(subject[:1000])))
    except (HeaderParseError, LookupError, ValueError):
        return subject


def _read_log(text: Text, start: int, identifier: str) -> Commit:
    end, subject = start + 1, ""
    while end < start + _LONGEST_HEADER and _is_log_field(content := text.content(end)):
        if content.startswith("summary:"):
            subject = content.removeprefix("summary:").strip()
        end += 1
    if text.mark(end) == BLANK and text.content(end + 1).startswith("    "):
        subject, end = text.content(end + 1).strip(), end + 2
    return Commit(start, end, identifier, subject, history=True)


def _is_log_field(content: str) -> bool:
    return bool(_MAIL_FIELD.match(content)) or content.startswith(
        ("tree ", "parent ", "author ", "committer ")
    )


def _read_hg_export(text: Text, start: int) -> Commit:
    end, identifier = start + 1, ""
    while (content := text.content(end)).startswith("# "):
        if content.startswith("# Node ID "):
            identifier = content.removeprefix("# Node ID ")
        end += 1
    return Commit(start, end, identifier, text.content(end), history=False)
