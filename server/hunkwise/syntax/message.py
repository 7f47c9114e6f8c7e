"""A commit message above a diff, with no indentation to set it apart. It may quote anything."""

from __future__ import annotations

import re
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax.model import Commit, Item
from hunkwise.text import BLANK, Text

_SCISSORS = regex(r"\S+ -{3,} >8 -{3,}\s*$")


class Message(NamedTuple):
    """Only an editor can say that a text starts with one, or a patch could hide hunks in it."""

    commit: str = ""
    """The commit whose header and message these are. Empty for one that is being written."""

    def end(self, text: Text) -> int:
        """Find the line from which the text is a diff."""
        if self.commit:
            lines = (found.start() for found in re.finditer("d", text.marks))
            ends = (line for line in lines if text.lines[line].startswith("diff --git "))
        else:
            ends = (line for line, content in enumerate(text.lines) if _SCISSORS.match(content))
        return next(ends, len(text))

    def replacing(self, items: tuple[Item, ...], text: Text, end: int) -> tuple[Item, ...]:
        """Put the commit, if there is one, in place of what the scanner saw in the message."""
        below = tuple(item for item in items if item.start >= end)
        if not self.commit:
            return below
        subject = text.marks.find(BLANK, 0, end) + 1
        heading = Commit(0, min(subject + 1, end), self.commit, text.content(subject), history=True)
        return (heading, *below)
