"""JSON-RPC on pygls, with its faults mended. Every private name of pygls that we use is here.

As pygls ships, a request with invalid params or a result that cannot be serialised is never
answered, each notification leaks a future, and its documents split lines at form feeds. So this
builds on its JSON-RPC layer alone, and lsp/documents.py keeps the text.
"""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, BinaryIO

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException, JsonRpcMethodNotFound
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

Handler = Callable[[Any], Any]
"""Called in the order in which messages came. Slow work returns an awaitable."""

_UNTYPED = (types.INITIALIZE, types.WORKSPACE_DID_CHANGE_CONFIGURATION)
"""Their params stay plain JSON: one odd capability must not cost a client the whole server."""

logger = logging.getLogger(__name__)


class Refusal(JsonRpcException):
    """An answer that is an error, and no bug of ours."""

    def __init__(self, message: str, code: int = types.LSPErrorCodes.RequestFailed) -> None:
        super().__init__(message, int(code))


class Connection(JsonRPCProtocol):
    handlers: Mapping[str, Handler] = {}
    gate: Callable[[str], Refusal | None] = staticmethod(lambda _method: None)
    """Says why a method may not be called now."""
    output: BinaryIO
    on_broken_pipe: Callable[[], None]

    def receive(self, message: object) -> None:
        if not isinstance(message, dict) or not isinstance(message.get("id", 0), int | str | None):
            self.refuse(None, Refusal("Not a JSON-RPC message", types.ErrorCodes.InvalidRequest))
        elif isinstance(message.get("method"), str):
            self._call(message)
        elif "result" in message or "error" in message:
            error = types.ResponseError(0, str(message["error"])) if message.get("error") else None
            self._handle_response(message.get("id", ""), message.get("result"), error)
        else:
            self.refuse(message.get("id"), Refusal("No method", types.ErrorCodes.InvalidRequest))

    def refuse(self, identifier: int | str | None, refusal: JsonRpcException) -> None:
        error = {"code": refusal.code, "message": refusal.message}
        self._send_data({"jsonrpc": self.VERSION, "id": identifier, "error": error})

    def cancel_requests(self) -> None:
        for identifier in list(self._request_futures):
            self._cancel(identifier)

    def _call(self, message: dict[str, Any]) -> None:
        method, identifier = message["method"], message.get("id")
        outcome: Future[Any] = Future()
        try:
            if refusal := self.gate(method):
                raise refusal
            if method == types.CANCEL_REQUEST:
                self._cancel(self._params(message).id)
                return
            if method not in self.handlers:
                raise JsonRpcMethodNotFound.of(method)
            result = self.handlers[method](self._params(message))
        except Exception as error:
            outcome.set_exception(error)
        else:
            if inspect.isawaitable(result):
                task = asyncio.ensure_future(result)
                if identifier is not None:
                    self._request_futures[identifier] = task  # type: ignore[assignment]
                task.add_done_callback(lambda done: self._answer(method, identifier, done))
                return
            outcome.set_result(result)
        self._answer(method, identifier, outcome)

    def _cancel(self, identifier: int | str) -> None:
        if isinstance(task := self._request_futures.get(identifier), asyncio.Future):
            task.cancel()

    def _params(self, message: dict[str, Any]) -> Any:
        method = message["method"]
        kind = types.METHOD_TO_TYPES.get(method, (None,) * 3)[2]
        try:
            if kind is None or method in _UNTYPED:
                return dict(message.get("params") or {})
            return self._converter.structure(message.get("params") or {}, kind)  # type: ignore[arg-type]
        except Exception as error:
            raise Refusal(f"Invalid params for {method}", types.ErrorCodes.InvalidParams) from error

    def _answer(
        self, method: str, identifier: int | str | None, outcome: Future[Any] | asyncio.Future[Any]
    ) -> None:
        try:
            if outcome.cancelled():
                raise Refusal("Cancelled", types.LSPErrorCodes.RequestCancelled)
            result = outcome.result()
            if identifier is not None:
                self._send_data({"jsonrpc": self.VERSION, "id": identifier, "result": result})
        except Exception as error:
            if not isinstance(error, JsonRpcException):
                logger.exception("%s failed", method)
                error = Refusal(f"{method} failed: {error!r}", types.ErrorCodes.InternalError)
            if identifier is not None:
                self.refuse(identifier, error)
        finally:
            if identifier is not None:
                self._request_futures.pop(identifier, None)

    def _send_data(self, data: Any) -> None:
        """Unlike pygls's, this raises if the data cannot be serialised."""
        body = json.dumps(data, default=self._serialize_message, separators=(",", ":")).encode()
        try:
            self.output.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.output.flush()
        except OSError:
            self.on_broken_pipe()

    def _serialize_message(self, data: Any) -> Any:
        if not hasattr(data, "__attrs_attrs__"):
            raise TypeError(f"cannot serialise {type(data).__name__}")
        plain = self._converter.unstructure(data)
        if "jsonrpc" in plain and plain.get("params", 0) is None:
            del plain["params"]
        return plain


def connect(output: BinaryIO, on_broken_pipe: Callable[[], None]) -> Connection:
    connection = JsonRPCServer(Connection, converters.get_converter).protocol
    assert isinstance(connection, Connection)
    connection.output, connection.on_broken_pipe = output, on_broken_pipe
    return connection
