"""Text around the sections, or their encoding, at which `patch` or `git am` stops."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.tool import Tool
from hunkwise.lazy import regex
from hunkwise.rules.context import TOOL_REFUSES
from hunkwise.rules.model import Finding
from hunkwise.syntax.document import Document

_INDENTED_HUNK = regex(r"[ \t]+@@ -\d")
_INDENTED_NAME = regex(r"[ \t]+(?:\+\+\+|---|diff --git) \S")


def check(analysis: Analysis) -> Iterator[Finding]:
    tree, document = analysis.evidence.tree, analysis.parsed
    if not tree or not analysis.applications:
        return
    if analysis.tool is Tool.PATCH:
        yield from _encoded(document)
        yield from _indented(document)
    elif analysis.tool is Tool.GIT_AM and not tree.guessed:
        yield from _mailbox(document)


def _encoded(document: Document) -> Iterator[Finding]:
    """Mail whose message alone needs decoding does patch no harm."""
    lines = (line for line in document.encoded_lines if document.locate(line).section)
    if (line := next(lines, None)) is not None:
        message = "This line is encoded for mail, and patch does not decode it; use git mailinfo"
        yield TOOL_REFUSES.at(document.text.line_span(line), f"{message} to get the plain patch")


def _indented(document: Document) -> Iterator[Finding]:
    """Find a diff that a description only shows, and that patch applies like any other."""
    text = document.text
    starts = [0, *(section.end for section in document.sections)]
    ends = [*(section.start for section in document.sections), len(text)]
    for start, end in zip(starts, ends, strict=True):
        for line in range(start + 1, end):
            if _INDENTED_HUNK.match(text.lines[line]) and _INDENTED_NAME.match(
                text.lines[line - 1]
            ):
                message = 'patch tries to apply this indented diff too; start its lines with "> "'
                yield TOOL_REFUSES.at(text.line_span(line), message)


def _mailbox(document: Document) -> Iterator[Finding]:
    text = document.text
    if document.encoding.bom and document.encoding.codec == "utf-8":
        message = "The byte order mark hides this line from git am; save the mail without it"
        yield TOOL_REFUSES.at(text.line_span(0), message)
    for changeset in document.changesets:
        if not changeset.sections:
            message = "git am stops at this mail, which has no patch; pass it --empty=drop"
            yield TOOL_REFUSES.at(text.line_span(changeset.start), message)
