"""Signals as a short list, with many of one kind on one line."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.text import Span
from hunkwise.wording import escape_unprintable

_MOST_OF_A_KIND = 4
_DEPENDENCIES = {
    Kind.DEPENDENCY_ADDED: "New dependencies",
    Kind.DEPENDENCY_REMOVED: "Dependencies removed",
    Kind.DEPENDENCY_CHANGED: "Dependencies changed",
}


class Headline(NamedTuple):
    """One signal, or several of a kind."""

    text: str
    signal: Signal
    """The first of them."""

    @classmethod
    def of(cls, signal: Signal) -> Headline:
        return cls(signal.message, signal)

    @property
    def span(self) -> Span:
        return self.signal.span


def _name(signal: Signal) -> str:
    """Name a signal in a list. A URL stays, since it takes the place of the index."""
    urls = " or ".join(signal.urls)
    return escape_unprintable(f"{signal.subject} @ {urls}" if urls else signal.subject)


def headlines(signals: list[Signal]) -> Iterator[Headline]:
    """Write a line for each signal, or for each kind where there are many. Extras come last."""
    kinds: dict[tuple[bool, Kind], list[Signal]] = {}
    for signal in sorted(signals, key=lambda signal: signal.extra is not None):
        kinds.setdefault((signal.extra is not None, signal.kind), []).append(signal)
    for (in_extras, kind), group in kinds.items():
        names = ", ".join(dict.fromkeys(map(_name, group)))
        if len(group) <= (1 if in_extras else _MOST_OF_A_KIND):
            yield from (Headline.of(signal) for signal in group)
        elif in_extras:
            extras = list(dict.fromkeys(escape_unprintable(signal.extra or "") for signal in group))
            where = (
                ", ".join(extras) if len(extras) <= _MOST_OF_A_KIND else f"{len(extras)} of them"
            )
            yield Headline(f"{_DEPENDENCIES[kind]} in extras ({where}): {names}", group[0])
        elif kind in _DEPENDENCIES:
            yield Headline(f"{_DEPENDENCIES[kind]}: {names}", group[0])
        else:
            yield from (Headline.of(signal) for signal in group[: _MOST_OF_A_KIND - 1])
            yield Headline(
                f"… and {len(group) - _MOST_OF_A_KIND + 1:,} more of the kind {kind}", group[0]
            )
