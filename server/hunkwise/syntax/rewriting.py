"""Splitting, reversing and removing the pieces of a unified diff. Each result is a valid patch."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, headers, paths
from hunkwise.syntax.model import Dialect, Hunk, Section, Side, Status
from hunkwise.text import Edit, Span, Text

_BETWEEN_CHANGES = regex(r"(?<=[-+])[ \n]+(?=[-+])")
_CHANGES = regex(r"(?:[-+]\\?)+")
_SWAPPED = {"+": "-", "-": "+"}
_PAIRED_FIELDS = (("--- ", "+++ "), ("old mode ", "new mode "), ("rename from ", "rename to "))
_MODE_CHANGE = regex(r"(?<=^File mode changed \()(\d+)( \S+ )(\d+)")
_INDEX = regex(r"index ([0-9a-f]+)\.\.([0-9a-f]+)")


def split_hunk(text: Text, hunk: Hunk, near: int) -> list[Edit]:
    """Split in the context nearest to a line. git needs context after a hunk more than before."""
    body = text.marks[hunk.body : hunk.end]
    last_run = body[len(body.rstrip("+-\\")) :]
    cuts = [
        (max(gap.start() - near, near - gap.end(), 0), cut)
        for gap in _BETWEEN_CHANGES.finditer(text.marks, hunk.body, hunk.end)
        if (cut := _cut_in(gap, is_last=gap.end() + len(last_run) == hunk.end))
    ]
    if not cuts:
        return []
    _, cut = min(cuts)
    above = text.marks[hunk.body : cut]
    old, new = (len(above) - above.count(other) for other in "+-")
    old_before, new_before = hunk.first(Side.OLD), hunk.first(Side.NEW)
    first = headers.header(old_before, old, new_before, new)
    second = headers.header(
        old_before + old, hunk.old_length - old, new_before + new, hunk.new_length - new
    )
    return [
        Edit(headers.ranges_span(text, hunk), first),
        Edit(Span.at(cut), second + text.line_end(hunk.line)),
    ]


def _cut_in(gap: re.Match[str], *, is_last: bool) -> int | None:
    """A last change with no context after it needs a line before it, or git cannot place it."""
    kept = min(max(3, (len(gap[0]) + 1) // 2), len(gap[0]) - is_last)
    return gap.start() + kept if kept else None


def reverse_hunk(text: Text, hunk: Hunk) -> list[Edit]:
    ranges = headers.ranges_span(text, hunk)
    _, old, new, _ = text.lines[hunk.line][: ranges.end_column].split(" ")
    edits = [Edit(ranges, f"@@ -{new[1:]} +{old[1:]} @@")]
    for run in _CHANGES.finditer(text.marks, hunk.body, hunk.end):
        edits += _reversed_run(text, *run.span(), text.line_end(hunk.line))
    return edits


def _reversed_run(text: Text, start: int, end: int, line_end: str) -> Iterator[Edit]:
    """Removed lines go first, unless moving lines would let an editor change their CRs."""
    lines = [line.removesuffix(line_end[:-1]) for line in text.lines[start:end]]
    if any("\r" in line for line in lines):
        changes = (line for line in range(start, end) if text.marks[line] in _SWAPPED)
        yield from (Edit(Span.on(line, 0, 1), _SWAPPED[text.marks[line]]) for line in changes)
        return
    by_mark: dict[str, list[str]] = {"-": [], "+": []}
    mark = ""
    for line in lines:
        mark = _SWAPPED.get(line[0], mark)
        by_mark[mark].append(line if line[0] == "\\" else mark + line[1:])
    yield Edit(text.block_span(start, end), line_end.join(by_mark["-"] + by_mark["+"]))


def reverse_section(text: Text, section: Section) -> list[Edit]:
    """No edit for a copy or a binary file, which have no reverse that a header can state."""
    if section.binary or section.status is Status.COPIED:
        return []
    header = [text.content(line) for line in range(section.start, section.header_end)]
    edits = [
        Edit(text.line_span(section.start + index), new)
        for index, (old, new) in enumerate(
            zip(header, _reversed_header(section, header), strict=True)
        )
        if old != new
    ]
    return edits + [edit for hunk in section.hunks for edit in reverse_hunk(text, hunk)]


def _reversed_header(section: Section, header: list[str]) -> Iterator[str]:
    old, new = section.old_path or section.path or "", section.path or ""
    if section.dialect is Dialect.PACKAGE:
        yield paths.join_arrow(new, old) if old != new else header[0]
        yield from (_MODE_CHANGE.sub(r"\3\2\1", line) for line in header[1:])
        return
    swaps = {a: b for pair in _PAIRED_FIELDS for a, b in (pair, pair[::-1])}
    values = {
        key: line.removeprefix(key) for line in header for key in swaps if line.startswith(key)
    }
    for line in header:
        key = next((key for key in swaps if line.startswith(key) and swaps[key] in values), None)
        if key:
            value = values[swaps[key]]
            if key in ("--- ", "+++ "):
                value = re.sub('^("?)[ab]/', r"\1a/" if key == "--- " else r"\1b/", value)
            yield key + value
        elif line.startswith("diff --git ") and old != new:
            prefixes = ("a/", "b/") if section.old_name != section.old_path else ("", "")
            yield f"diff --git {paths.quote(prefixes[0] + new)} {paths.quote(prefixes[1] + old)}"
        elif line.startswith(("new file mode", "deleted file mode")):
            yield ("deleted" if line[0] == "n" else "new") + line[line.index(" ") :]
        else:
            yield _INDEX.sub(r"index \2..\1", line, count=1)


def remove_hunk(text: Text, section: Section, hunk: Hunk) -> list[Edit]:
    if len(section.hunks) > 1:
        shift = hunk.added - hunk.removed
        later = (other for other in section.hunks if other.line > hunk.line and not other.fault)
        return [Edit(_lines(text, hunk.line, hunk.end), "")] + [
            edit
            for other in later
            for edit in headers.renumber(
                text, other, other.first(Side.OLD), max(0, other.first(Side.NEW) - shift)
            )
        ]
    moves = section.status.has_source
    changes_mode = section.status is Status.MODIFIED and section.old_mode != section.new_mode
    if section.dialect is Dialect.GIT and (moves or changes_mode):
        names = hunk.line - 2 if boundaries.is_name_pair(text, hunk.line - 2) else hunk.line
        return [
            Edit(_lines(text, names - text.content(names - 1).startswith("index "), hunk.end), "")
        ]
    return remove_section(text, section)


def remove_section(text: Text, section: Section) -> list[Edit]:
    gap = (
        section.dialect is Dialect.PACKAGE
        and section.start > 0
        and not text.content(section.start - 1)
    )
    return [Edit(_lines(text, section.start - gap, section.end), "")]


def _lines(text: Text, start: int, end: int) -> Span:
    """Whole lines. At the end of a text with no final newline, the line end before them goes."""
    if end == len(text) and start:
        return Span(start - 1, len(text.content(start - 1)), *text.whole_lines(start, end).end)
    return text.whole_lines(start, end)


def is_strictly_valid(text: Text, hunks: tuple[Hunk, ...]) -> bool:
    """A second opinion on rewritten hunks, from a parser that recovers from nothing."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    body = (f"{line}\n" for hunk in hunks for line in text.lines[hunk.line : hunk.end])
    try:
        parsed = PatchSet(iter(["--- a\n", "+++ b\n", *body]))
    except UnidiffParseError:
        return False
    counts = [(hunk.added, hunk.removed) for file in parsed for hunk in file]
    return counts == [(hunk.added, hunk.removed) for hunk in hunks]
