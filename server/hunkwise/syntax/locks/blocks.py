"""Splits lines of a TOML lock into one table a package, and keeps the lines of each key."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from hunkwise.syntax.locks.entries import Line, Reading, Run
from hunkwise.syntax.locks.model import LockFormat
from hunkwise.syntax.locks.statements import Shape, Statement, Table, read_statement

PACKAGE_KEYS = {
    LockFormat.UV: ("package", "distribution"),
    LockFormat.POETRY: ("package",),
    LockFormat.PYLOCK: ("packages",),
}
UNKNOWN = "?"
"""The key of a table or an array that starts before the hunk."""
POETRY_SOURCE_KEYS = frozenset({"type", "url", "reference", "resolved_reference", "subdirectory"})

_LISTINGS = ("metadata", "files")
_HEADERS = (Shape.TABLE, Shape.NEXT_TABLE)
_ONLY_IN_PACKAGES = {
    LockFormat.UV: set(),
    LockFormat.POETRY: {"description", "optional", "python-versions", "files", "groups"},
    LockFormat.PYLOCK: {"index", "marker", "vcs", "directory", "archive"},
}


@dataclass
class Block:
    table: Table = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    places: defaultdict[tuple[str, int | None], list[Line]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """The lines of a key's value, and with an index those of one item of it."""
    comments: list[str] = field(default_factory=list)
    is_package: bool = True
    is_listing: bool = False
    has_start: bool = True
    has_end: bool = True
    closed: set[str] = field(default_factory=set)
    """The keys of the arrays whose end was seen."""


def is_file(item: object, format: LockFormat) -> bool:
    """Whether an item of some array is an artifact, and not a dependency."""
    if not isinstance(item, dict):
        return False
    if format is LockFormat.UV:
        return "name" not in item and not item.keys().isdisjoint(
            ("url", "path", "filename", "hash")
        )
    keys = ("file", "hash") if format is LockFormat.POETRY else ("url", "path", "hashes")
    return not item.keys().isdisjoint(keys)


def read_blocks(run: Run, format: LockFormat, reading: Reading) -> list[Block]:
    """Lines that say nothing, or cannot be read, are also noted in `reading`."""
    statements = [read_statement(line.text) for line in run.lines]
    reader = _Reader(format, reading, None if run.starts_file else _start(statements, format))
    is_lost = False
    for line, statement in zip(run.lines, statements, strict=True):
        if is_lost or not reader.take(line, statement):
            reading.unread.append(line)
            # What follows may be the inside of a string, or of another table.
            is_lost = is_lost or '"""' in line.text or "'''" in line.text
            is_lost = is_lost or line.text.lstrip().startswith("[")
    reader.block.has_end = run.ends_file and not is_lost
    return reader.blocks


def _start(statements: list[Statement], format: LockFormat) -> tuple[str, ...]:
    """The table that a hunk starts in, as far as its keys tell. A package's own is `()`."""
    end = next((at for at, s in enumerate(statements) if s.shape in _HEADERS), len(statements))
    pairs = {s.path[0]: s.value for s in statements[:end] if s.path}
    header = statements[end].path[1:] if end < len(statements) else ()
    has_files = any(
        is_file(item, format)
        for s in statements[:end]
        if s.shape is Shape.ITEMS
        for item in s.value
    )
    if format is LockFormat.POETRY:
        are_lists = all(isinstance(value, list) for value in pairs.values())
        if has_files and pairs and are_lists and "files" not in pairs:
            return _LISTINGS
        has_array = any(s.shape in (Shape.ITEMS, Shape.CLOSE) for s in statements[:end])
        if pairs.keys() <= POETRY_SOURCE_KEYS and len(pairs) > 1 and not has_array:
            return ("source",)
    elif any(isinstance(pairs.get(key), dict) for key in ("source", "sdist")):
        return ()
    if has_files or pairs.keys() & _ONLY_IN_PACKAGES[format]:
        return ()
    if format is LockFormat.PYLOCK and pairs:
        if "version" in pairs:
            return () if header or "wheels" in pairs else (UNKNOWN,)
        if header[1:] == ("hashes",):
            return header[:1]
        if all(key.startswith(("sha", "md5", "blake2")) for key in pairs):
            return ("wheels", "hashes")
        if "wheels" in pairs:
            return ()
    return (UNKNOWN,)


