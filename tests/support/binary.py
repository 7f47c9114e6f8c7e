"""Binary patches for tests, made without the product's own code."""

import base64
import hashlib
import string
import zlib

_LENGTHS = f" {string.ascii_uppercase}{string.ascii_lowercase}"


def block(kind, data, size=None):
    deflated = zlib.compress(data)
    pieces = (deflated[at : at + 52] for at in range(0, len(deflated), 52))
    lines = (_LENGTHS[len(p)] + base64.b85encode(p, pad=True).decode() + "\n" for p in pieces)
    return f"{kind} {size or len(data)}\n{''.join(lines)}\n"


def delta(old_size, new_size, instructions):
    return _size(old_size) + _size(new_size) + instructions


def _size(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _size(number >> 7)


def binary_patch(old, new, blocks):
    """The section for a file named `f`."""
    ids = (hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() for data in (old, new))
    return f"diff --git a/f b/f\nindex {'..'.join(ids)} 100644\nGIT binary patch\n{blocks}"
