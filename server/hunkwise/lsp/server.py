"""The server's life, from `initialize` to `exit`, and which handler takes which message."""

from __future__ import annotations

import asyncio
import gc
import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types

from hunkwise import __version__
from hunkwise.changes.python.reader import READER
from hunkwise.changes.python.worker import Worker
from hunkwise.lsp import commands, features, transport
from hunkwise.lsp.capabilities import capabilities
from hunkwise.lsp.client import Client
from hunkwise.lsp.code_actions import offer_actions
from hunkwise.lsp.configuration import Configuration
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.protocol import Handler, Refusal, connect
from hunkwise.lsp.session import Session
from hunkwise.lsp.uris import path_of

_INTERRUPTED = 130


def serve() -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    sys.setswitchinterval(0.001)  # So that a hover gets its turn while diagnostics run.
    gc.freeze()
    gc.set_threshold(50_000)
    incoming, outgoing = transport.claim_standard_streams()
    try:
        asyncio.run(Server(outgoing).run(incoming))
    except KeyboardInterrupt:
        _leave(_INTERRUPTED)
    return 0


def _leave(status: int) -> NoReturn:
    """At once: a worker that is hashing or downloading must not outlive the client."""
    sys.stderr.flush()
    os._exit(status)


class Server:
    def __init__(self, outgoing: BinaryIO) -> None:
        self._connection = connect(outgoing, self._exit)
        self._connection.handlers = {types.INITIALIZE: self._initialize, types.EXIT: self._exit}
        self._connection.gate = self._gate
        self._started = self._shut_down = False
        READER.elsewhere = Worker().read

    async def run(self, incoming: BinaryIO) -> None:
        loop = asyncio.get_running_loop()

        def read() -> None:
            try:
                for body in transport.read_bodies(incoming):
                    loop.call_soon_threadsafe(self._receive, body)
            finally:
                loop.call_soon_threadsafe(self._exit)

        threading.Thread(target=read, name="reader", daemon=True).start()
        await asyncio.Event().wait()

    def _receive(self, body: bytes) -> None:
        try:
            message = json.loads(body.decode("utf-8", "surrogateescape"))
        except (ValueError, RecursionError):
            self._connection.refuse(None, Refusal("Not JSON", types.ErrorCodes.ParseError))
        else:
            self._connection.receive(message)

    def _gate(self, method: str) -> Refusal | None:
        if method == types.EXIT:
            return None
        if self._shut_down or (self._started and method == types.INITIALIZE):
            return Refusal(f"Too late for {method}", types.ErrorCodes.InvalidRequest)
        if not self._started and method != types.INITIALIZE:
            return Refusal("Not initialized", types.ErrorCodes.ServerNotInitialized)
        return None

    def _initialize(self, params: dict[str, Any]) -> dict[str, object]:
        client = Client(self._connection, params)
        session = Session(client)
        uris = [folder["uri"] for folder in params.get("workspaceFolders") or ()]
        session.workspace.folders = list(
            filter(None, map(path_of, uris or [params.get("rootUri") or ""]))
        )
        session.workspace.trusted = client.said("initializationOptions.trusted") is not False
        session.views.by_scheme = client.has("workspace.textDocumentContent")
        self._connection.handlers = {
            **_handlers(session),
            types.SHUTDOWN: self._shutdown,
            types.EXIT: self._exit,
        }
        self._started = True
        session.spawn(session.watch())
        # A client in another container has a number that means nothing here.
        if (
            type(parent := params.get("processId")) is int
            and parent > 0
            and transport.is_running(parent)
        ):
            session.spawn(self._outlive_nobody(parent))
        return {
            "capabilities": capabilities(client),
            "serverInfo": {"name": "hunkwise", "version": __version__},
        }

    async def _outlive_nobody(self, parent: int) -> None:
        while transport.is_running(parent):
            await asyncio.sleep(1)
        self._exit()

    def _shutdown(self, _params: object) -> None:
        self._shut_down = True
        self._connection.cancel_requests()

    def _exit(self, _params: object = None) -> None:
        _leave(0 if self._shut_down else 1)


def _handlers(session: Session) -> dict[str, Handler]:
    async def content(params: types.TextDocumentContentParams) -> object:
        over = threading.Event()

        def progress(_task: str, _done: int, _total: int) -> None:
            if over.is_set():
                raise Refusal("Cancelled", types.LSPErrorCodes.RequestCancelled)

        try:
            return {"text": await session.run(lambda: session.views.content(params.uri, progress))}
        finally:
            over.set()

    def find_files(params: types.WorkspaceSymbolParams) -> object:
        snapshots = list(session.documents.values())
        return session.run(
            partial(features.workspace_symbols, session.client, snapshots, params.query)
        )

    configuration = Configuration(session)
    return {
        types.INITIALIZED: lambda _: configuration.start(),
        types.TEXT_DOCUMENT_DID_OPEN: session.open,
        types.TEXT_DOCUMENT_DID_CHANGE: session.change,
        types.TEXT_DOCUMENT_DID_SAVE: session.save,
        types.TEXT_DOCUMENT_DID_CLOSE: session.close,
        types.TEXT_DOCUMENT_DIAGNOSTIC: session.pull,
        types.TEXT_DOCUMENT_CODE_ACTION: _on_document(session, partial(offer_actions, session)),
        types.WINDOW_WORK_DONE_PROGRESS_CANCEL: session.client.cancel,
        types.WORKSPACE_DID_CHANGE_CONFIGURATION: configuration.changed,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda _: session.look_again(),
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: partial(_folders_changed, session),
        types.WORKSPACE_EXECUTE_COMMAND: partial(commands.execute, session),
        types.WORKSPACE_SYMBOL: find_files,
        types.WORKSPACE_TEXT_DOCUMENT_CONTENT: content,
        **{
            method: _on_document(session, partial(_in_worker, session, feature))
            for method, feature in features.FEATURES.items()
        },
    }


def _on_document(session: Session, handler: Callable[[Snapshot, Any], object]) -> Handler:
    """A request about a document that is not open is answered with null."""

    def handle(params: Any) -> object:
        snapshot = session.documents.get(params.text_document.uri)
        return handler(snapshot, params) if snapshot else None

    return handle


async def _in_worker(
    session: Session,
    feature: Callable[[Session, Snapshot, Any], object],
    snapshot: Snapshot,
    params: Any,
) -> object:
    result = await session.run(partial(feature, session, snapshot, params))
    session.report_problems(snapshot)
    return result


def _folders_changed(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed = {path_of(folder.uri) for folder in params.event.removed}
    folders = [*session.workspace.folders, *(path_of(folder.uri) for folder in params.event.added)]
    session.workspace.folders = [folder for folder in folders if folder and folder not in removed]
    session.renew(session.documents.values())
