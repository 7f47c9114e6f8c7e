"""A document in the tree that it is for, which the user has named or an editor has guessed."""

from __future__ import annotations

from functools import partial
from operator import attrgetter

from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.repairs import fitting_shorter
from hunkwise.changes.apply.series import apply_document
from hunkwise.changes.apply.strip_level import existing_sample, strip_level, target_paths
from hunkwise.changes.apply.tool import Tool, tool_for
from hunkwise.changes.memo import Memo, Topic
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import Evidence, FilePair
from hunkwise.sources.files import SourceError, has_file
from hunkwise.syntax.blob_ids import index_line
from hunkwise.syntax.document import Document, Kind
from hunkwise.syntax.miscounts import shorter_reading
from hunkwise.syntax.model import Dialect, Section, Status


class InTree:
    """The part of an analysis that needs no changesets. It also settles how the text is read."""

    def __init__(self, document: Document, evidence: Evidence, memo: Memo) -> None:
        self.parsed, self.text = document, document.text
        self.evidence, self.memo = evidence, memo

    @lazy
    def document(self) -> Document:
        """The parsed document, with git's reading of a last hunk where the tree bears that out."""
        parsed = self.parsed
        known = self.memo[Topic.COUNTED]
        sections = (
            [s for s in parsed.sections if s.revision not in known] if self.evidence.tree else []
        )
        known.update({s.revision: True for s in sections if not s.hunks or not s.hunks[-1].fault})
        readings = (shorter_reading(self.text, section) for section in sections)
        shorter = {hunk.line: hunk for hunk in readings if hunk}
        if not shorter or not (tree := self.evidence.tree):
            return parsed
        applications = apply_document(parsed.with_shorter_hunks(shorter), tree)
        return parsed.with_shorter_hunks(fitting_shorter(parsed, shorter, applications))

    @lazy
    def applications(self) -> dict[int, Application]:
        """By each section's first line. Empty where there is no tree that the patch is for."""
        tree, found = self.evidence.tree, self.trial
        return {} if tree and found and tree.guessed and not self._is_right_tree(found) else found

    @lazy
    def trial(self) -> dict[int, Application]:
        """The applications, even where they suggest that the tree was guessed wrongly."""
        tree, document = self.evidence.tree, self.document
        if not tree or document.kind is Kind.SERIES:
            return {}
        if not tree.guessed:
            return apply_document(document, tree)
        is_release = Dialect.PACKAGE in map(attrgetter("dialect"), document.sections)
        has_wheels = any(
            isinstance(self.evidence.wheels_for(u), FilePair) for u in document.upgrades
        )
        if is_release or has_wheels or document.is_history or document.is_git_buffer:
            return {}
        # Most large diffs that people open are of other trees, and should cost nothing here.
        sample = existing_sample(document.sections)
        if len(sample) > 8 and not tree.position and not any(map(self.path_in_tree, sample)):
            return {}
        return apply_document(document, tree)

    @lazy
    def tool(self) -> Tool:
        return tool_for(self.document, self.evidence.tree)

    def path_in_tree(self, section: Section) -> str | None:
        """The section's file in the tree, under its new name or else its old one."""
        tree = self.evidence.tree
        paths = dict.fromkeys(filter(None, reversed(target_paths(section, self.strip))))
        return next((path for path in paths if tree and has_file(tree.files, path)), None)

    def old_blob(self, section: Section) -> bytes | None:
        """Find the file that a section was made from, by the id on its `index` line."""
        blobs, ids = self.evidence.merge_bases, index_line(self.text, section)
        try:
            blob = blobs.find(ids.old, None) if blobs and ids else None
        except SourceError:
            return None
        return blob.data if blob else None

    @lazy
    def strip(self) -> int:
        """How many leading folders the patch's names lose."""
        tree = self.evidence.tree
        if not tree:
            return 1
        stated = tree.series and tree.series.members[tree.position].strip
        if isinstance(stated, int):
            return stated
        root = tree.files.location.resolve()
        return strip_level(self.document.sections, root, partial(has_file, tree.files))

    def _is_right_tree(self, found: dict[int, Application]) -> bool:
        """Whether half of the files are there, and some of them have a hunk's lines."""
        existing = [
            found[section.start]
            for section in self.document.sections
            if section.status is not Status.ADDED and section.start in found
        ]
        if not existing:
            return not any(Outcome.FAILS in application.outcomes for application in found.values())
        if any(application.has_markers for application in existing):
            return True
        present = [application for application in existing if not application.missing]
        return 2 * len(present) >= len(existing) and any(
            placement.resembles
            for application in present
            if application.before is not None
            for placement in application.placements.values()
        )
