"""Colour, progress and complaints."""

from __future__ import annotations

import os
import sys
import time
from typing import TextIO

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
    """On a terminal, one line that is redrawn. Elsewhere, a line every few seconds."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS
        self._drawn = False
        self._download = ""

    def __call__(self, task: str, done: int, total: int) -> None:
        starts_download = task.startswith("Downloading") and task != self._download
        if time.monotonic() < self._next and not starts_download:
            return
        self._download = task if starts_download else self._download
        line = escape_unprintable(task) + (f" {100 * done // total}%" if total else "")
        if sys.stderr.isatty():
            self._drawn = True
            self._next = time.monotonic() + 0.1
            print(f"\r\x1b[K{clip(line, 79)}", end="", file=sys.stderr, flush=True)
        elif starts_download or time.monotonic() > self._next + 2:
            self._next = time.monotonic() + _QUIET_SECONDS
            print(
                inert(escape_unprintable(task) if starts_download else line),
                file=sys.stderr,
                flush=True,
            )

    def clear(self) -> None:
        if self._drawn:
            self._drawn = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


progress = _ProgressLine()
