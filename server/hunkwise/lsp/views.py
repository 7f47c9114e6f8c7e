"""Gives views a URI: under our own scheme where the client can open it, else as a cached file."""

from __future__ import annotations

import hashlib
import re
import threading
from pathlib import Path
from urllib.parse import quote

from hunkwise.ide.locations import View
from hunkwise.lsp.positions import Units
from hunkwise.sources import dirs, disk
from hunkwise.text import to_bytes

SCHEME = "hunkwise"

_TOKEN = re.compile(r"(?:^hunkwise://|/views/)([0-9a-f]{12})/")
_UNSAFE_IN_NAME = re.compile(r"[^\w.+@=,\[\]() -]|^\.+$")
_MOST_VIEWS = 4000
_READ_ONLY = 0o444


class Views:
    """A URI holds only a token. So nothing but a view that we made can be opened through one."""

    def __init__(self) -> None:
        self.by_scheme = False
        self._views: dict[str, View] = {}
        self._lock = threading.Lock()

    def uri(self, target: Path | View) -> str:
        if isinstance(target, Path):
            return target.absolute().as_uri()
        token = hashlib.sha256(
            to_bytes(f"{target.origin}\0{target.name}\0{target.review}")
        ).hexdigest()[:12]
        with self._lock:
            self._views.pop(token, None)
            self._views[token] = target
            if len(self._views) > _MOST_VIEWS:
                del self._views[next(iter(self._views))]
        parts = [
            _UNSAFE_IN_NAME.sub("_", part)[-120:] or "_" for part in target.name.split("/")[-12:]
        ]
        if self.by_scheme:
            return f"{SCHEME}://{token}/{quote('/'.join(parts))}"
        path = dirs.cache_folder().joinpath("views", token, *parts)
        disk.replace_file(path, to_bytes(target.content()), _READ_ONLY)
        return path.absolute().as_uri()

    def get(self, uri: str) -> View | None:
        match = _TOKEN.search(uri)
        return self._views.get(match[1]) if match else None

    def content(self, uri: str) -> str:
        view = self.get(uri)
        if not view:
            return (
                "This view is gone, since the server has restarted. Open it again from its diff.\n"
            )
        return Units().shown(view.content())
