"""Commands that move within a document."""

from __future__ import annotations

from lsprotocol import types

from hunkwise.ide import (
    motions,
)
from hunkwise.ide.locations import Location
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.features import to_location
from hunkwise.text import Span


async def step(call: Call, direction: int, by_hunk: bool) -> types.Location | None:
    snapshot, steps = call.snapshot, direction * max(1, call.get("count", int, 1))
    line = motions.step(snapshot.document, call.line, steps, by_hunk=by_hunk)
    found = None if line is None else Location(None, Span.at(line))
    return await call.go(found and to_location(call.session, snapshot, found))


async def next_unviewed(call: Call) -> types.Location | None:
    entry = await call.session.run(lambda: call.snapshot.context.review.next_unviewed(call.line))
    found = entry and Location(None, Span.at(entry.line))
    return await call.go(found and to_location(call.session, call.snapshot, found))
