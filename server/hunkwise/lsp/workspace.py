"""What lies around a document: its folder, its settings, its evidence and its review."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.memo import Memo
from hunkwise.ide.review.review import Placed, Review
from hunkwise.ide.review.storage import Home, Storage
from hunkwise.lazy import lazy
from hunkwise.lsp.uris import ByUri, path_of
from hunkwise.lsp.views import Views
from hunkwise.rules.engine import check_names
from hunkwise.settings import Settings, SettingsError
from hunkwise.sources import config
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.evidence import Evidence, FilePair
from hunkwise.sources.files import Progress, SourceError
from hunkwise.sources.git.worktrees import working_tree_of
from hunkwise.sources.index.answers import Answers
from hunkwise.sources.resolve import resolve_evidence
from hunkwise.sources.review_store import ReviewStore, State, StoredReviews, reviews_folder
from hunkwise.sources.watch import Shared, Watch
from hunkwise.syntax import series
from hunkwise.syntax.document import Document
from hunkwise.syntax.message import Message
from hunkwise.syntax.upgrades import Upgrade
from hunkwise.text import Encoding, Text

_MOST_FILES_READ = 500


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
        self.answers: Answers = {}
        self.all_wheels: set[str] = set()
        """The lock diffs for which all of each release's wheels were asked for."""
        self.shared = Shared()
        self.reviews = StoredReviews()
        self.origins = ByUri[DocumentOrigin]()
        """They outlast a close, which is also how an editor reloads a document."""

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
            settings,
            watch,
            home,
            guess_tree=True,
            fetched=self.fetched,
            shared=self.shared,
            answers=self.answers,
        )


class Context:
    """Everything that was read from disk for one snapshot."""

    def __init__(self, source: Source, document: Document, memo: Memo) -> None:
        self.problems: list[str] = []
        self.watch = Watch()
        view = source.workspace.views.get(source.uri)
        path = (view and view.stands_for) or source.path
        folder = (view and view.folder) or source.home(self.watch)
        path = None if folder else path
        self.check_context = source.workspace.check_context(
            path, self.problems, self.watch, folder
        )._replace(all_wheels=source.uri in source.workspace.all_wheels)
        self.settings = self.check_context.settings
        if view and not (view.document or view.stands_for or view.folder):
            evidence = self._from_wheels(view.wheels)
        else:
            evidence = resolve_evidence(document, path, self.check_context)
        self.analysis = Analysis(document, evidence, memo, _MOST_FILES_READ)
        self._source, self._pane, self._path = source, view and view.pane, path

    def downloading(self, progress: Progress) -> Analysis:
        """Give an analysis that asks the user's indexes. What it finds outlasts it."""
        document, context = self.analysis.parsed, self.check_context._replace(fetch=progress)
        return Analysis(
            document, resolve_evidence(document, self._path, context), self.analysis.memo
        )

    def _from_wheels(self, wheels: tuple[Path, ...]) -> Evidence:
        finder = self.check_context.finder()
        try:
            if len(wheels) == 1:
                return Evidence(distribution=finder.distribution(wheels[0]))
            return Evidence(made_from=FilePair(*map(finder.open, wheels)) if wheels else None)
        except SourceError as error:
            self.problems.append(f"A view is not checked against its wheels: {error}")
            return Evidence()

    def storage(self) -> Storage:
        """Read the review's stores afresh. Raises `SourceError`."""
        home = self._source.review_home(self.analysis.document)
        self.watch.add(reviews_folder())
        self.watch.add(ReviewStore.named(home.name).path)
        storage = Storage(self.analysis, home, self._source.workspace.reviews)
        for path in storage.paths:
            self.watch.add(path)
        return storage

    @lazy
    def review(self) -> Review:
        """Empty, and with a problem to report, if the store cannot be read."""
        try:
            return self.storage().review()
        except SourceError as error:
            self.problems.append(str(error))
            return Review(self.analysis, State())

    @property
    def visible_notes(self) -> list[Placed]:
        """All of them, except that a one-file diff shows only that file's."""
        pane = self._pane
        return [placed for placed in self.review.notes if not pane or placed.path == pane.path]


class Source(NamedTuple):
    """Where an open document comes from."""

    uri: str
    language: str
    workspace: Workspace
    buffer: str
    """Differs each time that a document is opened."""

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

    def review_home(self, document: Document) -> Home:
        """Name the document as every editor and every release does."""
        view = self.workspace.views.get(self.uri)
        if path := (view.stands_for if view else self.path):
            return Home(str(path.resolve()))
        if view:
            return Home(f"{view.origin} {view.name}")
        if self.uri.startswith("untitled:") and document.title:
            return Home(document.text.content(document.title.start))
        return Home(self.uri, is_shared=True, buffer=self.buffer)
