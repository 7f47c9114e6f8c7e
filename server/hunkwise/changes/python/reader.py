"""Keeps what was read of each Python file, by its content."""

from __future__ import annotations

import hashlib
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hunkwise.changes.python.model import Module

if TYPE_CHECKING:
    from concurrent.futures import Future

_MOST_KEPT = 20_000
_LARGEST_AT_ONCE = 20_000
"""Parsing holds up every other thread, for about a millisecond in 4,000 bytes."""


class StillReading(Exception):
    """The caller's patience ran out. What was read so far is kept."""


class Reader:
    def __init__(self) -> None:
        self.elsewhere: Callable[[bytes], Future[Module]] | None = None
        """Reads a large file in another process."""
        self._known: dict[Hashable, Module | Future[Module]] = {}
        self._local = threading.local()

    def read(self, load: Callable[[], bytes], key: Hashable = None) -> Module:
        """`key` is the content's hash, where that is known without loading it."""
        data = None if key else load()
        key = key or hashlib.sha256(data or b"").digest()
        if (found := self._known.get(key)) is None:
            from hunkwise.changes.python.modules import read_file

            self.check_patience()
            data = load() if data is None else data
            is_large = len(data) > _LARGEST_AT_ONCE
            found = self.elsewhere(data) if self.elsewhere and is_large else read_file(data)
            if len(self._known) >= _MOST_KEPT:
                self.forget()
            self._known[key] = found
        try:
            return found if isinstance(found, Module) else found.result(self._time_left)
        except TimeoutError:
            raise StillReading from None

    def forget(self) -> None:
        self._known.clear()

    def check_patience(self) -> None:
        if self._time_left == 0:
            raise StillReading

    @property
    def _time_left(self) -> float | None:
        deadline: float | None = getattr(self._local, "deadline", None)
        return deadline and max(0, deadline - time.monotonic())

    @contextmanager
    def patience(self, seconds: float) -> Iterator[None]:
        """Have this thread raise `StillReading` rather than wait any longer."""
        self._local.deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._local.deadline = None


READER = Reader()
