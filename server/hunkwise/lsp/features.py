"""Requests about one document: each puts an `ide` result in protocol types, in a worker."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from lsprotocol import types

from hunkwise.ide import (
    code_lens,
    code_symbols,
    document_links,
    document_symbols,
    folding_ranges,
    goto_definition,
    inlay_hints,
    selection_ranges,
    semantic_tokens,
)
from hunkwise.ide.document_symbols import Shape, Symbol
from hunkwise.ide.hover import hover as hover_at
from hunkwise.ide.locations import Location, View
from hunkwise.ide.references import references as find_references
from hunkwise.lsp.client import Client
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.positions import Mapper
from hunkwise.lsp.session import Session

_MOST_LINKS = 2000
_MOST_FOUND_FILES = 500
_MARKUP = re.compile(r"\\(.)|(`+) ?(.*?) ?\2(?!`)|\*\*|  (?=\n)")
_BLOCK = re.compile(r"^`{3,}diff\n(.*?)\n`{3,}$", re.MULTILINE | re.DOTALL)
_KINDS = {
    Shape.COMMIT: types.SymbolKind.Event,
    Shape.FILE: types.SymbolKind.File,
    Shape.PACKAGE: types.SymbolKind.Package,
    Shape.HUNK: types.SymbolKind.Function,
    Shape.GROUP: types.SymbolKind.Namespace,
    Shape.NOTE: types.SymbolKind.Null,
    Shape.CLASS: types.SymbolKind.Class,
    Shape.FUNCTION: types.SymbolKind.Method,
}
_FIRST_KINDS = _KINDS | {Shape.COMMIT: types.SymbolKind.Module, Shape.NOTE: types.SymbolKind.String}
"""The protocol's first kinds end at Array. A client that lists none knows only those."""

_Kinds = Mapping[Shape, types.SymbolKind]


def hover(session: Session, snapshot: Snapshot, params: types.HoverParams) -> types.Hover | None:
    found = hover_at(
        snapshot.analysis,
        snapshot.mapper.from_client(params.position),
        snapshot.context.visible_notes,
    )
    if not found:
        return None
    content = types.MarkupContent(types.MarkupKind.Markdown, found.markdown)
    formats = session.client.choices("textDocument.hover.contentFormat")
    if next((name for name in formats if name in ("markdown", "plaintext")), "") != "markdown":
        parts = _BLOCK.split(found.markdown)
        parts[::2] = (_MARKUP.sub(lambda m: m[1] or m[3] or "", part) for part in parts[::2])
        content = types.MarkupContent(types.MarkupKind.PlainText, "".join(parts))
    return types.Hover(content, snapshot.mapper.range(found.span))


def to_location(session: Session, snapshot: Snapshot, location: Location) -> types.Location:
    if location.target is None:
        return types.Location(snapshot.source.uri, snapshot.mapper.range(location.span))
    target = location.target
    if isinstance(target, View) and target.pane:
        target = target._replace(pane=target.pane._replace(diff=snapshot.source.uri))
    lines = types.Range(*(types.Position(*at) for at in (location.span.start, location.span.end)))
    if location.text:
        lines = Mapper(location.text, session.client.units).range(location.span)
    return types.Location(session.views.uri(target), lines)


def definition(
    session: Session, snapshot: Snapshot, params: types.DefinitionParams
) -> list[types.Location] | None:
    at = snapshot.mapper.from_client(params.position)
    try:
        found = goto_definition.definition(snapshot.analysis, at, session.unsaved)
    except goto_definition.NotShown as why:
        session.tell(str(why))
        return None
    return [to_location(session, snapshot, found)] if found else None


def references(
    _: Session, snapshot: Snapshot, params: types.ReferenceParams
) -> list[types.Location]:
    at = snapshot.mapper.from_client(params.position)
    spans = find_references(snapshot.analysis, at, with_header=params.context.include_declaration)
    return [types.Location(snapshot.source.uri, snapshot.mapper.range(span)) for span in spans]


def links(session: Session, snapshot: Snapshot, _: object) -> list[types.DocumentLink]:
    """A view is linked only where that costs no file in the cache."""
    return [
        types.DocumentLink(snapshot.mapper.range(span), session.views.uri(target))
        for span, (target, _, _) in islice(document_links.links(snapshot.analysis), _MOST_LINKS)
        if target and (session.views.by_scheme or not isinstance(target, View))
    ]


