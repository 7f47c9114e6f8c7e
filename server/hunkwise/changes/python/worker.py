"""Reads large Python files in a process of its own.

Parsing holds the interpreter's lock, so in the server it would hold up typing and hover. Nor can a
file that stalls or crashes the parser take the server with it.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from hunkwise.changes.python.model import Module

_SECONDS = 30
_START = "import sys; sys.path[:] = sys.argv[1:]; from {0} import serve; serve()"


class Worker:
    def __init__(self) -> None:
        self._queue = ThreadPoolExecutor(1, "python")
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, data: bytes) -> Future[Module]:
        return self._queue.submit(self._read, data)

    def _read(self, data: bytes) -> Module:
        for why_not_parse in ("", "parsing it failed or took too long"):
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return self._ask(data, why_not_parse)
        return Module(unparsed="that failed too, so nothing is known of it")

    def _ask(self, data: bytes, why_not_parse: str) -> Module:
        # Isolated, and with our own path, so that nothing is imported from the working folder.
        command = [sys.executable, "-I", "-c", _START.format(__name__), *filter(None, sys.path)]
        process = self._process or subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert process.stdin and process.stdout
        self._process, timer = None, threading.Timer(_SECONDS, process.kill)
        timer.start()
        try:
            pickle.dump((data, why_not_parse), process.stdin)
            process.stdin.flush()
            module: Module = pickle.load(process.stdout)
        except BaseException:
            process.kill()
            with suppress(OSError), process:
                pass
            raise
        finally:
            timer.cancel()
        self._process = process
        return module


def serve() -> None:
    """Answer the server until it goes away."""
    from hunkwise.changes.python.modules import read_file

    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            pickle.dump(read_file(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
