"""Checks the names of a wheel's members, and where each one is installed."""

from __future__ import annotations

import stat
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator

from hunkwise.lazy import regex
from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.files import FaultKind, Files, SourceError
from hunkwise.syntax import layout

_CONTROL = regex(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_LONGEST_PART = 255


def check(entries: list[zipfile.ZipInfo], files: Files) -> Iterator[Flaw]:
    named = layout.WheelName.parse(files.location.name)
    platforms = named.tags.rpartition("-")[2].split(".") if named else ["any"]
    for_windows = all(platform.startswith("win") for platform in platforms)
    for entry in entries:
        yield from _check_entry(entry, for_windows)
    names = [entry.filename.replace("\\", "/") for entry in entries]
    for name, number in Counter(names).items():
        if number > 1 and name.endswith("/"):
            yield Flaw("The folder {} is listed more than once; uv refuses it", name)
        elif number > 1:
            template, kind = (
                "The wheel has more than one member named {}",
                FaultKind.REPEATED_MEMBER,
            )
            yield Flaw(template, name, ambiguous=True, kind=kind, member=name)
    for_linux = all("linux" in platform for platform in platforms)
    yield from _check_places(list(dict.fromkeys(names)), files, for_linux)


def _check_entry(entry: zipfile.ZipInfo, for_windows: bool) -> Iterator[Flaw]:
    name = entry.orig_filename
    if layout.escapes(name):
        kind = FaultKind.UNSAFE_PATH
        yield Flaw("The wheel's member {} leads outside it", name, kind=kind, member=name)
    elif "\\" in name and not for_windows:
        template = "The name {} has a backslash, which separates folders only on Windows"
        yield Flaw(template, name, ambiguous=True)
    if not name or name == "." or name.endswith("/."):
        yield Flaw('The member "{}" has no file name, so it cannot be installed as listed', name)
    if _CONTROL.search(name):
        template = "The name {} has a control character or line break; uv or installer refuses it"
        yield Flaw(template, name, ambiguous="\0" in name)
    longest = max(map(len, name.encode().split(b"/"))) if len(name) > _LONGEST_PART // 4 else 0
    if longest > _LONGEST_PART:
        yield Flaw("A part of the name {} has {} bytes; file systems allow 255", name, longest)
    if stat.S_ISLNK(entry.external_attr >> 16):
        template = "{} is a link; unzip makes one, but pip and uv write its target's name as a file"
        yield Flaw(template, name, ambiguous=True)
    if name.endswith("/") and (entry.file_size or entry.CRC):
        template = "The folder {} has content; pip skips it, uv refuses the wheel as a download"
        yield Flaw(template, name, ambiguous=True)


def _check_places(names: list[str], files: Files, for_linux: bool) -> Iterator[Flaw]:
    """Report members that are installed as one file, or as a file and its folder."""
    taken: dict[str, str] = {}
    folders: dict[str, str] = {}
    for name in names:
        # A folder goes where a file inside it would.
        place = layout.installed_path(name + "x" if name.endswith("/") else name)
        place = place if for_linux else folded(place)
        if not name.endswith("/") and (other := taken.setdefault(place, name)) != name:
            yield _collision(other, name, files)
        while (place := place.rpartition("/")[0]) and place not in folders:
            folders[place] = name
    for place in sorted(taken.keys() & folders.keys()):
        template = "{} is a file, but {} needs a folder of that name; installing it fails"
        yield Flaw(template, taken[place], folders[place])


def folded(path: str) -> str:
    """Give one spelling to the paths that macOS or Windows takes for one file."""
    return unicodedata.normalize("NFD", path).lower().rstrip(". ")


def _collision(first: str, second: str, files: Files) -> Flaw:
    try:
        differ = files.hash(first) != files.hash(second)
    except SourceError:
        differ = True
    if layout.installed_path(first) == layout.installed_path(second):
        template = "{} and {} are installed as one file; pip keeps one, installer refuses the wheel"
    else:
        template = "{} and {} are one file on macOS or Windows, where one overwrites the other"
    return Flaw(template, first, second, ambiguous=differ)
