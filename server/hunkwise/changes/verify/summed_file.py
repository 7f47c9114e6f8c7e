"""What is true of one file, in the terms of a diffstat or a `--raw` line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hunkwise.changes.difference import Difference
from hunkwise.lazy import lazy, regex
from hunkwise.syntax import paths, stats
from hunkwise.syntax.lines import changed_bytes
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.text import Text
from hunkwise.wording import escape_unprintable, quoted

_SCORE = regex(r"(100|\d\d?)%")
_CHUNK = regex(rb"[^\n]{0,63}\n|[^\n]{1,64}")
"""git scores a move by the pieces that both files have, in any order."""


class Real(NamedTuple):
    """Reads the evidence for one side of a section. None is absent or unknown."""

    mode: Callable[[Section, Side], str | None]
    data: Callable[[Section, Side], bytes | None]
    size: Callable[[Section, Side], int | None]


class SummedFile:
    """One section; or two, where git shows a file that becomes a link as deleted and added."""

    def __init__(self, text: Text, sections: Sequence[Section], real: Real) -> None:
        self._text = text
        self._sections = sections
        self._sides = {Side.OLD: sections[0], Side.NEW: sections[-1]}
        self._real = real
        self.changes_type = len(sections) > 1
        self.status = Status.MODIFIED if self.changes_type else sections[0].status
        self._is_moved = self.status.has_source
        self.path = sections[-1].path or ""
        self.name = escape_unprintable(self.path)
        self.is_binary = any(section.binary for section in sections)
        self.has_lines = any(section.hunks for section in sections)
        self.added = sum(section.added for section in sections)
        self.removed = sum(section.removed for section in sections)

    def exists(self, side: Side) -> bool:
        return bool(self._sides[side].side_path(side))

    def mode(self, side: Side) -> str | None:
        """Give six zeros where there is no file, and None where nothing tells."""
        if not self.exists(side):
            return "000000"
        section = self._sides[side]
        stated = section.old_mode if side is Side.OLD else section.new_mode
        return self._real.mode(section, side) or stated

    def data(self, side: Side) -> bytes | None:
        return self._real.data(self._sides[side], side) if self.exists(side) else b""

    def size(self, side: Side) -> int | None:
        return self._real.size(self._sides[side], side) if self.exists(side) else 0

    @property
    def may_count_less(self) -> bool:
        """Whether a link's target is also a line of the file, which a diffstat does not count."""
        if not self.changes_type or not all(section.hunks for section in self._sections):
            return False
        old, new = (changed_bytes(self._text, self._sides[side], side) for side in Side)
        return old.rpartition(b"\n")[2] == new.rpartition(b"\n")[2]

    @lazy
    def spellings(self) -> set[str]:
        """Each name that a summing line may give it. `--no-index` pairs a file with /dev/null."""
        old, new = self._sides.values()
        pairs = {(old.old_path, new.new_path), (old.old_name, new.new_name)}
        pairs |= {(name, name) for pair in pairs for name in pair[self._is_moved :]}
        absent = paths.NO_FILE[1:]
        return {
            spelling
            for before, after in pairs
            if before or after
            for spelling in stats.spellings(before or absent, after or absent)
        }

    @property
    def usual_names(self) -> set[str]:
        old = self._sections[0].old_path or self.path
        return {next(stats.spellings(before, self.path)) for before in (old, self.path)}

    def is_named(self, name: str) -> bool:
        """Allow for the start that git cuts off, and the folders that diffstat(1) drops."""
        if name in self.spellings:
            return True
        ending = name[3:] if name.startswith("...") else f"/{name}"
        return any(spelling.endswith(ending) for spelling in self.spellings)

    @property
    def score(self) -> int | None:
        """The header's similarity or dissimilarity."""
        matches = (_SCORE.fullmatch(value) for _, _, value in self._score_lines())
        return next((int(match[1]) for match in matches if match), None)

    def false_scores(self) -> Iterator[Difference]:
        for line, keyword, value in self._score_lines():
            score = _SCORE.fullmatch(value)
            if not score:
                fault = f"{quoted(value)} is not a percentage"
            elif keyword == "dissimilarity":
                fault = "" if self.has_lines or self.is_binary else f"{self.name} keeps its content"
            elif not self._is_moved:
                fault = f"{self.name} is neither moved nor copied"
            else:
                fault = self.similarity_fault(int(score[1]))
            if fault:
                yield Difference(self._text.line_span(line), f"This {keyword} is false: {fault}")

    def similarity_fault(self, score: int) -> str:
        """Tell 100% from less. Other figures depend on git's version."""
        if not (self.has_lines or self.is_binary):
            return "" if score == 100 else f"{self.name} keeps its content, which is 100%"
        if score < 100:
            return ""
        old, new = map(self.data, Side)
        if old is None or new is None:
            return ""
        is_reordered = Counter(_CHUNK.findall(old)) == Counter(_CHUNK.findall(new))
        return "" if is_reordered and score == 100 else f"the content of {self.name} changes"

    def _score_lines(self) -> Iterator[tuple[int, str, str]]:
        for section in self._sections:
            for line in range(section.start, section.header_end):
                keyword, _, value = self._text.content(line).partition(" index ")
                if keyword in ("similarity", "dissimilarity") and section.dialect is Dialect.GIT:
                    yield line, keyword, value


def summed_files(text: Text, sections: Sequence[Section], real: Real) -> list[SummedFile]:
    groups: list[list[Section]] = []
    for section in sections:
        last = groups[-1][-1] if groups else None
        if last and not last.new_path and not section.old_path and last.path == section.path:
            groups[-1].append(section)
        else:
            groups.append([section])
    return [SummedFile(text, group, real) for group in groups]
