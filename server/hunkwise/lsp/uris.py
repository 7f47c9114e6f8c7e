"""File URIs, which each client spells in its own way."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pygls.uris import to_fs_path

V = TypeVar("V")


def path_of(uri: str) -> Path | None:
    """Give a file URI's path, with a drive letter in upper case, as Windows itself gives it."""
    try:
        local = uri.replace("file://localhost/", "file:///", 1)
        path = to_fs_path(local) if uri.startswith("file:") else None
    except ValueError:
        return None
    if not path or "\0" in path or not Path(path).is_absolute():
        return None
    return Path(path[0].upper() + path[1:])


@lru_cache(maxsize=1024)
def _identity(uri: str) -> tuple[bool, str]:
    """Other letters keep their case, since a folder may tell them apart even on Windows."""
    path = None if "?" in uri or "#" in uri else path_of(uri)
    return bool(path), str(path or uri)


class ByUri(MutableMapping[str, V]):
    """A mapping in which `file:///c%3A/a%2Bb` and `file:///C:/a+b` are one key."""

    def __init__(self) -> None:
        self._items: dict[tuple[bool, str], tuple[str, V]] = {}

    def __getitem__(self, uri: str) -> V:
        return self._items[_identity(uri)][1]

    def __setitem__(self, uri: str, value: V) -> None:
        self._items[_identity(uri)] = uri, value

    def __delitem__(self, uri: str) -> None:
        del self._items[_identity(uri)]

    def __iter__(self) -> Iterator[str]:
        return (uri for uri, _ in self._items.values())

    def __len__(self) -> int:
        return len(self._items)
