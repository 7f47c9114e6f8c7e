"""Findings, their evidence and the tally as SARIF 2.1.0."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from hunkwise import __version__
from hunkwise.changes.verify.model import Tally
from hunkwise.cli.reports import Report, located_message
from hunkwise.cli.tally import origins
from hunkwise.rules.engine import RULES
from hunkwise.rules.inputs import TOO_LARGE
from hunkwise.rules.model import Finding, Severity
from hunkwise.rules.reference import paragraphs
from hunkwise.sources.evidence import Origin
from hunkwise.text import Span

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def write_sarif(reports: list[Report], tally: Tally, stream: TextIO, *, successful: bool) -> None:
    used = sorted({finding.code for report in reports for finding in report.findings})
    driver = {"name": "hunkwise", "version": __version__, "rules": list(map(_rule, used))}
    run = {
        "tool": {"driver": driver},
        "invocations": [_invocation(reports, tally, successful=successful)],
        "artifacts": list(map(_artifact, origins(reports))),
        "columnKind": "unicodeCodePoints",
        "results": [_result(r, finding, used) for r in reports for finding in r.findings],
        "properties": {"tally": tally._asdict()},
    }
    stream.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


def _invocation(reports: list[Report], tally: Tally, *, successful: bool) -> dict[str, object]:
    """Fail a run that read no file, since a dashboard shows success with no error as a pass."""
    codes = {finding.code for report in reports for finding in report.findings}
    if not successful or TOO_LARGE.name in codes:
        why = "A check could not be made; the results or standard error say why."
    elif not (codes or tally.verified or tally.contradicted or tally.unchecked):
        why = "There was no file to check."
    else:
        return {"executionSuccessful": True}
    notification = {"level": "error", "message": _message(why)}
    return {"executionSuccessful": False, "toolExecutionNotifications": [notification]}


def _rule(name: str) -> dict[str, object]:
    return {
        "id": name,
        "shortDescription": {"text": RULES[name].summary},
        "fullDescription": {"text": RULES[name].explanation},
        "help": {"text": "\n\n".join(paragraphs(RULES[name]))},
        "defaultConfiguration": {"level": _level(RULES[name].severity)},
    }


def _artifact(origin: Origin) -> dict[str, object]:
    hashes = {"hashes": {"sha-256": origin.sha256}} if origin.sha256 else {}
    return {"location": {"uri": _uri(origin.location)}, **hashes}


def _result(report: Report, finding: Finding, used: list[str]) -> dict[str, object]:
    target = {"analysisTarget": {"uri": _uri(Path(report.file))}} if report.member else {}
    return {
        **target,
        "ruleId": finding.code,
        "ruleIndex": used.index(finding.code),
        "level": _level(finding.severity),
        "message": _message(located_message(report, finding)),
        "locations": [_location(report, finding.span)],
        "relatedLocations": [
            {"id": index, "message": _message(message), **_location(report, span)}
            for index, (span, message) in enumerate(finding.related)
        ],
    }


def _level(severity: Severity) -> str:
    return severity.value if severity in (Severity.ERROR, Severity.WARNING) else "note"


def _message(text: str) -> dict[str, str]:
    """Escape brackets, since in SARIF's plain text `[text](target)` is a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _uri(path: Path) -> str:
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")


def _location(report: Report, span: Span) -> dict[str, object]:
    """Give a member of a wheel the path that the other formats do: the wheel's, then its own."""
    uri = _uri(Path(report.file))
    if report.member:
        uri += "/" + quote(report.member, errors="surrogateescape")
    names = ("startLine", "startColumn", "endLine", "endColumn")
    region = {name: value + 1 for name, value in zip(names, span, strict=True)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
