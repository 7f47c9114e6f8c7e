"""Unified and combined hunks.

A hunk's counts are trusted when they end at a plausible boundary. Otherwise its body is recovered
from the shape of its lines, so that one fault does not disturb what follows.
"""

import re
from collections.abc import Iterator

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries
from hunkwise.syntax.model import Fault, Hunk, Style
from hunkwise.text import BLANK, Text

_NUMBER = r"([0-9]{1,18})"
HEADER = regex(rf"@@ -{_NUMBER}(?:,{_NUMBER})? \+{_NUMBER}(?:,{_NUMBER})? @@")
COMBINED_HEADER = regex(r"(@{3,65}) ((?:-[0-9,]++ )++\+[0-9,]++) \1")
RANGE = regex(rf"[-+]{_NUMBER}(?:,{_NUMBER})?")

_BODY_MARKS = " +-\\"
_BODY_RUN = regex(r"[ +\-\\]*")
_LOOSE_RUN = regex(r"[ +\-\\\n]*")
_STRAY = regex(r"[^ +\-\\\n]")
_DIFFSTAT = regex(r" [^|]++\| ++(?:\d++ ?[-+]*+|Bin.*)\r?$")
_ONELINE = regex(r"(?:[-+<>=] )?[0-9a-f]{7,64} \S")
_MOST_STRAYS_IN_A_ROW = 3
_SOUND = Style.UNIFIED, None, ()


def usual_hunks(text: Text, line: int) -> Iterator[Hunk]:
    """Read hunks for as long as they are usual, as nearly all are.

    Such a hunk is one run of prefixed lines that fits its counts, up to a `@@` or `diff` line.
    """
    lines, marks = text.lines, text.marks
    match_header, match_body, make = HEADER.match, _BODY_RUN.match, tuple.__new__
    while marks[line : line + 1] == "@" and (header := match_header(lines[line])):
        old_start, old, new_start, new = map(int, header.groups("1"))
        body = match_body(marks, line + 1)[0]  # type: ignore[index]
        context, added, removed = body.count(" "), body.count("+"), body.count("-")
        end = line + 1 + len(body)
        if (
            context + removed != old
            or context + added != new
            or marks[end : end + 1] not in "@d"
            or (marks[end - 2 : end] == "-+" and boundaries.is_certain_file_header(text, end - 2))
        ):
            break
        numbers = line, end, old_start, old, new_start, new, added, removed, context
        yield make(Hunk, numbers + _SOUND)
        line = end


def read_hunk(text: Text, line: int, *, package: bool = False) -> Hunk:
    """Read the hunk whose `@@` line is `line`. The cursor continues at the hunk's `end`."""
    if usual := next(usual_hunks(text, line), None):
        return usual
    header = HEADER.match(text.lines[line])
    if not header:
        return _read_combined(text, line) or _read_unnumbered(text, line, Fault.BROKEN_HEADER)
    old_start, old, new_start, new = map(int, header.groups("1"))
    body = line + 1
    counted_end = _end_by_counts(text, body, old, new, package)
    if counted_end and counted_end > body and _is_plausible_end(text, counted_end, package):
        end = counted_end
    else:
        end = _with_blank_context(text, body, _end_by_shape(text, body), old, new, package)
    hunk = measured(text, Hunk(line, end, old_start, old, new_start, new, 0, 0, 0))
    fits = (hunk.old_length, hunk.new_length) == (old, new)
    return hunk if fits else hunk._replace(fault=Fault.COUNT)


def read_headless_hunk(text: Text, line: int) -> Hunk | None:
    """Read body lines that stand where a `@@` line should."""
    if text.mark(line) not in " +-" or boundaries.is_signature(text, line):
        return None
    hunk = _read_unnumbered(text, line, Fault.NO_HEADER)
    return hunk if hunk.added or hunk.removed else None


def as_counted(text: Text, hunk: Hunk) -> Hunk | None:
    """Read a miscounted hunk as git does, to where its counts end, if its body reaches that far."""
    if hunk.style is not Style.UNIFIED or hunk.fault is not Fault.COUNT:
        return None
    old, new, end = hunk.old_count, hunk.new_count, hunk.body
    while (old > 0 or new > 0) and end < hunk.end:
        old -= text.marks[end] not in "+\\"
        new -= text.marks[end] not in "-\\"
        end += 1
    end += text.mark(end) == "\\"
    return None if old or new else measured(text, hunk._replace(end=end, fault=None))


