"""Folding ranges: commits, files and hunks."""

from __future__ import annotations

from collections.abc import Iterator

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
    return sorted(list(ranges)[:most], key=lambda lines: (lines[0], -lines[1]))
