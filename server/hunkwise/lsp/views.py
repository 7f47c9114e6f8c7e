"""Gives views a URI: under our own scheme where the client can open it, else as a cached file."""

from __future__ import annotations

import hashlib
import re
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from hunkwise.ide.locations import View
from hunkwise.lsp import view_cache
from hunkwise.lsp.positions import Units
from hunkwise.sources.files import Progress, SourceError, no_progress
from hunkwise.text import to_bytes

SCHEME = "hunkwise"

_TOKEN = re.compile(r"(?:^hunkwise://|/views/)([0-9a-f]{12})/")
_MOST_VIEWS = 4000


class Views:
    """A URI holds only a token. So nothing but a view that we made can be opened through one."""

    def __init__(self) -> None:
        self.by_scheme = False
        self._views: dict[str, View] = {}
        self._lock = threading.Lock()

    def uri(self, target: Path | View) -> str:
        if isinstance(target, Path):
            return target.absolute().as_uri()
        key = f"{target.origin}\0{target.name}\0{target.pane and tuple(target.pane)}"
        token = hashlib.sha256(to_bytes(key)).hexdigest()[:12]
        with self._lock:
            self._views.pop(token, None)
            self._views[token] = target
            if len(self._views) > _MOST_VIEWS:
                del self._views[next(iter(self._views))]
        if self.by_scheme:
            return f"{SCHEME}://{token}/{quote('/'.join(view_cache.safe_parts(target.name)))}"
        return view_cache.keep(token, target, target.content()).absolute().as_uri()

    def get(self, uri: str) -> View | None:
        match = _TOKEN.search(uri)
        return match and (self._views.get(match[1]) or view_cache.restore(match[1]))

    def content(self, uri: str, progress: Progress = no_progress) -> str:
        match, view = _TOKEN.search(uri), self.get(uri)
        if not match or not view:
            return "This view is gone from the cache. Open it again from its diff.\n"
        content = view.stoppable(progress) if view.stoppable else view.content()
        with suppress(SourceError):  # It then lasts only as long as the server.
            view_cache.keep(match[1], view, content)
        return Units().shown(content)
