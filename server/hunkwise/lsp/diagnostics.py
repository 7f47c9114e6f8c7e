"""Findings as diagnostics."""

from __future__ import annotations

from collections import Counter

from lsprotocol import types

from hunkwise.lsp.client import Client
from hunkwise.lsp.documents import Snapshot
from hunkwise.rules.model import Finding, Severity
from hunkwise.text import Span
from hunkwise.wording import count

MOST_DIAGNOSTICS = 1000
"""VS Code shows no more for one file."""


def of(client: Client, snapshot: Snapshot) -> list[types.Diagnostic]:
    findings = snapshot.findings()
    if len(findings) > MOST_DIAGNOSTICS:
        ranked = sorted(findings, key=lambda finding: finding.severity.rank)
        kept, rest = ranked[: MOST_DIAGNOSTICS - 1], ranked[MOST_DIAGNOSTICS - 1 :]
        levels = Counter(finding.severity for finding in rest)
        which = ", ".join(count(number, level) for level, number in levels.items())
        message = f"{len(rest):,} more findings are left out ({which}); hunkwise check lists all"
        findings = [*kept, Finding(Span.at(0), "findings-left-out", Severity.INFO, message)]
    return [diagnostic(client, snapshot, finding) for finding in findings]


def diagnostic(client: Client, snapshot: Snapshot, finding: Finding) -> types.Diagnostic:
    uri, mapper = snapshot.source.uri, snapshot.mapper
    related = [
        types.DiagnosticRelatedInformation(types.Location(uri, mapper.range(span)), message)
        for span, message in finding.related
        if client.takes_related_information
    ]
    return types.Diagnostic(
        range=mapper.range(finding.span),
        message=finding.message,
        severity=types.DiagnosticSeverity(finding.severity.rank + 1),
        code=finding.code,
        source="hunkwise",
        related_information=related or None,
    )
