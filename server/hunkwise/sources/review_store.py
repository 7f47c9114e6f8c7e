"""Viewed marks and notes on disk, in the format that docs/review-store.md describes."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_origin, get_type_hints

from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.files import SourceError, reason
from hunkwise.text import to_bytes

VERSION = 1
_LOCK_SECONDS = 10


class Mark(NamedTuple):
    path: str
    digest: str


class Extent(NamedTuple):
    """Where a note is, beyond the text of its first line."""

    change: str = ""
    """The id of a `Fingerprint`."""
    side: str = ""
    number: int = 0
    """The first line's number in the file on that side; 0 for a line that is of no file."""
    length: int = 0
    """How many lines follow the first."""
    last_text: str = ""
    outside: bool = False
    """Whether it was written side by side, on a line that the diff does not have."""
    heading: str = ""
    """The definition that the first line is in, as a hunk's header would name it."""


class Note(NamedTuple):
    """Its line is found again by the text on and around it."""

    id: str
    text: str
    path: str
    line_text: str
    before: str
    after: str
    offset: int
    unique: bool
    extent: Extent = Extent()


class Fingerprint(NamedTuple):
    """What tells one change from others, and outlasts edits to it."""

    id: str
    release: str
    commit: str
    subject: str
    repository: str
    places: list[str]
    files: dict[str, str]
    """For each path, a sample of the hashes of its changed lines, and one of its context's."""


class State(NamedTuple):
    viewed: tuple[Mark, ...] = ()
    notes: tuple[Note, ...] = ()
    changes: tuple[Fingerprint, ...] = ()


_Entry = TypeVar("_Entry", Mark, Note, Extent, Fingerprint)
_TYPES = {
    kind: {key: get_origin(hint) or hint for key, hint in get_type_hints(kind).items()}
    for kind in (Mark, Note, Extent, Fingerprint)
}


class ReviewStore:
    """One file. Unless it exists already, it takes `document` as the name of its first home."""

    def __init__(self, path: Path, document: str = "") -> None:
        self.path = path
        self._document = document

    @classmethod
    def named(cls, document: str) -> ReviewStore:
        name = hashlib.sha256(to_bytes(document)).hexdigest()[:32]
        return cls(reviews_folder() / f"{name}.json", document)

    def load(self) -> State:
        """Raises `SourceError` for a store that is damaged or newer, and leaves it as it is."""
        if not self.path.exists():
            return State()
        try:
            data = json.loads(disk.read_file(self.path, Limits()))
            if type(data["version"]) is int and data["version"] > VERSION:
                raise SourceError("it is from a newer Hunkwise; upgrade to use it")
            if data["version"] != VERSION:
                raise ValueError(data["version"])
            self._document = data.get("document", self._document)
            return _state(data)
        except SourceError as error:
            cause = str(error)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            cause = "it is damaged; repair it or move it away"
        raise SourceError(f"The review store {self.path} was left untouched: {cause}")

    def update(self, change: Callable[[State], State]) -> None:
        """Read, change and write under a lock, so that two editors lose nothing of each other's."""
        from filelock import FileLock

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                before = self.load()
                if (state := change(before)) != before:
                    data = {"version": VERSION, "document": self._document, **_data(state)}
                    disk.replace_file(self.path, json.dumps(data, indent=1).encode(), 0o600)
        except OSError as error:
            raise SourceError(f"Cannot save the review to {self.path}: {reason(error)}") from error


def reviews_folder() -> Path:
    return dirs.state_folder() / "reviews"


class StoredReviews:
    """Every store that can be read. Each is parsed again only when its file changes."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[disk.Stamp, State]] = {}

    def load(self) -> dict[Path, State]:
        try:
            with os.scandir(reviews_folder()) as entries:
                names = sorted(entry.path for entry in entries if entry.name.endswith(".json"))
        except OSError:
            return {}
        self._known = known = {name: found for name in names if (found := self._load(name))}
        return {Path(name): state for name, (_, state) in known.items()}

    def _load(self, name: str) -> tuple[disk.Stamp, State] | None:
        stamp, known = disk.stamp(Path(name)), self._known.get(name)
        if not stamp or (known and known[0] == stamp):
            return stamp and known
        try:
            return stamp, ReviewStore(Path(name)).load()
        except SourceError:
            return None


def _state(data: Mapping[str, Any]) -> State:
    extents = {key: _entry(Extent, item) for key, item in data.get("extents", {}).items()}
    viewed, notes, changes = data["viewed"], data["notes"], data.get("changes", [])
    if not all(type(items) is list for items in (viewed, notes, changes)):
        raise TypeError
    state = State(
        tuple(_entry(Mark, item) for item in viewed),
        tuple(_entry(Note, item | {"extent": extents.get(item["id"], Extent())}) for item in notes),
        tuple(_entry(Fingerprint, item) for item in changes),
    )
    if any(type(text) is not str for c in state.changes for text in (*c.places, *c.files.values())):
        raise TypeError
    return state


def _data(state: State) -> dict[str, object]:
    """Keep `viewed` and `notes` to the fields that every release reads."""
    return {
        "viewed": [mark._asdict() for mark in state.viewed],
        "notes": [dict(zip(Note._fields[:-1], note, strict=False)) for note in state.notes],
        "extents": {note.id: note.extent._asdict() for note in state.notes},
        "changes": [change._asdict() for change in state.changes],
    }


def _entry(kind: type[_Entry], item: dict[str, Any]) -> _Entry:
    item = kind._field_defaults | item
    if any(type(item[key]) is not expected for key, expected in _TYPES[kind].items()):
        raise TypeError(kind)
    return kind(**item)
