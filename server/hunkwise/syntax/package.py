"""Package diffs, as registry viewers show them: a title, then bare paths between empty lines."""

import re

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, layout, paths
from hunkwise.syntax.hunks import read_hunks, status_from_ranges
from hunkwise.syntax.model import Dialect, Release, Section, Status, Title, Unpacked
from hunkwise.text import BLANK, Text

_TITLE = regex(r"([A-Za-z0-9][\w.-]*+)\s++(v?[0-9]\S*+)\s++(?:→|->)\s++(v?[0-9]\S*+)\s*$")
_NEW_TITLE = regex(r"([A-Za-z0-9][\w.-]*+)\s++()(v?[0-9]\S*+) \(new\)\s*$")
_ARCHIVES = (".whl", *layout.SDIST_SUFFIXES)
_NOTE = regex(
    r"(?:(Binary|Empty) file(?: (added|removed|changed))?|File (renamed|copied) without changes"
    r"|File without changes)(?: \((?:([0-9]{1,18}) (?:→|->) )?([0-9]{1,18}) bytes?\))?$"
)
_GZIP_NOTE = regex(
    r"Gzip file (added|removed|changed) \((?:([0-9]{1,18}) (?:→|->) )?([0-9]{1,18}) bytes?\), "
    rf"({'|'.join(Unpacked)})\s*$"
)
COPY_NOTE = "File copied with changes"
_MODE_NOTE = regex(r"File mode changed \(([0-7]{6}) (?:→|->) ([0-7]{6})\)\s*$")
_NOTE_STATUS = {"added": Status.ADDED, "removed": Status.REMOVED, "copied": Status.COPIED}
_BODY = regex(r"[ +\-\\]+")
_MOST_BLANKS = 3


def read_title(text: Text, line: int) -> Title | None:
    """Read a title if `line` is one. The cursor continues at the next line."""
    if (match := _NEW_TITLE.match(text.content(line))) and match[3].endswith(_ARCHIVES):
        new = _release(match, 3)
        return Title(line, line + 1, match[1], new._replace(version=""), new)
    match = _TITLE.match(text.content(line))
    if not match:
        return None
    # `name 1.0 -> 1.1` is also the subject of many a commit.
    if not match[2].endswith(_ARCHIVES) and not boundaries.is_package_path(text, line + 2):
        return None
    return Title(line, line + 1, match[1], _release(match, 2), _release(match, 3))


def _release(title: re.Match[str], group: int) -> Release:
    name = title[group]
    if name.endswith(".whl"):
        version, _, tags = name.removesuffix(".whl").partition("__")
        return Release(version, tags or None, title.start(group))
    suffix = next((suffix for suffix in _ARCHIVES if name.endswith(suffix)), "")
    return Release(name.removesuffix(suffix), None, title.start(group), bool(suffix))


def read_section(text: Text, start: int) -> Section | None:
    """Read a section if `start` is its path. The cursor continues at its `end`."""
    line = start + 1
    while line <= start + _MOST_BLANKS and text.mark(line) == BLANK:
        line += 1
    name = text.content(start).rstrip()
    set_apart = line > start + 1 and text.mark(start - 1) == BLANK
    if not (set_apart or _is_plainly_path(name)) or not boundaries.could_be_path(name):
        return None

    modes = _MODE_NOTE.match(text.content(line))
    line += bool(modes)
    is_copy = text.content(line).rstrip() == COPY_NOTE
    gzip = _GZIP_NOTE.match(text.content(line))
    line += bool(is_copy or gzip)
    note = None if is_copy or gzip else _NOTE.match(text.content(line).rstrip())
    headless = set_apart and _is_plainly_path(name) and _starts_headless_hunk(text, line)
    if boundaries.is_hunk_header(text, line) or headless:
        hunks = read_hunks(text, line, package=True, expected=True)
    elif note or modes or gzip or (set_apart and _is_plainly_rename(name)):
        hunks = ()
    else:
        return None

    old, new = paths.split_arrow(name)
    status = status_from_ranges(hunks)
    end = hunks[-1].end if hunks else line if modes or gzip else start + 1
    old_size = new_size = None
    if note:
        end = line + 1
        status = _NOTE_STATUS.get(note[2] or note[3], status)
        new_size = int(note[5]) if note[5] else 0 if note[1] == "Empty" else None
        old_size = int(note[4]) if note[4] else new_size
    elif gzip:
        status = _NOTE_STATUS.get(gzip[1], Status.MODIFIED)
        old_size, new_size = int(gzip[2] or gzip[3]), int(gzip[3])
    elif is_copy:
        status = Status.COPIED
    if not old or not new:
        status = Status.REMOVED if old else Status.ADDED
    elif status is Status.MODIFIED and old != new:
        status = Status.RENAMED
    old_path = None if status is Status.ADDED else old
    new_path = None if status is Status.REMOVED else new
    return Section(
        *(start, end, hunks, Dialect.PACKAGE, status, old_path, new_path, old_path, new_path),
        binary=bool(gzip or (note and note[1] == "Binary")),
        unpacked=Unpacked(gzip[4]) if gzip else None,
        old_mode=modes[1] if modes else None,
        new_mode=modes[2] if modes else None,
        old_size=old_size if old_path else None,
        new_size=new_size if new_path else None,
    )


def _is_plainly_path(name: str) -> bool:
    """Whether a line is a path even without the empty lines that should set it apart."""
    joined = paths.ARROW.sub("", name)
    return bool(re.fullmatch(r"[\w{.]\S*", joined) and re.search(r"[./]\w", joined))


def _is_plainly_rename(name: str) -> bool:
    return _is_plainly_path(name) and ("→" in name or ("{" in name and " -> " in name))


def _starts_headless_hunk(text: Text, line: int) -> bool:
    """Whether body lines follow a path and run on into a hunk or another section."""
    body = _BODY.match(text.marks, line)
    if not body or not body[0].strip(" ") or boundaries.is_name_pair(text, body.end() - 2):
        return False
    end = body.end()
    return boundaries.is_hunk_header(text, end) or boundaries.is_package_path(text, end + 1)
