"""The command by which a client forwards a request in a hunk to the code's own server."""

from __future__ import annotations

from hunkwise.ide.source_position import source_position as find_source
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.features import to_location


async def source_position(call: Call) -> dict[str, object] | None:
    session, snapshot, at = call.session, call.snapshot, call.position
    if not session.workspace.trusted or session.views.get(snapshot.source.uri):
        return None
    found = await session.run(
        lambda: find_source(snapshot.analysis, at, session.unsaved), slow=True
    )
    location = found and to_location(session, snapshot, found)
    return {"uri": location.uri, "position": location.range.start} if location else None
