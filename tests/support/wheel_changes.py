"""Ways to change a wheel: those that leave it valid, and those that do not, by their rule."""

import struct
import zlib

from support.builders import digest, row
from support.installers import SITE
from support.raw_zip import BZIP2, STORED, UTF8_NAME, Entry, extra_field, zipped
from support.wheel_drafts import (
    DATA,
    ENTRY_POINTS,
    INFO,
    METADATA,
    MODULE,
    RECORD,
    WHEEL,
    adding,
    appending,
    both,
    editing,
    in_bytes,
    in_end,
    in_entries,
    in_record,
    named,
    on_all,
    on_entry,
    on_files,
    renaming,
    unrecorded,
    without,
)

SIGNED = b"PK\7\x08"
BOM = b"\xef\xbb\xbf"
HIDDEN = Entry("demo/hidden.py", b"hidden = 1\n")
TIMES = extra_field(0x5455, b"\1" + bytes(4))


def scripts(*lines):
    return adding(ENTRY_POINTS, "\n".join(["[console_scripts]", *lines, ""]))


def metadata(line):
    return appending(METADATA, f"{line}\n")


def wheel_version(version):
    return editing(WHEEL, "Version: 1.0", f"Version: {version}")


def unicode_path(name, stands_for=MODULE):
    return extra_field(0x7075, struct.pack("<BL", 1, zlib.crc32(stands_for.encode())) + name)


def with_row(text):
    return in_record(lambda record: f"{text}\n".encode() + record)


def in_rows(old, new):
    return in_record(lambda record: record.replace(old.encode(), new.encode()))


VALID = {
    "stored": on_all(method=STORED),
    "data descriptors": on_files(descriptor=SIGNED),
    "a data descriptor with no signature": on_entry(descriptor=b""),
    "stored, with a data descriptor": on_entry(method=STORED, descriptor=SIGNED),
    "zip64 sizes": on_all(zip64=True),
    "zip64 data descriptors": on_files(zip64=True, descriptor=SIGNED),
    "a zip64 end record": in_end(zip64={}),
    "a zip64 end record alone": in_end(zip64={"alone": True}),
    "an archive comment": in_end(comment=b"Built on Tuesday"),
    "a member's comment": on_entry(central={"comment": b"A note"}),
    "times in an extra field": on_all(extra=TIMES),
    "an extra field in one header": on_entry(local={"extra": extra_field(0xCAFE, b"")}),
    "its own name in an extra field": on_entry(MODULE, extra=unicode_path(MODULE.encode())),
    "another time in one header": on_entry(local={"time": 5}),
    "no UTF-8 flag on a plain name": on_entry(flags=0),
    "made on Windows": on_entry(mode=0, central={"system": 0}),
    "permissions alone": on_entry(mode=0o644),
    "the directory in another order": in_end(order=lambda listings: listings[::-1]),
    "RECORD first": in_entries(lambda entries: entries[::-1]),
    "folders": both(adding("demo/", ""), adding(f"{INFO}/", ""), adding(f"{DATA}/", "")),
    "an empty folder": adding("demo/empty/", ""),
    "a name with an accent, a comma and a space": adding("demo/ñ, b.txt"),
    "a zip inside": both(adding("demo/z.zip", zipped([HIDDEN])), on_entry("demo/z.zip", method=0)),
    "each .data folder": both(
        *(adding(f"{DATA}/{key}/{key}.txt") for key in ("purelib", "platlib", "headers", "data")),
        adding(f"{DATA}/scripts/run"),
    ),
    "one name in two places": both(adding("notes.txt"), adding(f"{DATA}/data/notes.txt", "x")),
    "a vendored .dist-info": adding("demo/v/x-1.dist-info/METADATA"),
    "folders that differ in case": both(adding("demo/Sub/a.txt"), adding("demo/sub/b.txt")),
    "a signature": unrecorded(f"{RECORD}.jws", b"{}"),
    "CRLF in RECORD": in_rows("\n", "\r\n"),
    "no last newline in RECORD": in_record(bytes.rstrip),
    "CRLF in WHEEL and METADATA": both(*(editing(n, "\n", "\r\n") for n in (WHEEL, METADATA))),
    "a later minor version": wheel_version("1.9"),
    "not pure": editing(WHEEL, "true", "false"),
    "a build tag": both(named("demo-1.0-1x-py3-none-any.whl"), appending(WHEEL, "Build: 1x\n")),
    "several tags": both(
        named("demo-1.0-py2.py3-none-any.whl"), appending(WHEEL, "Tag: py2-none-any\n")
    ),
    "a capital in METADATA's name": editing(METADATA, "demo", "Demo"),
    "fields in lower case": both(
        editing(METADATA, "Name", "name"), editing(METADATA, "\nV", "\nv")
    ),
    "dependencies": metadata("Requires-Dist: six (>=1.0)\nRequires-Dist: a[b]~=1.2; extra == 'x'"),
    "a folded field": metadata("License: one\n  Requires-Dist: !\nRequires-Python: >=3.6, !=3.7.*"),
    "a description": metadata("\nRequires-Dist: !\nVersion: 9\nñ"),
    "scripts": scripts("tool = demo.a:main", "# A note", "t-2.x=demo:a.b [x]", "[x]", "a = b"),
    "no entry points": adding(ENTRY_POINTS, ""),
}

