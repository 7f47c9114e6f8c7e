"""The open documents, and keeping their diagnostics fresh."""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types

from hunkwise.ide.applying import Change
from hunkwise.ide.resolving import Original, Step
from hunkwise.lsp import diagnostics
from hunkwise.lsp.client import Client, as_notice
from hunkwise.lsp.documents import Snapshot, Stale
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.uris import ByUri
from hunkwise.lsp.views import Views
from hunkwise.lsp.workspace import DocumentOrigin, Source, Workspace
from hunkwise.sources.files import SourceError
from hunkwise.sources.review_store import reviews_folder

T = TypeVar("T")

DEBOUNCE_SECONDS = 0.05
_WATCH_SECONDS = 1.0
_NO_CHANGE = types.TextDocumentContentChangePartial(
    types.Range(types.Position(0, 0), types.Position(0, 0)), ""
)
"""Stands for an empty list of changes, whose version our edits must still name."""

logger = logging.getLogger(__name__)


class Session:
    """Lives on the event loop. Slow work gets a snapshot and a worker thread."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.views = Views()
        self.workspace = Workspace(self.views)
        self.documents = ByUri[Snapshot]()
        self.offered_steps: dict[tuple[str, str], Step] = {}
        self.offered_changes: dict[str, dict[str, Change]] = {}
        self.originals: dict[str, dict[Path, Original]] = {}
        """For each patch, the files that it was applied to with conflict markers."""
        self.sent_to_top: set[str] = set()
        """The documents in which the last step to an unviewed file led to the first line."""
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._retired: list[Snapshot] = []
        """The last one replaced. Freeing it takes time, so that waits until after an answer."""
        self._pushed: set[str] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        # Apart, so that a hover never queues behind hashing or a download.
        self._quick = ThreadPoolExecutor(8, "request")
        self._slow = ThreadPoolExecutor(4, "background")

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        language = str(getattr(item.language_id, "value", item.language_id))
        source = Source(item.uri, language, self.workspace, os.urandom(6).hex())
        self._replace(Snapshot.opened(source, item.version, item.text, self.client.units))
        self.spawn(self._remember_review(item.uri))
        if warning := self.documents[item.uri].save_warning:
            self.client.warn_once(warning)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if snapshot := self.documents.get(params.text_document.uri):
            for change in params.content_changes or [_NO_CHANGE]:
                snapshot = snapshot.changed(params.text_document.version, change)
            self._replace(snapshot, DEBOUNCE_SECONDS)

    def save(self, params: types.DidSaveTextDocumentParams) -> None:
        if snapshot := self.documents.get(params.text_document.uri):
            self._replace(snapshot.saved())
            self.renew([snapshot])
            self.spawn(self._remember_review(snapshot.source.uri))

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        if snapshot := self.documents.pop(params.text_document.uri, None):
            snapshot.stale = True
            self.offered_changes.pop(snapshot.source.uri, None)
            if not self.client.pulls_diagnostics:
                self._publish(snapshot, [], None)
            self._withdraw_pushed(snapshot)

    def set_origin(self, uri: str, origin: DocumentOrigin) -> None:
        self.workspace.origins[uri] = origin
        if snapshot := self.documents.get(uri):
            self._replace(snapshot.reread())
            self.renew([snapshot])

    def renew(self, snapshots: Iterable[Snapshot]) -> None:
        """Look again at documents whose text is the same, and have the client do so too."""
        uris = [snapshot.source.uri for snapshot in snapshots]
        for uri in uris:
            if current := self.documents.get(uri):
                self._replace(current.renewed())
                if self.client.pulls_diagnostics and not self.client.refreshes:
                    self._pushed.add(uri)  # There is no other way to tell such a client.
                    self.spawn(self._push(self.documents[uri]))
            if self.client.can("experimental.hunkwise.reviewChanged"):
                self.client.notify("hunkwise/reviewChanged", {"uri": uri})
        if uris:
            self.spawn(self.client.refresh())

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def run(self, work: Callable[[], T], *, slow: bool = False) -> Awaitable[T]:
        def guarded() -> T:
            try:
                return work()
            except SourceError as error:
                raise Refusal(as_notice(str(error))) from error

        self._loop = asyncio.get_running_loop()
        result = self._loop.run_in_executor(self._slow if slow else self._quick, guarded)
        result.add_done_callback(
            lambda done: done.get_loop().call_later(0.001, self._retired.clear)
        )
        return result

    def unsaved(self, path: Path) -> str | None:
        """Ask the editor for a file's unsaved text. It waits, so it is only for a worker."""
        uri = path.absolute().as_uri()
        if own := self.documents.get(uri):
            return str(own.document.text)
        if not self._loop or not self.client.can("experimental.hunkwise.unsavedText"):
            return None
        question = self.client.ask("hunkwise/unsavedText", {"uri": uri})
        text = asyncio.run_coroutine_threadsafe(question, self._loop).result()
        return text if isinstance(text, str) else None

    def tell(self, message: str) -> None:
        """Show a message from a worker."""
        if self._loop:
            self._loop.call_soon_threadsafe(self.client.tell, message)

    def report_problems(self, snapshot: Snapshot) -> None:
        for problem in snapshot.loaded.problems if snapshot.loaded else ():
            self.client.warn_once(problem)

    async def pull(
        self, params: types.DocumentDiagnosticParams
    ) -> types.FullDocumentDiagnosticReport:
        """Answers for the newest text, however often that changes meanwhile."""
        while snapshot := self.documents.get(params.text_document.uri):
            if (items := await self._diagnose(snapshot)) is not None:
                self._withdraw_pushed(snapshot)
                return types.FullDocumentDiagnosticReport(items)
        return types.FullDocumentDiagnosticReport([])

    async def watch(self) -> None:
        """Polls, since clients do not watch outside the workspace, and some not at all."""
        while True:
            start = time.monotonic()
            await self.look_again()
            await asyncio.sleep(max(_WATCH_SECONDS, 10 * (time.monotonic() - start)))

    async def look_again(self) -> None:
        loaded = [
            (snapshot, snapshot.loaded) for snapshot in self.documents.values() if snapshot.loaded
        ]
        changed = await self.run(
            lambda: [s for s, context in loaded if context.watch.has_changed()]
        )
        self.renew(snapshot for snapshot in changed if not snapshot.stale)

    async def _remember_review(self, uri: str) -> None:
        """A store that cannot be read or written is reported where the review is asked for."""
        if (snapshot := self.documents.get(uri)) and reviews_folder().exists():
            with suppress(Refusal):
                await self.run(lambda: snapshot.context.storage().remember(), slow=True)

    def _replace(self, snapshot: Snapshot, delay: float = 0) -> None:
        if previous := self.documents.get(snapshot.source.uri):
            previous.stale = True
            self._retired[:] = [previous]
        self.documents[snapshot.source.uri] = snapshot
        if not self.client.pulls_diagnostics:
            uri = snapshot.source.uri
            if timer := self._timers.get(uri):
                timer.cancel()
            self._timers[uri] = asyncio.get_running_loop().call_later(delay, self._start_push, uri)

    def _start_push(self, uri: str) -> None:
        del self._timers[uri]
        if snapshot := self.documents.get(uri):
            self.spawn(self._push(snapshot))

    async def _push(self, snapshot: Snapshot) -> None:
        if (items := await self._diagnose(snapshot)) is not None:
            self._publish(snapshot, items, snapshot.version)

    async def _diagnose(self, snapshot: Snapshot) -> list[types.Diagnostic] | None:
        """None if the snapshot has gone stale."""
        try:
            items = await self.run(lambda: diagnostics.of(self.client, snapshot), slow=True)
        except Stale:
            return None
        self.report_problems(snapshot)
        return None if snapshot.stale else items

    def _withdraw_pushed(self, snapshot: Snapshot) -> None:
        """Clear what a client that pulls was pushed, or it would show both sets."""
        if snapshot.source.uri in self._pushed:
            self._pushed.remove(snapshot.source.uri)
            self._publish(snapshot, [], None)

    def _publish(
        self, snapshot: Snapshot, items: list[types.Diagnostic], version: int | None
    ) -> None:
        params = types.PublishDiagnosticsParams(snapshot.source.uri, items, version)
        self.client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            logger.error("background work failed", exc_info=task.exception())
