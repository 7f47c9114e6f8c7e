"""What follows a name on a `---` or `+++` line, which no tool acts on and a reader still sees."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.lazy import regex
from hunkwise.syntax import binary_patch, paths
from hunkwise.syntax.model import Dialect, Section
from hunkwise.text import Text

_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_ZONE = r"(?: ?[-+]\d\d:?\d\d| ?Z| UTC| GMT)?"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_STAMP = regex(
    rf"\d{{4}}[-/]\d\d[-/]\d\d[ T]{_TIME}{_ZONE}(?: \((?:rev \d+|txn [\w-]{{1,20}})\))?"
    rf"|{_DAY} {_MONTH} [ \d]?\d {_TIME} \d{{4}}{_ZONE}"
    rf"|\d\d? {_MONTH} \d{{4}} {_TIME}{_ZONE}(?:\t[\d.]+)?"
    r"|\((?:revision [0-9a-f]+|date \d+|working copy|nonexistent|original|refactored)\)"
)
_CONTROL = regex(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_NAME_LINES = ("--- ", "+++ ", "*** ")


def unread_in_header(text: Text, section: Section) -> Iterator[int]:
    """Find the header's lines with a control character, or with more than a stamp after a name."""
    if section.dialect is Dialect.PACKAGE:
        return
    ending = text.line_end(section.hunks[0].line if section.hunks else section.start)[:-1]
    for line in range(section.start, section.header_end):
        content = text.lines[line].removesuffix(ending)
        if content == binary_patch.OPENER:
            return
        stamp = content.startswith(_NAME_LINES) and paths.split_stamp(content[4:])[1].strip(" \t")
        if _CONTROL.search(content) or (stamp and not _STAMP.fullmatch(stamp)):
            yield line
