"""Writes the complete diff of two releases, as a package diff or as a patch for `git apply`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hunkwise.changes.content import gzipped
from hunkwise.changes.diff import comparison
from hunkwise.changes.diff.line_diff import TASK, Block, changed_blocks
from hunkwise.changes.diff.moves import with_moves
from hunkwise.changes.diff.renames import with_renames
from hunkwise.changes.members import Members
from hunkwise.changes.model import FileChange
from hunkwise.lazy import regex
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, ArchiveKind, Files, Progress, SourceError, no_progress
from hunkwise.syntax import binary_patch, layout, paths
from hunkwise.syntax.lines import USUAL_CONTEXT
from hunkwise.syntax.model import Side, Status, Unpacked
from hunkwise.syntax.package import COPY_NOTE
from hunkwise.syntax.unified import write_range
from hunkwise.syntax.upgrades import Form, Upgrade
from hunkwise.text import from_bytes, is_binary, split_lines

_PLAIN_PATH = regex(r"[\w.](?:(?!→|->)[^\x00-\x1f\x7f{}\"\\])*(?<![ .:!?])")
_HEADING = regex(r"[A-Za-z_$].{0,79}")
_FAR_ABOVE = 2000


def package_diff(
    wheels: FilePair, progress: Progress = no_progress, *, find_renames: bool = False
) -> Iterator[str]:
    """Without `find_renames` a copy is written whole, and RECORD's hashes show it to be one."""
    yield title(wheels) + "\n"
    changes = comparison.changed_files(wheels, progress)
    for change in _to_write(wheels, changes, find_renames, progress):
        yield "\n" + package_section(wheels, change, progress)


def _to_write(
    wheels: FilePair, changes: list[FileChange], find_renames: bool, progress: Progress
) -> Iterator[FileChange]:
    whole = map(without_copy, changes)
    return with_renames(wheels, whole, progress) if find_renames else whole


def upgrade_of(wheels: FilePair) -> Upgrade:
    _require_one_kind(wheels)
    name, version, tags = _named(wheels.new)
    _, old_version, old_tags = (name, "", tags) if wheels.is_new else _named(wheels.old)
    form = Form.SDISTS if wheels.is_of_sdists else Form.WHEELS
    old_suffix, suffix = (
        layout.sdist_suffix(side.location.name) * (side.kind is ArchiveKind.SDIST)
        for side in wheels
    )
    versions, suffixes = (old_version, version), (old_suffix or suffix, suffix)
    return Upgrade(name.replace("_", "-"), versions, form, (old_tags, tags), suffixes=suffixes)


def _require_one_kind(wheels: FilePair) -> None:
    """Refuse a wheel with an sdist, whose files are not laid out alike."""
    if wheels.old.kind is not wheels.kind and not wheels.is_new:
        old_name, new_name = (side.location.name for side in wheels)
        raise SourceError(
            f"{old_name} and {new_name} cannot be compared; name two wheels or two sdists"
        )


def title(wheels: FilePair) -> str:
    upgrade = upgrade_of(wheels)
    old, new = (
        f"{version}__{tags}.whl" if tags else version + suffix
        for version, tags, suffix in zip(
            upgrade.versions, upgrade.tags, upgrade.suffixes, strict=True
        )
    )
    return f"{upgrade.project} " + (f"{new} (new)" if wheels.is_new else f"{old} → {new}")


def _named(archive: Archive) -> tuple[str, str, str | None]:
    """Give an archive's project, version and tags."""
    return (
        (*_sdist_name(archive), None) if archive.kind is ArchiveKind.SDIST else _wheel_name(archive)
    )


