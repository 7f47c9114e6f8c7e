"""The form of RECORD rows, in a RECORD file or in a diff of one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Related
from hunkwise.rules.model import Finding, Fix, Rule, Severity, replacing
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import WEAK_ALGORITHMS
from hunkwise.syntax.model import Side
from hunkwise.syntax.record import Field, Row, RowFault, quote_field
from hunkwise.text import Edit, Span, Text
from hunkwise.wording import clip, count, escape_unprintable, quoted

MALFORMED_HASH = Rule(
    "malformed-hash",
    Severity.ERROR,
    "A hash that is not an algorithm, `=`, and a digest in unpadded URL-safe base64.",
    "The algorithm must be one that every Python has. A digest in hex, with padding, or in "
    "standard base64 is reported here, and its value is still checked. In a wheel, every row "
    "but RECORD's own needs a hash. In a lock file the digest is in hex, and must have its "
    "algorithm's length.",
    "demo/a.py,sha256=EKmTMkcO+SUNixHseecUiPmaeinF011lPWXucI/hPos=,6",
    "Safe: re-encode the digest, where its value is beyond doubt.",
)
MALFORMED_SIZE = Rule(
    "malformed-size",
    Severity.ERROR,
    "A size that is not ASCII decimal digits.",
    "A size is a number of bytes, with no sign, unit, space or separator. In RECORD it may be "
    "empty.",
    "demo/a.py,sha256=EKmTMkcO-SUNixHseecUiPmaeinF011lPWXucI_hPos,6kB",
)
MALFORMED_ROW = Rule(
    "malformed-row",
    Severity.ERROR,
    "A row with the wrong number of fields or broken quoting, a blank row, or a directory.",
    "RECORD is CSV with three fields: path, hash and size. It lists files only.",
    "demo/x,y.txt,sha256=EKmTMkcO-SUNixHseecUiPmaeinF011lPWXucI_hPos,6",
    "Safe: quote a path that has a comma.",
)
DUPLICATE_PATH = Rule(
    "duplicate-path",
    Severity.ERROR,
    "A second row for one path, or a second member of a wheel with one name.",
    "Tools disagree on which of the two counts, so one can hide the other.",
    "demo/a.py,,\ndemo/a.py,,",
    "Safe: drop the later row, if it is an exact copy.",
)
WEAK_HASH = Rule(
    "weak-hash",
    Severity.ERROR,
    "A hash weaker than sha256 in a wheel.",
    "The wheel format needs sha256 or stronger. An installed RECORD may use any algorithm.",
)
UNSAFE_PATH = Rule(
    "unsafe-path",
    Severity.ERROR,
    "A path in a wheel that is absolute or has `..` in it.",
    "Unpacking it could write outside the target folder. Such paths are normal once installed.",
)
BACKSLASH_PATH = Rule(
    "backslash-path",
    Severity.WARNING,
    "A path in a wheel that uses `\\` between folders.",
    "Zip archives use `/`. Hunkwise still matches the file, but not every installer does.",
)
RULES = (
    *(MALFORMED_HASH, MALFORMED_SIZE, MALFORMED_ROW, DUPLICATE_PATH),
    *(WEAK_HASH, UNSAFE_PATH, BACKSLASH_PATH),
)


def check(analysis: Analysis) -> Iterator[Finding]:
    text, distribution = analysis.text, analysis.evidence.distribution
    rows = analysis.document.rows
    yield from _check_rows(rows, bool(distribution and distribution.in_wheel))
    yield from _duplicates(text, rows, removable=True)
    for changes in analysis.changesets:
        for record in changes.record_diffs:
            old, new = map(record.unusual_rows, Side)
            removed = [row for row in old if text.marks[row.line] in "-<!"]
            for finding in _check_rows(new, record.in_wheel):
                # A context row must go on matching the file that the patch is for.
                is_added = text.marks[finding.span.line] in "+>!"
                yield finding if is_added else finding._replace(fix=None)
            yield from _duplicates(text, new)
            of_old_release = (*_check_rows(removed, record.in_wheel), *_duplicates(text, old))
            for finding in of_old_release:
                if text.marks[finding.span.line] in "-<!":
                    yield in_old_release(finding)


def in_old_release(finding: Finding) -> Finding:
    """A fault on a `-` row is history: at most a warning, and not to be mended."""
    severity = Severity.WARNING if finding.severity is Severity.ERROR else finding.severity
    message = f"In the old release: {finding.message}"
    return finding._replace(severity=severity, message=message, fix=None)


def _check_rows(rows: Iterable[Row], in_wheel: bool) -> Iterator[Finding]:
    for row in rows:
        if not row.is_usual or "\\" in row.path:
            yield from _check_row(row, in_wheel)


def _check_row(row: Row, in_wheel: bool) -> Iterator[Finding]:
    if row.fault:
        yield _malformed(row)
    if not row.readable:
        return
    if row.hash_problem:
        span = row.field_span(Field.HASH)
        fix = row.hash and replacing("Re-encode the digest", span, str(row.hash))
        yield MALFORMED_HASH.at(span, row.hash_problem, fix=fix)
    if row.size is None and row.size_text:
        message = f"Size {quoted(row.size_text)} is not a number of bytes in the digits 0-9"
        yield MALFORMED_SIZE.at(row.field_span(Field.SIZE), message)
    if in_wheel:
        yield from _check_in_wheel(row)


def _malformed(row: Row) -> Finding:
    match row.fault:
        case RowFault.UNQUOTED_COMMA:
            fix = replacing("Quote the path", row.field_span(Field.PATH), quote_field(row.path))
            message = f"Row has {row.field_count} fields, not 3; quote a path that has a comma"
            return MALFORMED_ROW.at(row.span, message, fix=fix)
        case RowFault.BLANK:
            message = "Row is blank; remove it"
        case RowFault.QUOTING:
            message = 'Row has broken quoting; a quoted field ends with " before its comma'
        case RowFault.DIRECTORY:
            message = (
                f"Row lists the directory {escape_unprintable(clip(row.path))}; RECORD lists only "
                "files"
            )
        case _ if row.field_count == 3:
            message = "Row has no path"
        case _:
            message = f"Row has {count(row.field_count, 'field')}, not 3: path, hash and size"
    return MALFORMED_ROW.at(row.span, message)


def _check_in_wheel(row: Row) -> Iterator[Finding]:
    if layout.escapes(row.path):
        message = (
            f"{escape_unprintable(clip(row.path))} leads outside the wheel; paths in one are "
            "relative"
        )
        yield UNSAFE_PATH.at(row.field_span(Field.PATH), message)
    elif "\\" in row.path:
        message = f"{escape_unprintable(clip(row.path))} has a backslash; paths in a wheel use /"
        yield BACKSLASH_PATH.at(row.field_span(Field.PATH), message)
    if row.hash and row.hash.algorithm in WEAK_ALGORITHMS:
        message = f"{row.hash.algorithm} is too weak for a wheel; use sha256 or stronger"
        yield WEAK_HASH.at(row.field_span(Field.HASH), message)
    if not row.hash_text and not layout.is_own_file(row.path, "RECORD", *layout.SIGNATURES):
        message = (
            f"{escape_unprintable(clip(row.path))} has no hash, so nothing vouches for it; a wheel "
            "needs one"
        )
        yield MALFORMED_HASH.at(row.field_span(Field.HASH), message)


def _duplicates(text: Text, rows: list[Row], *, removable: bool = False) -> Iterator[Finding]:
    first: dict[str, Row] = {}
    for row in rows:
        earlier = first.setdefault(row.path.replace("\\", "/"), row) if row.readable else row
        if earlier is row:
            continue
        same = (earlier.hash_text, earlier.size_text) == (row.hash_text, row.size_text)
        message = (
            f"{escape_unprintable(clip(row.path))} is already listed on line {earlier.line + 1}"
        )
        yield DUPLICATE_PATH.at(
            row.field_span(Field.PATH),
            message + ("" if same else ", with another hash or size"),
            related=(Related(earlier.field_span(Field.PATH), "The first row"),),
            fix=_dropping(text, row) if same and removable and not row.column else None,
        )


def _dropping(text: Text, row: Row) -> Fix:
    """The row goes with the line end before it, so a missing final newline stays missing."""
    span = Span(row.line - 1, len(text.content(row.line - 1)), row.line, len(row.raw))
    if row.line + 1 < len(text):
        span = text.whole_lines(row.line, row.line + 1)
    return Fix("Drop the duplicate row", lambda: [Edit(span, "")])
