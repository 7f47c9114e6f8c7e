"""Goes through the user's sources in order, and gets their bytes of a file into the cache."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import httpx2
from packaging.utils import InvalidName, canonicalize_name

from hunkwise.settings import Limits
from hunkwise.sources.files import Notice, Progress, SourceError, TooLarge
from hunkwise.sources.index import cache, receipts
from hunkwise.sources.index.answers import Offer, Release
from hunkwise.sources.index.client import Client
from hunkwise.sources.index.configuration import read_index_settings
from hunkwise.sources.index.errors import NoReceipt, NotOnIndex, Stopped, Unreachable
from hunkwise.sources.index.listing import Listing, ProjectPage
from hunkwise.sources.index.options import Source, local_path, read_number
from hunkwise.wording import clip, escape_unprintable

Pages = dict[Source, ProjectPage | SourceError]
"""What each source has said of one project, so that its releases share a request."""


def release_named(name: str, version: str) -> Release:
    try:
        return Release(canonicalize_name(name, validate=True), version)
    except InvalidName:
        raise SourceError(f"{escape_unprintable(clip(name))} is not a project name") from None


class Indexes:
    """Keeps its connections until it is closed. Many threads may use it at once."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._settings = settings = read_index_settings()
        self._stopped = threading.Event()
        sources = (*settings.indexes, *settings.find_links)
        self._clients = {source: Client(settings, source, self._stopped) for source in sources}

    def stop(self) -> None:
        """Have every request, in whichever thread, end at once with `Stopped`."""
        self._stopped.set()
        for client in self._clients.values():
            client.hang_up()

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def search(
        self, release: Release, wanted: str, take: Callable[[Listing], bool], pages: Pages
    ) -> None:
        """Offer each index's listing to `take`, then those of `find-links`, until it is content.

        A source that fails ends the search.
        """
        settings = self._settings
        unanswered: list[NoReceipt] = []

        def ask(source: Source) -> Listing | bool:
            """Offline, a source with no receipt gives False, so that find-links still work."""
            try:
                listing = self._list(source, release, pages)
                if take(listing):
                    return True
            except NoReceipt as error:
                if not settings.offline:
                    raise
                unanswered.append(error)
                return False
            if listing.outage and not settings.offline:
                raise NoReceipt(f"{listing.outage}; set UV_OFFLINE=1 to use earlier downloads")
            return listing

        cause = "not found on the index" if settings.indexes else "index use is turned off"
        for position, index in enumerate(settings.indexes, 1):
            if (outcome := ask(index)) is True:
                return
            if not outcome:
                break
            if outcome.has_project and not settings.search_all_indexes:
                cause = f"{index} has the project, but not that {wanted}"
                if position < len(settings.indexes):
                    cause += "; set UV_INDEX_STRATEGY=unsafe-first-match to ask later indexes too"
                break
        if any(ask(source) is True for source in settings.find_links):
            return
        if unanswered:
            raise unanswered[0]
        if settings.has_relative_find_links:
            cause += "; a relative find-links is not read, so name that folder with --wheels"
        raise NotOnIndex(cause) if settings.indexes or settings.find_links else SourceError(cause)

    def fetch(self, listing: Listing, name: str, progress: Progress) -> Path:
        """Get one of a listing's files. A source that cannot be reached gives what it last did."""
        if not listing.outage:
            try:
                path = self._download(listing.source, name, listing.files[name], progress)
            except Unreachable as error:
                listing = _recall(listing.source, listing.release, error)
            else:
                receipts.record(listing, path)
                return path
        offer = listing.files.get(name)
        if not offer or not (earlier := cache.reuse(name, offer.hashes)):
            raise no_copy(listing.source, listing.outage)
        progress(Notice(f"{listing.outage}; using {name} as {listing.source} last served it"), 0, 0)
        return earlier

    def _list(self, source: Source, release: Release, pages: Pages) -> Listing:
        if source not in pages:
            try:
                client = self._clients[source]
                pages[source] = ProjectPage(client, source, release.name, self._limits)
            except SourceError as error:
                pages[source] = error
        if isinstance(page := pages[source], Unreachable):
            return _recall(source, release, page)
        if isinstance(page, SourceError):
            raise page
        # At once, so that a withdrawn file is forgotten even if the download fails.
        receipts.record(listing := page.listing(release))
        return listing

    def _download(self, source: Source, name: str, offer: Offer, progress: Progress) -> Path:
        def counted(chunks: Iterable[bytes], total: int) -> Iterator[bytes]:
            task, done, limit = f"Downloading {name}", 0, self._limits.expanded_size
            progress(task, 0, total)
            for chunk in filter(None, chunks):
                done += len(chunk)
                if done > limit:
                    raise TooLarge("The download is", done, limit, "expanded-size")
                if self._stopped.is_set():
                    break
                progress(task, done, total)
                yield chunk
            # After a hang-up, a body of no stated length looks whole.
            if self._stopped.is_set():
                raise Stopped

        def save(response: httpx2.Response) -> Path:
            total = int(read_number(response.headers.get("Content-Length", "")[:18]) or 0)
            return cache.store(name, counted(response.iter_bytes(1 << 16), total), offer.hashes)

        if path := cache.reuse(name, offer.hashes):
            return path
        if offer.url.startswith("file:"):
            chunks = cache.file_chunks(local_path(offer.url))
            return cache.store(name, counted(chunks, 0), offer.hashes)
        return self._clients[source].get(offer.url, {"Accept-Encoding": "identity"}, save)


def _recall(source: Source, release: Release, failure: Unreachable) -> Listing:
    if listing := receipts.recall(source, release):
        return listing._replace(outage=str(failure))
    raise no_copy(source, str(failure))


def no_copy(source: Source, outage: str) -> NoReceipt:
    return NoReceipt(f"{outage}, and the cache has no intact copy from {source}")