def _sdist_name(sdist: Archive) -> layout.SdistName:
    """From the file name, split as PKG-INFO suggests; or if the file was renamed, from that."""
    parse, file_name = layout.SdistName.parse, sdist.location.name
    stated = (
        layout.SdistName.of_metadata(sdist.head("PKG-INFO")) if sdist.size("PKG-INFO") else None
    )
    found = (stated and parse(file_name, stated.name)) or parse(file_name) or stated
    if not found or not re.fullmatch(r"[^\W_][\w.-]* v?\d[\w.+!-]*", " ".join(found), re.ASCII):
        raise SourceError(f"{file_name} is not named like an sdist")
    return found


def _wheel_name(wheel: Files) -> layout.WheelName:
    """From the file name or, if the file was renamed, from `.dist-info`."""
    found = layout.WheelName.parse(wheel.location.name)
    if not found:
        own = next(filter(None, map(layout.release_of, wheel.paths())), None)
        found = own and layout.WheelName(*own, "py3-none-any")
    if not found or not re.fullmatch(r"[\w.+!-]+", "".join(found)):
        raise SourceError(f"{wheel.location.name} is not named like a wheel")
    return found


def package_section(wheels: FilePair, change: FileChange, progress: Progress = no_progress) -> str:
    name = _package_name(change.old_path or change.path or "", change.path or "")
    modes = f"File mode changed ({change.old_mode} → {change.new_mode})\n"
    body = _package_body(wheels, change, progress)
    return f"{name}\n\n{modes if change.changes_mode else ''}{body}"


def _package_body(wheels: FilePair, change: FileChange, progress: Progress) -> str:
    if change.same_bytes:
        return ""
    if change.same_content:
        return f"File {change.status} without changes\n"
    old, new = members = Members.of(wheels, change)
    verb = {Status.ADDED: "added", Status.REMOVED: "removed"}.get(change.status, "changed")
    if members.is_binary:
        sizes = f"{old.size} → {new.size}" if verb == "changed" else (old or new).size
        if not (member := gzipped(wheels, change)).form:
            return f"Binary file {verb} ({sizes} bytes)\n"
        note = f"Gzip file {verb} ({sizes} bytes), {member.form}\n"
        if member.form is Unpacked.SAME:
            return note
        before, after = (member.shown(side) or b"" for side in Side)
        return "".join([note, *hunks(before, after, progress=progress)])
    body = "".join(hunks(old.read(), new.read(), progress=progress))
    if change.status is Status.COPIED:
        return f"{COPY_NOTE}\n{body}"
    return body or f"Empty file {verb}\n"


def _package_name(old: str, new: str) -> str:
    if all(_PLAIN_PATH.fullmatch(path) and path.isprintable() for path in (old, new)):
        return paths.join_arrow(old, new)
    return " → ".join(paths.quote(path, always=True) for path in dict.fromkeys((old, new)))


def without_copy(change: FileChange) -> FileChange:
    if change.status is not Status.COPIED:
        return change
    return change._replace(
        status=Status.ADDED, old_path=None, old_size=None, old_hash=None, old_mode=None
    )


def git_diff(
    wheels: FilePair, progress: Progress = no_progress, *, find_renames: bool = False
) -> Iterator[str]:
    """Write a patch for git. It also spells out the `.dist-info` rename, and new files' modes."""
    _require_one_kind(wheels)
    changes = with_moves(comparison.all_files(wheels, progress), {})
    for change in _to_write(wheels, changes, find_renames, progress):
        if not change.same_bytes or change.old_path != change.path or change.changes_mode:
            yield from _git_section(wheels, change, progress)


def _git_section(wheels: FilePair, change: FileChange, progress: Progress) -> Iterator[str]:
    yield from git_header(change)
    if change.old_hash != change.new_hash:
        old, new = members = Members.of(wheels, change)
        yield f"index {old.blob_id()}..{new.blob_id()}\n"
        if members.is_binary:
            yield f"{binary_patch.OPENER}\n"
            for member in (new, old):
                yield from binary_patch.write_literal(member.size or 0, member.stream())
        else:
            yield from git_hunks(change, old.read(), new.read(), progress=progress)