TOLERATED = {
    "a compression level in one header": on_entry(local={"flags": UTF8_NAME | 2}),
    "a scrap in the extra fields": on_entry(extra=b"\0\0"),
    "a member on another disk": on_entry(central={"disk": 1}),
    "the installer's own file": adding(f"{INFO}/INSTALLER"),
    "Wheel-Version 1.0.0": wheel_version("1.0.0"),
    "Wheel-Version and a space": wheel_version("1.0 "),
    "two Wheel-Versions": appending(WHEEL, "Wheel-Version: 2.0\n"),
    "prose in WHEEL": appending(WHEEL, "some words\n"),
    "prose after WHEEL": appending(WHEEL, "\nsome words\n"),
    "a folded line in WHEEL": appending(WHEEL, "Generator: a\n b\n"),
    "CR alone in WHEEL": editing(WHEEL, "\n", "\r"),
    "no Root-Is-Purelib": editing(WHEEL, "Root-Is-Purelib: true\n", ""),
    "Root-Is-Purelib True": editing(WHEEL, "true", "True"),
    "no Tag": editing(WHEEL, "Tag: py3-none-any\n", ""),
    "another Tag": editing(WHEEL, "py3-none-any", "cp27-none-win32"),
    "a broken Tag": editing(WHEEL, "py3-none-any", "x"),
    "a space after the Version": editing(METADATA, "Version: 1.0", "Version: 1.0 "),
    "no Metadata-Version": editing(METADATA, "Metadata-Version: 2.1\n", ""),
    "Metadata-Version 3.0": editing(METADATA, "2.1", "3.0"),
    "Metadata-Version x": editing(METADATA, "2.1", "x"),
    "prose after the Version": metadata("some words"),
    "prose before a dependency": metadata("some words\nRequires-Dist: six"),
    "a dependency after a CR": metadata("Summary: hi\rRequires-Dist: six"),
    "an indented METADATA": editing(METADATA, "Metadata-V", " Metadata-V"),
    "a final comma in Requires-Python": metadata("Requires-Python: >=3.6,"),
    "an invalid extra": metadata("Provides-Extra: a b!"),
    "indented scripts": scripts("  tool = demo:a", "  other = demo:b"),
    "a plugin with an odd value": scripts("[other]", "plugin = a b c!"),
    "a dot before a name": adding("./demo/b.py"),
    "a folder with no compressed data": unrecorded("d/", b"", repack=lambda _: b""),
    "a capital in the .dist-info": renaming("demo-", "Demo-"),
    "a stale name in an extra field": on_entry(extra=unicode_path(b"demo/z.py", "x")),
    "a size before a data descriptor": on_entry(MODULE, descriptor=SIGNED, local={"size": 120}),
    "one Version twice": metadata("Version: 1.0"),
}
"""Not as the formats say, but every installer takes them, and alike."""

