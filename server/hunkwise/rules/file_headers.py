"""The form of file headers and of binary data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import attrgetter

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.targets import has_lone_name
from hunkwise.changes.apply.tool import Tool
from hunkwise.changes.memo import Topic
from hunkwise.rules.context import TOOL_REFUSES
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.syntax import binary_patch, boundaries, paths
from hunkwise.syntax.blob_ids import IndexLine, index_line
from hunkwise.syntax.document import Document
from hunkwise.syntax.git_header import (
    HeaderFault,
    Refuser,
    header_faults,
    is_line_log_habit,
    separator_fault,
)
from hunkwise.syntax.model import Dialect, Section, Side, Status, Style
from hunkwise.text import Text

MALFORMED_FILE_HEADER = Rule(
    "malformed-file-header",
    Severity.ERROR,
    "A file header that is incomplete or contradicts itself.",
    "git refuses most such headers. This is a warning where GNU patch takes the file all the "
    "same, and a note where the tool that applies the patch is known to take it.",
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
    tolerated = Refuser.GIT if analysis.tool is Tool.PATCH else Refuser.NOBODY
    is_applied = bool(analysis.tool and tree and (analysis.applications or not tree.guessed))
    sound = analysis.memo[Topic.SOUND_HEADERS]
    for changes in analysis.changesets:
        if changes.account:  # The wheels report all of this as false.
            continue
        for section in changes.changeset.sections:
            faults = [] if section.revision in sound else _faults(text, section)
            if not faults:
                sound[section.revision] = True
            elif is_applied or not all(
                fault.of_two_folders or is_line_log_habit(text, changes.changeset, section, fault)
                for fault in faults
            ):
                line, message, refuser, _ = max(faults, key=attrgetter("refuser"))
                at_most = Severity.WARNING if refuser > tolerated else Severity.INFO
                at_most = Severity.ERROR if refuser is Refuser.GIT_AND_PATCH else at_most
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
        return [separator_fault(text, line) for line in range(names + 2, first.line)]
    sound = [hunk for hunk in section.hunks if not hunk.fault]
    for line, side, status in (
        (names, Side.OLD, Status.ADDED),
        (names + 1, Side.NEW, Status.REMOVED),
    ):
        lengths = (hunk.old_length if side is Side.OLD else hunk.new_length for hunk in sound)
        if section.status is status and any(lengths):
            message = f"The header says that there is no {side} file, but a hunk has {side} lines"
            return [HeaderFault(line, message, Refuser.GIT_AND_PATCH)]
    return []


def _check_data(text: Text, section: Section) -> Iterator[Finding]:
    try:
        for block in binary_patch.read_blocks(text, section) or ():
            block.check()
    except binary_patch.DamagedData as error:
        message = f"git refuses this binary data: {error}"
        yield MALFORMED_BINARY.at(text.line_span(error.line), message)


def _check_readable(document: Document, section: Section, tool: Tool) -> Iterator[Finding]:
    """Report a section that the tool would find no file for."""
    text, span = document.text, document.text.line_span(section.start)
    style = section.hunks[0].style if section.hunks else None
    is_named = section.dialect is Dialect.GIT or any(
        boundaries.is_name_pair(text, line) for line in range(section.start, section.header_end)
    )
    if style is Style.COMBINED:
        yield TOOL_REFUSES.at(span, "This is the diff of a merge, which no tool applies")
    elif (style and not section.path) or (style is Style.UNIFIED and not is_named and tool.is_git):
        message = f"These hunks have no --- and +++ lines, so {tool} finds no file for them"
        if has_lone_name(text, section):
            message = "These hunks have only one of the --- and +++ lines; add the other"
        yield MALFORMED_FILE_HEADER.at(span, message, at_most=Severity.WARNING)
    elif not section.start and document.encoding.bom and document.encoding.codec == "utf-8":
        message = f"The byte order mark hides this line from {tool}; save the patch without it"
        yield TOOL_REFUSES.at(span, message)
    elif (
        tool is Tool.PATCH and (ids := index_line(text, section)) and _has_false_zeros(section, ids)
    ):
        message = "patch takes a blob id of zeros to mean that there is no file; remove this line"
        yield TOOL_REFUSES.at(text.line_span(ids.line), message)
    elif fault := _misread_name(text, section, tool):
        yield TOOL_REFUSES.at(text.line_span(fault.line), fault.message)


def _has_false_zeros(section: Section, ids: IndexLine) -> bool:
    return any(section.side_path(side) and not ids.side(side).strip("0") for side in Side)


def _misread_name(text: Text, section: Section, tool: Tool) -> HeaderFault | None:
    """Find a name that the tool ends at another place than its writer meant."""
    lines = range(section.start, section.header_end)
    named = [line for line in lines if text.content(line).startswith(("--- ", "+++ "))]
    for line in named or (lines[:1] if section.dialect is Dialect.GIT else ()):
        raw = text.lines[line]
        names = (
            [paths.read_stamped_name(raw[4:])[0]] if named else [section.old_name, section.new_name]
        )
        unquoted = re.sub(r'"(?:\\.|[^"\\])*"', "", raw)
        is_cut = "\t" not in raw and any(
            name and " " in name and name in unquoted for name in names
        )
        if tool is Tool.PATCH and (is_cut or raw.endswith('" ')):
            message = "patch ends a name at a space, unless it is quoted or a tab follows it"
            return HeaderFault(line, message)
        if tool.is_git and section.dialect is Dialect.GIT:
            has_cr = not named and tool is Tool.GIT_APPLY and not section.status.has_source
            if raw.endswith((" ", "\r") if has_cr else " "):
                return HeaderFault(
                    line, "git takes the space or CR at the end for part of the name"
                )
    return None
