"""Which side of each hunk a file has now, where alike code could give both a place."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.apply.placement import File
from hunkwise.changes.apply.tool import Tool
from hunkwise.syntax.blob_ids import has_id, index_line
from hunkwise.syntax.lines import HunkLine, context_around, side_lines
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.text import Text, to_bytes


class Presence(NamedTuple):
    hunk: Hunk
    lines: list[HunkLine]
    side: Side
    start: int

    def swapped_in(self, file: list[str]) -> list[str]:
        """Give the file with the hunk's other side in this place."""
        before, after = context_around(self.lines)
        end = self.start + len(side_lines(self.lines, self.side))
        changed = side_lines(self.lines[before : len(self.lines) - after], self.side.other)
        return [
            *file[: self.start + before],
            *(line.text for line in changed),
            *file[end - after :],
        ]


def side_by_id(text: Text, section: Section, lines: list[str]) -> Side | None:
    """Tell which blob of the section's `index` line a file is, if either."""
    if not (ids := index_line(text, section)):
        return None
    data = to_bytes("".join(lines))
    return next((side for side in Side if has_id(data, ids.side(side))), None)


def presences(text: Text, section: Section, file: File) -> Iterator[Presence]:
    """Find each hunk that the file has a side of.

    Where it has both, the blob id decides, or else the nearer to where the tool starts to look, or
    else the longer.
    """
    known = side_by_id(text, section, file.lines)
    pending = offset = 0  # The growth of the earlier hunks that are not in yet; patch's drift.
    for hunk in section.hunks:
        lines = file.as_in_file(text, section, hunk)
        near = hunk.first(Side.NEW) - pending + offset
        starts = {side: file.find(hunk, lines, side, near) for side in Side}
        ranked = [
            (side is not known, abs(start - near), -len(side_lines(lines, side)), side, start)
            for side, start in starts.items()
            if start is not None
        ]
        found = Presence(hunk, lines, *min(ranked)[3:]) if ranked else None
        if found:
            yield found
            offset += found.start - near if file.tool is Tool.PATCH else 0
        if not found or found.side is Side.OLD:
            pending += hunk.added - hunk.removed
