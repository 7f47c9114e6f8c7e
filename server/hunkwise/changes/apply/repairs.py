"""Chooses among the readings of a damaged hunk. The file decides, where there is one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from hunkwise.changes.apply.application import Application
from hunkwise.changes.apply.placement import File
from hunkwise.syntax import miscounts, repairs, unified
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import side_lines
from hunkwise.syntax.model import Fault, Hunk, Section, Side, Status
from hunkwise.syntax.repairs import Loss, Repair, is_guess
from hunkwise.text import BLANK, Text

_MOST_LINES_TRIED = 20_000
"""For one hunk, over the repairs of one kind."""


class Choice(NamedTuple):
    repair: Repair
    safe: bool


def file_for(section: Section, application: Application | None) -> File | None:
    """The file that a section starts from, if it is known. A new file needs no tree."""
    if section.status is Status.ADDED:
        return File("", [])
    if not application or not application.file or not application.is_present:
        return None
    file = application.file.afresh(application.file.lines)
    file.anchored = True  # A repair that needs --unidiff-zero has more likely lost its context.
    return file


def fitting_shorter(
    document: Document, shorter: Mapping[int, Hunk], applications: Mapping[int, Application]
) -> dict[int, Hunk]:
    """Of the hunks as git reads them, those that fit and leave out no change that fits too."""
    chosen = {}
    for section in document.sections:
        short = shorter.get(section.hunks[-1].line) if section.hunks else None
        application = applications.get(section.start)
        if short and application and (file := file_for(section, application)):
            reader, hunk = Reader(document.text, section, file), section.hunks[-1]
            drops_changes = (hunk.added, hunk.removed) != (short.added, short.removed)
            loses_work = drops_changes and (reader.fits(hunk) or reader.rest_fits(short, hunk))
            if reader.fits(short) and not loses_work:
                chosen[short.line] = short
    return chosen


class Reader:
    """Reads the damaged hunks of one section. A `guessed` file can only speak for a repair."""

    def __init__(
        self, text: Text, section: Section, file: File | None, *, guessed: bool = False
    ) -> None:
        self._text = text
        self._section = section
        self._file = file
        self._guessed = guessed and section.status is not Status.ADDED

    def fits(self, hunk: Hunk) -> bool:
        """Whether the hunk applies as its body stands."""
        return self._result(hunk, repairs.recounted(hunk)) is not None

    def rest_fits(self, short: Hunk, hunk: Hunk) -> bool:
        """Whether what follows the counted lines applies as a hunk that lost its `@@` line."""
        rest = unified.measured(self._text, hunk._replace(line=short.end, fault=Fault.NO_HEADER))
        if not self._file or not self._text.marks.count(" ", rest.body, rest.end):
            return False
        lines = self._file.as_in_file(self._text, self._section, rest)
        return self._file.find(rest, lines, Side.OLD) is not None

    def choose(self, hunk: Hunk, following: Hunk | None) -> Choice | None:
        choice = self.by_file(hunk) or self._by_text(hunk, following)
        if not choice or not choice.safe:
            return choice
        if miscounts.has_false_marker(self._text, hunk) or is_guess(self._text, choice.repair):
            return choice._replace(safe=False)
        is_cut = choice.repair.loss is Loss.COUNTS and self.is_cut_short(hunk)
        return choice._replace(safe=not is_cut and not self._contradicts(hunk, choice.repair))

    def is_cut_short(self, hunk: Hunk) -> bool:
        is_whole = self._section.status is Status.REMOVED and self.fits(hunk)
        return not is_whole and miscounts.is_cut_short(self._text, self._section, hunk)

    def by_file(self, hunk: Hunk) -> Choice | None:
        """The likeliest repair that fits. It is safe if no rival gives another result."""
        most = max(2, _MOST_LINES_TRIED // (hunk.end - hunk.line))
        for rivals in self._rivals(hunk) if self._file else ():
            tried = list(islice(rivals, most + 1))
            results = ((repair, self._result(hunk, repair)) for repair in tried)
            fitting = (found for found in results if found[1] is not None)
            if first := next(fitting, None):
                agreed = len(tried) <= most and all(result == first[1] for _, result in fitting)
                return Choice(first[0], agreed)
        return None

    def _rivals(self, hunk: Hunk) -> Iterator[Iterable[Repair]]:
        """Groups of repairs. One is tried only if nothing in those before it fits."""
        text = self._text
        if hunk.fault is not Fault.COUNT:
            yield from ([repair] for repair in repairs.with_spaces(text, hunk))
            return
        recount = [] if hunk.strays else [repairs.recounted(hunk)]
        yield repairs.with_empty_lines(text, hunk, trimmed=True)
        yield chain(recount, repairs.with_signs(text, hunk, also=BLANK))
        yield repairs.with_empty_lines(text, hunk, trimmed=False)
        yield repairs.without_empty_lines(text, hunk)
        yield repairs.with_signs(text, hunk, also=BLANK + " ")  # Indentation passes for a prefix.
        yield from ([repair] for repair in repairs.with_spaces(text, hunk))

    def _by_text(self, hunk: Hunk, following: Hunk | None) -> Choice | None:
        text = self._text
        if hunk.fault is not Fault.COUNT:
            return Choice(next(repairs.with_spaces(text, hunk)), True)
        is_deletion = self._section.status is Status.REMOVED
        signs = list(islice(repairs.with_signs(text, hunk, also=BLANK + " " * is_deletion), 2))
        if signs and (hunk.strays or (is_deletion and hunk.new_length)):
            return Choice(signs[0], len(signs) == 1 and not (is_deletion and hunk.new_count))
        if hunk.strays:
            return None
        return Choice(repairs.recounted(hunk), not signs and not self._is_in_doubt(hunk, following))

    def _is_in_doubt(self, hunk: Hunk, following: Hunk | None) -> bool:
        text, section = self._text, self._section
        keeps_deleted_lines = section.status is Status.REMOVED and hunk.new_length
        if keeps_deleted_lines or miscounts.has_unread_lines(text, hunk):
            return True
        if following:
            if miscounts.old_side_changed(hunk, following):
                return True
        elif short := miscounts.shorter_reading(text, section):
            may_break = miscounts.recount_may_break(text, short, hunk)
            return may_break and not miscounts.is_proven_whole(text, section)
        return miscounts.may_have_lost_context(text, hunk)

    def _contradicts(self, hunk: Hunk, repair: Repair) -> bool:
        """Whether the file has the repaired hunk neither to come nor applied."""
        if not self._file or self._guessed:
            return False
        sides = (Side.OLD,) if self._section.status is Status.ADDED else Side
        return all(self._result(hunk, repair, side) is None for side in sides)

    def _result(self, hunk: Hunk, repair: Repair, side: Side = Side.OLD) -> list[str] | None:
        """The file after the repaired hunk, if that applies."""
        if not (file := self._file):
            return None
        text, repaired = repair.alone(self._text, hunk)
        lines = file.as_in_file(text, self._section, repaired)
        if (start := file.find(repaired, lines, side)) is None:
            return None
        end = start + len(side_lines(lines, side))
        fresh = [line.text for line in side_lines(lines, side.other)]
        return file.lines[:start] + fresh + file.lines[end:]
