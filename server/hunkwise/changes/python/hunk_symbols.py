"""The changed functions and classes that a section's hunks show, where no file is at hand.

A changed line counts only if the hunk, or its heading, tells whose it is. A method whose class is
not shown goes by its bare name.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.python import lexing
from hunkwise.changes.python.definitions import (
    HEAD,
    Block,
    blocks_of_tokens,
    named,
    own_lines,
    own_text,
)
from hunkwise.changes.python.model import SymbolChange
from hunkwise.changes.python.reader import READER
from hunkwise.lazy import regex
from hunkwise.syntax.lines import (
    HunkLine,
    context_around,
    heading,
    hunk_lines,
    section_lines,
    side_lines,
)
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Text

_METHOD = regex(r"\s*(?:async\s+)?def\s+\w+\(\s*(?:self|cls)\b")
_METHOD_HEADING = regex(r"(?:async )?def \w+\(self\b")
"""Not `cls`, which plain functions take too."""
_CLOSES_DOCSTRING = regex(r'\A\s*"""(?=\n\n)')
_JOINS_ANOTHER = regex(r"\s*@(?:[\w.]+\.(?:setter|getter|deleter)|(?:\w+\.)?overload)\b")
_UNKNOWN = "?"
"""Stands in a dotted name for a definition that is not shown."""
_MEMBER_INDENT = 4


class _Shown(NamedTuple):
    """What one side of one hunk has of a definition."""

    is_class: bool
    text: str
    changed: list[range]
    """Its own lines that only this side has, by their index in the file."""
    head: HunkLine | None
    """Its `def` or `class` line, unless that is above the hunk or is one more for an old name."""
    is_cut: bool
    """Whether it may go on below the hunk."""


_Sides = tuple[list[_Shown], list[_Shown]]


def shown_by(text: Text, section: Section) -> list[SymbolChange]:
    found: dict[str, _Sides] = defaultdict(lambda: ([], []))
    unsure: set[str] = set()
    for in_hunk in _by_hunk(text, section):
        for name, (old, new) in in_hunk.items():
            found[name][0].extend(old)
            found[name][1].extend(new)
            if _may_be_same(old, new):
                unsure.add(name)
    unsure |= _may_have_moved(found) | _unplaced(text, section, found)
    changed = (_change(name, *sides) for name, sides in found.items() if name not in unsure)
    return list({each.name: each for each in changed if each}.values())


def _by_hunk(text: Text, section: Section) -> Iterator[dict[str, _Sides]]:
    headings = [heading(text, hunk) for hunk in section.hunks]
    # git's Python driver heads a hunk with the nearest definition, however deep it is.
    are_nested = any(map(_METHOD_HEADING.match, headings))
    became: dict[str, str] = {}
    for hunk, title in zip(section.hunks, headings, strict=True):
        READER.check_patience()
        if not hunk.numbered:
            continue
        every = hunk_lines(text, hunk)
        before, after = context_around(every)
        found: dict[str, _Sides] = defaultdict(lambda: ([], []))
        # A heading is a line of the old file, which an earlier hunk may have changed.
        titles = [title, became.get(_title(title), title)]
        for at, side in enumerate(Side):
            lines = side_lines(every, side)
            for name, shown in _read(lines, side, titles[at], are_nested, after < before):
                found[name][at].append(shown)
            tops = (line.content for line in reversed(lines) if line.text[:1].isidentifier())
            titles[at] = next(tops, titles[at])
        if not are_nested:
            became[_title(titles[0])] = titles[1]
        yield found


def _title(line: str) -> str:
    return found[0] if (found := HEAD.match(line)) else line


def _read(
    lines: list[HunkLine], side: Side, title: str, are_nested: bool, ends_file: bool
) -> Iterator[tuple[str, _Shown]]:
    contents = [line.content for line in lines]
    source, first = "\n".join(contents), (lines[0].index_in(side) or 0) if lines else 0
    if first:
        source, closed = _CLOSES_DOCSTRING.subn(lambda m: m[0].replace('"', "_"), source)
        source = source if closed else lexing.from_code_on(source)
    within = _around(title, source, are_nested) if first else []
    last = len(source.rstrip().split("\n"))
    for name, block in named(blocks_of_tokens(source, within)):
        is_placed = not name.startswith(_UNKNOWN) or block.head < 0
        signature = "".join(contents[block.head : block.head + 2])
        if name.endswith(_UNKNOWN) or not (is_placed or _METHOD.match(signature)):
            continue
        ranges = own_lines(block, contents)
        changed = [at for each in ranges for at in each if not lines[at].is_context]
        joins = any(map(_JOINS_ANOTHER.match, contents[block.start : max(block.head, 0)]))
        yield (
            name,
            _Shown(
                block.is_class,
                own_text(block, ranges, contents),
                [range(first + at, first + at + 1) for at in changed],
                None if block.head < 0 or joins else lines[block.head],
                block.end >= last and not ends_file,
            ),
        )


