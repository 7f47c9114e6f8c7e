"""What each source last said about a release, for when it cannot be asked."""

from __future__ import annotations

import hashlib
import json
import threading
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_version

from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.files import SourceError
from hunkwise.sources.index.answers import Offer, Release
from hunkwise.sources.index.listing import Listing
from hunkwise.sources.index.options import Source

_writing = threading.Lock()


def recall(source: Source, release: Release) -> Listing | None:
    """Read a receipt. Its files have no URL, and a hash only if they were served."""
    path = _path(source, release)
    if not path.is_absolute():
        # The cache is in the working folder, so a checkout could have brought the receipt.
        return None
    try:
        receipt = json.loads(disk.read_file(path, Limits()))
        files = {
            name: Offer("", {"sha256": str(sha256)} if sha256 else {}, str(source))
            for name, sha256 in receipt["wheels"].items()
        }
        return Listing(source, release, bool(receipt["has_project"]), files)
    except (SourceError, ValueError, LookupError, TypeError, AttributeError):
        return None


def record(listing: Listing, served: Path | None = None) -> None:
    """Write down a source's answer, and the cached file that it has just served, if any."""
    if listing.source.is_local:
        return
    with _writing:
        earlier = recall(listing.source, listing.release)
        known = earlier.files if earlier else {}
        before = {name: offer.hashes.get("sha256") for name, offer in known.items()}
        files = {
            name: sha256 if offer.hashes.get("sha256") in (None, sha256) else None
            for name, offer in listing.files.items()
            for sha256 in [before.get(name)]
        }
        if served:
            files[served.name] = served.parent.name
        if earlier and (earlier.has_project, before) == (listing.has_project, files):
            return
        receipt = json.dumps({"has_project": listing.has_project, "wheels": files})
        # A cache that cannot be written to still serves its files.
        with suppress(SourceError, OSError):
            disk.replace_file(_path(listing.source, listing.release), receipt.encode())


def _path(source: Source, release: Release) -> Path:
    """Name a receipt by a hash, since a token may be any part of a URL."""
    version = canonicalize_version(release.version)
    key = json.dumps([source.url.rstrip("/"), source.layout.name, release.name, version])
    return dirs.receipt_cache() / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