_INVALID_STRUCTURE = {
    "an extra field given twice": on_all(extra=TIMES * 2),
    "the UTF-8 flag in one header": both(adding("demo/ñ"), on_entry("demo/ñ", local={"flags": 0})),
    "two archives joined": in_bytes(lambda data: zipped([HIDDEN]) + data),
    "bytes before the archive": in_bytes(lambda data: b"#!/bin/sh\n" + data),
    "bytes before the first member": in_end(prefix=b"#!/bin/sh\n"),
    "bytes after the archive": in_bytes(lambda data: data + b"more"),
    "zeros after the archive": in_bytes(lambda data: data + bytes(9)),
    "a member after the archive": in_bytes(lambda data: data + HIDDEN.record()),
    "a member in the comment": in_end(comment=HIDDEN.record()),
    "a control character in the comment": in_end(comment=b"a\3b"),
    "a comment that is cut short": in_end(comment_size=5),
    "a member that the directory leaves out": on_entry(gap=HIDDEN.record()),
    "a first member that the directory leaves out": unrecorded("demo/hidden.py", listings=0),
    "a gap between members": on_entry(gap=bytes(7)),
    "a gap before the directory": on_entry(RECORD, gap=bytes(7)),
    "a member inside another": both(
        adding("demo/in.py", b"in = 1\n"),
        adding("demo/out", Entry("demo/in.py", b"in = 1\n").record()),
        in_entries(
            lambda entries: [
                *(e for e in entries if e.name == "demo/out"),
                *(e for e in entries if e.name != "demo/out"),
            ]
        ),
        on_entry("demo/out", method=STORED),
        on_entry("demo/in.py", central={"offset": 30 + len("demo/out")}),
    ),
    "bzip2": on_entry(method=BZIP2),
    "another checksum in the local header": on_entry(local={"crc": 1}),
    "another size in the local header": on_entry(local={"size": 1}),
    "another packed size in the local header": on_entry(local={"packed": 1}),
    "no sizes in the local header": on_entry(MODULE, local={"crc": 0, "packed": 0, "size": 0}),
    "another zip64 size in the local header": on_entry(zip64=True, local={"size": 1}),
    "another method in the local header": on_entry(method=STORED, local={"method": 8}),
    "encrypted in the local header": on_entry(local={"flags": UTF8_NAME | 1}),
    "patched data": on_entry(flags=UTF8_NAME | 0x20),
    "a missing data descriptor": on_entry(descriptor=None, flags=UTF8_NAME | 8),
    "a data descriptor in one header": on_entry(descriptor=SIGNED, central={"flags": UTF8_NAME}),
    "a data descriptor in the directory": on_entry(descriptor=None, central={"flags": 8}),
    "a false checksum in the data descriptor": on_entry(descriptor=SIGNED, trailer={"crc": 1}),
    "a false size in the data descriptor": on_entry(descriptor=SIGNED, trailer={"size": 1}),
    "a false size before a data descriptor": on_entry(descriptor=SIGNED, local={"size": 1}),
    "a broken extra field": on_entry(local={"extra": b"\x55\x54\x20\0ab"}),
    "a second zip64 field": on_entry(zip64=True, extra=extra_field(1, bytes(16))),
    "a needless zip64 field": on_entry(zip64=False, extra=extra_field(1, bytes(16))),
    "a missing zip64 field": on_entry(zip64=False, local={"size": 0xFFFFFFFF}),
    "another name in an extra field": on_entry(MODULE, extra=unicode_path(b"demo/z.py")),
    "another name in a local extra field": on_entry(
        MODULE, local={"extra": unicode_path(b"demo/z.py")}
    ),
    "an empty name field": on_entry(extra=extra_field(0x7075, b"")),
    "an empty comment field": on_entry(extra=extra_field(0x6375, b"")),
    "a later zip version in one header": on_entry(local={"version": 99}),
    "a folder with content": unrecorded("demo/d/"),
    "a folder with a false checksum": unrecorded("d/", b"", local={"crc": 1}, central={"crc": 1}),
    "a deflated folder with a data descriptor": unrecorded("d/", b"", descriptor=SIGNED),
    "a listing that runs past the directory": in_end(
        order=lambda rows: [*rows[:-1], rows[-1][:32] + b"\7" + rows[-1][33:]]
    ),
    "an encrypted folder": unrecorded("d/", b"", flags=1),
    "a folder with an unknown method": unrecorded("d/", b"", method=77),
    "too few members in the end record": in_end(count=-1, here=-1),
    "too many members in the end record": in_end(count=1, here=1),
    "two counts in the end record": in_end(here=-1),
    "an end record on another disk": in_end(disk=1),
    "a directory on another disk": in_end(first_disk=1),
    "a false count in the zip64 end record": in_end(zip64={"count": 1, "here": 1}),
    "end records that disagree": in_end(zip64={}, count=-1, here=-1),
    "end records that disagree on the offset": in_end(zip64={}, offset=-1),
    "a false zip64 locator": in_end(zip64={"locator": -1}),
}

