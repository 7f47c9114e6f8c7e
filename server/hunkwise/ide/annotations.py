"""What is shown between and after lines: inlay hints and code lenses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import FileChange, RowPair, Verdict
from hunkwise.changes.part import PartChanges
from hunkwise.changes.placing import Outcome
from hunkwise.ide.overview import headlines, measure
from hunkwise.ide.review import Review
from hunkwise.syntax.model import Section, Status
from hunkwise.wording import clip, count, plain, short_size, size_change

MOST_HINTS = 5000
MOST_LENSES = 1000


class Hint(NamedTuple):
    """Shown at the end of its line."""

    line: int
    label: str


class Lens(NamedTuple):
    line: int
    title: str
    command: str = ""
    """A server command, without `hunkwise.`, to run at this line. Empty for a plain label."""


def hints(review: Review, first: int, last: int) -> list[Hint]:
    found = list(_row_hints(review.analysis, first, last))
    for note, line in review.notes:
        lost = (
            "" if line is not None else f" ({review.absence_of(note)}: {clip(note.line_text, 40)})"
        )
        at = review.home_of(note) if line is None else line
        if first <= at <= last:
            found.append(Hint(at, plain(f"✎ {clip(note.text, 120)}{lost}")))
    return found


def _row_hints(analysis: Analysis, first: int, last: int) -> Iterator[Hint]:
    room = MOST_HINTS
    for changes in analysis.parts:
        in_view = changes.part.start <= last and first < changes.part.end
        for record in changes.record_diffs if in_view else ():
            for section in record.sections:
                for line in range(max(first, section.start), min(last + 1, section.end)):
                    pair = record.pairs_by_line.get(line)
                    if pair and pair.changed and (row := pair.new or pair.old) and row.line == line:
                        change = changes.change_for(pair) or FileChange.revealed_by(pair)
                        yield Hint(
                            line, plain(_row_label(pair, change)) if room else "… no more hints"
                        )
                        if (room := room - 1) < 0:
                            return


def _row_label(pair: RowPair, change: FileChange) -> str:
    if change.status is Status.RENAMED:
        return f"moved from {change.old_path}" if pair.new else f"moved to {change.path}"
    if change.status is Status.COPIED:
        return f"copy of {change.old_path}"
    if change.status is Status.ADDED:
        return "new" if change.new_size is None else f"new, {short_size(change.new_size)}"
    if change.status is Status.REMOVED:
        return "removed"
    return size_change(change.growth) if change.growth else "changed"


def lenses(review: Review) -> Iterator[Lens]:
    analysis, room = review.analysis, MOST_LENSES
    for changes in analysis.parts:
        yield from _title_lenses(analysis, changes)
        for section in changes.part.sections:
            if not room:
                left = len(analysis.document.sections) - MOST_LENSES
                yield Lens(section.start, f"No lenses on the last {count(left, 'file')}")
                return
            room -= 1
            change = changes.change_of(section)
            facts = [change.status, measure(change), _state(analysis, changes, section, change)]
            yield Lens(section.start, " · ".join(filter(None, facts)))
            if section.hunks:
                yield Lens(section.start, "Side by side", "sideBySide")
            viewed = review.is_viewed(change)
            yield Lens(section.start, "✓ Viewed" if viewed else "Mark viewed", "markViewed")


def _title_lenses(analysis: Analysis, changes: PartChanges) -> Iterator[Lens]:
    title = changes.part.title
    if not title:
        return
    hidden = sum(not change.shown for change in changes.files)
    facts = [count(len(changes.files), "changed file"), f"{hidden:,} not shown" if hidden else ""]
    facts.append(
        count(len(list(headlines(analysis.signals))), "signal") if analysis.signals else ""
    )
    yield Lens(title.start, " · ".join(filter(None, facts)))
    if changes.wheels and hidden:
        yield Lens(title.start, "Open the complete diff", "completeDiff")
    elif not changes.wheels and title.names_wheels and title == analysis.document.title:
        yield Lens(title.start, "Download the wheels and verify", "fetchWheels")


def _state(analysis: Analysis, changes: PartChanges, section: Section, change: FileChange) -> str:
    if changes.wheels or changes.records or changes.part.title:
        verdict = changes.verdicts.of(change)
        if verdict is Verdict.VERIFIED:
            return "verified against " + ("the wheels" if changes.wheels else "RECORD")
        return (
            "size agrees, content not checked" if changes.verdicts.size_agrees(change) else verdict
        )
    application = analysis.applications.get(section.start)
    outcomes = application.outcomes if application else set()
    if not outcomes:
        return ""
    if outcomes == {Outcome.APPLIES}:
        return "applies"
    return "already applied" if outcomes == {Outcome.APPLIED} else "does not apply"
