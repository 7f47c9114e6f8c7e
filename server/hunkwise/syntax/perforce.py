"""Sections from `p4 describe`, `p4 diff` and `p4 diff2`: a depot path between rules, then hunks."""

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries
from hunkwise.syntax.hunks import read_hunks
from hunkwise.syntax.model import Dialect, Section, Status
from hunkwise.text import BLANK, Text

_OPENER = regex(r"==== (//[^#]++)#\w++(?: \(([\w+/]++)\))?(?: - .*)? ====")


def read_section(text: Text, start: int) -> Section | None:
    """Read a section if one starts at `start`. The cursor continues at its `end`."""
    opener = _OPENER.match(text.content(start))
    line = start + 1 + (text.mark(start + 1) == BLANK)
    if not opener or boundaries.is_name_pair(text, line):
        return None
    hunks = read_hunks(text, line)
    end = hunks[-1].end if hunks else start + 1
    path, binary = opener[1], "binary" in (opener[2] or "")
    return Section(
        start, end, hunks, Dialect.CLASSIC, Status.MODIFIED, path, path, path, path, binary
    )