_INVALID_LAYOUT = {
    "a folder listed twice": both(unrecorded("demo/", b""), unrecorded("demo/", b"")),
    "a backslash in a name": on_entry(MODULE, name="demo\\a.py"),
    "a tab in a name": adding("demo/a\tb"),
    "data over the interpreter": adding(f"{DATA}/data/bin/python"),
    "a script named Python.exe": adding(f"{DATA}/scripts/Python.exe"),
    "purelib over an equal module": adding(f"{DATA}/purelib/demo/__init__.py", ""),
    "no WHEEL": without(WHEEL),
    "no METADATA": without(METADATA),
    "a second .dist-info": adding("other-1.0.dist-info/METADATA"),
    "a stale .dist-info": both(*(adding(f"demo-0.9.dist-info/{n}", "") for n in ("RECORD", "x"))),
    "an empty second .dist-info": adding("other-1.0.dist-info/", ""),
    "a file named like a .dist-info": adding("other.dist-info"),
    "a .dist-info inside .data": adding(f"{DATA}/purelib/other-1.0.dist-info/METADATA"),
    "a .dist-info with no version": renaming(INFO, "demo.dist-info"),
    "an unknown folder in .data": adding(f"{DATA}/lib/a.txt"),
    "an empty unknown folder in .data": adding(f"{DATA}/lib/", ""),
    "a file at the top of .data": adding(f"{DATA}/a.txt"),
    "a file named like a .data folder": adding(f"{DATA}/purelib"),
    "a file named .data": adding("model.data"),
    "the .data of another release": adding("demo-0.9.data/purelib/b.py"),
    "a .data in another case": adding("Demo-1.0.data/purelib/b.py"),
    "a folder among the scripts": adding(f"{DATA}/scripts/sub/run"),
    "a script named python": adding(f"{DATA}/scripts/python"),
    "a link": on_entry(MODULE, mode=0o120777),
    "names that differ in case": adding("demo/A.py"),
    "names that differ in Unicode form": both(adding("demo/\xf1"), adding("demo/n\u0303", "x")),
    "purelib over a module": adding(f"{DATA}/purelib/{MODULE}"),
    "platlib over a module": adding(f"{DATA}/platlib/{MODULE}"),
    "data over a module": adding(f"{DATA}/data/{SITE}/{MODULE}"),
    "data over a script": both(adding(f"{DATA}/scripts/x"), adding(f"{DATA}/data/bin/x", "x")),
    "a dot over a module": adding(f"./{MODULE}"),
    "two slashes over a module": adding("demo//a.py"),
    "a dot before .data": adding(f"./{DATA}/purelib/b.py"),
    "a file that is also a folder": adding(f"{MODULE}/b.py"),
    "a folder that is also a file": adding(f"{MODULE}/", ""),
    "a name that ends in a dot": adding("demo/c/."),
    "an empty name": unrecorded("", b""),
    "a NUL in a name": both(adding("demo/c.py"), on_entry("demo/c.py", name="demo/c.py\0.txt")),
    "a control character in a name": adding("demo/\x1b.txt"),
    "a name that is too long": adding("demo/" + "x" * 300),
    "a name with no UTF-8 flag": both(
        adding("demo/├▒"), on_entry("demo/├▒", name="demo/ñ", flags=0)
    ),
    "a name in code page 437": both(
        adding("demo/ñ"), on_entry("demo/ñ", name="demo/\udca4", flags=0)
    ),
    "too few tags": named("demo-1.0-py3-any.whl"),
    "no version in the file name": named("demo.whl"),
    "a browser's copy": named("demo-1.0-py3-none-any (1).whl"),
    "another suffix": named("demo-1.0-py3-none-any.zip"),
    "a build tag with no digit": named("demo-1.0-x-py3-none-any.whl"),
    "an empty tag": named("demo-1.0-py3--any.whl"),
    "an invalid version": both(
        named("demo-one-py3-none-any.whl"), renaming("1.0", "one"), editing(METADATA, "1.0", "one")
    ),
    "an invalid name": both(
        named("demo_-1.0-py3-none-any.whl"),
        renaming("demo-", "demo_-"),
        editing(METADATA, "demo", "demo_"),
    ),
}

