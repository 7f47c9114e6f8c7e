"""The two sides of a changed file, for an editor's own diff view."""

from __future__ import annotations

from itertools import accumulate
from operator import add
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import File, Outcome
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.changes.reading import move_of
from hunkwise.changes.unpacking import Gzipped
from hunkwise.ide.blob_files import blob_view
from hunkwise.ide.locations import View, member_view, unpacked_view, what_is_needed
from hunkwise.sources.files import SourceError, has_file
from hunkwise.syntax.lines import hunk_lines, side_lines
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Text, from_bytes, split_lines
from hunkwise.wording import count


class Sides(NamedTuple):
    old: View
    new: View
    whole: bool
    """False when they were rebuilt from the hunks, with the lines between left out."""
    starts: dict[Side, list[int]]
    """For each hunk, the line at which it starts on each side."""

    def side(self, side: Side) -> View:
        return self.old if side is Side.OLD else self.new


def sides(analysis: Analysis, changes: Changes, change: FileChange) -> Sides:
    """Raises `SourceError` for a file of which only RECORD tells."""
    name, section = change.path or "unnamed", change.section
    if views := _from_evidence(changes, change):
        old, new = (views[side] or _view(side, name, "") for side in Side)
        firsts = [hunk.first(Side.OLD) for hunk in section.hunks] if section else []
        return Sides(old, new, True, _starts(section, Side.OLD, firsts))
    if not section:
        raise SourceError(what_is_needed(change))
    whole = _from_tree(analysis, section)
    texts, starts = whole or _from_hunks(analysis.text, section)
    old, new = (_view(side, name, texts[side]) for side in Side)
    return Sides(old, new, bool(whole) or change.status in (Status.ADDED, Status.REMOVED), starts)


def _view(side: Side, name: str, content: str) -> View:
    return View(f"{side}/{name}", content, lambda: content)


def _from_evidence(changes: Changes, change: FileChange) -> dict[Side, View | None] | None:
    paths = {side: (move_of(changes, change) or change).side_path(side) for side in Side}
    if wheels := changes.wheels:
        if (member := Gzipped(wheels, *paths.values())).form:
            return {side: unpacked_view(member, side) if paths[side] else None for side in Side}
        return {
            side: member_view(files, path) if path and has_file(files, path) else None
            for (side, path), files in zip(paths.items(), wheels, strict=True)
        }
    blobs = changes.git.sides(change) if changes.git else None
    if not blobs or not all(blobs):
        return None
    return {
        side: blob_view(path, blob) if path and blob else None
        for (side, path), blob in zip(paths.items(), blobs, strict=True)
    }


def _starts(section: Section | None, side: Side, known: list[int]) -> dict[Side, list[int]]:
    """Work out where the hunks start on the other side."""
    sign = 1 if side is Side.OLD else -1
    growths = (sign * (hunk.added - hunk.removed) for hunk in (section.hunks if section else ()))
    return {side: known, side.other: list(map(add, known, accumulate(growths, initial=0)))}


_Texts = tuple[dict[Side, str], dict[Side, list[int]]]


def _from_tree(analysis: Analysis, section: Section) -> _Texts | None:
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
            starts = _starts(section, side, [placement.start for placement in placements])
            return {side: content, side.other: "".join(file.patched())}, starts
    return None


def _from_hunks(text: Text, section: Section) -> _Texts:
    pieces: dict[Side, list[str]] = {side: [] for side in Side}
    starts: dict[Side, list[int]] = {side: [] for side in Side}
    end = 0
    for hunk in section.hunks:
        gap, lines = hunk.first(Side.OLD) - end, hunk_lines(text, hunk)
        for side in Side:
            pieces[side] += [f"⋯ {count(gap, 'line')} not in the diff\n"] * (gap > 0)
            starts[side].append(len(pieces[side]))
            pieces[side] += [line.text for line in side_lines(lines, side)]
        end = hunk.first(Side.OLD) + hunk.old_length
    return {side: "".join(pieces[side]) for side in Side}, starts
