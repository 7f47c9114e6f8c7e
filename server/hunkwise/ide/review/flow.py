"""The way through a review: which file comes next, and what to open for it."""

from __future__ import annotations

from collections.abc import Sequence

from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.changes.review_order import Entry
from hunkwise.ide.blob_files import left_out_diff
from hunkwise.ide.locations import Location, Pane, file_diff
from hunkwise.ide.review.marks import marks_for, release_of
from hunkwise.ide.review.review import Review, listed_line
from hunkwise.text import Span


def next_unviewed(review: Review, current: Entry | None) -> Entry | None:
    """Go on in the reading order, and round at its end. Files that cannot be read come last."""
    entries = review.entries
    after = _index(entries, current) + 1 if current else 0
    waiting = [e for e in (*entries[after:], *entries[:after]) if not review.has_viewed(e)]
    return next(filter(is_readable, waiting), next(iter(waiting), None))


def neighbour(review: Review, current: Entry, steps: int) -> Entry | None:
    """Find the readable file so many away in the reading order, or the last on the way there."""
    index = _index(review.entries, current)
    ahead = review.entries[index + 1 :] if steps > 0 else review.entries[:index][::-1]
    readable = list(filter(is_readable, ahead))[: abs(steps)]
    return readable[-1] if readable else None


def is_readable(entry: Entry) -> bool:
    _, change, changes = entry
    return (
        change.shown or changes.real_changes is not None or bool(changes.git and changes.git.commit)
    )


def place_to_read(entry: Entry) -> Location:
    """Give a file's section; else its diff, made from the evidence; else its row."""
    if entry.change.section or not is_readable(entry):
        return Location(None, Span.at(entry.line))
    return one_file_diff(entry.changes, entry.change)


def one_file_diff(changes: Changes, change: FileChange) -> Location:
    """Make the diff of a file that is left out, and give the place of its header."""
    pane, wheels = pane_of(changes, change), changes.wheels
    view = file_diff(wheels, change) if wheels else left_out_diff(changes, change)
    return Location(view._replace(pane=pane), Span.at(2 if wheels else 1))


def pane_of(changes: Changes, change: FileChange) -> Pane:
    digests = tuple(mark.digest for mark in marks_for(changes, change))
    return Pane(
        "", change.path or "", listed_line(changes, change), None, release_of(changes), digests
    )


def is_shown_by(pane: Pane, entry: Entry) -> bool:
    """Tell whether a view still shows a file's change, as far as the view recorded that."""
    now = pane_of(entry.changes, entry.change)
    is_same = now.release == pane.release and not set(now.digests).isdisjoint(pane.digests)
    return is_same or not pane.digests


def _index(entries: Sequence[Entry], wanted: Entry) -> int:
    keys = [(changes, change.path, change.section) for _, change, changes in entries]
    return keys.index((wanted.changes, wanted.change.path, wanted.change.section))
