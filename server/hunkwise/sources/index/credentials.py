"""Finds the credentials for a request. They go to their own host and nowhere else."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from netrc import NetrcParseError, netrc
from pathlib import Path

import httpx2
from unearth.auth import get_keyring_auth

from hunkwise.sources.index.options import Source


def credentials_to_try(
    url: httpx2.URL, sources: Sequence[Source]
) -> Iterator[tuple[str, str] | None]:
    """Yield what to send at first, then what to send after a 401. The current source is first."""
    own = [source for source in sources if _same_origin(source, url)]
    if own and own[0].anonymous:
        yield None
        return
    user, password = next((s.credentials for s in own if s.credentials), (None, None))
    if password is not None:
        yield user or "", password
        return
    yield _from_netrc(url.host, user) or ((user, "") if user else None)
    services = [f"{source.url.rstrip('/')}/" for source in own[:1]] + [url.netloc.decode()]
    for service in services:
        if stored := get_keyring_auth(service, user):
            yield stored
            return


def _same_origin(source: Source, url: httpx2.URL) -> bool:
    try:
        own = httpx2.URL(source.url)
    except httpx2.InvalidURL:
        return False
    return (own.scheme, own.netloc) == (url.scheme, url.netloc)


def _from_netrc(host: str, user: str | None) -> tuple[str, str] | None:
    try:
        chosen = os.environ.get("NETRC")
        names = [chosen] if chosen else ["~/.netrc", "~/_netrc"]
        paths = (Path(name).expanduser() for name in names)
        path = next((path for path in paths if path.is_absolute() and path.is_file()), None)
        entry = netrc(path).authenticators(host) if path else None
    except (NetrcParseError, OSError, RuntimeError, UnicodeError):
        return None
    if not entry or (user and entry[0] != user):
        return None
    return entry[0], entry[2] or ""
