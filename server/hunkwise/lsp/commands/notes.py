"""Commands for notes, in a diff or on one side of a file."""

from __future__ import annotations

from hunkwise.ide.review.review import Review, Update
from hunkwise.lsp.commands.call import Call
from hunkwise.wording import escape_unprintable


async def set_note(call: Call) -> None:
    def update(review: Review) -> Update:
        if call.has("id"):
            return review.rewording(call.get("id", str), call.get("text", str, ""))
        side = call.side_review(review) if call.side else None
        mapper = call.mapper_of(side.text) if side else call.snapshot.mapper
        ends = call.line_in(mapper), call.line_in(mapper, "end" if call.has("end") else "position")
        return (side or review).noting(min(ends), max(ends), call.get("text", str))

    await call.save(call.diff if call.side else call.snapshot, update)


def notes(call: Call) -> list[dict[str, object]]:
    side = call.side_review() if call.side else None
    mapper = call.mapper_of(side.text) if side else call.snapshot.mapper

    def shown(line: int | None) -> int | None:
        return None if line is None else mapper.position(line, 0).line

    return [
        {
            "id": placed.note.id,
            "text": placed.note.text,
            "path": placed.path,
            "lineText": escape_unprintable(placed.note.line_text),
            "line": shown(placed.first),
            "endLine": shown(placed.last),
            "homeLine": shown(placed.home),
            "absence": placed.absence,
        }
        for placed in (side.notes if side else call.snapshot.context.visible_notes)
    ]
