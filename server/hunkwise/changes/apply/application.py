"""Whether a patch applies to a tree, after the patches that come before it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from hunkwise.changes.apply.placement import File, Outcome, Placement
from hunkwise.changes.apply.strip_level import strip_level, target_paths
from hunkwise.sources.evidence import Tree
from hunkwise.sources.files import Files, SourceError, has_file, read_if_present
from hunkwise.syntax.document import Document
from hunkwise.syntax.hunks import status_from_ranges
from hunkwise.syntax.lines import hunk_lines
from hunkwise.syntax.model import Section, Side, Status, Style
from hunkwise.text import Text, from_bytes, split_lines
from hunkwise.wording import count, escape_unprintable

_Overlay = dict[str, list[str] | None]
"""The lines of the files that patches have changed; None for one that they deleted."""


class Application(NamedTuple):
    """What became of one section."""

    path: str
    """Within the tree."""
    placements: dict[int, Placement]
    """By each hunk's line."""
    before: list[str] | None = None
    """The file that the hunks were placed in, unless there is none."""
    conflict: str | None = None
    """Why the file as a whole is unfit, though it is there."""
    missing: bool = False
    unchecked: str | None = None

    @property
    def outcomes(self) -> set[Outcome]:
        failed = {Outcome.FAILS} if self.conflict or self.missing else set()
        return failed | {placement.outcome for placement in self.placements.values()}


def apply_document(document: Document, tree: Tree) -> dict[int, Application]:
    """By each section's first line. Binary files, links and merges are left out."""
    results = _after(tree.earlier, document, tree.files)
    if _unsettled(results) and tree.named_before:
        chained = _after(tree.named_before, document, tree.files)
        results = min(results, chained, key=lambda found: len(_unsettled(found)))
    if failed := _unsettled(results):
        # Later patches may have changed the same lines again. Undo them to see if this one is in.
        undone = _after(reversed(tree.later), document, tree.files, Side.NEW)
        for start in failed & undone.keys():
            if undone[start].outcomes == {Outcome.APPLIES}:
                placements = dict.fromkeys(undone[start].placements, Placement(Outcome.APPLIED, 0))
                results[start] = Application(undone[start].path, placements)
    return results


def _after(
    others: Iterable[Document], document: Document, files: Files, source: Side = Side.OLD
) -> dict[int, Application]:
    state = _State(files, source)
    names = _names_in(document.sections)
    related = []
    for other in reversed(list(others)):  # Backwards, to follow a file through its renames.
        sections = [s for s in other.sections if not names.isdisjoint(_names_in([s]))]
        names |= _names_in(sections)
        related += [(other, {section.start for section in sections})] if sections else []
    for other, starts in reversed(related):
        state.apply(other, starts)
    return state.apply(document)


def _names_in(sections: Iterable[Section]) -> set[str]:
    """Without folders, since patches of one series may differ in strip level."""
    return {p.rpartition("/")[2] for s in sections for p in (s.old_path, s.new_path) if p}


def _is_idle(section: Section) -> bool:
    """Such as svn's section for a folder whose properties change."""
    is_plain = section.status is Status.MODIFIED and section.old_mode == section.new_mode
    return is_plain and not section.hunks


def _unsettled(results: dict[int, Application]) -> set[int]:
    """The sections that neither apply nor are applied as a whole."""
    return {
        start
        for start, found in results.items()
        if found.unchecked or Outcome.FAILS in found.outcomes or len(found.outcomes) > 1
    }