def _around(title: str, source: str, are_nested: bool) -> list[Block]:
    """Make up the definitions in which a hunk starts."""

    def block(name: str, is_class: bool, indent: int, *members: Block) -> Block:
        return Block(name, is_class, indent, -1, 0, 0, members)

    code = [(len(t) - len(t.lstrip()), t.lstrip()) for _, t in lexing.logical_lines(source)]
    flush = next((line for indent, line in code if not indent), "")
    # The last lines of a decorator, or of a value: no heading tells of these.
    is_stray = flush.startswith((")", "]", "}")) and ":" not in flush
    found = None if is_stray else HEAD.match(title)
    if found and _METHOD_HEADING.match(title):
        method = block(found[2], False, _MEMBER_INDENT)
        return [block(_UNKNOWN, True, 0, method), method]
    if found and found[1] == "def" and not are_nested:
        has_methods = any(at == _MEMBER_INDENT and _METHOD_HEADING.match(line) for at, line in code)
        # A method's `self` may be on the line below its heading.
        if not (has_methods and title.endswith("(")):
            return [block(found[2], False, 0)]
    elif found and not are_nested:
        indents = [at for at, line in code if at and (line[0] == "@" or HEAD.match(line))]
        member = block(_UNKNOWN, False, min([_MEMBER_INDENT, *indents]))
        if member.indent not in indents:
            member.indent = 0  # With no member in sight, no line is known to be the class's own.
        return [block(found[2], True, 0, member), member]
    return [block(_UNKNOWN, True, 0)]


def _may_be_same(old: list[_Shown], new: list[_Shown]) -> bool:
    """Tell whether one side is cut short, and agrees with the other as far as it goes."""
    return any(
        cut and rest and cut[-1].is_cut and not rest[-1].is_cut and _starts(rest, cut)
        for cut, rest in ((old, new), (new, old))
    )


def _starts(whole: list[_Shown], start: list[_Shown]) -> bool:
    return _joined(whole).startswith(_joined(start))


def _joined(shown: list[_Shown]) -> str:
    return "".join(each.text for each in shown)


def _may_have_moved(found: dict[str, _Sides]) -> set[str]:
    """Find the methods of an unknown class that may be those of a known one, on the other side."""
    lone = [
        (name, name.rpartition(".")[2], bool(old))
        for name, (old, new) in found.items()
        if "." in name and not (old and new)
    ]
    every = {(bare, is_old) for _, bare, is_old in lone}
    unsure = {
        bare for name, bare, is_old in lone if name[0] == _UNKNOWN and (bare, not is_old) in every
    }
    return {name for name, bare, _ in lone if bare in unsure}


def _unplaced(text: Text, section: Section, found: dict[str, _Sides]) -> set[str]:
    """Find what one side seems to lack, though it has such a line in some unknown scope."""
    unsure = set()
    lines = section_lines(text, section)
    for at, side in enumerate(Side):
        placed = {each.head for sides in found.values() for each in sides[at]}
        heads = (
            HEAD.match(line.text.lstrip()) for line in side_lines(lines, side) if line not in placed
        )
        names = {head[2] for head in heads if head}
        unsure |= {n for n, sides in found.items() if not sides[at] and n.split(".")[-1] in names}
    return unsure


def _change(name: str, old: list[_Shown], new: list[_Shown]) -> SymbolChange | None:
    old_lines, new_lines = ([r for each in side for r in each.changed] for side in (old, new))
    if not (old_lines or new_lines) or _joined(old) == _joined(new):
        return None
    status = Status.MODIFIED
    if not (old and new) and (heads := [each.head for each in old or new if each.head]):
        if any(head.is_context for head in heads):
            return None  # It is the class around it that changes.
        status = Status.ADDED if new else Status.REMOVED
    name = name.removeprefix(f"{_UNKNOWN}.")
    return SymbolChange(name, status, (new or old)[0].is_class, old_lines, new_lines)
