"""An sdist, compared with a sound one. The diff is then checked against both.

The input is the blocks, whose checksums are mended so that a change is read; or else, if it starts
as a packed file does, the file itself.
"""

import bz2
import gzip
import io
import lzma
import tarfile

from fuzzing.commands import run, write

_PACKED = {b"\x1f\x8b": "gz", b"BZ": "bz2", b"\xfd7": "xz"}


def _blocks(version: str, form: int, name: str = "a.py", kind: bytes = tarfile.REGTYPE) -> bytes:
    about = f"Metadata-Version: 2.1\nName: demo\nVersion: {version}\n".encode()
    code = f"import os\nV = {version}\n".encode() * (kind == tarfile.REGTYPE)
    blocks = io.BytesIO()
    with tarfile.open(fileobj=blocks, mode="w", format=form) as archive:
        for path, content, own in (("PKG-INFO", about, tarfile.REGTYPE), (name, code, kind)):
            member = tarfile.TarInfo(f"demo-{version}/{path}")
            member.size, member.type, member.linkname = (
                len(content),
                own,
                "PKG-INFO" * (not content),
            )
            archive.addfile(member, io.BytesIO(content))
        return blocks.getvalue()


def _mended(data: bytes) -> bytes:
    blocks = [bytearray(data[at : at + 512].ljust(512, b"\0")) for at in range(0, len(data), 512)]
    for block in blocks:
        if block.startswith(b"us", 257):
            block[148:156] = b" " * 8
            block[148:156] = b"%06o\0 " % sum(block)
    return b"".join(blocks) + bytes(1024)


_OLD = gzip.compress(_mended(_blocks("1.0", tarfile.PAX_FORMAT)))
_UNPACKED = [
    _blocks("1.1", form, name, kind)
    for form in (tarfile.PAX_FORMAT, tarfile.GNU_FORMAT)
    for name in ("setup.py", "é/" + "n" * 110)
    for kind in (tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.DIRTYPE)
]
SEEDS = [
    *_UNPACKED,
    *(packer.compress(_mended(_UNPACKED[0])) for packer in (gzip, bz2, lzma)),
]


def exercise(data: bytes) -> None:
    suffix = _PACKED.get(data[:2])
    folder, packed = suffix or "gz", data if suffix else gzip.compress(_mended(data), 1)
    old = write(f"{folder}/demo-1.0.tar.gz", _OLD)
    new = write(f"{folder}/demo-1.1.tar.{folder}", packed)
    run("summary", old, new)
    if run("diff", old, new, "-o", "a.diff") == 0:
        run("check", "a.diff", "--wheels", folder)
