"""Code actions: fixes, and edits to the patch."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from hunkwise.rules.fixing import compatible_edits
from hunkwise.rules.model import Finding
from hunkwise.syntax import rewriting
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Hunk, Section, Status, Style
from hunkwise.text import Edit, Span, Text

_MOST_FIXES = 50
_LARGEST_REWRITE = 20_000
"""In lines. Editors ask for actions whenever the cursor moves."""


class ActionKind(StrEnum):
    FIX = "quickfix"
    FIX_ALL = "source.fixAll.hunkwise"
    REWRITE = "refactor.rewrite"
    WORKSPACE = "refactor"


class Action(NamedTuple):
    title: str
    kind: ActionKind
    edits: list[Edit]
    finding: Finding | None = None
    preferred: bool = False


def fixes(findings: list[Finding], span: Span) -> Iterator[Action]:
    """The fixes on offer in a span, each once. That of the finding under the cursor leads."""
    near: dict[int, Finding] = {}
    offered = (f for f in findings if f.fix and _share_a_line(f.scope or f.span, span))
    for finding in sorted(offered, key=lambda finding: not _share_a_line(finding.span, span)):
        near.setdefault(id(finding.fix), finding)
    for finding in list(near.values())[:_MOST_FIXES]:
        if (fix := finding.fix) and (edits := fix.edits()):
            title = fix.title if fix.safe else f"{fix.title} (unsafe)"
            yield Action(title, ActionKind.FIX, edits, finding, fix.safe)


def _share_a_line(one: Span, other: Span) -> bool:
    return one.line <= other.end_line and other.line <= one.end_line


def fix_all(findings: list[Finding]) -> Iterator[Action]:
    edits, number = compatible_edits(findings, unsafe=False)
    if edits:
        yield Action(f"Apply all safe fixes ({number:,})", ActionKind.FIX_ALL, edits)


def rewrites(document: Document, line: int) -> Iterator[Action]:
    text = document.text
    _, section, hunk, _ = document.locate(line)
    if not section:
        return
    offers: dict[str, list[Edit]] = {}
    small = section.end - section.start <= _LARGEST_REWRITE
    reversed_file = []
    if small and all(map(_is_editable, section.hunks)):
        reversed_file = rewriting.reverse_section(text, section)
    if small and hunk and _is_editable(hunk):
        offers["Split this hunk"] = rewriting.split_hunk(text, hunk, line)
        # A hunk that creates or deletes its file can only be reversed with the header.
        alone = section.status not in (Status.ADDED, Status.REMOVED)
        offers["Reverse this hunk"] = rewriting.reverse_hunk(text, hunk) if alone else reversed_file
    offers["Reverse this file's changes"] = reversed_file
    offers = {title: edits for title, edits in offers.items() if _stays_valid(text, section, edits)}
    if hunk and hunk.style is Style.UNIFIED:
        offers["Remove this hunk"] = rewriting.remove_hunk(text, section, hunk)
    offers["Remove this file from the diff"] = rewriting.remove_section(text, section)
    yield from (Action(title, ActionKind.REWRITE, edits) for title, edits in offers.items())


def _is_editable(hunk: Hunk) -> bool:
    return hunk.style is Style.UNIFIED and not hunk.fault and not hunk.strays


def _stays_valid(text: Text, section: Section, edits: list[Edit]) -> bool:
    start = section.start
    moved = [
        Edit(s._replace(line=s.line - start, end_line=s.end_line - start), new) for s, new in edits
    ]
    alone = Document(Text([*text.lines[start : section.end], ""]).edited(moved))
    hunks = tuple(hunk for found in alone.sections for hunk in found.hunks if _is_editable(hunk))
    enough = len(hunks) >= sum(map(_is_editable, section.hunks))
    return bool(edits) and enough and (not hunks or rewriting.is_strictly_valid(alone.text, hunks))
