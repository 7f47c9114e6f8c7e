"""Finds a file's content by blob id: in a repository, its working tree, or other patches.

Whatever does not come from the repository is hashed first, so its source need not be trusted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hunkwise.lazy import lazy
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import Folder, PathKind
from hunkwise.sources.git.repository import Blob, Repository
from hunkwise.sources.series import Series
from hunkwise.sources.watch import Watch
from hunkwise.syntax import layout
from hunkwise.syntax.blob_ids import SUBMODULE, IndexLine, blob_id, index_line
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.rebuild import rebuild
from hunkwise.text import Text, to_bytes

_SHORTEST_ID = 4


class _Recipe(NamedTuple):
    """A section, as a way to make its new blob from its old one."""

    text: Text
    section: Section
    ids: IndexLine


class Blobs:
    """`others` are asked for what these documents cannot supply."""

    def __init__(
        self,
        repository: Repository,
        documents: Callable[[], Iterable[Document]],
        others: Blobs | None = None,
    ) -> None:
        self.repository = repository
        self.watch = Watch()
        self.watch.include(repository.watch)
        self._documents = documents
        self._others = others
        self._made: dict[str, Blob | None] = {}

    @classmethod
    def of_series(cls, repository: Repository, series: Series) -> Blobs:
        blobs = cls(repository, lambda: map(series.read_or_empty, range(len(series.members))))
        blobs.watch.include(series.watch)
        return blobs

    def find(self, identifier: str, path: str | None) -> Blob | None:
        """Find the content with this id, which may be abbreviated. Raises `SourceError`."""
        return (
            self._stored(identifier, path)
            or self._from_patches(identifier)
            or (self._others._from_patches(identifier) if self._others else None)
        )

    def hashed(self, data: bytes, mode: str | None = None) -> Blob:
        return Blob(blob_id(data, self.repository.layout.algorithm, mode), data)

    def _stored(self, identifier: str, path: str | None) -> Blob | None:
        if not identifier.strip("0"):
            return Blob(identifier, b"")
        if blob := self.repository.blob(identifier):
            return blob
        contents = (b"", *self._working_contents(path))
        return next((b for b in map(self.hashed, contents) if b.id.startswith(identifier)), None)

    def _working_contents(self, path: str | None) -> Iterable[bytes]:
        """Read a working file, as it is and as git would store it after converting line ends."""
        if not path or not self.work_tree or layout.escapes(path):
            return ()
        try:
            kind = self.work_tree.kind(path)
            if kind is PathKind.LINK:
                return [to_bytes(self.work_tree.link_target(path))]
            data = self.work_tree.read(path) if kind is PathKind.FILE else b""
        except SourceError:
            return ()
        return {data, data.replace(b"\r\n", b"\n")}

    @lazy
    def work_tree(self) -> Folder | None:
        root, repository = self.repository.layout.work_tree, self.repository
        return Folder(root, repository.limits, repository.watch) if root else None

    def _from_patches(self, identifier: str) -> Blob | None:
        """Follow the sections back to a blob that is known, and then apply them."""
        chain: dict[str, _Recipe] = {}
        blob = self._made.get(identifier)
        while identifier not in self._made and identifier not in chain:
            if not (recipe := self._recipe_for(identifier)):
                blob = self._others._from_patches(identifier) if self._others and chain else None
                break
            chain[identifier], identifier = recipe, recipe.ids.old
            if blob := self._made.get(identifier) or self._stored(
                identifier, recipe.section.old_path
            ):
                break
        for wanted, (text, section, _) in reversed(chain.items()):
            most = self.repository.limits.document_size
            data = blob and rebuild(text, section, blob.data, Side.OLD, most)
            made = None if data is None else self.hashed(data)
            blob = self._made[wanted] = made if made and made.id.startswith(wanted) else None
        return blob

    def _recipe_for(self, identifier: str) -> _Recipe | None:
        alike = self._recipes.get(identifier[:_SHORTEST_ID], ())
        return next((r for r in alike if all(map(str.__eq__, r.ids.new, identifier))), None)

    @lazy
    def _recipes(self) -> dict[str, list[_Recipe]]:
        recipes = defaultdict(list)
        for document in self._documents():
            for section in document.sections:
                if (ids := index_line(document.text, section)) and section.new_mode != SUBMODULE:
                    recipes[ids.new[:_SHORTEST_ID]].append(_Recipe(document.text, section, ids))
        return recipes
