"""The form of hunks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Related
from hunkwise.rules.model import Finding, Fix, Rule, Severity, replacing
from hunkwise.syntax import boundaries, headers, unified
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Dialect, Fault, Hunk, Section, Side, Style
from hunkwise.text import BLANK, Edit, Span, Text
from hunkwise.wording import count, quoted

HUNK_COUNT = Rule(
    "hunk-count",
    Severity.ERROR,
    "A hunk header whose counts differ from its body.",
    "git calls such a patch corrupt, often at another line, or drops the lines past the count "
    "without a word. A `git add -p` buffer is exempt, since git recounts it.",
    "@@ -1,2 +1,2 @@\n-a\n+b\n+c\n d",
    "Safe: recount, and renumber the later hunks that the edit shifted.",
)
MALFORMED_HEADER = Rule(
    "malformed-hunk-header",
    Severity.ERROR,
    "A `@@` line that cannot be read, or changed lines with no `@@` line.",
    "A header has the form `@@ -START,COUNT +START,COUNT @@`.",
    "--- a/f\n+++ b/f\n@@ -1 +1\n-a\n+b",
    "Safe: rewrite the header, if both starts can be made out.",
)
HUNK_ORDER = Rule(
    "hunk-order",
    Severity.WARNING,
    "A hunk that starts before the previous one ends.",
    "The hunks of a file ascend and do not overlap. patch refuses others; git may accept them.",
    "@@ -9 +9 @@\n-a\n+b\n@@ -2 +2 @@\n-c\n+d",
)
MISSING_PREFIX = Rule(
    "missing-prefix",
    Severity.WARNING,
    "A line in a hunk that starts with none of space, `+` and `-`.",
    "Usually a context line has lost its leading space. GNU patch may accept that; git does "
    "not. An empty line is not reported, since both take it for context.",
    "@@ -1,2 +1,2 @@\n\tkept\n-a\n+b",
    "Safe: restore the space, if the header counts the line as context.",
)
EMPTY_HUNK = Rule(
    "empty-hunk",
    Severity.WARNING,
    "A hunk that changes nothing.",
    "git calls such a patch corrupt.",
    "@@ -1 +1 @@\n same",
)
IGNORED_LINES = Rule(
    "ignored-lines",
    Severity.WARNING,
    "Lines in or after a file's hunks that git does not take as part of them.",
    "git skips changed lines that follow a complete hunk, and gives up on a hunk that an empty "
    "or stray line keeps from its file.",
    "@@ -1 +1 @@\n-a\n+b\n-c",
    "Safe: remove empty lines between two hunks.",
)
MISSING_NEWLINE = Rule(
    "missing-final-newline",
    Severity.WARNING,
    "A patch that ends in the middle of a hunk's last line.",
    "git calls such a patch corrupt. A package diff never has a final newline, and is exempt.",
    fix="Unsafe, since the line may be cut short: add the newline.",
)
RULES = (
    *(HUNK_COUNT, MALFORMED_HEADER, HUNK_ORDER, MISSING_PREFIX),
    *(EMPTY_HUNK, IGNORED_LINES, MISSING_NEWLINE),
)


def check(analysis: Analysis) -> Iterator[Finding]:
    document, text = analysis.document, analysis.text
    if document.is_hunk_edit:
        return
    yield from _bare_returns(document)
    for section in document.sections:
        recount = None
        previous = None
        for hunk in section.hunks:
            if hunk.fault is Fault.COUNT:
                recount = recount or Fix("Recount", cache(partial(headers.recount, text, section)))
            if hunk.fault or hunk.strays or not (hunk.added or hunk.removed):
                yield from _damage(text, hunk, recount)
            if previous and (
                previous.end != hunk.line
                or hunk.old_start < previous.old_start + previous.old_count
            ):
                yield from _between(text, section, previous, hunk)
            previous = hunk
        if previous and section.dialect is not Dialect.PACKAGE:
            yield from _after(document, section, previous)


def _damage(text: Text, hunk: Hunk, recount: Fix | None) -> Iterator[Finding]:
    span = text.line_span(hunk.line)
    if hunk.fault is Fault.NO_HEADER:
        yield MALFORMED_HEADER.at(span, "These lines have no @@ header above them")
    elif hunk.fault is Fault.BROKEN_HEADER:
        edits = headers.fix_header(text, hunk)
        yield MALFORMED_HEADER.at(
            span,
            f"Hunk header {quoted(text.content(hunk.line))} cannot be read; its body needs "
            f"@@ -START,{hunk.old_length} +START,{hunk.new_length} @@",
            fix=Fix("Rewrite the header", lambda: edits) if edits else None,
        )
    elif hunk.strays:
        yield from _strays(text, hunk)
    elif hunk.fault is Fault.COUNT:
        yield HUNK_COUNT.at(
            headers.ranges_span(text, hunk), _count_message(text, hunk), fix=recount
        )
    else:
        yield EMPTY_HUNK.at(
            span, "This hunk adds and removes nothing; git refuses it, so remove it"
        )


def _count_message(text: Text, hunk: Hunk) -> str:
    if ranges := unified.combined_ranges(text.lines[hunk.line]):
        lengths = unified.combined_lengths(text, hunk.body, hunk.end, len(ranges) - 1)
        claimed, actual = (", ".join(map(str, row)) for row in ([n for _, n in ranges], lengths))
        return (
            f"Header counts {claimed} lines for the parents and result, but the body has {actual}"
        )
    if (hunk.old_count, hunk.new_count) == (hunk.old_length, hunk.new_length):
        return "The old and the new half of this hunk have different numbers of context lines"
    return (
        f"Header counts {hunk.old_count:,} old and {count(hunk.new_count, 'new line')}, but the "
        f"body has {hunk.old_length:,} old and {hunk.new_length:,} new; recount the hunk"
    )


def _strays(text: Text, hunk: Hunk) -> Iterator[Finding]:
    """Where the counts do not fit either, the line may have lost a `+` or `-`, or be foreign."""
    for line in (hunk.line + offset for offset in hunk.strays):
        span = text.line_span(line)
        if hunk.fault is None:
            yield _lost_space(text, line)
        else:
            message = "Line starts with none of space, + and -; give it its prefix, or remove it"
            related = (Related(text.line_span(hunk.line), "The header, which it does not fit"),)
            yield Finding(span, MISSING_PREFIX.name, Severity.ERROR, message, related)


def _lost_space(text: Text, line: int) -> Finding:
    message = "Context line has lost its leading space; git refuses the patch without it"
    fix = replacing("Restore the space", Span.at(line), " ")
    return MISSING_PREFIX.at(text.line_span(line), message, fix=fix)


def _bare_returns(document: Document) -> Iterator[Finding]:
    """git takes an empty line for context, but not one that has the CR of a CRLF file."""
    text = document.text
    for blank in re.finditer(BLANK, text.marks):
        if text.lines[line := blank.start()]:
            _, section, hunk, _ = document.locate(line)
            is_patch = section and section.dialect is not Dialect.PACKAGE
            if (
                is_patch
                and hunk
                and hunk.style is Style.UNIFIED
                and text.line_end(hunk.line) == "\n"
            ):
                yield _lost_space(text, line)


def _between(text: Text, section: Section, previous: Hunk, hunk: Hunk) -> Iterator[Finding]:
    is_patch = section.dialect is not Dialect.PACKAGE and hunk.style is Style.UNIFIED
    if previous.end != hunk.line and is_patch and not previous.fault:
        span = text.block_span(previous.end, hunk.line)
        blank = not text.marks[previous.end : hunk.line].strip(BLANK)
        edits = [Edit(text.whole_lines(previous.end, hunk.line), "")]
        message = "This separates the next hunk from its file, so git refuses the patch; remove it"
        fix = Fix("Remove the empty lines", lambda: edits) if blank else None
        yield IGNORED_LINES.at(span, message, fix=fix)
    previous_end = previous.first(Side.OLD) + min(previous.old_length, previous.old_count)
    if previous.numbered and hunk.numbered and hunk.first(Side.OLD) < previous_end:
        backwards = hunk.old_start < previous.old_start
        relation = "comes before" if backwards else "overlaps"
        yield HUNK_ORDER.at(
            headers.ranges_span(text, hunk),
            f"Hunk starts at old line {hunk.old_start:,}, so it {relation} the previous one, "
            f"which covers lines {previous.old_start:,} to {previous_end:,}",
            related=(Related(headers.ranges_span(text, previous), "The previous hunk"),),
        )


def _after(document: Document, section: Section, last: Hunk) -> Iterator[Finding]:
    text, line = document.text, section.end
    if last.style is not Style.UNIFIED or last.fault:
        return
    if line == len(text) and text.marks[-1] != "\\":
        span = Span.at(line - 1, len(text.content(line - 1)))
        fix = replacing("Add the newline", span, text.line_end(last.line), safe=False)
        message = "The patch ends without a newline; git calls it corrupt"
        yield MISSING_NEWLINE.at(text.line_span(line - 1), message, fix=fix)
    elif text.marks[line - 1 : line + 1] == "+-" and not (
        text.content(line).startswith("--") or boundaries.is_signature(text, line)
    ):
        message = "This follows a complete hunk, so git and patch skip it; add it to the counts"
        related = (Related(headers.ranges_span(text, last), "The hunk's counts"),)
        yield IGNORED_LINES.at(text.line_span(line), message, related=related)
