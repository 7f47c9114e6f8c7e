"""The byte streams to the client."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

_CHUNK = 1 << 20


def claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on, whatever is printed goes to standard error and cannot corrupt the protocol.

    Nor does anything else see the input: on Windows, even asking about a pipe waits for its reader.
    """
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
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
    """A process that we may not ask about is running."""
    try:
        if sys.platform == "win32":  # There `os.kill` has no signal that only asks.
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process)
            try:
                return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
            finally:
                _winapi.CloseHandle(handle)
        os.kill(process, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True
