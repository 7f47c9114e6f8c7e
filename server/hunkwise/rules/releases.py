"""Whether a release's diff and its RECORD tell of the same changes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Related, Verdict
from hunkwise.changes.record import against_files
from hunkwise.changes.signals import release
from hunkwise.rules.claims import HASH_MISMATCH
from hunkwise.rules.coverage import UNRECORDED_FILE
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources.files import Files, SourceError, read_if_present
from hunkwise.syntax import layout
from hunkwise.syntax.model import Side
from hunkwise.syntax.record import Field, Row, parse_record
from hunkwise.text import decode
from hunkwise.wording import count, escape_unprintable

CHANGE_NOT_SHOWN = Rule(
    "change-not-shown",
    Severity.INFO,
    "RECORD or the wheels show changes that the diff has no section for.",
    "Registry viewers often show an excerpt. Reading it is then not reading the release. "
    "`hunkwise diff` writes the complete diff from the wheels.",
)
UNRECORDED_CHANGE = Rule(
    "unrecorded-change",
    Severity.WARNING,
    "A changed file that the diff of RECORD ought to reflect, and does not.",
    "This is reported only if the diff of RECORD looks complete: it reaches RECORD's end, and its "
    "line numbers add up. A lost hunk that keeps the number of rows cannot be seen, so this is a "
    "warning.",
)
RULES = (CHANGE_NOT_SHOWN, UNRECORDED_CHANGE)


def check(analysis: Analysis) -> Iterator[Finding]:
    for changes in analysis.changesets:
        if changes.records or changes.wheels:
            yield from _not_shown(changes)
            if changes.wheels and changes.wheels.is_of_sdists:
                continue  # An sdist has no RECORD of its own.
            if changes.wheels and changes.real_changes is not None:
                yield from _not_vouched_for(changes, changes.wheels.new)
            else:
                yield from _unrecorded(changes)


def _not_shown(changes: Changes) -> Iterator[Finding]:
    changeset = changes.changeset
    if not changes.wheels or changes.real_changes is None:
        source, advice = "RECORD shows", "Get the wheels to read them"
    else:
        source, advice = f"The {changes.wheels.kind}s have", "Open the complete diff to read them"
    if number := changes.not_shown_count:
        opening = f"{source} {count(number, 'changed file')} that this diff does not show"
        message = ". ".join([opening, *release.unknowns(changes), advice])
        line = (
            changes.records[0].section.start
            if changes.records and not changeset.title
            else changeset.start
        )
        yield CHANGE_NOT_SHOWN.at(changes.text.line_span(line), message)


def _unrecorded(changes: Changes) -> Iterator[Finding]:
    if not all(record.complete for record in changes.records):
        return
    for section in changes.changeset.sections:
        path, rows = section.path, changes.rows_of(section)
        if not path or rows.old or rows.new or changes.record_of(section):
            continue
        record = next((record for record in changes.records if record.covers(path)), None)
        changes_content = section.added or section.removed or section.binary
        exempt = layout.is_own_file(path, "RECORD", *layout.SIGNATURES) or path.endswith(".pyc")
        if record and changes_content and not exempt:
            yield UNRECORDED_CHANGE.at(
                changes.text.line_span(section.start),
                f"{escape_unprintable(path)} is {section.status} here, but no row in the diff of "
                "RECORD changes with it; one of the two is false or incomplete",
                related=(Related(changes.text.line_span(record.section.start), "RECORD's diff"),),
            )


def _not_vouched_for(changes: Changes, wheel: Files) -> Iterator[Finding]:
    """A file that changed behind RECORD's back leaves no trace in the diff of RECORD."""
    own = next((path for path in wheel.paths() if layout.is_own_file(path, "RECORD")), None)
    try:
        rows = _rows_by_path(read_if_present(wheel, own) or b"")
    except SourceError:
        return
    for change in changes.files:
        path = change.side_path(Side.NEW)
        if not path or (change.rows and change.rows.new) or not change.new_hash:
            continue
        if layout.is_own_file(path, "RECORD", *layout.SIGNATURES):
            continue
        span = changes.span_of(change)
        if path not in rows:
            message = (
                f"{escape_unprintable(path)} is in the new wheel, but its RECORD does not list it"
            )
            yield UNRECORDED_FILE.at(span, message)
            continue
        for check in against_files.check_against_file(rows[path], wheel, "the new wheel"):
            if check.field is Field.HASH and check.verdict is Verdict.CONTRADICTED:
                yield HASH_MISMATCH.at(span, f"In a row that this diff leaves out: {check.message}")


@lru_cache(maxsize=2)
def _rows_by_path(record: bytes) -> dict[str, Row]:
    return {row.path.replace("\\", "/"): row for row in parse_record(decode(record)[0])}
