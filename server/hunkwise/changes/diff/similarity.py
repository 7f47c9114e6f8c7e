"""Finds the old file that each new file was made from, so that only its edits need reading.

Each file is read once, into an index of lines. A new file is then compared only with the few old
ones that share the most of its rarer lines.
"""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from hunkwise.changes.diff.line_diff import Block, changed_blocks
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Archive, Progress, SourceError
from hunkwise.syntax import layout
from hunkwise.syntax.lines import USUAL_CONTEXT
from hunkwise.text import from_bytes, is_binary, split_lines

_LARGEST = 4 << 20
_COMMON = 16
"""A line that so many old files have tells next to nothing, and no more of them are noted."""
_MOST_COMPARED = 4
_TASK = "Looking for moved files"


class Likeness(NamedTuple):
    path: str
    source: str
    added: int
    removed: int


def likenesses(
    pair: FilePair, fresh: list[str], removed: set[str], progress: Progress
) -> Iterator[Likeness]:
    """Give each of the `fresh` files a source that has half of its bytes or more, if one does."""
    lines = {path: _lines(data) for path in fresh if (data := _text(pair.new, path))}
    wanted = set[int]().union(*lines.values())
    holders: dict[int, list[str]] = defaultdict(list)
    sources = _possible_sources(pair, list(lines), removed)
    for done, source in enumerate(sources):
        progress(_TASK, done, len(sources) + len(lines))
        for line in _lines(_text(pair.old, source)) & wanted:
            if len(holders[line]) < _COMMON:
                holders[line].append(source)
    for done, (path, own) in enumerate(lines.items(), len(sources)):
        progress(_TASK, done, len(sources) + len(lines))
        votes: dict[str, float] = defaultdict(float)
        for line in own & holders.keys():
            weight = 1 / len(holders[line]) if len(holders[line]) < _COMMON else 1e-6
            for source in holders[line]:
                votes[source] += weight
        if best := _best(pair, path, votes, removed, progress):
            yield best


def may_come_from(path: str, source: str) -> bool:
    """Code that Python could not import before is all new, and so is a new command."""
    is_script = [layout.installed_path(each).startswith(layout.SCRIPTS) for each in (path, source)]
    if is_script == [True, False] or any(map(_describes_wheel, (path, source))):
        return False
    return layout.is_importable(source) or not layout.is_importable(path)


def _describes_wheel(path: str) -> bool:
    return layout.is_own_file(path, "RECORD", "METADATA", "WHEEL", "entry_points.txt")


def _possible_sources(pair: FilePair, fresh: list[str], removed: set[str]) -> list[str]:
    """List the removed files, then the others with a new file's suffix and about its size."""
    sizes: dict[str, list[int]] = defaultdict(list)
    for size, path in sorted((pair.new.size(path) or 0, path) for path in fresh):
        sizes[posixpath.splitext(path)[1]].append(size)

    def may_be_copied(path: str) -> bool:
        size, alike = pair.old.size(path) or 0, sizes.get(posixpath.splitext(path)[1], [])
        at = bisect_left(alike, size / 2)
        return at < len(alike) and alike[at] <= 2 * size

    kept = filter(may_be_copied, set(pair.old.paths()) - removed)
    return [*sorted(removed), *sorted(kept)] if fresh else []


def _best(
    pair: FilePair, path: str, votes: dict[str, float], removed: set[str], progress: Progress
) -> Likeness | None:
    """Choose the source that spares the most lines. A move also spares reading a removal."""
    new, name = _text(pair.new, path), posixpath.basename(path)
    fitting = (s for s in votes if len(new) / 2 <= (pair.old.size(s) or 0) <= 2 * len(new))
    ranks = {s: (votes[s], posixpath.basename(s) == name, s in removed, s) for s in fitting}
    allowed = (source for source in ranks if may_come_from(path, source))
    new_lines = Counter(new.splitlines(keepends=True))
    best, most_spared = None, 0
    for source in nlargest(_MOST_COMPARED, allowed, key=ranks.__getitem__):
        old = _text(pair.old, source)
        shared = new_lines & Counter(old.splitlines(keepends=True))
        if 2 * sum(len(line) * times for line, times in shared.items()) < max(len(old), len(new)):
            continue
        before, after = (split_lines(from_bytes(data)) for data in (old, new))
        blocks = changed_blocks(before, after, progress=progress)
        added = sum(block.new_end - block.new_start for block in blocks)
        dropped = sum(block.old_end - block.old_start for block in blocks)
        spared = len(after) + len(before) * (source in removed) - added - dropped
        # Scattered edits, as between two translations, can be longer to read than the file.
        if spared > max(most_spared, _context_between(blocks)):
            best, most_spared = Likeness(path, source, added, dropped), spared
    return best


def _text(files: Archive, path: str) -> bytes:
    """Read a file that can be paired; empty for any other."""
    try:
        data = files.read(path) if (files.size(path) or 0) <= _LARGEST else b""
    except SourceError:
        return b""
    return b"" if is_binary(data) else data


def _lines(data: bytes) -> set[int]:
    return set(map(crc32, data.splitlines()))


def _context_between(blocks: list[Block]) -> int:
    gaps = (after.old_start - before.old_end for before, after in pairwise(blocks))
    return sum(min(gap, 2 * USUAL_CONTEXT + 1) for gap in gaps)
