"""The package indexes that the user has set up for pip or uv.

Only the environment and the user's own files count. A file in the folder under review must not
choose where its evidence comes from.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple, TypeVar
from urllib.request import getproxies

from unearth import PackageFinder

from hunkwise.sources.index.options import Source
from hunkwise.sources.index.pip_settings import read_pip_options
from hunkwise.sources.index.uv_settings import read_uv_options

_Value = TypeVar("_Value")
_MOST_RETRIES = 10


class IndexSettings(NamedTuple):
    indexes: list[Source]
    """Extra indexes come first, as in uv, so that a public project cannot pose as a private one."""
    find_links: list[Source]
    has_relative_find_links: bool
    offline: bool
    search_all_indexes: bool
    """Whether to go on from an index that has the project, but not the wheel."""
    trusted_hosts: list[str]
    certificates: list[str]
    client_certificate: str | None
    proxies: dict[str, str]
    timeout: float
    retries: int


def read_index_settings() -> IndexSettings:
    """Read both tools' settings. Variables win over files, and at each level uv wins over pip."""
    uv_variables, uv_files = read_uv_options()
    pip_variables, pip_files = read_pip_options()
    levels = [uv_variables, pip_variables, *uv_files, pip_files]
    indexes = [index for level in levels for index in level.extra_indexes]
    indexes.append(_first((level.main_index for level in levels), None) or _public_index())
    find_links = [place for level in levels for place in level.find_links]
    proxies = getproxies()
    for level in reversed(levels):
        proxies |= level.proxies or {}
    return IndexSettings(
        indexes=[] if _first((level.no_index for level in levels), False) else indexes,
        find_links=list(filter(None, find_links)),
        has_relative_find_links=None in find_links,
        offline=_first((level.offline for level in levels), False),
        search_all_indexes=_first((level.search_all_indexes for level in levels), False),
        trusted_hosts=[host for level in levels for host in level.trusted_hosts],
        certificates=[path for level in levels for path in level.certificates] + _certificates(),
        client_certificate=_first((level.client_certificate for level in levels), None),
        proxies=proxies,
        timeout=min(_first((level.timeout or None for level in levels), 15.0), 86_400),
        retries=int(min(_first((level.retries for level in levels), 3.0), _MOST_RETRIES)),
    )


def _first(values: Iterable[_Value | None], default: _Value) -> _Value:
    return next((value for value in values if value is not None), default)


def _public_index() -> Source:
    return Source(PackageFinder().sources[0]["url"])


def _certificates() -> list[str]:
    """List the authorities named by the variables that pip and uv share with other programs."""
    get = os.environ.get
    files = [get("REQUESTS_CA_BUNDLE") or get("CURL_CA_BUNDLE"), get("SSL_CERT_FILE")]
    folders = filter(os.path.isdir, get("SSL_CERT_DIR", "").split(os.pathsep))
    return [*filter(None, files), *folders]
