"""Hunk lines against the files of a tree."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.application import Application, outcomes_of
from hunkwise.changes.apply.placement import Outcome, Placement
from hunkwise.changes.apply.tool import Tool
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Fix, Rule, Severity
from hunkwise.rules.refreshing import Refresher, move_report, move_title
from hunkwise.sources.evidence import Tree
from hunkwise.sources.series import Order
from hunkwise.syntax import headers
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.text import Span, Text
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
    "Every strip level that the names allow is tried first. A link or a folder in the file's "
    "place counts too. This is a warning where an editor only guessed the tree.",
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
    "Where other changes of the patch have yet to be applied, it fails as a whole, and this is a "
    "warning. So it is for a patch that quilt has yet to push, or a mail after one that applies. "
    "Otherwise it is reported once for a file, and only against a stated root.",
)
TOOL_REFUSES = Rule(
    "tool-refuses",
    Severity.WARNING,
    "A change that fits the tree, and that git or patch refuses as it is written.",
    "For example, the patch was saved with CRLF, `git am` would drop CRs that the file has, or a "
    "binary file's data is left out. The message says what would make it apply.",
)
NEEDS_PATCH = Rule(
    "needs-patch",
    Severity.INFO,
    "A change that was judged with an earlier patch taken as applied.",
    "Numbered patches in one folder may be a series or alternatives. One that does not apply to "
    "the tree as it is gets another try after those before it.",
)
RULES = (CONTEXT_MISMATCH, MISSING_TARGET, HUNK_OFFSET, ALREADY_APPLIED, TOOL_REFUSES, NEEDS_PATCH)

_NAMES_EARLIER_PATCH = (CONTEXT_MISMATCH.name, MISSING_TARGET.name, ALREADY_APPLIED.name)


def check(analysis: Analysis) -> Iterator[Finding]:
    tree, applications = analysis.evidence.tree, analysis.applications
    if not tree or not applications:
        return
    is_partial = False
    for changeset in analysis.document.changesets:
        own = [(s, applications[s.start]) for s in changeset.sections if s.start in applications]
        # git am stops at a commit that is in already, after one that was not.
        is_partial = is_partial and analysis.tool is Tool.GIT_AM and not tree.guessed
        is_partial |= Outcome.APPLIES in outcomes_of(found for _, found in own)
        for section, application in own:
            for finding in _check_section(analysis, section, application, tree, is_partial):
                if _after_other(tree, application) and finding.code in _NAMES_EARLIER_PATCH:
                    after = (
                        f" (with {escape_unprintable(application.after_patch or '')} applied first)"
                    )
                    finding = finding._replace(message=finding.message + after)
                yield finding


def _check_section(
    analysis: Analysis, section: Section, application: Application, tree: Tree, is_partial: bool
) -> Iterator[Finding]:
    text = analysis.text
    span, name = text.line_span(section.start), escape_unprintable(application.path)
    at_most = Severity.WARNING if tree.guessed else Severity.ERROR
    if application.unchecked and (application.blocked or not tree.guessed):
        why = escape_unprintable(application.unchecked)
        note = NOT_CHECKED.at(span, f"{name} was not checked: {why}")
        is_told = application.whole or (
            application.blocked and _is_cause_reported(tree, application)
        )
        yield note if is_told else note._replace(severity=Severity.WARNING)
    if application.missing:
        message = application.conflict or f"{name} is not in the tree"
        yield MISSING_TARGET.at(span, message, at_most=at_most)
    elif application.conflict:
        yield CONTEXT_MISMATCH.at(span, application.conflict, at_most=at_most)
    if application.outcomes == {Outcome.APPLIED}:
        message = f"The change to {name} is already applied"
        if is_partial:
            yield _warning(ALREADY_APPLIED, span, f"{message}, and others are not; remove it")
        elif application.is_due and not tree.guessed:
            advice = "so quilt will stop here; take the patch out of the series"
            yield _warning(ALREADY_APPLIED, span, f"{message}, {advice}")
        elif not tree.guessed:
            yield ALREADY_APPLIED.at(span, message)
        return
    if application.outcomes == {Outcome.APPLIES}:
        if application.objection:
            yield TOOL_REFUSES.at(span, application.objection)
        if _after_other(tree, application) and _is_assumed(tree):
            earlier = escape_unprintable(application.after_patch or "")
            yield NEEDS_PATCH.at(span, f"This applies to {name} once {earlier} has been applied")
    refresher = Refresher(analysis, section, application)
    for hunk in section.hunks:
        if not (hunk.fault or hunk.strays) and (placement := application.placements.get(hunk.line)):
            yield from _check_hunk(text, hunk, placement, application, at_most, refresher)


def _after_other(tree: Tree, application: Application) -> bool:
    """Tell whether a section builds on another file of the series, not on a commit of its own."""
    own = tree.series and tree.series.members[tree.position].path.name
    return application.after_patch not in (None, own)


def _is_cause_reported(tree: Tree, application: Application) -> bool:
    return tree.with_earlier or not _after_other(tree, application)


def _is_assumed(tree: Tree) -> bool:
    return bool(tree.series and tree.series.order is not Order.LISTED and not tree.with_earlier)


def _warning(rule: Rule, span: Span, message: str) -> Finding:
    return rule.at(span, message)._replace(severity=Severity.WARNING)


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
        yield _warning(ALREADY_APPLIED, span, message)
    elif placement.repeats:
        yield HUNK_OFFSET.at(
            span,
            f"{name} has this change already; it would be applied a second "
            f"time, at line {placement.start + 1:,}",
        )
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
