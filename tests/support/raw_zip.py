"""Writes zip archives field by field, so that any field can be false."""

import bz2
import struct
import zlib
from dataclasses import dataclass, field

STORED, DEFLATED, BZIP2 = 0, 8, 12
HAS_DESCRIPTOR, UTF8_NAME = 0x8, 0x800
IN_ZIP64 = 0xFFFFFFFF


@dataclass
class Entry:
    name: str
    content: bytes
    method: int = DEFLATED
    mode: int = 0o100644
    flags: int = UTF8_NAME
    extra: bytes = b""
    zip64: bool = False
    descriptor: bytes | None = None
    """The signature of its data descriptor, which may be empty."""
    repack: object = bytes
    """Changes the compressed bytes before they are measured."""
    gap: bytes = b""
    listings: int = 1
    local: dict = field(default_factory=dict)
    central: dict = field(default_factory=dict)
    trailer: dict = field(default_factory=dict)
    """False fields for the local header, the directory and the data descriptor."""

    def packed(self):
        if self.method == DEFLATED:
            return self.repack(zlib.compress(self.content, wbits=-15))
        return self.repack(bz2.compress(self.content) if self.method == BZIP2 else self.content)

    def fields(self):
        return {
            "name": self.name.encode("utf-8", "surrogateescape"),
            "version": 45 if self.zip64 else 20,
            "flags": self.flags | (0 if self.descriptor is None else HAS_DESCRIPTOR),
            "method": self.method,
            "time": 0,
            "crc": zlib.crc32(self.content),
            "packed": len(self.packed()),
            "size": len(self.content),
            "extra": self.extra,
        }

    def record(self):
        """The local header, the data and the data descriptor."""
        unknown = {} if self.descriptor is None else {"crc": 0, "packed": 0, "size": 0}
        header = self.fields() | unknown | self.local
        if self.zip64:
            header = _widened(header, "size", "packed")
        data = b"PK\3\4" + _shared(header) + header["name"] + header["extra"] + self.packed()
        if self.descriptor is not None:
            values = self.fields() | self.trailer
            sizes = (values[key] for key in ("crc", "packed", "size"))
            data += self.descriptor + struct.pack("<LQQ" if self.zip64 else "<LLL", *sizes)
        return data + self.gap

    def listing(self, offset):
        header = self.fields() | {"offset": offset, "comment": b"", "disk": 0, "system": 3}
        header |= self.central
        if self.zip64:
            header = _widened(header, "size", "packed", "offset")
        place = len(header["comment"]), header["disk"], 0, self.mode << 16, header["offset"]
        fixed = bytes([20, header["system"]]) + _shared(header) + struct.pack("<HHHLL", *place)
        return b"PK\1\2" + fixed + header["name"] + header["extra"] + header["comment"]


def extra_field(kind, data):
    return struct.pack("<HH", kind, len(data)) + data


def _widened(header, *keys):
    wide = extra_field(1, b"".join(struct.pack("<Q", header[key]) for key in keys))
    return header | dict.fromkeys(keys, IN_ZIP64) | {"extra": wide + header["extra"]}


def _shared(header):
    start = (header[key] for key in ("version", "flags", "method", "time"))
    sizes = (header[key] for key in ("crc", "packed", "size"))
    return struct.pack("<5H3L2H", *start, 33, *sizes, len(header["name"]), len(header["extra"]))


def zipped(entries, *, prefix=b"", comment=b"", zip64=None, order=list, **errors):
    """`zip64` holds the errors of a zip64 end record. An error is added to the true value."""
    data, listings = prefix, []
    for entry in entries:
        listings += [entry.listing(len(data))] * entry.listings
        data += entry.record()
    directory = b"".join(order(listings))
    true = {"disk": 0, "first_disk": 0, "here": len(listings), "count": len(listings)}
    true |= {"size": len(directory), "offset": len(data)}

    def stated(errors):
        return [value + errors.get(key, 0) for key, value in true.items()]

    data += directory
    if zip64 is not None:
        more, at = zip64.get("extensible", b""), len(data) + zip64.get("locator", 0)
        data += b"PK\6\6" + struct.pack("<QHHLL4Q", 44 + len(more), 45, 45, *stated(zip64)) + more
        data += b"PK\6\7" + struct.pack("<LQL", 0, at, 1 + zip64.get("disks", 0))
    values = stated(errors)
    if zip64 and zip64.get("alone"):
        values[2:] = 0xFFFF, 0xFFFF, IN_ZIP64, IN_ZIP64
    length = len(comment) + errors.get("comment_size", 0)
    return data + b"PK\5\6" + struct.pack("<4H2LH", *values, length) + comment
