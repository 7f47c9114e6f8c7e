"""Viewed marks and notes, laid over the document as it is now. The diff itself is never changed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.changes.review_order import Entry
from hunkwise.ide.review.fingerprints import line_ranges
from hunkwise.ide.review.marks import Viewed, in_project, marks_for, project_of, release_of
from hunkwise.ide.review.notes import Anchors
from hunkwise.lazy import lazy
from hunkwise.sources.review_store import Mark, Note, State
from hunkwise.syntax.model import Side


class Update(NamedTuple):
    """A change to a review, for its stores to take. Lines say which changesets it is about."""

    lines: Sequence[int] = ()
    marked: Sequence[Mark] = ()
    unmarked: Collection[Mark] = ()
    noted: Sequence[tuple[int, Note]] = ()
    dropped: Collection[str] = ()


class Placed(NamedTuple):
    """A note, and where it is in this document."""

    note: Note
    path: str
    """The file that it is about. For a row of RECORD, that is the row's."""
    home: int
    """The line to show it on: its first, or else its file's or its changeset's."""
    first: int | None
    last: int | None
    absence: str | None
    """Why it has no line here."""


class Review:
    """`scopes` has, by a note's id, the changesets that it is of. Without one it may be of any."""

    def __init__(
        self, analysis: Analysis, state: State, scopes: Mapping[str, Sequence[range]] | None = None
    ) -> None:
        self.analysis = analysis
        self._state = state
        self._scopes = scopes or {}
        self._viewed = Viewed(state.viewed)
        self._anchors = Anchors(analysis.document, partial(_package_at, analysis))

    @lazy
    def entries(self) -> list[Entry]:
        """Every changed file, in reading order."""
        return [entry for part in self.analysis.review_parts for entry in part.entries]

    def entry_at(self, line: int) -> Entry | None:
        """Find the file that a header, a hunk or a changed row is about."""
        changeset, section, _, _ = self.analysis.document.locate(line)
        if not changeset or not section:
            return None
        changes = self.analysis.changes_in(changeset)
        pair = changes.pair_at(section, line)
        change = (pair and changes.change_for(pair)) or changes.change_of(section)
        own = (entry for entry in self.entries if entry.changes is changes)
        key = change.path, change.section
        return next((e for e in own if (e.change.path, e.change.section) == key), None)

    def entry_named(self, path: str, near: int, release: str = "") -> Entry | None:
        """Find a file by name: in a release, else in the changeset at a line, else the nearest."""
        own = self.scope_at(near)

        def remoteness(entry: Entry) -> tuple[bool, bool, int]:
            line = listed_line(entry.changes, entry.change)
            is_other = release not in ("", release_of(entry.changes))
            return is_other, line not in own, abs(line - near)

        named = (entry for entry in self.entries if (entry.change.path or "") == path)
        return min(named, key=remoteness, default=None)

    def scope_at(self, line: int) -> range:
        """Give the lines of the changeset around a line."""
        ranges = line_ranges(self.analysis.document)
        return next((lines for lines in ranges if line in lines), ranges[-1])

    def is_viewed(self, changes: Changes, change: FileChange) -> bool:
        return self._viewed.has(changes, change)

    def has_viewed(self, entry: Entry) -> bool:
        return self.is_viewed(entry.changes, entry.change)

    def marking(self, entries: Sequence[Entry], viewed: bool) -> Update:
        marks = [
            (mark, project_of(changes))
            for _, change, changes in entries
            for mark in marks_for(changes, change)
        ]
        if viewed:
            stored = {each for mark, own in marks for each in (mark, in_project(mark, own))}
            return Update([entry.line for entry in entries], marked=sorted(stored))
        # Another view of the same wheels may have marked the file by its own text.
        projects = {e.change.path or "": project_of(e.changes) for e in entries if e.changes.wheels}
        alike = self._viewed.of_paths(projects)
        chosen = {entry.changes for entry in entries}
        for _, change, changes in self.entries if self.analysis.locks else ():
            if change.path in projects and changes not in chosen:  # Another package's `setup.py`.
                alike.difference_update(marks_for(changes, change))
        marks += [(mark, projects[mark.path]) for mark in alike]
        return Update(unmarked=self._viewed.withdrawn(marks))

    @lazy
    def notes(self) -> list[Placed]:
        """In the order of the document."""
        return sorted(map(self._place, self._state.notes), key=lambda placed: placed.home)

    def note_on(self, first: int, last: int, text: str, side: Side = Side.NEW) -> Note:
        return self._anchors.note(first, last, text, self.scope_at(first), side)

    def noting(self, first: int, last: int, text: str) -> Update:
        """Put a note on some lines, in place of any that starts there. An empty text removes."""
        there = [placed.note for placed in self.notes if placed.first == first]
        return replacing(there, first, self.note_on(first, last, text))

    def rewording(self, identifier: str, text: str) -> Update:
        """Change a note's text, and leave it where it is. An empty text removes it."""
        for placed in self.notes:
            if placed.note.id == identifier:
                return replacing([placed.note], placed.home, placed.note._replace(text=text))
        return Update()

    def _place(self, note: Note) -> Placed:
        scope = self._scopes.get(note.id, [range(len(self.analysis.text))])
        if lines := self._anchors.find(note, scope):
            row = self.analysis.row_pair_at(lines[0])
            return Placed(note, row[1].path if row else note.path, lines[0], *lines, None)
        if not scope:
            return Placed(note, note.path, 0, None, None, "its patch is gone")
        package = self.analysis.locks and self.analysis.locks.change_at(scope[0].start)
        if package and package.name and note.path != package.lock:
            return Placed(note, note.path, package.span.line, None, None, f"in {package.name}")
        files = (
            (changes.span_of(change).line, change.shown)
            for lines in scope
            for changes in self.analysis.changesets
            if changes.changeset.start in lines
            for change in changes.files
            if change.path == note.path
        )
        home, is_shown = next(files, (scope[0].start, None))
        is_left_out = is_shown is False or (is_shown and note.extent.outside)
        absence = "on a line that this diff leaves out" if is_left_out else "its line is gone"
        return Placed(note, note.path, home, None, None, absence)


def listed_line(changes: Changes, change: FileChange) -> int:
    """Give the line that stands for a file. Each locked version of a package has its own."""
    package, upgrade = changes.package, changes.upgrade
    if package and upgrade and package.new[1:]:
        for release in package.new:
            if release.span and release.version == upgrade.version(Side.NEW):
                return release.span.line
    return changes.span_of(change).line


def _package_at(analysis: Analysis, line: int) -> str:
    change = analysis.locks and analysis.locks.change_at(line)
    return (change and change.name) or ""


def replacing(notes: Sequence[Note], line: int, fresh: Note) -> Update:
    """Put a note in the place of others. It keeps the id of the first, for a client's thread."""
    fresh = fresh._replace(id=notes[0].id if notes else fresh.id, text=fresh.text.strip())
    return Update(noted=[(line, fresh)] if fresh.text else [], dropped={n.id for n in notes})
