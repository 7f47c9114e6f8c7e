"""What the tool will make of a patch, or of one file in it, in a word."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.application import Application, outcomes_of
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.targets import has_lone_name
from hunkwise.changes.apply.tool import Tool
from hunkwise.rules import file_headers, hunks, inputs, markers, tool_reading
from hunkwise.rules.model import Finding, Severity
from hunkwise.syntax.detect import Disguise, disguised_form
from hunkwise.wording import clip, count, escape_unprintable


class PatchStatus(StrEnum):
    APPLIES = "applies"
    OFFSET = "offset"
    APPLIED = "already applied"
    PARTLY_APPLIED = "partly applied"
    CONFLICTS = "conflicts"
    """The tool refuses it for any other reason, damage included."""
    MISSING = "missing"
    """The patch is not there, or a file that it changes is not."""
    UNCHECKED = "not checked"
    """Nothing shows that the tool refuses it, but some of it could not be tried."""


REFUSED = (PatchStatus.PARTLY_APPLIED, PatchStatus.CONFLICTS, PatchStatus.MISSING)


class Judgement(NamedTuple):
    status: PatchStatus
    reason: str = ""
    """Safe to show: why it is refused or not checked, or the options that it needs."""

    def __str__(self) -> str:
        return f"{self.status} ({self.reason})" if self.reason else str(self.status)


def damage_in(analysis: Analysis) -> list[Finding]:
    """Find the faults of form for which the tool refuses a patch, whichever rules are on."""
    checks = (inputs.check, file_headers.check, hunks.check, markers.check, tool_reading.check)
    found = (finding for check in checks for finding in check(analysis))
    return [finding for finding in found if finding.severity.rank <= Severity.WARNING.rank]


def judge_patch(analysis: Analysis) -> Judgement | None:
    """Judge a whole patch. None where it was not held against a tree."""
    raw, analysis, tree = analysis.document, analysis.plain, analysis.evidence.tree
    if not tree or (tree.guessed and not analysis.applications):
        return None
    unread = None
    for finding in sorted(damage_in(analysis), key=lambda finding: finding.span):
        place = f"line {raw.raw_line(finding.span.line) + 1:,}"
        if not (why := _why_unread(analysis, finding)):
            return Judgement(PatchStatus.CONFLICTS, f"{place}: {finding.message}")
        unread = unread or Judgement(PatchStatus.UNCHECKED, f"{place}: {why}")
    judgement = judge(list(analysis.applications.values()), ())
    return unread if unread and judgement.status not in REFUSED else judgement


def _why_unread(analysis: Analysis, finding: Finding) -> str | None:
    """Say why a finding's text was not tried on the tree, unless it shows the patch refused."""
    if finding.code == inputs.UNSUPPORTED_FORMAT.name:
        return finding.message
    if analysis.tool is not Tool.PATCH:
        return None
    text, line = analysis.text, finding.span.line
    if not (section := analysis.document.locate(line).section):
        form = disguised_form(text, line)
        return finding.message if form and form.disguise is Disguise.INDENTATION else None
    if finding.code == file_headers.MALFORMED_FILE_HEADER.name and has_lone_name(text, section):
        return finding.message
    return None


def judge(applications: Sequence[Application], damage: Sequence[Finding]) -> Judgement:
    """Judge some sections, given the damage that bears on them."""
    outcomes = outcomes_of(applications)
    if damage:
        first = min(damage, key=lambda finding: finding.span)
        return Judgement(PatchStatus.CONFLICTS, f"line {first.span.line + 1:,} is damaged")
    if failed := [found for found in applications if _fails(found)]:
        only_missing = all(found.missing for found in failed)
        status = PatchStatus.MISSING if only_missing else PatchStatus.CONFLICTS
        return Judgement(status, _reason(failed))
    if {Outcome.APPLIED, Outcome.APPLIES} <= outcomes:
        return Judgement(PatchStatus.PARTLY_APPLIED)
    if untried := [found for found in applications if found.is_untried]:
        return Judgement(PatchStatus.UNCHECKED, _reason(untried))
    if Outcome.APPLIED in outcomes:
        return Judgement(PatchStatus.APPLIED)
    if any(at.repeats for found in applications for at in found.placements.values()):
        return Judgement(PatchStatus.OFFSET, "it would repeat a change that the tree has")
    options = dict.fromkeys(option for found in applications for option in found.options)
    has_offset = any(at.offset for found in applications for at in found.placements.values())
    status = PatchStatus.OFFSET if has_offset else PatchStatus.APPLIES
    return Judgement(status, f"with {' '.join(options)}" if options else "")


def _fails(found: Application) -> bool:
    is_refused = found.objection and Outcome.APPLIES in found.outcomes
    return bool(Outcome.FAILS in found.outcomes or is_refused)


def _reason(failed: Sequence[Application]) -> str:
    found = failed[0]
    name = escape_unprintable(clip(found.path))
    hunks = sum(at.outcome is Outcome.FAILS for at in found.placements.values())
    reason = found.conflict or found.objection or escape_unprintable(found.unchecked or "")
    if found.missing:
        reason = found.conflict or f"{name} is not in the tree"
    elif hunks:
        reason = f"{hunks:,} of {count(len(found.placements), 'hunk')} in {name}"
    return f"{reason}, and {count(len(failed) - 1, 'more file')}" if failed[1:] else reason
