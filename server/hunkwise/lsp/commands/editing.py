"""Code actions as bare commands, for a client that takes no action with an edit in it."""

from __future__ import annotations

from collections.abc import Mapping

from lsprotocol import types

from hunkwise.lsp.client import Client
from hunkwise.lsp.commands import applying, resolving
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal

COMMAND = "hunkwise.applyEdit"

_SEQUELS = {applying.COMMAND: applying.change_made, resolving.COMMAND: resolving.step_taken}


def as_command(
    client: Client, action: types.CodeAction, uri: str, versions: Mapping[str, int]
) -> types.Command | None:
    """Give None for an edit that the client could not be asked to make."""
    if not action.edit:
        return action.command
    if not client.has("workspace.applyEdit"):
        return None
    edited = {uri, *(action.edit.changes or ())}
    fields = {
        "uri": uri,
        "title": action.title,
        "edit": action.edit,
        "versions": {target: versions[target] for target in edited if target in versions},
        "then": action.command and action.command.command,
    }
    return types.Command(title=action.title, command=COMMAND, arguments=[fields])


async def apply_edit(call: Call) -> None:
    """Have the client make an action's edit, and then run the action's own command."""
    title, documents = call.get("title", str), call.session.documents
    for uri, version in call.get("versions", dict).items():
        if uri not in documents or documents[uri].version != version:
            raise Refusal(f'The text has changed since "{title}" was offered; ask for it again')
    if not await call.session.client.apply(title, call.get("edit", dict)):
        raise Refusal(f'The editor did not carry out "{title}"')
    if sequel := _SEQUELS.get(call.get("then", str, "")):
        await sequel(call)
