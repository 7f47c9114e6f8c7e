"""Sections that start with `diff --git` or `diff --cc`."""

from hunkwise.lazy import regex
from hunkwise.syntax import binary_patch, boundaries, paths
from hunkwise.syntax.hunks import read_hunks
from hunkwise.syntax.model import Changeset, Commit, Dialect, Section, Status
from hunkwise.text import BLANK, Text

OPENERS = ("diff --git ", "diff --cc ", "diff --combined ")
FIELD = regex(
    r"(index|old mode|new mode|deleted file mode|new file mode|mode|(?:dis)?similarity index"
    r"|(?:rename|copy) (?:from|to)|rename (?:old|new)) (.*)"
)
_USUAL_HEADER = regex(
    r'diff --git a/([^\s"]++) b/\1\nindex [0-9a-f]++\.\.[0-9a-f]++ ([0-7]{6})\n'
    r"--- a/\1\n\+\+\+ b/\1"
)
_BINARY_DATA = regex(r"[A-Za-z][!-~]{5,65}$")
_MOST_SPACES_TRIED = 64


def read_section(text: Text, start: int) -> Section | None:
    """Read a section if one starts at `start`. The cursor continues at its `end`."""
    opener = text.content(start)
    if not opener.startswith(OPENERS):
        return None
    if usual := _read_usual(text, start):
        return usual
    fields: dict[str, str] = {}
    line = start + 1
    while match := FIELD.match(text.content(line)):
        fields[match[1]] = match[2]
        line += 1

    _, option, names = opener.split(" ", 2)
    source = fields.get("rename from") or fields.get("copy from") or fields.get("rename old")
    target = fields.get("rename to") or fields.get("copy to") or fields.get("rename new")
    old_name, new_name = _split_names(names) if option == "--git" else (paths.unquote(names),) * 2
    old_exists, new_exists = "new file mode" not in fields, "deleted file mode" not in fields
    named = boundaries.is_name_pair(text, line)
    if named:
        minus, minus_exists = paths.read_stamped_name(text.content(line)[4:])
        plus, plus_exists = paths.read_stamped_name(text.content(line + 1)[4:])
        old_exists, new_exists = old_exists and minus_exists, new_exists and plus_exists
        if minus_exists and plus_exists and minus and plus:
            old_name, new_name = minus, plus
        line += 2
    elif text.content(line).startswith(("--- ", "+++ ")):  # Half of the pair has been deleted.
        line += 1

    if source and target:
        old_path, new_path = paths.unquote(source), paths.unquote(target)
        status = Status.COPIED if "copy from" in fields else Status.RENAMED
        prefixed = names.lstrip('"').startswith("a/") and not old_path.startswith("a/")
        if not named:
            old_name, new_name = "a/" * prefixed + old_path, "b/" * prefixed + new_path
        # `--no-index` keeps the slash of an absolute path on these two lines alone.
        old_path, new_path = old_path.removeprefix("/"), new_path.removeprefix("/")
    else:
        old, new = paths.without_prefixes(old_name, new_name)
        old_path, new_path = old or "", new or ""
        status = Status.MODIFIED if new_exists else Status.REMOVED
        status = status if old_exists else Status.ADDED

    end, sizes = _read_binary(text, line)
    hunks = read_hunks(text, line, expected=named) if end == line else ()
    mode = fields.get("index", "").partition(" ")[2] or None
    return Section(
        start,
        hunks[-1].end if hunks else end,
        hunks,
        Dialect.GIT,
        status,
        old_path or None if old_exists else None,
        new_path or None if new_exists else None,
        old_name if old_exists else None,
        new_name if new_exists else None,
        binary=end > line,
        old_mode=fields.get("old mode") or fields.get("deleted file mode") or mode,
        new_mode=fields.get("new mode") or fields.get("new file mode") or mode,
        old_size=sizes[1] if old_exists else None,
        new_size=sizes[0] if new_exists else None,
    )


def _read_usual(text: Text, start: int) -> Section | None:
    """Read the header that nearly every edited file has, with a single match."""
    match = _USUAL_HEADER.fullmatch("\n".join(text.lines[start : start + 4]))
    if not match or text.mark(start + 4) != "@":
        return None
    path, mode = match.groups()
    hunks = read_hunks(text, start + 4, expected=True)
    end, names = hunks[-1].end if hunks else start + 4, (path, path, f"a/{path}", f"b/{path}")
    return Section(start, end, hunks, Dialect.GIT, Status.MODIFIED, *names, False, mode, mode)


def is_remerge(text: Text, section: Section) -> bool:
    """Tell whether a section is the first line of a conflict from `--remerge-diff`."""
    return text.content(section.end).startswith("remerge CONFLICT ")


def is_from_line_log(text: Text, changeset: Changeset, section: Section) -> bool:
    """Tell whether a section is of `git log -L`. No other log has hunks without an `index` line."""
    return (
        section.header_end == section.start + 3
        and section.dialect is Dialect.GIT
        and isinstance(changeset.heading, Commit)
        and changeset.heading.history
        and bool(section.hunks)
        and boundaries.is_name_pair(text, section.start + 1)
    )


def possible_names(names: str) -> list[tuple[str, str]]:
    """List the ways to split `a/x b/x`. There are several where unquoted names hold spaces."""
    if quoted := paths.split_quoted(names):
        return [(quoted[0], paths.unquote(quoted[1].lstrip(" ")))]
    if names.endswith('"') and ' "' in names:
        old, _, new = names.partition(' "')
        return [(old, paths.unquote(f'"{new}'))]
    words = names.split(" ", _MOST_SPACES_TRIED)
    if len(words) <= 2:
        return [(words[0], words[-1])]
    return [(" ".join(words[:n]), " ".join(words[n:])) for n in range(1, len(words))]


def _split_names(names: str) -> tuple[str, str]:
    """Take the split whose halves agree."""
    splits = possible_names(names)
    if len(splits) == 1:
        return splits[0]
    for old, new in splits:
        if old == new or old.partition("/")[2] == new.partition("/")[2] != "":
            return old, new
    prefixed = (split for split in splits if split[1].startswith("b/"))
    alike = ((old, new) for old, new in splits if old.split("/")[-1] == new.split("/")[-1])
    return next(prefixed, None) or next(alike, splits[0])


def _read_binary(text: Text, line: int) -> tuple[int, list[int | None]]:
    """The end of a binary note or payload at `line`, and the new and old size where it has them."""
    sizes: list[int | None] = [None, None]
    content = text.content(line)
    if content.startswith(("Binary file", "Files ")):
        return line + 1, sizes
    if content != binary_patch.OPENER:
        return line, sizes
    line += 1
    for index in range(2):
        block = binary_patch.BLOCK.match(text.content(line))
        if not block:
            break
        sizes[index] = int(block[2]) if block[1] == "literal" else None
        line += 1
        while _BINARY_DATA.match(text.content(line)):
            line += 1
        line += text.mark(line) == BLANK and line < len(text) - 1
    return line, sizes