class _Reader:
    def __init__(self, format: LockFormat, reading: Reading, start: tuple[str, ...] | None) -> None:
        self.format, self.reading = format, reading
        self.blocks: list[Block] = []
        self.in_listings = start == _LISTINGS
        self.begin(Block(is_package=start is not None, has_start=start is None))
        self.block.has_end = not self.in_listings  # It is then no package's own table.
        if start and not self.in_listings:
            self.enter(start, is_next=False)
        self.array: list[Any] | None = None
        self.array_key = UNKNOWN
        self.may_be_in_array = start is not None

    def begin(self, block: Block) -> None:
        self.blocks.append(block)
        self.block, self.table = block, block.table
        self.place: tuple[str, int | None] | None = None

    def take(self, line: Line, statement: Statement) -> bool:
        shape, path, value = statement
        place = self.place
        if shape is Shape.UNREAD:
            return False
        if shape is Shape.COMMENT:
            self.block.comments.append(line.text.strip())
        elif shape is Shape.BLANK:
            self.reading.fillers.append(line)
        elif shape in (Shape.ITEMS, Shape.CLOSE):
            if self.array is None and self.may_be_in_array:
                self.array = self.table[UNKNOWN] = []
            if self.array is None:
                return False
            if shape is Shape.CLOSE:
                self.reading.fillers.append(line)
                self.block.closed.add(self.array_key)
                self.array, self.may_be_in_array = None, False
            else:
                for item in value:
                    self.block.places[place or (self.array_key, len(self.array))].append(line)
                    self.array.append(item)
        else:
            self.array, self.may_be_in_array = None, False
            if shape in _HEADERS:
                self.reading.fillers.append(line)
                if not self.take_header(path, shape is Shape.NEXT_TABLE):
                    return False
                if self.place:
                    self.block.places[self.place].append(line)
            elif not self.take_pair(line, statement):
                return False
        self.block.lines.append(line)
        return True

    def take_header(self, path: tuple[str, ...], is_next: bool) -> bool:
        self.in_listings = self.format is LockFormat.POETRY and path == _LISTINGS
        if path[0] not in PACKAGE_KEYS[self.format]:
            self.begin(Block(is_package=False))
            return self.enter(path, is_next)
        if len(path) == 1:
            self.begin(Block())
            return is_next
        return self.block.is_package and self.enter(path[1:], is_next)

    def enter(self, path: tuple[str, ...], is_next: bool) -> bool:
        table: Any = self.block.table
        for depth, key in enumerate(path, 1):
            is_list = (is_next and depth == len(path)) or path[:depth] == ("wheels",)
            table = table.setdefault(key, [] if is_list else {})
            if isinstance(table, list):
                if not table or (is_next and depth == len(path)):
                    table.append({})
                table = table[-1]
            if not isinstance(table, dict):
                return False
        top = self.block.table[path[0]]
        self.table, self.place = table, (path[0], len(top) - 1 if isinstance(top, list) else None)
        return True

    def take_pair(self, line: Line, statement: Statement) -> bool:
        shape, (key,), value = statement
        if self.in_listings:
            self.begin(Block({"name": key}, is_listing=True))
            key = "files"
        if key in self.table:
            return False
        self.table[key] = value
        self.block.places[self.place or (key, None)].append(line)
        if shape is Shape.OPEN:
            self.array, self.array_key = value, UNKNOWN if self.place else key
        else:
            self.block.closed.add(UNKNOWN if self.place else key)
        return True
