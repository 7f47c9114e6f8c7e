"""Holds a lock file to the limits that docs/settings.md states."""

from __future__ import annotations

from hunkwise.changes.locks.movements import releases_in
from hunkwise.changes.locks.sides import Sides
from hunkwise.settings import Limits
from hunkwise.sources.files import SourceError, TooLarge
from hunkwise.syntax.locks.model import LockFormat
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.toml import TooDeep
from hunkwise.text import Text
from hunkwise.wording import quoted

_MOST_ALIKE = 100
"""Releases of one package, or hashes of one file. Each is compared with all the others."""
_ADVICE = "No tool writes that, so lock again"


def read_sides(
    text: Text, section: Section, format: LockFormat, whole: tuple[str, str] | None, limits: Limits
) -> Sides:
    """Raises `SourceError` past a limit."""
    shown = text.lines[section.start : section.end]
    _check_size("the lock's diff", sum(map(len, shown)) + len(shown), len(shown), limits)
    for content in whole or ():
        _check_size("the lock", len(content), content.count("\n"), limits)
    try:
        sides = Sides(text, section, format, whole)
    except TooDeep as error:
        raise SourceError(f"The lock was not read: {error}. {_ADVICE}") from error
    for group in sides.groups:
        releases = max(len(releases_in(group.entries(side))) for side in Side)
        files = (file for entry in group.old + group.new for file in entry.files)
        if releases > _MOST_ALIKE or any(len(file.digests) > _MOST_ALIKE for file in files):
            name = quoted(group.name) if group.name else "a package"
            what = "releases" if releases > _MOST_ALIKE else "hashes for one file"
            why = f"{name} has more than {_MOST_ALIKE} {what}"
            raise SourceError(f"The lock was not read: {why}. {_ADVICE}")
    return sides


def _check_size(what: str, size: int, lines: int, limits: Limits) -> None:
    if size > limits.lock_size:
        raise TooLarge(f"The size in characters of {what} is", size, limits.lock_size, "lock-size")
    if lines > limits.lock_lines:
        raise TooLarge(f"The number of lines in {what} is", lines, limits.lock_lines, "lock-lines")
