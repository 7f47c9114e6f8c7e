"""Finds the working tree that belongs to a folder in which git keeps its own files."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from hunkwise.lazy import regex
from hunkwise.settings import Limits
from hunkwise.sources import disk, windows_paths
from hunkwise.sources.files import SourceError
from hunkwise.sources.watch import Watch

_OF_WORKTREE = regex(r"(.+)[/\\]\.git\r?\n?$")
_OF_SUBMODULE = regex(r'(?m)^\s*worktree = "?([^"\r\n]+)')
_BACK = regex(r"gitdir: ([^\r\n]+)")


def working_tree_of(git_dir: Path, watch: Watch) -> Path | None:
    """Follow the link of a linked worktree or a submodule, if that tree links back."""

    def read(file: Path) -> str:
        return os.fsdecode(disk.read_file(watch.add(file), Limits()))

    for name, pattern in (("gitdir", _OF_WORKTREE), ("config", _OF_SUBMODULE)):
        with suppress(SourceError, OSError, ValueError):
            link = pattern.search(read(git_dir / name))
            if link and not windows_paths.refusal(link[1], git_dir):
                tree = Path(os.path.normpath(git_dir / link[1]))
                back = _BACK.match(read(tree / ".git"))
                is_usable = back and not windows_paths.refusal(back[1], git_dir)
                if back and is_usable and git_dir.samefile(tree / back[1]):
                    return tree
    return None
