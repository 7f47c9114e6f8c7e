"""What the client can do, and the things that we ask of it."""

from __future__ import annotations

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hunkwise.lsp.positions import Units
from hunkwise.lsp.protocol import Connection, Refusal
from hunkwise.lsp.uris import path_of
from hunkwise.sources.files import Notice, Progress
from hunkwise.wording import escape_unprintable

_ENCODINGS = ("utf-8", "utf-16", "utf-32")
_PATIENCE_SECONDS = 5
_REFRESHES = {
    "diagnostics": types.WORKSPACE_DIAGNOSTIC_REFRESH,
    "codeLens": types.WORKSPACE_CODE_LENS_REFRESH,
    "inlayHint": types.WORKSPACE_INLAY_HINT_REFRESH,
}


class Client:
    def __init__(self, connection: Connection, initialize: dict[str, Any]) -> None:
        self._connection = connection
        self._initialize = initialize
        self._told: set[str] = set()
        self._working: set[types.ProgressToken] = set()
        offered = self.choices("general.positionEncodings")
        self.is_neovim = self.said("clientInfo.name") == "Neovim"
        self.units = Units(
            next((name for name in offered if name in _ENCODINGS), "utf-16"),
            breaks_at_cr=not self.is_neovim,
        )
        self.refreshes = self.has("workspace.diagnostics.refreshSupport")
        # One that cannot be told to pull again would never hear of a change on disk.
        takes_pushes = self.has("textDocument.publishDiagnostics")
        can_pull = self.has("textDocument.diagnostic")
        self.pulls_diagnostics = can_pull and (self.refreshes or not takes_pushes)
        self.asks_tokens_by_range = self.has("textDocument.semanticTokens.requests.range")
        self.takes_action_literals = self.has("textDocument.codeAction.codeActionLiteralSupport")
        self.takes_related_information = any(
            self.has(f"textDocument.{way}.relatedInformation")
            for way in ("publishDiagnostics", "diagnostic")
        )

    def said(self, path: str) -> Any:
        """A value from `initialize`, by its dotted path; None if it is not there."""
        value: Any = self._initialize
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def can(self, path: str) -> Any:
        return self.said(f"capabilities.{path}")

    def has(self, path: str) -> bool:
        """Tell whether a capability is declared, as an empty object also does."""
        return self.can(path) not in (None, False)

    def choices(self, path: str) -> list[Any]:
        """Give a capability that is a list; an empty one if it is anything else."""
        value = self.can(path)
        return value if isinstance(value, list) else []

    def notify(self, method: str, params: object) -> None:
        self._connection.notify(method, params)

    async def ask(self, method: str, params: object = None) -> Any:
        """None if the client refuses or does not answer, so that nothing waits on it for ever."""
        return await self._answer(method, params, _PATIENCE_SECONDS, otherwise=None)

    async def _answer(
        self, method: str, params: object, patience: float | None, otherwise: object
    ) -> Any:
        try:
            answer = self._connection.send_request_async(method, params)
            return await asyncio.wait_for(answer, patience)
        except (JsonRpcException, TimeoutError):
            return otherwise

    async def apply(self, label: str, edit: object) -> bool:
        """Have it make an edit, and tell whether it did. It may ask its user, so this waits."""
        params = {"label": label, "edit": edit}
        answer = await self._answer(types.WORKSPACE_APPLY_EDIT, params, None, otherwise=None)
        return isinstance(answer, dict) and answer.get("applied") is True

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, as_notice(message)))

    def warn_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self.tell(f"Hunkwise: {message}", types.MessageType.Warning)

    async def refresh(self) -> None:
        """Have it ask again for whatever depends on more than the text."""
        able = [
            method
            for name, method in _REFRESHES.items()
            if self.can(f"workspace.{name}.refreshSupport")
        ]
        await asyncio.gather(*map(self.ask, able))

    async def show(self, location: types.Location) -> None:
        if self.can("window.showDocument.support"):
            params = types.ShowDocumentParams(
                location.uri, take_focus=True, selection=location.range
            )
            await self.ask(types.WINDOW_SHOW_DOCUMENT, params)
        else:
            place = f"{path_of(location.uri) or location.uri}:{location.range.start.line + 1}"
            self.tell(f"This editor does not let a server open files. Open {place}")

    @contextlib.asynccontextmanager
    async def progress(self, given: types.ProgressToken | None) -> AsyncIterator[Progress]:
        """Show progress, under the token that came with the request if one did.

        The `Progress` may be called from any thread. It raises once the work is cancelled.
        """
        token = os.urandom(8).hex() if given is None else given
        loop, due = asyncio.get_running_loop(), 0.0
        shown = given is not None or await self._accepts(token)

        def send(value: object) -> None:
            if shown:
                self.notify(types.PROGRESS, types.ProgressParams(token, value))

        def report(task: str, done: int, total: int) -> None:
            nonlocal due
            if token not in self._working:
                raise Refusal("Cancelled", types.LSPErrorCodes.RequestCancelled)
            if isinstance(task, Notice):
                loop.call_soon_threadsafe(self.tell, task, types.MessageType.Warning)
            elif time.monotonic() >= due:
                due = time.monotonic() + 0.1
                percentage = min(100, 100 * done // total) if total else None
                value = types.WorkDoneProgressReport(message=as_notice(task), percentage=percentage)
                loop.call_soon_threadsafe(send, value)

        self._working.add(token)
        send(types.WorkDoneProgressBegin(title="Hunkwise", cancellable=True, percentage=0))
        try:
            yield report
        finally:
            self._working.discard(token)  # A cancelled request's worker is still at it.
            send(types.WorkDoneProgressEnd())
            shown = False

    async def _accepts(self, token: types.ProgressToken) -> bool:
        if not self.has("window.workDoneProgress"):
            return False
        method, params = types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": token}
        return await self._answer(method, params, _PATIENCE_SECONDS, otherwise=False) is not False

    def cancel(self, params: types.WorkDoneProgressCancelParams) -> None:
        self._working.discard(params.token)


def as_notice(message: str) -> str:
    """VS Code makes `[text](command:…)` in a notification a link."""
    return escape_unprintable(message).replace("](", "] (")
