"""The buffer in which `git add -p` has a hunk edited. git drops its comments and recounts it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.difference import line_difference
from hunkwise.rules.context import CONTEXT_MISMATCH
from hunkwise.rules.hunk_damage import HUNK_COUNT, MISSING_PREFIX
from hunkwise.rules.model import Finding, Severity
from hunkwise.sources.evidence import Tree
from hunkwise.sources.files import SourceError
from hunkwise.syntax import headers
from hunkwise.syntax.lines import USUAL_CONTEXT, HunkLine
from hunkwise.syntax.model import Hunk, Side
from hunkwise.text import BLANK, Text
from hunkwise.wording import count, escape_unprintable


def check(analysis: Analysis) -> Iterator[Finding]:
    document, text, tree = analysis.document, analysis.text, analysis.evidence.tree
    strays = [stray.start() for stray in re.finditer(r"[^ +\-\\\n#@]", text.marks)]
    for line in strays:
        message = "Line starts with none of space, +, - and #, so git will refuse the edited hunk"
        yield Finding(text.line_span(line), MISSING_PREFIX.name, Severity.ERROR, message)
    if not strays and document.sections and text.marks.count("@") == 1:
        for hunk in document.sections[0].hunks:
            if hunk.numbered and (side := _kept_side(text, hunk)):
                findings = chain(_miscounted(text, hunk, side), _altered(text, hunk, side, tree))
                yield from islice(findings, 1)


def _kept_side(text: Text, hunk: Hunk) -> Side | None:
    """Tell which side must go on matching the file. The guide quotes its mark first."""
    guide = "".join(line for line in text.lines[hunk.body :] if line.startswith("#"))
    mark = re.search(r"'([-+])'", guide)
    return {"-": Side.OLD, "+": Side.NEW}[mark[1]] if mark else None


def _miscounted(text: Text, hunk: Hunk, side: Side) -> Iterator[Finding]:
    """Report a kept side that has lost or gained lines other than at its ends."""
    mark, stated = ("-", hunk.old_count) if side is Side.OLD else ("+", hunk.new_count)
    marks = re.sub(r"[#\\]", "", text.marks[hunk.body : -1]).replace(BLANK, " ")
    ends = {len(marks) - len(strip(marks)) for strip in (str.lstrip, str.rstrip)}
    if ends != {USUAL_CONTEXT}:
        return
    if (length := marks.count(" ") + marks.count(mark)) != stated:
        yield HUNK_COUNT.at(
            headers.ranges_span(text, hunk),
            f"The hunk had {count(stated, 'line')} starting with a space or {mark}, and now has "
            f"{length:,}, so git will refuse it; to leave out a {mark} line, make it context",
            at_most=Severity.WARNING,
        )


def _altered(text: Text, hunk: Hunk, side: Side, tree: Tree | None) -> Iterator[Finding]:
    """Report a line of the kept side that no version of its file has."""
    from hunkwise.sources.git.staged import versions_with

    marks = " -" + BLANK if side is Side.OLD else " +" + BLANK
    shown = [line for line in range(hunk.body, len(text) - 1) if text.marks[line] in marks]
    start = max(0, (hunk.old_start if side is Side.OLD else hunk.new_start) - 1)
    lines = [HunkLine(line, 1, text.lines[line][1:] + "\n", None, None) for line in shown]
    try:
        found = tree and versions_with(
            tree.files, {at: x.content for at, x in enumerate(lines, start)}
        )
    except SourceError:
        return
    path, versions = found or ("", [])
    for file in versions:
        known = {line.rstrip("\r\n") for line in file[max(0, start - USUAL_CONTEXT) :]}
        if all(line.content in known for line in lines):
            return
    staged = versions[0][start:] if versions else []
    pairs = list(enumerate(zip(lines, staged, strict=False), start))
    unlike = [(line, at, real) for at, (line, real) in pairs if line.content != real.rstrip("\r\n")]
    if unlike and 2 * len(unlike) < len(pairs):
        span, message = line_difference(*unlike[0], escape_unprintable(path))
        message += ". git will refuse the hunk; change only the lines that it adds"
        yield CONTEXT_MISMATCH.at(span, message, at_most=Severity.WARNING)
