"""Viewed marks and notes, laid over the document as it is now. The diff itself is never changed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import FileChange
from hunkwise.changes.reading import Entry, reading_order
from hunkwise.changes.signals import span_of
from hunkwise.lazy import lazy
from hunkwise.sources.review_store import Mark, Note, State
from hunkwise.text import to_bytes

_LONGEST_ANCHOR = 500


class Review:
    """Methods that start with `with_` give the next state, for the store to save."""

    def __init__(self, analysis: Analysis, state: State) -> None:
        self.analysis = analysis
        self._state = state
        self._marks = set(state.viewed)
        self._marked_paths = {mark.path for mark in state.viewed}

    @lazy
    def entries(self) -> list[Entry]:
        """Every changed file, in reading order."""
        return [entry for group in reading_order(self.analysis.parts).values() for entry in group]

    def change_at(self, line: int) -> FileChange | None:
        """The file that a header, a hunk or a changed row is about."""
        part, section, _, _ = self.analysis.document.locate(line)
        if not part or not section:
            return None
        changes = self.analysis.changes_in(part)
        pair = changes.pair_at(section, line)
        return (pair and changes.change_for(pair)) or changes.change_of(section)

    def is_viewed(self, change: FileChange) -> bool:
        return (change.path or "") in self._marked_paths and self._mark(change) in self._marks

    def with_viewed(self, change: FileChange, viewed: bool) -> State:
        mark = self._mark(change)
        others = tuple(other for other in self._state.viewed if other != mark)
        return self._state._replace(viewed=(*others, mark) if viewed else others)

    def next_unviewed(self, line: int) -> Entry | None:
        """In the document's order, going round at the end."""
        entries = [entry for entry in self.entries if not self.is_viewed(entry.change)]

        def distance(entry: Entry) -> int:
            return (span_of(entry.changes, entry.change).line - line - 1) % len(self.analysis.text)

        return min(entries, key=distance, default=None)

    def _mark(self, change: FileChange) -> Mark:
        """A shown file is known by its text in the diff, and any other by its hashes."""
        if section := change.section:
            lines = self.analysis.text.lines[section.start : section.end]
            content = "\n".join(line.removesuffix("\r") for line in lines)
        else:
            content = f"{change.old_hash} {change.new_hash} {change.old_size} {change.new_size}"
        return Mark(change.path or "", hashlib.sha256(to_bytes(content)).hexdigest())

    @lazy
    def notes(self) -> list[tuple[Note, int | None]]:
        """Each note with its line, or None if that line is gone."""
        return [(note, self._line_of(note)) for note in self._state.notes]

    def home_of(self, note: Note) -> int:
        """Where to show a note that has lost its line."""
        return next((start for start, _ in self._blocks(note.path)), 0)

    def with_note(self, line: int, text: str) -> State:
        """Put a note on a line, in place of any that is there. An empty text only removes."""
        kept = tuple(note for note, at in self.notes if at != line)
        if not text.strip():
            return self._state._replace(notes=kept)
        section = self.analysis.document.locate(line).section
        path = (section and section.path) or ""
        before, own, after = map(self._anchor, (line - 1, line, line + 1))
        offset = line - (section.start if section and path else 0)
        unique = len(self._lines_like(path, own)) == 1
        note = Note(os.urandom(6).hex(), text.strip(), path, own, before, after, offset, unique)
        return self._state._replace(notes=(*kept, note))

    def without_note(self, identifier: str) -> State:
        return self._state._replace(notes=tuple(n for n in self._state.notes if n.id != identifier))

    def _line_of(self, note: Note) -> int | None:
        """A line that has twins must keep a neighbour, or the note could pass to one of them."""
        candidates = self._lines_like(note.path, note.line_text)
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

    def _lines_like(self, path: str, anchor: str) -> list[tuple[int, int]]:
        lines = self.analysis.text.lines
        return [
            (start, line)
            for start, end in self._blocks(path)
            for line in range(start, end)
            if lines[line].startswith(anchor) and self._anchor(line) == anchor
        ]

    def _blocks(self, path: str) -> Iterator[tuple[int, int]]:
        if not path:
            yield 0, len(self.analysis.text)
        yield from ((s.start, s.end) for s in self.analysis.document.sections if s.path == path)

    def _anchor(self, line: int) -> str:
        return self.analysis.text.content(line)[:_LONGEST_ANCHOR]
