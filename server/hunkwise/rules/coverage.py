"""Files that no row vouches for, in a wheel or in an environment."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.claims import MISSING_FILE
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import has_file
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


def listed_paths(document: Document) -> set[str]:
    """Also the paths that a damaged row may have meant, so that it gives one finding only."""
    paths = {row.path for row in document.rows}
    paths |= {path.replace("\\", "/") for path in paths}
    return paths | {posixpath.normpath(path) for path in paths if "./" in path}
