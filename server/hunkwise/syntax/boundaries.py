"""Lines at which a hunk or a section can end. These tests look ahead but consume nothing."""

import re

from hunkwise.lazy import regex
from hunkwise.syntax.paths import read_stamped_name
from hunkwise.text import BLANK, Text

_OPENER = regex(
    r"diff -|Index: |=== \w+ \w+ '|commit [0-9a-f]{7}|From [0-9a-f]{40}|# HG changeset"
    r"|changeset: |Only in .+: |Binary files? .* (?:differ|has changed)$|Property changes on: "
    r"|==== //|Submodule .+ [0-9a-f]{7,}\.\."
)
_SVNLOOK = regex(r"(Added|Deleted|Modified|Copied): (.+?)(?: \(from rev \d+, (.+)\))?$")
_SIGNATURE = regex(r"-- ?$|(?:-=){5,}-$")
"""The second is how groups.io starts its footer."""
_HUNK_HEADER = regex(r"@@|@ ?-\d")
_TOOL_VERSION = regex(r"\d+\.\d+|cgit |GitLab|libgit2 |Gitee")


def is_hunk_header(text: Text, line: int) -> bool:
    """Whether the line is meant as a `@@` line, however broken."""
    return text.mark(line) == "@" and bool(_HUNK_HEADER.match(text.lines[line]))


def is_opener(text: Text, line: int) -> bool:
    """Whether a keyword on this line starts a file or a commit."""
    return bool(_OPENER.match(text.content(line)) or svnlook_opener(text, line))


def svnlook_opener(text: Text, line: int) -> re.Match[str] | None:
    """Match the action, the path and a copy's source, which `svnlook diff` puts above a rule."""
    is_ruled = text.content(line + 1).startswith("=" * 67)
    return _SVNLOOK.match(text.content(line)[:8192]) if is_ruled else None


def is_name_pair(text: Text, line: int) -> bool:
    return text.content(line).startswith("--- ") and text.content(line + 1).startswith("+++ ")


def is_file_header(text: Text, line: int) -> bool:
    return is_name_pair(text, line) and is_hunk_header(text, line + 2)


def is_certain_file_header(text: Text, line: int) -> bool:
    """A file header that names one file twice, which a removed and an added line hardly do."""
    if not is_file_header(text, line):
        return False
    old, old_exists = read_stamped_name(text.content(line)[4:])
    new, new_exists = read_stamped_name(text.content(line + 1)[4:])
    old_base, new_base = old.rpartition("/")[2], new.rpartition("/")[2]
    return old_exists != new_exists or bool(new_base and old_base.removesuffix(".orig") == new_base)


def is_signature(text: Text, line: int) -> bool:
    """A mail signature: `-- `, then text that no hunk or file starts with."""
    return (
        bool(_SIGNATURE.match(text.content(line)))
        and text.mark(line + 1) not in " +-\\@" + BLANK
        and not is_opener(text, line + 1)
    )


def is_certain_signature(text: Text, line: int) -> bool:
    return is_signature(text, line) and bool(_TOOL_VERSION.match(text.content(line + 1)))


def could_be_path(content: str) -> bool:
    """Whether a line of a package diff may be a path, and not prose or a Markdown fence."""
    content = content.strip()
    return bool(content) and not content.startswith(("```", "# ")) and not _is_sentence(content)


def _is_sentence(content: str) -> bool:
    return content.endswith(":") or (" " in content and content[-1] in ".!?")


def is_package_path(text: Text, line: int) -> bool:
    """A path between empty lines, before a hunk."""
    return (
        text.mark(line - 1) == BLANK
        and text.mark(line + 1) == BLANK
        and is_hunk_header(text, line + 2)
        and could_be_path(text.content(line))
    )
