"""One section of a diff against the real files in both wheels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.difference import Difference, is_same_line, line_difference
from hunkwise.changes.model import Verdict
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import SourceError, read_if_present
from hunkwise.syntax.lines import HunkLine, hunk_lines, section_lines
from hunkwise.syntax.model import Dialect, Hunk, Section, Side
from hunkwise.text import Text, from_bytes, is_binary, split_lines
from hunkwise.wording import count, escape_unprintable

_MOST_LINES_REPORTED = 3


class Verification(NamedTuple):
    verdict: Verdict
    differences: tuple[Difference, ...] = ()
    reason: str = ""
    """Why it was not checked."""


def verify(text: Text, section: Section, wheels: FilePair) -> Verification:
    """Verified means that the hunks turn the old file into exactly the new one."""
    if not section.path:
        return Verification(Verdict.UNCHECKED, reason="the hunks name no file")
    try:
        old, new = (
            read_if_present(wheels.side(side), section.side_path(side) or section.path)
            for side in Side
        )
    except SourceError as error:
        return Verification(Verdict.UNCHECKED, reason=str(error))
    if problem := _header_problem(section, old, new):
        return Verification(
            Verdict.CONTRADICTED, (Difference(text.line_span(section.start), problem),)
        )
    if section.binary:
        return Verification(Verdict.UNCHECKED, reason="a binary file's content is not shown")
    differences = tuple(_Files(text, section, old, new).differences())
    if not differences and not section.sound:
        return Verification(Verdict.UNCHECKED, reason="a hunk is damaged")
    return Verification(Verdict.of(not differences), differences)


def _header_problem(section: Section, old: bytes | None, new: bytes | None) -> str | None:
    for side, data, size in ((Side.OLD, old, section.old_size), (Side.NEW, new, section.new_size)):
        path = section.side_path(side)
        if path and data is None:
            return f"{escape_unprintable(path)} is not in the {side} wheel"
        if path and data is not None and size not in (None, len(data)):
            actual = count(len(data), "byte")
            return (
                f"{escape_unprintable(path)} has {actual} in the {side} wheel, but the diff says "
                f"{size:,}"
            )
    if section.binary and not is_binary(old or b"") and not is_binary(new or b""):
        try:
            (old or b"").decode(), (new or b"").decode()
        except UnicodeDecodeError:
            return None
        return (
            f"The diff calls {escape_unprintable(section.path or '')} binary, which hides a change "
            "to its text"
        )
    return None


class _Files:
    def __init__(self, text: Text, section: Section, old: bytes | None, new: bytes | None) -> None:
        self._text = text
        self._section = section
        self._lines = {
            Side.OLD: split_lines(from_bytes(old or b"")),
            Side.NEW: split_lines(from_bytes(new or b"")),
        }

    def differences(self) -> Iterator[Difference]:
        found = [
            difference
            for hunk in self._section.hunks
            if hunk.fault is None
            for difference in self._in_hunk(hunk)
        ]
        yield from found
        if self._section.sound and not found:
            yield from self._omission()

    def _in_hunk(self, hunk: Hunk) -> list[Difference]:
        """Each false line; or only the first where there are many, as after a slip by one line."""
        lines = hunk_lines(self._text, hunk)
        found = list(filter(None, map(self._in_line, lines)))
        return found if len(found) <= _MOST_LINES_REPORTED else found[:1]

    def _in_line(self, line: HunkLine) -> Difference | None:
        for side in Side:
            index, lines = line.index_in(side), self._lines[side]
            if index is not None:
                actual = lines[index] if index < len(lines) else None
                if actual is None or not self._fits(line, actual):
                    where = (
                        f"{escape_unprintable(self._section.side_path(side) or '')} in the {side} "
                        "wheel"
                    )
                    return line_difference(line, index, actual, where.strip())
        return None

    def _fits(self, line: HunkLine, actual: str) -> bool:
        if is_same_line(line.text, actual):
            return True
        may_hide = self._section.dialect is Dialect.PACKAGE and line.text == line.content + "\n"
        bare = actual.removesuffix("\n").removesuffix("\r")
        return may_hide and is_same_line(line.content, bare)

    def _omission(self) -> Iterator[Difference]:
        """Whatever the hunks do not change must be the same in both files."""
        old, new = self._lines[Side.OLD], self._lines[Side.NEW]
        changed = [line for line in section_lines(self._text, self._section) if not line.is_context]
        removed, added = {line.old for line in changed}, {line.new for line in changed}
        kept_old = [line for index, line in enumerate(old) if index not in removed]
        kept_new = [(index, line) for index, line in enumerate(new) if index not in added]
        if kept_old == [line for _, line in kept_new]:
            return
        pairs = zip(kept_old, kept_new, strict=False)
        ending = kept_new[len(kept_old)][0] if len(kept_new) > len(kept_old) else len(new) - 1
        first = next((index for before, (index, after) in pairs if before != after), ending)
        yield Difference(
            self._text.line_span(self._section.start),
            f"The diff leaves out a change to {escape_unprintable(self._section.path or '')}: the "
            "wheels also "
            f"differ at line {max(first, 0) + 1:,} of the new file. Read the complete diff",
        )
