"""The rows in a diff of RECORD, paired by path across the whole section."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hunkwise.changes.memo import Memo, Topic
from hunkwise.changes.model import FieldCheck, RowPair
from hunkwise.changes.record.consistency import check_consistency
from hunkwise.lazy import lazy
from hunkwise.syntax import detect, layout
from hunkwise.syntax.lines import USUAL_CONTEXT, hunk_entries, trailing_context
from hunkwise.syntax.model import Dialect, Section, Side, Status, Style
from hunkwise.syntax.record import Row, RowFault, parse_row
from hunkwise.text import Text


def is_record_section(text: Text, section: Section) -> bool:
    path = section.path
    if not path or not path.endswith("RECORD") or not section.hunks:
        return False
    if any(hunk.style is Style.COMBINED for hunk in section.hunks):
        return False
    first = section.hunks[0]
    return layout.is_dist_info_file(path, "RECORD") or (
        posixpath.basename(path) == "RECORD"
        and any(map(detect.looks_like_row, text.lines[first.body : first.end]))
    )


class RecordDiff:
    """`before` is the deleted RECORD, where a diff shows the `.dist-info` rename as two files.

    It keeps no text, so one can serve every version of a document in which its lines stand still.
    """

    def __init__(self, text: Text, section: Section, before: Section | None = None) -> None:
        self._reaches_end = trailing_context(text, section.hunks[-1]) < USUAL_CONTEXT
        self.section = section
        self.sections = (before, section) if before else (section,)
        self.old_rows: list[Row] = []
        self.new_rows: list[Row] = []
        for source in self.sections:
            for hunk in source.hunks:
                for line, column, in_old, in_new in hunk_entries(text, hunk):
                    row = parse_row(text.lines[line][column:].rstrip("\r"), line, column)
                    if in_old:
                        self.old_rows.append(row)
                    if in_new:
                        self.new_rows.append(row)

    @property
    def in_wheel(self) -> bool:
        """Other diffs may as well be of an environment, where the rules are looser."""
        section = self.section
        return section.dialect is Dialect.PACKAGE and layout.is_own_file(section.path, "RECORD")

    def rows(self, side: Side) -> list[Row]:
        return self.old_rows if side is Side.OLD else self.new_rows

    @lazy
    def pairs(self) -> list[RowPair]:
        """In document order. A row that no hunk shows is unknown, not absent."""
        old, new = _by_key(self.old_rows), _by_key(self.new_rows)
        old_root = _root(self.sections[0].old_path)
        new_root = _root(self.section.new_path)
        pairs = [
            RowPair(before, after, _path(old_root, before), _path(new_root, after))
            for before, after in ((old.get(key), new.get(key)) for key in old | new)
        ]
        return sorted(pairs, key=lambda pair: row.line if (row := pair.new or pair.old) else 0)

    @lazy
    def pairs_by_line(self) -> dict[int, RowPair]:
        return {row.line: pair for pair in self.pairs for row in (pair.old, pair.new) if row}

    @lazy
    def complete(self) -> bool:
        """Whether, as far as a diff can tell, every changed row is here and can be read."""
        if any(not row.readable for row in (*self.old_rows, *self.new_rows)):
            return False
        if not all(section.sound and _no_hunk_lost(section) for section in self.sections):
            return False
        return self._reaches_end or any(
            layout.is_own_file(row.path, "RECORD") for row in self.new_rows
        )

    @lazy
    def changed_pairs(self) -> list[RowPair]:
        return [pair for pair in self.pairs if pair.changed]

    @lazy
    def pairs_by_path(self) -> tuple[dict[str | None, RowPair], dict[str | None, RowPair]]:
        """By the new path, and by the old."""
        return (
            {pair.new_path: pair for pair in self.pairs if pair.new},
            {pair.old_path: pair for pair in self.pairs if pair.old},
        )

    @lazy
    def unusual_rows(self) -> set[int]:
        """The lines of rows that may break a rule of form. In most diffs there are none."""
        lines: set[int] = set()
        for rows in (self.old_rows, self.new_rows):
            paths = {row.path for row in rows}
            repeats = len(paths) < len(rows) or "\\" in "".join(paths)
            lines.update(row.line for row in rows if repeats or not row.is_usual)
        return lines

    @lazy
    def inconsistencies(self) -> dict[int, FieldCheck]:
        return check_consistency(
            {row.line: row for row in (*self.old_rows, *self.new_rows)}.values()
        )

    def covers(self, path: str) -> bool:
        """Whether a file in the same diff belongs to this distribution."""
        return self.in_wheel or path.startswith(self._top_folders)

    @lazy
    def _top_folders(self) -> tuple[str, ...]:
        """Those with an `__init__.py`; a namespace folder is shared with other distributions."""
        root = _root(self.section.path)
        paths = (row.path.partition("/") for row in self.new_rows)
        return tuple(f"{root}{top}/" for top, _, rest in paths if rest == "__init__.py")


def record_diffs(text: Text, sections: tuple[Section, ...], memo: Memo) -> Iterator[RecordDiff]:
    records = [section for section in sections if is_record_section(text, section)]
    deleted = {_identity(section): section for section in records if not section.new_path}
    for section in records:
        if section.new_path:
            key = _identity(section)
            if len(records) == 2:  # Each side may lie in the folder that its wheel was unpacked to.
                key = next((other for other in deleted if other[1] == key[1]), key)
            before = deleted.pop(key, None) if section.status is Status.ADDED else None
            yield _record_diff(text, section, before, memo)
    yield from (_record_diff(text, section, None, memo) for section in deleted.values())


def _record_diff(text: Text, section: Section, before: Section | None, memo: Memo) -> RecordDiff:
    """Typing elsewhere in a document does not make us read its RECORD again."""
    known: RecordDiff | None = memo[Topic.RECORD_ROWS].get(section.revision)
    sections = (before, section) if before else (section,)
    if known and [(s.start, s.revision) for s in known.sections] == [
        (s.start, s.revision) for s in sections
    ]:
        return known
    record = memo[Topic.RECORD_ROWS][section.revision] = RecordDiff(text, section, before)
    return record


def _identity(section: Section) -> tuple[str, str]:
    """The same for one distribution's RECORD in any version."""
    path = section.path or ""
    root = _root(path)
    return root, path.removeprefix(root).partition("-")[0].lower().replace(".", "_")


def _root(record_path: str | None) -> str:
    """The folder that the rows' paths start from, with its slash."""
    return "".join(f"{part}/" for part in (record_path or "").split("/")[:-2])


def _path(root: str, row: Row | None) -> str | None:
    if not row:
        return None
    path = root + row.path.replace("\\", "/")
    if not root or "./" not in path:
        return path
    return "./" * root.startswith("./") + posixpath.normpath(path)


def _by_key(rows: list[Row]) -> dict[str, Row]:
    keyed: dict[str, Row] = {}
    for row in rows:
        if row.fault and row.fault in (RowFault.BLANK, RowFault.DIRECTORY):
            continue
        path = row.path.replace("\\", "/")
        if keyed.setdefault(layout.without_version(path), row).path != row.path:
            keyed.setdefault(path, row)
    return keyed


def _no_hunk_lost(section: Section) -> bool:
    shift = 0
    for hunk in section.hunks:
        if hunk.first(Side.NEW) - hunk.first(Side.OLD) != shift:
            return False
        shift += hunk.added - hunk.removed
    return True
