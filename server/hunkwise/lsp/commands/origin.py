"""The command by which a client says where a document comes from."""

from __future__ import annotations

import re

from lsprotocol import types

from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.uris import path_of
from hunkwise.lsp.workspace import DocumentOrigin


async def set_origin(call: Call) -> None:
    folder, commit = path_of(call.get("folder", str)), call.get("commit", str, "")
    if not folder or not re.fullmatch("(?:[0-9a-f]{4,64})?", commit):
        why = "The folder must be a file URI, and the commit an id"
        raise Refusal(why, types.ErrorCodes.InvalidParams)
    call.session.set_origin(call.get("uri", str), DocumentOrigin(folder, commit))
