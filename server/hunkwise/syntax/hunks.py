"""The run of hunks that follows a file header, in any style."""

from collections.abc import Sequence

from hunkwise.syntax import boundaries, legacy, unified
from hunkwise.syntax.model import Hunk, Status
from hunkwise.text import BLANK, Text

_LONGEST_GAP = 3


def read_hunk(text: Text, line: int, *, package: bool = False) -> Hunk | None:
    """Read a hunk if one starts at `line`. The cursor continues at its `end`."""
    if boundaries.is_hunk_header(text, line):
        return unified.read_hunk(text, line, package=package)
    mark = text.mark(line)
    if mark == "*" and legacy.is_context_hunk(text, line):
        return legacy.read_context_hunk(text, line)
    if mark.isdigit() and legacy.is_normal_hunk(text, line):
        return legacy.read_normal_hunk(text, line)
    return None


def read_hunks(
    text: Text, line: int, *, package: bool = False, expected: bool = False
) -> tuple[Hunk, ...]:
    """Read every hunk of one file. The cursor continues at the last one's `end`.

    When hunks are `expected`, body lines that have lost their header are a hunk too.
    """
    hunks: list[Hunk] = []
    if expected and (headless := unified.read_headless_hunk(text, line)):
        hunks.append(headless)
        line = headless.end
    while True:
        hunks += unified.usual_hunks(text, line)
        line = hunks[-1].end if hunks else line
        hunk = read_hunk(text, line, package=package) or _read_after_gap(text, line, package)
        if not hunk:
            break
        hunks.append(hunk)
        line = hunk.end
    return tuple(hunks)


def _read_after_gap(text: Text, start: int, package: bool) -> Hunk | None:
    """Read a hunk that a few empty or stray lines keep from the rest of its file."""
    for line in range(start, start + _LONGEST_GAP):
        if text.mark(line) != BLANK and (
            text.mark(line) in "-+*d"
            or boundaries.is_opener(text, line)
            or boundaries.is_package_path(text, line)
            or (package and boundaries.could_be_path(text.content(line)))
        ):
            return None
        if boundaries.is_hunk_header(text, line + 1):
            return unified.read_hunk(text, line + 1, package=package)
    return None


def status_from_ranges(hunks: Sequence[Hunk]) -> Status:
    """`-0,0` is a new file and `+0,0` a deleted one, where no header says so."""
    if len(hunks) == 1 and hunks[0].numbered:
        if hunks[0].old_start == hunks[0].old_length == 0:
            return Status.ADDED
        if hunks[0].new_start == hunks[0].new_length == 0:
            return Status.REMOVED
    return Status.MODIFIED
