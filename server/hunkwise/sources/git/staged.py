"""Finds the file of a hunk that `git add -p` has opened for editing, which names none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from hunkwise.sources.files import read_if_present
from hunkwise.sources.folder import Folder
from hunkwise.sources.git import program
from hunkwise.text import from_bytes, split_lines

_MOST_LINES_SOUGHT = 6
_LONGEST_LINE = 1000


def versions_with(tree: Folder, lines: Mapping[int, str]) -> tuple[str, list[list[str]]] | None:
    """Find the staged file that has most of these lines at their indexes. Raises `SourceError`.

    Give its path, and its lines in the index, the last commit and the tree: git may be comparing
    any of those.
    """
    usable = {line for line in lines.values() if 0 < len(line) < _LONGEST_LINE and "\0" not in line}
    sought = sorted(usable, key=len)[-_MOST_LINES_SOUGHT:]
    patterns = [word for line in sought for word in ("-e", line)]
    options = ("--cached", "--no-recurse-submodules", "--no-color", "--no-column", "-FInz")
    output = program.run(tree.location, "grep", *options, *patterns) if patterns else None
    hits = (hit.split("\0") for hit in from_bytes(output or b"").split("\n"))
    votes = Counter(
        hit[0]
        for hit in hits
        if len(hit) == 3 and lines.get(int(hit[1]) - 1) == hit[2].rstrip("\r")
    )
    if not votes:
        return None
    path = max(votes, key=votes.__getitem__)
    blobs = [
        program.run(tree.location, "cat-file", "blob", f"{at}:./{path}") for at in ("", "HEAD")
    ]
    versions = (*blobs, read_if_present(tree, path))
    return path, [split_lines(from_bytes(data or b"")) for data in versions]
