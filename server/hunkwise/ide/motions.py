"""Moving between hunks and files."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import chain

from hunkwise.syntax.document import Document


def step(document: Document, line: int, steps: int, *, by_hunk: bool) -> int | None:
    """The line of the hunk or file so many away, or of the last one on the way there."""
    if by_hunk:
        hunks = chain.from_iterable(section.hunks for section in document.sections)
        stops = [hunk.line for hunk in hunks]
    else:
        stops = [section.start for section in document.sections]
    if steps > 0:
        ahead = stops[bisect_right(stops, line) :]
    else:
        ahead = stops[: bisect_left(stops, line)][::-1]
    return ahead[min(max(1, abs(steps)), len(ahead)) - 1] if ahead else None
