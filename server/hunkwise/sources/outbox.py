"""The folders that exported reviews are written to, for the user to edit and send."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from hunkwise.sources import dirs
from hunkwise.sources.files import SourceError, reason


def write_export(files: Iterable[tuple[str, str]]) -> Path:
    """Write names and texts into a new folder, and give that. Raises `SourceError`."""
    parent = dirs.state_folder().absolute() / "exports"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        prefix = datetime.now().astimezone().strftime("%Y-%m-%d-%H%M%S-")
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        for name, text in files:
            (folder / name).write_bytes(text.encode())
    except OSError as error:
        raise SourceError(
            f"The review could not be written to {parent}: {reason(error)}"
        ) from error
    return folder
