"""The data of a `GIT binary patch`: deflated bytes in base 85, whole or as a delta."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.model import Section
from hunkwise.text import Text

OPENER = "GIT binary patch"
BLOCK = regex(r"(literal|delta) ([0-9]{1,18})$")

_PIECE = 1 << 24
_SHORTEST_DELTA = 4
_LINES_WITH_SIZES = 16
"""Enough for the longest table of Huffman codes, and the two sizes that start a delta."""
_LENGTHS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
"""A line's first character says how many bytes it holds, from 1."""


class DamagedData(ValueError):
    """The message says what is wrong with the block at `line`."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Block(NamedTuple):
    """The first block gives the new file, and the second, if there is one, the old."""

    line: int
    is_delta: bool
    size: int
    deflated: bytes

    def check(self) -> None:
        """Raise `DamagedData` unless the data inflates to its stated size. None of it is kept."""
        for _ in self._inflated():
            pass

    def _inflated(self) -> Iterator[bytes]:
        state, rest, size = zlib.decompressobj(), self.deflated, 0
        try:
            while size <= self.size and (piece := state.decompress(rest, _PIECE)):
                rest, size = state.unconsumed_tail, size + len(piece)
                yield piece
        except zlib.error:
            raise DamagedData(self.line, "it cannot be inflated") from None
        if size != self.size or not state.eof:
            raise DamagedData(self.line, f"it does not inflate to the {self.size:,} bytes stated")

    def literal(self, most: int) -> Iterator[bytes]:
        """Stream the file that a block holds whole. Raises `DamagedData` as `apply` does."""
        if self.size > most:
            raise DamagedData(self.line, f"it holds {self.size:,} bytes, not {most:,}")
        return self._inflated()

    def apply(self, source: bytes, most: int) -> bytes:
        """Build the file that the block gives. Raises `DamagedData`, also past `most` bytes."""
        if self.size > (2 * most + 64 if self.is_delta else most):
            raise DamagedData(self.line, f"it holds {self.size:,} bytes, not {most:,}")
        data = b"".join(self._inflated())
        try:
            return _apply_delta(source, data, most) if self.is_delta else data
        except (ValueError, StopIteration):
            raise DamagedData(self.line, "its delta does not fit the file") from None


def read_blocks(text: Text, section: Section) -> list[Block] | None:
    """Decode a section's blocks; None if it only says "Binary files differ"."""
    lines = range(section.start, section.end)
    opener = next((line for line in lines if text.content(line) == OPENER), None)
    if opener is None:
        return None
    blocks, line = [], opener + 1
    while line < section.end and (header := BLOCK.match(text.content(line))):
        end = next((at for at in range(line, section.end) if not text.content(at)), None)
        if end is None:
            raise DamagedData(line, "it is cut short, or lacks the empty line that ends it")
        if odd := [at for at in range(line, end + 1) if text.line_end(at) != text.line_end(opener)]:
            raise DamagedData(odd[0], "this line ends differently from the lines around it")
        deflated = b"".join(_decode(text.content(at), at) for at in range(line + 1, end))
        blocks.append(Block(line, header[1] == "delta", int(header[2]), deflated))
        line = end + 1
    if not blocks:
        raise DamagedData(opener, "no literal or delta block follows")
    if len(blocks) == 1 and text.content(line).startswith(("literal ", "delta ")):
        raise DamagedData(line, "this line does not end in a size")
    return blocks


def stated_sizes(text: Text, section: Section) -> Iterator[tuple[int, int]]:
    """Give the size of each block's file and of its delta, from its first lines alone."""
    for line in range(section.start, section.end):
        if text.marks[line] in "ld" and (header := BLOCK.match(text.content(line))):
            size = int(header[2])
            yield (size, 0) if header[1] == "literal" else (_result_size(text, line + 1), size)


def _result_size(text: Text, start: int) -> int:
    """0 if the delta does not tell at its start. `Block.apply` holds it to a size in any case."""
    lines = takewhile(text.content, range(start, start + _LINES_WITH_SIZES))
    try:
        deflated = b"".join(_decode(text.content(line), line) for line in lines)
        stream = iter(zlib.decompressobj().decompress(deflated, 20))
        _read_size(stream)
        return _read_size(stream)
    except (ValueError, StopIteration, zlib.error):
        return 0


def _decode(content: str, line: int) -> bytes:
    length = _LENGTHS.find(content[0]) + 1
    try:
        if length and len(content) - 1 == 5 * -(-length // 4):
            return base64.b85decode(content[1:])[:length]
    except ValueError:
        pass
    raise DamagedData(line, "this line is not base 85 of the length that its first letter gives")


def _apply_delta(source: bytes, delta: bytes, most: int) -> bytes:
    """Follow git's pack delta format: two sizes, then instructions to copy or to insert."""
    stream = iter(delta)
    source_size, size = _read_size(stream), _read_size(stream)
    if source_size != len(source) or size > most or len(delta) < _SHORTEST_DELTA:
        raise ValueError
    shifts = [[8 * bit for bit in range(7) if bits >> bit & 1] for bits in range(0x80)]
    result, original = bytearray(), memoryview(source)
    for instruction in stream:
        if instruction & 0x80:
            fields = 0
            for shift in shifts[instruction & 0x7F]:
                fields |= next(stream) << shift
            start = fields & 0xFFFF_FFFF
            end = start + (fields >> 32 or 0x10000)
            if end > len(source):
                raise ValueError
            result += original[start:end]
        elif len(inserted := bytes(islice(stream, instruction))) == instruction:
            result += inserted
        else:
            raise ValueError
        if not instruction or len(result) > size:
            raise ValueError
    if len(result) != size:
        raise ValueError
    return bytes(result)


def _read_size(stream: Iterator[int]) -> int:
    size = 0
    for shift in range(0, 64, 7):
        byte = next(stream)
        size |= (byte & 0x7F) << shift
        if byte < 0x80:
            return size
    raise ValueError


def write_literal(size: int, chunks: Iterable[bytes]) -> Iterator[str]:
    """Write a block that holds a whole file, some lines at a time."""
    yield f"literal {size}\n"
    packer, waiting = zlib.compressobj(1), b""
    for chunk in chunks:
        waiting += packer.compress(chunk)
        whole_lines = len(waiting) - len(waiting) % len(_LENGTHS)
        yield _encoded(waiting[:whole_lines])
        waiting = waiting[whole_lines:]
    yield _encoded(waiting + packer.flush()) + "\n"


def _encoded(data: bytes) -> str:
    pieces = (data[at : at + len(_LENGTHS)] for at in range(0, len(data), len(_LENGTHS)))
    return "".join(
        f"{_LENGTHS[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n"
        for piece in pieces
    )
