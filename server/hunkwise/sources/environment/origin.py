"""What an installed distribution says of where it came from. Any of it may be forged."""

from __future__ import annotations

from hunkwise.sources.environment.site import Site
from hunkwise.syntax import layout
from hunkwise.syntax.layout import NamedRelease


def releases_of(site: Site, dist_info: str) -> list[NamedRelease]:
    """List the releases that the folder's name and METADATA state, in that order."""
    names, versions = (_fields(site, f"{dist_info}/METADATA", key) for key in ("Name", "Version"))
    stated = [layout.release_of(dist_info), *map(NamedRelease, names[:1], versions[:1])]
    return [release for release in stated if release and release.version[:1].isdigit()]


def tags_of(site: Site, dist_info: str) -> frozenset[str]:
    """List the compatibility tags of the wheel that it was installed from."""
    return frozenset(_fields(site, f"{dist_info}/WHEEL", "Tag"))


def other_origin(site: Site, dist_info: str, sha256: str | None = None) -> str | None:
    """Say why an index's wheel, which has this hash, may not be what was installed."""
    import json

    if dist_info in site.conda.distributions:
        return "conda-meta says that conda installed it, and conda has builds of its own"
    text = site.text(f"{dist_info}/direct_url.json")
    try:
        origin = json.loads(text)
    except (ValueError, RecursionError):
        return None
    match origin:
        case {"url": str(), "dir_info": {"editable": True}}:
            return "its direct_url.json says that it is an editable install"
        case {"url": str(), "dir_info": dict()} | {"url": str(), "vcs_info": dict()}:
            return "its direct_url.json says that it was built from a folder or repository"
        case {"url": str(), "archive_info": dict()} if not (sha256 and sha256 in text):
            return "its direct_url.json says that it came from a file or URL, not from an index"
    return None


def _fields(site: Site, path: str, key: str) -> list[str]:
    head = site.text(path).replace("\r\n", "\n").partition("\n\n")[0]
    fields = (line.partition(":") for line in head.split("\n"))
    return [value.strip() for name, _, value in fields if name.lower() == key.lower()]
