"""Mailboxes, checked against a tree and summarised."""

import base64
import quopri

from fuzzing.commands import run, write
from hunkwise.syntax.document import Document

_HEADER = (
    b"From git@z Thu Jan  1 00:00:00 1970\nFrom: T <t@example.invalid>\n"
    b"Subject: [PATCH 1/2] =?utf-8?q?B=C3=BCmp?=\n"
)
_BODY = (
    b"Bump.\n---\n f | 2 +-\n\ndiff --git a/f b/f\n--- a/f\n+++ b/f\n"
    b"@@ -1,2 +1,2 @@\n one\n-x = 1\n+x = 2\n-- \n2.39.5\n"
)
_PARTS = [
    b"\n" + _BODY,
    b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(_BODY),
    b"Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(_BODY),
    b"Content-Type: text/plain; format=flowed; delsp=yes\n\n" + _BODY.replace(b"\n ", b"\n  "),
]


def _multipart(boundary: bytes, *parts: bytes) -> bytes:
    header = b'Content-Type: multipart/mixed;\n\tboundary="%b"\n\n' % boundary
    return header + b"".join(b"--%b\n%b\n" % (boundary, p) for p in parts) + b"--%b--\n" % boundary


SEEDS = [
    *(_HEADER + part for part in _PARTS),
    *(_HEADER + _multipart(b"a", _multipart(b"b", b"\nHello\n"), part) for part in _PARTS),
    _HEADER + _PARTS[1] + b"\n" + _HEADER + _PARTS[2].replace(b"\n", b"\r\n"),
]


def exercise(data: bytes) -> None:
    document = Document.from_bytes(data)
    if decoded := document.decoded:
        lines = [document.raw_line(line) for line in range(len(decoded.text))]
        assert all(0 <= line < len(document.text) for line in lines)
    write("tree/f", b"one\nx = 1\n")
    status = run("check", write("a.eml", data), "--root", "tree", "--strict")
    assert status or not document.unread, "mail that was not read must not pass"
    run("summary", "a.eml")
