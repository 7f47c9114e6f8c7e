"""The package indexes that the user has set up for pip or uv.

Only the environment and the user's own files count. A file in the folder under review must not
choose where its evidence comes from.
"""

from __future__ import annotations

import configparser
import os
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from hunkwise.sources.files import SourceError

_UV_VARIABLES = {
    "UV_INDEX_URL": "index-url",
    "UV_DEFAULT_INDEX": "index-url",
    "UV_EXTRA_INDEX_URL": "extra-index-url",
    "UV_INDEX": "extra-index-url",
    "UV_FIND_LINKS": "find-links",
    "UV_INSECURE_HOST": "trusted-host",
    "UV_HTTP_TIMEOUT": "timeout",
    "UV_OFFLINE": "no-index",
}


class IndexSettings(NamedTuple):
    index_url: str | None
    """None for the index client's default."""
    extra_indexes: list[str]
    find_links: list[str]
    trusted_hosts: list[str]
    no_index: bool
    certificate: str | None
    client_certificate: str | None
    timeout: float


def read_index_settings() -> IndexSettings:
    """Variables win over files, and at each level uv's settings win over pip's."""
    values = {**_pip_files(), **_uv_files(), **_pip_variables(), **_uv_variables()}
    timeout = values.get("timeout") or values.get("default-timeout") or ""
    return IndexSettings(
        index_url=values.get("index-url") or None,
        extra_indexes=values.get("extra-index-url", "").split(),
        find_links=values.get("find-links", "").split(),
        trusted_hosts=values.get("trusted-host", "").split(),
        no_index=values.get("no-index", "").lower() in ("1", "true", "yes", "on"),
        certificate=values.get("cert") or os.environ.get("SSL_CERT_FILE"),
        client_certificate=values.get("client-cert"),
        timeout=float(timeout) if timeout.replace(".", "", 1).isdecimal() else 15,
    )


def _pip_variables() -> dict[str, str]:
    return {
        name.removeprefix("PIP_").lower().replace("_", "-"): value
        for name, value in os.environ.items()
        if name.startswith("PIP_") and value
    }


def _uv_variables() -> dict[str, str]:
    values = {}
    for name, key in _UV_VARIABLES.items():
        if value := os.environ.get(name):
            words = value.replace(",", " ").split() if key == "find-links" else value.split()
            values[key] = " ".join(map(_without_index_name, words))
    return values


def _without_index_name(word: str) -> str:
    name, equals, url = word.partition("=")
    return url if equals and "/" not in name else word


def _pip_files() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    for path in _pip_paths():
        try:
            parser.read(path, encoding="utf-8")
        except (configparser.Error, UnicodeError):
            # The parser's own message quotes the line, which may hold a password.
            raise SourceError(f"pip's settings in {path} are malformed") from None
    return {
        key.replace("_", "-"): value
        for section in ("global", "install", "download")
        if parser.has_section(section)
        for key, value in parser.items(section)
    }


def _pip_paths() -> Iterator[Path]:
    """From the weakest to the strongest, as pip reads them."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    yield platformdirs.site_config_path("pip", appauthor=False) / name
    yield Path("/etc", name)
    if not (chosen and Path(chosen).exists()):
        yield Path.home() / ("pip" if os.name == "nt" else ".pip") / name
        if sys.platform == "darwin":
            yield Path.home() / ".config/pip" / name
        yield platformdirs.user_config_path("pip", appauthor=False, roaming=True) / name
    yield Path(sys.prefix, name)
    if chosen:
        yield Path(chosen)


def _uv_files() -> dict[str, str]:
    if os.environ.get("UV_NO_CONFIG"):
        return {}
    home = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME")
    paths = [Path("/etc/uv/uv.toml"), Path(home or Path.home() / ".config", "uv/uv.toml")]
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        paths = [Path(chosen)]
    values: dict[str, str] = {}
    for path in filter(Path.is_file, paths):
        try:
            table = tomllib.loads(path.read_text("utf-8"))
            values |= _uv_values(table | table.get("pip", {}))
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise SourceError(f"uv's settings in {path} are malformed") from None
    return values


def _uv_values(table: dict[str, Any]) -> dict[str, str]:
    indexes = [index for index in table.get("index", []) if not index.get("explicit")]
    default = [index["url"] for index in indexes if index.get("default")]
    extra = [index["url"] for index in indexes if not index.get("default")]
    values = {
        "index-url": default[0] if default else table.get("index-url", ""),
        "extra-index-url": " ".join(extra + table.get("extra-index-url", [])),
        "find-links": " ".join(table.get("find-links", [])),
        "trusted-host": " ".join(table.get("allow-insecure-host", [])),
        "no-index": "1" if table.get("no-index") or table.get("offline") else "",
    }
    return {key: value for key, value in values.items() if value}
