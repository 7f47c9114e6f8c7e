"""Works out where an sdist's members are unpacked, and checks their names and its PKG-INFO."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.archives.member_names import folded
from hunkwise.sources.files import Archive, FaultKind, SourceError
from hunkwise.syntax import layout


def top_folder(names: Sequence[str]) -> str:
    """Give the folder that holds everything, with its slash, or nothing. Folders end in one."""
    tops = {"".join(name.partition("/")[:2]) for name in names}
    top = tops.pop() if len(tops) == 1 else ""
    return top if top.endswith("/") and not layout.escapes(top) else ""


def place(name: str, top: str) -> str:
    """Give a member's path in the unpacked sdist. One that leads outside keeps its name."""
    if layout.escapes(name):
        return name
    return posixpath.normpath(name.removeprefix(top).lstrip("/"))


def check(names: Sequence[str], top: str, sdist: Archive) -> Iterator[Flaw]:
    for name in names:
        yield from _check_name(name, top)
    inside = [name for name in names if not layout.escapes(name)]
    if top == "./" or not top_folder(inside):
        tops = sorted({name.partition("/")[0] for name in inside})
        template = (
            "The sdist is not one named folder, but {}; pip and uv build it in different ways"
        )
        yield Flaw(template, ", ".join(tops), ambiguous=True)
    files = Counter(place(name, top) for name in inside if not name.endswith("/"))
    for path in (path for path, number in files.items() if number > 1):
        template, kind = "The sdist has more than one member named {}", FaultKind.REPEATED_MEMBER
        yield Flaw(template, path, ambiguous=True, kind=kind, member=path)
    yield from _check_folders(inside, top, files)
    yield from _check_cases(files, sdist)
    yield from _check_release(sdist)


def _check_name(name: str, top: str) -> Iterator[Flaw]:
    if layout.escapes(name) or (top and name.startswith(f"{top}/")):
        template = "The sdist's member {} has a path that may lead outside it"
        yield Flaw(template, name, ambiguous=True, kind=FaultKind.UNSAFE_PATH, member=name)
    elif "\\" in name:
        template = "The name {} has a backslash, which separates folders only on Windows"
        yield Flaw(template, name, ambiguous=True)
    if "\0" in name:
        yield Flaw("The name {} has a NUL, at which some tools end it", name, ambiguous=True)


def _check_folders(names: list[str], top: str, files: Counter[str]) -> Iterator[Flaw]:
    """Report a member below a file or a link, through which it could replace any other."""
    named = {place(name, top) + "/" * name.endswith("/"): name for name in reversed(names)}
    paths = sorted(named)
    for path in sorted(files):
        at = bisect_left(paths, f"{path}/")
        if at < len(paths) and paths[at].startswith(f"{path}/"):
            template = "{} is a file or a link, but {} needs a folder of that name"
            yield Flaw(template, path, named[paths[at]], ambiguous=True)


def _check_cases(files: Counter[str], sdist: Archive) -> Iterator[Flaw]:
    taken: dict[str, str] = {}
    for path in files:
        if (other := taken.setdefault(folded(path), path)) != path and _differ(sdist, other, path):
            template = "{} and {} are one file on macOS or Windows, where one overwrites the other"
            yield Flaw(template, other, path, ambiguous=True)


def _differ(sdist: Archive, first: str, second: str) -> bool:
    try:
        return sdist.hash(first) != sdist.hash(second)
    except SourceError:
        return True


def stated_release(sdist: Archive) -> layout.SdistName | None:
    """Read the name and the version in PKG-INFO."""
    try:
        return layout.SdistName.of_metadata(sdist.head("PKG-INFO"))
    except SourceError:
        return None


def _check_release(sdist: Archive) -> Iterator[Flaw]:
    file_name, stated = sdist.location.name, stated_release(sdist)
    if not stated or not layout.SdistName.parse(file_name):
        return
    named = layout.SdistName.parse(file_name, stated.name)
    if not named or not layout.same_version(named.version, stated.version):
        template = "The file is named {}, but its PKG-INFO is for {} {}"
        yield Flaw(template, file_name, *stated, kind=FaultKind.OTHER_RELEASE)
