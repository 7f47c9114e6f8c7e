"""A review as replies to the mails of a series, in the form that `git send-email` reads."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from textwrap import fill

from hunkwise.changes.model import Verdict
from hunkwise.ide.export.mail_header import ReplyHeader, reply_header
from hunkwise.ide.export.prose import as_written
from hunkwise.ide.export.submission import (
    Decision,
    Export,
    File,
    Submission,
    place_of,
    reservations,
    verdict_of,
)
from hunkwise.ide.overview import name_of
from hunkwise.ide.review.fingerprints import line_ranges
from hunkwise.ide.review.review import Placed
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Commit
from hunkwise.wording import clip, escape_unprintable, quoted

_LINES_BEFORE = 6
_LONGEST_QUOTE = 500
_SNIP = "[...]"


def as_mail(submission: Submission) -> Export:
    """Reply to each patch, and to any other mail that has notes. The first has the message."""
    review = submission.review
    document = review.analysis.document
    scopes = line_ranges(document)
    homes = [entry.line for entry in review.entries] + [placed.home for placed in review.notes]
    starts = [scope.start for scope in scopes]
    answered = [scopes[at] for at in sorted({bisect(starts, line) - 1 for line in homes or [0]})]
    files, headers = [], []
    for number, lines in enumerate(answered, 1):
        changeset = document.locate(lines.stop - 1).changeset
        commit = changeset.heading if changeset and isinstance(changeset.heading, Commit) else None
        upgrade = review.analysis.changes_in(changeset).upgrade if changeset else None
        subject = commit.subject if commit else str(upgrade or submission.name)
        headers.append(reply_header(document.text, commit, subject, submission.reviewer))
        blocks = [as_written(submission.message) * (number == 1), *_body(submission, lines)]
        body = "\n\n".join(filter(None, blocks)) or "No comments on this patch."
        files.append(File(_file_name(number, subject), f"{headers[-1].text}\n{body}\n"))
    # git would put a reply with no thread of its own into the thread of the one before.
    is_mixed = len({header.is_threaded for header in headers}) > 1
    command = f"git send-email {'--no-thread ' * is_mixed}FOLDER"
    return Export(files, command, list(_advice(submission, headers)))


def _file_name(number: int, subject: str) -> str:
    words = re.findall("[A-Za-z0-9]+", re.sub(r"^\[[^]]*\]", "", subject))
    return f"{number:04}-{'-'.join(['Re', *words])[:52].rstrip('-')}.txt"


def _advice(submission: Submission, headers: list[ReplyHeader]) -> Iterator[str]:
    if not all(header.has_recipient for header in headers):
        yield "Add --to ADDRESS, since the diff names no author to reply to."
    if unusable := list(dict.fromkeys(each for header in headers for each in header.unusable)):
        others = f" and {len(unusable) - 1:,} more" if unusable[1:] else ""
        yield f"Left out, as no usable address: {quoted(unusable[0])}{others}."
    if submission.decision is Decision.APPROVE and not submission.reviewer:
        yield "Add your Reviewed-by line, since git has no user.name or user.email."


def _body(submission: Submission, lines: range) -> Iterator[str]:
    review = submission.review
    document = review.analysis.document
    notes = [placed for placed in review.notes if placed.home in lines]
    yield from _on_their_lines(document, notes)
    for placed in notes:
        if placed.first is None:
            where = ", ".join(filter(None, [placed.path, place_of(document, placed)]))
            yield f"About {escape_unprintable(where)}:\n{_quote(placed.note.line_text)}"
            yield as_written(placed.note.text)
    entries = [entry for entry in review.entries if entry.line in lines]
    facts = [
        f"{name_of(entry.change)} is contradicted"
        for entry in entries
        if verdict_of(review, entry) is Verdict.CONTRADICTED
    ]
    facts += [signal.message for signal in review.analysis.signals if signal.span.line in lines]
    if facts:
        yield "\n".join(["Hunkwise reports:", *(f"- {escape_unprintable(f)}" for f in facts)])
    # Tools apply a trailer under a cover letter to every patch, without its reservations.
    if entries or not review.entries:
        yield from _decision(submission, lines)


def _decision(submission: Submission, lines: range) -> Iterator[str]:
    if submission.decision is Decision.REQUEST_CHANGES:
        is_series = len(submission.review.analysis.parts) > 1
        yield f"I request changes to this {'series' if is_series else 'patch'}."
    elif submission.decision is Decision.APPROVE:
        if passed := reservations(submission, lines):
            yield fill(f"Approved, but {passed}.", 72)
        if submission.reviewer:
            yield f"Reviewed-by: {submission.reviewer}"
        else:
            yield "The reviewer is unknown, so this approval has no Reviewed-by line."


def _on_their_lines(document: Document, notes: list[Placed]) -> Iterator[str]:
    """Quote each note's lines under their file and hunk header, and answer below them."""
    spans = [(p.first, p.last, p) for p in notes if p.first is not None and p.last is not None]
    done = -1
    for first, last, placed in spans:
        lines = [line for line in _lead_in(document, first) if line > done]
        lines += range(first, last + 1)
        quote, previous = [], done if done >= 0 else lines[0] - 1
        for line in lines:
            is_new_file = (section := document.locate(line).section) and line == section.start
            quote += [_SNIP] * (line != previous + 1 and not is_new_file)
            quote.append(_quote(document.text.content(line)))
            previous = line
        done = max(done, last)
        yield "\n".join(quote)
        span = f"On {escape_unprintable(place_of(document, placed))}:\n" * (last > first)
        yield span + as_written(placed.note.text)


def _lead_in(document: Document, first: int) -> list[int]:
    """List the lines that a reader needs to place the one at `first`."""
    changeset, section, hunk, _ = document.locate(first)
    if not section:
        top = changeset.heading.end if changeset and changeset.heading else 0
        start = first
        while start > max(top, first - _LINES_BEFORE) and document.text.content(start - 1):
            start -= 1
        return list(range(start, first))
    header = range(section.start, min(first, section.header_end))
    if not hunk:
        return list(header)
    near = range(max(hunk.line + 1, first - _LINES_BEFORE), first)
    return [*header, *[hunk.line] * (hunk.line < first), *near]


def _quote(line: str) -> str:
    shown = "\t".join(map(escape_unprintable, clip(line, _LONGEST_QUOTE).split("\t")))
    return f"> {shown}" if shown else ">"
