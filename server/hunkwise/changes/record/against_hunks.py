"""What a diff proves about its RECORD rows with no other evidence.

A package diff may hide a file's CRLF line ends and its lack of a final newline. A row is
contradicted only when no such reading of the hunks fits it.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from hunkwise.changes.model import FieldCheck, Related, RowPair, Verdict
from hunkwise.lazy import lazy
from hunkwise.syntax.hashes import hash_of
from hunkwise.syntax.lines import (
    USUAL_CONTEXT,
    changed_bytes,
    changed_size,
    section_lines,
    side_lines,
    trailing_context,
)
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.syntax.record import Field, Row
from hunkwise.text import BLANK, Text
from hunkwise.wording import count, escape_unprintable, signed

HUNKS = "the hunks in this diff"
CONTENT = "the content in this diff"

_REPLACEMENT = "\ufffd".encode()


def check_against_hunks(text: Text, pair: RowPair, section: Section) -> list[FieldCheck]:
    if not section.hunks or section.unpacked:
        return list(_by_header(text, pair, section))
    if not section.sound or not section.regular:
        return []
    return _Reading(text, section).check(pair)


def _by_header(text: Text, pair: RowPair, section: Section) -> Iterator[FieldCheck]:
    """A section with no hunks proves nothing true, but its header may contradict a row."""
    old, new = pair.old, pair.new
    related = (Related(text.line_span(section.start), "The file's section"),)
    for row, size in ((old, section.old_size), (new, section.new_size)):
        if row and row.size is not None and size is not None and row.size != size:
            message = (
                f"Size is {row.size:,}, but the diff says {escape_unprintable(row.path)} has "
                f"{size:,} bytes"
            )
            yield FieldCheck(row, Field.SIZE, Verdict.CONTRADICTED, HUNKS, message, related)
    says_unchanged = (
        section.status is Status.RENAMED and not section.binary and section.end > section.start + 1
    )
    if says_unchanged and old and new and old.hash and new.hash:
        comparable = old.hash.pattern == new.hash.pattern
        if comparable and old.hash != new.hash:
            message = f"Hash is {new.hash}, but the diff moves this file unchanged from {old.hash}"
            yield FieldCheck(new, Field.HASH, Verdict.CONTRADICTED, HUNKS, message, related)


class _Reading:
    """The hunks of one file, and the ways in which they may stand for its bytes."""

    def __init__(self, text: Text, section: Section) -> None:
        self._text = text
        self._section = section

    @lazy
    def _removed(self) -> bytes:
        return changed_bytes(self._text, self._section, Side.OLD)

    @lazy
    def _added(self) -> bytes:
        return changed_bytes(self._text, self._section, Side.NEW)

    def check(self, pair: RowPair) -> list[FieldCheck]:
        if pair.old and self._is_whole(pair.new, Side.NEW):
            return list(self._by_content(pair.old, self._removed))
        if pair.new and self._is_whole(pair.old, Side.OLD):
            return list(self._by_content(pair.new, self._added))
        return list(self._by_change(pair.old, pair.new)) if pair.old and pair.new else []

    def _is_whole(self, other_row: Row | None, other: Side) -> bool:
        """A file is here whole if the other side lacks it, or has it empty."""
        section = self._section
        if section.side_path(other) is None:
            # `-0,0` also opens a hunk that has no context, at the top of a file that exists.
            return section.dialect is not Dialect.PACKAGE or not (other_row and other_row.size)
        lengths = (h.old_length if other is Side.OLD else h.new_length for h in section.hunks)
        return other_row is not None and other_row.size == 0 and not any(lengths)

    def _hides_line_ends(self) -> bool:
        """A document that was converted to CRLF no longer tells which files had it."""
        converted = self._text.line_end(self._section.hunks[0].line) == "\r\n"
        may_hide = self._section.dialect is Dialect.PACKAGE or converted
        return may_hide and not any(
            line.text.endswith("\r\n") for line in section_lines(self._text, self._section)
        )

    def _hides_final_newline(self) -> bool:
        last = self._section.hunks[-1]
        return (
            self._section.dialect is Dialect.PACKAGE
            and trailing_context(self._text, last) < USUAL_CONTEXT
            and "\\" not in self._text.marks[last.body : last.end]
        )

    def _by_content(self, row: Row, data: bytes) -> Iterator[FieldCheck]:
        if row.hash and row.size == len(data) and hash_of(data, row.hash) == row.hash:
            yield FieldCheck(row, Field.HASH, Verdict.VERIFIED, CONTENT)
            yield FieldCheck(row, Field.SIZE, Verdict.VERIFIED, CONTENT)
            return
        readings = [data]
        if self._hides_line_ends():
            readings.append(data.replace(b"\n", b"\r\n"))
        if self._hides_final_newline():
            readings += [data[:-1], *(crlf[:-2] for crlf in readings[1:])]
        by_hash = [found for found in readings if row.hash and hash_of(found, row.hash) == row.hash]
        best = (by_hash or [found for found in readings if len(found) == row.size] or readings)[0]
        subject = f"{escape_unprintable(row.path)} as this diff shows it"
        if row.hash:
            actual = hash_of(best, row.hash)
            message = f"Hash is {row.hash}, but {subject} has {actual}"
            yield self._check(row, Field.HASH, bool(by_hash), CONTENT, message, actual)
        if row.size is not None:
            message = f"Size is {row.size:,}, but {subject} has {count(len(best), 'byte')}"
            yield self._check(row, Field.SIZE, len(best) == row.size, CONTENT, message, len(best))

    def _by_change(self, old: Row, new: Row) -> Iterator[FieldCheck]:
        if old.hash and old.hash == new.hash and self._changes_content():
            message = (
                f"Hash is still {new.hash}, but the hunks of {escape_unprintable(new.path)} change "
                "it"
            )
            yield self._check(new, Field.HASH, False, HUNKS, message, None)
        elif old.size is not None and new.size is not None:
            removed, added = (changed_size(self._text, self._section, side) for side in Side)
            growth = added - removed
            unexplained = new.size - old.size - growth
            if not unexplained or unexplained in self._hidden_growths():
                yield FieldCheck(new, Field.SIZE, Verdict.VERIFIED, HUNKS)
                return
            message = (
                f"Size is {new.size:,}, but the hunks of {escape_unprintable(new.path)} change it "
                "by "
                f"{signed(growth)} from {old.size:,}, to {count(old.size + growth, 'byte')}"
            )
            check = self._check(new, Field.SIZE, False, HUNKS, message, max(0, old.size + growth))
            related = (Related(old.field_span(Field.SIZE), "The old size"), *check.related)
            yield check._replace(related=related)

    def _hidden_growths(self) -> set[int]:
        """By how many bytes the real change may differ from the visible one."""
        added, removed = self._added.count(b"\n"), self._removed.count(b"\n")
        crlf = [(0, 0)]
        if self._hides_line_ends():
            crlf.append((1, 1))
            if not any(hunk.context for hunk in self._section.hunks):
                crlf += [(0, 1), (1, 0)]  # Every line changed, perhaps in its line end too.
        ends = (0, 1) if self._hides_final_newline() else (0,)
        return {
            new_cr * added - old_cr * removed - new_cut * (1 + new_cr) + old_cut * (1 + old_cr)
            for (old_cr, new_cr), old_cut, new_cut in product(crlf, ends, ends)
        }

    def _changes_content(self) -> bool:
        lines = section_lines(self._text, self._section)
        old, new = ([line.text for line in side_lines(lines, side)] for side in Side)
        return old != new

    def _check(
        self, row: Row, field: Field, holds: bool, against: str, why: str, actual: object
    ) -> FieldCheck:
        text, section = self._text, self._section
        if not holds and _REPLACEMENT in self._added + self._removed:
            cause = "the hunks have U+FFFD, which may stand for other bytes"
            return FieldCheck(row, field, Verdict.UNCHECKED, cause)
        # Empty context lines that have lost their space show a likely cause.
        if any(BLANK in text.marks[hunk.body : hunk.end] for hunk in section.hunks):
            why += ". This diff has lost trailing spaces, which may be the cause"
        related = (Related(text.line_span(section.start), "The file's hunks"),)
        stated = None if actual is None else str(actual)
        return FieldCheck(row, field, Verdict.of(holds), against, why, related, stated)
