"""Runs git so that nothing which a repository configures is run, and nothing is fetched."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from hunkwise.sources.files import SourceError, reason

_TIMEOUT_SECONDS = 60
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=false")
_KEPT = ("GIT_CONFIG", "GIT_CEILING_DIRECTORIES", "GIT_ATTR_NOSYSTEM")
"""The user's own settings. The rest, as a hook has them, would name another repository."""
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


def run(folder: Path, *arguments: str) -> bytes | None:
    """Give git's output, or None if it fails. Raises `SourceError` if it cannot be run."""
    program = shutil.which("git")
    if not program or not Path(program).is_absolute():
        raise SourceError("git is not on PATH")
    inherited = {k: v for k, v in os.environ.items() if k.startswith(_KEPT) or k[:4] != "GIT_"}
    try:
        result = subprocess.run(
            [program, "-C", folder, *_OPTIONS, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=inherited | _ENVIRONMENT,
            timeout=_TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise SourceError(f"git could not be run: {reason(error)}") from error
    except subprocess.TimeoutExpired:
        raise SourceError(f"git gave no answer in {_TIMEOUT_SECONDS} seconds") from None
    return None if result.returncode else result.stdout
