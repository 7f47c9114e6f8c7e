"""Runs git so that nothing which a repository configures is run, and nothing is fetched.

Only plumbing that reads objects and settings is used: no command that runs a hook, a filter or a
diff driver. Every transport is forbidden, which stops a partial clone from fetching what it lacks.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import ClassVar, TypeVar, cast

from hunkwise.sources.files import SourceError, reason

T = TypeVar("T")

_TIMEOUT_SECONDS = 60
_MOST_RUNNING = 16
_OPTIONS = ("--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false")
_KEPT = ("GIT_CONFIG", "GIT_CEILING_DIRECTORIES", "GIT_ATTR_NOSYSTEM")
"""The user's own settings. The rest, as a hook has them, would name another repository."""
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class Refused(SourceError):
    """git ran, and failed."""


def output_of(folder: Path, *arguments: str) -> bytes:
    """Run git to its end. Raises `SourceError`."""
    process = _start(folder, arguments, stderr=subprocess.PIPE)
    try:
        output, errors = process.communicate(timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        _stop(process)
        raise SourceError(f"git gave no answer in {_TIMEOUT_SECONDS} seconds") from None
    if process.returncode:
        raise Refused(errors.decode(errors="replace").partition("\n")[0].removeprefix("fatal: "))
    return output


def run(folder: Path, *arguments: str) -> bytes | None:
    """Give git's output, or None if it fails. Raises `SourceError` if it cannot be run."""
    try:
        return output_of(folder, *arguments)
    except Refused:
        return None


class Conversation:
    """A git command that answers line after line. It starts when needed, and again if it dies."""

    _started: ClassVar[deque[weakref.ref[Conversation]]] = deque()

    def __init__(self, folder: Path, *arguments: str) -> None:
        self._folder = folder
        self._arguments = arguments
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: bytes, read: Callable[[BufferedReader], T]) -> T:
        """Send a question, and have `read` take the whole answer. Raises `SourceError`."""
        with self._lock:
            if not self._process:
                self._process = _start(self._folder, self._arguments, stderr=subprocess.DEVNULL)
                weakref.finalize(self, _stop, self._process)
                self._make_room()
            process, self._process = self._process, None
            assert process.stdin
            try:
                process.stdin.write(question)
                process.stdin.flush()
                answer = read(cast(BufferedReader, process.stdout))
            except BaseException as error:  # What is left of this answer would spoil the next.
                _stop(process)
                if isinstance(error, (OSError, EOFError)):
                    raise Refused("git could not read the repository's objects") from error
                raise
            self._process = process
            return answer

    def _make_room(self) -> None:
        """Stop the oldest idle process. A server may hold a dropped repository for a long time."""
        self._started.append(weakref.ref(self))
        oldest = self._started.popleft()() if len(self._started) > _MOST_RUNNING else None
        if oldest and oldest._lock.acquire(blocking=False):
            try:
                if process := oldest._process:
                    oldest._process = None
                    _stop(process)
            finally:
                oldest._lock.release()


def _start(folder: Path, arguments: tuple[str, ...], stderr: int) -> subprocess.Popen[bytes]:
    program = shutil.which("git")
    if not program or not Path(program).is_absolute():  # Windows looks in the working folder too.
        raise SourceError("git is not on PATH")
    inherited = {k: v for k, v in os.environ.items() if k.startswith(_KEPT) or k[:4] != "GIT_"}
    try:
        return subprocess.Popen(
            [program, "-C", folder, *_OPTIONS, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=inherited | _ENVIRONMENT,
        )
    except OSError as error:
        raise SourceError(f"git could not be run: {reason(error)}") from error


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:
        pass
