"""The standard streams: their encoding, colour, progress and complaints."""

from __future__ import annotations

import errno
import io
import os
import sys
import time
from typing import TextIO

from hunkwise.sources.files import Notice
from hunkwise.wording import clip, escape_unprintable

_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}
_QUIET_SECONDS = 0.5
_VIRTUAL_TERMINAL_PROCESSING = 0x4


def set_up_streams() -> None:
    """Give pipes and files the same bytes on every system: UTF-8, with lines that end in LF."""
    is_chosen = os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not stream.isatty():
                stream.reconfigure(encoding=None if is_chosen else "utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader went away, as `head` does. Windows calls that an invalid argument."""
    is_invalid = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def _obeys_escapes(stream: TextIO) -> bool:
    """Whether this is a terminal that takes escape sequences. A Windows console is asked to."""
    if sys.platform == "win32" and stream.isatty():
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        kernel.GetConsoleMode(console, ctypes.byref(mode))
        return bool(kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING))
    return stream.isatty()


class Painter:
    def __init__(self, stream: TextIO) -> None:
        capable = _obeys_escapes(stream) and os.environ.get("TERM") != "dumb"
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
        elif time.monotonic() >= self._next and _obeys_escapes(sys.stderr):
            self._next = time.monotonic() + 0.1
            self._drawn = True
            line = escape_unprintable(task) + (f" {100 * done // total}%" if total else "")
            print(f"\r\x1b[K{clip(line, 79)}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._drawn:
            self._drawn = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


progress = _ProgressLine()
