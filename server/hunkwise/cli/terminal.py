"""Colour, progress and complaints."""

from __future__ import annotations

import os
import sys
import time
from typing import TextIO

from hunkwise.sources.files import Notice
from hunkwise.wording import clip, escape_unprintable

_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}
_QUIET_SECONDS = 0.5


class Painter:
    def __init__(self, stream: TextIO) -> None:
        capable = stream.isatty() and os.environ.get("TERM") != "dumb"
        wanted = capable or bool(os.environ.get("FORCE_COLOR"))
        self._on = wanted and not os.environ.get("NO_COLOR")

    def __call__(self, text: str, *styles: str) -> str:
        if not self._on or not text:
            return text
        return f"\x1b[{';'.join(_CODES[style] for style in styles)}m{text}\x1b[0m"


def inert(text: str) -> str:
    """CI runners obey `::command` at the start of a line, and `##[command]` anywhere in it."""
    text = text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return f"./{text}" if text.lstrip().startswith("::") else text


def complain(message: str) -> None:
    progress.clear()
    print(f"hunkwise: {inert(escape_unprintable(message))}", file=sys.stderr)


class _ProgressLine:
    """Redraws one line on a terminal. Elsewhere only notices are shown."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS
        self._drawn = False

    def __call__(self, task: str, done: int, total: int) -> None:
        if isinstance(task, Notice):
            complain(task)
        elif time.monotonic() >= self._next and sys.stderr.isatty():
            self._next = time.monotonic() + 0.1
            self._drawn = True
            line = escape_unprintable(task) + (f" {100 * done // total}%" if total else "")
            print(f"\r\x1b[K{clip(line, 79)}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._drawn:
            self._drawn = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


progress = _ProgressLine()
