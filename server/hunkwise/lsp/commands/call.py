"""One call of a command: its arguments, and ways to answer it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from hunkwise.changes.review_order import Entry
from hunkwise.ide.locations import View
from hunkwise.ide.review.flow import is_shown_by
from hunkwise.ide.review.review import Review, Update
from hunkwise.ide.review.side_notes import SideReview
from hunkwise.ide.side_by_side import sides
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.positions import Mapper
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session
from hunkwise.lsp.uris import path_of
from hunkwise.sources.files import Progress, SourceError
from hunkwise.sources.finder import Finder, pinned
from hunkwise.sources.watch import Watch
from hunkwise.syntax.model import Side
from hunkwise.text import Position, Text

T = TypeVar("T")


START = types.Range(types.Position(0, 0), types.Position(0, 0))
SAVING = asyncio.Lock()
"""Each change to a review must see those that were asked for before it."""


class Call:
    """One command's arguments, and the snapshot that was current when it came."""

    def __init__(
        self, session: Session, arguments: object, token: types.ProgressToken | None = None
    ) -> None:
        self.session = session
        self._token = token
        self._arguments = arguments if isinstance(arguments, dict) else {}
        uri = self.get("uri", str, "")
        self._snapshot = session.documents.get(uri)
        self.uri = self._snapshot.source.uri if self._snapshot else uri
        view = session.views.get(self.uri)
        self.pane = view.pane if view else None
        self.side = self.pane.side if self.pane else None
        self._diff = self.pane and session.documents.get(self.get("diff", str, self.pane.diff))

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
    def diff(self) -> Snapshot:
        """The diff under review, also where the command is given in a view of one of its files."""
        if self.side and not self._diff:
            raise Refusal("This file's diff is closed; open it to go on with the review")
        return self._diff or self.snapshot

    @property
    def review(self) -> Review:
        return self.diff.context.review

    def side_review(self, review: Review | None = None) -> SideReview:
        review = review or self.review
        entry = self.entry(review)
        found = sides(review.analysis, entry.changes, entry.change)
        return SideReview(review, entry, found, self.side or Side.NEW)

    def mapper_of(self, text: Text) -> Mapper:
        return Mapper(text, self.session.client.units)

    @property
    def line(self) -> int:
        return self.line_in(self.snapshot.mapper)

    def line_in(self, mapper: Mapper, field: str = "position") -> int:
        return mapper.from_client(types.Position(self._coordinate(field, "line"), 0)).line

    @property
    def position(self) -> Position:
        at = types.Position(*(self._coordinate("position", name) for name in ("line", "character")))
        return self.snapshot.mapper.from_client(at)

    def _coordinate(self, field: str, name: str) -> int:
        value = self.get(field, dict, {name: 0}).get(name)
        if type(value) is not int or not 0 <= value < 2**31:
            raise Refusal(f"The {field} needs a {name}", types.ErrorCodes.InvalidParams)
        return value

    def entry(self, review: Review | None = None) -> Entry:
        """Find the changed file at the position; with `path`, the nearest one of that name."""
        review, pane = review or self.review, self.pane
        line = pane.line if pane else self.line
        if pane or self.has("path"):
            path = self.get("path", str, pane.path if pane else None)
            found = review.entry_named(path, line, pane.release if pane else "")
        elif unchanged := review.analysis.unchanged_file_at(line):
            raise SourceError(f"{unchanged} is unchanged, so it is no part of the review")
        else:
            found = review.entry_at(line)
        if not found:
            raise Refusal("There is no changed file here")
        return found

    def entry_as_seen(self, review: Review | None = None) -> Entry:
        """Find the same file, for a command that vouches for it. An outdated view is refused."""
        entry, pane = self.entry(review), self.pane if self._diff else None
        if pane and (entry.change.path or "") == pane.path and not is_shown_by(pane, entry):
            raise Refusal("The file has changed since this view was opened; open it again")
        return entry

    async def go(self, location: types.Location | None) -> types.Location | None:
        if location and self.get("show", bool, False):
            await self.session.client.show(location)
        return location

    async def open(self, view: Callable[[], View | Path]) -> types.Location | None:
        uri = await self.session.run(lambda: self.session.views.uri(view()), slow=True)
        return await self.go(types.Location(uri, START))

    async def save(self, snapshot: Snapshot, update: Callable[[Review], Update]) -> None:
        def work() -> None:
            storage = snapshot.context.storage()
            storage.save(update(storage.review()))

        async with SAVING:
            await self.session.run(work)
        self.session.renew([snapshot])
        await self.session.look_again()  # Other open documents may share this review.

    def progress(self) -> AbstractAsyncContextManager[Progress]:
        return self.session.client.progress(self._token)

    def finder(self, progress: Progress) -> Finder:
        context = self.session.workspace.check_context(None, [], Watch())
        return context._replace(fetch=progress).finder()

    def release(self, name: str) -> str:
        """Give `name==version` as it is, and a URI or a path in the workspace as a path."""
        argument = self.get(name, str)
        folders = self.session.workspace.folders
        expanded = os.path.expanduser(argument)  # noqa: PTH111 (pathlib raises for an unknown user)
        path = path_of(argument) or Path(*folders[:1], expanded)
        return argument if pinned(argument) else str(path)
