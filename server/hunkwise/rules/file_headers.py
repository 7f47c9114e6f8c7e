"""The form of file headers and of binary data."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.tool import Tool
from hunkwise.rules.context import TOOL_REFUSES
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.syntax import binary_patch, boundaries
from hunkwise.syntax.document import Document
from hunkwise.syntax.git_header import HeaderFault, header_faults
from hunkwise.syntax.model import Dialect, Section, Side, Style
from hunkwise.text import Text

MALFORMED_FILE_HEADER = Rule(
    "malformed-file-header",
    Severity.ERROR,
    "A file header that is incomplete or contradicts itself.",
    "git refuses most such headers. This is a warning where GNU patch takes the file all the "
    "same, and a note in a quilt series, which patch applies.",
    "diff --git a/n b/n\nnew file mode 100644\n--- /dev/null\n+++ b/n\n@@ -1 +1,2 @@\n a\n+b",
)
MALFORMED_BINARY = Rule(
    "malformed-binary-patch",
    Severity.ERROR,
    "`GIT binary patch` data that is cut short or damaged.",
    "Each block is decoded and inflated, and must have the size that it states.",
    f"diff --git a/b b/b\nindex {'1' * 40}..{'2' * 40}\nGIT binary patch\n"
    "literal 3\nJcmZQz0RR9100961\n",
)
RULES = (MALFORMED_FILE_HEADER, MALFORMED_BINARY)


def check(analysis: Analysis) -> Iterator[Finding]:
    document, text, tree = analysis.document, analysis.text, analysis.evidence.tree
    if document.is_hunk_edit:
        return
    tolerable = Severity.INFO if analysis.tool is Tool.PATCH else Severity.WARNING
    is_applied = bool(analysis.tool and tree and (analysis.applications or not tree.guessed))
    for changes in analysis.changesets:
        if changes.account:  # The wheels report all of this as false.
            continue
        for section in changes.changeset.sections:
            for line, message, fatal in _faults(text, section)[:1]:
                at_most = Severity.ERROR if fatal else tolerable
                yield MALFORMED_FILE_HEADER.at(text.line_span(line), message, at_most=at_most)
            if section.binary and section.dialect is Dialect.GIT:
                yield from _check_data(text, section)
            if is_applied:
                yield from _check_readable(document, section, analysis.tool)


def _faults(text: Text, section: Section) -> list[HeaderFault]:
    if section.dialect is Dialect.GIT:
        return header_faults(text, section)
    if section.dialect is not Dialect.CLASSIC or not section.hunks:
        return []
    first, lines = section.hunks[0], range(section.start, section.header_end)
    names = next((line for line in lines if boundaries.is_name_pair(text, line)), None)
    if first.style is not Style.UNIFIED or names is None:
        return []
    if names + 2 < first.line:
        return [HeaderFault(names + 2, "This line separates the header from its hunks; remove it")]
    sound = [hunk for hunk in section.hunks if not hunk.fault]
    for line, side in enumerate(Side, names):
        lengths = (hunk.old_length if side is Side.OLD else hunk.new_length for hunk in sound)
        if not section.side_path(side) and any(lengths):
            message = f"The header says that there is no {side} file, but a hunk has {side} lines"
            return [HeaderFault(line, message, fatal=True)]
    return []


def _check_data(text: Text, section: Section) -> Iterator[Finding]:
    try:
        for block in binary_patch.read_blocks(text, section) or ():
            block.check()
    except binary_patch.DamagedData as error:
        message = f"git refuses this binary data: {error}"
        yield MALFORMED_BINARY.at(text.line_span(error.line), message)


def _check_readable(document: Document, section: Section, tool: Tool) -> Iterator[Finding]:
    """Report the hunks that the tool would not find the file for."""
    text, span = document.text, document.text.line_span(section.start)
    if not section.hunks:
        return
    is_named = section.dialect is Dialect.GIT or any(
        boundaries.is_name_pair(text, line) for line in range(section.start, section.header_end)
    )
    is_unified = section.hunks[0].style is Style.UNIFIED
    if section.hunks[0].style is Style.COMBINED:
        yield TOOL_REFUSES.at(span, "This is the diff of a merge, which no tool applies")
    elif not section.path or (is_unified and not is_named and tool.is_git):
        message = f"These hunks have no --- and +++ lines, so {tool} finds no file for them"
        yield MALFORMED_FILE_HEADER.at(span, message, at_most=Severity.WARNING)
    elif not section.start and document.encoding.bom and document.encoding.codec == "utf-8":
        message = f"The byte order mark hides this line from {tool}; save the patch without it"
        yield TOOL_REFUSES.at(span, message)
