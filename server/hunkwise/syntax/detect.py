"""Tells by content what a text is, when it is not a diff that the scanner reads."""

import re
from enum import Enum, auto
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.model import Hunk
from hunkwise.text import Text

_SAMPLE_LINES = 2000
_SAMPLE_WIDTH = 2000
_ROW = regex(r",\"?(?:sha|md5|blake2)\w{0,8}=|\.dist-info[/\\]RECORD\"?,,\s*$", re.IGNORECASE)
_WORD_CHANGE = regex(r"\[-.{1,200}?-\]|\{\+.{1,200}?\+\}|^~$")
_SCRIPTS = (
    (regex(r"\d++(?:,\d++)?[acd]$"), "This is an ed script (diff -e)"),
    (regex(r"[ad]\d++ \d++$"), "This is an RCS diff (diff -n)"),
    (regex(r"[acd]\d++$|c\d++ \d++$"), "This is a forward ed script (diff -f)"),
)
_SCRIPT_PREAMBLE = ("Index: ", "=====", "diff ", "RCS file: ", "retrieving ")


class Disguise(Enum):
    """What hides a diff that could be read without it."""

    COLOUR = auto()
    QUOTING = auto()
    INDENTATION = auto()
    CR = auto()


class UnreadForm(NamedTuple):
    """A diff in a form that Hunkwise recognises and does not read."""

    line: int
    cause: str
    advice: str
    may_be_prose: bool = False
    """Whether people also write so when they only talk about a diff."""
    disguise: Disguise | None = None


_REMAKE = "Make the change, then run git diff"
_FORMS = (
    (
        regex(r"(?:[|> ]*+\x1b\[[0-9;]*+m)++[| ]*+(?:@@+ -\d|diff --)"),
        UnreadForm(
            0,
            "This diff has terminal colour escapes in it",
            "Make it again with --no-color",
            disguise=Disguise.COLOUR,
        ),
    ),
    (
        regex(r"[ \t]*+>[> \t]*+(?:@@+ -\d|diff --git )"),
        UnreadForm(
            0,
            "This diff is quoted, as in a mail reply",
            'Remove the "> " from the start of each line',
            may_be_prose=True,
            disguise=Disguise.QUOTING,
        ),
    ),
    (
        regex(r"[|* \t]++(?:@@+ -\d|diff --git )"),
        UnreadForm(
            0,
            "This diff is indented, or drawn beside a commit graph",
            "Remove the indentation",
            may_be_prose=True,
            disguise=Disguise.INDENTATION,
        ),
    ),
    (
        regex(r"\*\*\* (?:Begin Patch\s*$|(?:Add|Update|Delete) File: )"),
        UnreadForm(0, 'This is in the "*** Begin Patch" form', _REMAKE, may_be_prose=True),
    ),
    (
        regex(r"<{5,9} SEARCH\s*$"),
        UnreadForm(0, "This is a SEARCH/REPLACE block", _REMAKE, may_be_prose=True),
    ),
)


def looks_like_row(content: str) -> bool:
    return bool(_ROW.search(content[:_SAMPLE_WIDTH]))


def looks_like_record(text: Text) -> bool:
    """Whether most of the first lines are rows, and some have a hash or name RECORD itself."""
    lines = [line for line in text.lines[:_SAMPLE_LINES] if line.strip()]
    with_fields = sum("," in line for line in lines)
    return 2 * with_fields >= len(lines) and any(map(looks_like_row, lines))


def old_mac_form(text: Text) -> UnreadForm | None:
    """A diff or RECORD with no LF at all would read as one damaged line."""
    if len(text) > 1 or "\r" not in text.content(0):
        return None
    if "\r@@ " not in text.lines[0] and not looks_like_row(text.lines[0]):
        return None
    cause = "This file's lines end in CR alone"
    return UnreadForm(0, cause, "Save it with LF line ends", disguise=Disguise.CR)


def disguised_form(text: Text, line: int) -> UnreadForm | None:
    """Recognise a line that starts a diff which is coloured, quoted, indented or a model's."""
    content = text.content(line)[:_SAMPLE_WIDTH]
    return next((form._replace(line=line) for start, form in _FORMS if start.match(content)), None)


def edit_blocks(text: Text) -> UnreadForm | None:
    """Recognise the forms in which models write edits, parts of which may read as hunks."""
    forms = (disguised_form(text, found.start()) for found in re.finditer("[*<]", text.marks))
    return next((form for form in forms if form and not form.disguise), None)


def unread_form(text: Text) -> UnreadForm | None:
    """Name the form of a text in which the scanner found no hunk."""
    in_preamble = True
    for line in range(min(len(text), _SAMPLE_LINES)):
        content = text.content(line)[:_SAMPLE_WIDTH]
        if form := disguised_form(text, line):
            return form
        if in_preamble and content and not content.startswith(_SCRIPT_PREAMBLE):
            in_preamble = False
            for pattern, cause in _SCRIPTS:
                if pattern.match(content):
                    return UnreadForm(line, cause, "Make it again with diff -u")
    return None


def word_diff(text: Text, hunk: Hunk) -> UnreadForm | None:
    """Recognise `git diff --word-diff` from a hunk whose counts do not fit."""
    marked = False
    for line in range(hunk.body, min(len(text), hunk.body + _SAMPLE_LINES)):
        content = text.content(line)[:_SAMPLE_WIDTH]
        if content.startswith(("@@ ", "diff ")):
            break
        if _WORD_CHANGE.search(content):
            prefixed_change = content[0] in " +-" and hunk.added + hunk.removed and not hunk.strays
            marked = marked or not prefixed_change
    if not marked:
        return None
    return UnreadForm(hunk.line, "This is a word diff", "Make it again without --word-diff")
