"""Commands that move through a review: in its diff, in a one-file diff and side by side."""

from __future__ import annotations

from lsprotocol import types

from hunkwise.changes.review_order import Entry
from hunkwise.ide import motions
from hunkwise.ide.locations import Location, what_is_needed
from hunkwise.ide.review import flow
from hunkwise.lsp.commands import packages, side_by_side
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.features import to_location
from hunkwise.text import Span


async def step(call: Call, direction: int, by_hunk: bool) -> types.Location | None:
    """Outside the diff, the files come in reading order, and a file's last hunk leads on."""
    steps = direction * max(1, call.get("count", int, 1))
    if not call.side:
        line = motions.step(
            motions.stops(call.snapshot.document, by_hunk=by_hunk), call.line, steps
        )
        if line is not None and (by_hunk or not call.pane):
            return await call.go(
                to_location(call.session, call.snapshot, Location(None, Span.at(line)))
            )
    elif by_hunk and (found := await call.session.run(lambda: _step_in_side(call, steps))):
        return await call.go(found)
    if not call.pane:
        return None

    def neighbour() -> Entry | None:
        return flow.neighbour(call.review, call.entry(), direction if by_hunk else steps)

    return await _open(call, await call.session.run(neighbour))


def _step_in_side(call: Call, steps: int) -> types.Location | None:
    side = call.side_review()
    mapper = call.mapper_of(side.text)
    line = motions.step(side.stops, call.line_in(mapper), steps)
    return None if line is None else types.Location(call.uri, mapper.range(Span.at(line)))


async def next_unviewed(call: Call) -> types.Location | None:
    sent_to_top = call.session.sent_to_top

    def find() -> Entry | None:
        # A diff opens at its top, which says nothing of where the reader has got to.
        is_fresh = not call.pane and call.line == 0 and call.uri not in sent_to_top
        entry = call.entry() if call.pane else None if is_fresh else call.review.entry_at(call.line)
        return flow.next_unviewed(call.review, entry)

    found = await _open(call, await call.session.run(find))
    sent_to_top.discard(call.uri)
    if not found and (bump := await call.session.run(lambda: packages.in_bump(call))):
        return await next_unviewed(bump)
    if found and not found.range.start.line:
        sent_to_top.add(found.uri)
    return found


async def open_file(call: Call) -> types.Location | None:
    return await _open(call, await call.session.run(call.entry), in_kind=False)


async def _open(call: Call, entry: Entry | None, *, in_kind: bool = True) -> types.Location | None:
    """Open a file to read. With `in_kind`, one who reads side by side goes on doing so."""
    if not entry:
        return None
    is_readable = await call.session.run(lambda: flow.is_readable(entry))
    if call.side and in_kind and is_readable:
        return (await side_by_side.show(call, entry)).location
    if not is_readable and call.get("show", bool, False):
        call.session.client.tell(what_is_needed(entry.change))
    return await call.go(
        await call.session.run(
            lambda: to_location(call.session, call.diff, flow.place_to_read(entry))
        )
    )
