"""What a damaged unified hunk may have been, going by its counts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import unified
from hunkwise.syntax.lines import USUAL_CONTEXT, leading_context, trailing_context
from hunkwise.syntax.model import Hunk
from hunkwise.text import BLANK, Edit, Span, Text

NO_BREAK_SPACE = "\xa0"

_INDENT = regex(r"[-+]?[ \t\xa0]*")


class Loss(Enum):
    """What happened to the hunk."""

    COUNTS = auto()
    SPACES = auto()
    NO_BREAK_SPACES = auto()
    SIGNS = auto()
    """Lines lost their `+` or `-`."""
    EMPTY_LINES = auto()
    EXTRA_LINES = auto()
    """Empty lines were put in."""


class Repair(NamedTuple):
    loss: Loss
    end: int
    """Where the hunk ends in the document."""
    prefixes: Mapping[int, tuple[int, str]]
    """For some lines, how many characters go from the start, and what comes instead."""
    dropped: tuple[int, ...] = ()

    def edits(self) -> list[Edit]:
        edits = [Edit(Span.on(at, 0, width), new) for at, (width, new) in self.prefixes.items()]
        return edits + [Edit(Span(at, 0, at + 1, 0), "") for at in self.dropped]

    def alone(self, text: Text, hunk: Hunk) -> tuple[Text, Hunk]:
        """The repaired hunk, in a text of its own."""
        lines = [*text.lines[hunk.line : self.end], ""]
        for at, (width, new) in self.prefixes.items():
            lines[at - hunk.line] = new + lines[at - hunk.line][width:]
        for at in reversed(self.dropped):
            del lines[at - hunk.line]
        own = Text.of("\n".join(lines))
        return own, unified.measured(own, hunk._replace(line=0, end=len(own) - 1, fault=None))


def recounted(hunk: Hunk) -> Repair:
    return Repair(Loss.COUNTS, hunk.end, {})


def with_spaces(text: Text, hunk: Hunk) -> Iterator[Repair]:
    """Make context of the lines with no prefix. The likeliest way comes first."""
    strays = [hunk.line + offset for offset in hunk.strays]
    spaces = dict.fromkeys(strays, (0, " "))
    indents = {
        at: (indent.end(), indent[0].replace(NO_BREAK_SPACE, " "))
        for at in range(hunk.body, hunk.end)
        if (indent := _INDENT.match(text.lines[at])) and NO_BREAK_SPACE in indent[0]
    }
    no_break = {at: (1, " ") for at in strays if text.marks[at] == NO_BREAK_SPACE}
    if no_break or (indents and not strays):
        yield Repair(Loss.NO_BREAK_SPACES, hunk.end, spaces | indents)
    if no_break:
        yield Repair(Loss.NO_BREAK_SPACES, hunk.end, spaces | no_break)
    if strays:
        yield Repair(Loss.SPACES, hunk.end, spaces)


def with_signs(text: Text, hunk: Hunk, *, also: str = "") -> Iterator[Repair]:
    """Give `+` and `-` to lines with no prefix, or with a mark in `also`, so that the counts fit.

    Such lines may follow the hunk as it was read, if it has no context after its changes.
    """
    last = hunk.end if trailing_context(text, hunk) else unified.unprefixed_end(text, hunk.end)
    for end in range(hunk.end, last + 1):
        longer = unified.measured(text, hunk._replace(end=end))
        pluses, minuses = longer.old_length - hunk.old_count, longer.new_length - hunk.new_count
        strays = [hunk.line + offset for offset in longer.strays]
        free = strays + [at for at in range(hunk.body, end) if text.marks[at] in also]
        if min(pluses, minuses) < 0 or not 0 < pluses + minuses <= len(free):
            continue
        for added in combinations(free, pluses):
            for removed in combinations(sorted({*free} - {*added}), minuses):
                marks = ((strays, " "), (added, "+"), (removed, "-"))
                yield Repair(Loss.SIGNS, end, {at: (0, mark) for run, mark in marks for at in run})


def with_empty_lines(text: Text, hunk: Hunk, *, trimmed: bool) -> Iterator[Repair]:
    """Put in the empty context lines that both counts ask for: at the end if `trimmed`."""
    lost = hunk.old_count - hunk.old_length
    if hunk.strays or not 0 < lost == hunk.new_count - hunk.new_length <= 2 * USUAL_CONTEXT:
        return
    room = max(USUAL_CONTEXT, leading_context(text, hunk)) - trailing_context(text, hunk)
    places = [hunk.end] if trimmed else range(hunk.body, hunk.end + 1)
    places = [at for at in places if at < len(text) and text.marks[at] != "\\"]
    line = " " + text.line_end(hunk.line)
    for chosen in combinations_with_replacement(places, lost):
        if chosen.count(hunk.end) <= max(room, 0):
            prefixes = {at: (0, line * chosen.count(at)) for at in chosen}
            yield Repair(Loss.EMPTY_LINES, hunk.end, prefixes)


def without_empty_lines(text: Text, hunk: Hunk) -> Iterator[Repair]:
    """Take out as many empty lines as both sides have too many."""
    extra = hunk.old_length - hunk.old_count
    if not hunk.strays and 0 < extra == hunk.new_length - hunk.new_count:
        empty = (at for at in range(hunk.body, hunk.end) if text.marks[at] == BLANK)
        for chosen in combinations(empty, extra):
            yield Repair(Loss.EXTRA_LINES, hunk.end, {}, chosen)


def is_guess(text: Text, repair: Repair) -> bool:
    """Whether the repair rests on an empty line, which fits any file, so that none bears it out.

    An extra one may be meant as an added line. And one line too many, as from wrapping, has the
    same counts as a lost `+` with a lost `-`.
    """
    signed = {at: new for at, (_, new) in repair.prefixes.items() if new in ("+", "-")}
    has_both = len(set(signed.values())) == 2
    return bool(repair.dropped) or (has_both and any(not text.lines[at].strip() for at in signed))
