"""Rewrites a section's hunks for the file as it is now, where a three-way merge would be clean."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hunkwise.changes.apply.base_merge import BaseMerger
from hunkwise.changes.apply.merge import Change, Declined, Merger, Piece, Reason
from hunkwise.changes.apply.placement import File, Outcome, Placement
from hunkwise.syntax import headers
from hunkwise.syntax.lines import USUAL_CONTEXT, HunkLine, heading
from hunkwise.syntax.model import Hunk, Section, Side
from hunkwise.text import Edit, Text


class Placed(NamedTuple):
    """Changes of one hunk, and the lines of the file that they take with their context."""

    start: int
    end: int
    hunk: Hunk
    changes: list[Change]
    is_intact: bool
    """The hunk applies as it is."""


class Refresh:
    """What becomes of each hunk of a section. All must be sound and unified."""

    def __init__(
        self,
        text: Text,
        section: Section,
        file: File,
        placements: Mapping[int, Placement],
        base: list[str] | None,
    ) -> None:
        """`base` is the file that the section was made from, where that is known."""
        self._text, self._file, self._merger = text, file, Merger(file.lines)
        self._merge = (BaseMerger(base, self._merger) if base else self._merger).merge
        self._placements = placements
        self.merged: dict[Hunk, list[Change]] = {}
        self.declined: dict[Hunk, Declined] = {}
        self.dropped: list[Hunk] = []
        """The file has their changes already."""
        self.starts: dict[Hunk, int] = {}
        """Where each merged hunk is now, measured at its first change."""
        settled = [self._settle(h, file.as_in_file(text, section, h)) for h in section.hunks]
        self._require_order()
        if not all(settled):
            for hunk in list(filter(self._fails, self.merged)):
                self._decline(hunk, Reason.OTHER_HUNK_IN_DOUBT)

    def _settle(self, hunk: Hunk, lines: list[HunkLine]) -> bool:
        """False for a hunk that git would apply at what may be the wrong place."""
        placement, name = self._placements[hunk.line], heading(self._text, hunk)
        if placement.outcome is Outcome.APPLIED:
            undone = [line._replace(old=line.new, new=line.old) for line in lines]
            if not isinstance(
                self._merger.merge(Piece.of(undone, placement.start, name)), Declined
            ):
                self.dropped.append(hunk)
            return True
        piece = Piece.of(lines, hunk.first(Side.OLD), name)
        if not piece.changes:
            return True
        found = self._merge(piece)
        is_certain = True
        if placement.outcome is Outcome.APPLIES:
            exact = [change.at(placement.start + change.start) for change in piece.changes]
            is_certain = not placement.offset or (found == exact and not placement.repeats)
            found = exact
        if isinstance(found, Declined):
            self.declined[hunk] = found
        else:
            self.merged[hunk] = found
            self.starts[hunk] = max(0, found[0].start - piece.changes[0].start)
        return is_certain

    def _require_order(self) -> None:
        """A hunk that has passed another is in code that moved, or that only looks like its own."""
        hunks, passed = list(self.merged), set()
        above, below = -1, len(self._merger.lines) + 1
        for down, up in zip(hunks, reversed(hunks), strict=True):
            passed |= {down} if self.merged[down][0].start <= above else set()
            passed |= {up} if self.merged[up][-1].end >= below else set()
            above = max(above, self.merged[down][-1].end)
            below = min(below, self.merged[up][0].start)
        for hunk in filter(self._fails, hunks if not all(map(self._fails, passed)) else passed):
            self._decline(hunk, Reason.OUT_OF_ORDER)

    def _fails(self, hunk: Hunk) -> bool:
        return self._placements[hunk.line].outcome is Outcome.FAILS

    def _decline(self, hunk: Hunk, reason: Reason) -> None:
        start = self.starts.pop(hunk)
        end = min(len(self._merger.lines), start + hunk.old_length)
        self.declined[hunk] = Declined(reason, range(start, end))
        del self.merged[hunk]

    def edits(self) -> list[Edit]:
        """Hunks whose context would overlap are joined. A declined hunk stays as it is."""
        text, edits, shift = self._text, [], 0
        written: dict[Hunk, str] = dict.fromkeys([*self.merged, *self.dropped], "")
        for group in self._groups():
            if all(placed.is_intact for placed in group):
                for placed in group:
                    hunk, start = placed.hunk, self.starts[placed.hunk]
                    del written[hunk]
                    header = self._header(hunk, start, hunk.old_length, shift, hunk.new_length)
                    if header != text.content(hunk.line):
                        edits.append(Edit(text.line_span(hunk.line), header))
                    shift += hunk.added - hunk.removed
                continue
            changes = [change for placed in group for change in placed.changes]
            growth = sum(len(added) - (end - start) for start, end, added in changes)
            start, end = self._extent(changes)
            header = self._header(group[0].hunk, start, end - start, shift, end - start + growth)
            written[group[0].hunk] += header + "\n" + _body(self._merger.lines, start, end, changes)
            shift += growth
        for hunk, new in written.items():
            line_end = text.line_end(hunk.line)
            if line_end == "\r\n" or self._file.converted:  # The diff does not show the file's CRs.
                new = new.replace("\r\n", "\n").replace("\n", line_end)
            edits.append(Edit(text.whole_lines(hunk.line, hunk.end), new))
        return edits

    def _groups(self) -> list[list[Placed]]:
        groups: list[list[Placed]] = []
        end = -1
        for placed in sorted(self._placed()):
            if placed.start > end:
                groups.append([])
            groups[-1].append(placed)
            end = max(end, placed.end)
        return [sorted(group, key=lambda placed: placed.changes) for group in groups]

    def _placed(self) -> Iterator[Placed]:
        for hunk, changes in self.merged.items():
            if self._fails(hunk):
                yield from (Placed(*self._extent([one]), hunk, [one], False) for one in changes)
            else:
                (start, end), own = self._extent(changes), self.starts[hunk]
                yield Placed(min(start, own), max(end, own + hunk.old_length), hunk, changes, True)

    def _extent(self, changes: list[Change]) -> tuple[int, int]:
        start, end = changes[0].start - USUAL_CONTEXT, changes[-1].end + USUAL_CONTEXT
        return max(0, start), min(len(self._merger.lines), end)

    def _header(self, hunk: Hunk, start: int, old_length: int, shift: int, new_length: int) -> str:
        was = heading(self._text, hunk)
        name = was and self._merger.outline.heading(start, was)
        return f"{headers.header(start, old_length, start + shift, new_length)} {name}".rstrip()


def _body(file: list[str], start: int, end: int, changes: list[Change]) -> str:
    lines = []
    for change in changes:
        lines += [f" {line}" for line in file[start : change.start]]
        lines += [f"-{line}" for line in file[change.start : change.end]]
        lines += [f"+{line}" for line in change.added]
        start = change.end
    lines += [f" {line}" for line in file[start:end]]
    return "".join(x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines)
