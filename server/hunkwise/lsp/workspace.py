"""What lies around a document: its folder, its settings, its evidence and its review."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pygls import uris

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.memo import Memo
from hunkwise.ide.review import Review
from hunkwise.lsp.views import Views
from hunkwise.rules.engine import check_names
from hunkwise.settings import Settings, SettingsError
from hunkwise.sources import config
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.files import SourceError
from hunkwise.sources.git.worktrees import working_tree_of
from hunkwise.sources.resolve import resolve_evidence
from hunkwise.sources.review_store import ReviewStore, State
from hunkwise.sources.watch import Shared, Watch
from hunkwise.syntax import series
from hunkwise.syntax.document import Document
from hunkwise.syntax.message import Message
from hunkwise.syntax.upgrades import Upgrade
from hunkwise.text import Encoding, Text


def path_of(uri: str) -> Path | None:
    try:
        path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    except ValueError:
        return None
    return Path(path) if path and "\0" not in path and Path(path).is_absolute() else None


class DocumentOrigin(NamedTuple):
    """What a client says of a document that is no file of a project, such as git's output."""

    folder: Path
    commit: str


class Workspace:
    def __init__(self, views: Views) -> None:
        self.views = views
        self.folders: list[Path] = []
        self.editor_settings: Mapping[str, object] = {}
        self.trusted = True
        self.fetched: dict[Upgrade, tuple[Path, Path]] = {}
        self.shared = Shared()
        self.origins: dict[str, DocumentOrigin] = {}
        """By URI. They outlast a close, which is also how an editor reloads a document."""

    def check_context(
        self, path: Path | None, problems: list[str], watch: Watch, folder: Path | None = None
    ) -> CheckContext:
        """The editor's settings win over the project's. Faulty ones are skipped and reported."""
        inside = [folder for folder in self.folders if not path or path.is_relative_to(folder)]
        folder = folder or max(inside, key=lambda folder: len(folder.parts), default=None)
        home = folder or next(iter(self.folders), None)
        own = path.parent if path and not path.parent.name.endswith(".dist-info") else None
        settings = Settings()
        try:
            settings = config.project_settings(*filter(None, (own, home)), watch=watch)
        except SettingsError as error:
            problems.append(str(error))
        if not self.trusted:  # It must not aim us at other folders.
            settings = settings._replace(root=None, wheels=None)
        for key, value in self.editor_settings.items():
            try:
                if key in Settings._fields:
                    settings = settings.updated({key: value}, home or own or Path.cwd())
            except SettingsError as error:
                problems.append(str(error))
        try:
            check_names(settings)
        except SettingsError as error:
            problems.append(str(error))
        return CheckContext(
            settings, watch, home, guess_tree=True, fetched=self.fetched, shared=self.shared
        )


class Context:
    """Everything that was read from disk for one snapshot."""

    def __init__(self, source: Source, document: Document, memo: Memo) -> None:
        self.problems: list[str] = []
        self.watch = Watch()
        view = source.workspace.views.get(source.uri)
        path = view.stands_for if view and view.document else source.path
        folder = source.home(self.watch)
        path = None if folder else path
        self.check_context = source.workspace.check_context(path, self.problems, self.watch, folder)
        self.settings = self.check_context.settings
        if view and not view.document:
            evidence = view.evidence
        else:
            evidence = resolve_evidence(document, path, self.check_context)
        self.analysis = Analysis(document, evidence, memo)
        untitled = source.uri.startswith("untitled:") and document.title
        name = document.text.content(untitled.start) if untitled else source.identity
        self.store = ReviewStore(name)
        self.watch.add(self.store.path)
        self._review: Review | None = None

    @property
    def review(self) -> Review:
        """Empty, and with a problem to report, if the store cannot be read."""
        if not self._review:
            try:
                state = self.store.load()
            except SourceError as error:
                self.problems.append(str(error))
                state = State()
            self._review = Review(self.analysis, state)
        return self._review


class Source(NamedTuple):
    """Where an open document comes from."""

    uri: str
    language: str
    workspace: Workspace

    @property
    def path(self) -> Path | None:
        return path_of(self.uri)

    @property
    def name(self) -> str:
        try:
            return unquote(urlsplit(self.uri).path).rpartition("/")[2]
        except ValueError:
            return ""

    @property
    def named_record(self) -> bool:
        return self.name == "RECORD" or self.language.endswith("record")

    def document(self, text: Text, encoding: Encoding) -> Document:
        is_series = self.name == series.NAME or self.language.endswith("series")
        return Document(
            text,
            named_record=self.named_record,
            named_series=is_series,
            encoding=encoding,
            message=self.message,
        )

    @property
    def origin(self) -> DocumentOrigin | None:
        return self.workspace.origins.get(self.uri)

    def home(self, watch: Watch) -> Path | None:
        """Find the folder that the document is about, where its own place would mislead."""
        if self.origin:
            return self.origin.folder
        return working_tree_of(self.path.parent, watch) if self.path and self.message else None

    @property
    def message(self) -> Message | None:
        if self.origin and self.origin.commit:
            return Message(self.origin.commit)
        is_draft = self.name == "COMMIT_EDITMSG" or self.language in ("gitcommit", "git-commit")
        return Message() if is_draft else None

    @property
    def identity(self) -> str:
        """The same in every editor."""
        if view := self.workspace.views.get(self.uri):
            return view.review or f"{view.origin} {view.name}"
        return str(self.path.resolve()) if self.path else self.uri
