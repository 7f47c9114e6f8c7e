"""A Markdown page that folds its long lists, and fits in one comment on GitHub."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from hunkwise.ide.export.prose import width
from hunkwise.wording import count

GITHUB_LIMIT = 65_536
_LONGEST_OPEN = 20


class Topic(Enum):
    """What an item is. Those of a higher tier are left out first; those of one tier share."""

    NOTE = 0, "note"
    CONTRADICTED = 0, "contradicted file"
    SIGNAL = 0, "signal"
    PROBLEM = 0, "problem"
    EVIDENCE = 0, "line of evidence", "lines of evidence"
    FAILING = 0, "patch that needs attention", "patches that need attention"
    FILE = 1, "file"
    PATCH = 1, "patch", "patches"
    ROUTINE = 2, "routine file"

    def __init__(self, tier: int, *nouns: str) -> None:
        self.tier = tier
        self.nouns = nouns


class Item(NamedTuple):
    """One entry of a list, without its bullet. It may stand for several things."""

    text: str
    topic: Topic
    number: int = 1


class Part(NamedTuple):
    """A list of items or of parts, under a heading that goes if all of them do."""

    heading: str
    children: Sequence[Item] | Sequence[Part]
    folds: bool = True


def page(opening: Sequence[str], parts: Sequence[Part], rest: str | None) -> str:
    """Write as much as fits, or all if `rest` is None. Else that says where to find the others."""
    ranked = _ranked([item for part in parts for item in _items(part)])

    def keeping(number: int) -> str:
        kept = set(map(id, ranked[:number]))
        left_out = _left_out(ranked[number:], rest or "")
        blocks = [*opening, left_out, *(_render(part, kept) for part in parts)]
        return "\n\n".join(filter(None, blocks)) + "\n"

    if width(whole := keeping(len(ranked))) < GITHUB_LIMIT or rest is None:
        return whole
    fitting, too_many = 0, len(ranked)
    while too_many - fitting > 1:
        middle = (fitting + too_many) // 2
        if width(keeping(middle)) < GITHUB_LIMIT:
            fitting = middle
        else:
            too_many = middle
    return keeping(fitting)


def _items(part: Part) -> Iterator[Item]:
    for child in part.children:
        yield from [child] if isinstance(child, Item) else _items(child)


def _ranked(items: list[Item]) -> list[Item]:
    """Order items so that, within a tier, no topic takes the room of another."""
    used: Counter[Topic] = Counter()
    keys = {}
    for item in items:
        used[item.topic] += len(item.text)
        keys[id(item)] = item.topic.tier, used[item.topic]
    return sorted(items, key=lambda item: keys[id(item)])


def _left_out(items: list[Item], rest: str) -> str:
    numbers: Counter[Topic] = Counter()
    for item in items:
        numbers[item.topic] += item.number
    what = ", ".join(count(numbers[topic], *topic.nouns) for topic in Topic if numbers[topic])
    return what and f"**Left out to fit GitHub's {GITHUB_LIMIT:,} characters: {what}.** {rest}"


def _render(part: Part, kept: Collection[int]) -> str:
    items = [child for child in part.children if isinstance(child, Item)]
    if items:
        entries = [f"- {item.text}" for item in items if id(item) in kept]
    else:
        inner = (_render(child, kept) for child in part.children if isinstance(child, Part))
        entries = list(filter(None, inner))
    if part.children and not entries:
        return ""
    if missing := len(part.children) - len(entries):
        entries.append(f"{'- ' * bool(items)}… and {missing:,} more")
    body = ("\n" if items else "\n\n").join(entries)
    if part.folds and len(entries) > _LONGEST_OPEN:
        label = f"Show {len(part.children) - missing:,}"
        label += f" of {len(part.children):,}" * bool(missing)
        body = f"<details><summary>{label}</summary>\n\n{body}\n\n</details>"
    return "\n\n".join(filter(None, [part.heading, body]))
