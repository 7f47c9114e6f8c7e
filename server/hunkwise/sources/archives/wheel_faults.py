"""Runs every check of a wheel. Of its members, only a few small ones are unpacked."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from hunkwise.sources.archives import (
    entry_points,
    member_names,
    wheel_layout,
    wheel_texts,
    zip_end,
    zip_members,
)
from hunkwise.sources.archives.flaws import Flaw, as_faults
from hunkwise.sources.archives.zip import METHODS, Damage, Directory, MemberReader
from hunkwise.sources.files import ArchiveFault, FaultKind, Files, SourceError, TooLarge
from hunkwise.syntax import layout


def find_faults(
    files: Files, dist_info: str, reader: MemberReader, directory: Directory
) -> list[ArchiveFault]:
    names = [entry.filename.replace("\\", "/") for entry in directory.entries]
    return as_faults(
        [
            *zip_members.check(reader, directory),
            *zip_end.check(reader, directory),
            *member_names.check(directory.entries, files),
            *wheel_layout.check(files.location.name, names, dist_info),
            *_check_unlisted(reader, directory, dist_info),
            *_check_texts(files, dist_info),
        ]
    )


def _check_unlisted(reader: MemberReader, directory: Directory, dist_info: str) -> Iterator[Flaw]:
    """Unpack the empty folders and the signatures, which have no hash that would have them read."""
    signatures = [f"{dist_info}/{name}" for name in layout.SIGNATURES]
    for entry in directory.entries:
        name = entry.filename
        is_folder = name.endswith("/") and entry.compress_size and not entry.file_size
        if (is_folder or name in signatures) and entry.compress_type in METHODS:
            try:
                for _ in reader.content(entry):
                    pass
            except (Damage, OSError) as error:
                yield zip_members.damaged(name, error)


def _check_texts(files: Files, dist_info: str) -> Iterator[Flaw]:
    checks: dict[str, Callable[[str], Iterator[Flaw]]] = {
        "WHEEL": wheel_texts.check_wheel,
        "METADATA": partial(
            wheel_texts.check_metadata, file_name=files.location.name, dist_info=dist_info
        ),
        "RECORD": partial(wheel_texts.check_record, dist_info=dist_info),
        "entry_points.txt": partial(entry_points.check, members=files.paths()),
    }
    for name, check in checks.items():
        path = f"{dist_info}/{name}"
        if files.size(path) is None:
            continue
        try:
            data = files.read(path)
        except TooLarge as error:
            yield Flaw("{} was not read: {}", path, str(error), kind=FaultKind.NOT_READ)
        except SourceError as error:
            yield zip_members.damaged(path, error.__cause__ or error)
        else:
            yield from _check_encoding(name, data)
            yield from check(data.decode("utf-8-sig", "replace"))


def _check_encoding(name: str, data: bytes) -> Iterator[Flaw]:
    try:
        if data.decode().startswith("\ufeff"):
            refusal = "installer refuses it" if name == "RECORD" else "uv refuses it"
            yield Flaw(f"{name} starts with a byte order mark; {refusal}")
    except UnicodeDecodeError as error:
        yield Flaw(f"{name} is not UTF-8 at byte {{}}; pip refuses it", error.start)
