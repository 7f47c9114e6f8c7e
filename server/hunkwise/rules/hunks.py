"""The form of hunks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.tool import Tool
from hunkwise.changes.model import Related
from hunkwise.rules import hunk_damage, hunk_edit
from hunkwise.rules.hunk_damage import EMPTY_HUNK, HUNK_COUNT, MALFORMED_HEADER, MISSING_PREFIX
from hunkwise.rules.model import Finding, Fix, Rule, Severity, replacing
from hunkwise.syntax import boundaries, headers, miscounts, unified
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import leading_context, trailing_context
from hunkwise.syntax.model import Dialect, Hunk, Section, Side, Style
from hunkwise.text import BLANK, Edit, Span, Text

HUNK_ORDER = Rule(
    "hunk-order",
    Severity.WARNING,
    "A hunk that starts before the previous one ends.",
    "The hunks of a file ascend and do not overlap. patch refuses others; git may accept them.",
    "@@ -9 +9 @@\n-a\n+b\n@@ -2 +2 @@\n-c\n+d",
)
IGNORED_LINES = Rule(
    "ignored-lines",
    Severity.WARNING,
    "Lines in or after a file's hunks that git does not take as part of them.",
    "git skips changed lines that follow a complete hunk, and gives up on a hunk that an empty "
    "or stray line keeps from its file. This is a note where the tree shows that the lines are "
    "prose.",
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
        yield from hunk_edit.check(analysis)
        return
    yield from _bare_returns(document)
    for section, parsed in zip(document.sections, analysis.parsed.sections, strict=True):
        is_damaged = False
        previous = None
        for hunk in section.hunks:
            if hunk.fault or hunk.strays or not (hunk.added or hunk.removed):
                is_damaged = True
            if previous and (
                previous.end != hunk.line
                or hunk.old_start < previous.old_start + previous.old_count
            ):
                yield from _between(analysis, section, previous, hunk)
            previous = hunk
        if is_damaged or (analysis.applications and hunk_damage.has_no_break_space(text, section)):
            yield from hunk_damage.check(analysis, section)
        if section.end < parsed.end:
            yield _prose(text.block_span(section.end, parsed.end))
        elif previous and section.dialect is not Dialect.PACKAGE:
            yield from _after(analysis, section, previous)


def _prose(span: Span) -> Finding:
    message = "git skips this, since the hunk above has all the lines that its header counts"
    return IGNORED_LINES.at(span, message, at_most=Severity.INFO)


def _lost_space(text: Text, line: int) -> Finding:
    fix = replacing("Restore the space", Span.at(line), " ")
    return MISSING_PREFIX.at(text.line_span(line), hunk_damage.LOST_PREFIX[" "], fix=fix)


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


def _between(analysis: Analysis, section: Section, previous: Hunk, hunk: Hunk) -> Iterator[Finding]:
    text = analysis.text
    is_patch = section.dialect is not Dialect.PACKAGE and hunk.style is Style.UNIFIED
    if previous.end != hunk.line and is_patch and not previous.fault:
        span = text.block_span(previous.end, hunk.line)
        blank = not text.marks[previous.end : hunk.line].strip(BLANK)
        edits = [Edit(text.whole_lines(previous.end, hunk.line), "")]
        harm = "patch skips that hunk" if analysis.tool is Tool.PATCH else "git refuses the patch"
        message = f"This separates the next hunk from its file, so {harm}; remove it"
        fix = Fix("Remove the empty lines", lambda: edits) if blank else None
        yield IGNORED_LINES.at(span, message, fix=fix)
    previous_end = previous.first(Side.OLD) + min(previous.old_length, previous.old_count)
    if analysis.tool is Tool.PATCH:  # It lets two hunks share their context.
        previous_end -= trailing_context(text, previous) + leading_context(text, hunk)
    if previous.numbered and hunk.numbered and hunk.first(Side.OLD) < previous_end:
        backwards = hunk.old_start < previous.old_start
        relation = "comes before" if backwards else "overlaps"
        yield HUNK_ORDER.at(
            headers.ranges_span(text, hunk),
            f"Hunk starts at old line {hunk.old_start:,}, so it {relation} the previous one, "
            f"which covers lines {previous.old_start:,} to {previous_end:,}",
            related=(Related(headers.ranges_span(text, previous), "The previous hunk"),),
        )


def _after(analysis: Analysis, section: Section, last: Hunk) -> Iterator[Finding]:
    text, line = analysis.text, section.end
    if last.style is not Style.UNIFIED or last.fault:
        return
    if line == len(text) and text.marks[-1] != "\\":
        span = Span.at(line - 1, len(text.content(line - 1)))
        fix = replacing("Add the newline", span, text.line_end(last.line), safe=False)
        message = "The patch ends without a newline; git calls it corrupt"
        yield MISSING_NEWLINE.at(text.line_span(line - 1), message, fix=fix)
    elif text.marks[line - 1 : line + 1] == "+-" and not (
        text.content(line).startswith("--")
        or boundaries.is_signature(text, line)
        or unified.is_marked_commit(text, line)
    ):
        if section.start in analysis.applications and miscounts.is_list(text, line, line + 1):
            yield _prose(text.line_span(line))
            return
        message = "This follows a complete hunk, so git and patch skip it; add it to the counts"
        related = (Related(headers.ranges_span(text, last), "The hunk's counts"),)
        yield IGNORED_LINES.at(text.line_span(line), message, related=related)
