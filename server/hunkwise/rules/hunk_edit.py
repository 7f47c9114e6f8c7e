"""The buffer in which `git add -p` has a hunk edited. git drops its comments and recounts it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hunkwise.rules.hunk_damage import HUNK_COUNT, MISSING_PREFIX
from hunkwise.rules.model import Finding, Severity
from hunkwise.syntax import headers
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import USUAL_CONTEXT
from hunkwise.syntax.model import Hunk
from hunkwise.text import BLANK, Text
from hunkwise.wording import count


def check(document: Document) -> Iterator[Finding]:
    text = document.text
    strays = [stray.start() for stray in re.finditer(r"[^ +\-\\\n#@]", text.marks)]
    for line in strays:
        message = "Line starts with none of space, +, - and #, so git will refuse the edited hunk"
        yield Finding(text.line_span(line), MISSING_PREFIX.name, Severity.ERROR, message)
    if not strays and document.sections and text.marks.count("@") == 1:
        for hunk in document.sections[0].hunks:
            yield from _changed_side(text, hunk)


def _changed_side(text: Text, hunk: Hunk) -> Iterator[Finding]:
    """One side must go on matching the file, so it can only lose or gain lines at its ends.

    The guide below the hunk quotes that side's mark first, in every language.
    """
    guide = "".join(line for line in text.lines[hunk.body :] if line.startswith("#"))
    kept = re.search(r"'([-+])'", guide)
    marks = re.sub(r"[#\\]", "", text.marks[hunk.body : -1]).replace(BLANK, " ")
    ends = {len(marks) - len(strip(marks)) for strip in (str.lstrip, str.rstrip)}
    if not kept or not hunk.numbered or ends != {USUAL_CONTEXT}:
        return
    stated = hunk.old_count if kept[1] == "-" else hunk.new_count
    if (length := marks.count(" ") + marks.count(kept[1])) != stated:
        yield HUNK_COUNT.at(
            headers.ranges_span(text, hunk),
            f"The hunk had {count(stated, 'line')} starting with a space or {kept[1]}, and now has "
            f"{length:,}, so git will refuse it; to leave out a {kept[1]} line, make it context",
            at_most=Severity.WARNING,
        )
