"""The lines that sum up a diff: those of `--stat`, `--numstat`, `--summary` and `--raw`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import paths
from hunkwise.syntax.model import Changeset, Commit, Section
from hunkwise.text import Text, to_bytes


class Form(Enum):
    TOTALS = auto()
    STAT = auto()
    NUMSTAT = auto()
    RAW = auto()
    CREATE_OR_DELETE = auto()
    MODE_CHANGE = auto()
    SIMILAR = auto()
    MORE = auto()
    """The dots with which `--stat-count` leaves files out."""


_PATTERNS = {
    Form.TOTALS: regex(
        r" (?P<files>\d{1,9}) files? changed(?:, (?P<added>\d{1,9}) insertions?\(\+\))?"
        r"(?:, (?P<removed>\d{1,9}) deletions?\(-\))?"
    ),
    Form.STAT: regex(
        r" (?P<name>\S(?:.*?\S)??)(?: \((?P<note>new(?: \+[xl])?|gone|mode [-+][xl])\))? ++\| *+"
        r"(?:(?P<lines>\d{1,9})(?: (?P<plus>\+*+)(?P<minus>-*+))?"
        r"|Bin(?: (?P<old>\d{1,18}) -> (?P<new>\d{1,18}) bytes)?)"
    ),
    Form.NUMSTAT: regex(r"(?:(?P<added>\d{1,9})\t(?P<removed>\d{1,9})|-\t-)\t(?P<name>.+)"),
    Form.RAW: regex(
        r":(?P<old_mode>\d{6}) (?P<new_mode>\d{6}) (?P<old>[0-9a-f]+)\.* (?P<new>[0-9a-f]+)\.* "
        r"(?P<status>[A-Z])(?P<score>\d{1,3})?\t(?P<name>.+)"
    ),
    Form.CREATE_OR_DELETE: regex(r" (?P<verb>create|delete) mode (?P<mode>\d+) (?P<name>.+)"),
    Form.MODE_CHANGE: regex(
        r" mode change (?P<old_mode>\d+) => (?P<new_mode>\d+)(?: (?P<name>.+))?"
    ),
    Form.SIMILAR: regex(r" (?P<verb>rename|copy|rewrite) (?P<name>.+) \((?P<score>\d{1,9})%\)"),
    Form.MORE: regex(r" \.\.\."),
}
_ONELINE = regex(r"[0-9a-f]{7,64} |commit [0-9a-f]{7}")
_LONGEST_LINE = 8192


class StatLine(NamedTuple):
    line: int
    form: Form
    match: re.Match[str]


class Block(NamedTuple):
    lines: list[StatLine]
    sections: tuple[Section, ...]
    """Those that the lines sum up."""


def blocks_in(
    text: Text, changeset: Changeset, outer: range, *, may_be_log: bool
) -> Iterator[Block]:
    """Find the summing lines in `outer`, the changeset with the text around it.

    They speak of the sections below them, up to the next such lines: a log in a format of the
    user's own is a single changeset. Below the last section, they speak of all.
    """
    sections = changeset.sections
    if not sections:
        return
    starts = [_after_message(text, changeset, outer), *(section.end for section in sections)]
    found = []
    for index, section in enumerate(sections):
        is_unheaded = may_be_log and bool(index or not changeset.heading)
        if lines := _read(text, range(starts[index], section.start), is_unheaded):
            found.append((index, lines))
    ends = [*(index for index, _ in found[1:]), len(sections)]
    for (index, lines), end in zip(found, ends, strict=False):
        yield Block(lines, sections[index:end])
    if lines := _read(text, range(starts[-1], outer.stop)):
        yield Block(lines, sections)


def _after_message(text: Text, changeset: Changeset, outer: range) -> int:
    """Skip a mail's message, which may quote any diffstat. A log indents its messages."""
    heading, first = changeset.heading, changeset.sections[0].start
    if not isinstance(heading, Commit):
        return outer.start
    if heading.history:
        return heading.end
    rules = (line for line in range(first, heading.end - 1, -1) if text.content(line) == "---")
    return next(rules, first)


def _read(text: Text, lines: range, may_hold_commits: bool = False) -> list[StatLine]:
    found: list[StatLine] = []
    for line in lines:
        if stat := read_line(text, line):
            found.append(stat)
        elif may_hold_commits and _ONELINE.match(text.content(line)):
            found.clear()  # Those were of a commit that shows no file.
    return found


def read_line(text: Text, line: int) -> StatLine | None:
    content = text.content(line)[:_LONGEST_LINE].rstrip(" ")
    matches = ((form, pattern.fullmatch(content)) for form, pattern in _PATTERNS.items())
    return next((StatLine(line, form, match) for form, match in matches if match), None)


def spellings(old: str, new: str) -> Iterator[str]:
    """List how a summing line may name a file or a move, the usual way first."""
    quotings = paths.quote, _quote_ascii
    # `--no-index` drops the slash of an absolute path from a header, and keeps it here.
    for quote, (old_root, new_root) in product(quotings, product(("", "/"), repeat=2)):
        before, after = old_root + old, new_root + new
        if before == after:
            yield quote(after).rstrip(" ")
            continue
        plain = quote(before) == before and quote(after) == after
        yield _braced(before, after).rstrip(" ") if plain else f"{quote(before)} => {quote(after)}"
        yield f"{quote(before)}\t{quote(after)}".rstrip(" ")


def _quote_ascii(name: str) -> str:
    """Quote a name as git does with `core.quotePath` off."""
    inner = "".join(c if to_bytes(c)[0] > 127 else paths.quote(c, always=True)[1:-1] for c in name)
    return name if inner == name else f'"{inner}"'


def _braced(old: str, new: str) -> str:
    """Write a move as `src/{a => b}/c`. The common start and end may share a slash."""
    head = os.path.commonprefix([old, new]).rfind("/") + 1  # noqa: RUF071 - by characters.
    rests = [name[max(head - 1, 0) :][::-1] for name in (old, new)]
    tail = os.path.commonprefix(rests).rfind("/") + 1  # noqa: RUF071
    move = f"{old[head : len(old) - tail]} => {new[head : len(new) - tail]}"
    return f"{old[:head]}{{{move}}}{old[len(old) - tail :]}" if head or tail else move
