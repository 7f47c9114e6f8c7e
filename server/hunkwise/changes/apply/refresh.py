"""Rebuilds a hunk's context from the file as it is now."""

from __future__ import annotations

from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.changes.difference import squeezed
from hunkwise.syntax import headers
from hunkwise.syntax.lines import USUAL_CONTEXT, HunkLine, hunk_lines, side_lines
from hunkwise.syntax.model import Hunk, Side
from hunkwise.text import Edit, Text

_SLACK = 20


def refresh(text: Text, hunk: Hunk, file: list[str], near: int) -> list[Edit]:
    """No edit unless every removed line is found, and every added one has a neighbour that is."""
    lines = hunk_lines(text, hunk)
    places = _places(side_lines(lines, Side.OLD), file, near)
    removed: set[int] = set()
    added: dict[int, list[str]] = {}
    previous = None
    for index, line in enumerate(lines):
        if line.old is not None:
            previous = places[line.line] + 1 if line.line in places else None
            if line.new is None:
                if previous is None:
                    return []
                removed.add(previous - 1)
            continue
        if previous is None:
            following = next((later.line for later in lines[index:] if later.old is not None), -1)
            if following not in places:
                return []
            previous = places[following]
        added.setdefault(previous, []).append(line.text)
    if not removed and not added:
        return []
    start = max(0, min([*removed, *added]) - USUAL_CONTEXT)
    end = min(len(file), max([*(index + 1 for index in removed), *added]) + USUAL_CONTEXT)
    body = []
    for index in range(start, end + 1):
        body += [f"+{line}" for line in added.get(index, [])]
        body += [("-" if index in removed else " ") + file[index]] if index < end else []
    return _edits(text, hunk, body, start, end - start)


def _places(wanted: list[HunkLine], file: list[str], near: int) -> dict[int, int]:
    """For each of the hunk's old lines that the file has, whitespace aside, its index there."""
    start = max(0, near - _SLACK)
    window = file[start : near + len(wanted) + _SLACK]
    blocks = changed_blocks([squeezed(line.text) for line in wanted], list(map(squeezed, window)))
    lost = {index for block in blocks for index in range(block.old_start, block.old_end)}
    extra = {index for block in blocks for index in range(block.new_start, block.new_end)}
    kept = (line.line for index, line in enumerate(wanted) if index not in lost)
    found = (start + index for index in range(len(window)) if index not in extra)
    return dict(zip(kept, found, strict=True))


def _edits(text: Text, hunk: Hunk, body: list[str], start: int, length: int) -> list[Edit]:
    line_end = text.line_end(hunk.line)
    written = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in body
    )
    if line_end == "\r\n":
        written = written.replace("\r\n", "\n").replace("\n", line_end)
    if hunk.end == len(text):
        written = written.removesuffix(line_end)
    shift = hunk.first(Side.NEW) - hunk.first(Side.OLD)
    new_length = length + hunk.added - hunk.removed
    header = headers.header(start, length, max(0, start + shift), new_length)
    return [
        Edit(headers.ranges_span(text, hunk), header),
        Edit(text.whole_lines(hunk.body, hunk.end), written),
    ]
