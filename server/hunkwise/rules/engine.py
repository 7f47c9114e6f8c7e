"""Runs every rule, and applies the user's choice of rules and severities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from hunkwise.changes.analysis import Analysis
from hunkwise.rules import (
    claims,
    context,
    coverage,
    environments,
    file_headers,
    git,
    hunks,
    inputs,
    locks,
    markers,
    releases,
    rows,
    series,
    signals,
    stats,
    tool_reading,
    verification,
    versions,
    wheels,
)
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.settings import Settings, SettingsError
from hunkwise.sources.files import Progress, no_progress

RULES: dict[str, Rule] = {
    rule.name: rule
    for family in (
        rows,
        file_headers,
        hunks,
        markers,
        claims,
        coverage,
        wheels,
        context,
        series,
        verification,
        git,
        versions,
        releases,
        locks,
        signals,
        inputs,
    )
    for rule in family.RULES
}

_ONCE_A_LINE = (claims.HASH_MISMATCH.name, claims.SIZE_MISMATCH.name)
_EXPLAINS_A_LINE = {rule.name for rule in (*rows.RULES, *claims.RULES, *versions.RULES)}


def find_all(
    analysis: Analysis, settings: Settings, progress: Progress = no_progress
) -> list[Finding]:
    """In document order. `progress` is called often, and may raise to abandon the work."""
    if analysis.plain is not analysis:
        decoded = find_all(analysis.plain, settings, progress)
        return [inputs.on_raw_lines(analysis.document, finding) for finding in decoded]
    checks: tuple[Callable[[Analysis], Iterator[Finding]], ...] = (
        partial(verification.check, progress=progress),
        partial(git.check, progress=progress),
        partial(stats.check, progress=progress),
        inputs.check,
        file_headers.check,
        hunks.check,
        markers.check,
        tool_reading.check,
        rows.check,
        partial(claims.check, progress=progress),
        wheels.check,
        coverage.check,
        environments.check,
        versions.check,
        releases.check,
        context.check,
        series.check,
        partial(locks.check, progress=progress),
        signals.check,
    )
    found = []
    for check in checks:
        progress("Checking", 0, 0)
        for finding in check(analysis):
            progress("Checking", 0, 0)
            found.append(finding)
    chosen = configured(found, settings)
    if analysis.distribution_account:
        chosen = _one_for_a_changed_file(chosen)
    return sorted(_one_for_a_fault(chosen), key=lambda finding: finding.span)


def configured(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    chosen = []
    for finding in findings:
        level = settings.rules.get(finding.code)
        selected = not settings.select or finding.code in settings.select
        if selected and level != "off" and finding.code not in settings.ignore:
            chosen.append(finding._replace(severity=Severity(level)) if level else finding)
    return chosen


def _one_for_a_changed_file(findings: list[Finding]) -> list[Finding]:
    """Drop a wrong size that a wrong hash reports too, unless the settings rank the size higher."""
    ranks = {f.span.line: f.severity.rank for f in findings if f.code == claims.HASH_MISMATCH.name}
    return [
        finding
        for finding in findings
        if finding.code != claims.SIZE_MISMATCH.name
        or finding.severity.rank < ranks.get(finding.span.line, len(Severity))
    ]


def _one_for_a_fault(findings: list[Finding]) -> Iterator[Finding]:
    """A false row also differs from the real RECORD. The finding that says more is kept."""
    explained = {
        finding.span.line
        for finding in findings
        if finding.code in _EXPLAINS_A_LINE and finding.severity is Severity.ERROR
    }
    seen = set()
    for finding in findings:
        if finding.code == context.CONTEXT_MISMATCH.name and finding.span.line in explained:
            continue
        on_a_field = finding.code in _ONCE_A_LINE and finding.span.column
        key = finding.span, finding.code, "" if on_a_field else finding.message
        if key not in seen:
            seen.add(key)
            yield finding


def check_names(settings: Settings) -> None:
    """Raise `SettingsError` for a rule that does not exist, which is likely a misspelling."""
    for name in (*settings.rules, *sorted(settings.select | settings.ignore)):
        if name not in RULES:
            raise SettingsError(unknown_rule(name))


def unknown_rule(name: str) -> str:
    from difflib import get_close_matches

    guess = "".join(f"; did you mean {close}?" for close in get_close_matches(name, RULES, 1))
    return f"unknown rule {name!r}{guess or '; `hunkwise rule` lists them'}"
