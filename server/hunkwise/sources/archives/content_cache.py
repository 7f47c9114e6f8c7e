"""Keeps the bytes of recently read members, by their hash, and of blocks of sdists."""

from __future__ import annotations

import threading
from collections.abc import Hashable

_MOST_BYTES = 32 << 20


class _ContentCache:
    """Drops the least recently used first. Safe to use from several threads."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, bytes] = {}
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> bytes | None:
        with self._lock:
            if (data := self._entries.pop(key, None)) is not None:
                self._entries[key] = data
            return data

    def put(self, key: Hashable, data: bytes) -> None:
        with self._lock:
            if key in self._entries or len(data) > _MOST_BYTES // 2:
                return
            self._entries[key] = data
            self._size += len(data)
            while self._size > _MOST_BYTES:
                self._size -= len(self._entries.pop(next(iter(self._entries))))


contents = _ContentCache()
