"""How a gzipped member's change is shown by its content."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hunkwise.lazy import regex
from hunkwise.sources.archives.gzipped import body_digest, is_packed_by_zlib
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, SourceError, head_of
from hunkwise.syntax.hashes import SHA256, Hash, Hasher
from hunkwise.syntax.model import Side, Unpacked
from hunkwise.text import is_binary

_SUFFIX = ".gz"
_LONG_LINE = 200
_LARGEST_SPLIT = 8 << 20
_DEEPEST_INDENT = 16
_JSON_TOKEN = regex(rb'(?s)"(?:[^"\\]++|\\.)*+"?|\{\}|\[\]|([{\[,])|([}\]])')

_FORMS: WeakKeyDictionary[Archive, dict[object, Unpacked | str]] = WeakKeyDictionary()
"""A form, or why there is none, by both names and hashes."""


class Gzipped(NamedTuple):
    """A changed member, by its path in each wheel that has it."""

    pair: FilePair
    old_path: str | None
    new_path: str | None

    @property
    def form(self) -> Unpacked | None:
        """None where it must stay a binary file."""
        found = self._form_or_reason()
        return found if isinstance(found, Unpacked) else None

    @property
    def why_packed(self) -> str:
        """Why it has no form; empty if it has one."""
        found = self._form_or_reason()
        return "" if isinstance(found, Unpacked) else found

    def path(self, side: Side) -> str | None:
        return self.old_path if side is Side.OLD else self.new_path

    def shown(self, side: Side) -> bytes | None:
        """Give one side's content in its form. Raises `SourceError`."""
        if not (path := self.path(side)):
            return None
        content = b"".join(self.pair.side(side).unpacked(path))
        return _with_line_breaks(content) if self.form is Unpacked.SPLIT else content

    def _form_or_reason(self) -> Unpacked | str:
        members = [(self.pair.side(side), path) for side in Side if (path := self.path(side))]
        if not members or not all(path.endswith(_SUFFIX) for _, path in members):
            return f"its name does not end in {_SUFFIX}"
        try:
            key = self[1:], *(files.hash(path) for files, path in members)
        except SourceError as error:
            return str(error)
        known = _FORMS.setdefault(self.pair.new, {})
        if key not in known:
            try:
                known[key] = _form(members)
            except SourceError as error:
                known[key] = str(error)
        return known[key]


class _Inside(NamedTuple):
    """What is known of a member's content, none of which is kept."""

    size: int
    hash: Hash
    is_binary: bool
    is_one_line: bool


def _form(members: list[tuple[Archive, str]]) -> Unpacked:
    bodies = [body_digest(path, files.stream(path)) for files, path in members]
    is_repacked = len(set(bodies)) == len(bodies)
    insides = [_inside(files.unpacked(path)) for files, path in members[: 1 + is_repacked]]
    if not is_repacked:
        return Unpacked.SAME
    if len({inside.hash for inside in insides}) < len(insides):
        files, path = members[-1]
        if not is_packed_by_zlib(bodies[-1], partial(files.unpacked, path)):
            raise SourceError("its content is the same, but is packed in a way that may hold more")
        return Unpacked.SAME
    largest = max(inside.size for inside in insides)
    if any(inside.is_binary for inside in insides) or not largest:
        raise SourceError("its content is not text")
    is_json = all(path.endswith(f".json{_SUFFIX}") for _, path in members)
    if is_json and _LONG_LINE < largest <= _LARGEST_SPLIT and all(i.is_one_line for i in insides):
        return Unpacked.SPLIT
    return Unpacked.TEXT


def _inside(chunks: Iterator[bytes]) -> _Inside:
    head, hasher, size, is_one_line, has_ended = head_of(chunks), Hasher(SHA256), 0, True, False
    for chunk in filter(None, chain([head], chunks)):
        hasher.update(chunk)
        size += len(chunk)
        is_one_line = is_one_line and not (has_ended or b"\t" in chunk or b"\n" in chunk[:-1])
        has_ended = chunk.endswith(b"\n")
    return _Inside(size, hasher.result(), is_binary(head), is_one_line)


def _with_line_breaks(json: bytes) -> bytes:
    """Add only line breaks and tabs, of which it has none, so every difference stays visible."""
    return b"".join(_pieces(json))


def _pieces(json: bytes) -> Iterator[bytes]:
    depth = start = 0
    for token in _JSON_TOKEN.finditer(json):
        if token.lastindex:
            depth = max(0, depth - 1) if token[2] else depth + (token[1] != b",")
            end = token.start() if token[2] else token.end()
            if end < len(json) - 1:
                yield json[start:end] + b"\n" + b"\t" * min(depth, _DEEPEST_INDENT)
                start = end
    yield json[start:]
