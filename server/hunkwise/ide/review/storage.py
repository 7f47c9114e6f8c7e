"""Finds the stored reviews of a document's changes, and saves to them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.ide.review.fingerprints import BY_NAME, Candidate, Match, candidates
from hunkwise.ide.review.review import Review, Update
from hunkwise.sources.review_store import Fingerprint, Note, ReviewStore, State, StoredReviews


class Home(NamedTuple):
    """Where a document is."""

    name: str
    """Names its store, unless the review of another change has that."""
    is_shared: bool = False
    """Whether any number of documents go by that name, as untitled ones do."""
    buffer: str = ""
    """For those, what tells this one from the others while it is open."""

    @property
    def place(self) -> str:
        return self.buffer if self.is_shared else self.name


_MOST_VERSIONS = 4
_Links = dict[str, list[tuple[Match, Candidate]]]
"""For the id of each stored change that is in the document, its matches, the best first."""


class Storage:
    """What the stores hold for one document at one moment. Raises `SourceError`."""

    def __init__(self, analysis: Analysis, home: Home, stored: StoredReviews) -> None:
        self._analysis, self._home, self._own = analysis, home, ReviewStore.named(home.name)
        self._candidates = candidates(analysis, home.place)
        self._states = stored.load()
        if self._own.path not in self._states:
            self._own.load()  # Its absence is no failure, but damage is.
        self._links = {
            path: links for path, state in self._states.items() if (links := self._linked(state))
        }
        self._unclaimed = self._without_fingerprints()

    @property
    def paths(self) -> list[Path]:
        """The stores that hold some of this review, or would."""
        return list(dict.fromkeys([self._own.path, *self._links]))

    def review(self) -> Review:
        viewed, notes, scopes = list(self._unclaimed.viewed), list(self._unclaimed.notes), {}
        for path, links in self._links.items():
            viewed += self._states[path].viewed
            for note, scope in self._notes_in(self._states[path], links):
                notes.append(note)
                scopes[note.id] = [candidate.lines for candidate in scope]
        unique = {note.id: note for note in notes}
        return Review(self._analysis, State(tuple(viewed), tuple(unique.values())), scopes)

    def save(self, update: Update) -> None:
        """Add to one store and then remove from the others, so that a failure loses nothing."""
        self.remember()
        target = self._target()
        target.update(partial(self._updated, update))
        for path in self._links.keys() | ({self._own.path} if any(self._unclaimed) else set()):
            if path != target.path:
                ReviewStore(path).update(partial(_without, update))

    def remember(self) -> None:
        """Record the changes as they are now, so that the review follows the next move or edit."""
        if self._owns_unclaimed:
            review = Review(self._analysis, self._unclaimed)
            lines = [entry.line for entry in review.entries if review.has_viewed(entry)]
            notes = [(placed.home, placed.note) for placed in review.notes]
            self._own.update(partial(self._claimed, [0, *lines], notes))
        for path in self._links:
            ReviewStore(path).update(self._refreshed)

    def _linked(self, state: State) -> _Links:
        found = ((key, self._nearest(versions)[1]) for key, versions in _versions(state).items())
        return {identifier: matches for identifier, matches in found if matches}

    def _nearest(
        self, versions: Sequence[Fingerprint]
    ) -> tuple[Fingerprint, list[tuple[Match, Candidate]]]:
        """Find the version of a change that the document is most like, and its matches."""
        found = [(version, self._matches(version)) for version in versions]
        return max(found, key=lambda each: [(m.paths is None, m.strength) for m, _ in each[1][:1]])

    def _matches(self, change: Fingerprint) -> list[tuple[Match, Candidate]]:
        """A change that is here as a whole is no part of another one, however alike they are."""
        found = [(match, each) for each in self._candidates if (match := each.match(change))]
        found.sort(key=lambda pair: pair[1].rank(change, pair[0]), reverse=True)
        least = int(found[0][0].strength) if found else 0
        return [pair for pair in found if pair[0].strength >= least]

    def _notes_in(self, state: State, links: _Links) -> Iterator[tuple[Note, list[Candidate]]]:
        """Give each note of this document, with the changesets that its line may be in."""
        here = {change.id for change in state.changes if self._home.place in change.places}
        versions = _versions(state)
        is_series = len(self._analysis.changesets) > 1
        is_same_series = is_series and 2 * len(links) >= len(versions)
        renames = {
            (identifier, old): new
            for identifier, ((_, candidate), *_) in links.items()
            for version in versions[identifier]
            for old, new in candidate.renames(version).items()
        }
        for note in state.notes:
            matches = links.get(note.extent.change, [])
            if scope := [
                c for match, c in matches if match.paths is None or note.path in match.paths
            ]:
                path = renames.get((note.extent.change, note.path), note.path)
                yield note._replace(path=path), scope
            elif not note.extent.change:
                yield note, self._candidates
            elif not matches and (is_same_series or note.extent.change in here):
                yield note, []  # Its patch was dropped from the series.

    def _without_fingerprints(self) -> State:
        """Take what fits this document from a store that only its name ties to one."""
        state = self._states.get(self._own.path, State())
        if state.changes or not any(state):
            return State()
        review = Review(self._analysis, state)
        found = tuple(placed.note for placed in review.notes if placed.first is not None)
        is_found = bool(found) or any(map(review.has_viewed, review.entries))
        stored = {mark.path for mark in state.viewed} | {note.path for note in state.notes}
        paths = {entry.change.path or "" for entry in review.entries} | {""}
        if self._home.is_shared:
            return state if is_found and stored <= paths else State(state.viewed * is_found, found)
        return state if is_found or stored == {""} or (stored & paths) - {""} else State()

    @property
    def _owns_unclaimed(self) -> bool:
        return any(self._unclaimed) and self._unclaimed == self._states[self._own.path]

    def _target(self) -> ReviewStore:
        if self._own.path in self._links or self._owns_unclaimed:
            return self._own
        for path, links in self._links.items():
            if any(matches[0][0].paths is None for matches in links.values()):
                return ReviewStore(path)
        if not self._home.is_shared and not any(self._states.get(self._own.path, ())):
            return self._own
        return ReviewStore.named(f"{self._home.name} {os.urandom(6).hex()}")

    def _updated(self, update: Update, state: State) -> State:
        state = _without(update, state)
        state = state._replace(viewed=tuple(dict.fromkeys([*state.viewed, *update.marked])))
        return self._claimed(update.lines, update.noted, state)

    def _claimed(
        self, lines: Sequence[int], notes: Sequence[tuple[int, Note]], state: State
    ) -> State:
        """Put notes in a store, with the fingerprints of their changes and of those at `lines`."""
        known: dict[int, list[str]] = defaultdict(list)
        for identifier, ((match, candidate), *_) in self._linked(state).items():
            known[candidate.index] += [identifier] * (match.paths is None)
        changes = list(state.changes)

        def change_at(line: int, path: str | None = None) -> str:
            around = [c for c in self._candidates if line in c.lines] or self._candidates
            # A package's line stands for its files, and is a line of the lock file too.
            candidate = next((c for c in around if c.lock and c.lock != path), around[0])
            if not known[candidate.index]:
                changes.append(candidate.fingerprint(os.urandom(6).hex()))
                known[candidate.index].append(changes[-1].id)
            return known[candidate.index][0]

        for line in dict.fromkeys(lines):
            change_at(line)
        kept = {note.id: note for note in state.notes}
        for line, note in notes:
            # A reworded note keeps its change, which this document may not have.
            is_tied = any(change.id == note.extent.change for change in changes)
            change = note.extent.change if is_tied else change_at(line, note.path)
            kept[note.id] = note._replace(extent=note.extent._replace(change=change))
        return State(state.viewed, tuple(kept.values()), tuple(changes))

    def _refreshed(self, state: State) -> State:
        def refreshed(versions: list[Fingerprint]) -> list[Fingerprint]:
            change, matches = self._nearest(versions)
            if not matches or matches[0][0].paths is not None:
                return versions
            candidate = matches[0][1]
            fresh = candidate.fingerprint(change.id, change.places)
            # One file of a release, or a commit's message alone, says less than what is known.
            is_less = len(fresh.files) < len(change.files) or not candidate.sections
            if matches[0][0].strength >= BY_NAME and is_less:
                return versions
            if change.files.keys() <= fresh.files.keys() and change.commit in ("", fresh.commit):
                return [fresh if version is change else version for version in versions]
            # The earlier version may come back, and its notes must then be found.
            first, *later = versions if fresh in versions else [*versions, fresh]
            return [first, *later[1 - _MOST_VERSIONS :]]

        changes = chain.from_iterable(map(refreshed, _versions(state).values()))
        return state._replace(changes=tuple(changes))


def _versions(state: State) -> dict[str, list[Fingerprint]]:
    """Give each change's fingerprints by its id, the earliest first."""
    versions: dict[str, list[Fingerprint]] = {}
    for change in state.changes:
        versions.setdefault(change.id, []).append(change)
    return versions


def _without(update: Update, state: State) -> State:
    return state._replace(
        viewed=tuple(mark for mark in state.viewed if mark not in update.unmarked),
        notes=tuple(note for note in state.notes if note.id not in update.dropped),
    )
