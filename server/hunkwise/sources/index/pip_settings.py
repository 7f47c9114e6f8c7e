"""Reads pip's variables, and its user and system files."""

from __future__ import annotations

import configparser
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import platformdirs

from hunkwise.sources.files import SourceError
from hunkwise.sources.index.options import (
    Layout,
    Options,
    absolute_path,
    read_flag,
    read_index,
    read_number,
    read_source,
    system_config_folders,
)

_ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}


def read_pip_options() -> tuple[Options, Options]:
    """Read the variables, and what they leave of the files. A variable replaces a whole list."""
    variables = _by_option(
        (name.removeprefix("PIP_"), value)
        for name, value in os.environ.items()
        if name.startswith("PIP_")
    )
    files = {key: value for key, value in _read_files().items() if key not in variables}
    return _options(variables), _options(files)


def _by_option(items: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {_option_name(key): value for key, value in items if value}


def _option_name(key: str) -> str:
    name = key.lower().replace("_", "-").removeprefix("--")
    return _ALIASES.get(name, name)


def _options(values: dict[str, str]) -> Options:
    main, proxy = values.get("index-url"), values.get("proxy")
    return Options(
        main_index=read_index(main.strip(), "pip's index-url") if main else None,
        extra_indexes=tuple(
            read_index(url, "pip's extra-index-url")
            for url in values.get("extra-index-url", "").split()
        ),
        find_links=tuple(
            read_source(place, Layout.FIND_LINKS, "pip's find-links")
            for place in values.get("find-links", "").split()
        ),
        no_index=read_flag(values.get("no-index"), "pip's no-index"),
        trusted_hosts=tuple(values.get("trusted-host", "").split()),
        certificates=(values["cert"],) if "cert" in values else (),
        client_certificate=values.get("client-cert"),
        proxies={"http": proxy, "https": proxy, "no": ""} if proxy else None,
        timeout=read_number(values.get("timeout")),
        retries=read_number(values.get("retries")),
    )


def _read_files() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    parser.optionxform = _option_name  # type: ignore[assignment]
    for path in filter(Path.is_absolute, _paths()):
        try:
            parser.read(path, encoding="utf-8")
        except (configparser.Error, UnicodeError):
            # The parser's own message quotes the line, which may hold a password.
            raise SourceError(f"pip's settings in {path} are malformed") from None
    sections = filter(parser.has_section, ("global", "install", "download"))
    return _by_option(item for section in sections for item in parser.items(section))


def _paths() -> Iterator[Path]:
    """List pip's files from the weakest to the strongest."""
    value = os.environ.get("PIP_CONFIG_FILE")
    if value == os.devnull:
        return
    chosen = absolute_path(value, "PIP_CONFIG_FILE") if value else None
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    if sys.platform in ("win32", "darwin"):
        yield platformdirs.site_config_path("pip", appauthor=False) / name
    else:
        yield from (folder / "pip" / name for folder in system_config_folders())
    yield Path("/etc", name)
    if not (chosen and chosen.exists()):
        yield Path.home() / ("pip" if os.name == "nt" else ".pip") / name
        if sys.platform == "darwin":
            yield Path.home() / ".config/pip" / name
        yield platformdirs.user_config_path("pip", appauthor=False, roaming=True) / name
    yield Path(sys.prefix, name)
    if chosen:
        yield chosen
