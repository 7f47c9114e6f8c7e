"""The lines between a diff's sections that may pass for part of it, and are not read."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, detect, git, stamps
from hunkwise.syntax.model import Changeset, Commit, Dialect, Section
from hunkwise.text import Text

_LIKE_A_CHANGE = regex(r"\+|@@|\\ |-(?! |-+$|\t-\t)")
"""Unlike a bullet, a rule or a binary file's line of `--numstat`."""
_LIKE_A_LINE = regex(r"\+|-(?![-=])")
"""Unlike a signature, a rule or a MIME boundary."""
_FENCE = ("```", "~~~")


class Gap(NamedTuple):
    lines: list[int]
    """Those that may pass for part of the diff."""
    form: detect.UnreadForm | None
    """Where they hold a diff in a form that is not read."""
    in_header: bool = False
    """Whether they are lines of a header, of which only a part was read."""


def gaps_in_headers(text: Text, changeset: Changeset) -> Iterator[Gap]:
    for section in changeset.sections:
        if lines := list(stamps.unread_in_header(text, section)):
            yield Gap(lines, None, in_header=True)


def gaps_in_commit(text: Text, changesets: tuple[Changeset, ...], index: int) -> Iterator[Gap]:
    """Find what passes for added or removed lines below a commit's sections, up to a signature."""
    changeset = changesets[index]
    if not isinstance(changeset.heading, Commit) or not changeset.sections:
        return
    end = changesets[index + 1].start if index + 1 < len(changesets) else len(text)
    below = range(changeset.end, end)
    if not changeset.heading.history:
        end = next((line for line in below if boundaries.is_signature(text, line)), end)
    between = (range(a.end, b.start) for a, b in pairwise(changeset.sections))
    for gap in (*between, range(changeset.end, end)):
        if lines := [line for line in gap if _LIKE_A_LINE.match(text.lines[line])]:
            yield Gap(lines, None)


def gaps_in(
    text: Text, changesets: tuple[Changeset, ...], index: int, *, strict: bool, top: int = 0
) -> Iterator[Gap]:
    """Find the unread text of one changeset. A commit's message and signature are not looked at.

    With `strict`, all text between two sections counts, and elsewhere whatever looks like a
    changed line. Otherwise only a diff in an unread form does. The diff starts at line `top`.
    """
    changeset = changesets[index]
    end = changesets[index + 1].start if index + 1 < len(changesets) else len(text)
    start = changeset.heading.end if changeset.heading else changeset.start if index else top
    is_commit = isinstance(changeset.heading, Commit)
    if not index and changeset.heading:
        yield from _gap(text, range(changeset.start), strict, inside=False)
    for number, section in enumerate(changeset.sections):
        if section.start > start and (number or strict or not is_commit):
            inside = bool(number or changeset.title)
            yield from _gap(text, range(start, section.start), strict, inside=inside)
        start = section.end
        for lines in _within(text, section) if strict else ():
            yield from _gap(text, lines, strict, inside=True)
    if start < end and (strict or not is_commit):
        runs_on = index + 1 < len(changesets) and not changesets[index + 1].heading
        yield from _gap(text, range(start, end), strict, inside=runs_on)


def _within(text: Text, section: Section) -> Iterator[range]:
    """Find the lines that the scanner stepped over on its way to a hunk."""
    yield from (range(a.end, b.line) for a, b in pairwise(section.hunks) if a.end < b.line)
    if section.hunks and section.dialect is Dialect.CLASSIC:
        header = range(section.start, section.header_end)
        names = (line for line in header if boundaries.is_name_pair(text, line))
        yield range(next(names, header.stop) + 2, header.stop)


def _gap(text: Text, lines: range, strict: bool, *, inside: bool) -> Iterator[Gap]:
    written = [line for line in lines if text.lines[line].strip()]
    form = next(filter(None, (detect.disguised_form(text, line) for line in written)), None)
    if form:
        yield Gap([line for line in written if line >= form.line], form)
    elif strict and (suspects := [line for line in written if _counts(text, line, inside)]):
        yield Gap(suspects, None)


def _counts(text: Text, line: int, inside: bool) -> bool:
    content = text.content(line)
    if content.startswith(_FENCE) or boundaries.is_signature(text, line):
        return False
    is_like_header = boundaries.is_opener(text, line) or git.FIELD.match(content) or "→" in content
    return inside or bool(is_like_header or _LIKE_A_CHANGE.match(content))
