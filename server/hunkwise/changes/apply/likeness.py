"""The places in a file that resemble a change's surroundings, at a bounded cost for each change."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from typing import NamedTuple

from hunkwise.changes.difference import squeezed

_REACH = 6
"""How many lines on each side of a change are evidence of its place."""
_SLACK = 12
"""How many new lines may have come between two of them."""
_MOST_PLACES = 24
_MOST_CANDIDATES = 8
_PUNCTUATION = 0.1


class Candidate(NamedTuple):
    start: int
    """Where the change would start in the file."""
    score: float
    share: float
    """Of the score that a perfect match would have."""
    matches: dict[int, int]
    """The index in the file of each of the hunk's old lines that was found."""


def has_words(line: str) -> bool:
    return any(map(str.isalnum, line))


class Likeness:
    """Compares lines whitespace aside. The rarer a line is in the file, the more it counts."""

    def __init__(self, lines: list[str]) -> None:
        self._keys = list(map(squeezed, lines))
        self._places: dict[str, list[int]] = {}
        for index, key in enumerate(self._keys):
            self._places.setdefault(key, []).append(index)

    def candidates(self, old: list[str], start: int, end: int, near: int) -> list[Candidate]:
        """The best places for `old[start:end]`, best first. It is expected at about `near`."""
        around = range(max(0, start - _REACH), min(len(old), end + _REACH))
        keys = {at: squeezed(old[at]) for at in around}
        weights = {at: self._weight(key) for at, key in keys.items()}
        votes: dict[int, float] = defaultdict(float)
        for at, key in keys.items():
            places = self._places.get(key, [])
            first = max(0, bisect_left(places, near) - _MOST_PLACES // 2)
            first = max(0, min(first, len(places) - _MOST_PLACES))
            for place in places[first : first + _MOST_PLACES]:
                votes[place - at] += weights[at]
        found = []
        for shift in nlargest(_MOST_CANDIDATES, votes, key=votes.__getitem__):
            matches = {at: at + shift for at in range(start, end) if self._is(at + shift, keys[at])}
            matches |= self._follow(keys, range(start - 1, around.start - 1, -1), shift)
            matches |= self._follow(keys, range(end, around.stop), shift)
            score = sum(weights[at] / (1 if to == at + shift else 2) for at, to in matches.items())
            found.append(Candidate(start + shift, score, score / sum(weights.values()), matches))
        return sorted(found, key=lambda each: (-each.score, abs(each.start - near)))

    def _follow(self, keys: dict[int, str], side: range, shift: int) -> Iterator[tuple[int, int]]:
        """Match the context on one side, outwards from the change."""
        place, lost = side.start + shift, 0
        for at in side:
            steps = range(lost + _SLACK) if has_words(keys[at]) else (lost,)
            places = (place + step * side.step for step in steps)
            if (found := next((to for to in places if self._is(to, keys[at])), None)) is None:
                lost += 1
            else:
                yield at, found
                place, lost = found + side.step, 0

    def _is(self, index: int, key: str) -> bool:
        return 0 <= index < len(self._keys) and self._keys[index] == key

    def _weight(self, key: str) -> float:
        if not has_words(key):
            return _PUNCTUATION
        return max(_PUNCTUATION, float(len(self._places.get(key, ())) or 1) ** -0.5)
