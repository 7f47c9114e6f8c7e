"""Reads uv's variables, and its user and system files."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from hunkwise.sources.files import SourceError, reason
from hunkwise.sources.index.options import (
    Layout,
    Options,
    Source,
    absolute_path,
    read_flag,
    read_index,
    read_number,
    read_source,
    system_config_folders,
)

_SEARCHES_ALL = {"first-index": False, "unsafe-first-match": True, "unsafe-best-match": True}
_PROXY_KEYS = {"http": "http-proxy", "https": "https-proxy"}


class _Index(NamedTuple):
    source: Source
    name: str | None = None
    default: bool = False
    explicit: bool = False


class _File(NamedTuple):
    indexes: list[_Index]
    """Its `[[index]]` tables."""
    options: Options


def read_uv_options() -> tuple[Options, list[Options]]:
    """Read the variables and then the files, strongest first. Their lists add up."""
    files = [_read_file(path) for path in _paths()]
    in_files = [index for file in files for index in file.indexes]
    in_variables = _indexes_in_variables(in_files)
    names: set[str] = set()
    variables = _with_indexes(_other_variables(), in_variables, names)
    tables = _with_indexes(Options(), in_files, names)
    return variables, [tables, *(file.options for file in files)]


def _with_indexes(options: Options, indexes: list[_Index], names: set[str]) -> Options:
    """Add the indexes. Of those with one name, only the first counts."""
    main, extra = None, []
    for index in indexes:
        if index.name in names:
            continue
        if index.name:
            names.add(index.name)
        if index.default:
            main = main or index.source
        elif not index.explicit:
            extra.append(index.source)
    return options._replace(main_index=main, extra_indexes=tuple(extra))


def _indexes_in_variables(in_files: list[_Index]) -> list[_Index]:
    by_name = {index.name: index for index in reversed(in_files)}
    indexes = []
    for variable, default in (
        ("UV_DEFAULT_INDEX", True),
        ("UV_INDEX", False),
        ("UV_EXTRA_INDEX_URL", False),
        ("UV_INDEX_URL", True),
    ):
        for word in os.environ.get(variable, "").split():
            if word in by_name:
                index = by_name[word]
            elif named := re.fullmatch(r"([\w.-]+)=(.+)", word):
                index = _Index(_source(named[2], variable, name=named[1]), named[1])
            else:
                index = _Index(_source(word, variable))
            indexes.append(index._replace(default=default, explicit=False))
    return indexes


def _source(
    url: str,
    setting: str,
    base: Path | None = None,
    name: str | None = None,
    layout: Layout = Layout.SIMPLE,
) -> Source:
    source = read_index(url, setting, layout, base)._replace(allows_http=True)
    if name and not source.credentials:
        prefix = f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', name.upper())}"
        user, password = (os.environ.get(f"{prefix}_{part}") for part in ("USERNAME", "PASSWORD"))
        if user or password:
            return source._replace(credentials=(user or "", password))
    return source


def _find_links(place: str, setting: str, base: Path | None = None) -> Source | None:
    source = read_source(place, Layout.FIND_LINKS, setting, base)
    return source and source._replace(allows_http=True)


def _other_variables() -> Options:
    get = os.environ.get
    places = filter(None, map(str.strip, get("UV_FIND_LINKS", "").split(",")))
    return Options(
        find_links=tuple(_find_links(place, "UV_FIND_LINKS") for place in places),
        offline=_flag("UV_OFFLINE"),
        search_all_indexes=_SEARCHES_ALL.get(get("UV_INDEX_STRATEGY", "")),
        trusted_hosts=tuple(get("UV_INSECURE_HOST", "").split()),
        client_certificate=get("SSL_CLIENT_CERT") or None,
        timeout=read_number(get("UV_HTTP_TIMEOUT")),
        retries=read_number(get("UV_HTTP_RETRIES")),
    )


def _flag(variable: str) -> bool | None:
    return read_flag(os.environ.get(variable), variable)


def _paths() -> list[Path]:
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [absolute_path(chosen, "UV_CONFIG_FILE")]
    if _flag("UV_NO_CONFIG"):
        return []
    home = Path(os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", ""))
    user = [home if home.is_absolute() else Path.home() / ".config"]
    system = [*system_config_folders(), Path("/etc")]
    if os.name == "nt":
        system = [Path(os.environ.get("PROGRAMDATA", ""))]
    return _first_file(user) + ([] if _flag("UV_NO_SYSTEM_CONFIG") else _first_file(system))


def _first_file(folders: list[Path]) -> list[Path]:
    paths = (folder / "uv/uv.toml" for folder in folders if folder.is_absolute())
    return [path for path in paths if os.path.isfile(path)][:1]  # noqa: PTH113 (never raises)


def _read_file(path: Path) -> _File:
    try:
        table = tomllib.loads(path.read_text("utf-8"))
        tables = [table.get("pip", {}), table]
        indexes = [_index_table(index, path) for index in _items(tables, "index", dict)]
        return _File(indexes, _file_options(tables, path))
    except OSError as error:
        raise SourceError(f"cannot read uv's settings in {path}: {reason(error)}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise SourceError(f"uv's settings in {path} are malformed") from None


def _items(tables: list[dict[str, Any]], key: str, kind: type = str) -> list[Any]:
    lists = [table.get(key, []) for table in tables]
    if not all(type(items) is list and all(type(i) is kind for i in items) for items in lists):
        raise TypeError(key)
    return [item for items in lists for item in items]


def _index_table(table: dict[str, Any], path: Path) -> _Index:
    layout = {"simple": Layout.SIMPLE, "flat": Layout.FLAT}[table.get("format", "simple")]
    source = _source(table["url"], f"an index in {path}", path.parent, table.get("name"), layout)
    source = source._replace(
        anonymous=table.get("authenticate") == "never",
        absent_statuses=source.absent_statuses | set(_items([table], "ignore-error-codes", int)),
    )
    return _Index(
        source, table.get("name"), bool(table.get("default")), bool(table.get("explicit"))
    )


def _file_options(tables: list[dict[str, Any]], path: Path) -> Options:
    values = tables[1] | tables[0]
    main, base = values.get("index-url"), path.parent
    proxies = {scheme: str(values[key]) for scheme, key in _PROXY_KEYS.items() if key in values}
    if bypassed := _items(tables, "no-proxy"):
        proxies["no"] = ",".join(bypassed)
    return Options(
        main_index=_source(main, f"index-url in {path}", base) if main else None,
        extra_indexes=tuple(
            _source(url, f"extra-index-url in {path}", base)
            for url in _items(tables, "extra-index-url")
        ),
        find_links=tuple(
            _find_links(place, f"find-links in {path}", base)
            for place in _items(tables, "find-links")
        ),
        no_index=values.get("no-index"),
        offline=values.get("offline"),
        search_all_indexes=_SEARCHES_ALL.get(values.get("index-strategy", "")),
        trusted_hosts=tuple(_items(tables, "allow-insecure-host")),
        proxies=proxies or None,
    )
