"""An open document at one version. Snapshots never change, so any thread may read them."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.memo import Memo
from hunkwise.ide.lossless import MIXED_LINE_ENDS, NOT_UTF_8, fragile_part
from hunkwise.lsp.positions import BOM, Mapper, Units, has_lone_cr
from hunkwise.lsp.workspace import Context, Source
from hunkwise.rules.engine import configured, find_all
from hunkwise.rules.inputs import too_large
from hunkwise.rules.model import Finding
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.binary_limits import check_binary_patches
from hunkwise.sources.files import SourceError, TooLarge
from hunkwise.syntax.document import Document
from hunkwise.text import Edit, Encoding, Text, decode, encoding_of

_LINE_END = re.compile(r"\r\n?")


class Stale(Exception):
    """The document has changed, so work on this snapshot is no longer wanted."""


class Snapshot:
    def __init__(
        self,
        source: Source,
        version: int,
        document: Document,
        units: Units,
        lone_cr: bool | None = None,
        memo: Memo | None = None,
    ) -> None:
        self._memo = memo or Memo()
        self.source = source
        self.version = version
        self.document = document
        self.units = units
        self.mapper = Mapper(document.text, units, lone_cr=lone_cr)
        self.stale = False
        self._is_edited = False
        """Whether typing made it. That leaves looking at the disk to the poll."""
        self._size = 0
        """Once it is known, a number of characters that the text does not have more of."""
        self.loaded: Context | None = None
        self._findings: list[Finding] | None = None
        self._loading, self._checking = threading.Lock(), threading.Lock()

    @classmethod
    def opened(cls, source: Source, version: int, content: str, units: Units) -> Snapshot:
        units = units._replace(has_bom=content.startswith(BOM), latin_1=False)
        content = content.removeprefix(BOM)
        view = source.workspace.views.get(source.uri)
        if view and view.document:
            shown = units.shown(str(view.document.text))
            if _lines(shown).rstrip("\n") == _lines(content).rstrip("\n"):
                return cls(source, version, view.document, units)
        if source.path:
            content, units = _as_stored(source.path, content, units)
        encoding = _stored_encoding(source.path)
        document = source.document(Text.of(content), encoding)
        return cls(source, version, document, units)

    def changed(self, version: int, change: types.TextDocumentContentChangeEvent) -> Snapshot:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return Snapshot.opened(self.source, version, change.text, self.units)
        edit = Edit(self.mapper.span(change.range), change.text)
        document = self.document.edited(edit)
        if edit.span.start == (0, 0) and (self.units.has_bom or document.text.marks[0] == BOM):
            return self._changed_at_start(version, change)
        end = edit.span.line + change.text.count("\n") + 1
        touched = document.text.lines[edit.span.line : end]
        lone_cr = self.mapper.lone_cr or has_lone_cr(touched, ends_text=end == len(document.text))
        snapshot = Snapshot(self.source, version, document, self.units, lone_cr, self._memo)
        snapshot._is_edited = True
        snapshot._size = self._size and self._size + len(change.text)
        return snapshot

    def _changed_at_start(
        self, version: int, change: types.TextDocumentContentChangePartial
    ) -> Snapshot:
        """Such an edit may add, move or remove the byte order mark."""
        whole = Text.of(BOM * self.units.has_bom + str(self.document.text))
        span = Mapper(whole, self.units._replace(has_bom=False)).span(change.range)
        content = str(whole.edited([Edit(span, change.text)]))
        return Snapshot.opened(self.source, version, content, self.units)

    def saved(self) -> Snapshot:
        """The editor may have changed the encoding, or made the line ends on disk like its own."""
        if not self.source.path:
            return self.renewed()
        try:
            text, encoding = decode(disk.read_file(self.source.path, Limits()))
        except SourceError:
            return self.renewed()
        own, units = self.document.text, self.units
        if units.loss and not fragile_part(str(text).replace("\ufffd", "")):  # It is lost by now.
            document = self.source.document(text, encoding)
            return Snapshot(self.source, self.version, document, units._replace(loss=""))
        if text.lines == own.lines or _lines(str(text)) != _lines(str(own)):
            text = own
        if text is own and encoding == self.document.encoding:
            return self.renewed()
        document = self.source.document(text, encoding)
        return Snapshot(self.source, self.version, document, self.units)

    def reread(self) -> Snapshot:
        """The same text, read anew because the client has said what it is."""
        if self.source.message == self.document.message:
            return self.renewed()
        document = self.source.document(self.document.text, self.document.encoding)
        return Snapshot(self.source, self.version, document, self.units)

    def renewed(self) -> Snapshot:
        """The same text, to be looked at afresh because settings or files have changed."""
        return Snapshot(
            self.source, self.version, self.document, self.units, self.mapper.lone_cr, self._memo
        )

    @property
    def save_warning(self) -> str | None:
        """What to tell the user before they edit a patch that the editor has not read exactly."""
        document, loss = self.document, self.units.loss
        is_message = document.is_git_buffer and not document.is_hunk_edit
        if not loss or not document.sections or is_message:
            return None
        advice = "reopen it in its own encoding" if loss == NOT_UTF_8 else "use another editor"
        return (
            f"Saving {self.source.name} here would change its {loss}, and so may break it. "
            f"To edit it, {advice}."
        )

    @property
    def context(self) -> Context:
        """Reads files, so only for worker threads."""
        with self._loading:
            if not self.loaded and not self._is_edited:
                self.source.workspace.shared.forget_changed()
            self.loaded = self.loaded or Context(self.source, self.document, self._memo)
            return self.loaded

    @property
    def analysis(self) -> Analysis:
        return self.context.analysis

    def findings(self) -> list[Finding]:
        """Raises `Stale` as soon as the snapshot is."""

        def checkpoint(*_progress: object) -> None:
            if self.stale:
                raise Stale

        with self._checking:
            if self._findings is None:
                checkpoint()
                self._memo.prune(self.document)
                settings, text = self.context.settings, self.document.text
                limits = settings.limits
                try:
                    if not 0 < self._size <= min(limits.document_size, limits.line_length):
                        self._size = disk.check_text(text, limits)
                    check_binary_patches(self.document, self.analysis.evidence, limits)
                    self._findings = find_all(self.analysis, settings, checkpoint)
                except TooLarge as error:
                    self._findings = configured([too_large(error)], settings)
            return self._findings


def _stored_encoding(path: Path | None) -> Encoding:
    """Read the encoding from the file, since an editor does not tell."""
    if path:
        with suppress(OSError, ValueError, SourceError), disk.open_regular(path) as stream:
            return encoding_of(stream.read(3))
    return Encoding()


def _as_stored(path: Path, content: str, units: Units) -> tuple[str, Units]:
    """The file's own text, where the editor could not hold it exactly.

    Editors even out mixed line ends and replace bytes that are not UTF-8. A patch needs both as
    they are, or its sizes and context would seem false.
    """
    try:
        if path.stat().st_size > 4 * len(content):
            return content, units
        text, _ = decode(disk.read_file(path, Limits()))
    except (OSError, ValueError, SourceError):
        return content, units
    stored = str(text)
    mixed = (
        stored.count("\r") > 0 and not stored.count("\r") == stored.count("\r\n") == len(text) - 1
    )
    if stored != content and (mixed or units.shown(stored) != stored):
        for reading in (units, units._replace(latin_1=True)):
            shown = reading.shown(stored)
            if shown == content or (units.breaks_at_cr and _lines(shown) == _lines(content)):
                if not reading.latin_1 and shown != stored:
                    return stored, reading._replace(loss=NOT_UTF_8)
                return stored, reading._replace(loss=MIXED_LINE_ENDS * (shown != content))
    return content, units


def _lines(content: str) -> str:
    return _LINE_END.sub("\n", content)
