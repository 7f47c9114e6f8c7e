"""Finds runs of lines in a file, at a cost that does not grow with how often lines repeat."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice

from hunkwise.changes.difference import squeezed
from hunkwise.lazy import lazy

_RAREST_LINES = 3
_NEAREST_PLACES = 8


class LineIndex:
    """Knows the runs of 1, 2, 4… lines by hash. Two such runs cover any other."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._hashes: list[list[int]] = []
        self._places: dict[int, dict[Hashable, list[int]]] = {}
        self._found: dict[tuple[str, ...], list[int]] = {}

    def places_of(self, wanted: Sequence[str]) -> list[int]:
        """List where a run starts, final newlines aside. Equal runs share one list."""
        key = tuple(wanted)
        if key not in self._found:
            level = len(key).bit_length() - 1
            own = _hashes_at(level, [], key)
            hashes = _hashes_at(level, self._hashes, self._lines)
            if level not in self._places:
                self._places[level] = _places(hashes)
            first, last = (self._places[level].get(own[at], []) for at in (0, -1))
            gap = len(own) - 1
            starts = first if len(first) <= len(last) else (at - gap for at in last if at >= gap)
            self._found[key] = [
                at
                for at in starts
                if at + gap < len(hashes) and (hashes[at], hashes[at + gap]) == (own[0], own[-1])
            ]
        return self._found[key]

    def closest(self, wanted: Sequence[str], near: int) -> int | None:
        """Find the place at which most of the lines agree, whitespace aside."""
        keys = list(map(squeezed, wanted))
        known = [(self._loose_places.get(key, []), at) for at, key in enumerate(keys) if key]
        rarest = sorted(filter(lambda found: found[0], known), key=lambda found: len(found[0]))
        starts = {
            place - at
            for places, at in rarest[:_RAREST_LINES]
            for place in islice(nearest_first(places, near + at), _NEAREST_PLACES)
            if place >= at
        }

        def merit(start: int) -> tuple[int, int]:
            pairs = zip(keys, self._loose[start : start + len(keys)], strict=False)
            return sum(key == line != "" for key, line in pairs), -abs(start - near)

        return max(sorted(starts), key=merit, default=None)

    @lazy
    def _loose(self) -> list[str]:
        return list(map(squeezed, self._lines))

    @lazy
    def _loose_places(self) -> dict[Hashable, list[int]]:
        return _places(self._loose)


def nearest_first(places: Sequence[int], near: int) -> Iterator[int]:
    """Walk outwards through sorted places. Of two that are as near, the later comes first."""
    after = bisect_left(places, near)
    before = after - 1
    while before >= 0 or after < len(places):
        if before < 0 or (after < len(places) and places[after] - near <= near - places[before]):
            yield places[after]
            after += 1
        else:
            yield places[before]
            before -= 1


def _hashes_at(level: int, known: list[list[int]], lines: Sequence[str]) -> list[int]:
    """Hash each run of `2 ** level` lines, building on the levels in `known`."""
    if not known:
        known.append([hash(line.removesuffix("\n")) for line in lines])
    while len(known) <= level:
        halves = zip(known[-1], known[-1][1 << len(known) - 1 :], strict=False)
        known.append(list(map(hash, halves)))
    return known[level]


def _places(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    places = defaultdict(list)
    for at, key in enumerate(keys):
        places[key].append(at)
    return places
