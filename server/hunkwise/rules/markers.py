"""The line that says "No newline at end of file"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.syntax.lines import stray_markers
from hunkwise.syntax.model import Style

MISPLACED_MARKER = Rule(
    "misplaced-marker",
    Severity.WARNING,
    "A line in a hunk that starts with `\\` and does not mark the end of a file.",
    "`\\ No newline at end of file` follows the last line of the old side, the new side or both. "
    "Elsewhere patch refuses it, and git refuses it or joins two lines.",
    "@@ -1 +1,2 @@\n-a\n+b\n\\ No newline at end of file\n+c",
)
RULES = (MISPLACED_MARKER,)


def check(analysis: Analysis) -> Iterator[Finding]:
    document, text, end = analysis.document, analysis.text, 0
    for marker in re.finditer(r"\\", text.marks):
        hunk = document.locate(marker.start()).hunk if marker.start() >= end else None
        if hunk and hunk.style is Style.UNIFIED and not hunk.fault:
            end = hunk.end
            if line := next(stray_markers(text, hunk), None):
                yield MISPLACED_MARKER.at(
                    text.line_span(line),
                    'Only "\\ No newline at end of file" may start with a backslash, and only '
                    "after a file's last line; remove this, or give it its prefix",
                )
