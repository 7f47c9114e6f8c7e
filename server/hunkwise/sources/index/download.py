"""Gets the index's bytes of a wheel into the cache."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import httpx2
from packaging.utils import InvalidName, canonicalize_name

from hunkwise.settings import Limits
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.files import Notice, Progress, SourceError, TooLarge
from hunkwise.sources.index import cache, receipts
from hunkwise.sources.index.client import Client
from hunkwise.sources.index.configuration import read_index_settings
from hunkwise.sources.index.errors import NoReceipt, NotOnIndex, Unreachable
from hunkwise.sources.index.listing import Listing, Offer, list_release
from hunkwise.sources.index.options import Source, local_path, read_number
from hunkwise.wording import clip, escape_unprintable


def download(spec: ArtifactSpec, limits: Limits, progress: Progress) -> Path:
    """Ask the indexes in turn, and then `find-links`. A source that fails ends the search."""
    try:
        release = ArtifactSpec(canonicalize_name(spec.name, validate=True), spec.version)
    except InvalidName:
        raise SourceError(f"{escape_unprintable(clip(spec.name))} is not a project name") from None
    progress(f"Looking for {spec}", 0, 0)
    try:
        return _Search(spec, release, limits, progress).run()
    except TooLarge:
        raise
    except SourceError as error:
        kind = NotOnIndex if isinstance(error, NotOnIndex) else SourceError
        raise kind(f"cannot fetch {spec}: {error}") from None


class _Search:
    """Goes through the sources for one wheel."""

    def __init__(
        self, spec: ArtifactSpec, release: ArtifactSpec, limits: Limits, progress: Progress
    ) -> None:
        self._spec, self._release, self._limits, self._progress = spec, release, limits, progress
        self._settings = read_index_settings()
        self._unanswered: NoReceipt | None = None
        """In offline mode, why the first source that was passed over could not be asked."""

    def run(self) -> Path:
        settings = self._settings
        cause = "not found on the index" if settings.indexes else "index use is turned off"
        for position, index in enumerate(settings.indexes, 1):
            outcome = self._try(index)
            if isinstance(outcome, Path):
                return outcome
            if outcome is None:
                break
            if outcome.has_project and not settings.search_all_indexes:
                cause = f"{index} has the project, but not that wheel"
                if position < len(settings.indexes):
                    cause += "; set UV_INDEX_STRATEGY=unsafe-first-match to ask later indexes too"
                break
        for source in settings.find_links:
            if isinstance(outcome := self._try(source), Path):
                return outcome
        if self._unanswered:
            raise self._unanswered
        if settings.has_relative_find_links:
            cause += "; a relative find-links is not read, so name that folder with --wheels"
        raise NotOnIndex(cause) if settings.indexes or settings.find_links else SourceError(cause)

    def _try(self, source: Source) -> Path | Listing | None:
        """Ask a source. Offline, one with no receipt gives None, so that find-links still work."""
        try:
            return self._ask(source)
        except NoReceipt as error:
            if not self._settings.offline:
                raise
            self._unanswered = self._unanswered or error
            return None

    def _ask(self, source: Source) -> Path | Listing:
        """Get the wheel from one source, or else what the source has instead."""
        with closing(Client(self._settings, source)) as client:
            try:
                listing = list_release(client, source, self._release, self._limits)
                # At once, so that a withdrawn wheel is forgotten even if the download fails.
                receipts.record(source, self._release, listing)
                if not (name := self._choose(listing)):
                    return listing
                wheel = self._fetch(client, name, listing.wheels[name])
            except Unreachable as error:
                return self._recall(source, error)
        receipts.record(source, self._release, listing, wheel)
        return wheel

    def _choose(self, listing: Listing) -> str | None:
        names = list(filter(self._spec.matches, listing.wheels))
        return best_for_this_machine(names) if names else None

    def _recall(self, source: Source, failure: Unreachable) -> Path | Listing:
        """Go by what a source said earlier. Only in offline mode may that lead to the next one."""
        listing = receipts.recall(source, self._release)
        name = listing and self._choose(listing)
        if listing and name:
            if wheel := cache.reuse(name, listing.wheels[name].hashes):
                self._progress(Notice(f"{failure}; using {name} as {source} last served it"), 0, 0)
                return wheel
        elif listing and self._settings.offline:
            return listing
        elif listing:
            raise NoReceipt(f"{failure}; set UV_OFFLINE=1 to use earlier downloads")
        raise NoReceipt(f"{failure}, and the cache has no intact copy from {source}")

    def _fetch(self, client: Client, name: str, offer: Offer) -> Path:
        def save(response: httpx2.Response) -> Path:
            total = int(read_number(response.headers.get("Content-Length", "")[:18]) or 0)
            chunks = self._counted(name, response.iter_bytes(1 << 16), total)
            return cache.store(name, chunks, offer.hashes)

        if wheel := cache.reuse(name, offer.hashes):
            return wheel
        if offer.url.startswith("file:"):
            chunks = self._counted(name, cache.file_chunks(local_path(offer.url)), 0)
            return cache.store(name, chunks, offer.hashes)
        return client.get(offer.url, {"Accept-Encoding": "identity"}, save)

    def _counted(self, name: str, chunks: Iterable[bytes], total: int) -> Iterator[bytes]:
        task, done, limit = f"Downloading {name}", 0, self._limits.expanded_size
        self._progress(task, 0, total)
        for chunk in filter(None, chunks):
            done += len(chunk)
            if done > limit:
                raise TooLarge("The download is", done, limit, "expanded-size")
            self._progress(task, done, total)
            yield chunk
