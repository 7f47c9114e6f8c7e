"""The command that tells which review a view is a part of."""

from __future__ import annotations

from hunkwise.lsp.commands.call import Call


def about_view(call: Call) -> dict[str, object] | None:
    if not (pane := call.pane):
        return None
    return {"diff": pane.diff, "path": pane.path, "line": pane.line, "side": pane.side}
