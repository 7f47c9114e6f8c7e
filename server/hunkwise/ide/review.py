"""Viewed marks and notes, laid over the document as it is now. The diff itself is never changed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import FileChange, Verdict
from hunkwise.changes.review_order import Entry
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
        return [entry for part in self.analysis.parts for entry in part.entries]

    def change_at(self, line: int) -> FileChange | None:
        """The file that a header, a hunk or a changed row is about."""
        changeset, section, _, _ = self.analysis.document.locate(line)
        if not changeset or not section:
            return None
        changes = self.analysis.changes_in(changeset)
        pair = changes.pair_at(section, line)
        return (pair and changes.change_for(pair)) or changes.change_of(section)

    def is_viewed(self, change: FileChange) -> bool:
        marked = (change.path or "") in self._marked_paths
        return marked and not self._marks.isdisjoint(self._marks_for(change))

    def with_viewed(self, files: list[FileChange], viewed: bool) -> State:
        marks = {mark for change in files for mark in self._marks_for(change)}
        # Another view of the same wheels may have marked the file by its own text.
        paths = {mark.path for mark in marks} if self.analysis.file_pairs and not viewed else ()
        others = (m for m in self._state.viewed if m not in marks and m.path not in paths)
        return self._state._replace(viewed=(*others, *(sorted(marks) if viewed else ())))

    def next_unviewed(self, line: int) -> Entry | None:
        """In the document's order, going round at the end."""
        entries = [entry for entry in self.entries if not self.is_viewed(entry.change)]

        def distance(entry: Entry) -> int:
            return (entry.line - line - 1) % len(self.analysis.text)

        return min(entries, key=distance, default=None)

    @lazy
    def _commits(self) -> dict[int, str]:
        """The commit of each file that git alone reveals."""
        return {
            id(change): changes.commit.identifier
            for _, change, changes in self.entries
            if changes.commit and not (change.section or change.rows or changes.wheels)
        }

    def _marks_for(self, change: FileChange) -> Iterator[Mark]:
        """A file is known by its text in the diff, and by its hashes unless that is in doubt."""
        contents = [f"{change.old_hash} {change.new_hash} {change.old_size} {change.new_size}"]
        if section := change.section:
            changeset = self.analysis.document.locate(section.start).changeset
            account = changeset and self.analysis.changes_in(changeset).account
            if not account or account.verification(section).verdict is not Verdict.VERIFIED:
                contents.clear()
            lines = self.analysis.text.lines[section.start : section.end]
            contents.append("\n".join(line.removesuffix("\r") for line in lines))
        elif commit := self._commits.get(id(change)):
            contents = [commit]  # A file that a commit's diff leaves out has no hashes.
        for content in contents:
            yield Mark(change.path or "", hashlib.sha256(to_bytes(content)).hexdigest())

    @lazy
    def notes(self) -> list[tuple[Note, int | None]]:
        """Each note with its line, or None if that line is gone."""
        return [(note, self._line_of(note)) for note in self._state.notes]

    def home_of(self, note: Note) -> int:
        """Where to show a note whose line is not in this document."""
        entry = next((e for e in self.entries if e.change.path == note.path), None)
        return entry.line if entry else 0

    def absence_of(self, note: Note) -> str:
        """Why. It may have been written in the diff of a file that this document leaves out."""
        left_out = any(e.change.path == note.path and not e.change.shown for e in self.entries)
        return "on a line that this diff leaves out" if left_out else "its line is gone"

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
