"""Viewed marks and notes on disk, in the format that docs/review-store.md describes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.files import SourceError, reason
from hunkwise.text import to_bytes

VERSION = 1
_LOCK_SECONDS = 10


class Mark(NamedTuple):
    path: str
    digest: str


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


class State(NamedTuple):
    viewed: tuple[Mark, ...] = ()
    notes: tuple[Note, ...] = ()


_Entry = TypeVar("_Entry", Mark, Note)


class ReviewStore:
    def __init__(self, document: str) -> None:
        self.document = document
        name = hashlib.sha256(to_bytes(document)).hexdigest()[:32]
        self.path: Path = dirs.state_folder() / "reviews" / f"{name}.json"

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
            return State(_entries(Mark, data["viewed"]), _entries(Note, data["notes"]))
        except SourceError as error:
            cause = str(error)
        except (ValueError, KeyError, TypeError, RecursionError):
            cause = "it is damaged; repair it or move it away"
        raise SourceError(f"The review store {self.path} was left untouched: {cause}")

    def update(self, change: Callable[[State], State]) -> None:
        """Read, change and write under a lock, so that two editors lose nothing of each other's."""
        from filelock import FileLock

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                state = change(self.load())
                data = {
                    "version": VERSION,
                    "document": self.document,
                    "viewed": [mark._asdict() for mark in state.viewed],
                    "notes": [note._asdict() for note in state.notes],
                }
                disk.replace_file(self.path, json.dumps(data, indent=1).encode(), 0o600)
        except OSError as error:
            raise SourceError(f"Cannot save the review to {self.path}: {reason(error)}") from error


def _entries(kind: type[_Entry], items: list[dict[str, Any]]) -> tuple[_Entry, ...]:
    types = get_type_hints(kind)
    if type(items) is not list or any(
        type(i[key]) is not types[key] for i in items for key in types
    ):
        raise TypeError(kind)
    return tuple(kind(**item) for item in items)
