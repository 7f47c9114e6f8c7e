"""Commit headers: format-patch mails, `git log` and Mercurial changesets."""

import re

from hunkwise.lazy import regex
from hunkwise.syntax import unified
from hunkwise.syntax.model import Commit, Dialect, Hunk, Section, Style
from hunkwise.text import BLANK, Text

_MAIL = regex(r"From (\S+) +\w{3} \w{3} [ \d]\d ")
_MAIL_FIELD = regex(r"[A-Za-z][\w-]*:|[ \t]")
_LOG = regex(r"\0?commit (?:[-<>=+] )?([0-9a-f]{7,64})\b|changeset: +\d+:([0-9a-f]{12,40})$")
_FIRST_LOG_FIELD = regex(r"(?:Author|Merge|Reflog|gpg|user|tag|branch|parent):|tree |log size \d")
_FILE_START = r"diff -|Index: |--- \S"
_PATCH_START = regex(rf"{_FILE_START}|---\s*$")
_BOUNDARY = regex(r'boundary=(?:"([^"\n]+)|([^;"\s]+))', re.IGNORECASE)
_FOOTER = regex(r"-- \n|--\n-- ?$|-[-=_]{9,}\n")
_LONGEST_HEADER = 200
_MOST_DELIMITERS = 100


def read_commit(text: Text, start: int) -> Commit | None:
    """Read a commit's header fields. The cursor continues at its `end`, before the message."""
    opener = text.content(start)
    if mail := read_mail(text, start):
        return mail
    if (log := _LOG.match(opener)) and _FIRST_LOG_FIELD.match(text.content(start + 1)):
        return _read_log(text, start, log[1] or log[2])
    if opener == "# HG changeset patch":
        return _read_hg_export(text, start)
    return None


def subject_line(text: Text, commit: Commit) -> int:
    """Find the line on which a commit's subject starts, or else give its first."""
    if text.content(commit.start) == "# HG changeset patch":
        return commit.end
    for line in range(commit.start, commit.end):
        if text.content(line).lower().startswith(("subject:", "summary:")):
            return line
    is_below = commit.history and text.content(commit.end - 1).strip() == commit.subject
    return commit.end - 1 if is_below else commit.start


def patch_start(text: Text, start: int, end: int) -> int | None:
    """Find the line of a mail's body at which `git am` ends the message and starts the patch."""
    lines = (line for line in range(start, end) if text.marks[line] in "-dI")
    return next((line for line in lines if _PATCH_START.match(text.lines[line])), None)


def starts_file(content: str) -> bool:
    return bool(re.match(_FILE_START, content))


def sections_of_mail(text: Text, mail: Commit, sections: list[Section]) -> list[Section]:
    """Leave out the hunks that a mail's message quotes, and the footers that follow its patch."""
    headless = (Dialect.BARE, Dialect.PACKAGE)
    if sections and sections[0].dialect in headless:
        start = patch_start(text, mail.end, sections[-1].start + 1) or 0
        sections = [s for s in sections if s.start >= start or s.dialect not in headless]
    above = "\n".join(text.lines[mail.start : sections[0].start]) if sections else ""
    delimiters = tuple(dict.fromkeys(delimiters_in(above)))[:_MOST_DELIMITERS]
    return [_without_footer(text, section, delimiters) for section in sections]


def delimiters_in(header: str) -> list[str]:
    """List how the lines start that separate the parts which a header announces."""
    return [f"--{quoted or bare}" for quoted, bare in _BOUNDARY.findall(header)]


def _without_footer(text: Text, section: Section, delimiters: tuple[str, ...]) -> Section:
    if not section.hunks:
        return section
    last = section.hunks[-1]
    hunk = _within_part(text, last, delimiters) if delimiters else last
    if (counted := unified.as_counted(text, hunk)) and counted.added == hunk.added:
        after = f"{text.content(counted.end)}\n{text.content(counted.end + 1)}"
        hunk = counted if _FOOTER.match(after) else hunk
    if hunk is last:
        return section
    hunks = (*section.hunks[:-1], hunk)
    return section._replace(hunks=hunks, end=hunk.end, revision=-section.revision)


def _within_part(text: Text, hunk: Hunk, delimiters: tuple[str, ...]) -> Hunk:
    """Read a hunk again if it has taken a MIME boundary for a removed line."""
    lines = range(hunk.body, hunk.end) if hunk.numbered and hunk.style is Style.UNIFIED else ()
    end = next((line for line in lines if text.lines[line].startswith(delimiters)), None)
    if end is None:
        return hunk
    alone = unified.read_hunk(Text([*text.lines[hunk.line : end], ""]), 0)
    return alone._replace(line=hunk.line, end=hunk.line + alone.end)


def read_mail(text: Text, start: int) -> Commit | None:
    """Read a mail's header. Only at the top of a text can it do without a `From ` line."""
    envelope = _MAIL.match(text.content(start))
    if not envelope and (start or text.mark(0) in " \t"):
        return None
    first = start + bool(envelope)
    end = header_end(text, first)
    names, subject, name = set(), [], ""
    for content in map(text.content, range(first, end)):
        if content[0] not in " \t":
            name, _, content = content.partition(":")
            names.add(name := name.lower())
        if name == "subject":
            subject.append(content.strip())
    if not envelope and not {"from", "subject"} <= names:
        return None
    identifier = envelope[1] if envelope else ""
    return Commit(start, end, identifier, _decoded(" ".join(subject)), history=False)


def header_end(text: Text, line: int) -> int:
    """Find the end of the header fields that start at `line`. quilt's `Index:` is not one."""
    while _MAIL_FIELD.match(content := text.content(line)) and not content.startswith("Index: "):
        line += 1
    return line


def _decoded(subject: str) -> str:
    if "=?" not in subject:
        return subject
    from email.errors import MessageError
    from email.header import decode_header, make_header

    try:
        return str(make_header(decode_header(subject[:1000])))
    except (MessageError, LookupError, ValueError):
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
        ("tree ", "parent ", "author ", "committer ", "log size ", "Reflog message: ")
    )


def _read_hg_export(text: Text, start: int) -> Commit:
    end, identifier = start + 1, ""
    while (content := text.content(end)).startswith("# "):
        if content.startswith("# Node ID "):
            identifier = content.removeprefix("# Node ID ")
        end += 1
    return Commit(start, end, identifier, text.content(end), history=False)
