"""Opens one side of a git diff's file: the working file where it is that version, else a view."""

from __future__ import annotations

from hunkwise.changes.changeset import Changes
from hunkwise.ide.locations import Location, Unsaved, View, current_text, shown_text
from hunkwise.sources.files import SourceError, has_file
from hunkwise.sources.git.repository import Blob
from hunkwise.text import decode

_NAME_DIGITS = 7


def blob_file(changes: Changes, path: str, blob: Blob, unsaved: Unsaved) -> Location:
    """Give the place of a blob. git and editors convert CRLF, so that makes no other version."""
    text = decode(blob.data)[0]
    files = changes.git.work_tree if changes.git else None
    try:
        if files and has_file(files, path):
            working = current_text(files, path, unsaved)
            if str(working).replace("\r\n", "\n") == str(text).replace("\r\n", "\n"):
                return Location(files.ref(path).path, text=working)
    except SourceError:
        pass
    name = f"{blob.id[:_NAME_DIGITS]}/{path}"
    return Location(View(name, blob.id, lambda: shown_text(path, blob.data)), text=text)
