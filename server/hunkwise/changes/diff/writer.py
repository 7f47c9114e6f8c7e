"""Writes the complete diff of two wheels, as a package diff or as a patch for `git apply`."""

from __future__ import annotations

import base64
import hashlib
import re
import zlib
from collections.abc import Iterator

from hunkwise.changes.content import content_of
from hunkwise.changes.diff import comparison
from hunkwise.changes.diff.line_diff import Block, changed_blocks
from hunkwise.changes.diff.moves import with_moves
from hunkwise.changes.model import FileChange
from hunkwise.lazy import regex
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Files, Progress, SourceError, no_progress
from hunkwise.syntax import layout, paths
from hunkwise.syntax.lines import USUAL_CONTEXT
from hunkwise.syntax.model import Status
from hunkwise.syntax.unified import write_range
from hunkwise.text import from_bytes, is_binary, split_lines

_PLAIN_PATH = regex(r"[\w.](?:(?!→|->)[^\x00-\x1f\x7f{}\"\\])*(?<![ .:!?])")
_HEADING = regex(r"[A-Za-z_$].{0,79}")
_FAR_ABOVE = 2000


def package_diff(wheels: FilePair, progress: Progress = no_progress) -> Iterator[str]:
    """A copy is written whole, like any new file. RECORD's hashes show it to be a copy."""
    yield title(wheels) + "\n"
    for change in comparison.changed_files(wheels, progress):
        yield "\n" + package_section(wheels, change)


def title(wheels: FilePair) -> str:
    old, new = map(_wheel_name, wheels)
    project = new.name.replace("_", "-")
    return f"{project} {old.version}__{old.tags}.whl → {new.version}__{new.tags}.whl"


def _wheel_name(wheel: Files) -> layout.WheelName:
    """From the file name or, if the file was renamed, from `.dist-info`."""
    found = layout.WheelName.parse(wheel.location.name)
    if not found:
        own = next(filter(None, map(layout.release_of, wheel.paths())), None)
        found = own and layout.WheelName(*own, "py3-none-any")
    if not found or not re.fullmatch(r"[\w.+!-]+", "".join(found)):
        raise SourceError(f"{wheel.location.name} is not named like a wheel")
    return found


def package_section(wheels: FilePair, change: FileChange) -> str:
    change = _without_copy(change)
    name = _package_name(change.old_path or change.path or "", change.path or "")
    if change.same_content:
        return f"{name}\n\nFile renamed without changes\n"
    old, new = (data or b"" for data in content_of(wheels, change))
    verb = {Status.ADDED: "added", Status.REMOVED: "removed"}.get(change.status, "changed")
    if is_binary(old) or is_binary(new):
        sizes = f"{len(old)} → {len(new)}" if verb == "changed" else len(old or new)
        return f"{name}\n\nBinary file {verb} ({sizes} bytes)\n"
    return f"{name}\n\n" + ("".join(hunks(old, new)) or f"Empty file {verb}\n")


def _package_name(old: str, new: str) -> str:
    if all(_PLAIN_PATH.fullmatch(path) and path.isprintable() for path in (old, new)):
        return paths.join_arrow(old, new)
    return " → ".join(paths.quote(path, always=True) for path in dict.fromkeys((old, new)))


def _without_copy(change: FileChange) -> FileChange:
    if change.status is not Status.COPIED:
        return change
    return change._replace(
        status=Status.ADDED, old_path=None, old_size=None, old_hash=None, old_mode=None
    )


def git_diff(wheels: FilePair, progress: Progress = no_progress) -> Iterator[str]:
    """Unlike a package diff, this also spells out the `.dist-info` rename and changes of mode."""
    for change in map(_without_copy, with_moves(comparison.all_files(wheels, progress), {})):
        if not change.same_bytes or change.old_path != change.path or change.changes_mode:
            yield "".join(_git_section(wheels, change))


def _git_section(wheels: FilePair, change: FileChange) -> Iterator[str]:
    old_mode, new_mode = change.old_mode, change.new_mode
    old_path, new_path = change.old_path or change.path or "", change.path or ""
    old_name, new_name = paths.quote(f"a/{old_path}"), paths.quote(f"b/{new_path}")
    yield f"diff --git {old_name} {new_name}\n"
    if not old_mode or not new_mode:
        yield f"new file mode {new_mode}\n" if new_mode else f"deleted file mode {old_mode}\n"
    elif old_mode != new_mode:
        yield f"old mode {old_mode}\nnew mode {new_mode}\n"
    if old_path != new_path:
        yield f"rename from {paths.quote(old_path)}\nrename to {paths.quote(new_path)}\n"
    if change.old_hash == change.new_hash:
        return
    old, new = (data or b"" for data in content_of(wheels, change))
    yield f"index {_blob_id(old if old_mode else None)}..{_blob_id(new if new_mode else None)}\n"
    if is_binary(old) or is_binary(new):
        yield from ("GIT binary patch\n", *_literal(new), *_literal(old))
    elif old or new:
        for prefix, name, exists in (("---", old_name, old_mode), ("+++", new_name, new_mode)):
            tab = "\t" if " " in name else ""
            yield f"{prefix} {name}{tab}\n" if exists else f"{prefix} {paths.NO_FILE}\n"
        yield from hunks(old, new)


def _blob_id(data: bytes | None) -> str:
    if data is None:
        return "0" * 40
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _literal(data: bytes) -> Iterator[str]:
    yield f"literal {len(data)}\n"
    packed = zlib.compress(data, 1)
    for start in range(0, len(packed), 52):
        piece = packed[start : start + 52]
        length = chr(ord("A") + len(piece) - 1 if len(piece) <= 26 else ord("a") + len(piece) - 27)
        yield length + base64.b85encode(piece, pad=True).decode("ascii") + "\n"
    yield "\n"


def hunks(old_data: bytes, new_data: bytes) -> Iterator[str]:
    old, new = split_lines(from_bytes(old_data)), split_lines(from_bytes(new_data))
    groups: list[list[Block]] = []
    for block in changed_blocks(old, new):
        if groups and block.old_start - groups[-1][-1].old_end <= 2 * USUAL_CONTEXT:
            groups[-1].append(block)
        else:
            groups.append([block])
    for group in groups:
        yield from _hunk(old, new, group)


def _hunk(old: list[str], new: list[str], blocks: list[Block]) -> Iterator[str]:
    first, last = blocks[0], blocks[-1]
    before, after = min(USUAL_CONTEXT, first.old_start), min(USUAL_CONTEXT, len(old) - last.old_end)
    at = first.old_start - before
    old_range = write_range(at, last.old_end + after - at)
    new_at = first.new_start - before
    new_range = write_range(new_at, last.new_end + after - new_at)
    yield f"@@ -{old_range} +{new_range} @@{_heading(old, at)}\n"
    for block in blocks:
        yield _prefixed(" ", old[at : block.old_start])
        yield _prefixed("-", old[block.old_start : block.old_end])
        yield _prefixed("+", new[block.new_start : block.new_end])
        at = block.old_end
    yield _prefixed(" ", old[at : at + after])


def _prefixed(prefix: str, lines: list[str]) -> str:
    text = prefix.join(["", *lines])
    return text if text.endswith("\n") or not text else text + "\n\\ No newline at end of file\n"


def _heading(lines: list[str], before: int) -> str:
    for index in range(before - 1, max(-1, before - _FAR_ABOVE), -1):
        if match := _HEADING.match(lines[index]):
            return " " + match[0].partition("\r")[0].rstrip()
    return ""
