"""Files that no row vouches for, in a wheel or in an environment."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.claims import MISSING_FILE
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources import environment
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

INSTALLER_FILES = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", *layout.SIGNATURES)


def check(analysis: Analysis) -> Iterator[Finding]:
    distribution, document = analysis.evidence.distribution, analysis.document
    if not distribution:
        return
    if not document.rows and not has_file(distribution.files, f"{distribution.dist_info}/RECORD"):
        yield _no_record(distribution)
    elif not distribution.in_wheel:
        yield from _check_installed(document, distribution)


def stray(path: str) -> Finding:
    """A file in an environment that is outside the folders of every distribution."""
    effect = "Python reads it at every start" if path.endswith(".pth") else "it can be imported"
    return UNRECORDED_FILE.at(
        Span.at(0), f"No distribution owns {escape_unprintable(path)}, yet {effect}"
    )


def record_span(document: Document) -> Span:
    """RECORD's own row, which stands for the whole list."""
    own = (row for row in reversed(document.rows) if layout.is_own_file(row.path, "RECORD"))
    return row.field_span(Field.PATH) if (row := next(own, None)) else document.text.line_span(0)


def _no_record(distribution: Distribution) -> Finding:
    message = (
        f"{escape_unprintable(distribution.dist_info)} has no RECORD, so its files cannot be "
        "checked"
    )
    if distribution.in_wheel:
        return MISSING_FILE.at(Span.at(0), message)
    return NOT_CHECKED.at(Span.at(0), message)  # System packages leave it out on purpose.


def listed_paths(document: Document) -> set[str]:
    """Also the paths that a damaged row may have meant, so that it gives one finding only."""
    paths = {row.path for row in document.rows}
    paths |= {path.replace("\\", "/") for path in paths}
    return paths | {posixpath.normpath(path) for path in paths if "./" in path}


def _check_installed(document: Document, distribution: Distribution) -> Iterator[Finding]:
    """A file is laid at the door of whoever lists files in the nearest folder above it."""
    here = distribution.files.location.absolute().as_posix() + "/"
    listed = {path.removeprefix(here) for path in listed_paths(document)}
    own = {
        folder
        for path in listed
        if "\\" not in path and (folder := environment.package_folder(path))
    }
    listed.update(f"{distribution.dist_info}/{name}" for name in INSTALLER_FILES)
    unlisted = [
        path
        for top in sorted(own)
        if own.isdisjoint(environment.folders_of(top))
        for path in distribution.files.paths(top)
        if path not in listed and not environment.is_cache(path)
        if not (path.endswith(".pyc") and path[:-1] in listed)
    ]
    others = distribution.owned_by_others() if unlisted else ()
    claimed = own | set(map(environment.package_folder, others))
    span = record_span(document)
    for path in unlisted:
        nearest = next(folder for folder in environment.folders_of(path) if folder in claimed)
        if path not in others and nearest in own:
            message = (
                f"{escape_unprintable(path)} is among this distribution's files, but no RECORD "
                "lists it"
            )
            severity = Severity.ERROR if environment.is_code(path) else Severity.WARNING
            yield UNRECORDED_FILE.at(span, message, at_most=severity)
