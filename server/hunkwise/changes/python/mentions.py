"""Finds the statements that a word occurs in, by the text, which is far quicker than a walk."""

from __future__ import annotations

import string
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Set
from operator import attrgetter

from hunkwise.changes.python.statements import Statement
from hunkwise.lazy import lazy

_SPACED = bytes(
    byte if chr(byte) in f"{string.ascii_letters}{string.digits}_\n" or byte > 127 else 32
    for byte in range(256)
)
"""For `bytes.translate`: leaves words and line ends."""
_MOST_SEARCHED = 50


class Mentions:
    """`source` has a line for each of the file's, with LF."""

    def __init__(self, source: str, statements: list[Statement]) -> None:
        plain = source if source.isascii() else unicodedata.normalize("NFKC", source)
        plain = plain.replace("os.path.", "os_path.")  # The commonest use, and of no note.
        spaced = plain.encode(errors="replace").translate(_SPACED).decode()
        self._spaced = f" {spaced} ".replace("\n", " \n ")
        self.words = set(self._spaced.split())
        self._unsorted = statements

    @lazy
    def _statements(self) -> list[Statement]:
        return sorted(self._unsorted, key=attrgetter("first", "last"))

    def of(self, words: Set[str]) -> list[Statement]:
        found: dict[Statement, None] = {}
        for line in sorted(self._lines(words & self.words)):
            index = bisect_right(self._statements, line, key=attrgetter("first"))
            while index and (statement := self._statements[index - 1]).last >= line:
                found[statement] = None
                index -= 1
        return list(found)

    def _lines(self, words: Set[str]) -> Set[int]:
        if len(words) > _MOST_SEARCHED:
            lines = enumerate(self._spaced.split("\n"), 1)
            return {number for number, line in lines if not words.isdisjoint(line.split())}
        return {line for word in words for line in self._lines_with(f" {word} ")}

    def _lines_with(self, word: str) -> Iterator[int]:
        text, line, counted = self._spaced, 1, 0
        while (at := text.find(word, counted)) >= 0:
            line += text.count("\n", counted, at)
            yield line
            counted = at + 1
