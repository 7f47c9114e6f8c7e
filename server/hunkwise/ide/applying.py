"""Applying a hunk or a file's changes to the tree, or reverting them, as edits in the editor."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.overlay import Overlay
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.changes.apply.presence import presences
from hunkwise.changes.apply.targets import Targets, choose_paths
from hunkwise.ide.locations import Unsaved
from hunkwise.ide.lossless import BOM, fragile_part, loss_in_edit
from hunkwise.sources.evidence import Tree
from hunkwise.sources.files import SourceError
from hunkwise.sources.folder import PathKind
from hunkwise.sources.windows_paths import IS_WINDOWS
from hunkwise.syntax.model import Hunk, Section, Side, Status
from hunkwise.text import split_lines
from hunkwise.wording import clip, count, escape_unprintable

_EXECUTABLE = {"100644": False, "100755": True}


class Change(NamedTuple):
    """What becomes of one file. It has no `old` if it is created, and no `new` if deleted."""

    title: str
    message: str
    old: Path | None = None
    new: Path | None = None
    before: str = ""
    after: str = ""
    """As a buffer has them, with no byte order mark."""
    executable: bool | None = None

    @classmethod
    def declined(cls, why: str) -> Change:
        """Make one that changes nothing, and only says why."""
        message = f"Cannot apply or revert this here: {why}"
        return cls(message, message)


def changes(analysis: Analysis, line: int, unsaved: Unsaved) -> Iterator[Change]:
    """Offer to apply or revert what is at a line, whichever its file allows.

    That is one hunk; or all of the section, on its header and where it makes, deletes or moves a
    file.
    """
    _, section, hunk, _ = analysis.document.locate(line)
    tree = analysis.evidence.tree
    if not tree or not section or not section.path or not section.regular:
        return
    try:
        if change := _Offer(analysis, tree, section, unsaved).at(hunk):
            yield change
    except SourceError:
        return


def _name(path: str) -> str:
    return escape_unprintable(clip(path))


class _Offer:
    def __init__(self, analysis: Analysis, tree: Tree, section: Section, unsaved: Unsaved) -> None:
        self._analysis, self._tree, self._unsaved = analysis, tree, unsaved
        self._text, self._section = analysis.text, section
        self._overlay = Overlay(tree.files)
        self._targets = Targets(self._overlay, analysis.tool, set())
        self._old, self._new = choose_paths(section, analysis.strip, self._overlay.exists)
        self._tried = analysis.trial.get(section.start)
        self._files: dict[str | None, File] = {}

    def at(self, hunk: Hunk | None) -> Change | None:
        section, old, new = self._section, self._old, self._new
        if self._targets.unfit_name(section, old, new):
            return None
        usable = tuple(h for h in section.hunks if section._replace(hunks=(h,)).sound)
        is_whole = usable == section.hunks and not any(h.strays for h in usable)
        if old != new and is_whole and (change := self._change_of_name()):
            return change
        path = next((path for path in (new, old) if self._is_file(path)), None)
        if not path or not (old and new) or (section.status is Status.COPIED and path == old):
            return None
        if hunk:
            return self._hunk(path, hunk, usable)
        return self._in_place(path) if is_whole and old == new else None

    def _is_file(self, path: str | None) -> bool:
        return bool(path and self._overlay.kind(path) is PathKind.FILE)

    def _file(self, path: str | None) -> File:
        """Read a file as the editor has it, under the tool's rules."""
        if path not in self._files:
            lines = self._overlay.entry(path).lines if path else []
            if path and (buffer := self._unsaved(self._place(path))) is not None:
                has_mark = bool(lines) and lines[0].startswith(BOM)
                lines = split_lines(BOM * has_mark + buffer.removeprefix(BOM))
            anchored = any(hunk.context for hunk in self._section.hunks) or not path
            rules = (self._tried and self._tried.file) or File("", [], anchored=anchored)
            self._files[path] = rules.afresh(lines)
        return self._files[path]

    def _place(self, path: str) -> Path:
        return self._tree.files.ref(path).path

    def _patched(self, path: str | None, side: Side) -> list[str] | None:
        """Swap every hunk's lines of one side for the other's, if all are there."""
        file = self._file(path).afresh(self._file(path).lines)
        placed = (file.place(self._text, self._section, h, side) for h in self._section.hunks)
        return file.patched() if all(at.outcome is Outcome.APPLIES for at in placed) else None

    def _hunk(self, path: str, hunk: Hunk, usable: tuple[Hunk, ...]) -> Change | None:
        file = self._file(path)
        around = presences(self._text, self._section._replace(hunks=usable), file)
        if not (found := next((found for found in around if found.hunk == hunk), None)):
            return None
        verb, done, to = self._verbs(found.side)
        return self._change(
            f"{verb} this hunk {to} {_name(path)}",
            f"{done} the hunk {to} {_name(path)}, at line {found.start + 1:,}",
            (path, path),
            found.swapped_in(file.lines),
        )

    def _in_place(self, path: str) -> Change | None:
        section = self._section
        sides = {found.side for found in presences(self._text, section, self._file(path))}
        if not (section.hunks or IS_WINDOWS) and self._executable(Side.OLD) is not None:
            is_executable = self._tree.files.is_executable(path)
            sides = {Side.NEW if is_executable == self._executable(Side.OLD) else Side.OLD}
        if len(sides) != 1 or (lines := self._patched(path, side := sides.pop())) is None:
            return None
        verb, done, to = self._verbs(side)
        what = count(len(section.hunks), "hunk") if section.hunks else "the change of mode"
        return self._change(
            f"{verb} this file's changes {to} {_name(path)}",
            f"{done} {what} {to} {_name(path)}",
            (path, path),
            lines,
            self._executable(side),
        )

    def _change_of_name(self) -> Change | None:
        """Create, delete, rename or copy the file, or undo that."""
        if not self._tried and not self._analysis.document.is_history:
            return None  # Nothing says that the patch is for this tree.
        old, new = self._old, self._new
        is_done = self._overlay.exists(new) if new else not self._overlay.exists(old or "")
        side = Side.NEW if is_done else Side.OLD
        source, target = (new, old) if is_done else (old, new)
        is_copy = self._section.status is Status.COPIED
        if source and not self._is_file(source):
            return None
        lines = self._patched(source, side)
        if is_copy and is_done:
            is_mere_copy = self._is_file(old) and lines == self._overlay.entry(old or "").lines
            lines, target = [] if is_mere_copy else None, None
        if source and not target:
            # An editor's own undo of a new file may leave it there, empty.
            is_left_empty = is_done and not self._file(source).lines
            return self._deletion(source, side) if lines == [] or is_left_empty else None
        if lines is None or not target:
            return None
        if obstacle := self._targets.obstacle(target):
            return Change.declined(obstacle[0].lower() + obstacle[1:])
        executable, name = self._executable(side), _name(target)
        if source and is_copy:
            if executable is None and self._tree.files.is_executable(source):
                executable = True
            words = f"copy {_name(source)} to {name}", f"Copied {_name(source)} to {name}"
        elif source:
            words = f"rename {_name(source)} to {name}", f"Renamed {_name(source)} to {name}"
        else:
            words = f"create {name}", f"Created {name}"
        paths = None if is_copy else source, target
        title = f"{self._verbs(side)[0]}: {words[0]}"
        return self._undoable(self._change(title, words[1], paths, lines, executable), side)

    def _deletion(self, path: str, side: Side) -> Change:
        name, lines = _name(path), self._file(path).lines
        if self._overlay.entry(path).lines not in ([], lines, self._patched(None, side.other)):
            return Change.declined(f"{name} has unsaved changes")
        if loss := loss_in_edit("", "".join(lines)):
            return Change.declined(f"{name} has {loss}, so an editor could not bring it back")
        title = f"{self._verbs(side)[0]}: delete {name}"
        return self._undoable(self._change(title, f"Deleted {name}", (path, None), []), side)

    def _change(
        self,
        title: str,
        done: str,
        paths: tuple[str | None, str | None],
        lines: list[str],
        executable: bool | None = None,
    ) -> Change:
        source, target = paths
        before, after = "".join(self._file(source).lines), "".join(lines)
        if before != after:
            stored = "".join(self._overlay.entry(source).lines) if source else ""
            if loss := fragile_part(stored) or loss_in_edit(before, after):
                name = _name(source or target or "")
                return Change.declined(f"an editor may not keep {loss} in {name}")
        if executable is not None:
            done += f", and made it {'executable' if executable else 'not executable'}"
        old, new = (self._place(path) if path else None for path in paths)
        contents = before.removeprefix(BOM), after.removeprefix(BOM)
        return Change(title, f"{done}.", old, new, *contents, executable)

    def _undoable(self, change: Change, side: Side) -> Change:
        if change.old == change.new:
            return change
        way_back = f"{self._verbs(side.other)[0]} undoes it."
        return change._replace(message=f"{change.message} {way_back}")

    def _verbs(self, side: Side) -> tuple[str, str, str]:
        """Give the words for replacing this side."""
        is_forwards = side is self._tree.source
        return ("Apply", "Applied", "to") if is_forwards else ("Revert", "Reverted", "in")

    def _executable(self, side: Side) -> bool | None:
        """Tell what the file's mode becomes once this side is replaced, if it changes."""
        modes = self._section.old_mode, self._section.new_mode
        was, becomes = (_EXECUTABLE.get(mode or "") for mode in modes)
        was, becomes = (was, becomes) if side is Side.OLD else (becomes, was)
        return becomes if bool(was) != bool(becomes) else None
