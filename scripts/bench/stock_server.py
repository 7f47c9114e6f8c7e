"""The peer: a stock pygls server that does nothing."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("stock", "1")


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(_params: types.HoverParams) -> None:
    return None


@server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC)
def diagnose(_params: types.DocumentDiagnosticParams) -> types.FullDocumentDiagnosticReport:
    return types.FullDocumentDiagnosticReport([])


server.start_io()
