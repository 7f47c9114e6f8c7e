"""The byte streams to the client."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

_CHUNK = 1 << 20


def claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on, whatever is printed goes to standard error and cannot corrupt the protocol."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return incoming, outgoing


def read_bodies(stream: BinaryIO) -> Iterator[bytes]:
    """Each message's body, until the stream ends. Lines that are not headers are skipped."""
    length = None
    while line := stream.readline(_CHUNK):
        _, found, value = line.lower().rpartition(b"content-length:")
        if found and value.strip().isdigit() and len(value) < 20:
            length = int(value)
        elif not line.strip() and length is not None:
            chunks = []  # In pieces, so that a false length cannot claim memory.
            while length and (chunk := stream.read(min(length, _CHUNK))):
                chunks.append(chunk)
                length -= len(chunk)
            if not length:
                yield b"".join(chunks)
            length = None


def is_running(process: int) -> bool:
    """Always true on Windows, where the end of the input stream has to tell."""
    try:
        if os.name == "posix":
            os.kill(process, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except OSError:
        pass
    return True
