"""Whether git turns a working file's CRLF into LF when it reads the file."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from hunkwise.sources import disk
from hunkwise.sources.folder import Folder
from hunkwise.sources.git import program


def converts_crlf(tree: Folder, path: str) -> bool:
    """Go by the file's `text` and `eol` attributes, and then by `core.autocrlf`."""
    root = tree.location.absolute()
    settings = [folder / ".gitattributes" for folder in (root / path).parents]
    settings += [root / ".git/config", root / ".git/info/attributes"]
    return _ask(root, path, tuple(disk.stamp(tree.watch.add(file)) for file in settings))


@lru_cache(maxsize=4096)
def _ask(root: Path, path: str, _stamps: object) -> bool:
    answer = program.run(root, "check-attr", "-z", "text", "eol", "--", path)
    text, eol = answer.split(b"\0")[2::3] if answer else (b"unspecified", b"unspecified")
    if text != b"unspecified":
        return text != b"unset"
    if eol in (b"lf", b"crlf"):
        return True
    setting = program.run(root, "config", "--type=bool-or-str", "--get", "core.autocrlf") or b""
    return setting.strip() in (b"true", b"input")
