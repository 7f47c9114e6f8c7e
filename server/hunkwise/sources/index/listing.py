"""Asks a source which wheels of a release it has."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import httpx2
from unearth import Link, collector

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.files import SourceError, reason
from hunkwise.sources.index.cache import HASHES
from hunkwise.sources.index.client import Client
from hunkwise.sources.index.errors import BadStatus
from hunkwise.sources.index.options import Layout, Source, local_path
from hunkwise.syntax import layout

_SAFE_NAME = regex(r"\w[\w.+!-]*")
_RELEASE_FILE = regex(r"(.+?)-\d.*\.(?:whl|zip|tar\.\w+|tgz)")
_JSON = "application/vnd.pypi.simple.v1+json"
_ACCEPT = f"{_JSON}, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01"
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, AssertionError, RecursionError)


class Offer(NamedTuple):
    url: str
    hashes: dict[str, str]
    """In lower-case hex, by algorithm."""


class Listing(NamedTuple):
    has_project: bool
    wheels: dict[str, Offer]
    """Those of the release, whatever their tags, by file name."""


def list_release(client: Client, source: Source, release: ArtifactSpec, limits: Limits) -> Listing:
    """List a release, whose name is normalized. A yanked one counts, since it is pinned."""
    url = source.url
    if source.layout is Layout.SIMPLE:
        parts = urlsplit(url)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/{release.name}/").geturl()
    try:
        if source.is_local:
            links = _local_links(local_path(url), limits)
        else:
            links = _remote_links(client, source, url, limits)
        if links is None and source.layout is Layout.FLAT:
            raise SourceError(f"the flat index at {source} does not exist; correct its URL")
        files = {_file_name(link.url): link for link in links or ()}
        wheels = {
            name: Offer(link.url_without_fragment, _hashes(link))
            for name, link in files.items()
            if _SAFE_NAME.fullmatch(name) and release.matches(name)
        }
    except _MALFORMED:
        raise SourceError(f"{source} gave a list of files that cannot be read") from None
    except OSError as error:
        raise SourceError(f"cannot read {source}: {reason(error)}") from None
    if source.layout is Layout.SIMPLE:
        return Listing(links is not None, wheels)
    projects = (match[1] for match in map(_RELEASE_FILE.fullmatch, files) if match)
    return Listing(any(layout.same_name(name, release.name) for name in projects), wheels)


def _file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def _hashes(link: Link) -> dict[str, str]:
    given = link.hashes or {link.hash_name or "": link.hash or ""}
    return {name.lower(): v.lower() for name, v in given.items() if v and name.lower() in HASHES}


def _local_links(path: Path, limits: Limits) -> list[Link] | None:
    if not path.exists():
        return None
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    links = [Link.from_path(file) for file in files]
    for file in files:
        if file.suffix in (".html", ".htm"):
            links += _parse(file.as_uri(), disk.read_file(file, limits), "text/html", None)
    return links


def _remote_links(client: Client, source: Source, url: str, limits: Limits) -> list[Link] | None:
    def read(response: httpx2.Response) -> list[Link]:
        kind = response.headers.get("Content-Type", "").lower()
        if not kind.startswith(collector.SUPPORTED_CONTENT_TYPES):
            raise SourceError(f"{source} answered with something that is not a list of files")
        page = bytearray()
        for chunk in response.iter_bytes():
            page += chunk
            disk.check_size(len(page), limits)
        links = _parse(str(response.url), bytes(page), kind, response.charset_encoding)
        return [link for link in links if link.parsed.scheme in ("http", "https")]

    name = _file_name(url)
    if source.layout is Layout.FIND_LINKS and _RELEASE_FILE.fullmatch(name):
        return [Link(url)]
    try:
        return client.get(url, {"Accept": _ACCEPT, "Cache-Control": "max-age=0"}, read)
    except BadStatus as error:
        if error.status in source.absent_statuses:
            return None
        raise


def _parse(url: str, content: bytes, kind: str, encoding: str | None) -> Iterable[Link]:
    parse = collector.parse_json_response if kind.startswith(_JSON) else collector.parse_html_page
    return parse(collector.IndexPage(Link(url), content, encoding, kind))
