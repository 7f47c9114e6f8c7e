"""Resolving a conflict: markers go into the file, and the patch is rewritten from the result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.conflicts import first_marker, has_stray_divider, with_markers
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.changes.diff import writer
from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.ide.locations import Unsaved
from hunkwise.ide.lossless import is_plain
from hunkwise.sources.evidence import Tree
from hunkwise.sources.files import SourceError
from hunkwise.syntax.model import Section, Side, Status, Style
from hunkwise.text import Edit, Text, from_bytes, split_lines, to_bytes
from hunkwise.wording import clip, escape_unprintable


class Original(NamedTuple):
    """A file just before it was given markers, and how many patches quilt had pushed then."""

    content: str
    pushed: int | None


class Step(NamedTuple):
    """One with no edits only explains why the next step cannot be taken."""

    title: str
    message: str
    file: Path
    file_text: Text = Text.of("")
    file_edits: tuple[Edit, ...] = ()
    patch_edits: tuple[Edit, ...] = ()
    original: Original | None = None
    """What to remember of the file once the step is taken."""
    line: int | None = None
    """Where in the file to go on."""


def steps(
    analysis: Analysis,
    line: int,
    unsaved: Unsaved,
    originals: Mapping[Path, Original],
) -> Iterator[Step]:
    """Offer what comes next for the section at a line. `originals` are this patch's."""
    section, tree = analysis.document.locate(line).section, analysis.evidence.tree
    if not tree or not section or section.status is not Status.MODIFIED or not section.regular:
        return
    if not section.hunks or any(h.fault or h.style is not Style.UNIFIED for h in section.hunks):
        return
    found = analysis.applications.get(section.start)
    if not found or found.missing or found.unchecked:
        return
    try:
        original = originals.get(tree.files.ref(found.path).path)
        is_forced = tree.series and tree.series.is_forced(tree.position)
        if original or is_forced or Outcome.FAILS in found.outcomes:
            yield from _Resolver(analysis, tree, section, found, unsaved).steps(original)
    except SourceError:
        return


class _Resolver:
    def __init__(
        self,
        analysis: Analysis,
        tree: Tree,
        section: Section,
        found: Application,
        unsaved: Unsaved,
    ) -> None:
        self._analysis, self._tree, self._section, self._found = analysis, tree, section, found
        self._file = tree.files.ref(found.path).path
        self._name = escape_unprintable(clip(found.path))
        self._stored = from_bytes(tree.files.read(found.path))
        buffer = unsaved(self._file)
        self._content = self._stored if buffer is None else buffer
        self._lines = split_lines(self._content)
        self._pushed = tree.series.pushed if tree.series else None
        self._is_pushed = tree.position < (self._pushed or 0)

    def steps(self, original: Original | None) -> Iterator[Step]:
        before = self._before(original)
        if obstacle := self._obstacle(before):
            yield self._declined(obstacle)
            return
        is_touched = before not in (None, self._content)
        if before is not None and is_touched:
            yield self._rewrite(before)
        is_resolved = is_touched and original
        if self._found.file and Outcome.FAILS in self._found.outcomes and not is_resolved:
            yield from self._mark(self._found.file)

    def _before(self, original: Original | None) -> str | None:
        """Recall the file as it was before the patch."""
        if self._is_pushed and self._tree.series:
            backup = self._tree.series.backup(self._tree.position, self._found.path)
            return None if backup is None else from_bytes(backup)
        is_current = original and (original.pushed or 0) == (self._pushed or 0)
        return original.content if original and is_current else None

    def _obstacle(self, before: str | None) -> str | None:
        name, path, series = self._name, self._found.path, self._tree.series
        text, applications = self._analysis.text, self._analysis.applications
        if sum(found.path == path for found in applications.values()) > 1:
            return f"this patch changes {name} more than once"
        later = range(self._tree.position + 1, self._pushed or 0)
        if series and (above := [at for at in later if series.backup(at, path) is not None]):
            return f"first pop {escape_unprintable(series.members[above[0]].path.name)}"
        if (marker := first_marker(self._lines)) is not None:
            if before is None:
                return f"{name} as it was before this patch is not known; undo its markers first"
            return f"first remove the markers from {name}, at line {marker + 1:,}"
        if self._found.after_patch and before is None:
            return f"first push {escape_unprintable(self._found.after_patch)}, which changes {name}"
        if before is not None and has_stray_divider(self._lines, split_lines(before), text):
            return f"first remove the ======= that is left in {name}"
        contents = (self._stored, self._content, before or "", str(text))
        if not all(map(is_plain, contents)):
            return f"{name} or the patch has CRs, or other bytes that an editor may not keep"
        ends_bare = "\\" in text.marks[self._section.start : self._section.end]
        if ends_bare or any(content[-1:] not in "\n" for content in contents[:3]):
            return f"{name} lacks a final newline, which an editor may add"
        return None

    def _declined(self, why: str) -> Step:
        message = f"Cannot resolve this yet: {why}"
        return Step(message, message, self._file)

    def _mark(self, rules: File) -> Iterator[Step]:
        file = rules.afresh(self._lines)
        lines = with_markers(self._analysis.text, self._section, file, self._tree.source)
        if (line := first_marker(lines)) is None:
            return
        yield self._changing_file(
            lines,
            f"Apply to {self._name} with conflict markers",
            f"Applied the patch to {self._name}, with conflict markers from line {line + 1:,}. "
            'Resolve them, then choose "Rewrite the hunks" in the patch.',
        )._replace(original=Original(self._content, self._pushed), line=line)

    def _rewrite(self, before: str) -> Step:
        sides = (before, self._content)[:: 1 if self._tree.source is Side.OLD else -1]
        span = self._analysis.text.whole_lines(
            self._section.header_end, self._section.hunks[-1].end
        )
        edit = Edit(span, "".join(writer.hunks(*map(to_bytes, sides))))
        title = f"Rewrite the hunks from the resolved {self._name}"
        done = f"Rewrote the hunks for {self._name}"
        if not self._is_pushed:
            message = f"{done}, and put that file back as it was before the patch. Save both."
            step = self._changing_file(split_lines(before), title, message)
            return step._replace(patch_edits=(edit,))
        message = f"{done}. quilt has the patch pushed, so that file stays as it is. Save both."
        if self._tree.series and self._tree.series.is_forced(self._tree.position):
            message += " The push was forced, so then run: quilt pop -f && quilt push -a"
        return Step(title, message, self._file, patch_edits=(edit,))

    def _changing_file(self, lines: list[str], title: str, message: str) -> Step:
        text = Text.of(self._content)
        edits = (
            Edit(text.whole_lines(start, end), "".join(lines[new_start:new_end]))
            for start, end, new_start, new_end in changed_blocks(self._lines, lines)
        )
        return Step(title, message, self._file, text, tuple(edits))
