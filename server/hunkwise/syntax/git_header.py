"""The lines of a `diff --git` header one by one, and the ways in which they disagree."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import binary_patch, git, paths
from hunkwise.syntax.blob_ids import has_id, index_line
from hunkwise.syntax.model import Changeset, Section, Status
from hunkwise.text import Text
from hunkwise.wording import quoted

_OPENER = "diff --git "
_SYNONYMS = {"rename old": "rename from", "rename new": "rename to"}
_NAMES = ("---", "+++")
_PAIRS = (("rename from", "rename to"), ("copy from", "copy to"), ("old mode", "new mode"))
_KINDS = ("new file mode", "deleted file mode", "rename from", "copy from")
_MODES = ("old mode", "new mode", "new file mode", "deleted file mode")
_MODE = regex(r"(?:100[0-7]{3}|120000|160000)[ \t]*$")
_USUAL = regex(
    r"diff --git a/([^\s\"]++) b/\1\n"
    r"(?:(?:(?P<new>new)|(?P<deleted>deleted)) file mode 100[0-7]{3}\n)?"
    r"index [0-9a-f]{7,40}+\.\.[0-9a-f]{7,40}+(?: 100[0-7]{3})?\n"
    r"--- (?(new)/dev/null|a/\1)\n\+\+\+ (?(deleted)/dev/null|b/\1)"
)


class Refuser(IntEnum):
    """Who refuses a header, in order of gravity."""

    NOBODY = auto()
    GIT = auto()
    GIT_AND_MAYBE_PATCH = auto()
    GIT_AND_PATCH = auto()


class HeaderFault(NamedTuple):
    line: int
    message: str
    refuser: Refuser = Refuser.GIT_AND_MAYBE_PATCH
    of_two_folders: bool = False
    """Whether `git diff --no-index` writes it so. It is then a fault only for applying."""


class HeaderLine(NamedTuple):
    line: int
    value: str


class GitHeader:
    """`fields` has each line by its keyword, `---` and `+++` included."""

    def __init__(self, text: Text, section: Section) -> None:
        self._section = section
        self.fields: dict[str, HeaderLine] = {}
        self._foreign: list[HeaderFault] = []
        """Lines that do not belong."""
        self._has_data = False
        self._is_remerge = git.is_remerge(text, section)
        self.ids = index_line(text, section)
        for line in range(section.start, section.header_end):
            content = text.content(line)
            if content == binary_patch.OPENER:
                self._has_data = True
                break
            if content.startswith(_OPENER):
                key, value = _OPENER, content.removeprefix(_OPENER)
            elif content.startswith(("--- ", "+++ ")):
                key, value = content[:3], content[4:]
            elif "+++" not in self.fields and (field := git.FIELD.match(content)):
                key, value = _SYNONYMS.get(field[1], field[1]), field[2]
            else:
                is_note = section.binary and line == section.end - 1
                if self.fields and not is_note:
                    self._foreign.append(separator_fault(text, line))
                continue
            if key in self.fields:
                self._foreign.append(HeaderFault(line, f"The header has a second {key} line"))
            self.fields[key] = HeaderLine(line, value)

    def faults(self) -> list[HeaderFault]:
        """List what is incomplete or contradicts itself. A merge's header is not looked at."""
        if _OPENER not in self.fields:
            return []
        faults = [*self._foreign, *self._in_fields(), *self._in_modes(), *self._in_sides()]
        is_explained = any(fault.refuser > Refuser.GIT for fault in faults)
        return faults if is_explained else [*faults, *self._in_names()]

    def _in_fields(self) -> Iterator[HeaderFault]:
        fields, section = self.fields, self._section
        for pair in (*_PAIRS, _NAMES):
            for key, partner in (pair, pair[::-1]):
                if key in fields and partner not in fields:
                    yield HeaderFault(fields[key].line, f"This {key} line has no {partner} line")
        kinds = [key for key in _KINDS if key in fields]
        if len(kinds) > 1 or (kinds and kinds[0] in _KINDS[:2] and "old mode" in fields):
            first, second = (*kinds, "old mode")[:2]
            yield HeaderFault(fields[second].line, f"The header has both {first} and {second}")
        index, ids = fields.get("index"), self.ids
        if index and not ids:
            message = (
                f"{quoted(index.value)} is not two blob ids in lower-case hex, joined by .., "
                "and then perhaps a mode"
            )
            yield HeaderFault(index.line, message)
        elif self._has_data and not (ids and min(len(ids.old), len(ids.new)) >= 40):
            line = (index or fields[_OPENER]).line
            yield HeaderFault(line, "A binary patch needs an index line with both ids in full")
        if section.hunks and fields.keys().isdisjoint(_NAMES):
            yield HeaderFault(
                section.hunks[0].line, "This hunk has no --- and +++ lines above it", Refuser.GIT
            )
        is_bare = "+++" in fields and not section.hunks and section.status is Status.ADDED
        if is_bare and ids and ids.new.strip("0") and not has_id(b"", ids.new):
            yield HeaderFault(fields["+++"].line, "No hunk follows, but the new file is not empty")
        changes_mode = section.old_mode != section.new_mode
        has_body = section.hunks or section.binary or self._is_remerge
        if not (has_body or kinds or changes_mode or "old mode" in fields):
            yield HeaderFault(fields[_OPENER].line, "This header is followed by no change")

    def _in_modes(self) -> Iterator[HeaderFault]:
        """Require modes that git knows, and all of one kind of file."""
        modes = [self.fields[key] for key in _MODES if key in self.fields]
        if self.ids and self.ids.mode:
            modes.append(HeaderLine(self.ids.line, self.ids.mode))
        for line, value in modes:
            if not _MODE.match(value):
                yield HeaderFault(
                    line, f"Mode {quoted(value)} is not like 100644, 120000 or 160000"
                )
            elif _MODE.match(first := modes[0].value) and value[:3] != first[:3]:
                yield HeaderFault(
                    line, f"Modes {first} and {value} are for different kinds of file"
                )

    def _in_sides(self) -> Iterator[HeaderFault]:
        """Hold `/dev/null` and the hunks to what the mode lines say exists."""
        hunks = [hunk for hunk in self._section.hunks if not hunk.fault]
        for key, kind, has_lines in (
            ("---", "new file mode", any(hunk.old_length for hunk in hunks)),
            ("+++", "deleted file mode", any(hunk.new_length for hunk in hunks)),
        ):
            named = self.fields.get(key)
            is_null = named and paths.read_stamped_name(named.value)[0].rstrip() == paths.NO_FILE
            if has_lines and kind in self.fields:
                side = "old" if key == "---" else "new"
                message = f"The header has {kind}, but a hunk has {side} lines"
                yield HeaderFault(self.fields[kind].line, message, Refuser.GIT_AND_PATCH)
            elif named and is_null and kind not in self.fields:
                yield HeaderFault(
                    named.line, f"/dev/null needs a {kind} line above it", Refuser.GIT
                )
            elif named and not is_null and kind in self.fields:
                message = f"After {kind}, this line must be {key} /dev/null"
                yield HeaderFault(named.line, message, Refuser.GIT)

    def _in_names(self) -> Iterator[HeaderFault]:
        """Require every line to name the same two files."""
        section, opener = self._section, self.fields[_OPENER]
        stated = section.old_path or section.path or "", section.path or ""
        splits = [
            names for names in git.possible_names(opener.value) if all(map(_ends_in, names, stated))
        ]
        for index, key in enumerate(_NAMES):
            if named := self.fields.get(key):
                name = paths.read_stamped_name(named.value)[0]
                readings = name, name if named.value.startswith('"') else name.rstrip(" ")
                if name.rstrip() != paths.NO_FILE:
                    splits = [names for names in splits if names[index] in readings]
        is_sole_name = section.status is Status.MODIFIED and "+++" not in self.fields
        is_one_file = is_sole_name or section.status in (Status.ADDED, Status.REMOVED)
        if not splits or (is_one_file and not _name_one_file(splits)):
            message = "This line does not name the same files as the rest of its header"
            is_alike = is_sole_name and any(
                old.rpartition("/")[2] == new.rpartition("/")[2] for old, new in splits
            )
            yield HeaderFault(opener.line, message, self._refuser_of_names(), is_alike)
            return
        for key in (*_PAIRS[0], *_PAIRS[1]):
            if key in self.fields and self.fields[key].value.startswith(("/", '"/')):
                message = "git does not apply a move or a copy with an absolute path"
                yield HeaderFault(self.fields[key].line, message, of_two_folders=True)

    def _refuser_of_names(self) -> Refuser:
        """git reads the first line's names only where no other line gives them."""
        section = self._section
        names = [
            paths.read_stamped_name(self.fields[k].value)[0] for k in _NAMES if k in self.fields
        ]
        stated = section.old_path or "", section.new_path or ""
        is_move = section.status.has_source
        is_plain = section.status is Status.MODIFIED and names and stated[0] == stated[1]
        readings = names, [name.partition("/")[2] for name in names]
        if (is_move or is_plain) and (not names or list(stated) in readings):
            return Refuser.NOBODY
        # patch falls back on the first line, unless it cannot split that or has hit on a folder.
        opener = self.fields[_OPENER].value
        is_stuck = paths.NO_FILE in names and (
            opener.count(" ") > 1 or any(f"{name}/" in opener for name in names)
        )
        return Refuser.GIT if names and not (is_move or is_stuck) else Refuser.GIT_AND_MAYBE_PATCH


