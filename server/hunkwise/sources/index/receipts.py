"""What each source last said about a release, for when it cannot be asked."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_version

from hunkwise.settings import Limits
from hunkwise.sources import dirs, disk
from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.files import SourceError
from hunkwise.sources.index.listing import Listing, Offer
from hunkwise.sources.index.options import Source


def recall(source: Source, release: ArtifactSpec) -> Listing | None:
    """Read a receipt. Its wheels have no URL, and a hash only if they were served."""
    path = _path(source, release)
    if not path.is_absolute():
        # The cache is in the working folder, so a checkout could have brought the receipt.
        return None
    try:
        receipt = json.loads(disk.read_file(path, Limits()))
        wheels = {
            name: Offer("", {"sha256": str(sha256)} if sha256 else {})
            for name, sha256 in receipt["wheels"].items()
        }
        return Listing(bool(receipt["has_project"]), wheels)
    except (SourceError, ValueError, LookupError, TypeError, AttributeError):
        return None


def record(
    source: Source, release: ArtifactSpec, listing: Listing, served: Path | None = None
) -> None:
    """Write down a source's answer, and the cached wheel that it has just served, if any."""
    if source.is_local:
        return
    earlier = recall(source, release)
    wheels: dict[str, str | None] = dict.fromkeys(listing.wheels)
    for name, offer in earlier.wheels.items() if earlier else ():
        sha256 = offer.hashes.get("sha256")
        if name in wheels and listing.wheels[name].hashes.get("sha256") in (None, sha256):
            wheels[name] = sha256
    if served:
        wheels[served.name] = served.parent.name
    receipt = {"has_project": listing.has_project, "wheels": wheels}
    # A cache that cannot be written to still serves its wheels.
    with suppress(SourceError, OSError):
        disk.replace_file(_path(source, release), json.dumps(receipt).encode())


def _path(source: Source, release: ArtifactSpec) -> Path:
    """Name a receipt by a hash, since a token may be any part of a URL."""
    version = canonicalize_version(release.version)
    key = json.dumps([source.url.rstrip("/"), source.layout.name, release.name, version])
    return dirs.receipt_cache() / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
