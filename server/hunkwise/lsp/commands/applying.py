"""The code actions that apply and revert. Each is an edit, and a command that follows it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from lsprotocol import types

from hunkwise.ide import applying
from hunkwise.ide.applying import Change
from hunkwise.ide.code_actions import ActionKind
from hunkwise.ide.locations import Unsaved
from hunkwise.lsp.client import Client
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.positions import Mapper
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session
from hunkwise.sources import disk
from hunkwise.text import Edit, Text, decode, split_lines

COMMAND = "hunkwise.changeMade"


def actions(
    session: Session, snapshot: Snapshot, line: int, unsaved: Unsaved
) -> Iterator[types.CodeAction]:
    for change in applying.changes(snapshot.analysis, line, unsaved):
        why = _inability(session.client, change)
        yield offer(session, snapshot, Change.declined(why) if why else change)


def offer(session: Session, snapshot: Snapshot, change: Change) -> types.CodeAction:
    uri = snapshot.source.uri
    session.offered_changes.setdefault(uri, {})[change.title] = change
    arguments = [{"uri": uri, "title": change.title}]
    return types.CodeAction(
        title=change.title,
        kind=ActionKind.WORKSPACE.value,
        edit=_edit(session.client, change),
        command=types.Command(title=change.title, command=COMMAND, arguments=arguments),
    )


def _inability(client: Client, change: Change) -> str | None:
    """Say why this editor cannot make a change exactly, or could not take it back."""
    if change.old != change.new:
        needed = {"rename"} if change.old and change.new else {"create", "delete"}
        if not needed <= set(client.choices("workspace.workspaceEdit.resourceOperations")):
            return f"this editor does not let a server {' and '.join(sorted(needed))} files"
    before, after = (content[-1:] not in "\n" for content in (change.before, change.after))
    if client.is_neovim and before != after:
        return "Neovim would not keep the missing final newline"
    return None


def _edit(client: Client, change: Change) -> types.WorkspaceEdit | None:
    old, new = (path.as_uri() if path else "" for path in (change.old, change.new))
    edits = [_text_edit(client, change)] if new and change.before != change.after else []
    if old == new:
        return types.WorkspaceEdit(changes={new: edits}) if edits else None
    if not new:
        return types.WorkspaceEdit(document_changes=[types.DeleteFile(old)])
    first = types.RenameFile(old, new) if old else types.CreateFile(new)
    document = types.OptionalVersionedTextDocumentIdentifier(uri=new, version=None)
    then = [types.TextDocumentEdit(document, edits)] if edits else []
    return types.WorkspaceEdit(document_changes=[first, *then])


def _text_edit(client: Client, change: Change) -> types.TextEdit:
    """Replace at least one line: Neovim leaves an empty one after text that is only appended."""
    before, after = split_lines(change.before), split_lines(change.after)
    if not before:
        return types.TextEdit(types.Range(types.Position(0, 0), types.Position(1, 0)), change.after)
    start = min(_common_start(before, after), len(before) - 1)
    kept = _common_start(before[start:][::-1], after[start:][::-1])
    text = Text.of(change.before)
    span = text.whole_lines(start, len(before) - kept)
    return Mapper(text, client.units).text_edit(
        Edit(span, "".join(after[start : len(after) - kept]))
    )


def _common_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


async def change_made(call: Call) -> None:
    """Set the file's mode, which no edit can, and say what was done."""
    session = call.session
    change = session.offered_changes.get(call.get("uri", str), {}).get(call.get("title", str))
    if not change:
        raise Refusal("This action is no longer on offer")

    def finish(change: Change) -> str:
        is_left = change.old and change.old != change.new and change.old.exists()
        if is_left or (change.new and not change.new.exists()):
            raise Refusal(f'The editor did not carry out "{change.title}"')
        if change.new and change.executable is not None:
            disk.set_executable(change.new, change.executable)
        if not change.new or change.before == change.after:
            return change.message
        stored = str(decode(disk.read_file(change.new, call.snapshot.context.settings.limits))[0])
        return change.message + " It is not saved yet." * (stored != change.after)

    session.client.tell(await session.run(lambda: finish(change)))
    await session.look_again()
