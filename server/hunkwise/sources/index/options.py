"""What pip's and uv's settings have in common, and how their values are read."""

from __future__ import annotations

import os
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import url2pathname

from hunkwise.sources.files import SourceError
from hunkwise.wording import escape_unprintable

Credentials = tuple[str, str | None]


class Layout(Enum):
    SIMPLE = auto()
    """An index with a page for each project."""
    FLAT = auto()
    """An index that lists all of its files in one place."""
    FIND_LINKS = auto()
    """A list of files, or one wheel, that is not an index."""


class Source(NamedTuple):
    """A place that may have wheels."""

    url: str
    """Absolute, and without credentials."""
    layout: Layout = Layout.SIMPLE
    credentials: Credentials | None = None
    anonymous: bool = False
    """Whether no credentials may be sent, wherever they are from."""
    allows_http: bool = False
    absent_statuses: frozenset[int] = frozenset({404})

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:")

    def __str__(self) -> str:
        return describe(self.url)


class Options(NamedTuple):
    """What one tool's variables or files say. None and empty values leave it to the next."""

    main_index: Source | None = None
    extra_indexes: tuple[Source, ...] = ()
    find_links: tuple[Source | None, ...] = ()
    """None stands for a relative path."""
    no_index: bool | None = None
    offline: bool | None = None
    search_all_indexes: bool | None = None
    trusted_hosts: tuple[str, ...] = ()
    certificates: tuple[str, ...] = ()
    client_certificate: str | None = None
    proxies: dict[str, str] | None = None
    """By scheme, as from `urllib.request.getproxies`."""
    timeout: float | None = None
    retries: float | None = None


def describe(url: str) -> str:
    """Name a URL by its host alone, since a token may be in any other part."""
    if url.startswith("file:"):
        return escape_unprintable(str(local_path(url)))
    return escape_unprintable(urlsplit(url).netloc.rpartition("@")[2])


def local_path(url: str) -> Path:
    parts = urlsplit(url)
    share = f"//{parts.netloc}" if os.name == "nt" and parts.netloc not in ("", "localhost") else ""
    return Path(url2pathname(share + parts.path))


def read_source(
    value: str, layout: Layout, setting: str, base: Path | None = None
) -> Source | None:
    """Read a URL or a path. None if it depends on the working folder."""
    try:
        if "://" in value and not value.lower().startswith("file:"):
            return _remote_source(urlsplit(value), layout)
        is_url = value.lower().startswith("file:")
        if is_url and os.name != "nt" and urlsplit(value).netloc not in ("", "localhost"):
            return None
        path = local_path(value) if is_url else Path(value).expanduser()
    except (ValueError, RuntimeError):
        raise SourceError(f"{setting} is not an http, https or file URL, or a path") from None
    path = base / path if base else path
    return Source(path.as_uri(), layout) if path.is_absolute() else None


def _remote_source(url: SplitResult, layout: Layout) -> Source:
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError
    credentials = None
    if url.username is not None:
        credentials = unquote(url.username), url.password and unquote(url.password)
    return Source(url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(), layout, credentials)


def read_index(
    value: str, setting: str, layout: Layout = Layout.SIMPLE, base: Path | None = None
) -> Source:
    """Read an index's place. To skip a relative one would be to move on to a later index."""
    if source := read_source(value, layout, setting, base):
        return source
    raise _relative(setting)


def absolute_path(value: str, setting: str) -> Path:
    path = Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib raises for an unknown user)
    if not path.is_absolute():
        raise _relative(setting)
    return path


def _relative(setting: str) -> SourceError:
    return SourceError(
        f"{setting} is a relative path, which would let the working folder choose the evidence; "
        "make it absolute"
    )


def read_flag(value: str | None, setting: str) -> bool | None:
    if not value:
        return None
    if value.lower() in ("1", "y", "yes", "t", "true", "on"):
        return True
    if value.lower() in ("0", "n", "no", "f", "false", "off"):
        return False
    raise SourceError(f"{setting} must be true or false")


def read_number(value: str | None) -> float | None:
    return float(value) if value and value.replace(".", "", 1).isdecimal() else None


def system_config_folders() -> list[Path]:
    """List the XDG folders for system-wide settings, strongest first."""
    folders = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
    return [Path(folder) for folder in folders if Path(folder).is_absolute()]
