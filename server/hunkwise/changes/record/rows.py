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
    """`sections` starts with the deleted RECORD, where a diff shows its rename as two files.

    It keeps no text, so one can serve every version of a document in which its lines stand still.
    """

    def __init__(self, text: Text, sections: tuple[Section, ...]) -> None:
        self.sections, self.section = sections, sections[-1]
        self._reaches_end = trailing_context(text, self.section.hunks[-1]) < USUAL_CONTEXT
        self._old: list[Row] = []
        self._new: list[Row] = []
        for source in sections:
            for hunk in source.hunks:
                for line, column, in_old, in_new in hunk_entries(text, hunk):
                    row = parse_row(text.lines[line][column:].rstrip("\r"), line, column)
                    if in_old:
                        self._old.append(row)
                    if in_new:
                        self._new.append(row)
        self._unmoved: RecordDiff | None = None
        self._shift = 0

    @property
    def as_read(self) -> RecordDiff:
        """The same rows, perhaps on other lines. It is the quick way to what they say."""
        return self._unmoved or self

    def moved(self, sections: tuple[Section, ...]) -> RecordDiff:
        """Give the same rows on other lines. Only those that are asked for are renumbered."""
        first, moved = self.as_read, object.__new__(RecordDiff)
        moved.sections, moved.section, moved._unmoved = sections, sections[-1], first
        moved._shift = moved.section.start - first.section.start
        return moved

    def _placed(self, rows: list[Row]) -> list[Row]:
        shift, make = self._shift, tuple.__new__
        return [make(Row, (row[0] + shift, *row[1:])) for row in rows] if shift else rows

    def placed(self, pair: RowPair) -> RowPair:
        """Renumber a pair of `as_read`."""
        if not self._shift:
            return pair
        rows = self._placed([row for row in (pair.old, pair.new) if row])
        new = rows[-1] if pair.new else None
        old = new if pair.old is pair.new else rows[0] if pair.old else None
        return RowPair(old, new, pair.old_path, pair.new_path)

    @property
    def in_wheel(self) -> bool:
        """Other diffs may as well be of an environment, where the rules are looser."""
        section = self.section
        return section.dialect is Dialect.PACKAGE and layout.is_own_file(section.path, "RECORD")

    def unusual_rows(self, side: Side) -> list[Row]:
        """List the rows that may break a rule of form. In most diffs that is RECORD's own."""
        return self._placed(self.as_read._unusual[side])

    def dist_info_rows(self, side: Side) -> list[Row]:
        return self._placed(self.as_read._in_dist_info[side])

    def pair_for(self, path: str | None, side: Side) -> RowPair | None:
        pair = self.as_read.pairs_by_path[side is Side.OLD].get(path)
        return self.placed(pair) if pair and self._shift else pair

    @lazy
    def pairs(self) -> list[RowPair]:
        """In document order. A row that no hunk shows is unknown, not absent."""
        if self.as_read is not self:
            return list(map(self.placed, self.as_read.pairs))
        old, new = _by_key(self._old), _by_key(self._new)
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
        if self.as_read is not self:
            return self.as_read.complete
        if any(not row.readable for rows in self._unusual.values() for row in rows):
            return False
        if not all(section.sound and _no_hunk_lost(section) for section in self.sections):
            return False
        return self._reaches_end or any(layout.is_own_file(row.path, "RECORD") for row in self._new)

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
    def _unusual(self) -> dict[Side, list[Row]]:
        lines: set[int] = set()
        for rows in (self._old, self._new):
            paths = {row.path for row in rows}
            repeats = len(paths) < len(rows) or "\\" in "".join(paths)
            lines.update(row.line for row in rows if repeats or not row.is_usual)
        return {side: [row for row in rows if row.line in lines] for side, rows in self._sides}

    @lazy
    def _in_dist_info(self) -> dict[Side, list[Row]]:
        return {side: [r for r in rows if ".dist-info/" in r.path] for side, rows in self._sides}

    @property
    def _sides(self) -> tuple[tuple[Side, list[Row]], ...]:
        return (Side.OLD, self._old), (Side.NEW, self._new)

    @lazy
    def inconsistencies(self) -> dict[int, FieldCheck]:
        first = self.as_read
        if first is not self and not first.inconsistencies:
            return {}
        rows = self._placed([*first._old, *first._new])
        return check_consistency({row.line: row for row in rows}.values())

    def covers(self, path: str) -> bool:
        """Whether a file in the same diff belongs to this distribution."""
        return self.in_wheel or path.startswith(self.as_read._top_folders)

    @lazy
    def _top_folders(self) -> tuple[str, ...]:
        """Those with an `__init__.py`; a namespace folder is shared with other distributions."""
        root = _root(self.section.path)
        paths = (row.path.partition("/") for row in self._new)
        return tuple(f"{root}{top}/" for top, _, rest in paths if rest == "__init__.py")


def record_diffs(text: Text, sections: tuple[Section, ...], memo: Memo) -> Iterator[RecordDiff]:
    named = [s for s in sections if (s.new_path or s.old_path or "").endswith("RECORD")]
    records = [section for section in named if is_record_section(text, section)]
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
    if not known or _layout(known.sections) != _layout(sections):
        known = RecordDiff(text, sections)
    elif known.section.start != section.start:
        known = known.moved(sections)
    memo[Topic.RECORD_ROWS][section.revision] = known
    return known


def _layout(sections: tuple[Section, ...]) -> list[tuple[int, int]]:
    return [(section.revision, section.start - sections[0].start) for section in sections]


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