def separator_fault(text: Text, line: int) -> HeaderFault:
    refuser = Refuser.GIT_AND_MAYBE_PATCH if text.content(line) else Refuser.GIT
    return HeaderFault(line, "This line separates the header from its hunks; remove it", refuser)


def header_faults(text: Text, section: Section) -> list[HeaderFault]:
    """List the faults of a `diff --git` header. One of the usual forms costs a single match."""
    usual = _USUAL.fullmatch("\n".join(text.lines[section.start : section.header_end]))
    if usual and (hunks := section.hunks):
        is_one_sided = not (hunks[0].old_length if usual["new"] else hunks[0].new_length)
        if not (usual["new"] or usual["deleted"]) or (len(hunks) == 1 and is_one_sided):
            return []
    return GitHeader(text, section).faults()


def is_line_log_habit(
    text: Text, changeset: Changeset, section: Section, fault: HeaderFault
) -> bool:
    """Tell whether a fault is that `git log -L` gives a new file no mode. It only bars applying."""
    return fault.line == section.start + 1 and git.is_from_line_log(text, changeset, section)


def _ends_in(name: str, path: str) -> bool:
    return not {path, path.rstrip(" ")}.isdisjoint((name, name.partition("/")[2]))


def _name_one_file(splits: list[tuple[str, str]]) -> bool:
    return any(old == new or old.partition("/")[2] == new.partition("/")[2] for old, new in splits)
