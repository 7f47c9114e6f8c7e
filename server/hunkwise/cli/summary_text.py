"""The text form of `hunkwise summary`, which fits one screen."""

from __future__ import annotations

import math
import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.review_order import Entry, Group
from hunkwise.cli.terminal import Painter, inert
from hunkwise.ide.overview import Listing, Overview, collapsed_line, measure, name_of
from hunkwise.wording import clip, count, escape_unprintable

_SCREEN = (80, 36)
_BAR_WIDTH = 10
_FEWEST_FILES = 3
_COLOURS = {Group.NEW: "green", Group.REMOVED: "red"}


class Page(NamedTuple):
    width: int
    paint: Painter
    everything: bool

    @classmethod
    def of_screen(cls, everything: bool) -> Page:
        return cls(max(60, min(_screen()[0], 110)), Painter(sys.stdout), everything)

    def wrapped(self, text: str, first: str = "") -> list[str]:
        # Wrapping may bring any word to the start of a line.
        safe = inert(text).replace("::", ": :")
        return textwrap.wrap(
            safe, self.width, initial_indent=first, subsequent_indent="    ", break_on_hyphens=False
        )

    def listed(self, listing: Listing) -> dict[Group, list[Entry]]:
        groups = listing.with_moves_once
        return {g: e for g, e in groups.items() if self.everything or not g.collapsed}

    def collapsed(self, listing: Listing) -> list[str]:
        groups = {} if self.everything else listing.with_moves_once
        return [collapsed_line(g, e) for g, e in groups.items() if g.collapsed]


def _screen() -> tuple[int, int]:
    columns, lines = shutil.get_terminal_size(_SCREEN) if sys.stdout.isatty() else _SCREEN
    return columns, lines


def text_lines(glance: Overview, page: Page) -> list[str]:
    everything, height = page.everything, _screen()[1]
    head, listings = _head(glance, page), glance.listings
    room = math.inf if everything else height - len(head) - 2
    if any(listing.label for listing in listings):
        return [*head, *_by_commit(listings, page, room)]
    return [*head, *(line for listing in listings for line in _by_group(listing, page, room))]


def _head(glance: Overview, page: Page) -> list[str]:
    width, paint, wrapped = page.width, page.paint, page.wrapped
    head = [paint(glance.title, "bold")] if glance.title else []
    head += [*wrapped(glance.totals), *wrapped(glance.verdicts)]
    for origin in glance.origins:
        kind, location, sha256, _ = origin
        name = inert(escape_unprintable(str(location)))
        name = name if len(name) <= width - 8 else "…" + name[9 - width :]
        head.append(paint(f"  {kind} {name}", "dim"))
        head += [paint(f"    sha256 {sha256}", "dim")] if sha256 else []
        head += [paint(f"    {origin.reach}", "dim")] if origin.reach else []
    if glance.signals or glance.unknowns:
        head += ["", paint("Signals", "bold", "yellow")]
        head += [line for signal in glance.signals for line in wrapped(signal.text, "  • ")]
        head += [line for unknown in glance.unknowns for line in wrapped(unknown, "  ? ")]
    return head


def _by_group(listing: Listing, page: Page, room: float) -> list[str]:
    listed, paint = page.listed(listing), page.paint
    tail = [paint(line, "dim") for text in page.collapsed(listing) for line in page.wrapped(text)]
    room -= len(tail) + 2 * len(listed)
    shares = _shares([len(entries) for entries in listed.values()], room)
    largest = max((entry.weight for entries in listed.values() for entry in entries), default=0)
    body = []
    for (group, entries), share in zip(listed.items(), shares, strict=True):
        more = f", the first {share}; --all lists the rest" if share < len(entries) else ""
        body += [
            "",
            paint(str(group), "bold") + paint(f" ({count(len(entries), 'file')}{more})", "dim"),
        ]
        body += _file_lines(entries[:share], largest, page)
    return [*body, *([""] if tail else []), *tail]


def _by_commit(listings: list[Listing], page: Page, room: float) -> Iterator[str]:
    """List the first commits, as many as fit with a few files each."""
    fitting: list[tuple[Listing, list[Entry], list[str]]] = []
    paint, fewest = page.paint, 0
    for listing in listings:
        entries = [entry for group in page.listed(listing).values() for entry in group]
        notes = page.wrapped(
            "; ".join(filter(None, [listing.state, *page.collapsed(listing)])), "  "
        )
        frame = 2 + len(notes)
        fewest += min(len(entries), _FEWEST_FILES)
        if fitting and frame + fewest > room:
            break
        room -= frame
        fitting.append((listing, entries, notes))
    shares = _shares([len(entries) for _, entries, _ in fitting], room)
    largest = max((entry.weight for _, entries, _ in fitting for entry in entries), default=0)
    for (listing, entries, notes), share in zip(fitting, shares, strict=True):
        more = f", {share} listed; --all lists the rest" if share < len(entries) else ""
        size = f" ({count(listing.size, 'file')}{more})"
        label = inert(listing.label or "Outside any commit").replace("::", ": :")
        yield ""
        yield paint(
            label if page.everything else clip(label, page.width - len(size)), "bold"
        ) + paint(size, "dim")
        yield from (paint(line, "dim") for line in notes)
        yield from _file_lines(entries[:share], largest, page)
    if rest := listings[len(fitting) :]:
        files = count(sum(listing.size for listing in rest), "file")
        yield ""
        yield paint(
            f"… and {count(len(rest), 'more commit')} with {files}; --all lists them", "dim"
        )


def _shares(sizes: list[int], room: float) -> list[int]:
    """How many files of each group fit, with the room shared evenly."""
    most = _FEWEST_FILES
    while most < max(sizes, default=0) and sum(min(size, most + 1) for size in sizes) <= room:
        most = most + 1 if room < math.inf else max(sizes)
    return [min(size, most) for size in sizes]


def _file_lines(entries: list[Entry], largest: float, page: Page) -> Iterator[str]:
    width, paint, everything = page
    for entry in entries:
        # By square root, so that one huge file does not flatten the rest.
        length = math.ceil(_BAR_WIDTH * math.sqrt(entry.weight / largest)) if largest else 0
        bar = paint("█" * length, _COLOURS.get(entry.group, "blue")) + " " * (_BAR_WIDTH - length)
        change = entry.as_read
        name, size = inert(escape_unprintable(name_of(change))), measure(change)
        room = width - _BAR_WIDTH - len(size) - 5
        name = name if everything or len(name) <= room else "…" + name[len(name) - room + 1 :]
        yield f"  {bar if length else '·'.ljust(_BAR_WIDTH)} {name.ljust(room)}  {size}".rstrip()