_INVALID_CONTENT = {
    **{f"Wheel-Version {v}": wheel_version(v) for v in ("2.0", "0.9", "1", "1.x", "", "01.0")},
    "no Wheel-Version": editing(WHEEL, "Wheel-Version: 1.0\n", ""),
    "Wheel-Version in lower case": editing(WHEEL, "Wheel-Version", "wheel-version"),
    "a blank first line in WHEEL": editing(WHEEL, "Wheel-V", "\nWheel-V"),
    "a byte order mark in WHEEL": editing(WHEEL, "Wheel-V", BOM + b"Wheel-V"),
    "Latin-1 in WHEEL": appending(WHEEL, b"Generator: \xf1\n"),
    "a dependency on a relative path": metadata("Requires-Dist: a @ x"),
    "a Requires-Python with no comma": metadata("Requires-Python: >=2.7 !=3.0"),
    "a script named as a folder": scripts(".. = demo:a"),
    "an empty METADATA": adding(METADATA, ""),
    "no Name": editing(METADATA, "Name: demo\n", ""),
    "no Version": editing(METADATA, "\nVersion: 1.0", ""),
    "an empty Version": editing(METADATA, "Version: 1.0", "Version:"),
    "two Versions": metadata("Version: 2.0"),
    "words after the Version": editing(METADATA, "Version: 1.0", "Version: 1.0 final"),
    "a space after the Name": editing(METADATA, "demo", "demo "),
    "a byte order mark in METADATA": editing(METADATA, "Metadata-V", BOM + b"Metadata-V"),
    "Latin-1 in METADATA": appending(METADATA, b"Author: \xf1\n"),
    "Latin-1 in the description": appending(METADATA, b"\n\xf1\n"),
    "prose before the Name": editing(METADATA, "Name", "some words\nName"),
    "an invalid dependency": metadata("Requires-Dist: six >>> 1"),
    "an empty dependency": metadata("Requires-Dist:"),
    "a dependency with a legacy version": metadata("Requires-Dist: six (>=1.0.*)"),
    "a dependency with an invalid marker": metadata("Requires-Dist: six; colour == 'red'"),
    "a legacy Requires-Python": metadata("Requires-Python: >=3.6.*"),
    "a quoted Requires-Python": metadata("Requires-Python: '>=3.6'"),
    "an empty part of Requires-Python": metadata("Requires-Python: >=3.6, ,<4"),
    "an invalid Requires-Python": metadata("Requires-Python: three"),
    "a script with no function": scripts("tool = demo.a"),
    "a script with no value": scripts("tool"),
    "a script with code": scripts("tool = demo:a(1)"),
    "a script with a hyphen": scripts("tool = de-mo:a"),
    "a script with a remark": scripts("tool = demo:a # note"),
    "a script given twice": scripts("tool = demo:a", "tool = demo:b"),
    "a script in both groups": scripts("tool = demo:a", "[gui_scripts]", "tool = demo:b"),
    "a script with no name": scripts("= demo:a"),
    "a script with a path": scripts("../tool = demo:a"),
    "a script in a folder": scripts("sub/tool = demo:a"),
    "a script with a colon": scripts("my:tool = demo:a"),
    "a space in a function": scripts("tool = demo :a"),
    "a script with a space": scripts("my tool = demo:a"),
    "an entry point named python": scripts("python = demo:a"),
    "a script below another": scripts("tool = demo:a", "  other = demo:b"),
    "a script that is also a file": both(scripts("x = demo:a"), adding(f"{DATA}/scripts/x")),
    "a group given twice": scripts("tool = demo:a", "[console_scripts]", "other = demo:b"),
    "a default group": scripts("tool = demo:a", "[DEFAULT]", "other = demo:b"),
    "a broken group": scripts("[other"),
    "a plugin with no value": scripts("[other]", "plugin"),
    "a plugin given twice": scripts("[other]", "a = b", "a = c"),
    "entry points with no group": adding(ENTRY_POINTS, "tool = demo:a\n"),
    "Latin-1 in entry points": adding(ENTRY_POINTS, b"# \xf1\n"),
    "a byte order mark in entry points": adding(ENTRY_POINTS, BOM + b"[gui_scripts]\na = b:c\n"),
}

