"""A tree with the changes of patches laid over it. Nothing is written to disk."""

from __future__ import annotations

from bisect import bisect_left
from operator import itemgetter
from typing import NamedTuple

from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder, PathKind
from hunkwise.text import from_bytes, split_lines
from hunkwise.wording import escape_unprintable


class Entry(NamedTuple):
    """What is at one path. A link's one line is its target."""

    kind: PathKind
    lines: list[str]
    patch: str | None = None
    """The name of the last patch of the series to change it."""
    owed: frozenset[str] = frozenset()
    """The lines that earlier hunks would have added, had they applied."""
    debtor: str | None = None
    """The last patch with such a hunk."""


ABSENT = Entry(PathKind.ABSENT, [])


class History:
    """The entries that each step of a series leaves behind."""

    def __init__(self) -> None:
        self.steps = 0
        self.spellings: dict[str, set[str]] = {}
        """The paths that patches have named, by their lower case."""
        self._entries: dict[str, list[tuple[int, Entry]]] = {}

    def add_step(self, changes: dict[str, Entry]) -> None:
        for path, entry in changes.items():
            self._entries.setdefault(path, []).append((self.steps, entry))
        self.steps += 1

    def before(self, step: int, path: str) -> Entry | None:
        entries = self._entries.get(path, [])
        index = bisect_left(entries, step, key=itemgetter(0))
        return entries[index - 1][1] if index else None


class Overlay:
    """The tree after `steps` steps of a history, and then after `changes`."""

    def __init__(self, files: Folder, history: History | None = None, steps: int = 0) -> None:
        self.files = files
        self.changes: dict[str, Entry] = {}
        self.patch: str | None = None
        """The name that `changes` will be known by to later patches."""
        self._history = history or History()
        self._steps = steps

    def kind(self, path: str) -> PathKind:
        """Tell what is at a path. Raises `SourceError`."""
        if entry := self._changed(path):
            return entry.kind
        parents = (path[:at] for at, character in enumerate(path) if character == "/")
        return PathKind.ABSENT if any(map(self._changed, parents)) else self.files.kind(path)

    def exists(self, path: str) -> bool:
        try:
            return self.kind(path) is not PathKind.ABSENT
        except SourceError:
            return False

    def entry(self, path: str) -> Entry:
        """Read what is at a path. Raises `SourceError`."""
        if entry := self._changed(path):
            return entry
        kind = self.kind(path)
        if kind is PathKind.LINK:
            return Entry(kind, [self.files.link_target(path)])
        data = self.files.read(path) if kind is PathKind.FILE else b""
        return Entry(kind, split_lines(from_bytes(data)))

    def require_one_spelling(self, paths: list[str]) -> None:
        """Raise `SourceError` where one file would be changed under two names."""
        for path in paths:
            spellings = self._history.spellings.setdefault(path.lower(), set())
            spellings.add(path)
            for other in spellings if len(spellings) > 1 and self.files.ignores_case else ():
                if other != path and (other in paths or self._changed(other)):
                    names = " and ".join(map(escape_unprintable, (other, path)))
                    raise SourceError(f"{names} are one file here, since letter case is ignored")

    def _changed(self, path: str) -> Entry | None:
        return self.changes.get(path) or self._history.before(self._steps, path)
