"""A wheel as installers see it."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.coverage import UNRECORDED_FILE, listed_paths, record_span
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.rules.rows import DUPLICATE_PATH, UNSAFE_PATH
from hunkwise.sources.files import FaultKind
from hunkwise.syntax import layout
from hunkwise.wording import escape_unprintable

INVALID_WHEEL = Rule(
    "invalid-wheel",
    Severity.ERROR,
    "A wheel that installers refuse, or read in different ways.",
    "This covers the zip archive's structure, the names of the wheel and its members, the "
    "`.dist-info` and `.data` folders, and what installers read in WHEEL, METADATA, RECORD and "
    "`entry_points.txt`. RECORD cannot vouch for a wheel that unpacks in more than one way.",
)
RULES = (INVALID_WHEEL,)

FAULT_RULES = {
    FaultKind.INVALID: INVALID_WHEEL,
    FaultKind.REPEATED_MEMBER: DUPLICATE_PATH,
    FaultKind.UNSAFE_PATH: UNSAFE_PATH,
}


def check(analysis: Analysis) -> Iterator[Finding]:
    distribution, document = analysis.evidence.distribution, analysis.document
    if not distribution or not distribution.archive:
        return
    listed, span = listed_paths(document), record_span(document)
    for fault in distribution.archive.faults:
        if fault.kind is not FaultKind.UNSAFE_PATH or fault.member not in listed:
            yield FAULT_RULES[fault.kind].at(span, fault.message)
    if distribution.files.size(f"{distribution.dist_info}/RECORD") is None:
        return
    signatures = {f"{distribution.dist_info}/{name}" for name in layout.SIGNATURES}
    for path in distribution.files.paths():
        if path not in listed and path not in signatures:
            message = f"{escape_unprintable(path)} is in the wheel, but RECORD does not list it"
            yield UNRECORDED_FILE.at(span, message)