def unprefixed_end(text: Text, start: int) -> int:
    """The end of the few lines after a hunk that could be its own, had they a prefix."""
    end, limit = start, min(len(text) - 1, start + _MOST_STRAYS_IN_A_ROW)
    while end < limit and text.marks[end] not in _BODY_MARKS and not _ends_body(text, end):
        end += 1
    is_spacing = _is_blank_to_end(text, start) or boundaries.is_package_path(text, start + 1)
    return start if is_spacing else end


def write_range(before: int, length: int, *, spell_one: bool = False) -> str:
    """One side of a `@@` line, for `length` lines that follow `before` others."""
    start = before + bool(length)
    return str(start) if length == 1 and not spell_one else f"{start},{length}"


def _read_unnumbered(text: Text, line: int, fault: Fault) -> Hunk:
    hunk = Hunk(line, line, 0, 0, 0, 0, 0, 0, 0, fault=fault)
    return measured(text, hunk._replace(end=_end_by_shape(text, hunk.body)))


def _run_end(run: re.Pattern[str], marks: str, start: int) -> int:
    match = run.match(marks, start)
    return match.end() if match else start


def measured(text: Text, hunk: Hunk) -> Hunk:
    """The hunk, with the numbers that its body has."""
    marks, body, end = text.marks, hunk.body, hunk.end
    added, removed = marks.count("+", body, end), marks.count("-", body, end)
    return hunk._replace(
        added=added,
        removed=removed,
        context=end - body - added - removed - marks.count("\\", body, end),
        strays=tuple(stray.start() - hunk.line for stray in _STRAY.finditer(marks, body, end)),
    )


def _last_line(text: Text, package: bool) -> int:
    """Where lines run out. A package diff has no final newline, so an empty last line is real."""
    return len(text) - (not package and not text.lines[-1])


def _end_by_counts(text: Text, line: int, old: int, new: int, package: bool) -> int | None:
    """Where the header says that the body ends, if the lines up to there can be a body."""
    marks, limit = text.marks, _last_line(text, package)
    body = line
    run_end = _run_end(_BODY_RUN, marks, line)
    context = marks.count(" ", line, run_end)
    if (marks.count("-", line, run_end), marks.count("+", line, run_end)) == (
        old - context,
        new - context,
    ):
        line, old, new = run_end, 0, 0
    while (old > 0 or new > 0) and line < limit:
        mark = marks[line]
        if mark not in _BODY_MARKS and mark != BLANK and _ends_body(text, line):
            return None
        old -= mark not in "+\\"
        new -= mark not in "-\\"
        line += 1
    if old or new:
        return None
    if line > body and (
        boundaries.is_certain_signature(text, line - 1)
        or boundaries.is_certain_signature(text, line - 2)
        or boundaries.is_certain_file_header(text, line - 2)
        or (package and text.mark(line - 1) == BLANK and _lost_separator(text, line))
    ):
        return None
    return line + (text.mark(line) == "\\")


def _lost_separator(text: Text, line: int) -> bool:
    """Whether counts that end at `line` took the empty line between two sections for context."""
    return text.mark(line) not in _BODY_MARKS and boundaries.is_package_path(text, line)


def _ends_body(text: Text, line: int) -> bool:
    """Whether a line with no prefix belongs to something other than the hunk before it."""
    return (
        boundaries.is_hunk_header(text, line)
        or boundaries.is_opener(text, line)
        or boundaries.is_package_path(text, line)
        or text.content(line) == "```"
    )


def _is_plausible_end(text: Text, line: int, package: bool) -> bool:
    mark = text.mark(line)
    if mark == " " and (_DIFFSTAT.match(text.lines[line][:4096]) or _is_blank_to_end(text, line)):
        return True
    if mark in "+-" and not package and is_marked_commit(text, line):
        return True
    if mark in _BODY_MARKS:
        lone_rule = text.mark(line + 1) not in _BODY_MARKS + "@" and not (
            package or boundaries.is_opener(text, line + 1) or _is_removal_before_end(text, line)
        )
        return (
            boundaries.is_file_header(text, line)
            or (text.lines[line].startswith("--") and lone_rule)
            or (not package and _is_foreign_tail(text, line))
        )
    if mark != BLANK:
        return True
    if _is_blank_to_end(text, line):
        return True
    # Past an empty line, prefixed lines are prose, unless they run on into the next hunk.
    shape_end = _end_by_shape(text, line)
    return shape_end == line or not (package or boundaries.is_hunk_header(text, shape_end))


