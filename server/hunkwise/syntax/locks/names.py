"""Tells a lock file by its name."""

from __future__ import annotations

from collections.abc import Iterable

from hunkwise.lazy import regex
from hunkwise.syntax.locks.model import LockFormat
from hunkwise.syntax.model import Section, Status

_SUFFIXES = (".lock", ".toml", ".txt")
_BLANK = regex(r"\s")
_PYLOCK = regex(r"pylock(?:\.[^.]+)?\.toml")
_REQUIREMENTS = regex(r"(?:.*[-_.])?(?:requirements|constraints).*\.(?:txt|lock)")
_REQUIREMENTS_FOLDERS = ("requirements", "constraints")


def lock_sections(sections: Iterable[Section]) -> list[Section]:
    """Pick those that change a lock. Each edit asks again, so most are passed over at a glance."""
    return [
        section
        for section in sections
        if ".lock" in (names := f"{section.old_path} {section.new_path}".lower()) or ".t" in names
        if format_changed_by(section)
    ]


def format_changed_by(section: Section) -> LockFormat | None:
    """The format of the lock that a section changes, if it changes one."""
    return lock_format(lock_path(section))


def lock_path(section: Section) -> str:
    """The section's path, or its old one if only that is a lock's: `patch` may choose either."""
    path, old = section.path or "", section.old_path or ""
    is_other_name = section.status is Status.MODIFIED and old != path
    return old if is_other_name and lock_format(old) and not lock_format(path) else path


def lock_format(path: str) -> LockFormat | None:
    """The format that a file of this name has, if it is a lock or a tool would take it for one.

    Some file systems ignore case, Windows drops final dots and spaces, and `patch` ends a name at
    its first blank.
    """
    path = path.lower()
    if " " in path or not path.isprintable():
        return _format(path.rstrip()) or _format(_BLANK.split(path, maxsplit=1)[0])
    return _format(path)


def _format(path: str) -> LockFormat | None:
    path = path.rstrip(". ")
    if not path.endswith(_SUFFIXES):
        return None
    folder, _, name = path.replace("\\", "/").rpartition("/")
    if name == "uv.lock" or name.endswith(".py.lock"):
        return LockFormat.UV
    if name == "poetry.lock":
        return LockFormat.POETRY
    if _PYLOCK.fullmatch(name):
        return LockFormat.PYLOCK
    if name.endswith(".toml"):
        return None
    is_in_folder = any(part in _REQUIREMENTS_FOLDERS for part in folder.split("/")[-2:])
    return LockFormat.REQUIREMENTS if is_in_folder or _REQUIREMENTS.fullmatch(name) else None
