"""Reads uv.lock, poetry.lock and pylock.toml."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hunkwise.lazy import regex
from hunkwise.syntax.layout import normal_name
from hunkwise.syntax.locks import values
from hunkwise.syntax.locks.blocks import (
    PACKAGE_KEYS,
    POETRY_SOURCE_KEYS,
    UNKNOWN,
    Block,
    is_file,
    read_blocks,
)
from hunkwise.syntax.locks.entries import Digest, Entry, File, Line, Reading, Run
from hunkwise.syntax.locks.model import LockFormat, PackageSource
from hunkwise.syntax.locks.statements import Shape, Table, load, read_statement

_FILE_KEYS = ("sdist", "archive", "wheels", "wheel", "files", UNKNOWN)
_SOURCE_KEYS = ("source", "index", "vcs", "directory", "archive")
_MARKER_KEYS = ("resolution-markers", "marker", "markers")
_TELLING = regex(
    r"""^\s*["']?(?:name|version|url|path|size|type|hash(?:es)?|(?:resolved_)?reference|commit-id"""
    r"""|subdirectory|source|sdist|wheels|packages?)["']?\s*[=.](?!\s*\[$)|[0-9a-f]{32}"""
)
"""A line that could pin something, in a table that is not known."""


def read_toml(run: Run, format: LockFormat) -> Reading:
    reading = Reading()
    blocks = read_blocks(run, format, reading)
    if run.starts_file and run.ends_file:
        document = load("".join(f"{line.text}\n" for line in run.lines))
        if document is None:
            reading.problem = "is not valid TOML"
        else:
            true = list(_true_blocks(document, format))
            if reading.unread or _tables(true) != _tables(blocks):
                return Reading([_entry(block, format) for block in true])
    for block in blocks:
        reading.entries.append(_entry(block, format))
        for line in block.places.get((UNKNOWN, None), ()):
            shape, path, value = read_statement(line.text)
            if shape is Shape.PAIR and path in (("name",), ("version",)):
                reading.mentions.append((str(value), line))
            if _TELLING.search(line.text) and not line.text.startswith("content-hash = "):
                reading.unread.append(line)
        if not block.is_package and not run.ends_file:
            keys = (*PACKAGE_KEYS[format], "metadata")
            reading.unread += [line for key in keys for line in _hidden(block, key)]
    return reading


def _hidden(block: Block, key: str) -> list[Line]:
    """The lines of packages or files that are written inline, where a header is usual."""
    value = block.table.get(key)
    is_hidden = key != "metadata" or (isinstance(value, dict) and value.get("files"))
    return block.lines if value and is_hidden else []


def _tables(blocks: list[Block]) -> list[Table]:
    return [block.table for block in blocks if block.is_package]


def _true_blocks(document: Table, format: LockFormat) -> Iterator[Block]:
    """The packages as tomllib reads them, with no lines."""
    for key in PACKAGE_KEYS[format]:
        yield from (Block(table) for table in _items(document.get(key)) if isinstance(table, dict))
    if format is LockFormat.POETRY:
        for name, files in _table(_table(document.get("metadata")).get("files")).items():
            yield Block({"name": name, "files": files}, is_listing=True)


def _entry(block: Block, format: LockFormat) -> Entry:
    entry = Entry(block.lines, is_headless=not block.has_start, is_listing=block.is_listing)
    table, rest = block.table, dict(block.table)
    if not block.is_package:
        rest.pop("revision", None)  # Of uv's format, which it raises when it only adds fields.
        entry.rest = [_spelled(rest)] * bool(rest) + block.comments
        return entry
    if isinstance(name := table.get("name"), str) and name:
        entry.name = rest["name"] = normal_name(name)
    if "version" in table:
        entry.version = _string(table["version"]) or None
    entry.name_line, entry.version_line = (
        next(iter(block.places.get((key, None), ())), None) for key in ("name", "version")
    )
    for key in _FILE_KEYS:
        if key == UNKNOWN and isinstance(table.get(key), dict) and format is not LockFormat.PYLOCK:
            continue  # Only there can a file have a table of its own.
        items = list(enumerate(_items(table.get(key))))
        files = [(at, item) for at, item in items if _is_file(item, key, format)]
        entry.files += [_file(block, key, at, item) for at, item in files]
        if len(files) == len(items) and key != "archive":
            rest.pop(key, None)
    if not block.is_listing:
        entry.source = _SOURCES[format](block)
    entry.source_lines = [line for k in _SOURCE_KEYS for line in block.places.get((k, None), ())]
    has_markers = any(key in table for key in _MARKER_KEYS)
    is_past_markers = "name" in table and (entry.files or block.has_end or "dependencies" in table)
    entry.may_be_forked = not block.is_listing and (has_markers or not is_past_markers)
    entry.has_all_files = _has_all_files(block, format)
    if isinstance(dependencies := rest.get("dependencies"), list):
        rest["dependencies"] = sorted(map(_spelled, dependencies))
    entry.rest = [_spelled(rest)] * bool(rest) + block.comments
    return entry


