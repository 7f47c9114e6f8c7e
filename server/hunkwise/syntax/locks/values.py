"""The values in a lock file: hashes, URLs, versions and file names."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from packaging.version import Version

from hunkwise.lazy import regex
from hunkwise.syntax.hashes import DIGEST_SIZES
from hunkwise.syntax.layout import normal_name
from hunkwise.syntax.locks.entries import Digest
from hunkwise.syntax.locks.model import PackageSource, SourceKind
from hunkwise.wording import count, quoted

DEFAULT_INDEX = PackageSource(SourceKind.INDEX, "")
PYPI = "https://pypi.org/simple"
PYPI_FILES = "https://files.pythonhosted.org"

_CREDENTIALS = regex(r"^([^/]*//)(?:[^/?#]*@|[^/?#@:\[]*:(?![0-9]*[/?#])[^@]*@)")
_HOST = regex(r"[A-Za-z][A-Za-z0-9+.-]*://[^/]*")
_QUERY_DIGEST = regex(r"\?digest-[0-9a-f]{32}")
_NOT_HEX = regex(r"[^0-9a-fA-F]")
_WHEEL = regex(r"([^-]+)-([^-]+)(?:-[^-]+){3,4}\.whl")
_SDIST = regex(r"(.+)\.(?:tar\.(?:gz|bz2|xz|zst|lz|lzma)|tgz|tbz|txz|zip|(?<!\.tar\.)tar)")
_LONGEST_FILE_NAME = 255
_ANY_LENGTH = ("blake2b", "blake2s")
"""Their length is a parameter: PyPI's `blake2b` has 256 bits."""


class Identity(NamedTuple):
    """The release that a file's name stands for."""

    name: str
    version: str


def digest_of(written: object) -> Digest:
    """Read `algorithm:hex`."""
    algorithm, colon, value = str(written).partition(":")
    return Digest(algorithm, value) if colon else Digest("", algorithm)


def digest_problem(digest: Digest) -> str | None:
    algorithm, value = digest.algorithm.lower(), digest.value
    if not algorithm:
        return f"Hash {quoted(value)} does not start with an algorithm, such as sha256:"
    size = 32 if algorithm == "blake2b_256" else DIGEST_SIZES.get(algorithm)
    if size is None:
        return f"Unknown hash algorithm {quoted(digest.algorithm)}; use sha256, sha384 or sha512"
    if foreign := _NOT_HEX.search(value):
        return (
            f"Digest has {quoted(foreign[0])} at character {foreign.start() + 1}; "
            "hex has only 0-9 and a-f"
        )
    has = f"Digest has {count(len(value), 'character')}"
    if not size or (algorithm in _ANY_LENGTH and len(value) == size):
        return None if value and len(value) % 2 == 0 else f"{has}, which no digest in hex has"
    return None if len(value) == 2 * size else f"{has}, but a {algorithm} digest has {2 * size}"


def byte_count(size: object) -> int | None:
    return size if type(size) is int and 0 <= size < 1 << 64 else None


def public_url(url: str) -> str:
    """The URL without its user, password, query and fragment, any of which may be secret."""
    bare = url.replace("\\", "/")
    if "@" in bare:
        bare = _CREDENTIALS.sub(r"\1", bare)
    return bare.partition("#")[0].partition("?")[0]


def exact_url(url: str) -> str:
    """The public URL with a digest of its query, which may be what chooses the file."""
    query = url.partition("#")[0].partition("?")[2]
    digest = hashlib.sha256(query.encode(errors="surrogatepass")).hexdigest()[:32]
    return public_url(url) + (query and f"?digest-{digest}")


def without_query(location: str) -> str:
    """Take out what `exact_url` adds."""
    return _QUERY_DIGEST.sub("", location)


def host_of(url: str) -> str | None:
    """With its scheme and port."""
    found = _HOST.match(public_url(url))
    if not found:
        return None
    host = found[0].lower()
    return host.removesuffix(":443") if host.startswith("https:") else host


def file_name(url: str) -> str:
    return unquote(public_url(url).rpartition("/")[2])


def url_parameter(url: str, name: str) -> str:
    """A value from the query or the fragment."""
    parameters = url.replace("#", "?").partition("?")[2].replace("?", "&")
    return parse_qs(parameters).get(name, [""])[0]


def index_source(url: str) -> PackageSource:
    return PackageSource(SourceKind.INDEX, public_url(url))


def direct_source(place: str, *, is_remote: bool, folder: str) -> PackageSource:
    """That of an archive or a folder."""
    within = folder and f"#subdirectory={folder}"
    if is_remote:
        return PackageSource(SourceKind.URL, exact_url(place) + within)
    return PackageSource(SourceKind.LOCAL, public_url(place) + within)


def repository_source(url: str, commit: str, folder: str = "") -> PackageSource:
    place = public_url(url) + (f"#subdirectory={folder}" if folder else "")
    return PackageSource(SourceKind.VCS, f"{place}@{commit}" if commit else place, commit)


@lru_cache(maxsize=4096)
def parse_version(version: str) -> Version | None:
    try:
        return Version(version)
    except ValueError:
        return None


def version_key(version: str | None) -> tuple[int, Version | str]:
    """Equal for two spellings of one version, and in PEP 440's order."""
    parsed = parse_version(version) if version else None
    return (1, parsed) if parsed else (0, version or "")


@lru_cache(maxsize=4096)
def identity_of(file: str | None) -> Identity | None:
    """None for a name that follows no standard, as those of some old sdists do not."""
    if not file or len(file) > _LONGEST_FILE_NAME:
        return None
    if wheel := _WHEEL.fullmatch(file):
        return Identity(normal_name(wheel[1]), wheel[2].replace("_", "-"))
    stem = sdist[1] if (sdist := _SDIST.fullmatch(file)) else ""
    for at, char in enumerate(stem):
        if char == "-" and at and parse_version(stem[at + 1 :]):
            return Identity(normal_name(stem[:at]), stem[at + 1 :])
    return None
