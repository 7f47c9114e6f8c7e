"""The code actions that resolve a conflict. Each is an edit, and a command that follows it."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from hunkwise.ide import resolving
from hunkwise.ide.code_actions import ActionKind
from hunkwise.ide.locations import Unsaved
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.positions import Mapper
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session

COMMAND = "hunkwise.conflictStepTaken"


def actions(
    session: Session, snapshot: Snapshot, line: int, unsaved: Unsaved
) -> Iterator[types.CodeAction]:
    uri = snapshot.source.uri
    for step in resolving.steps(snapshot.analysis, line, unsaved, session.originals.get(uri, {})):
        session.offered_steps[uri, step.title] = step
        in_file = Mapper(step.file_text, session.client.units)
        edits = {
            uri: list(map(snapshot.mapper.text_edit, step.patch_edits)),
            step.file.as_uri(): list(map(in_file.text_edit, step.file_edits)),
        }
        changes = {target: own for target, own in edits.items() if own}
        arguments = [{"uri": uri, "title": step.title}]
        yield types.CodeAction(
            title=step.title,
            kind=ActionKind.WORKSPACE.value,
            edit=types.WorkspaceEdit(changes=changes) if changes else None,
            command=types.Command(title=step.title, command=COMMAND, arguments=arguments),
        )


async def step_taken(call: Call) -> None:
    """Remember or forget the file as it was before the patch, and say what was done."""
    session, uri = call.session, call.get("uri", str)
    step = session.offered_steps.get((uri, call.get("title", str)))
    if not step:
        raise Refusal("This action is no longer on offer")
    if step.original:
        session.originals.setdefault(uri, {})[step.file] = step.original
    elif step.patch_edits:
        session.originals.get(uri, {}).pop(step.file, None)
    if step.line is not None:
        at = types.Position(step.line, 0)
        await session.client.show(types.Location(step.file.as_uri(), types.Range(at, at)))
    session.client.tell(step.message)
