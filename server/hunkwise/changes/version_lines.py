"""Tells a line that states the package's own version from one that only has the same number."""

from __future__ import annotations

import posixpath
import re

from hunkwise.lazy import regex
from hunkwise.syntax import layout
from hunkwise.syntax.upgrades import Upgrade

_ASSIGNED = r"""(?:\s*:\s*[\w.\[\]]+)?\s*=\s*"""
_DUNDER = regex(rf"""(?i)(?:version\s*=\s*)?__version__{_ASSIGNED}(?:version\s*=\s*)?[ub]?["']v?""")
_PLAIN = regex(
    rf"""(?i)(?:_?(?:(?:short|full|package)_)?version{_ASSIGNED}|\s*"version"\s*:\s*)["']?v?"""
)
_VERSION_FILE = regex(
    r"(?i)_*(?:version|about|init|meta|metadata|pyproject|setup|package)_*(?:\.\w+)?"
)
_GOES_ON = regex(r"[\w+!]|[.-]\w")


def is_version_bump(upgrade: Upgrade, path: str, before: str, after: str) -> bool:
    """Tell whether a line changes only where it plainly gives the package's version."""
    old, new = upgrade.versions

    def bumped(found: re.Match[str]) -> str:
        is_whole = not _GOES_ON.match(before, found.end())
        return new if is_whole and _introduces(upgrade, path, before[: found.start()]) else old

    return len(before) < 1000 and re.sub(re.escape(old), bumped, before) == after


def _introduces(upgrade: Upgrade, path: str, start: str) -> bool:
    """Tell whether the package's version is what follows this start of a line."""
    name = posixpath.basename(path)
    if name in ("METADATA", "PKG-INFO") and start == "Version: ":
        return True
    if _DUNDER.fullmatch(start.lstrip()):
        return True
    if _VERSION_FILE.fullmatch(name) and (start in ("", "v") or _PLAIN.fullmatch(start)):
        return True
    project = "[-_.]".join(map(re.escape, layout.normal_name(upgrade.project).split("-")))
    return bool(re.search(rf"(?i)(?<![\w.-]){project}(?:==|[ /-]v?| version )$", start))
