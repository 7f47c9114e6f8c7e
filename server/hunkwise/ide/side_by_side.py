"""The two sides of a changed file, for an editor's own diff view."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.ide.blob_files import blob_file
from hunkwise.ide.locations import Unsaved, View, file_in
from hunkwise.sources.files import SourceError, has_file
from hunkwise.syntax.lines import hunk_lines, side_lines
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Text, from_bytes, split_lines
from hunkwise.wording import count


class Sides(NamedTuple):
    old: Path | View
    new: Path | View
    whole: bool
    """False when they were rebuilt from the hunks, with the lines between left out."""


def sides(
    analysis: Analysis, changes: Changes, change: FileChange, unsaved: Unsaved
) -> Sides | None:
    """None for a file of which only RECORD tells."""
    name = change.path or "unnamed"
    if changes.wheels:
        old, new = (
            file_in(files, path) if path and has_file(files, path) else _view(side, name, "")
            for side in Side
            for files, path in [(changes.wheels.side(side), change.side_path(side))]
        )
        return Sides(old, new, True)
    if found := _from_blobs(changes, change, unsaved):
        return found
    if not change.section:
        return None
    whole = _from_tree(analysis, change.section)
    texts = whole or {side: _from_hunks(analysis.text, change.section, side) for side in Side}
    old, new = (_view(side, name, texts[side]) for side in Side)
    return Sides(old, new, bool(whole) or change.status in (Status.ADDED, Status.REMOVED))


def _view(side: Side, name: str, content: str) -> View:
    return View(f"{side}/{name}", content, lambda: content)


def _from_blobs(changes: Changes, change: FileChange, unsaved: Unsaved) -> Sides | None:
    blobs = changes.git.sides(change) if changes.git else None
    if not blobs or not all(blobs):
        return None
    old, new = (
        blob_file(changes, path, blob, unsaved).target if path and blob else None
        for path, blob in zip(map(change.side_path, Side), blobs, strict=True)
    )
    name = change.path or "unnamed"
    return Sides(old or _view(Side.OLD, name, ""), new or _view(Side.NEW, name, ""), True)


def _from_tree(analysis: Analysis, section: Section) -> dict[Side, str] | None:
    """Whichever side the tree has, the hunks give the other."""
    tree, path = analysis.evidence.tree, analysis.path_in_tree(section)
    if not tree or not path or not section.sound or not section.regular:
        return None
    try:
        content = from_bytes(tree.files.read(path))
    except SourceError:
        return None
    for side in Side:
        file = File(path, split_lines(content))
        placements = [file.place(analysis.text, section, hunk, side) for hunk in section.hunks]
        if all(placement.outcome is Outcome.APPLIES for placement in placements):
            return {side: content, side.other: "".join(file.patched())}
    return None


def _from_hunks(text: Text, section: Section, side: Side) -> str:
    pieces, end = [], 0
    for hunk in section.hunks:
        if (gap := hunk.first(Side.OLD) - end) > 0:
            pieces.append(f"⋯ {count(gap, 'line')} not in the diff\n")
        pieces += [line.text for line in side_lines(hunk_lines(text, hunk), side)]
        end = hunk.first(Side.OLD) + hunk.old_length
    return "".join(pieces)
