"""Tells a lock file by its name."""

from __future__ import annotations

from hunkwise.lazy import regex
from hunkwise.syntax.locks.model import LockFormat

LOCK_SUFFIXES = (".lock", ".toml", ".txt")
_PYLOCK = regex(r"pylock(?:\.[^.]+)?\.toml")
_REQUIREMENTS = regex(r"(?:.*[-_.])?(?:requirements|constraints).*\.(?:txt|lock)")
_REQUIREMENTS_FOLDERS = ("requirements", "constraints")


def lock_format(path: str) -> LockFormat | None:
    """The format that a file of this name has, if it is a lock."""
    if not path.endswith(LOCK_SUFFIXES):
        return None
    folder, _, name = path.replace("\\", "/").lower().rpartition("/")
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