def symbols(
    session: Session, snapshot: Snapshot, _: object
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    found = code_symbols.in_outline(snapshot.analysis, document_symbols.outline(snapshot.analysis))
    kinds = _kinds(session.client, "textDocument.documentSymbol")
    if session.client.can("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return [_nested(snapshot.mapper, kinds, symbol) for symbol in found]
    return list(_flat(snapshot, kinds, found, None))


def _kinds(client: Client, feature: str) -> _Kinds:
    known = client.choices(f"{feature}.symbolKind.valueSet")
    return {shape: kind if kind in known else _FIRST_KINDS[shape] for shape, kind in _KINDS.items()}


def _nested(mapper: Mapper, kinds: _Kinds, symbol: Symbol) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=symbol.name,
        detail=symbol.detail,
        kind=kinds[symbol.shape],
        range=mapper.range(symbol.span),
        selection_range=mapper.range(symbol.selection),
        children=[_nested(mapper, kinds, child) for child in symbol.children] or None,
    )


def _flat(
    snapshot: Snapshot, kinds: _Kinds, found: Sequence[Symbol], parent: str | None
) -> Iterator[types.SymbolInformation]:
    for symbol in found:
        location = types.Location(snapshot.source.uri, snapshot.mapper.range(symbol.span))
        yield types.SymbolInformation(
            location, symbol.name, kinds[symbol.shape], container_name=parent
        )
        yield from _flat(snapshot, kinds, symbol.children, symbol.name)


def workspace_symbols(
    client: Client, snapshots: list[Snapshot], query: str
) -> list[types.SymbolInformation]:
    found = [
        (snapshot, symbol)
        for snapshot in snapshots
        for symbol in document_symbols.find_files(snapshot.analysis, query)
    ]
    found.sort(key=lambda pair: query.lower() not in pair[1].name.lower())
    if len(found) > _MOST_FOUND_FILES:
        snapshot, symbol = found[_MOST_FOUND_FILES]
        name = f"… {len(found) - _MOST_FOUND_FILES:,} more files left out for {query}"
        found[_MOST_FOUND_FILES:] = [(snapshot, symbol._replace(name=name, shape=Shape.NOTE))]
    kinds = _kinds(client, "workspace.symbol")
    return [
        next(_flat(snapshot, kinds, [symbol], snapshot.source.name)) for snapshot, symbol in found
    ]


def folds(session: Session, snapshot: Snapshot, _: object) -> list[types.FoldingRange]:
    limit = session.client.can("textDocument.foldingRange.rangeLimit") or folding_ranges.MOST_FOLDS
    kinds: dict[tuple[int, int], types.FoldingRangeKind | None]
    kinds = dict.fromkeys(folding_ranges.folds(snapshot.document, limit))
    # Editors know no better kind for what they may close at once.
    routine = folding_ranges.routine_folds(snapshot.analysis)[: limit - len(kinds)]
    kinds |= dict.fromkeys(routine, types.FoldingRangeKind.Imports)
    return [
        types.FoldingRange(found.start.line, found.end.line, kind=kinds[first, last])
        for first, last in sorted(kinds, key=lambda lines: (lines[0], -lines[1]))
        for found in [snapshot.mapper.range(snapshot.document.text.block_span(first, last + 1))]
    ]


def selections(_: Session, snapshot: Snapshot, params: types.SelectionRangeParams) -> list[Any]:
    found = []
    for position in params.positions:
        parent = None
        for span in reversed(
            selection_ranges.selections(snapshot.document, snapshot.mapper.from_client(position))
        ):
            parent = types.SelectionRange(snapshot.mapper.range(span), parent)
        found.append(parent)
    return found


def hints(
    session: Session, snapshot: Snapshot, params: types.InlayHintParams
) -> list[types.InlayHint]:
    span, text = snapshot.mapper.span(params.range), snapshot.document.text
    shows_notes = session.client.can("experimental.hunkwise.showsNotes")
    notes = [] if shows_notes else snapshot.context.visible_notes
    return [
        types.InlayHint(
            snapshot.mapper.position(*text.line_span(line).end), label, padding_left=True
        )
        for line, label in inlay_hints.hints(snapshot.analysis, notes, span.line, span.end_line)
    ]


def lenses(_: Session, snapshot: Snapshot, _params: object) -> list[types.CodeLens]:
    found = []
    for line, title, command in code_lens.lenses(
        snapshot.context.review, snapshot.units.loss if snapshot.save_warning else ""
    ):
        at = snapshot.mapper.position(line, 0)
        arguments = (
            [{"uri": snapshot.source.uri, "position": at, "show": True}] if command else None
        )
        name = command and f"hunkwise.{command}"
        found.append(
            types.CodeLens(
                types.Range(at, at), types.Command(title=title, command=name, arguments=arguments)
            )
        )
    return found


def tokens(
    session: Session,
    snapshot: Snapshot,
    params: types.SemanticTokensRangeParams | types.SemanticTokensParams,
) -> types.SemanticTokens | None:
    first, last = 0, len(snapshot.document.text)
    if isinstance(params, types.SemanticTokensRangeParams):
        first, _column, last, _end = snapshot.mapper.span(params.range)
    elif session.client.asks_tokens_by_range and last > semantic_tokens.MOST_LINES:
        return None  # Given the first lines as the whole, Neovim would stop asking for the rest.
    data: list[int] = []
    previous = types.Position(0, 0)
    for token in semantic_tokens.tokens(snapshot.analysis, first, last):
        start = snapshot.mapper.position(token.line, token.column)
        end = snapshot.mapper.position(token.line, token.end_column)
        if start.line == end.line:
            column = start.character - (previous.character if start.line == previous.line else 0)
            length = end.character - start.character
            data += [
                start.line - previous.line,
                column,
                length,
                semantic_tokens.TYPES.index(token.type),
                1 << semantic_tokens.MODIFIERS.index(token.modifier) if token.modifier else 0,
            ]
            previous = start
    return types.SemanticTokens(data)


FEATURES: dict[str, Callable[[Session, Snapshot, Any], object]] = {
    types.TEXT_DOCUMENT_HOVER: hover,
    types.TEXT_DOCUMENT_DEFINITION: definition,
    types.TEXT_DOCUMENT_REFERENCES: references,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: links,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: symbols,
    types.TEXT_DOCUMENT_FOLDING_RANGE: folds,
    types.TEXT_DOCUMENT_SELECTION_RANGE: selections,
    types.TEXT_DOCUMENT_INLAY_HINT: hints,
    types.TEXT_DOCUMENT_CODE_LENS: lenses,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: tokens,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: tokens,
}
