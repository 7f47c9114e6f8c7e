"""Names that Windows takes for something other than a plain file. Nothing here touches the disk."""

from __future__ import annotations

import ntpath
import os

from hunkwise.lazy import regex

IS_WINDOWS = os.name == "nt"

_DEVICE = regex(r"(?i)(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[1-9¹²³]) *(?:\.|$)")
_FORBIDDEN = regex(r'[\x00-\x1f<>:"|?*]')
_DRIVE = regex(r"[A-Za-z]:\\")


def is_special(name: str) -> bool:
    """Whether Windows refuses a file's name, or reads it as a device, a stream or another name."""
    return bool(name.endswith((".", " ")) or _DEVICE.match(name) or _FORBIDDEN.search(name))


def refusal(path: str, *starts: str | os.PathLike[str]) -> str | None:
    """Say why a path from a document must not be looked up, if this is Windows.

    `starts` are folders of the user's. Any other drive may be a share, and merely asking whether a
    file is on a share sends the user's credentials there.
    """
    if not IS_WINDOWS:
        return None
    path = path.replace("/", "\\")
    if path.startswith("\\\\"):
        return "it is a network or device path"
    if _DRIVE.match(path):
        drive, path = path[:2].upper(), path[2:]
        if all(ntpath.splitdrive(start)[0].upper() != drive for start in starts):
            return "it is on another drive"
    if any(is_special(name) for name in path.split("\\") if name not in (".", "..")):
        return "Windows cannot have a file of this name"
    return None
