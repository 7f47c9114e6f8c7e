"""Shows what a hunk expects beside what the tree has."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.conflicts import conflicts_of
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.syntax.model import Hunk, Section
from hunkwise.wording import code, count, diff_block

_MOST_LINES = 24
_CONTEXT = 3


def conflict_blocks(analysis: Analysis, section: Section, hunk: Hunk) -> Iterator[str]:
    tree, found = analysis.evidence.tree, analysis.applications.get(section.start)
    placement = found and found.placements.get(hunk.line)
    if not (tree and found and found.file and placement and placement.outcome is Outcome.FAILS):
        return
    [conflict] = conflicts_of(analysis.text, section, [hunk], found.file, tree.source)
    if not conflict.actual:
        yield f"Nothing in {code(found.path)} is like the lines that the patch expects"
    elif lines := _compared(conflict.expected, conflict.actual):
        after = f" after {code(found.after_patch)}" if found.after_patch else ""
        yield (
            f"What the patch expects (−), and what {code(found.path)} has{after} (+), "
            f"near line {conflict.start + 1:,}:"
        )
        yield diff_block(lines[:_MOST_LINES])
        if more := lines[_MOST_LINES:]:
            yield f"… and {count(len(more), 'more line')}"


def _compared(expected: list[str], actual: list[str]) -> list[str]:
    blocks = changed_blocks(expected, actual)
    if not blocks:
        return []
    lines, at = [], max(0, blocks[0].old_start - _CONTEXT)
    for block in blocks:
        lines += [f" {line}" for line in expected[at : block.old_start]]
        lines += [f"-{line}" for line in expected[block.old_start : block.old_end]]
        lines += [f"+{line}" for line in actual[block.new_start : block.new_end]]
        at = block.old_end
    lines += [f" {line}" for line in expected[at : at + _CONTEXT]]
    return [line.removesuffix("\n") for line in lines]
