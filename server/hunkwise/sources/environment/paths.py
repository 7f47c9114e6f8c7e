"""What a path from site-packages means to Python. One that ends in `/` is an unentered folder."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hunkwise.syntax import layout

_CODE = (".py", ".pyw", ".pyc", ".pth", ".start", ".so", ".pyd", "-info/entry_points.txt", "/")
_INSTALLER_FILES = (
    *("INSTALLER", "REQUESTED", "direct_url.json", "provenance_url.json"),
    *("uv_cache.json", "uv_build.json", "REFER_TO"),
)


def is_code(path: str) -> bool:
    """Whether Python may run or import this, or it names code to run."""
    return path.lower().endswith(_CODE)


def is_startup_hook(path: str) -> bool:
    """Whether Python runs this at every start, with no import."""
    top = path.partition("/")[0].lower()
    is_module = top.partition(".")[0] in ("sitecustomize", "usercustomize") and is_code(path)
    return is_module or ("/" not in path and top.endswith((".pth", ".start")))


def is_cache(path: str) -> bool:
    """Whether Python or the desktop writes this by itself. virtualenv lists cache folders too."""
    folder, _, name = f"/{path.removesuffix('/')}".rpartition("/")
    is_byte_code = folder.endswith("/__pycache__") and not name.endswith((".py", ".so", ".pyd"))
    return is_byte_code or name == "__pycache__" or path.endswith(".DS_Store")


def is_installer_file(path: str, dist_info: str) -> bool:
    """Whether this is one of the notes that installers add, none of which is code."""
    folder, _, name = path.partition("/")
    is_marker = path == dist_info.removesuffix("dist-info") + "virtualenv"
    return is_marker or (folder == dist_info and name in _INSTALLER_FILES)


def package_folder(path: str) -> str | None:
    """Give the folder that listing this path makes a distribution answer for, with all below it."""
    folder = posixpath.dirname(path)
    return None if not folder or is_cache(path) or layout.escapes(path) else folder


def folders_of(path: str) -> Iterator[str]:
    """List the folders above a path, nearest first."""
    while (path := posixpath.dirname(path)).strip("/"):
        yield path
