"""How a gzipped member's change is shown by its content."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hunkwise.lazy import regex
from hunkwise.sources.archives.gzipped import body_of, is_packed_by_zlib
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, SourceError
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


def _form(members: list[tuple[Archive, str]]) -> Unpacked:
    bodies = [body_of(path, files.read(path)) for files, path in members]
    is_repacked = len(set(bodies)) == len(bodies)
    # Nothing is kept until it is known to be within the limits.
    sizes = [sum(map(len, files.unpacked(path))) for files, path in members[: 1 + is_repacked]]
    if not is_repacked:
        return Unpacked.SAME
    contents = [b"".join(files.unpacked(path)) for files, path in members]
    if len(set(contents)) < len(contents):
        if not is_packed_by_zlib(bodies[-1], contents[-1]):
            raise SourceError("its content is the same, but is packed in a way that may hold more")
        return Unpacked.SAME
    if any(map(is_binary, contents)) or not any(contents):
        raise SourceError("its content is not text")
    is_json = all(path.endswith(f".json{_SUFFIX}") for _, path in members)
    if is_json and _LONG_LINE < max(sizes) <= _LARGEST_SPLIT and all(map(_is_one_line, contents)):
        return Unpacked.SPLIT
    return Unpacked.TEXT


def _is_one_line(content: bytes) -> bool:
    return b"\t" not in content and b"\n" not in content[:-1]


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
