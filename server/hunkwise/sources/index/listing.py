"""Asks a source which files of a project it has."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources.files import SourceError, reason
from hunkwise.sources.index.answers import Offer, Release, files_by_version
from hunkwise.sources.index.client import Client
from hunkwise.sources.index.options import Layout, Source, local_path
from hunkwise.sources.index.pages import Link, local_links, remote_links
from hunkwise.syntax import layout

_SAFE_NAME = regex(r"\w[\w.+!-]*")
_RELEASE_FILE = regex(r"(.+?)-\d.*\.(?:whl|zip|tar\.\w+|tgz)")
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, AssertionError, RecursionError)


class Listing(NamedTuple):
    """What one source has of one release."""

    source: Source
    release: Release
    has_project: bool
    files: dict[str, Offer]
    """Its wheels and sdists, by name."""
    outage: str = ""
    """Why the source could not be asked, where this is what it said earlier."""


class ProjectPage:
    """What one source has of one project, whose name is normalised."""

    def __init__(self, client: Client, source: Source, project: str, limits: Limits) -> None:
        self._source = source
        with _reading(source):
            links = _links(client, source, project, limits)
            self._links = {link.name: link for link in links or ()}
        self._by_version = files_by_version(project, filter(_SAFE_NAME.fullmatch, self._links))
        if source.layout is Layout.SIMPLE:
            self._has_project = links is not None
        else:
            names = (match[1] for match in map(_RELEASE_FILE.fullmatch, self._links) if match)
            self._has_project = any(layout.same_name(name, project) for name in names)

    def listing(self, release: Release) -> Listing:
        """List a release. A yanked one counts, since it is pinned."""
        source, names = self._source, release.select(self._by_version)
        with _reading(source):
            files = {name: offer for name in names if (offer := self._links[name].offer(source))}
        return Listing(source, release, self._has_project, files)


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except _MALFORMED:
        raise SourceError(f"{source} gave a list of files that cannot be read") from None
    except OSError as error:
        raise SourceError(f"cannot read {source}: {reason(error)}") from None


def _links(client: Client, source: Source, project: str, limits: Limits) -> list[Link] | None:
    url = source.url
    if source.layout is Layout.SIMPLE:
        parts = urlsplit(url)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/{project}/").geturl()
    if source.is_local:
        links = local_links(local_path(url), limits)
    elif source.layout is Layout.FIND_LINKS and _RELEASE_FILE.fullmatch(Link(url).name):
        links = [Link(url)]
    else:
        links = remote_links(client, source, url, limits)
    if links is None and source.layout is Layout.FLAT:
        raise SourceError(f"the flat index at {source} does not exist; correct its URL")
    return links
