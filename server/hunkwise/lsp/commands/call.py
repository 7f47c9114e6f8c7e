"""One call of a command: its arguments, and ways to answer it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from hunkwise.changes.review_order import Entry
from hunkwise.ide.locations import View
from hunkwise.ide.review import Review
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session
from hunkwise.lsp.workspace import path_of
from hunkwise.sources.files import Progress
from hunkwise.sources.finder import Finder, pinned
from hunkwise.sources.review_store import State
from hunkwise.sources.watch import Watch
from hunkwise.text import Position

T = TypeVar("T")


START = types.Range(types.Position(0, 0), types.Position(0, 0))


class Call:
    """One command's arguments, and the snapshot that was current when it came."""

    def __init__(self, session: Session, arguments: object) -> None:
        self.session = session
        self._arguments = arguments if isinstance(arguments, dict) else {}
        self._snapshot = session.documents.get(self.get("uri", str, ""))

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        value = self._arguments.get(name)
        value = default if value is None else value
        if type(value) is not kind:
            raise Refusal(
                f"The command needs {name}, a {kind.__name__}", types.ErrorCodes.InvalidParams
            )
        return value

    def has(self, name: str) -> bool:
        return self._arguments.get(name) is not None

    @property
    def snapshot(self) -> Snapshot:
        if not self._snapshot:
            raise Refusal(
                "The command needs the uri of an open document", types.ErrorCodes.InvalidParams
            )
        return self._snapshot

    @property
    def line(self) -> int:
        return self.snapshot.mapper.from_client(types.Position(self._coordinate("line"), 0)).line

    @property
    def position(self) -> Position:
        at = types.Position(self._coordinate("line"), self._coordinate("character"))
        return self.snapshot.mapper.from_client(at)

    def _coordinate(self, name: str) -> int:
        value = self.get("position", dict, {name: 0}).get(name)
        if type(value) is not int or not 0 <= value < 2**31:
            raise Refusal(f"The position needs a {name}", types.ErrorCodes.InvalidParams)
        return value

    def entry(self, review: Review) -> Entry:
        """The changed file at the position; with `path`, the one of that name nearest to it."""
        line = self.line
        if self.has("path"):
            named = [
                entry for entry in review.entries if entry.change.path == self.get("path", str)
            ]
            found = min(
                named,
                key=lambda e: abs(e.line - line),
                default=None,
            )
        else:
            change = review.change_at(line)
            key = change and (change.path, change.section)
            found = next(
                (e for e in review.entries if (e.change.path, e.change.section) == key), None
            )
        if not found:
            raise Refusal("There is no changed file here")
        return found

    async def go(self, location: types.Location | None) -> types.Location | None:
        if location and self.get("show", bool, False):
            await self.session.client.show(location)
        return location

    async def open(self, view: Callable[[], View | Path]) -> types.Location | None:
        uri = await self.session.run(lambda: self.session.views.uri(view()), slow=True)
        return await self.go(types.Location(uri, START))

    async def save(self, change: Callable[[Review], State]) -> None:
        def work() -> None:
            context = self.snapshot.context
            context.store.update(lambda state: change(Review(context.analysis, state)))

        await self.session.run(work)
        self.session.renew([self.snapshot])
        await self.session.look_again()  # Other open documents may share this review.

    def finder(self, progress: Progress) -> Finder:
        context = self.session.workspace.check_context(None, [], Watch())
        return context._replace(fetch=progress).finder()

    def wheel(self, name: str, finder: Finder) -> Path:
        """From a URI, a path in the workspace, or `name==version`."""
        argument = self.get(name, str)
        folders = self.session.workspace.folders
        path = path_of(argument) or Path(*folders[:1], Path(argument).expanduser())
        return finder.named(argument if pinned(argument) else str(path))
