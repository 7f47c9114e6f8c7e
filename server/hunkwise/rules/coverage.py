"""Files that no row vouches for, in a wheel or in an environment."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.claims import MISSING_FILE
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.rules.rows import DUPLICATE_PATH, UNSAFE_PATH
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import FaultKind, has_file
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.record import Field
from hunkwise.text import Span
from hunkwise.wording import escape_unprintable

UNRECORDED_FILE = Rule(
    "unrecorded-file",
    Severity.ERROR,
    "A file with no row.",
    "In a wheel, every member but RECORD's signatures needs a row. In an environment this covers "
    "a distribution's own folders, and modules and `.pth` files that no distribution owns. There, "
    "a file that Python would not run is a warning, since programs write data beside their code.",
)
RULES = (UNRECORDED_FILE,)

FAULT_RULES = {FaultKind.REPEATED_MEMBER: DUPLICATE_PATH, FaultKind.UNSAFE_PATH: UNSAFE_PATH}


def check(analysis: Analysis) -> Iterator[Finding]:
    distribution, document = analysis.evidence.distribution, analysis.document
    if not distribution:
        return
    has_record = has_file(distribution.files, f"{distribution.dist_info}/RECORD")
    if not distribution.in_wheel:
        if not any(row.path for row in document.rows):  # System packages leave it out on purpose.
            yield NOT_CHECKED.at(Span.at(0), _no_record(distribution, has_record))
    elif not document.rows and not has_record:
        yield MISSING_FILE.at(Span.at(0), _no_record(distribution, has_record))
    else:
        yield from _check_wheel(document, distribution)


def record_span(document: Document) -> Span:
    """RECORD's own row, which stands for the whole list."""
    own = (row for row in reversed(document.rows) if layout.is_own_file(row.path, "RECORD"))
    return row.field_span(Field.PATH) if (row := next(own, None)) else document.text.line_span(0)


def _no_record(distribution: Distribution, is_empty: bool) -> str:
    lack = "an empty RECORD" if is_empty else "no RECORD"
    effect = (
        "only its wheel says which files it has"
        if distribution.original
        else "its files cannot be checked"
    )
    return f"{escape_unprintable(distribution.dist_info)} has {lack}, so {effect}"


def _listed(document: Document) -> set[str]:
    """Also the paths that a damaged row may have meant, so that it gives one finding only."""
    paths = {row.path for row in document.rows}
    paths |= {path.replace("\\", "/") for path in paths}
    return paths | {posixpath.normpath(path) for path in paths if "./" in path}


def _check_wheel(document: Document, distribution: Distribution) -> Iterator[Finding]:
    listed, span = _listed(document), record_span(document)
    for fault in distribution.archive.faults if distribution.archive else ():
        if fault.kind is not FaultKind.UNSAFE_PATH or fault.member not in listed:
            yield FAULT_RULES[fault.kind].at(span, fault.message)
    signatures = {f"{distribution.dist_info}/{name}" for name in layout.SIGNATURES}
    for path in distribution.files.paths():
        if path not in listed and path not in signatures:
            message = f"{escape_unprintable(path)} is in the wheel, but RECORD does not list it"
            yield UNRECORDED_FILE.at(span, message)
