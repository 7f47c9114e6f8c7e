"""Sections from diff(1), quilt, svn, svnlook, CVS, hg and bzr: a preamble, two names, then hunks."""

import re
import shlex

from hunkwise.lazy import regex
from hunkwise.syntax import boundaries, git, legacy, paths
from hunkwise.syntax.hunks import read_hunk, read_hunks, status_from_ranges
from hunkwise.syntax.model import Dialect, Section, Status
from hunkwise.text import Text

_PREAMBLE = regex(r"={10}|RCS file: |retrieving revision |diff |index [0-9a-f]+\.\.|Prereq: ")
_BZR = regex(r"=== (added|removed|modified|renamed) (?:file|symlink) '(.*?)'(?: => '(.*)')?")
_BINARY = regex(
    r"Binary files? (?!Binary files )(.{1,8192}) (?:differ|has changed)$|Cannot display: file "
)
_DEBDIFF_BINARY = regex(r"Binary files Binary files .{1,4096}? and (.{1,4096}) differ$")
_ONLY_IN = regex(r"Only in (.{1,4096}?): (.+)")
_SVN_STATE = regex(r"\s\((added|deleted)\)$")
_SUBMODULE = regex(
    r"Submodule (.{1,4096}?) (?:[0-9a-f]{7,64}\.{2,3}[0-9a-f]{7,64}\b|contains \w+ content$)"
)
_SVNLOOK_STATUS = {
    "Added": Status.ADDED,
    "Deleted": Status.REMOVED,
    "Modified": Status.MODIFIED,
    "Copied": Status.COPIED,
}
_LONGEST_PREAMBLE = 8


def read_section(text: Text, start: int) -> Section | None:
    """Read a section if one starts at `start`. The cursor continues at its `end`."""
    if text.marks[start] in "ACDM":
        return _read_svnlook(text, start)
    opener = text.content(start)
    line = start
    if opener.startswith(("Index: ", "diff ", "=== ")):
        line += 1
        while line < start + _LONGEST_PREAMBLE and _PREAMBLE.match(text.content(line)):
            if text.content(line).startswith(git.OPENERS):
                section = git.read_section(text, line) if opener.startswith("Index: ") else None
                return section and section._replace(start=start)
            if opener.startswith("diff ") and text.content(line).startswith("diff "):
                return None
            line += 1
    section = _read_named(text, start, line) or _read_unnamed(text, start, line)
    if section and (bzr := _BZR.match(opener)):
        return _with_bzr_names(section, bzr)
    return section


def _read_svnlook(text: Text, start: int) -> Section | None:
    """Read a section whose first line alone says what became of the file."""
    if not (opener := boundaries.svnlook_opener(text, start)):
        return None
    action, path, source = opener.groups()
    named = _read_named(text, start, start + 2)
    hunks, end = (named.hunks, named.end) if named else ((), start + 2)
    status = _SVNLOOK_STATUS[action]
    if status is Status.COPIED and status_from_ranges(hunks) is Status.ADDED:
        status = Status.ADDED  # Without --diff-copy-from, the whole file is shown.
    old = None if status is Status.ADDED else source or path
    new = None if status is Status.REMOVED else path
    binary = "(Binary files differ)" in (text.content(end), text.content(end + 1))
    return Section(start, end, hunks, Dialect.CLASSIC, status, old, new, old, new, binary)


