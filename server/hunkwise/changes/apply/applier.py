"""Applies one patch to an overlay, section by section, by the rules of its tool."""

from __future__ import annotations

from hunkwise.changes.apply import objections
from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.binary import apply_binary
from hunkwise.changes.apply.conflicts import first_marker
from hunkwise.changes.apply.overlay import ABSENT, Entry, Overlay
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.changes.apply.strip_level import (
    other_level,
    strip_level,
    target_paths,
    with_single_slashes,
)
from hunkwise.changes.apply.targets import (
    Targets,
    already_exists,
    choose_paths,
    kind_of,
    unfit_link,
)
from hunkwise.changes.apply.tool import Tool
from hunkwise.lazy import lazy
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import PathKind
from hunkwise.syntax.document import Document
from hunkwise.syntax.hunks import status_from_ranges
from hunkwise.syntax.lines import hunk_lines
from hunkwise.syntax.model import Dialect, Section, Side, Status, Style
from hunkwise.wording import count, escape_unprintable


class Applier:
    """With `source` NEW, the patch is undone instead. What does not fit is skipped."""

    def __init__(
        self, document: Document, overlay: Overlay, tool: Tool, source: Side, strip: int | None
    ) -> None:
        self._document = document
        self._overlay = overlay
        self._tool = tool
        self._source = source
        self._is_guessed = strip is None
        root = overlay.files.location.resolve()
        self._level = (
            strip_level(document.sections, root, overlay.exists) if strip is None else strip
        )
        self._has_context = any(hunk.context for s in document.sections for hunk in s.hunks)
        self._originals: dict[str, Entry] = {}
        """Files as the current commit found them, which is where a move starts."""

    def run(self) -> dict[int, Application]:
        """Give each section's result by its first line. Merges and nameless hunks have none."""
        step = 1 if self._source is Side.OLD else -1
        results = {}
        for changeset in self._document.changesets[:: -step if self._document.is_history else step]:
            self._originals = {}
            named = [(s, *self._paths(s)) for s in changeset.sections[::step] if _is_for_tree(s)]
            leaving = {old for s, old, new in named if old and old != new and not _copies(s, new)}
            targets = Targets(self._overlay, self._tool, leaving)
            for section, old, new in named:
                try:
                    found = self._apply(section, old, new, targets)
                except SourceError as error:
                    found = Application(old or new or "", {}, unchecked=str(error))
                if self._tool.is_git and (why := objections.to_spelling(section, old, new)):
                    whole = found.whole if found.outcomes else Outcome.APPLIES
                    found = found._replace(objection=why, whole=whole)
                results[section.start] = self._with_level_advice(section, found)
        return results

    def _with_level_advice(self, section: Section, found: Application) -> Application:
        """Name the `-p` that a series would have to give, for a file that is missing without."""
        if self._is_guessed or not found.missing:
            return found
        if not (other := other_level(section, self._level, self._overlay.exists)):
            return found
        level, path = other
        cause = found.conflict or f"{escape_unprintable(found.path)} is not in the tree"
        advice = f"if it is for {escape_unprintable(path)}, give it -p{level} in the series"
        return found._replace(conflict=f"{cause}; {advice}")

    @lazy
    def _is_without_context(self) -> bool:
        """Whether this is surely from `diff -U0`, and not the rewriting of whole files."""
        hunks = (hunk for section in self._document.sections for hunk in section.hunks)
        return not self._has_context and any(max(h.old_start, h.new_start) > 1 for h in hunks)

    def _paths(self, section: Section) -> tuple[str | None, str | None]:
        if self._tool is Tool.PATCH:
            section = with_single_slashes(section)
        old, new = choose_paths(section, self._level, self._overlay.exists)
        if self._source is Side.OLD:
            return old, new
        return new, None if section.status is Status.COPIED else old

    def _apply(
        self, section: Section, old: str | None, new: str | None, targets: Targets
    ) -> Application:
        path = old or new or ""
        if unfit := targets.unfit_name(section, old, new):
            return Application(path or section.path or "", {}, conflict=unfit, missing=True)
        self._overlay.require_one_spelling([*filter(None, (old, new))])
        if self._tool and _has_lines_of_absent_side(section):
            return Application(path, {}, whole=Outcome.FAILS)
        moves = bool(old and new and old != new)
        entry = (moves and self._originals.get(path)) or self._overlay.entry(path)
        if not old and (
            path in targets.leaving or entry.kind is PathKind.FOLDER or self._is_written(path)
        ):
            entry = ABSENT
        kind = self._kind(section, entry)
        if kind is PathKind.LINK and self._tool.is_git and (unfit := unfit_link(old, new)):
            return Application(path, {}, conflict=unfit, missing=True)
        if kind is PathKind.FOLDER and (entry.kind is kind or not old):
            return Application(path, {}, whole=Outcome.APPLIES, unchecked="it is a submodule")
        if not old and new and (obstacle := self._obstacle(new, targets)):
            return Application(path, {}, conflict=obstacle, after_patch=entry.patch)
        if entry.kind is PathKind.ABSENT and old and not self._may_create(section):
            return Application(path, {}, missing=True, after_patch=entry.patch)
        if entry.kind not in (PathKind.ABSENT, kind):
            unfit = f"{escape_unprintable(path)} is {entry.kind}, but the patch is for {kind}"
            return Application(path, {}, conflict=unfit, missing=True)
        if (marker := first_marker(entry.lines)) is not None and old:
            unfit = f"{escape_unprintable(path)} has conflict markers at line {marker + 1:,}"
            return Application(path, {}, conflict=f"{unfit}; resolve them first", has_markers=True)

        found, after = self._place(section, path, entry)
        if new and kind is PathKind.LINK and not after and Outcome.FAILS not in found.outcomes:
            found = found._replace(objection="A symbolic link needs a target, and this has none")
        if old != new and not found.unchecked:
            found = found._replace(whole=found.whole or Outcome.APPLIES)
        if moves and new:
            found = found._replace(conflict=found.conflict or self._obstacle(new, targets))
        elif not new and Outcome.FAILS not in found.outcomes:
            found = found._replace(conflict=self._leftover(section, path, after))
        if Outcome.FAILS in found.outcomes:
            found, entry = self._after_failure(section, found, entry)
        if not found.conflict:
            is_same = old == new and after == entry.lines
            patch = entry.patch if is_same else self._overlay.patch
            self._record(
                section, old, new, entry, entry._replace(kind=kind, lines=after, patch=patch)
            )
        return found

    def _kind(self, section: Section, entry: Entry) -> PathKind:
        """Tell what a section takes its file for. git states no mode for one that only moves."""
        only_moves = section.status.has_source and not (
            section.hunks or section.binary or section.old_mode or section.new_mode
        )
        if only_moves and self._tool.is_git and entry.kind in (PathKind.LINK, PathKind.FOLDER):
            return entry.kind
        return kind_of(self._document.text, section, self._source)

    def _is_written(self, path: str) -> bool:
        """Tell whether git has a file for this path from an earlier section of the commit."""
        is_git_applying = self._tool.is_git and self._source is Side.OLD
        return is_git_applying and path in self._originals and self._overlay.exists(path)

    def _obstacle(self, path: str, targets: Targets) -> str | None:
        """Say why no file can be put at a path. git writes over what only this commit put there."""
        if not self._is_written(path):
            return targets.obstacle(path)
        was_there = self._originals[path].kind in (PathKind.FILE, PathKind.LINK)
        return already_exists(path) if was_there else None

    def _may_create(self, section: Section) -> bool:
        """Tell whether hunks with no old lines make a file, though the header does not say so."""
        one_sided = Status.ADDED if self._source is Side.OLD else Status.REMOVED
        is_strict = section.dialect is Dialect.GIT and self._tool.is_git
        return not is_strict and status_from_ranges(section.hunks) is one_sided

    def _file(self, path: str, lines: list[str], section: Section) -> File:
        is_whole = section.status in (Status.ADDED, Status.REMOVED)
        converted = False
        if self._tool.is_git and lines and lines[0].endswith("\r\n") and section.hunks:
            converted = objections.git_converts(self._document, section, self._overlay.files, path)
        anchored = self._has_context or is_whole
        name = escape_unprintable(path)
        return File(name, lines, tool=self._tool, anchored=anchored, converted=converted)

    def _place(self, section: Section, path: str, entry: Entry) -> tuple[Application, list[str]]:
        document, source = self._document, self._source
        file = self._file(path, entry.lines, section)
        is_present = entry.kind is not PathKind.ABSENT
        found = Application(path, {}, file, is_present, after_patch=entry.patch)
        if section.binary:
            return apply_binary(document.text, section, found, source, self._overlay.files.limits)
        placements = {h.line: file.place(document.text, section, h, source) for h in section.hunks}
        names = target_paths(section, self._level)
        options = objections.options_needed(document.text, section, file, placements)
        objection = objections.objection(document, section, file, path, names)
        if options and not self._is_without_context:
            objection = (
                f"git takes a hunk with no context for all of {file.name}, and so refuses this; "
                "give it context, or apply it with --unidiff-zero"
            )
        if self._is_guessed and self._level != 1 and (self._level or "/" in path):
            options = (f"-p{self._level}", *options)
        if file.is_inexact and all(at.outcome is not Outcome.FAILS for at in placements.values()):
            # An editor may only show it so. If the saved patch has it, the tool refuses.
            why = f"the patch has U+FFFD where {file.name} has bytes that are not UTF-8"
            found = found._replace(unchecked=why)
        return found._replace(
            placements=placements,
            objection=objection,
            options=options if self._tool else (),
        ), file.patched()

    def _leftover(self, section: Section, path: str, after: list[str]) -> str | None:
        """Object to deleting a file that has more lines. Undoing a copy leaves its source's."""
        source = target_paths(section, self._level)[0] if section.status is Status.COPIED else None
        if not after or (source and (section.hunks or self._overlay.entry(source).lines == after)):
            return None
        return (
            f"This deletes {escape_unprintable(path)}, which has {count(len(after), 'line')} more"
        )

    def _record(
        self, section: Section, old: str | None, new: str | None, before: Entry, after: Entry
    ) -> None:
        if new:
            self._originals.setdefault(new, before if old == new else self._overlay.entry(new))
            self._overlay.changes[new] = after
        if old and old != new and not _copies(section, new):
            was_replaced = old in self._originals and section.status is not Status.REMOVED
            self._originals.setdefault(old, before)
            if not was_replaced:
                self._overlay.changes[old] = ABSENT

    def _after_failure(
        self, section: Section, found: Application, entry: Entry
    ) -> tuple[Application, Entry]:
        """Note what failed hunks would have added. One that needs such lines cannot be judged."""
        failed = {line for line, at in found.placements.items() if at.outcome is Outcome.FAILS}
        text, source = self._document.text, self._source
        lines = [line for h in section.hunks if h.line in failed for line in hunk_lines(text, h)]
        if any(line.text in entry.owed for line in lines if line.index_in(source) is not None):
            why = f"it builds on {entry.debtor or 'a patch'}, which does not apply"
            found = Application(
                found.path, {}, unchecked=why, blocked=True, after_patch=entry.debtor
            )
        added = (line.text for line in lines if line.index_in(source) is None and line.text.strip())
        return found, entry._replace(owed=entry.owed.union(added), debtor=self._overlay.patch)


def _has_lines_of_absent_side(section: Section) -> bool:
    """Spot a header that its hunks contradict, which is reported as that."""
    return any(
        (section.status is Status.ADDED and hunk.old_length)
        or (section.status is Status.REMOVED and hunk.new_length)
        for hunk in section.hunks
        if not hunk.fault
    )


def _copies(section: Section, new: str | None) -> bool:
    return section.status is Status.COPIED and bool(new)


def _is_for_tree(section: Section) -> bool:
    """Leave out merges, nameless hunks, and such as svn's section for a folder's properties."""
    is_plain = section.status is Status.MODIFIED and section.old_mode == section.new_mode
    is_idle = is_plain and not section.hunks and not section.binary
    is_note = section.binary and section.dialect is not Dialect.GIT
    is_merge = any(hunk.style is Style.COMBINED for hunk in section.hunks)
    return bool(section.path) and not (is_idle or is_note or is_merge)
