"""Folding ranges: commits, files and hunks."""

from __future__ import annotations

from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Commit

MOST_FOLDS = 5000
"""VS Code takes no more."""


def folds(document: Document, most: int = MOST_FOLDS) -> list[tuple[int, int]]:
    """First and last lines. Where there are too many, hunks are the first to go."""
    commits = [(p.start, p.end) for p in document.changesets if isinstance(p.heading, Commit)]
    files = [(section.start, section.end) for section in document.sections]
    hunks = [(hunk.line, hunk.end) for section in document.sections for hunk in section.hunks]
    ranges = dict.fromkeys(
        (start, end - 1) for start, end in (*commits, *files, *hunks) if end - start > 1
    )
    return sorted(list(ranges)[:most], key=lambda lines: (lines[0], -lines[1]))
