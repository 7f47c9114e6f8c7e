"""Opens the files of a git diff from its repository: one version, or a diff that was left out."""

from __future__ import annotations

from hunkwise.changes.changeset import Changes
from hunkwise.changes.diff import writer
from hunkwise.changes.model import FileChange
from hunkwise.ide.locations import Location, Unsaved, View, current_text, shown_text
from hunkwise.sources.files import SourceError, has_file
from hunkwise.sources.git.repository import Blob
from hunkwise.text import decode
from hunkwise.wording import escape_unprintable

_NAME_DIGITS = 7


def blob_file(changes: Changes, path: str, blob: Blob, unsaved: Unsaved) -> Location:
    """Give the working file where it is this blob, but for CRLF, and otherwise a view."""
    text = decode(blob.data)[0]
    files = changes.git.work_tree if changes.git else None
    try:
        if files and has_file(files, path):
            working = current_text(files, path, unsaved)
            if str(working).replace("\r\n", "\n") == str(text).replace("\r\n", "\n"):
                return Location(files.ref(path).path, text=working)
    except SourceError:
        pass
    return Location(blob_view(path, blob), text=text)


def blob_view(path: str, blob: Blob) -> View:
    return View(f"{blob.id[:_NAME_DIGITS]}/{path}", blob.id, lambda: shown_text(path, blob.data))


def left_out_diff(changes: Changes, change: FileChange) -> View:
    """Write the diff of a file that a commit changes, and that its diff does not show."""
    git, heading = changes.git, changes.commit
    assert git and git.commit and heading
    identifier, (old, new) = git.commit.commit.id, git.sides(change)
    if not old or not new:
        raise SourceError(f"The repository lacks the content of {change.path}")
    lines = [f"{identifier[:40]} {escape_unprintable(heading.subject) or '(no subject)'}\n"]
    lines += writer.git_header(change)
    if old.id != new.id:
        mode = f" {change.new_mode}" * (change.old_mode == change.new_mode)
        ids = (blob.id.ljust(len(identifier), "0") for blob in (old, new))
        lines += [f"index {'..'.join(ids)}{mode}\n", *writer.git_hunks(change, old.data, new.data)]
    return View(f"{change.path}.diff", identifier, lambda: "".join(lines), folder=git.location)
