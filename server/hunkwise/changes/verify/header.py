"""What a file's header says beside its paths, held against both wheels."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hunkwise.changes.difference import Difference
from hunkwise.changes.members import Members
from hunkwise.sources.evidence import FilePair
from hunkwise.syntax import git, git_header, paths
from hunkwise.syntax.blob_ids import ALGORITHMS
from hunkwise.syntax.git_header import GitHeader
from hunkwise.syntax.lines import heading, leading_context
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.text import Text, to_bytes
from hunkwise.wording import count, escape_unprintable, quoted

_BACKUP_SUFFIXES = ("", ".orig", ".old", ".new", ".bak", "~")
_MODE_FIELDS = {
    Side.OLD: ("old mode", "deleted file mode"),
    Side.NEW: ("new mode", "new file mode"),
}


class HeaderCheck:
    """`written` is the section as the diff has it, and `section` has the wheels' own paths."""

    def __init__(
        self, text: Text, written: Section, section: Section, pair: FilePair, members: Members
    ) -> None:
        self._text = text
        self._written = written
        self._section = section
        self._members = members
        self._kind = pair.kind
        self._name = escape_unprintable(section.path or "")
        self._git = GitHeader(text, written) if section.dialect is Dialect.GIT else None
        # A package diff shows an empty file as absent, but it has a mode all the same.
        own = section.path if section.dialect is Dialect.PACKAGE else None
        self._modes = {
            side: pair.side(side).mode(path)
            for side in Side
            if (path := section.side_path(side) or own) and pair.side(side).size(path) is not None
        }

    def differences(self) -> Iterator[Difference]:
        """Find the statements that would give another result than the new wheel."""
        section, start = self._section, self._text.line_span(self._section.start)
        for fault in self._git.faults() if self._git else ():
            if not (fault.of_two_folders and self._is_of_two_folders()):
                yield Difference(self._text.line_span(fault.line), fault.message)
        if section.dialect is Dialect.CLASSIC and not self._names_one_file():
            yield Difference(start, f"This header names another file beside {self._name}")
        for side, size in zip(Side, (section.old_size, section.new_size), strict=True):
            real = self._members.side(side).size
            if real is not None and size not in (None, real):
                yield Difference(
                    start,
                    f"{escape_unprintable(section.side_path(side) or '')} has "
                    f"{count(real, 'byte')} in the {side} {self._kind}, "
                    f"but the diff says {size:,}",
                )
        for side, (line, mode) in self._stated_modes().items():
            yield from self._false_mode(side, line, mode)
        if self._git and (omission := self.omitted_mode()):
            yield Difference(start, f"The diff leaves out that {self._name} {omission}")

    def omitted_mode(self) -> str | None:
        """Say how the file's mode changes, if it does and the header is silent."""
        is_copy = self._section.status is Status.COPIED and not self._git
        if len(set(self._modes.values())) < 2 or self._stated_modes() or is_copy:
            return None
        return (
            "becomes executable" if self._modes[Side.NEW] == "100755" else "is no longer executable"
        )

    def false_labels(self) -> Iterator[Difference]:
        """Find the untrue statements that leave the result as it is."""
        if self._section.hunks and not self._section.unpacked:
            yield from false_headings(self._text, self._section, self._members.old.read())
        for line in range(self._section.start, self._section.header_end):
            if self._section.dialect is Dialect.CLASSIC and git.FIELD.match(self._text.lines[line]):
                yield Difference(self._text.line_span(line), "No diff --git line is above this one")
        if not (ids := self._git and self._git.ids):
            return
        for side in Side:
            stated, member = ids.side(side), self._members.side(side)
            if not (stated and any(member.blob_id(name).startswith(stated) for name in ALGORITHMS)):
                real = member.blob_id("sha1" if len(stated) <= 40 else "sha256")
                yield Difference(
                    self._text.line_span(ids.line),
                    f"The {side} blob id is {stated}, but {self._name} in the {side} {self._kind} "
                    f"gives {real[: len(stated)]}",
                )
        if ids.mode and self._modes:
            yield from self._false_mode(next(iter(self._modes)), ids.line, ids.mode)

    def _is_of_two_folders(self) -> bool:
        """Tell whether the folders that the wheels were unpacked into explain the two names."""
        section, written = self._section, self._written
        is_rooted = all(section.side_path(side) != written.side_path(side) for side in Side)
        return is_rooted and (
            written.status is not Status.MODIFIED or section.old_path == section.new_path
        )

    def _stated_modes(self) -> dict[Side, git_header.HeaderLine]:
        if self._git:
            fields = self._git.fields
            return {s: fields[key] for s in Side for key in _MODE_FIELDS[s] if key in fields}
        modes = zip(Side, (self._section.old_mode, self._section.new_mode), strict=True)
        return {s: git_header.HeaderLine(self._section.start, mode) for s, mode in modes if mode}

    def _false_mode(self, side: Side, line: int, stated: str) -> Iterator[Difference]:
        if side in self._modes and stated.strip() != self._modes[side]:
            yield Difference(
                self._text.line_span(line),
                f"The diff gives {self._name} mode {escape_unprintable(stated.strip())}, but in "
                f"the {side} {self._kind} it has {self._modes[side]}",
            )

    def _names_one_file(self) -> bool:
        """Hold a header's other names to the one that was taken for the file's."""
        written = self._written
        name, opener = posixpath.basename(written.path or ""), self._text.content(written.start)
        if opener.startswith(("Index: ", "diff ")) and not (
            name in opener or paths.quote(name).strip('"') in opener
        ):
            return False
        return written.old_path != written.new_path or all(
            (other or "").endswith(tuple(name + suffix for suffix in _BACKUP_SUFFIXES))
            for other in (written.old_name, written.new_name)
        )


def false_headings(text: Text, section: Section, old: bytes) -> Iterator[Difference]:
    """Look for each hunk's heading above its first change. Tools cut headings short."""
    lines: dict[str, int] = {}
    for hunk in section.hunks:
        if not hunk.numbered or not (stated := heading(text, hunk)):
            continue
        if stated not in lines:
            at = old.find(to_bytes(_without_cut_character(stated)))
            lines[stated] = old.count(b"\n", 0, at) if at >= 0 else len(old)
        if lines[stated] >= hunk.first(Side.OLD) + leading_context(text, hunk):
            yield Difference(
                text.line_span(hunk.line, text.content(hunk.line).rfind(stated)),
                f"The hunk is labelled {quoted(stated)}, but no such line is above it in "
                f"{escape_unprintable(section.path or '')}; do not go by the label",
            )


def _without_cut_character(stated: str) -> str:
    """Drop all from the first character that stands for bytes which are not UTF-8."""
    undecoded = (at for at, c in enumerate(stated) if c == "\ufffd" or "\udc80" <= c <= "\udcff")
    return stated[: next(undecoded, len(stated))]
