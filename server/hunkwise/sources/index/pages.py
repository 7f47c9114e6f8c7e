"""Reads a source's list of files: a page in JSON or HTML, or a folder."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urldefrag, urljoin, urlsplit

import httpx2
from unearth import collector

from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.index.answers import Offer
from hunkwise.sources.index.cache import HASHES
from hunkwise.sources.index.client import Client
from hunkwise.sources.index.errors import BadStatus
from hunkwise.sources.index.options import Source

_JSON = "application/vnd.pypi.simple.v1+json"
_ACCEPT = f"{_JSON}, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01"
_ATTRIBUTES = ("provenance", "upload-time", "size")


class Link(NamedTuple):
    """One file of a page. A page may have thousands, so it is looked into only when it is used."""

    url: str
    base: str = ""
    fields: Mapping[str, Any] | None = None
    """As the JSON form has them."""

    @property
    def name(self) -> str:
        return unquote(self.url.partition("#")[0].partition("?")[0].rpartition("/")[2])

    def offer(self, source: Source) -> Offer | None:
        """Read what is said of the file. None if a server names one that is not on a server."""
        url, fragment = urldefrag(urljoin(self.base, self.url))
        if not source.is_local and urlsplit(url).scheme not in ("http", "https"):
            return None
        fields = self.fields or {}
        given = fields.get("hashes") or dict(parse_qsl(fragment))
        size, yanked = str(fields.get("size"))[:18], fields.get("yanked")
        return Offer(
            url,
            {name.lower(): v.lower() for name, v in given.items() if v and name.lower() in HASHES},
            str(source),
            int(size) if size.isdecimal() else None,
            None if not yanked else yanked if isinstance(yanked, str) else "",
            _day(fields.get("upload-time")),
            bool(fields.get("provenance")),
        )


def _day(time: object) -> date | None:
    try:
        return date.fromisoformat(str(time)[:10])
    except ValueError:
        return None


def local_links(path: Path, limits: Limits) -> list[Link] | None:
    if not path.exists():
        return None
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    links = [Link(file.as_uri()) for file in files]
    for file in files:
        if file.suffix in (".html", ".htm"):
            links += _html_links(file.as_uri(), disk.read_file(file, limits).decode())
    return links


def remote_links(client: Client, source: Source, url: str, limits: Limits) -> list[Link] | None:
    def read(response: httpx2.Response) -> list[Link]:
        kind = response.headers.get("Content-Type", "").lower()
        if not kind.startswith(collector.SUPPORTED_CONTENT_TYPES):
            raise SourceError(f"{source} answered with something that is not a list of files")
        page, base = bytearray(), str(response.url)
        for chunk in response.iter_bytes():
            page += chunk
            disk.check_size(len(page), limits)
        if not kind.startswith(_JSON):
            return list(_html_links(base, page.decode(response.charset_encoding or "utf-8")))
        files = json.loads(page).get("files", [])
        return [Link(file["url"], base, file) for file in files if file.get("url")]

    try:
        return client.get(url, {"Accept": _ACCEPT, "Cache-Control": "max-age=0"}, read)
    except BadStatus as error:
        if error.status in source.absent_statuses:
            return None
        raise


def _html_links(url: str, text: str) -> Iterator[Link]:
    parser = collector.IndexHTMLParser()
    parser.feed(text)
    base = urljoin(url, parser.base_url or "")
    for anchor in parser.anchors:
        if href := anchor.get("href"):
            # An attribute with no value still says that a file is yanked.
            yanked = "data-yanked" in anchor and (anchor["data-yanked"] or True)
            fields = {name: anchor.get(f"data-{name}") for name in _ATTRIBUTES}
            yield Link(href, base, {**fields, "yanked": yanked})