class _State:
    """The tree with patches laid over it. With `source` NEW, they are undone instead."""

    def __init__(self, files: Files, source: Side) -> None:
        self._files = files
        self._source = source
        self._overlay: _Overlay = {}
        self._owed: dict[str, set[str]] = {}
        """For each file, the lines that earlier hunks would have added had they applied."""

    def apply(self, document: Document, only: set[int] | None = None) -> dict[int, Application]:
        level = strip_level(document.sections, self._exists)
        # Without context anywhere, this is `diff -U0`, whose hunks are tied to neither end.
        anchored = any(hunk.context for section in document.sections for hunk in section.hunks)
        step = 1 if self._source is Side.OLD else -1
        results = {}
        for changeset in document.changesets[:: -step if document.is_history else step]:
            replaced: _Overlay = {}
            for section in changeset.sections[::step]:
                if only is not None and section.start not in only:
                    continue
                old, new = self._paths(section, level)
                merge = any(hunk.style is Style.COMBINED for hunk in section.hunks)
                if not (old or new) or not section.regular or merge or _is_idle(section):
                    continue
                try:
                    found = self._apply(document.text, section, old, new, anchored, replaced)
                except SourceError as error:
                    found = Application(old or new or "", {}, unchecked=str(error))
                results[section.start] = found
        return results

    def _paths(self, section: Section, level: int | None) -> tuple[str | None, str | None]:
        old, new = target_paths(section, level)
        if section.status is Status.MODIFIED and old != new:
            old = new = next(filter(self._exists, filter(None, (new, old))), new)
        if self._source is Side.OLD:
            return old, new
        return new, new if section.status is Status.COPIED else old

    def _exists(self, path: str) -> bool:
        if path in self._overlay:
            return self._overlay[path] is not None
        return has_file(self._files, path)

    def _read(self, path: str) -> list[str] | None:
        if path in self._overlay:
            return self._overlay[path]
        data = read_if_present(self._files, path)
        return None if data is None else split_lines(from_bytes(data))

    def _apply(
        self,
        text: Text,
        section: Section,
        old: str | None,
        new: str | None,
        anchored: bool,
        replaced: _Overlay,
    ) -> Application:
        """`replaced` keeps files as this commit found them, which is where a rename starts."""
        path = old or new or ""
        moves = bool(old and new and old != new)
        before = replaced[path] if moves and path in replaced else self._read(path)
        if moves and new and before is None and self._exists(new):
            path, before, moves = new, self._read(new), False

        creates = not old or status_from_ranges(section.hunks) is Status.ADDED
        if before is None and not creates:
            gone = {} if new else {h.line: Placement(Outcome.APPLIED, 0) for h in section.hunks}
            return Application(path, gone, missing=bool(new))

        file = File(escape_unprintable(path), before or [], anchored=anchored or not old or not new)
        placements = {h.line: file.place(text, section, h, self._source) for h in section.hunks}
        found = Application(path, placements, before)
        after = file.patched()
        if Outcome.FAILS in found.outcomes:
            found = self._after_failure(text, section, found)
        elif not new and after:
            left = count(len(after), "line")
            return found._replace(
                conflict=f"This deletes {escape_unprintable(path)}, which has {left} more"
            )
        elif not old and before and not section.hunks:
            return found._replace(
                conflict=f"This creates {escape_unprintable(path)}, which already exists"
            )

        if new:
            replaced.setdefault(new, self._read(new) if moves else before)
            self._overlay[new] = after
        if (not new or (moves and section.status is not Status.COPIED)) and path not in replaced:
            replaced[path], self._overlay[path] = before, None
        return found

    def _after_failure(self, text: Text, section: Section, found: Application) -> Application:
        """A hunk that builds on an earlier failure cannot be judged."""
        failed = [h for h in section.hunks if found.placements[h.line].outcome is Outcome.FAILS]
        lines = [line for hunk in failed for line in hunk_lines(text, hunk)]
        owed = self._owed.setdefault(found.path, set())
        needed = {line.text for line in lines if line.index_in(self._source) is not None}
        if not owed.isdisjoint(needed):
            found = Application(
                found.path, {}, unchecked="it builds on a patch that does not apply"
            )
        owed.update(
            line.text for line in lines if line.index_in(self._source) is None and line.text.strip()
        )
        return found
