"""Which function or class each line of a file is in, by the look of the lines above it."""

from __future__ import annotations

from bisect import bisect_left

from hunkwise.lazy import regex

_HEADING = regex(r"[A-Za-z_$]")
"""git's rule for the line that it quotes after `@@`."""
_DEFINITION = regex(
    r"\s*(?:(?:async|export|pub|public|static) ){0,3}(?:class|def|fn|func|function|sub) (\w+)"
    r"|(?=[A-Za-z_$])[^(=]{0,200}?\b(\w{1,200}) ?\((?!.*;)"
)
_HEADING_WIDTH = 80


def defined_name(line: str) -> str | None:
    match = None if line.startswith(("from ", "import ")) else _DEFINITION.match(line)
    return match[1] or match[2] if match else None


class Outline:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._headings = [at for at, line in enumerate(lines) if _HEADING.match(line)]
        self._definitions = [at for at, line in enumerate(lines) if defined_name(line)]
        self._outermost = [at for at in self._definitions if not lines[at][0].isspace()]

    def names(self, index: int) -> set[str]:
        """Of the last definition above a line, and of the last that is not indented."""
        above = (self._above(places, index) for places in (self._definitions, self._outermost))
        return set(filter(None, map(defined_name, above)))

    def heading(self, index: int, was: str) -> str:
        """What follows `@@` for a hunk that starts at a line. `was` stays if it is still true."""
        usual = self._above(self._headings, index)
        if was and (usual.startswith(was) or self._above(self._definitions, index).startswith(was)):
            return was
        return usual[:_HEADING_WIDTH].partition("\r")[0].rstrip()

    def _above(self, places: list[int], index: int) -> str:
        found = bisect_left(places, index)
        return self._lines[places[found - 1]].strip() if found else ""
