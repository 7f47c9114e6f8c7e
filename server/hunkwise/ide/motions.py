"""Moving between hunks and files."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from hunkwise.syntax.document import Document


def stops(document: Document, *, by_hunk: bool) -> list[int]:
    if by_hunk:
        return [hunk.line for section in document.sections for hunk in section.hunks]
    return [section.start for section in document.sections]


def step(lines: list[int], line: int, steps: int) -> int | None:
    """Find the stop so many away, or the last one on the way there."""
    ahead = (
        lines[bisect_right(lines, line) :] if steps > 0 else lines[: bisect_left(lines, line)][::-1]
    )
    return ahead[min(max(1, abs(steps)), len(ahead)) - 1] if ahead else None
