"""Finds where hunks with no numbers go, and writes them so that git takes them."""

from __future__ import annotations

from operator import attrgetter
from typing import NamedTuple

from hunkwise.changes.apply.placement import File
from hunkwise.syntax import headers
from hunkwise.syntax.lines import USUAL_CONTEXT, HunkLine, heading, side_lines
from hunkwise.syntax.model import Section, Side, Status, Style
from hunkwise.text import BLANK, Edit, Text


class Numbering(NamedTuple):
    places: dict[int, int]
    """How many fit, by the line of each hunk that has no numbers."""
    edits: list[Edit]
    """Empty unless every hunk of the section has its one place."""


class _Block:
    """A hunk at its place. Each line of the body is a mark and the file's text."""

    def __init__(self, start: int, body: list[str], heading: str) -> None:
        self.start, self.body, self.heading = start, body, heading

    def length(self, side: Side) -> int:
        return sum(line[0] != ("+" if side is Side.OLD else "-") for line in self.body)

    @property
    def end(self) -> int:
        return self.start + self.length(Side.OLD)


def number_hunks(text: Text, section: Section, file: File) -> Numbering:
    hunks = [hunk for hunk in section.hunks if hunk.added or hunk.removed]
    places, blocks = {}, []
    for hunk in hunks:
        lines = file.as_in_file(text, section, hunk)
        if section.status is Status.ADDED:  # An empty line can only have lost its `+`.
            lines = [li._replace(old=None) if text.marks[li.line] == BLANK else li for li in lines]
        if hunk.numbered:
            start = None if hunk.fault else file.find(hunk, lines, Side.OLD)
            starts = [] if start is None or hunk.style is not Style.UNIFIED else [start]
        else:
            starts = _starts(file.lines, [line.text for line in side_lines(lines, Side.OLD)])
            places[hunk.line] = len(starts)
        if len(starts) == 1:
            blocks.append(_Block(starts[0], list(map(_marked, lines)), heading(text, hunk)))
    first, end = section.hunks[0].line, section.end
    lines_in_hunks = {line for hunk in section.hunks for line in range(hunk.line, hunk.end)}
    has_prose = any(text.content(line) for line in {*range(first, end)} - lines_in_hunks)
    joined = _joined(blocks, file.lines) if len(blocks) == len(hunks) and not has_prose else []
    if not joined or (section.status is Status.REMOVED and joined[0].length(Side.NEW)):
        return Numbering(places, [])
    written, line_end = _written(joined), text.line_end(first)
    if text.line_end(first - 1) == line_end == "\r\n":
        written = written.replace("\r\n", "\n").replace("\n", line_end)
    if end == len(text):
        written = written.removesuffix(line_end)
    return Numbering(places, [Edit(text.whole_lines(first, end), written)])


def _marked(line: HunkLine) -> str:
    return (" " if line.is_context else "+" if line.old is None else "-") + line.text


def _starts(lines: list[str], wanted: list[str]) -> list[int]:
    if not wanted:
        return list(range(len(lines) + 1))
    candidates = (at for at, line in enumerate(lines) if line == wanted[0])
    return [at for at in candidates if lines[at : at + len(wanted)] == wanted]


def _joined(blocks: list[_Block], lines: list[str]) -> list[_Block]:
    """Put blocks in order and merge those that share context. Nothing, if their changes clash.

    git ties a hunk with no context after it to the end of the file, so such a one is given some.
    """
    joined: list[_Block] = []
    for block in sorted(blocks, key=attrgetter("start")):
        if block.body[-1][0] != " ":
            block.body += [f" {line}" for line in lines[block.end : block.end + USUAL_CONTEXT]]
        if not joined or block.start >= joined[-1].end:
            joined.append(block)
        elif not _absorb(joined[-1], block):
            return []
    return joined


def _absorb(first: _Block, second: _Block) -> bool:
    """Drop the context that two blocks share, and add the second to the first."""
    while second.start < first.end:
        if first.body[-1][0] == " ":
            first.body.pop()
        elif second.body[0][0] == " ":
            del second.body[0]
            second.start += 1
        else:
            return False
    is_ordered = first.body[-1][0] != "+" or second.body[0][0] != "+"
    first.body += second.body
    return is_ordered


def _written(blocks: list[_Block]) -> str:
    lines, shift = [], 0
    for block in blocks:
        old, new = block.length(Side.OLD), block.length(Side.NEW)
        header = headers.header(block.start, old, block.start + shift, new)
        lines += [f"{header} {block.heading}".rstrip() + "\n", *block.body]
        shift += new - old
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
