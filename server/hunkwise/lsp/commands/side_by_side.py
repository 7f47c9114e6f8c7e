"""The command that opens both versions of a changed file."""

from __future__ import annotations

from typing import NamedTuple

from lsprotocol import types

from hunkwise.changes.review_order import Entry
from hunkwise.ide.overview import name_of
from hunkwise.ide.review.flow import pane_of
from hunkwise.ide.review.side_notes import SideReview
from hunkwise.ide.side_by_side import sides
from hunkwise.lsp.commands.call import START, Call
from hunkwise.syntax.model import Side
from hunkwise.text import Span
from hunkwise.wording import escape_unprintable


class Shown(NamedTuple):
    result: dict[str, object]
    location: types.Location
    """The first change, on the new side."""


async def side_by_side(call: Call) -> dict[str, object]:
    return (await show(call, await call.session.run(call.entry))).result


async def show(call: Call, entry: Entry) -> Shown:
    def work() -> Shown:
        _, change, changes = entry
        found = sides(call.review.analysis, changes, change)
        pane = pane_of(changes, change)._replace(diff=call.diff.source.uri)
        old, new = (
            call.session.views.uri(found.side(side)._replace(pane=pane._replace(side=side)))
            for side in Side
        )
        title = escape_unprintable(name_of(entry.as_read)) + (
            "" if found.whole else " (hunks only)"
        )
        side = SideReview(call.review, entry, found, Side.NEW)
        start = call.mapper_of(side.text).range(Span.at(next(iter(side.stops), 0)))
        result = {"old": old, "new": new, "title": title, "whole": found.whole}
        return Shown(result | {"line": start.start.line}, types.Location(new, start))

    shown = await call.session.run(work)
    if call.get("show", bool, False) and call.session.client.can("experimental.hunkwise.showDiff"):
        call.session.client.notify("hunkwise/showDiff", shown.result)
    else:
        await call.go(types.Location(str(shown.result["old"]), START))
        await call.go(shown.location)
    return shown
