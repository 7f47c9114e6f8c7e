"""A wheel as installers see it."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules import versions
from hunkwise.rules.claims import DAMAGED_MEMBER, MISSING_FILE
from hunkwise.rules.coverage import UNRECORDED_FILE, listed_paths, record_span
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.rules.rows import DUPLICATE_PATH, UNSAFE_PATH
from hunkwise.sources.files import ArchiveFault, FaultKind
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
    FaultKind.DAMAGED_MEMBER: DAMAGED_MEMBER,
    FaultKind.OTHER_RELEASE: versions.VERSION_MISMATCH,
    FaultKind.NO_RECORD: MISSING_FILE,
    FaultKind.NOT_READ: NOT_CHECKED,
}


def check(analysis: Analysis) -> Iterator[Finding]:
    distribution, document = analysis.evidence.distribution, analysis.document
    if not distribution or not distribution.archive:
        return
    listed, span = listed_paths(document), record_span(document)
    hashed = {row.path for row in document.rows if row.hash}
    for fault in distribution.archive.faults:
        if not _is_reported_elsewhere(fault, analysis, listed, hashed):
            yield FAULT_RULES[fault.kind].at(span, fault.message)
    if distribution.files.size(f"{distribution.dist_info}/RECORD") is None:
        return
    signatures = {f"{distribution.dist_info}/{name}" for name in layout.SIGNATURES}
    for path in distribution.files.paths():
        if path not in listed and path not in signatures:
            message = f"{escape_unprintable(path)} is in the wheel, but RECORD does not list it"
            yield UNRECORDED_FILE.at(span, message)


def _is_reported_elsewhere(
    fault: ArchiveFault, analysis: Analysis, listed: set[str], hashed: set[str]
) -> bool:
    """Tell whether the rules about RECORD's rows report this fault, at a better place."""
    match fault.kind:
        case FaultKind.UNSAFE_PATH:
            return fault.member in listed
        case FaultKind.DAMAGED_MEMBER:
            return fault.member in hashed
        case FaultKind.OTHER_RELEASE:
            return any(versions.check(analysis))
    return fault.kind is FaultKind.NO_RECORD
