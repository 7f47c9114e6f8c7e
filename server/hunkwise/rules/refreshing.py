"""The fix that refreshes a section, and what is said where there is none."""

from __future__ import annotations

from functools import cache

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.merge import Reason
from hunkwise.changes.apply.placement import File
from hunkwise.changes.apply.refresh import Refresh
from hunkwise.lazy import lazy
from hunkwise.rules.model import Finding, Fix
from hunkwise.syntax.model import Hunk, Section, Side, Status, Style
from hunkwise.text import from_bytes, split_lines
from hunkwise.wording import escape_unprintable

_WHY = {
    Reason.NO_PLACE: "no place in the file is enough like it",
    Reason.PLACES_ALIKE: "two places in the file are alike",
    Reason.OTHER_FUNCTION: "the closest lines are in another function or class",
    Reason.REMOVED_LINE_CHANGED: "a line that it removes has changed",
    Reason.NEIGHBOUR_CHANGED: "the lines next to its change have changed",
    Reason.ALREADY_ADDED: "the file already has lines that it adds",
    Reason.OUT_OF_ORDER: "the file has the changed places in another order",
    Reason.OTHER_HUNK_IN_DOUBT: "another hunk applies at what may be the wrong place",
}
_MOST_IN_TITLE = 3


def move_report(path: str, hunk: Hunk, start: int) -> str:
    old, new = hunk.first(Side.OLD) + 1, start + 1
    return f"moved the hunk at line {old:,} of {escape_unprintable(path)} to line {new:,}"


def move_title(hunk: Hunk, start: int) -> str:
    return f"line {hunk.first(Side.OLD) + 1:,} to {start + 1:,}"


def _has_crlf(file: File) -> bool:
    """Tell whether a working file has CRLF where its blob has LF."""
    return file.converted and bool(file.lines) and file.lines[0].endswith("\r\n")


class Refresher:
    """Offers one fix for all the failing hunks of a section. It does no work until one fails."""

    def __init__(self, analysis: Analysis, section: Section, application: Application) -> None:
        self._analysis, self._section, self._application = analysis, section, application

    def offer(self, hunk: Hunk, finding: Finding) -> Finding:
        """A failing hunk's finding, with the fix or with why there is none."""
        if not (refresh := self._refresh):
            return finding
        if declined := refresh.declined.get(hunk):
            why = _WHY[declined.reason]
            return finding._replace(message=f"{finding.message}. Cannot refresh the hunk: {why}")
        return finding._replace(fix=self._fix) if hunk in refresh.merged else finding

    @lazy
    def _refresh(self) -> Refresh | None:
        section, found = self._section, self._application
        is_plain = section.status not in (Status.ADDED, Status.REMOVED) and all(
            hunk.style is Style.UNIFIED and not hunk.fault and hunk.line in found.placements
            for hunk in section.hunks
        )
        if not is_plain or not found.file or not found.before:
            return None
        base = from_bytes(self._analysis.old_blob(section) or b"")
        lines = split_lines(base.replace("\n", "\r\n") if _has_crlf(found.file) else base)
        return Refresh(self._analysis.text, section, found.file, found.placements, lines)

    @lazy
    def _fix(self) -> Fix:
        refresh, path = self._refresh, self._application.path
        assert refresh
        moves = [(hunk, at) for hunk, at in refresh.starts.items() if at != hunk.first(Side.OLD)]
        dropped = [f"{hunk.first(Side.OLD) + 1:,}" for hunk in refresh.dropped]
        notes = [f"move {move_title(*move)}" for move in moves]
        notes += [f"drop the applied hunk at line {line}" for line in dropped]
        if len(notes) > _MOST_IN_TITLE + 1:
            notes[_MOST_IN_TITLE:] = [f"and {len(notes) - _MOST_IN_TITLE:,} more"]
        report = [move_report(path, *move) for move in moves] + [
            f"dropped the hunk at line {line} of {escape_unprintable(path)}: already applied"
            for line in dropped
        ]
        title = "Refresh the context from the tree" + (f": {', '.join(notes)}" if notes else "")
        return Fix(title, cache(refresh.edits), safe=False, report="\n".join(report))
