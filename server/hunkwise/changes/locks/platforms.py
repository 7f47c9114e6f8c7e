"""Finds the Python code and hooks that only some of a release's wheels have."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.locks.choice import tags_of
from hunkwise.changes.locks.model import PackageChange
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.changes.signals.paths import is_hook
from hunkwise.sources.files import Archive
from hunkwise.syntax import layout
from hunkwise.text import is_binary
from hunkwise.wording import clip, count, escape_unprintable

_MOST_APART = 3
"""Up to so many files of the same wheels, or forms of one file, each get a signal of their own."""
_SYSTEMS = {
    "manylinux": "Linux",
    "linux": "Linux",
    "musllinux": "musl Linux",
    "macosx": "macOS",
    "win": "Windows",
    "ios": "iOS",
    "android": "Android",
    "any": "pure Python",
}


class Role(StrEnum):
    HOOK = "Start-up hook"
    ENTRY_POINTS = "List of entry points"
    DEPENDENCIES = "List of dependencies"
    SCRIPT = "Script"
    CODE = "Python code"


class Member(NamedTuple):
    path: str
    role: Role
    size: int
    digest: bytes
    """Equal for two members that do the same."""


Inventory = Mapping[str, Member]
"""A wheel's code and hooks, by where they are installed."""


class _Finding(NamedTuple):
    member: Member
    wheel: Path
    """One that has this member."""
    where: str


def inventory(wheel: Archive) -> Inventory:
    found: dict[str, Member] = {}
    for path in sorted(wheel.paths()):
        installed = layout.installed_path(path)
        if not (role := _role(path, installed)):
            continue
        if role is Role.SCRIPT and is_binary(wheel.head(path)):
            continue  # Native code, which is each platform's own.
        content = _meaning(role, wheel.read(path))
        if not content and role in (Role.ENTRY_POINTS, Role.DEPENDENCIES):
            continue
        key = layout.without_version(installed)
        # Two members may land on one file, and installers differ on which wins.
        digest = hashlib.sha256(content).digest() + (found[key].digest if key in found else b"")
        found[key] = Member(path, role, len(content), digest)
    return found


def _role(path: str, installed: str) -> Role | None:
    if is_hook(installed):
        return Role.HOOK
    if layout.is_own_file(path, "entry_points.txt"):
        return Role.ENTRY_POINTS
    if layout.is_own_file(path, "METADATA"):
        return Role.DEPENDENCIES
    if installed.startswith(layout.SCRIPTS):
        return Role.SCRIPT
    return Role.CODE if installed.lower().endswith((".py", ".pyw", ".pyc")) else None


def _meaning(role: Role, content: bytes) -> bytes:
    """Drop what differs only because another machine built the wheel."""
    content = content.replace(b"\r\n", b"\n")
    if role is Role.ENTRY_POINTS:
        return b"\n".join(filter(None, (b"".join(line.split()) for line in content.split(b"\n"))))
    if role is Role.DEPENDENCIES:
        from email.parser import BytesHeaderParser

        required = map(str, BytesHeaderParser().parsebytes(content).get_all("Requires-Dist", []))
        return ascii(sorted(set(map(_requirement, required)))).encode().strip(b"[]")
    return content


def _requirement(text: str) -> str:
    from packaging.requirements import Requirement

    try:
        requirement = Requirement(text)
        requirement.name = layout.normal_name(requirement.name)
        return str(requirement)
    except (ValueError, RecursionError):
        return text


def signals(
    package: PackageChange, compared: Path, wheels: Mapping[Path, Inventory]
) -> dict[Signal, Path]:
    """Hold each wheel against the one that was compared. Each signal has a wheel with its file."""
    groups: dict[tuple[Role, str], list[_Finding]] = {}
    for key in sorted({key for members in wheels.values() for key in members}):
        for finding in _findings(key, compared, wheels):
            groups.setdefault((finding.member.role, finding.where), []).append(finding)
    found = {}
    for (role, where), group in sorted(groups.items(), key=lambda g: list(Role).index(g[0][0])):
        is_joined = role in (Role.CODE, Role.SCRIPT) and len(group) > _MOST_APART
        for findings in [group] if is_joined else [[finding] for finding in group]:
            paths = tuple(finding.member.path for finding in findings)
            what = ", ".join(clip(path, 200) for path in paths[:_MOST_APART])
            if is_joined:
                what += f" and {count(len(paths) - _MOST_APART, 'more file')}"
            signal = Signal(
                Kind.PLATFORM_CODE,
                subject=paths[0],
                path=paths[0],
                detail=escape_unprintable(f"{role} {where}: {what}"),
                span=package.span,
                package=package.name,
                on_import=role is Role.HOOK,
                names=paths if is_joined else (),
            )
            found[signal] = findings[0].wheel
    return found


def _findings(key: str, compared: Path, wheels: Mapping[Path, Inventory]) -> Iterator[_Finding]:
    having = {wheel: members[key] for wheel, members in wheels.items() if key in members}
    own = having.get(compared)
    if own and len(having) < len(wheels):
        yield _Finding(own, compared, f"only for {_platforms(having, wheels)}")
    forms: dict[bytes, list[Path]] = {}
    for wheel, member in having.items():
        if not own or member.digest != own.digest:
            forms.setdefault(member.digest, []).append(wheel)
    how = "that differs for" if own else "only for"
    if len(forms) <= _MOST_APART:
        for same in forms.values():
            yield _Finding(having[same[0]], same[0], f"{how} {_platforms(same, wheels)}")
        return
    others = [wheel for same in forms.values() for wheel in same]
    largest = max(others, key=lambda wheel: having[wheel].size)
    where = f"{how} {_platforms(others, wheels)}, in {len(forms)} forms"
    yield _Finding(having[largest], largest, where)


def _platforms(some: Collection[Path], every: Collection[Path]) -> str:
    """Name a few of a release's wheels briefly: by their system, where they are all of it."""
    parts = []
    for system in sorted(set(map(_system, some))):
        own = [wheel for wheel in some if _system(wheel) == system]
        total = sum(_system(wheel) == system for wheel in every)
        if len(own) == total:
            parts.append(system)
        elif len(own) == 1:
            parts.append(clip(tags_of(own[0].name).partition(".")[0], 60))
        else:
            parts.append(f"{len(own)} of {total} {system} wheels")
    return ", ".join(parts)


def _system(wheel: Path) -> str:
    platform = tags_of(wheel.name).rpartition("-")[2]
    known = (name for start, name in _SYSTEMS.items() if platform.startswith(start))
    return next(known, clip(platform.partition("_")[0], 30))
