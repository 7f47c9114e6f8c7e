"""Folding ranges: commits, files, hunks, and the hashes in a lock file."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Commit

MOST_FOLDS = 5000
"""VS Code takes no more."""


def extents(document: Document) -> Iterator[range]:
    """Give each changeset's lines. One with no file, such as a cover letter, runs to the next."""
    changesets = document.changesets
    starts = [*(changeset.start for changeset in changesets), len(document.text)]
    for changeset, following in zip(changesets, starts[1:], strict=True):
        yield range(changeset.start, changeset.end if changeset.sections else following)


def folds(document: Document, most: int = MOST_FOLDS) -> list[tuple[int, int]]:
    """First and last lines. Where there are too many, hunks are the first to go."""
    commits = [
        (lines.start, lines.stop)
        for changeset, lines in zip(document.changesets, extents(document), strict=True)
        if isinstance(changeset.heading, Commit)
    ]
    files = [(section.start, section.end) for section in document.sections]
    hunks = [(hunk.line, hunk.end) for section in document.sections for hunk in section.hunks]
    ranges = dict.fromkeys(
        (start, end - 1) for start, end in (*commits, *files, *hunks) if end - start > 1
    )
    return list(ranges)[:most]


def routine_folds(analysis: Analysis) -> list[tuple[int, int]]:
    """Find the lines of a lock file that need no reading: hashes, and reformatting.

    A line with a fault, or with a signal of its own, is left out of them.
    """
    if not (locks := analysis.locks):
        return []
    notable = {change.span.line for change in locks.changes}
    notable |= {fault.span.line for package in locks.packages for fault in package.artifacts.faults}
    notable |= {s.span.line for s in analysis.signals_in(analysis.changesets, of_code=False)}
    routine: set[int] = set()
    for lock in locks.diffs:
        notable |= {fault.span.line for fault in lock.faults}
        routine.update(*lock.artifact_runs, *lock.reformatted)
    lines = sorted(routine - notable)
    starts = (line for line in lines if line - 1 not in routine or line - 1 in notable)
    ends = (line for line in lines if line + 1 not in routine or line + 1 in notable)
    # The first line of a fold stays in view, so that is the one above, where it is unchanged.
    runs = (
        (first - (analysis.text.mark(first - 1) == " " and first - 1 not in notable), last)
        for first, last in zip(starts, ends, strict=True)
    )
    return [(first, last) for first, last in runs if first < last]
