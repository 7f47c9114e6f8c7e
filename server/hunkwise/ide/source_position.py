"""Maps an identifier in a hunk to the working file, where the code's own server can be asked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path, PurePosixPath

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import File
from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.changes.verify.blobs import Sides
from hunkwise.ide.locations import Location, Unsaved, current_text
from hunkwise.sources import windows_paths
from hunkwise.sources.files import SourceError, has_file
from hunkwise.sources.folder import Folder
from hunkwise.syntax.lines import HunkLine, hunk_lines, line_at, side_lines
from hunkwise.syntax.model import Dialect, Hunk, Section, Side
from hunkwise.text import Position, Span, Text, decode

_BOM = "\ufeff"
_WORD = re.compile(r"[\w$]")
_INSTALLED = frozenset({"site-packages", "dist-packages", "node_modules"})
_SHORTEST_RUN = 3
"""Fewer equal lines of code than this, with changes around them, may be equal by chance."""


def source_position(analysis: Analysis, at: Position, unsaved: Unsaved) -> Location | None:
    """Find the same code in a file of the user's own. None wherever there is doubt."""
    changeset, section, hunk, _ = analysis.document.locate(at.line)
    line = hunk and line_at(analysis.text, hunk, at.line)
    if not changeset or not section or not hunk or not line or line.new is None:
        return None
    column = at.column - line.column - line.text.startswith(_BOM)
    if column < 0 or not _WORD.search(_bare(line.text), max(0, column - 1), column + 1):
        return None
    changes = analysis.changes_in(changeset)
    if changes.upgrade or changes.is_upgrade or section.dialect is Dialect.PACKAGE:
        return None
    try:
        if not (found := _working_file(analysis, section)) or not _is_own_code(*found):
            return None
        file, text = found[0].ref(found[1]).path, current_text(*found, unsaved)
    except SourceError:
        return None
    blobs = changes.git.sides(changes.change_of(section)) if changes.git else Sides()
    lines = [each._replace(text=_bare(each.text)) for each in hunk_lines(analysis.text, hunk)]
    index = _index(_bare_lines(text), blobs, hunk, lines, line)
    return None if index is None else Location(file, Span.at(index, column), text)


def _working_file(analysis: Analysis, section: Section) -> tuple[Folder, str] | None:
    tree, git = analysis.evidence.tree, analysis.evidence.git
    if tree and (path := analysis.path_in_tree(section)):
        return tree.files, path
    files = git.blobs.work_tree if git else None
    paths = filter(None, (section.new_path, section.old_path))
    return next(((files, path) for path in paths if files and has_file(files, path)), None)


def _is_own_code(files: Folder, path: str) -> bool:
    """Rule out links, and packages, installed or unpacked: a server may run the code it reads."""
    if windows_paths.refusal(path):
        return False
    plain = Path(files.location.resolve(), path)
    if plain.resolve() != plain or _INSTALLED.intersection(map(str.lower, plain.parts)):
        return False
    return not any(
        files.names(".dist-info", str(folder)) or has_file(files, str(folder / "PKG-INFO"))
        for folder in PurePosixPath(path).parents
    )


def _index(
    working: list[str], blobs: Sides, hunk: Hunk, lines: list[HunkLine], line: HunkLine
) -> int | None:
    """Follow the line from a blob that has its hunk, or with no blobs find the hunk itself."""
    old, new = (blob and _bare_lines(decode(blob.data)[0]) for blob in blobs)
    if old is None and new is None:
        return _place(working, hunk, lines, line)
    for version in [old] if old == working else [new, old]:
        index = _place(version, hunk, lines, line) if version else None
        found = _follow(index, version, working) if version and index is not None else None
        if found is not None:
            return found
    return None


def _place(version: list[str], hunk: Hunk, lines: list[HunkLine], line: HunkLine) -> int | None:
    """Find the line within a whole side of its hunk. The longer side may hold the other."""
    file = File("", version, anchored=False)
    found = []
    for side in Side:
        shown = [each.text for each in side_lines(lines, side)]
        if shown and (start := file.find(hunk, lines, side)) is not None:
            offset, index = start - hunk.first(side), line.index_in(side)
            if not offset or _code_lines(shown) > 1:
                rank = bool(offset), -len(shown), abs(offset)
                found.append((rank, None if index is None else index + offset))
    return min(found, key=itemgetter(0))[1] if found else None


def _follow(index: int, version: list[str], working: list[str]) -> int | None:
    """Carry an index through a line diff, if it lies in a long enough run of equal lines."""
    start, end, shift = 0, len(version), 0
    for block in changed_blocks(version, working):
        if index < block.old_start:
            end = block.old_start
            break
        start, shift = block.old_end, block.new_end - block.old_end
    is_long = _code_lines(version[start:end]) >= min(_SHORTEST_RUN, _code_lines(version))
    return index + shift if index >= start and is_long else None


def _code_lines(lines: Sequence[str]) -> int:
    return sum(1 for line in lines if _WORD.search(line))


def _bare_lines(text: Text) -> list[str]:
    return list(map(_bare, text.lines))


def _bare(line: str) -> str:
    """Drop what git and editors convert: the line end and a byte order mark."""
    return line.rstrip("\r\n").removeprefix(_BOM)