def _read_named(text: Text, start: int, line: int) -> Section | None:
    """Read a section whose `---` and `+++`, or `***` and `---`, lines are at `line`."""
    context = (
        text.content(line).startswith("*** ")
        and text.content(line + 1).startswith("--- ")
        and legacy.is_context_hunk(text, line + 2)
    )
    if not context and not boundaries.is_name_pair(text, line):
        return None
    hunks = read_hunks(text, line + 2, expected=not context)
    if not hunks and line == start and line + 3 < len(text):
        return None  # Two lines of a commit message, say.
    old_name, old_exists = paths.read_stamped_name(text.content(line)[4:])
    new_name, new_exists = paths.read_stamped_name(text.content(line + 1)[4:])
    old, new = (None if name == paths.NO_FILE else name or None for name in (old_name, new_name))
    old_path, new_path = paths.without_prefixes(old, new)
    # A file may really date from 1970, so an absent side must be empty as well.
    ranges = status_from_ranges(hunks)
    status = Status.MODIFIED
    if not old_exists and (old is None or not hunks or ranges is Status.ADDED):
        status, old, old_path = Status.ADDED, None, None
    elif not new_exists and (new is None or not hunks or ranges is Status.REMOVED):
        status, new, new_path = Status.REMOVED, None, None
    elif old_path and new_path and (old_path.startswith(new_path) or new_path.startswith(old_path)):
        old_path = new_path = min(old_path, new_path, key=len)  # `x.orig` and `x` are one file.
    end = hunks[-1].end if hunks else line + 2
    return Section(start, end, hunks, Dialect.CLASSIC, status, old_path, new_path, old, new)


def _read_unnamed(text: Text, start: int, line: int) -> Section | None:
    """Read a section that only its preamble, or a note about a binary file, names."""
    opener = text.content(start)
    old, new = _names_in_opener(opener)
    hunks = read_hunks(text, line) if line > start and read_hunk(text, line) else ()
    end = hunks[-1].end if hunks else line
    binary = None if hunks else _BINARY.match(text.content(line))
    if binary:
        end += 1
        if binary[1] and not new:
            old, _, new = binary[1].partition(" and ")
            new = new or old
    elif not hunks and not (
        _BZR.match(opener) or (opener.startswith("Index: ") and text.mark(start + 1) == "=")
    ):
        return None
    old, new = (None if name == paths.NO_FILE else name for name in (old, new))
    state = _SVN_STATE.search(opener)
    if state:
        old, new = (None, new) if state[1] == "added" else (old, None)
    status = Status.ADDED if new and not old else Status.MODIFIED
    status = Status.REMOVED if old and not new else status
    old_path, new_path = paths.without_prefixes(old, new)
    return Section(
        start, end, hunks, Dialect.CLASSIC, status, old_path, new_path, old, new, bool(binary)
    )


def _names_in_opener(opener: str) -> tuple[str | None, str | None]:
    if opener.startswith("Index: "):
        name = _SVN_STATE.sub("", opener[7:])
        return name, name
    if not opener.startswith("diff "):
        return None, None
    try:
        words = shlex.split(opener[:8192].removesuffix("\t(rejected hunks)"))[1:]
    except ValueError:
        return None, None
    names = [word for word in words if not word.startswith("-")]
    if not names:
        return None, None
    from_hg = len(words) > 2 and words[0] == "-r" and re.fullmatch("[0-9a-f]{12,40}", words[1])
    return names[-1] if from_hg or len(names) == 1 else names[-2], names[-1]


def _with_bzr_names(section: Section, opener: re.Match[str]) -> Section:
    status = Status(opener[1])
    old = None if status is Status.ADDED else opener[2]
    new = None if status is Status.REMOVED else opener[3] or opener[2]
    return section._replace(status=status, old_path=old, new_path=new, old_name=old, new_name=new)


def read_bare_hunks(text: Text, start: int) -> Section | None:
    """Read hunks that no header names. The cursor continues at the section's `end`."""
    first = read_hunk(text, start)
    if not first or not (first.added or first.removed or first.numbered):
        return None
    if start and not first.numbered and not re.search(r"^@+ ?-?\d", text.lines[start]):
        return None  # More likely prose than a hunk.
    hunks = read_hunks(text, start)
    return Section(start, hunks[-1].end, hunks, Dialect.BARE)


def mentioned_path(content: str) -> str | None:
    """The file that a note such as `Only in DIR: NAME` speaks of, without a section for it."""
    if match := _ONLY_IN.match(content):
        return f"{match[1].rstrip('/')}/{match[2]}"
    match = _DEBDIFF_BINARY.match(content) or _SUBMODULE.match(content)
    return match[1] if match else None
