"""What a git diff proves by itself: a new or deleted file must have its blob id."""

from __future__ import annotations

from hunkwise.changes.verify.model import BlobMismatch
from hunkwise.syntax.blob_ids import SHORT_ID, blob_id, has_id, index_line
from hunkwise.syntax.lines import changed_bytes
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.syntax.rebuild import rebuild
from hunkwise.text import Text
from hunkwise.wording import escape_unprintable

LINES_NOT_SHOWN = "the deleted file's lines are not shown; make the diff without -D"
_LARGEST_BINARY = 64 << 20


def hides_deleted_lines(text: Text, section: Section) -> bool:
    """Tell whether a section deletes a file with content and shows none, as `git diff -D` does."""
    if section.new_path or section.hunks or section.binary:
        return False
    ids = index_line(text, section)
    return bool(ids and not has_id(b"", ids.old))


def whole_file_mismatch(text: Text, section: Section) -> BlobMismatch | None:
    """Hash a new or deleted file, which the diff holds whole, against its id."""
    if not (ids := index_line(text, section)):
        return None
    side = Side.NEW if section.status is Status.ADDED else Side.OLD
    stated, mode = ids.side(side), section.new_mode or section.old_mode
    if section.binary:
        data = rebuild(text, section, b"", side.other, _LARGEST_BINARY)
    elif not section.hunks:
        data = b"" if side is Side.NEW else None  # git diff -D leaves the lines out.
    else:
        is_whole = section.sound and not any(hunk.context for hunk in section.hunks)
        is_exact = is_whole and text.line_end(section.hunks[0].line) == "\n"
        data = changed_bytes(text, section, side) if is_exact else None
    if data is None or not stated.strip("0") or has_id(data, stated, mode):
        return None
    real = blob_id(data, "sha1" if len(stated) <= 40 else "sha256", mode)
    name, length = escape_unprintable(section.path or ""), min(len(stated), SHORT_ID)
    message = f"{name}, as this diff has it, has the blob id {real[:length]}, not {stated[:length]}"
    return BlobMismatch(side, message, real)
