"""Commits whose header is one line: `--oneline`, `--format=reference` and `git diff-tree`.

Such a line could be any prose, so it counts only by its place among the sections.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, classic, stats
from hunkwise.syntax.model import Commit, Item, Section
from hunkwise.text import BLANK, Text

_ONELINE = regex(r"(?:[-+<>=] )?([0-9a-f]{7,64})(?: \(from [0-9a-f]+\))?(?:\t\S+)? (.*)")
_REFERENCE = regex(r"([0-9a-f]{7,64}) \((.*), \d{4}-\d\d-\d\d\)")
_DIFF_TREE = regex(r"([0-9a-f]{40}|[0-9a-f]{64})()")
_NOTES_OR_DIRSTAT = regex(r"Notes(?: \(.+\))?:$|    | +\d+\.\d% ")


def with_brief_headers(text: Text, items: Iterable[Item], top: int) -> Iterator[Item]:
    """Add these commits to what the scanner found. The diff starts at line `top`."""
    start, is_brief, in_message = top, False, False
    for item in items:
        is_section = type(item) is Section
        if item.start > start:
            gap = range(start, item.start)
            if is_brief:
                yield from _headers(text, gap)
            elif is_section and not in_message and (first := _first_header(text, gap)) is not None:
                is_brief = True
                yield from _headers(text, range(first, gap.stop))
        yield item
        start, is_brief, in_message = item.end, is_brief and is_section, not is_section
    if is_brief:
        yield from _headers(text, range(start, len(text)))


def _headers(text: Text, lines: range) -> Iterator[Commit]:
    return filter(None, (_read(text, line) for line in lines))


def _read(text: Text, line: int) -> Commit | None:
    content = text.content(line)
    match = (
        _REFERENCE.fullmatch(content) or _ONELINE.match(content) or _DIFF_TREE.fullmatch(content)
    )
    if not match or stats.read_line(text, line):
        return None
    return Commit(line, line + 1, match[1], match[2], history=True)


def _first_header(text: Text, gap: range) -> int | None:
    """Find the first of the headers that only git's own output keeps from the section below."""
    if not text.content(gap.stop).startswith("diff --"):
        return None
    # `git log -L` writes no `index` line, and an empty line below each header.
    first, may_be_line_log = None, boundaries.is_name_pair(text, gap.stop + 1)
    for line in reversed(gap):
        if _read(text, line):
            is_spaced = _REFERENCE.fullmatch(text.content(line)) or (
                may_be_line_log and (line == gap.start or not _read(text, line - 1))
            )
            if text.mark(line + 1) == BLANK and not is_spaced:
                break  # A list of commits, with a diff of them all below it.
            first = line
        elif not _is_filler(text, line):
            break
    return first


def _is_filler(text: Text, line: int) -> bool:
    content = text.content(line)
    return content in ("", "---") or bool(
        stats.read_line(text, line)
        or _NOTES_OR_DIRSTAT.match(content)
        or classic.mentioned_path(content)
    )
