"""Code actions: fixes, edits to the patch, and applying a hunk to the tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.ide.locations import text_of
from hunkwise.rules.fixing import compatible_edits
from hunkwise.rules.model import Finding
from hunkwise.sources.files import SourceError
from hunkwise.syntax import rewriting
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import side_lines
from hunkwise.syntax.model import Hunk, Section, Side, Status, Style
from hunkwise.text import Edit, Span, Text, split_lines
from hunkwise.wording import clip, escape_unprintable

_MOST_FIXES = 50
_LARGEST_REWRITE = 20_000
"""In lines. Editors ask for actions whenever the cursor moves."""

Unsaved = Callable[[Path], str | None]
"""What the editor's buffer for a file holds, if that differs from the disk."""


class ActionKind(StrEnum):
    FIX = "quickfix"
    FIX_ALL = "source.fixAll.hunkwise"
    REWRITE = "refactor.rewrite"
    WORKSPACE = "refactor"


class Action(NamedTuple):
    title: str
    kind: ActionKind
    edits: list[Edit]
    finding: Finding | None = None
    preferred: bool = False
    file: Path | None = None
    file_text: Text | None = None
    """The file that the edits are for, where it is not the document; no text if it is new."""


def fixes(findings: list[Finding], span: Span) -> Iterator[Action]:
    """The fixes on offer in a span, each once. That of the finding under the cursor leads."""
    near: dict[int, Finding] = {}
    offered = (f for f in findings if f.fix and _share_a_line(f.scope or f.span, span))
    for finding in sorted(offered, key=lambda finding: not _share_a_line(finding.span, span)):
        near.setdefault(id(finding.fix), finding)
    for finding in list(near.values())[:_MOST_FIXES]:
        if (fix := finding.fix) and (edits := fix.edits()):
            title = fix.title if fix.safe else f"{fix.title} (unsafe)"
            yield Action(title, ActionKind.FIX, edits, finding, fix.safe)


def _share_a_line(one: Span, other: Span) -> bool:
    return one.line <= other.end_line and other.line <= one.end_line


def fix_all(findings: list[Finding]) -> Iterator[Action]:
    edits, number = compatible_edits(findings, unsafe=False)
    if edits:
        yield Action(f"Apply all safe fixes ({number:,})", ActionKind.FIX_ALL, edits)


def rewrites(document: Document, line: int) -> Iterator[Action]:
    text = document.text
    _, section, hunk, _ = document.locate(line)
    if not section:
        return
    offers: dict[str, list[Edit]] = {}
    small = section.end - section.start <= _LARGEST_REWRITE
    reversed_file = []
    if small and all(map(_is_editable, section.hunks)):
        reversed_file = rewriting.reverse_section(text, section)
    if small and hunk and _is_editable(hunk):
        offers["Split this hunk"] = rewriting.split_hunk(text, hunk, line)
        # A hunk that creates or deletes its file can only be reversed with the header.
        alone = section.status not in (Status.ADDED, Status.REMOVED)
        offers["Reverse this hunk"] = rewriting.reverse_hunk(text, hunk) if alone else reversed_file
    offers["Reverse this file's changes"] = reversed_file
    offers = {title: edits for title, edits in offers.items() if _stays_valid(text, section, edits)}
    if hunk and hunk.style is Style.UNIFIED:
        offers["Remove this hunk"] = rewriting.remove_hunk(text, section, hunk)
    offers["Remove this file from the diff"] = rewriting.remove_section(text, section)
    yield from (Action(title, ActionKind.REWRITE, edits) for title, edits in offers.items())


def _is_editable(hunk: Hunk) -> bool:
    return hunk.style is Style.UNIFIED and not hunk.fault and not hunk.strays


def _stays_valid(text: Text, section: Section, edits: list[Edit]) -> bool:
    start = section.start
    moved = [
        Edit(s._replace(line=s.line - start, end_line=s.end_line - start), new) for s, new in edits
    ]
    alone = Document(Text([*text.lines[start : section.end], ""]).edited(moved))
    hunks = tuple(hunk for found in alone.sections for hunk in found.hunks if _is_editable(hunk))
    enough = len(hunks) >= sum(map(_is_editable, section.hunks))
    return bool(edits) and enough and (not hunks or rewriting.is_strictly_valid(alone.text, hunks))


def workspace_edits(analysis: Analysis, line: int, unsaved: Unsaved) -> Iterator[Action]:
    """Apply the hunk at a line to its file, or revert it, whichever the file allows."""
    _, section, hunk, _ = analysis.document.locate(line)
    tree = analysis.evidence.tree
    if not tree or not section or not hunk or hunk.fault or not section.regular:
        return
    path = analysis.path_in_tree(section)
    try:
        if path:
            target = tree.files.ref(path).path
            buffer = unsaved(target)
            text = text_of(tree.files, path) if buffer is None else Text.of(buffer)
            yield from _in_file(analysis, section, hunk, path, text, target)
            return
        found = None if section.old_path else analysis.applications.get(section.start)
        if found and found.outcomes == {Outcome.APPLIES}:
            target = tree.files.ref(found.path).path
            for action in _in_file(analysis, section, hunk, found.path, Text.of(""), target):
                yield action._replace(file_text=None)
    except SourceError:
        return


def _in_file(
    analysis: Analysis, section: Section, hunk: Hunk, path: str, text: Text, target: Path
) -> Iterator[Action]:
    if hunk.style is Style.COMBINED:
        return
    file = File(path, split_lines(str(text)), anchored=bool(hunk.context) or not section.old_path)
    lines = file.as_in_file(analysis.text, section, hunk)
    for side, verb in ((Side.OLD, "Apply this hunk to"), (Side.NEW, "Revert this hunk in")):
        if (start := file.find(hunk, lines, side)) is not None:
            span = text.whole_lines(start, start + len(side_lines(lines, side)))
            edit = Edit(span, "".join(line.text for line in side_lines(lines, side.other)))
            title = f"{verb} {escape_unprintable(clip(path))}"
            yield Action(title, ActionKind.WORKSPACE, [edit], file=target, file_text=text)
            return
