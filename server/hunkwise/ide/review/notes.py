"""Ties a note to its lines by their text, and finds them again."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from hunkwise.ide.review.headings import headed_lines
from hunkwise.sources.review_store import Extent, Note
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import HunkLine, line_at
from hunkwise.syntax.model import Side

LONGEST_ANCHOR = 500
_SUBJECT = "Subject: "
_PACKAGE = "[[package]] "


def new_id() -> str:
    return os.urandom(6).hex()


def hunk_line_at(document: Document, line: int) -> HunkLine | None:
    hunk = document.locate(line).hunk
    return line_at(document.text, hunk, line) if hunk and hunk.numbered else None


def end_of(note: Note, first: int, limit: int, is_like: Callable[[int, str], bool]) -> int:
    """Find a range's last line. If that is gone, the note keeps only its first."""
    extent = note.extent
    lines = range(first + 1, min(limit, first + 4 * extent.length + 100)) if extent.length else ()
    alike = (line for line in lines if is_like(line, extent.last_text))
    return min(alike, key=lambda line: abs(line - first - extent.length), default=first)


class Anchors:
    """The notes' view of one diff. A scope is the lines to look in, the likeliest first."""

    def __init__(self, document: Document, package_at: Callable[[int], str]) -> None:
        """`package_at` names the package of a line in a lock file, which is its heading there."""
        self._document, self._package_at = document, package_at
        self._headings: dict[int, str] = {}

    def note(self, first: int, last: int, text: str, scope: range, side: Side = Side.NEW) -> Note:
        """Make a note on some lines, as far as they are of one file. Context counts as `side`."""
        section = self._document.locate(first).section
        path = (section and section.path) or ""
        last = min(last, (section.end if section else scope.stop) - 1)
        before, own, after = map(self._anchor, (first - 1, first, first + 1))
        offset = first - (section.start if section and path else 0)
        extent = (
            Extent(length=last - first, last_text=self._anchor(last)) if last > first else Extent()
        )
        if line := hunk_line_at(self._document, first):
            side = side.other if line.index_in(side) is None else side
            extent = extent._replace(side=side.value, number=(line.index_in(side) or 0) + 1)
            extent = extent._replace(heading=self._heading(first))
        unique = len(self._lines_like(path, own, scope)) == 1
        return Note(new_id(), text, path, own, before, after, offset, unique, extent)

    def find(self, note: Note, scope: Sequence[range]) -> tuple[int, int] | None:
        found = (self._first(note, lines) for lines in scope)
        if (first := next((line for line in found if line is not None), None)) is None:
            return None
        section = self._document.locate(first).section
        limit = section.end if section else len(self._document.text)
        if note.extent.outside and note.extent.length:
            number = note.extent.number + note.extent.length
            ends = (
                line for line in range(first, limit) if self._anchor(line) == note.extent.last_text
            )
            last = next((line for line in ends if self._has_number(line, note, number)), None)
            return None if last is None else (first, last)
        return first, end_of(note, first, limit, lambda line, text: self._anchor(line) == text)

    def _first(self, note: Note, scope: range) -> int | None:
        """A line that has twins must keep its heading and a neighbour, or it may be a twin."""
        candidates = self._lines_like(note.path, note.line_text, scope)
        if note.extent.outside:
            number = note.extent.number
            return next((at for _, at in candidates if self._has_number(at, note, number)), None)
        if note.extent.heading.startswith(_PACKAGE):  # All packages have lines that look alike.
            candidates = [at for at in candidates if self._heading(at[1]) == note.extent.heading]
        elif (heading := note.extent.heading) and not (note.unique and len(candidates) == 1):
            within = [each for each in candidates if self._heading(each[1]) in (heading, "")]
            candidates = within or (candidates if note.unique else [])
        ranked = [
            (
                (self._anchor(line - 1) == note.before) + (self._anchor(line + 1) == note.after),
                -abs(line - start - note.offset),
                line,
            )
            for start, line in candidates
        ]
        neighbours, _, line = max(ranked, default=(0, 0, None))
        return line if neighbours or (note.unique and len(candidates) == 1) else None

    def _heading(self, line: int) -> str:
        if package := self._package_at(line):
            return _PACKAGE + package
        if line not in self._headings and (hunk := self._document.locate(line).hunk):
            found = headed_lines(self._document.text, hunk)
            self._headings |= {each.line: heading for each, heading in found}
        return self._headings.get(line, "")

    def _has_number(self, line: int, note: Note, number: int) -> bool:
        found = hunk_line_at(self._document, line)
        index = found and (found.old if note.extent.side == Side.OLD else found.new)
        return index == number - 1

    def _lines_like(self, path: str, anchor: str, scope: range) -> list[tuple[int, int]]:
        lines = self._document.text.lines
        if not path and anchor.startswith(_SUBJECT):  # Its tag changes with each version.
            subjects = [(0, line) for line in scope if lines[line].startswith(_SUBJECT)]
            if len(subjects) == 1:
                return subjects
        return [
            (start, line)
            for start, block in self._blocks(path, scope)
            for line in block
            if lines[line].startswith(anchor) and self._anchor(line) == anchor
        ]

    def _blocks(self, path: str, scope: range) -> Iterator[tuple[int, range]]:
        if not path:
            yield 0, scope
        for section in self._document.sections:
            if section.path == path and section.start in scope:
                yield section.start, range(section.start, section.end)

    def _anchor(self, line: int) -> str:
        return self._document.text.content(line)[:LONGEST_ANCHOR]
