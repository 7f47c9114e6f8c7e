"""git's names for content, and the `index` line that gives them for a file's two sides."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.model import Dialect, Section, Side
from hunkwise.text import Span, Text

INDEX = regex(r"index ([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: ([0-7]+))?$")
ALGORITHMS = ("sha1", "sha256")
SHORT_ID = 12
"""How many digits of an id a message shows."""
SUBMODULE = "160000"
_SUBPROJECT = regex(rb"Subproject commit ([0-9a-f]{40,64})\n")


class IndexLine(NamedTuple):
    line: int
    old: str
    new: str
    mode: str | None

    def side(self, side: Side) -> str:
        return self.old if side is Side.OLD else self.new

    def span(self, side: Side) -> Span:
        start = len("index ") + (len(self.old) + 2 if side is Side.NEW else 0)
        return Span.on(self.line, start, start + len(self.side(side)))


def index_line(text: Text, section: Section) -> IndexLine | None:
    """Read a section's `index` line, if it has a well-formed one."""
    line = text.marks.find("i", section.start, section.header_end)
    match = line >= 0 and section.dialect is not Dialect.PACKAGE and INDEX.match(text.content(line))
    return IndexLine(line, match[1], match[2], match[3]) if match else None


def object_id(kind: str, data: bytes, algorithm: str) -> str:
    return streamed_id(kind, len(data), (data,), algorithm)


def streamed_id(kind: str, size: int, chunks: Iterable[bytes], algorithm: str) -> str:
    state = hashlib.new(algorithm, f"{kind} {size}\0".encode(), usedforsecurity=False)
    for chunk in chunks:
        state.update(chunk)
    return state.hexdigest()


def blob_id(data: bytes | None, algorithm: str = "sha1", mode: str | None = None) -> str:
    """Compute git's name for a file's content; all zeros for no file.

    A submodule's content, as a diff shows it, is one line that names its commit.
    """
    if mode == SUBMODULE and data and (commit := _SUBPROJECT.fullmatch(data)):
        return commit[1].decode()
    identifier = object_id("blob", data or b"", algorithm)
    return "0" * len(identifier) if data is None else identifier


def has_id(data: bytes | None, stated: str, mode: str | None = None) -> bool:
    """Tell whether an id, which may be abbreviated, is that of some content."""
    return bool(stated) and any(blob_id(data, name, mode).startswith(stated) for name in ALGORITHMS)


def submodule_content(commit: str) -> bytes:
    return f"Subproject commit {commit}\n".encode()
