"""Hunk lines against the files of a tree."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import Outcome, Placement
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Fix, Rule, Severity
from hunkwise.rules.refreshing import Refresher, move_report, move_title
from hunkwise.syntax import headers
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.text import Text
from hunkwise.wording import count, escape_unprintable

CONTEXT_MISMATCH = Rule(
    "context-mismatch",
    Severity.ERROR,
    "A line of a diff that the real files contradict.",
    "Against a tree, the hunk does not apply, and the first line that differs is marked. That is "
    "a warning where an editor only guessed the tree. Against the wheels, the line is forged. On "
    "a header, the position, path, move, copy, mode or binary claim is false, or the diff leaves "
    "out part of that file's change.",
    fix="Unsafe, since the change may no longer be right: refresh the context from the tree. "
    "It is offered only where the change merges; otherwise the message says why not.",
)
MISSING_TARGET = Rule(
    "missing-target",
    Severity.ERROR,
    "A patch for a file that the tree does not have.",
    "Every strip level is tried first. This is a warning where an editor only guessed the tree.",
)
HUNK_OFFSET = Rule(
    "hunk-offset",
    Severity.INFO,
    "A hunk that applies, at other lines than its header says.",
    "The file has changed above it.",
    fix="Unsafe, since the same lines may occur twice: renumber the hunk.",
)
ALREADY_APPLIED = Rule(
    "already-applied",
    Severity.INFO,
    "A hunk whose change the tree already has.",
    "Where other hunks of the file have yet to be applied, the patch fails as a whole, and this "
    "is a warning. Otherwise it is reported once for a file, and only against a stated root.",
)
RULES = (CONTEXT_MISMATCH, MISSING_TARGET, HUNK_OFFSET, ALREADY_APPLIED)


def check(analysis: Analysis) -> Iterator[Finding]:
    text, tree = analysis.text, analysis.evidence.tree
    for section in analysis.document.sections if tree else ():
        if application := analysis.applications.get(section.start):
            yield from _check_application(text, section, application, bool(tree and tree.guessed))


def _check_application(
    text: Text, section: Section, application: Application, guessed: bool
) -> Iterator[Finding]:
    span, name = text.line_span(section.start), escape_unprintable(application.path)
    at_most = Severity.WARNING if guessed else Severity.ERROR
    if application.unchecked and not guessed:
        yield NOT_CHECKED.at(
            span, f"{name} was not checked: {escape_unprintable(application.unchecked)}"
        )
    if application.missing:
        yield MISSING_TARGET.at(span, f"{name} is not in the tree", at_most=at_most)
    if application.conflict:
        yield CONTEXT_MISMATCH.at(span, application.conflict, at_most=at_most)
    if application.outcomes == {Outcome.APPLIED}:
        if not guessed:
            yield ALREADY_APPLIED.at(span, f"The change to {name} is already applied")
        return
    refresher = Refresher(text, section, application)
    for hunk in section.hunks:
        if not hunk.fault and (placement := application.placements.get(hunk.line)):
            yield from _check_hunk(text, hunk, placement, application, at_most, refresher)


def _check_hunk(
    text: Text,
    hunk: Hunk,
    placement: Placement,
    application: Application,
    at_most: Severity,
    refresher: Refresher,
) -> Iterator[Finding]:
    span, name = text.line_span(hunk.line), escape_unprintable(application.path)
    if placement.difference:
        yield refresher.offer(hunk, CONTEXT_MISMATCH.at(*placement.difference, at_most=at_most))
    elif placement.outcome is Outcome.APPLIED and Outcome.APPLIES in application.outcomes:
        message = f"This hunk is already applied to {name}, and others are not; remove it"
        yield ALREADY_APPLIED.at(span, message)._replace(severity=Severity.WARNING)
    elif placement.offset and not hunk.strays:
        starts = (max(0, hunk.first(side) + placement.offset) for side in Side)
        renumbering = list(headers.renumber(text, hunk, *starts))
        title = f"Renumber from the tree: move {move_title(hunk, placement.start)}"
        report = move_report(application.path, hunk, placement.start)
        direction = "later" if placement.offset > 0 else "earlier"
        yield HUNK_OFFSET.at(
            span,
            f"Applies at line {placement.start + 1:,} of {name}, "
            f"{count(abs(placement.offset), 'line')} {direction} than the header says",
            fix=Fix(title, lambda: renumbering, False, report) if renumbering else None,
        )
