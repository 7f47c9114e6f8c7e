"""Code actions in the protocol's terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from lsprotocol import types

from hunkwise.changes.locks.wording import label
from hunkwise.ide import code_actions
from hunkwise.ide.applying import Change
from hunkwise.ide.code_actions import Action, ActionKind
from hunkwise.ide.code_lens import DOWNLOAD_PACKAGES, OPEN_DECODED
from hunkwise.ide.locations import Unsaved
from hunkwise.lsp.commands import applying, editing, resolving
from hunkwise.lsp.diagnostics import diagnostic
from hunkwise.lsp.documents import Snapshot, Stale
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session
from hunkwise.lsp.uris import ByUri
from hunkwise.syntax.upgrades import Form

KINDS = [kind.value for kind in ActionKind]


async def offer_actions(
    session: Session, snapshot: Snapshot, params: types.CodeActionParams
) -> list[types.CodeAction] | list[types.Command]:
    client, uri = session.client, snapshot.source.uri
    # Taken before any text is read, so that no edit claims a newer version than it was made for.
    versions = ByUri[int]()
    versions.update((other, each.version) for other, each in session.documents.items())
    versions[uri] = snapshot.version

    def work() -> list[types.CodeAction] | list[types.Command]:
        actions = list(_offers(session, snapshot, params, session.unsaved))
        if client.has("workspace.workspaceEdit.documentChanges"):
            for action in actions:
                action.edit = action.edit and _versioned(action.edit, versions)
        if client.takes_action_literals:
            return actions
        commands = (editing.as_command(client, action, uri, versions) for action in actions)
        return list(filter(None, commands))

    try:
        return await session.run(work, slow=True)
    except Stale:
        raise Refusal("The document has changed", types.LSPErrorCodes.ContentModified) from None


def _versioned(edit: types.WorkspaceEdit, versions: Mapping[str, int]) -> types.WorkspaceEdit:
    """Name the version of each document that is open with us, so that a late edit is refused."""
    if not edit.changes:
        return edit
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=versions.get(uri)),
                edits,
            )
            for uri, edits in edit.changes.items()
        ]
    )


def _offers(
    session: Session,
    snapshot: Snapshot,
    params: types.CodeActionParams,
    unsaved: Unsaved,
) -> Iterator[types.CodeAction]:
    only = [str(getattr(kind, "value", kind)) for kind in params.context.only or ()]

    def wanted(kind: ActionKind) -> bool:
        return not only or any(f"{kind}.".startswith(f"{asked}.") for asked in only)

    span = snapshot.mapper.span(params.range)
    found: list[Action] = []
    if not session.views.get(snapshot.source.uri):  # A view is read-only.
        if wanted(ActionKind.FIX):
            found += code_actions.fixes(snapshot.findings(), span)
        if wanted(ActionKind.FIX_ALL):
            found += code_actions.fix_all(snapshot.findings())
        if wanted(ActionKind.REWRITE):
            found += code_actions.rewrites(snapshot.document, span.line)
    if loss := snapshot.units.loss:  # Any edit would have the user save.
        if found and wanted(ActionKind.WORKSPACE):
            message = f"No fixes or edits here: saving would change this file's {loss}"
            yield applying.offer(session, snapshot, Change(message, message))
        found = []
    marks_preferred = session.client.has("textDocument.codeAction.isPreferredSupport")
    for action in found:
        if _is_kept(session, snapshot, action):
            edits = [snapshot.mapper.text_edit(edit) for edit in sorted(action.edits)]
            yield types.CodeAction(
                title=action.title,
                kind=action.kind.value,
                diagnostics=[diagnostic(session.client, snapshot, action.finding)]
                if action.finding
                else None,
                is_preferred=(marks_preferred and action.preferred) or None,
                edit=types.WorkspaceEdit(changes={snapshot.source.uri: edits}),
            )
    if wanted(ActionKind.WORKSPACE):
        yield from applying.actions(session, snapshot, span.line, unsaved)
    if wanted(ActionKind.WORKSPACE) and not session.views.get(snapshot.source.uri):
        yield from resolving.actions(session, snapshot, span.line, unsaved)
    for name, command in _commands(snapshot, span.line) if not only else ():
        arguments = [{"uri": snapshot.source.uri, "position": params.range.start, "show": True}]
        yield types.CodeAction(
            name, command=types.Command(title=name, command=command, arguments=arguments)
        )


def _is_kept(session: Session, snapshot: Snapshot, action: Action) -> bool:
    """Tell whether an edit arrives whole. Neovim drops its CRs, unless every line has one."""
    if not session.client.is_neovim or not any("\r" in edit.replacement for edit in action.edits):
        return True
    return all(line.endswith("\r") for line in snapshot.document.text.lines[:-1])


def _commands(snapshot: Snapshot, line: int) -> Iterator[tuple[str, str]]:
    """Offer what the lenses of a mail, an upgrade or a package do, for clients that show none."""
    if snapshot.document.decoded:
        yield OPEN_DECODED, "hunkwise.decodedMail"
    if locks := snapshot.analysis.locks:
        package = locks.at(line)
        if package and package.insides:
            yield f"Open the complete diff of {label(package.change)}", "hunkwise.completeDiff"
        if package and package.is_approvable:
            yield f"Approve {label(package.change)}", "hunkwise.approve"
        if locks.of(snapshot.document.locate(line).section) and any(
            each.can_be_fetched for each in locks.packages
        ):
            yield DOWNLOAD_PACKAGES, "hunkwise.fetchWheels"
    changeset = snapshot.document.locate(line).changeset
    if not changeset or line != changeset.start:
        return
    changes = snapshot.analysis.changes_in(changeset)
    if changes.wheels:
        yield "Open the complete diff", "hunkwise.completeDiff"
    elif changes.upgrade and changes.upgrade.form is not Form.UNCLEAR:
        yield f"Download the {changes.upgrade.form.name.lower()} and verify", "hunkwise.fetchWheels"
