"""The lines of a `diff --git` header one by one, and the ways in which they disagree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import binary_patch, git, paths
from hunkwise.syntax.model import Section, Status
from hunkwise.text import Text
from hunkwise.wording import quoted

INDEX = regex(r"([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: ([0-7]+))?$")

_OPENER = "diff --git "
_SYNONYMS = {"rename old": "rename from", "rename new": "rename to"}
_PAIRS = (("rename from", "rename to"), ("copy from", "copy to"), ("old mode", "new mode"))
_KINDS = ("new file mode", "deleted file mode", "rename from", "copy from")
_MODES = ("old mode", "new mode", "new file mode", "deleted file mode")
_MODE = regex(r"[0-7]+[ \t]*$")
_USUAL = regex(
    r"diff --git a/([^\s\"]++) b/\1\n"
    r"(?:(?:(?P<new>new)|(?P<deleted>deleted)) file mode 100[0-7]{3}\n)?"
    r"index [0-9a-f]{7,40}+\.\.[0-9a-f]{7,40}+(?: 100[0-7]{3})?\n"
    r"--- (?(new)/dev/null|a/\1)\n\+\+\+ (?(deleted)/dev/null|b/\1)"
)


class HeaderFault(NamedTuple):
    line: int
    message: str
    fatal: bool = False
    """Whether GNU patch refuses the file too."""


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
        for line in range(section.start, section.header_end):
            content = text.content(line)
            if content == binary_patch.OPENER:
                self._has_data = True
                break
            if content.startswith(_OPENER):
                key, value = _OPENER, content.removeprefix(_OPENER)
            elif content.startswith(("--- ", "+++ ")):
                key, value = content[:3], content[4:]
            elif field := git.FIELD.match(content):
                key, value = _SYNONYMS.get(field[1], field[1]), field[2]
            else:
                is_note = section.binary and line == section.end - 1
                if self.fields and not is_note:
                    message = "This line separates the header from its hunks; remove it"
                    self._foreign.append(HeaderFault(line, message))
                continue
            if key in self.fields:
                self._foreign.append(HeaderFault(line, f"The header has a second {key} line"))
            self.fields[key] = HeaderLine(line, value)

    @property
    def blob_ids(self) -> tuple[str, str] | None:
        """The old and the new id on the `index` line."""
        ids = (index := self.fields.get("index")) and INDEX.match(index.value)
        return (ids[1], ids[2]) if ids else None

    def faults(self) -> list[HeaderFault]:
        """List what is incomplete or contradicts itself. A merge's header is not looked at."""
        if _OPENER not in self.fields:
            return []
        return [*self._foreign, *self._in_fields(), *self._in_sides()] or list(self._in_names())

    def _in_fields(self) -> Iterator[HeaderFault]:
        fields, section = self.fields, self._section
        for pair in (*_PAIRS, ("---", "+++")):
            for key, partner in (pair, pair[::-1]):
                if key in fields and partner not in fields:
                    yield HeaderFault(fields[key].line, f"This {key} line has no {partner} line")
        kinds = [key for key in _KINDS if key in fields]
        if len(kinds) > 1 or (kinds and kinds[0] in _KINDS[:2] and "old mode" in fields):
            first, second = (*kinds, "old mode")[:2]
            yield HeaderFault(fields[second].line, f"The header has both {first} and {second}")
        for line, value in (fields[key] for key in _MODES if key in fields):
            if not _MODE.match(value):
                yield HeaderFault(line, f"Mode {quoted(value)} is not octal, like 100644")
        index = fields.get("index")
        ids = index and INDEX.match(index.value)
        if index and not ids:
            yield HeaderFault(index.line, "This index line is not two blob ids joined by ..")
        elif self._has_data and not (ids and min(len(ids[1]), len(ids[2])) >= 40):
            line = (index or fields[_OPENER]).line
            yield HeaderFault(line, "A binary patch needs an index line with both ids in full")
        if section.hunks and fields.keys().isdisjoint(("---", "+++")):
            yield HeaderFault(section.hunks[0].line, "This hunk has no --- and +++ lines above it")
        changes_mode = section.old_mode != section.new_mode
        if not (section.hunks or section.binary or kinds or changes_mode or "old mode" in fields):
            yield HeaderFault(fields[_OPENER].line, "This header is followed by no change")

    def _in_sides(self) -> Iterator[HeaderFault]:
        """Hold `/dev/null` and the hunks to what the mode lines say exists."""
        hunks = [hunk for hunk in self._section.hunks if not hunk.fault]
        for key, kind, has_lines in (
            ("---", "new file mode", any(hunk.old_length for hunk in hunks)),
            ("+++", "deleted file mode", any(hunk.new_length for hunk in hunks)),
        ):
            named = self.fields.get(key)
            is_null = named and paths.read_stamped_name(named.value)[0].rstrip() == paths.NO_FILE
            if named and is_null and kind not in self.fields:
                yield HeaderFault(named.line, f"/dev/null needs a {kind} line above it")
            elif named and not is_null and kind in self.fields:
                yield HeaderFault(named.line, f"After {kind}, this line must be {key} /dev/null")
            elif has_lines and kind in self.fields:
                side = "old" if key == "---" else "new"
                message = f"The header has {kind}, but a hunk has {side} lines"
                yield HeaderFault(self.fields[kind].line, message, fatal=True)

    def _in_names(self) -> Iterator[HeaderFault]:
        """Require every line to name the same two files."""
        section, opener = self._section, self.fields[_OPENER]
        stated = section.old_path or section.path or "", section.path or ""
        splits = [
            names for names in git.possible_names(opener.value) if all(map(_ends_in, names, stated))
        ]
        for index, key in enumerate(("---", "+++")):
            if named := self.fields.get(key):
                name = paths.read_stamped_name(named.value)[0]
                if name.rstrip() != paths.NO_FILE:
                    splits = [names for names in splits if names[index] == name]
        one_sided = section.status in (Status.ADDED, Status.REMOVED)
        if not splits or (one_sided and not _name_one_file(splits)):
            message = "This line does not name the same files as the rest of its header"
            yield HeaderFault(opener.line, message)


def header_faults(text: Text, section: Section) -> list[HeaderFault]:
    """List the faults of a `diff --git` header. One of the usual forms costs a single match."""
    usual = _USUAL.fullmatch("\n".join(text.lines[section.start : section.header_end]))
    if usual and (hunks := section.hunks):
        is_one_sided = not (hunks[0].old_length if usual["new"] else hunks[0].new_length)
        if not (usual["new"] or usual["deleted"]) or (len(hunks) == 1 and is_one_sided):
            return []
    return GitHeader(text, section).faults()


def _ends_in(name: str, path: str) -> bool:
    return path in (name, name.partition("/")[2])


def _name_one_file(splits: list[tuple[str, str]]) -> bool:
    return any(old == new or old.partition("/")[2] == new.partition("/")[2] for old, new in splits)
