"""Checks a wheel's file name, and its `.dist-info` and `.data` folders."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.lazy import regex
from hunkwise.sources.archives import plain_metadata
from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.files import FaultKind
from hunkwise.syntax import layout

_FILE_NAME = regex(r"(?a)[^\W_](?:[\w.]*[^\W_])?-[^-\s]+(?:-\d[\w.]*)?(?:-\w+(?:\.\w+)*){3}\.whl")
_SCHEMES = ("purelib", "platlib", "scripts", "headers", "data")
_INTERPRETER = regex(r"(?i)(?:pythonw?|python3(?:\.\d+t?)?|pypy[23]?|graalpy)(?:\.exe|\.py)?")


def check(file_name: str, names: list[str], dist_info: str) -> Iterator[Flaw]:
    if not _is_valid(file_name):
        template = (
            "The file name {} is not NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl with valid "
            "parts; pip and uv refuse it"
        )
        yield Flaw(template, file_name)
    if not layout.release_of(dist_info):
        yield Flaw("{} is not named NAME-VERSION.dist-info; installer refuses it", dist_info)
    for name in ("WHEEL", "METADATA", "RECORD"):
        if f"{dist_info}/{name}" not in names:
            kind = FaultKind.NO_RECORD if name == "RECORD" else FaultKind.INVALID
            yield Flaw(f"{{}} has no {name}; pip and uv refuse the wheel", dist_info, kind=kind)
    special = [name for name in names if ".d" in name]
    yield from _check_dist_infos(special, dist_info)
    for name in special:
        yield from _check_data(name, dist_info.removesuffix(".dist-info") + ".data")


def check_command(name: str) -> Iterator[Flaw]:
    """Check the name that a script or an entry point has in the folder of commands."""
    if "/" in name or "\\" in name or name in (".", ".."):
        yield Flaw("The command {} is a path, not a plain name; uv refuses it", name)
    elif _INTERPRETER.fullmatch(name):
        yield Flaw("The command {} would replace the interpreter; uv refuses it", name)


def _is_valid(file_name: str) -> bool:
    if plain_metadata.is_file_name(file_name):
        return True
    from packaging.utils import parse_wheel_filename

    try:
        parse_wheel_filename(file_name)
    except ValueError:
        return False
    return bool(_FILE_NAME.fullmatch(file_name))


def _check_dist_infos(names: list[str], own: str) -> Iterator[Flaw]:
    listed = {name.partition("/")[0] for name in names}
    installed = {layout.installed_path(name).partition("/")[0] for name in names}
    for folder in sorted((listed | installed) - {own}):
        if folder.endswith(".dist-info"):
            effect = "pip refuses it" if folder in listed else "it poses as another distribution"
            yield Flaw("The wheel has {} as well as {}; {}", folder, own, effect)


def _check_data(name: str, own: str) -> Iterator[Flaw]:
    top, _, below = layout.normal_path(name).partition("/")
    if not top.endswith(".data") or layout.escapes(name):
        return
    scheme, _, rest = below.partition("/")
    is_folder = name.endswith("/")
    if not name.startswith(f"{own}/"):
        if not is_folder:
            template = "{} is not under {}; pip takes it for a part of that folder, and uv does not"
            yield Flaw(template, name, own, ambiguous=True)
    elif below and (scheme not in _SCHEMES or not (rest or is_folder)):
        template = "{} is in none of the folders {}; {} it"
        yield Flaw(
            template, name, ", ".join(_SCHEMES), "uv refuses" if is_folder else "pip and uv refuse"
        )
    elif rest:
        place = layout.installed_path(name)
        command = place.removeprefix(layout.SCRIPTS)
        if scheme == "scripts" or (command != place and "/" not in command):
            yield from check_command(command)
