"""The command that opens an encoded mail as plain text."""

from __future__ import annotations

from lsprotocol import types

from hunkwise.ide.locations import View
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal


async def decoded_mail(call: Call) -> types.Location | None:
    source, document = call.snapshot.source, call.snapshot.document

    def view() -> View:
        if not document.decoded:
            raise Refusal("This document holds no mail that can be decoded")
        content = str(document.decoded.text)
        return View(
            f"{source.name or 'mail'}.decoded.diff",
            f"{source.uri} {content}",
            lambda: content,
            document=document.decoded,
            stands_for=source.path,
        )

    return await call.open(view)