_INVALID_RECORD = {
    "RECORD hashes itself": in_rows("RECORD,,", f"RECORD,{digest('')},0"),
    "RECORD has its own size": in_rows("RECORD,,", "RECORD,,7"),
    "RECORD lists its signature": adding(f"{RECORD}.jws", "{}"),
    "RECORD lists its signature with no hash": both(
        unrecorded(f"{RECORD}.p7s"), with_row(f"{RECORD}.p7s,,")
    ),
    "a byte order mark in RECORD": in_record(lambda record: BOM + record),
    "RECORD in UTF-16": in_record(lambda record: record.decode(errors="replace").encode("utf-16")),
    "CR CR LF in RECORD": in_rows("\n", "\r\r\n"),
    "a row with no size": in_rows(",120", ","),
    "a line separator in a name": adding("demo/a\u2028b"),
    "a signature in a subfolder": adding(f"{INFO}/sub/RECORD.jws"),
}

FAULTY = {
    "invalid-wheel": _INVALID_STRUCTURE | _INVALID_LAYOUT | _INVALID_CONTENT | _INVALID_RECORD,
    "damaged-member": {
        "a folder with another local name": unrecorded("demo/d/", b"", local={"name": b"demo/dd"}),
        "a folder that cannot be inflated": unrecorded("d/", b"", repack=lambda _: b"\7\7"),
        "a folder that hides a member": unrecorded("d/", b"", repack=lambda d: d + HIDDEN.record()),
        "another name in the local header": on_entry(MODULE, local={"name": b"demo/z.py"}),
        "a false checksum": on_entry(MODULE, local={"crc": 1}, central={"crc": 1}),
        "a false checksum of METADATA": on_entry(METADATA, local={"crc": 1}, central={"crc": 1}),
        "a damaged signature": unrecorded(f"{RECORD}.p7s", local={"crc": 1}, central={"crc": 1}),
        "a member after the compressed data": on_entry(
            MODULE, method=8, repack=lambda data: data + HIDDEN.record()
        ),
        "a member after compressed data with a descriptor": on_entry(
            MODULE, method=8, descriptor=SIGNED, repack=lambda data: data + HIDDEN.record()
        ),
        "compressed data with no end": on_entry(
            MODULE, method=8, repack=lambda data: bytes([data[0] & 0xFE]) + data[1:]
        ),
    },
    "duplicate-path": {
        "two members of one name": unrecorded(MODULE),
        "two equal members of one name": unrecorded("demo/__init__.py", b""),
        "a member listed twice": on_entry(listings=2),
        "a row given twice": with_row(row("demo/__init__.py", "")),
    },
    "unsafe-path": {
        "a parent folder": adding("../out.txt"),
        "a parent folder in .data": adding(f"{DATA}/purelib/../out.txt"),
        "an absolute name": adding("SCRATCH/out.txt"),
    },
    "version-mismatch": {
        "another version in the file name": named("demo-2.0-py3-none-any.whl"),
        "another project in the file name": named("other-1.0-py3-none-any.whl"),
        "another version in METADATA": editing(METADATA, "Version: 1.0", "Version: 2.0"),
        "another version in lower case": editing(METADATA, "\nVersion: 1.0", "\nversion:\t2.0"),
        "another version of the .dist-info": renaming("1.0", "2.0"),
    },
    "missing-file": {
        "a row with a dot": in_rows(MODULE, f"./{MODULE}"),
        "no RECORD": in_entries(lambda entries: [e for e in entries if e.name != RECORD]),
        "a row with no member": with_row(row("demo/gone.py", "")),
    },
    "unrecorded-file": {
        "a member with no row": unrecorded("demo/new.py"),
        "no row for RECORD": in_rows(f"{RECORD},,\n", ""),
    },
    "hash-mismatch": {"another content": on_entry(MODULE, content=b"n = 7\n" * 20)},
    "malformed-row": {"a blank row": with_row(""), "a short row": in_rows("RECORD,,", "RECORD")},
}

UNREADABLE = {
    "an archive in the comment": in_end(comment=zipped([HIDDEN])),
    "a false offset of the directory": in_end(offset=1),
    "a false size of the directory": in_end(size=1),
    "extensible zip64 data": in_end(zip64={"extensible": bytes(8)}),
    "several disks": in_end(zip64={"disks": 1}),
    "an unknown method": on_entry(method=77),
    "a name that is not UTF-8": unrecorded("demo/\udcf1"),
    "a later zip version": on_entry(central={"version": 99}),
    "a damaged RECORD": on_entry(RECORD, local={"crc": 1}, central={"crc": 1}),
}