def _has_all_files(block: Block, format: LockFormat) -> bool:
    if format is LockFormat.POETRY:  # An old one lists them elsewhere.
        return "files" in block.closed
    # An sdist is written just before the wheels, and both after the name and the version.
    has_start = block.has_start or not block.table.keys().isdisjoint(("version", "source"))
    if "wheels" in block.closed:
        return has_start or next(iter(block.table)) != "wheels"
    return has_start and block.has_end


def _is_file(item: object, key: str, format: LockFormat) -> bool:
    return is_file(item, format) if key == UNKNOWN else isinstance(item, dict) and bool(item)


def _file(block: Block, key: str, index: int, item: Table) -> File:
    lines = block.places.get((key, index)) or block.places.get((key, None), [])[:1]
    if isinstance(block.table[key], dict):
        lines = block.places.get((key, None), [])
    digests = [Digest(name, _string(value)) for name, value in _table(item.get("hashes")).items()]
    if "hash" in item:
        digests.append(values.digest_of(_string(item["hash"])))
    path = _string(item.get("path") or "")
    place = _string(item.get("url") or path)
    name = _string(item.get("name") or item.get("file") or item.get("filename") or "")
    is_inline = any("{" in line.text for line in lines[:1])
    is_cut = not is_inline and not (block.has_start and block.has_end) and not (digests and place)
    name = name or values.file_name(place)
    size = item.get("size")
    return File(name or None, tuple(digests), size, place or None, lines, is_cut, path or None)


def _uv_source(block: Block) -> PackageSource | None:
    source = block.table.get("source")
    if isinstance(source, str):  # As the first versions of uv wrote it.
        kind, _, place = source.partition("+")
        source = {"url" if kind == "direct" else kind: place}
    for kind, value in _table(source).items():
        place = _string(value)
        if kind == "registry":
            return values.index_source(place)
        if kind == "git":
            folder = values.url_parameter(place, "subdirectory")
            return values.repository_source(place, place.partition("#")[2], folder)
        if kind in ("url", "path", "directory", "editable", "virtual"):
            folder = _string(_table(source).get("subdirectory", ""))
            return values.direct_source(place, is_remote=kind == "url", folder=folder)
    return None


def _poetry_source(block: Block) -> PackageSource | None:
    if "source" not in block.table:
        # Poetry writes the source last, so there is none if the end follows anything else.
        before = block.table.keys() - {UNKNOWN} or block.table.get(UNKNOWN, ())
        has_other = any(not isinstance(k, str) or k not in POETRY_SOURCE_KEYS for k in before)
        return values.DEFAULT_INDEX if block.has_end and has_other else None
    source = {key: _string(value) for key, value in _table(block.table["source"]).items()}
    kind, url = source.get("type"), source.get("url")
    if url is None or (kind is None and not block.has_start):
        return None
    if kind == "git":
        if not block.has_end and "resolved_reference" not in source:
            return None
        commit = source.get("resolved_reference") or source.get("reference", "")
        return values.repository_source(url, commit, source.get("subdirectory", ""))
    if kind in ("url", "file", "directory"):
        return values.direct_source(
            url, is_remote=kind == "url", folder=source.get("subdirectory", "")
        )
    return values.index_source(url)


def _pylock_source(block: Block) -> PackageSource | None:
    for key in ("vcs", "directory", "archive"):
        source = {k: _string(value) for k, value in _table(block.table.get(key)).items()}
        url, path, folder = (source.get(name, "") for name in ("url", "path", "subdirectory"))
        if (url or path) and key != "vcs":  # An installer takes the path rather than the URL.
            return values.direct_source(path or url, is_remote=not path, folder=folder)
        if (url or path) and (commit := source.get("commit-id")):
            return values.repository_source(url or path, commit, folder)
        if key in block.table:
            return None
    if "index" in block.table:
        return values.index_source(_string(block.table["index"]))
    has_files = "wheels" in block.table or "sdist" in block.table
    return values.DEFAULT_INDEX if block.has_start and has_files else None


_SOURCES = {
    LockFormat.UV: _uv_source,
    LockFormat.POETRY: _poetry_source,
    LockFormat.PYLOCK: _pylock_source,
}


def _spelled(value: object, depth: int = 0) -> str:
    """The same for equal values, whatever the order of their keys."""
    if depth < 20 and isinstance(value, dict):
        pairs = (f"{key!r}:{_spelled(value[key], depth + 1)}" for key in sorted(value))
        return f"{{{','.join(pairs)}}}"
    if depth < 20 and isinstance(value, list):
        return f"[{','.join(_spelled(item, depth + 1) for item in value)}]"
    return hex(value) if type(value) is int else repr(value)


def _string(value: object) -> str:
    return value if isinstance(value, str) else _spelled(value)


def _table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
