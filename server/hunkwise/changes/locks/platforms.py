"""Finds the Python code and hooks that only some of a release's wheels have."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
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
from hunkwise.wording import clip, escape_unprintable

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
    statements: tuple[str, ...]
    """Its entry points or dependencies."""


Inventory = Mapping[str, Member]
"""A wheel's code and hooks, by where they are installed."""


class _Finding(NamedTuple):
    member: Member
    wheel: Path
    """One that has this member."""
    where: str
    change: str = ""


def inventory(wheel: Archive) -> Inventory:
    found: dict[str, Member] = {}
    for path in sorted(wheel.paths()):
        installed = layout.installed_path(path)
        if not (role := _role(path, installed)):
            continue
        if role is Role.SCRIPT and is_binary(wheel.head(path)):
            continue  # Native code, which is each platform's own.
        content = wheel.read(path).replace(b"\r\n", b"\n")
        statements: tuple[str, ...] = ()
        if role in (Role.ENTRY_POINTS, Role.DEPENDENCIES):
            if not (statements := tuple(sorted(set(_statements(role, content))))):
                continue
            content = ascii(statements).encode()
        key = layout.without_version(installed)
        # Two members may land on one file, and installers differ on which wins.
        digest = hashlib.sha256(content).digest() + (found[key].digest if key in found else b"")
        found[key] = Member(path, role, len(content), digest, statements)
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


def _statements(role: Role, content: bytes) -> Iterator[str]:
    """Read a list without its order and spacing, which depend on the tool that built the wheel."""
    if role is Role.DEPENDENCIES:
        from email.parser import BytesHeaderParser

        required = BytesHeaderParser().parsebytes(content).get_all("Requires-Dist", [])
        yield from map(_requirement, map(str, required))
        return
    group = ""
    for line in map(str.strip, content.decode(errors="surrogateescape").splitlines()):
        if line.startswith("["):
            group = line
        elif line:
            yield f"{group} {' = '.join(map(str.strip, line.split('=', 1)))}"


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
            what = _first_few(paths) + findings[0].change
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
    groups = list(forms.values())
    if len(groups) > _MOST_APART:
        groups = [[wheel for same in groups for wheel in same]]
    for group in groups:
        largest = max(group, key=lambda wheel: having[wheel].size)
        where = f"{how} {_platforms(group, wheels)}"
        where += f", in {len(forms)} forms" if len(forms) > _MOST_APART else ""
        yield _Finding(having[largest], largest, where, _change(own, [having[w] for w in group]))


def _change(own: Member | None, others: list[Member]) -> str:
    """Say what other wheels' lists have that the compared one's lacks, or else the reverse."""
    ours = set(own.statements if own else ())
    added = {line for other in others for line in other.statements} - ours
    lacking = {line for other in others for line in ours.difference(other.statements)}
    if not added and not lacking:
        return ""
    return f" {'adds' if added else 'lacks'} {_first_few(sorted(added or lacking))}"


def _first_few(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_APART:,} more" if items[_MOST_APART:] else ""
    return ", ".join(clip(item, 120) for item in items[:_MOST_APART]) + more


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
    if len(parts) > _MOST_APART:
        return f"{len(some)} of {len(every)} wheels"
    return ", ".join(parts)


def _system(wheel: Path) -> str:
    platform = tags_of(wheel.name).rpartition("-")[2]
    known = (name for start, name in _SYSTEMS.items() if platform.startswith(start))
    return next(known, clip(platform.partition("_")[0], 30))
