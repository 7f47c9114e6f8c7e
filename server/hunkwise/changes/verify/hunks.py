"""Whether a section's hunks turn the old file into exactly the new one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum, auto

from hunkwise.changes.content import Content
from hunkwise.changes.difference import Difference, is_same_line, line_difference
from hunkwise.changes.verify.model import VERIFIED_BY_WHEELS, Verification
from hunkwise.sources.files import ArchiveKind
from hunkwise.syntax import headers
from hunkwise.syntax.lines import HunkLine, context_around, hunk_lines, stray_markers
from hunkwise.syntax.model import Dialect, Hunk, Section, Side, Style
from hunkwise.text import Text, from_bytes, split_lines
from hunkwise.wording import escape_unprintable

_MOST_LINES_REPORTED = 3


class Hidden(Enum):
    """What a package diff may not show of a file's line ends."""

    CRLF = auto()
    FINAL_NEWLINE = auto()


class HunkCheck:
    """`shows` tells whether the diff spells out that kind of line end anywhere."""

    def __init__(
        self,
        text: Text,
        section: Section,
        content: Content,
        shows: Callable[[Hidden], bool],
        kind: ArchiveKind,
    ) -> None:
        self._kind = kind
        self._text = text
        self._section = section
        self._shows = shows
        self._files = {side: split_lines(from_bytes(content.side(side) or b"")) for side in Side}
        self._hunks = [(hunk, hunk_lines(text, hunk)) for hunk in section.hunks if hunk.numbered]
        self._inexact: list[tuple[HunkLine, str]] = []
        """Lines that match only if the diff hides some of their bytes, with the real ones."""

    @property
    def is_exact(self) -> bool:
        return not self._inexact

    def verify(self) -> Verification:
        section = self._section
        if any(hunk.style is Style.COMBINED for hunk in section.hunks):
            return Verification.unchecked("it is a merge, which has more than one old side")
        if false_lines := [d for hunk, lines in self._hunks for d in self._in_hunk(hunk, lines)]:
            return Verification.contradicted(*false_lines)
        if not section.sound or any(map(self._has_stray_marker, section.hunks)):
            return Verification.unchecked("a hunk is damaged")
        if not self._files[Side.OLD] and any(hunk.first(Side.OLD) for hunk in section.hunks):
            return Verification.unchecked("its hunk starts after a line that the file never had")
        if difference := next(self._between_hunks(), None):
            return Verification.contradicted(difference)
        if any("\ufffd" in line.text and "\ufffd" not in real for line, real in self._inexact):
            return Verification.unchecked(
                "the diff has U+FFFD in place of bytes that are not UTF-8"
            )
        if self._inexact and not self._old_file_tells_line_ends():
            return Verification.unchecked("its lines match, but the diff hides their line ends")
        return VERIFIED_BY_WHEELS

    def _in_hunk(self, hunk: Hunk, lines: list[HunkLine]) -> list[Difference]:
        """Find each false line; or only the first where the rest have merely slipped."""
        may_hide = self._section.dialect is Dialect.PACKAGE or self._is_converted(hunk)
        differences = [found for line in lines if (found := self._in_line(line, may_hide))]
        if hunk.strays and hunk.fault:
            return []  # The line's prefix is lost, so its side is unknown.
        slipped = hunk.fault or len(differences) > _MOST_LINES_REPORTED
        return differences[:1] if slipped else differences

    def _is_converted(self, hunk: Hunk) -> bool:
        return self._text.line_end(hunk.line) == "\r\n"

    def _in_line(self, line: HunkLine, may_hide: bool) -> Difference | None:
        for side, index in ((Side.OLD, line.old), (Side.NEW, line.new)):
            if index is None:
                continue
            file = self._files[side]
            real = file[index] if index < len(file) else None
            if real == line.text:
                continue
            if real is None or not self._nearly(line, real, may_hide):
                return line_difference(line, index, real, self._name(side))
            self._inexact.append((line, real))
        return None

    def _nearly(self, line: HunkLine, real: str, may_hide: bool) -> bool:
        if is_same_line(line.text, real):
            return True
        if not may_hide or line.text != line.content + "\n":
            return False
        may_lack_newline = self._section.dialect is Dialect.PACKAGE
        bare = real.removesuffix("\n").removesuffix("\r")
        return is_same_line(line.content, bare) and (may_lack_newline or real.endswith("\n"))

    def _old_file_tells_line_ends(self) -> bool:
        """Decide whether the hidden line ends are a habit that the file keeps, and no change."""
        old, new = self._files.values()
        if not old:
            return False
        habits = {
            Hidden.CRLF: all(line[-2:] == "\r\n" or line[-1] not in "\r\n" for line in (*old, *new))
            and old[0].endswith("\r\n"),
            Hidden.FINAL_NEWLINE: all(line[-1] not in "\r\n" for line in (*old[-1:], *new[-1:])),
        }
        return all(habits[hidden] and not self._shows(hidden) for hidden in self._hidden())

    def _hidden(self) -> set[Hidden]:
        reals = (real for _, real in self._inexact)
        return {Hidden.CRLF if real.endswith("\n") else Hidden.FINAL_NEWLINE for real in reals}

    def _has_stray_marker(self, hunk: Hunk) -> bool:
        return hunk.style is Style.UNIFIED and any(stray_markers(self._text, hunk))

    def _between_hunks(self) -> Iterator[Difference]:
        """Require all that lies between the changed lines to be the same in both files."""
        old, new = self._files.values()
        old_at = new_at = 0
        explains_length = len(new) - len(old) == self._section.added - self._section.removed
        for hunk, lines in sorted(self._hunks, key=lambda pair: pair[0].first(Side.OLD)):
            before, after = context_around(lines)
            old_start, new_start = (hunk.first(side) + before for side in Side)
            ranges = headers.ranges_span(self._text, hunk)
            if (hunk.old_length and not hunk.old_start) or (hunk.new_length and not hunk.new_start):
                yield Difference(ranges, "This hunk starts at line 0, but lines count from 1")
            if old_start < old_at or new_start < new_at:
                yield Difference(ranges, "This hunk changes lines that an earlier one has changed")
            is_misplaced = old_start - old_at != new_start - new_at and explains_length
            if is_misplaced or old_start > len(old) or new_start > len(new):
                yield Difference(
                    ranges,
                    f"This hunk's starts do not fit together: old line {hunk.old_start:,} would "
                    f"become new line {hunk.old_start + new_at - old_at:,}, not "
                    f"{hunk.new_start:,}. One is false, or a hunk above it is left out",
                )
            yield from self._omission(old[old_at:old_start], new[new_at:new_start], new_at)
            old_at = hunk.first(Side.OLD) + hunk.old_length - after
            new_at = hunk.first(Side.NEW) + hunk.new_length - after
        yield from self._omission(old[old_at:], new[new_at:], new_at)

    def _omission(self, old: list[str], new: list[str], new_at: int) -> Iterator[Difference]:
        if old == new:
            return
        unequal = (
            at for at, lines in enumerate(zip(old, new, strict=False)) if len(set(lines)) > 1
        )
        line = min(new_at + next(unequal, min(len(old), len(new))) + 1, len(self._files[Side.NEW]))
        what = (
            f"the {self._kind}s also differ at line {max(line, 1):,} of the new file"
            if self._section.new_path
            else "the deleted file has lines that are not shown"
        )
        yield Difference(
            self._text.line_span(self._section.start),
            f"The diff leaves out a change to {escape_unprintable(self._section.path or '')}: "
            f"{what}. Read the complete diff",
        )

    def _name(self, side: Side) -> str:
        path = self._section.side_path(side) or self._section.path or ""
        return f"{escape_unprintable(path)} in the {side} {self._kind}"
