"""Runs the command line on files in the working folder."""

import contextlib
import gc
import io
from pathlib import Path

from hunkwise.cli.main import main


def write(name: str, data: bytes) -> str:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data)
    return name


def run(*arguments: str) -> int:
    """Give the exit status. Nothing from the input may reach a terminal as an escape."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        status = main([*arguments, "--isolated"])
    gc.unfreeze()  # The command takes its process to be short.
    assert "\x1b" not in output.getvalue()
    assert "out of memory" not in output.getvalue()
    return status