def git_header(change: FileChange) -> Iterator[str]:
    """Write the lines that come before `index`."""
    old_mode, new_mode = change.old_mode, change.new_mode
    old_path, new_path = change.old_path or change.path or "", change.path or ""
    yield f"diff --git {' '.join(_git_names(change))}\n"
    if not old_mode or not new_mode:
        yield f"new file mode {new_mode}\n" if new_mode else f"deleted file mode {old_mode}\n"
    elif old_mode != new_mode:
        yield f"old mode {old_mode}\nnew mode {new_mode}\n"
    if old_path != new_path:
        verb = "copy" if change.status is Status.COPIED else "rename"
        yield f"{verb} from {paths.quote(old_path)}\n{verb} to {paths.quote(new_path)}\n"


def git_hunks(
    change: FileChange, old: bytes, new: bytes, *, progress: Progress = no_progress
) -> Iterator[str]:
    """Write the lines that come after `index`, with no content if it is binary."""
    modes = change.old_mode, change.new_mode
    names = [
        n if mode else paths.NO_FILE for n, mode in zip(_git_names(change), modes, strict=True)
    ]
    if is_binary(old) or is_binary(new):
        yield f"Binary files {' and '.join(names)} differ\n"
    elif old or new:
        for prefix, name in zip(("---", "+++"), names, strict=True):
            yield f"{prefix} {name}" + "\t" * (" " in name) + "\n"
        yield from hunks(old, new, progress=progress)


def _git_names(change: FileChange) -> tuple[str, str]:
    return paths.quote(f"a/{change.old_path or change.path}"), paths.quote(f"b/{change.path}")


def hunks(old_data: bytes, new_data: bytes, *, progress: Progress = no_progress) -> Iterator[str]:
    old, new = split_lines(from_bytes(old_data)), split_lines(from_bytes(new_data))
    groups: list[list[Block]] = []
    for block in changed_blocks(old, new, progress=progress):
        if groups and block.old_start - groups[-1][-1].old_end <= 2 * USUAL_CONTEXT:
            groups[-1].append(block)
        else:
            groups.append([block])
    headings = _headings(old, (max(0, group[0].old_start - USUAL_CONTEXT) for group in groups))
    for group, heading in zip(groups, headings, strict=True):
        progress(TASK, 0, 0)
        yield from _hunk(old, new, group, heading)


def _hunk(old: list[str], new: list[str], blocks: list[Block], heading: str) -> Iterator[str]:
    first, last = blocks[0], blocks[-1]
    before, after = min(USUAL_CONTEXT, first.old_start), min(USUAL_CONTEXT, len(old) - last.old_end)
    at = first.old_start - before
    old_range = write_range(at, last.old_end + after - at)
    new_at = first.new_start - before
    new_range = write_range(new_at, last.new_end + after - new_at)
    yield f"@@ -{old_range} +{new_range} @@{heading}\n"
    for block in blocks:
        yield _prefixed(" ", old[at : block.old_start])
        yield _prefixed("-", old[block.old_start : block.old_end])
        yield _prefixed("+", new[block.new_start : block.new_end])
        at = block.old_end
    yield _prefixed(" ", old[at : at + after])


def _prefixed(prefix: str, lines: list[str]) -> str:
    text = prefix.join(["", *lines])
    return text if text.endswith("\n") or not text else text + "\n\\ No newline at end of file\n"


def _headings(lines: list[str], starts: Iterable[int]) -> Iterator[str]:
    """Give the nearest heading above each start. No line is looked at twice."""
    heading, found, searched = "", 0, 0
    for start in starts:
        for index in range(start - 1, max(searched - 1, start - _FAR_ABOVE), -1):
            if match := _HEADING.match(lines[index]):
                heading, found = " " + match[0].partition("\r")[0].rstrip(), index
                break
        searched = start
        yield heading if start - found < _FAR_ABOVE else ""
