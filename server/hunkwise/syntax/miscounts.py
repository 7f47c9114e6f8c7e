"""Signs that a hunk's counts are right, and that it is the body that went wrong."""

from __future__ import annotations

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, unified
from hunkwise.syntax.blob_ids import has_id, index_line
from hunkwise.syntax.lines import (
    USUAL_CONTEXT,
    leading_context,
    section_lines,
    side_lines,
    trailing_context,
)
from hunkwise.syntax.model import Dialect, Hunk, Section, Side, Status
from hunkwise.text import BLANK, Text, to_bytes

_BULLET = regex(r"- \S")
_LIST_LINE = regex(r"- \S| |$")
_SHORTEST_MARKER = 11
"""git takes no shorter line for `\\ No newline at end of file` in some language."""


def shorter_reading(text: Text, section: Section) -> Hunk | None:
    """The last hunk as git takes it, where its counts are met early and the rest may be prose."""
    if not section.hunks or not section.hunks[-1].fault or section.dialect is Dialect.PACKAGE:
        return None
    short = unified.as_counted(text, section.hunks[-1])
    return short if short and not short.strays and (short.added or short.removed) else None


def is_list(text: Text, start: int, end: int) -> bool:
    lines = [text.content(line) for line in range(start, end)]
    first = next(filter(str.strip, lines), "")
    return bool(_BULLET.match(first)) and all(map(_LIST_LINE.match, lines))


def is_proven_whole(text: Text, section: Section) -> bool:
    """Whether the hunks show a whole file, by its blob id on the `index` line."""
    if not (ids := index_line(text, section)):
        return False
    side, stated = (Side.NEW, ids.new) if section.status is Status.ADDED else (Side.OLD, ids.old)
    data = to_bytes("".join(line.text for line in side_lines(section_lines(text, section), side)))
    return has_id(data, stated)


def is_cut_short(text: Text, section: Section, hunk: Hunk) -> bool:
    """Whether the document ends before the hunk does, and not just one count is wrong."""
    old, new = hunk.old_count - hunk.old_length, hunk.new_count - hunk.new_length
    if min(old, new) < 0 or not (old or new) or text.marks[hunk.end :].strip(BLANK):
        return False
    if section.status in (Status.ADDED, Status.REMOVED):
        is_short = new if section.status is Status.ADDED else old
        return bool(is_short) and not is_proven_whole(text, section)
    before, after = leading_context(text, hunk), trailing_context(text, hunk)
    adds_to_end = before and new and not (old or after)
    if adds_to_end and section.dialect is not Dialect.GIT:
        return text.marks[hunk.end - 1] != "\\"
    lacks_its_end = before > 1 and (after < before or min(old, new) >= USUAL_CONTEXT)
    return bool(old and new) and (lacks_its_end or not (hunk.added or hunk.removed))


def may_have_lost_context(text: Text, hunk: Hunk) -> bool:
    """Whether both sides are short alike, and the context has a place that lines could be from."""
    if not 0 < hunk.old_count - hunk.old_length == hunk.new_count - hunk.new_length:
        return False
    before, after = leading_context(text, hunk), trailing_context(text, hunk)
    return hunk.context > before + after or (before != after and max(before, after) > 1)


def has_false_marker(text: Text, hunk: Hunk) -> bool:
    """Whether a line that starts with a backslash is text that lost its prefix."""
    markers = (line for line in range(hunk.body, hunk.end) if text.marks[line] == "\\")
    return any(len(text.lines[line]) < _SHORTEST_MARKER for line in markers)


def has_unread_lines(text: Text, hunk: Hunk) -> bool:
    """Whether lines with no prefix stand between the hunk and the next."""
    end = unified.unprefixed_end(text, hunk.end)
    return bool(text.marks[hunk.end : end].strip(BLANK)) and boundaries.is_hunk_header(text, end)


def old_side_changed(hunk: Hunk, following: Hunk) -> bool:
    """Whether the next hunk's starts bear out an old count that the body does not have."""
    if hunk.old_count == hunk.old_length or not following.numbered:
        return False
    growth = _shift(following) - _shift(hunk)
    return hunk.new_count - hunk.old_count == growth != hunk.added - hunk.removed


def _shift(hunk: Hunk) -> int:
    return hunk.first(Side.NEW) - hunk.first(Side.OLD)


def recount_may_break(text: Text, short: Hunk, hunk: Hunk) -> bool:
    """Whether git could apply the shorter reading of a hunk, and refuse the whole."""
    return hunk.old_length > short.old_length or trailing_context(text, short) > 0
