"""What the server offers a given client."""

from __future__ import annotations

from hunkwise.ide import semantic_tokens
from hunkwise.lsp import code_actions
from hunkwise.lsp.client import Client
from hunkwise.lsp.commands import COMMANDS
from hunkwise.lsp.views import SCHEME

_INCREMENTAL = 2


def capabilities(client: Client) -> dict[str, object]:
    """Plain JSON: building lsprotocol's converter for this one message would slow every start."""
    has_label = client.has("textDocument.documentSymbol.labelSupport")
    kinds = {"codeActionKinds": code_actions.KINDS}
    workspace: dict[str, object] = {
        "workspaceFolders": {"supported": True, "changeNotifications": True}
    }
    if client.has("workspace.textDocumentContent"):
        workspace["textDocumentContent"] = {"schemes": [SCHEME]}
    offered: dict[str, object] = {
        "positionEncoding": client.units.encoding,
        "textDocumentSync": {"openClose": True, "change": _INCREMENTAL, "save": True},
        "hoverProvider": True,
        "definitionProvider": True,
        "referencesProvider": True,
        "documentSymbolProvider": {"label": "Hunkwise"} if has_label else True,
        "workspaceSymbolProvider": True,
        "documentLinkProvider": {},
        "foldingRangeProvider": True,
        "selectionRangeProvider": True,
        "inlayHintProvider": True,
        "codeLensProvider": {},
        "codeActionProvider": kinds if client.takes_action_literals else True,
        "executeCommandProvider": {"commands": list(COMMANDS), "workDoneProgress": True},
        "semanticTokensProvider": {
            "legend": {
                "tokenTypes": semantic_tokens.TYPES,
                "tokenModifiers": semantic_tokens.MODIFIERS,
            },
            "range": True,
            "full": not client.asks_tokens_by_range,
        },
        "workspace": workspace,
    }
    if client.pulls_diagnostics:
        offered["diagnosticProvider"] = {
            "interFileDependencies": False,
            "workspaceDiagnostics": False,
        }
    return offered
