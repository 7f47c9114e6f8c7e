"""What conda wrote, from `conda-meta/`. It changes files after their RECORD is written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from hunkwise.lazy import regex
from hunkwise.sources.files import SourceError
from hunkwise.syntax.hashes import Hash

if TYPE_CHECKING:
    from hunkwise.sources.environment.site import Site

_SHA256 = regex(r"[0-9a-f]{64}")
_METADATA = regex(r"[^/]+\.(?:dist|egg)-info(?=/|$)")


class CondaFile(NamedTuple):
    record: str
    """The file in `conda-meta/` that lists it."""
    hash: Hash | None
    """None for a link, and for what conda generates without hashing it."""


class CondaRecords:
    """The packages that conda put in a site, less those that pip has since replaced."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.files: dict[str, list[CondaFile]] = {}
        """By path from the site. Packages may write over each other's files."""
        self.distributions: set[str] = set()
        """The names of their `.dist-info` and `.egg-info` folders."""
        if not site.to_prefix:
            return
        self._site_from_prefix = site.location.resolve().parts[-site.to_prefix.count("/") :]
        self._present = set(site.files.names("-info"))
        for name in site.files.names(".json", f"{site.to_prefix}conda-meta"):
            self._add(f"conda-meta/{name}")

    def _add(self, record: str) -> None:
        import json

        try:
            hashes = dict(
                self._hashes(json.loads(self._site.text(f"{self._site.to_prefix}{record}")))
            )
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return  # It vouches for nothing, so its files are held to their RECORD.
        named = {match[0] for path in hashes if (match := _METADATA.match(path))}
        current = {name for name in named if self._is_current(name, hashes)}
        if current or not named:
            self.distributions |= current
            for path, digest in hashes.items():
                self.files.setdefault(path, []).append(CondaFile(record, digest))

    def _hashes(self, package: Any) -> Iterator[tuple[str, Hash | None]]:
        yield from ((self._from_site(path), None) for path in package.get("files", ()))
        for entry in package.get("paths_data", {}).get("paths", ()):
            as_packed = None if entry.get("prefix_placeholder") else entry.get("sha256")
            digest = entry.get("sha256_in_prefix") or as_packed or ""
            is_hashed = _SHA256.fullmatch(digest) and entry.get("path_type") != "softlink"
            value = Hash.from_digest("sha256", bytes.fromhex(digest)) if is_hashed else None
            if entry.get("path_type") != "directory":
                yield self._from_site(entry["_path"]), value

    def _from_site(self, path: str) -> str:
        """Respell a path. conda gives those of a noarch package as they are in its archive."""
        path = path.replace("\\", "/")
        for start in ("/".join(self._site_from_prefix) + "/", "site-packages/"):
            if path.startswith(start):
                return path.removeprefix(start)
        if path.startswith("python-scripts/"):
            return self._site.scripts + path.removeprefix("python-scripts/")
        return f"{self._site.to_prefix}{path}"

    def _is_current(self, name: str, hashes: dict[str, Hash | None]) -> bool:
        """Whether this metadata is still conda's. pip leaves `conda-meta/` as it was."""
        if name not in self._present or name.endswith(".egg-info"):
            return name in self._present
        if self._site.text(f"{name}/INSTALLER").strip() == "conda":
            return True
        try:
            return self._site.files.hash(f"{name}/RECORD") == hashes.get(f"{name}/RECORD")
        except SourceError:
            return True
