"""A parsed document, and the one way to ask what is at a position."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from hunkwise.lazy import lazy
from hunkwise.syntax import classic, commits, detect, mail, scanner
from hunkwise.syntax.brief_logs import with_brief_headers
from hunkwise.syntax.locks.names import lock_sections
from hunkwise.syntax.message import Message
from hunkwise.syntax.model import Changeset, Commit, Dialect, Hunk, Item, Section, Title
from hunkwise.syntax.record import Row, parse_record
from hunkwise.syntax.upgrades import Upgrade, split_by_upgrade, upgrades_in
from hunkwise.text import Edit, Encoding, Text, decode

_START = attrgetter("start")
_LINE = attrgetter("line")
_UTF_8 = Encoding()


class Kind(Enum):
    DIFF = auto()
    RECORD = auto()
    SERIES = auto()
    """quilt's list of patches."""
    UNREAD = auto()
    """A diff in a form that is recognised and not read."""
    UNKNOWN = auto()


class Place(NamedTuple):
    """What a line belongs to. Fields that do not apply are None."""

    changeset: Changeset | None = None
    section: Section | None = None
    hunk: Hunk | None = None
    heading: Commit | Title | None = None


class Document:
    """Immutable. A file's name settles the kind only where the content does not."""

    def __init__(
        self,
        text: Text,
        *,
        named_record: bool = False,
        named_series: bool = False,
        encoding: Encoding = _UTF_8,
        is_decoded: bool = False,
        encoded_lines: Sequence[int] = (),
        message: Message | None = None,
        items: tuple[Item, ...] | None = None,
    ) -> None:
        self.text = text
        self.named_record = named_record
        self.named_series = named_series
        self.encoding = encoding
        self.is_decoded = is_decoded
        """Whether this is what decoding a mail gave. `git am` keeps the CRs in that."""
        self.encoded_lines = encoded_lines
        """The lines of decoded mail that read otherwise in the mail itself."""
        if items is None:
            items = () if _is_plainly_record(text) else tuple(scanner.scan(text))
        self.message = message
        self.message_end = message.end(text) if message else 0
        self._scanned = items
        self._items = message.replacing(items, text, self.message_end) if message else items

    @classmethod
    def of(cls, string: str) -> Document:
        return cls(Text.of(string))

    @classmethod
    def from_bytes(cls, data: bytes, *, named_record: bool = False) -> Document:
        text, encoding = decode(data)
        return cls(text, named_record=named_record, encoding=encoding)

    def with_text(self, text: Text, items: tuple[Item, ...] | None = None) -> Document:
        """Make the same file with other content."""
        return Document(
            text,
            named_record=self.named_record,
            named_series=self.named_series,
            encoding=self.encoding,
            is_decoded=self.is_decoded,
            message=self.message,
            items=items,
        )

    def with_shorter_hunks(self, hunks: Mapping[int, Hunk]) -> Document:
        """Read the text with these hunks, by their first line, and what they give up as prose."""
        items = tuple(_shortened(item, hunks) for item in self._scanned)
        return self.with_text(self.text, items)

    def edited(self, edit: Edit) -> Document:
        """The document after an edit, scanning only the sections near it."""
        text = self.text.with_edit(edit)
        items = None
        if self._scanned and not _is_plainly_record(text):
            growth = len(text) - len(self.text)
            items = scanner.rescan(self._scanned, text, edit.span.line, edit.span.end_line, growth)
        return self.with_text(text, items)

    @lazy
    def _decoding(self) -> mail.Decoding | detect.UnreadForm | None:
        first = self._items[0] if self._items and not self.is_decoded else None
        heading = isinstance(first, Commit) and commits.read_mail(self.text, first.start)
        return mail.decode(self.text, heading) if heading else None

    @lazy
    def decoded(self) -> Document | None:
        """What `git am` makes of encoded mail. This document then has commits and no sections."""
        if not isinstance(self._decoding, mail.Decoding):
            return None
        text, raw_lines, _ = self._decoding
        encoded = [
            line
            for line, raw in enumerate(raw_lines)
            if text.content(line) != self.text.content(raw)
        ]
        return Document(text, encoding=self.encoding, is_decoded=True, encoded_lines=encoded)

    @property
    def plain(self) -> Document:
        """The document that holds the patch: the decoded one, or else this one."""
        return self.decoded or self

    def raw_line(self, line: int) -> int:
        """Find the line of this document on which a line of `plain` starts."""
        return self._decoding.raw_lines[line] if isinstance(self._decoding, mail.Decoding) else line

    @lazy
    def unread(self) -> detect.UnreadForm | None:
        if self._is_series or self.message:
            return None
        if form := detect.old_mac_form(self.text):
            return form
        if self._decoding:
            return self._decoding if isinstance(self._decoding, detect.UnreadForm) else None
        dialects = (item.dialect for item in self._items if isinstance(item, Section))
        has_file_header = any(dialect in (Dialect.GIT, Dialect.CLASSIC) for dialect in dialects)
        if not has_file_header and (form := detect.edit_blocks(self.text)):
            return form
        sections = (item for item in self._items if isinstance(item, Section) and item.hunks)
        first = next(sections, None)
        if first is None:
            has_git_section = any(
                isinstance(item, Section) and item.dialect is Dialect.GIT for item in self._items
            )
            return None if has_git_section else detect.unread_form(self.text)
        hunk = first.hunks[0]
        suspect = hunk.fault or hunk.strays or not (hunk.added or hunk.removed)
        return detect.word_diff(self.text, hunk) if suspect else None

    @property
    def _is_series(self) -> bool:
        return self.named_series and not self._items

    @lazy
    def kind(self) -> Kind:
        if self._is_series:
            return Kind.SERIES
        if self.unread:
            return Kind.UNREAD
        if self.decoded:
            return Kind.UNKNOWN if self.decoded.kind is Kind.UNKNOWN else Kind.DIFF
        # Header fields alone could be any mail.
        if any(not isinstance(item, Commit) or item.identifier for item in self._items):
            return Kind.DIFF
        if self.message:
            return Kind.UNKNOWN
        if self.named_record or detect.looks_like_record(self.text):
            return Kind.RECORD
        return Kind.DIFF if classic.mentioned_path(self.text.content(0)) else Kind.UNKNOWN

    @lazy
    def changesets(self) -> tuple[Changeset, ...]:
        if isinstance(self._decoding, mail.Decoding):
            return tuple(Changeset(heading, ()) for heading in self._decoding.headings)
        groups: list[tuple[Commit | Title | None, list[Section]]] = []
        items = self._items if self.kind is Kind.DIFF else ()
        for item in with_brief_headers(self.text, items, self.message_end):
            if not isinstance(item, Section):
                groups.append((item, []))
            elif groups:
                groups[-1][1].append(item)
            else:
                groups.append((None, [item]))
        if groups and not groups[0][0]:
            groups[:1] = [(None, part) for part in split_by_upgrade(self.text, groups[0][1])]
        return tuple(self._changeset(heading, sections) for heading, sections in groups)

    def _changeset(self, heading: Commit | Title | None, sections: list[Section]) -> Changeset:
        if isinstance(heading, Commit) and not heading.history:
            sections = commits.sections_of_mail(self.text, heading, sections)
        return Changeset(heading, tuple(sections))

    @lazy
    def sections(self) -> list[Section]:
        return [section for changeset in self.changesets for section in changeset.sections]

    @lazy
    def lock_sections(self) -> list[Section]:
        return lock_sections(self.sections)

    def reads_like(self, other: Document) -> bool:
        """Compare the structure of two documents, leaving the revisions of sections aside."""
        mine, theirs = (
            [i._replace(revision=0) if isinstance(i, Section) else i for i in document._items]
            for document in (self, other)
        )
        return self.kind is other.kind and (self.kind is not Kind.DIFF or mine == theirs)

    @lazy
    def title(self) -> Title | None:
        return next((changeset.title for changeset in self.changesets if changeset.title), None)

    @lazy
    def upgrades(self) -> list[Upgrade | None]:
        """For each changeset, the two releases that it lies between."""
        return upgrades_in(self.text, self.changesets)

    @lazy
    def rows(self) -> list[Row]:
        """The rows of a RECORD file."""
        return parse_record(self.text) if self.kind is Kind.RECORD else []

    @property
    def is_hunk_edit(self) -> bool:
        """Whether this is a `git add -p` buffer, in which git recounts and drops `#` lines."""
        return self.text.content(0).startswith("# Manual hunk edit mode")

    @lazy
    def mentions(self) -> list[tuple[int, str]]:
        """The lines that name a differing file and do not show it, each with that path."""
        lines = (found.start() for found in re.finditer("[OBS]", self.text.marks))
        return [
            (line, path)
            for line in lines
            if line >= self.message_end
            and (path := classic.mentioned_path(self.text.content(line)))
            and not self._is_content(line)
        ]

    def _is_content(self, line: int) -> bool:
        """Tell whether a line is in a section, or in the message of a mail."""
        changeset, section, _, _ = self.locate(line)
        heading = changeset and changeset.heading
        if section or not isinstance(heading, Commit) or heading.history:
            return bool(section)
        return commits.patch_start(self.text, heading.end, line) is None

    @lazy
    def is_history(self) -> bool:
        """Whether this is a log, which lists the newest commit first."""
        return any(isinstance(p.heading, Commit) and p.heading.history for p in self.changesets)

    @lazy
    def is_git_buffer(self) -> bool:
        """Whether git opened this, for `add -p` or `commit -v`. Its diff is of the index."""
        above = self.text.lines[: self.sections[0].start] if self.sections else []
        return self.is_hunk_edit or any(" >8 ---" in line for line in above)

    def locate(self, line: int) -> Place:
        changeset_index = bisect_right(self.changesets, line, key=_START) - 1
        if changeset_index < 0:
            return Place()
        changeset = self.changesets[changeset_index]
        if changeset.heading and line < changeset.heading.end:
            return Place(changeset, heading=changeset.heading)
        index = bisect_right(changeset.sections, line, key=_START) - 1
        if index < 0 or line >= changeset.sections[index].end:
            return Place(changeset)
        section = changeset.sections[index]
        index = bisect_right(section.hunks, line, key=_LINE) - 1
        inside = index >= 0 and line < section.hunks[index].end
        return Place(changeset, section, section.hunks[index] if inside else None)

    def row_at(self, line: int) -> Row | None:
        index = bisect_right(self.rows, line, key=_LINE) - 1
        return self.rows[index] if index >= 0 and self.rows[index].line == line else None


def _shortened(item: Item, shorter: Mapping[int, Hunk]) -> Item:
    if not isinstance(item, Section) or not any(hunk.line in shorter for hunk in item.hunks):
        return item
    hunks = tuple(shorter.get(hunk.line, hunk) for hunk in item.hunks)
    return item._replace(hunks=hunks, end=hunks[-1].end, revision=-item.revision)


def _is_plainly_record(text: Text) -> bool:
    """A shortcut past the scanner, which would try every row as the start of a section."""
    return "@" not in text.marks and "-" not in text.marks and detect.looks_like_row(text.lines[0])