def is_marked_commit(text: Text, line: int) -> bool:
    """Whether this is a commit of `git log --oneline` with `--boundary` or `--cherry-mark`."""
    after = text.content(line + 1)
    is_followed = after.startswith("diff --") or _ONELINE.match(after) or line + 2 >= len(text)
    return bool(_ONELINE.match(text.lines[line]) and is_followed)


def _is_blank_to_end(text: Text, line: int) -> bool:
    return len(text) - line < 100 and not any(map(str.strip, text.lines[line:]))


def _is_foreign_tail(text: Text, line: int) -> bool:
    """Whether the last lines of a file start in a way that no diff tool continues a hunk."""
    return text.marks[line - 1 : line + 1] == "+-" and not boundaries.is_hunk_header(
        text, _end_by_shape(text, line)
    )


def _is_removal_before_end(text: Text, line: int) -> bool:
    """Whether a last line like `-- item` is a removed line, and not a rule or a MIME boundary."""
    return bool(re.match(r"-{2,3} ?[A-Za-z]", text.lines[line])) and line + 2 >= len(text)


def _end_by_shape(text: Text, line: int) -> int:
    """The end of the lines that look like a body, without empty lines after it."""
    end = line
    while True:
        for at in range(line, run_end := _run_end(_LOOSE_RUN, text.marks, line)):
            mark = text.marks[at]
            if mark == "-" and (
                boundaries.is_file_header(text, at) or boundaries.is_signature(text, at)
            ):
                return end
            if mark != BLANK:
                end = at + 1
        # A few lines without a prefix are inside the body if it goes on straight after them.
        line = run_end
        while line < min(len(text), run_end + _MOST_STRAYS_IN_A_ROW):
            if not _STRAY.match(text.marks, line) or _ends_body(text, line):
                break
            line += 1
        resumes = text.mark(line) in _BODY_MARKS and not boundaries.is_name_pair(text, line)
        if end < run_end or line == run_end or not resumes:
            return end


def _with_blank_context(text: Text, body: int, end: int, old: int, new: int, package: bool) -> int:
    """Take in as many empty lines after the body as make one of the two counts right."""
    lines = end - body - text.marks.count("\\", body, end)
    shortfalls = (
        old - lines + text.marks.count("+", body, end),
        new - lines + text.marks.count("-", body, end),
    )
    blanks = min((short for short in shortfalls if short >= 0), default=0)
    stop = end + blanks
    if stop > _last_line(text, package) or text.marks.count(BLANK, end, stop) < blanks:
        return end
    return end if package and blanks and _lost_separator(text, stop) else stop


def combined_ranges(header: str) -> list[tuple[int, int]] | None:
    """Start and count for each parent and then for the result."""
    match = COMBINED_HEADER.match(header)
    ranges = [RANGE.fullmatch(word) for word in match[2].split()] if match else []
    if not match or len(ranges) != len(match[1]) or not all(ranges):
        return None
    return [(int(found[1]), int(found[2] or 1)) for found in ranges if found]


def combined_presence(line: str, parents: int) -> list[bool]:
    """For each parent and then for the result, whether it has this line of a combined hunk."""
    prefix = line[:parents].rstrip("\r").ljust(parents)
    if "-" in prefix:
        return [*(mark == "-" for mark in prefix), False]
    return [*(mark == " " for mark in prefix), True]


def combined_lengths(text: Text, body: int, end: int, parents: int) -> list[int]:
    rows = [combined_presence(line, parents) for line in text.lines[body:end] if line[:1] != "\\"]
    return [sum(row[column] for row in rows) for column in range(parents + 1)]


def _read_combined(text: Text, line: int) -> Hunk | None:
    ranges = combined_ranges(text.lines[line])
    if not ranges:
        return None
    body, parents = line + 1, len(ranges) - 1
    claimed = [count for _, count in ranges]
    end = _end_by_shape(text, body)
    lengths = combined_lengths(text, body, end, parents)
    blanks = claimed[-1] - lengths[-1]
    if 0 < blanks == text.marks.count(BLANK, end, min(end + blanks, len(text) - 1)):
        end, lengths = end + blanks, [length + blanks for length in lengths]
    rows = (combined_presence(row, parents) for row in text.lines[body:end] if row[:1] != "\\")
    context = sum(row[0] and row[-1] for row in rows)
    added, removed = lengths[-1] - context, lengths[0] - context
    fault = None if lengths == claimed else Fault.COUNT
    return Hunk(line, end, *ranges[0], *ranges[-1], added, removed, context, Style.COMBINED, fault)
