"""Applies fixes until none is left."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.engine import find_all
from hunkwise.rules.model import Finding
from hunkwise.settings import Settings
from hunkwise.syntax.document import Document
from hunkwise.text import Edit

_MOST_PASSES = 10


def fix_all(
    analysis: Analysis,
    settings: Settings,
    *,
    unsafe: bool = False,
    tell: Callable[[str], None] | None = None,
    analyse: Callable[[Document], Analysis] | None = None,
) -> tuple[Analysis, int]:
    """The fixed document, and how many findings were fixed. One fix may uncover another.

    `analyse` finds the evidence again for a diff that could not be read until it was fixed.
    """
    total = 0
    for _ in range(_MOST_PASSES):
        edits, fixed = compatible_edits(find_all(analysis, settings), unsafe=unsafe, tell=tell)
        text = analysis.text.edited(edits) if edits else analysis.text
        if text.lines == analysis.text.lines:
            break
        total += fixed
        document = analysis.document.with_text(text)
        if analyse and analysis.document.unread:
            analysis = analyse(document)
        else:
            analysis = Analysis(document, analysis.evidence)
    return analysis, total


def with_working_fix(finding: Finding) -> Finding:
    """The finding, without its fix if that turns out to have no edits."""
    return finding._replace(fix=None) if finding.fix and not finding.fix.edits() else finding


def compatible_edits(
    findings: Iterable[Finding], *, unsafe: bool, tell: Callable[[str], None] | None = None
) -> tuple[list[Edit], int]:
    """The edits of fixes that touch different lines, safe ones first, and how many they fix."""
    fixes = [finding.fix for finding in findings if finding.fix and (finding.fix.safe or unsafe)]
    edits: list[Edit] = []
    touched: set[int] = set()
    taken: set[int] = set()
    fixed = 0
    for fix in sorted(fixes, key=lambda fix: not fix.safe):
        if id(fix) not in taken:  # The hunks of one file share their recount.
            fresh = fix.edits()
            lines = {
                line
                for span, _ in fresh
                for line in range(
                    span.line, max(span.line + 1, span.end_line + bool(span.end_column))
                )
            }
            if not fresh or not touched.isdisjoint(lines):
                continue
            edits += fresh
            touched |= lines
            taken.add(id(fix))
            if tell and fix.report:
                tell(fix.report)
        fixed += 1
    return edits, fixed
