"""What every form of an exported review says: who decided what, and what they let pass."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from hunkwise.changes.model import Verdict
from hunkwise.changes.review_order import Entry
from hunkwise.ide.review.notes import hunk_line_at
from hunkwise.ide.review.review import Placed, Review
from hunkwise.rules.model import Finding, Severity
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import HunkLine
from hunkwise.syntax.model import Side
from hunkwise.wording import count


class Decision(StrEnum):
    APPROVE = "approve"
    REQUEST_CHANGES = "request-changes"
    COMMENT = "comment"


class Submission(NamedTuple):
    review: Review
    name: str
    """The document's."""
    findings: list[Finding]
    decision: Decision
    message: str
    reviewer: str
    """Empty if unknown."""
    day: date


class File(NamedTuple):
    name: str
    text: str


class Export(NamedTuple):
    files: list[File]
    command: str = ""
    """What sends them, with FOLDER or FILE for where they are."""
    advice: Sequence[str] = ()
    """What the reviewer should know before that."""


def verdict_of(review: Review, entry: Entry) -> Verdict:
    return review.analysis.account.of_change(entry.changes, entry.change).verdict


def reservations(submission: Submission, lines: range) -> str:
    """Say what an approval of some lines of the document lets pass. Empty if nothing."""
    review = submission.review
    analysis = review.analysis
    entries = [entry for entry in review.entries if entry.line in lines]
    verdicts = [verdict_of(review, entry) for entry in entries]
    shown = [v for v, entry in zip(verdicts, entries, strict=True) if entry.change.shown]
    numbers = {
        "contradicted": verdicts.count(Verdict.CONTRADICTED),
        "not checked": shown.count(Verdict.UNCHECKED),
        "not shown in the diff": len(entries) - len(shown),
        "not viewed": sum(not review.has_viewed(entry) for entry in entries),
    }
    files = ", ".join(f"{number:,} {state}" for state, number in numbers.items() if number)
    errors = sum(f.severity is Severity.ERROR and f.span.line in lines for f in submission.findings)
    unread = sum(line in lines for gap in analysis.account.gaps for line in gap.lines)
    named = sum(line in lines for line, _ in analysis.document.mentions)
    packages = analysis.locks.packages if analysis.locks else ()
    unopened = sum(package.lacks_reading for package in packages if package.line in lines)
    facts = [
        files and f"of {count(len(entries), 'changed file')}, {files}",
        "" if entries else "no changed file was read",
        f"{count(errors, 'error')} in the diff" * bool(errors),
        f"{count(unopened, 'package')} not read" * bool(unopened),
        f"{count(unread, 'line')} not read" * bool(unread),
        f"{count(named, 'more file')} named without content" * bool(named),
    ]
    return "; ".join(filter(None, facts))


def place_of(document: Document, placed: Placed) -> str:
    """Say which lines a note is on, such as "new lines 3–5"."""
    note, _, home, first, last, absence = placed
    if first is None or last is None:
        extent, section = note.extent, document.locate(home).section
        is_in_package = section and section in document.lock_sections and section.path != note.path
        if not ((extent.outside or is_in_package) and extent.number):
            return absence or ""
        return f"{extent.side} {_span(extent.number, extent.number + extent.length)}, {absence}"
    last -= last > first and document.text.mark(last) == "\\"
    start, end = hunk_line_at(document, first), hunk_line_at(document, last)
    if placed.path != note.path:
        return f"its row in {note.path.rpartition('/')[2]}"
    if not start or not end:
        return f"{_span(first + 1, last + 1)} of the diff"
    for side in (Side.OLD, Side.NEW) if note.extent.side == Side.OLD else (Side.NEW, Side.OLD):
        low, high = start.index_in(side), end.index_in(side)
        if low is not None and high is not None:
            return f"{side} {_span(low + 1, high + 1)}"
    return f"{_changed_line(start)} to {_changed_line(end)}"


def _span(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}–{last}"


def _changed_line(line: HunkLine) -> str:
    side = Side.OLD if line.new is None else Side.NEW
    return f"{side} line {(line.index_in(side) or 0) + 1}"
