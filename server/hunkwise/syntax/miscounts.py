"""Signs that a hunk's counts are right, and that it is the body that went wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, stats, unified
from hunkwise.syntax.blob_ids import has_id, index_line
from hunkwise.syntax.lines import (
    USUAL_CONTEXT,
    leading_context,
    section_lines,
    side_lines,
    trailing_context,
)
from hunkwise.syntax.model import Changeset, Dialect, Hunk, Section, Side, Status
from hunkwise.syntax.rebuild import rebuild
from hunkwise.text import BLANK, Text, to_bytes

_BLANK_LINES = regex(f"{BLANK}*+")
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
    return has_id(_shown(text, section, side), stated)


def _shown(text: Text, section: Section, side: Side) -> bytes:
    return to_bytes("".join(line.text for line in side_lines(section_lines(text, section), side)))


def _lines_due(text: Text, hunk: Hunk) -> tuple[int, int]:
    """Count the old and new lines that a hunk lacks, if it ends the document and has no extra."""
    old, new = hunk.old_count - hunk.old_length, hunk.new_count - hunk.new_length
    is_last = _BLANK_LINES.fullmatch(text.marks, hunk.end)
    return (old, new) if is_last and min(old, new) >= 0 else (0, 0)


def is_cut_short(text: Text, section: Section, hunk: Hunk) -> bool:
    """Whether the document ends before the hunk does, and not just one count is wrong."""
    old, new = _lines_due(text, hunk)
    if not (old or new):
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


def may_be_cut_short(text: Text, hunk: Hunk) -> bool:
    """Whether a cut would leave this hunk, though a spoiled count or an edit would too."""
    old, new = _lines_due(text, hunk)
    last = text.marks[hunk.end - 1]
    if last == "\\":  # Only added lines follow the old file's last one.
        return bool(new) and text.marks[hunk.end - 2] == "-"
    if last == "+":
        return bool(new)
    has_ended_change = last != "-" and (hunk.added or hunk.removed)
    return bool(old and new) if has_ended_change else bool(old or new)


def misses_its_id(text: Text, section: Section, files: Iterable[bytes]) -> bool:
    """Whether the recounted hunks fail to turn one blob of the `index` line into the other.

    That is known if one of `files`, or a side of the hunks themselves, has either id.
    """
    if not (ids := index_line(text, section)) or not section.regular:
        return False
    recounted = section._replace(hunks=[hunk._replace(fault=None) for hunk in section.hunks])
    for data in (*files, *(_shown(text, section, side) for side in Side)):
        for side in Side:
            if has_id(data, ids.side(side)):
                made = rebuild(text, recounted, data, side, 0)
                is_absent = made == b"" and not section.side_path(side.other)
                return not is_absent and (made is None or not has_id(made, ids.side(side.other)))
    return False


def falls_short_of_diffstat(text: Text, changeset: Changeset, outer: range) -> bool:
    """Whether a diffstat in `outer` counts more changed lines than the last sections have."""
    for block in [*stats.blocks_in(text, changeset, outer, may_be_log=True)][-1:]:
        stated: Counter[stats.Form] = Counter()
        for _, form, match in block.lines:
            numbers = map(match.groupdict().get, ("lines", "added", "removed"))
            stated[form] += sum(map(int, filter(None, numbers)))
        return max(stated.values()) > sum(s.added + s.removed for s in block.sections)
    return False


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
