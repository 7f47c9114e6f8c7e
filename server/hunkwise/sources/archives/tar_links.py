"""Follows the links of a tar archive, as the file system will once it is unpacked."""

from __future__ import annotations

import tarfile
from collections.abc import Iterator, Mapping

from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.sdist_layout import place
from hunkwise.sources.archives.tar import Entry
from hunkwise.sources.files import FaultKind

_MOST_LINKS = 40
"""As many as Linux follows in one path."""
_MOST_STEPS = 256


def followed(path: str, entries: Mapping[str, Entry], top: str) -> str | None:
    """Give the path that a link ends at. None if it leaves the sdist or has no end."""
    done: list[str] = []
    pending, links = path.split("/")[::-1], 0
    for _ in range(_MOST_STEPS):
        if not pending:
            return "/".join(done)
        part = pending.pop()
        if part == "..":
            if not done:
                break
            done.pop()
        elif part not in ("", "."):
            entry = entries.get("/".join([*done, part]))
            if not entry or entry.is_file:
                done.append(part)
                continue
            links, target = links + 1, entry.target
            if links > _MOST_LINKS or target.startswith("/"):
                break
            if entry.type == tarfile.LNKTYPE:
                done, target = [], place(target, top)
            pending += target.split("/", _MOST_STEPS)[::-1]  # Any more would not be reached.
    return None


def check(entries: Mapping[str, Entry], top: str) -> Iterator[Flaw]:
    for path, entry in entries.items():
        if entry.type == tarfile.LNKTYPE:
            source = entries.get(place(entry.target, top)) if entry.target.startswith(top) else None
            if not (source and source.is_file and source.offset < entry.offset):
                template = "{} is a hard link to {}, which is no earlier file of the sdist"
                yield Flaw(template, path, entry.target, ambiguous=True)
        elif not entry.is_file and followed(path, entries, top) is None:
            template, kind = (
                "{} is a link to {}, which ends outside the sdist",
                FaultKind.UNSAFE_PATH,
            )
            yield Flaw(template, path, entry.target, ambiguous=True, kind=kind, member=path)
