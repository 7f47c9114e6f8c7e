"""Gets the index's bytes of one wheel or sdist into the cache."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from hunkwise.settings import Limits
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.files import Progress, SourceError, TooLarge
from hunkwise.sources.index.errors import NotOnIndex
from hunkwise.sources.index.indexes import Indexes, release_named
from hunkwise.sources.index.listing import Listing


def download(spec: ArtifactSpec, limits: Limits, progress: Progress) -> Path:
    """Get the file from the first source that has it."""
    release = release_named(spec.name, spec.version)
    progress(f"Looking for {spec}", 0, 0)
    found: list[Path] = []

    def take(listing: Listing) -> bool:
        if names := list(filter(spec.matches, listing.files)):
            found.append(indexes.fetch(listing, best_for_this_machine(names), progress))
        return bool(found)

    try:
        with closing(Indexes(limits)) as indexes:
            indexes.search(release, spec.kind, take, {})
    except TooLarge:
        raise
    except SourceError as error:
        kind = NotOnIndex if isinstance(error, NotOnIndex) else SourceError
        raise kind(f"cannot fetch {spec}: {error}") from None
    return found[0]
