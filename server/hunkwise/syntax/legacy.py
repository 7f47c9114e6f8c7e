"""Hunks of context diffs (`diff -c`) and normal diffs (`diff` with no option)."""

import re
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.model import Fault, Hunk, Style
from hunkwise.text import BLANK, Text

_RANGE = r"([0-9]{1,18})(?:,([0-9]{1,18}))?"
_OLD_RANGE = regex(rf"\*\*\* {_RANGE}(?: \*{{4,}})?\s*$")
_NEW_RANGE = regex(rf"--- {_RANGE}(?: -{{4,}})?\s*$")
_NORMAL_HEADER = regex(rf"{_RANGE}([acd]){_RANGE}$")
CONTEXT_RULE = "*" * 15


class Half(NamedTuple):
    """The old or the new lines of a context hunk. A half with no change may list no lines."""

    first: int
    last: int | None
    body: int
    end: int


def is_context_hunk(text: Text, line: int) -> bool:
    return text.content(line).startswith(CONTEXT_RULE) and bool(
        _OLD_RANGE.match(text.content(line + 1))
    )


def is_normal_hunk(text: Text, line: int) -> bool:
    return text.mark(line + 1) in "<>" and bool(_NORMAL_HEADER.match(text.content(line)))


def context_halves(text: Text, line: int) -> tuple[Half, Half | None]:
    old = _read_half(text, line + 1, _OLD_RANGE, " -!")
    assert old, "callers have seen is_context_hunk"
    return old, _read_half(text, old.end, _NEW_RANGE, " +!")


def _read_half(text: Text, line: int, header: re.Pattern[str], marks: str) -> Half | None:
    match = header.match(text.content(line))
    if not match:
        return None
    first, last = int(match[1]), int(match[2]) if match[2] else None
    body = end = at = line + 1
    wanted = (last or first) - first + 1
    while at < len(text):
        content = text.content(at)
        if content[:1] == "\\" or (content and content[0] in marks and content[1:2] in " \t"):
            end = at + 1
        elif content:
            break
        at += 1
    # Empty lines after the last prefixed one are context that lost its spaces, if they are due.
    missing = wanted - (end - body - text.marks.count("\\", body, end))
    if _NEW_RANGE.match(text.content(at)):
        end = at
    elif end > body and 0 < missing <= min(at, len(text) - 1) - end:
        end += missing
    return Half(first, last, body, end)


def read_context_hunk(text: Text, line: int) -> Hunk:
    """Read the hunk at a row of stars. The cursor continues at the hunk's `end`."""
    old, new = context_halves(text, line)
    removed, old_context = _tally(text, old)
    added, new_context = _tally(text, new) if new else (0, 0)
    context = old_context if old.end > old.body else new_context
    old_count = _claimed(old, context + removed)
    new_count = _claimed(new, context + added) if new else 0
    fits = (
        new is not None
        and (old_count, new_count) == (context + removed, context + added)
        and (new.end == new.body or new_context == context)
    )
    ranges = (old.first, old_count, new.first if new else 0, new_count)
    fault = None if fits else Fault.COUNT
    return Hunk(line, (new or old).end, *ranges, added, removed, context, Style.CONTEXT, fault)


def _tally(text: Text, half: Half) -> tuple[int, int]:
    """How many lines of the half are changed, and how many are context."""
    marks = text.marks[half.body : half.end]
    context = marks.count(" ") + marks.count(BLANK)
    return len(marks) - context - marks.count("\\"), context


def _claimed(half: Half, actual: int) -> int:
    """A lone number stands for one line or for none, and `0,0` for none."""
    if half.last is None:
        return min(actual, 1)
    return half.last - half.first + 1 if half.last else 0


def read_normal_hunk(text: Text, line: int) -> Hunk:
    """Read the hunk at a line like `3,4c3`. The cursor continues at the hunk's `end`."""
    match = _NORMAL_HEADER.match(text.content(line))
    assert match, "callers have seen is_normal_hunk"
    old_start, command, new_start = int(match[1]), match[3], int(match[4])
    old = 0 if command == "a" else int(match[2] or old_start) - old_start + 1
    new = 0 if command == "d" else int(match[5] or new_start) - new_start + 1
    end = line + 1
    while text.mark(end) in "<>\\" or (text.content(end) == "---" and text.mark(end + 1) == ">"):
        end += 1
    added, removed = text.marks.count(">", line, end), text.marks.count("<", line, end)
    fault = None if (removed, added) == (old, new) else Fault.COUNT
    return Hunk(line, end, old_start, old, new_start, new, added, removed, 0, Style.NORMAL, fault)
