"""Binary patches, applied to a tree. One that passes must be one that git applies.

The first byte says what the rest is: a delta, a whole file, or the text of the blocks.
"""

import hashlib
import subprocess

from fuzzing.commands import run, write
from hunkwise.syntax.binary_patch import write_literal

_OLD = bytes(range(200))
_NEW = _OLD[:100] + b"new" + _OLD[100:]
_DELTA = b"\xc8\x01\xcb\x01" + b"\x90\x64" + b"\x03new" + b"\x91\x64\x64"


def _literal(data: bytes) -> bytes:
    return "".join(write_literal(len(data), [data])).encode()


def _delta(data: bytes) -> bytes:
    return _literal(data).replace(b"literal", b"delta", 1)


def _id(data: bytes) -> bytes:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest().encode()


_HEADER = b"diff --git a/f b/f\nindex %b..%b 100644\nGIT binary patch\n" % (_id(_OLD), _id(_NEW))
SEEDS = [b"\0" + _DELTA, b"\1" + _NEW, b"\2" + _delta(_DELTA) + _literal(_OLD)]


def exercise(data: bytes) -> None:
    blocks = (_delta, _literal, bytes)[sum(data[:1]) % 3](data[1:])
    write("tree/f", _OLD)
    if run("check", write("a.patch", _HEADER + blocks), "--root", "tree", "--strict") == 0:
        command = ["git", "-C", "tree", "apply", "--check", "../a.patch"]
        git = subprocess.run(command, capture_output=True, check=False)
        assert git.returncode == 0, (git.stderr, data)
    run("summary", "a.patch")
