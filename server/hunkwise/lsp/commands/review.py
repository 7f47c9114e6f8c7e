"""Commands for reading a diff file by file, and for marks and notes."""

from __future__ import annotations

from lsprotocol import types

from hunkwise.changes.changeset import Changes
from hunkwise.changes.review_order import Entry
from hunkwise.ide.locations import View
from hunkwise.ide.overview import commit_label, commit_state, measure, name_of, overview, short_id
from hunkwise.ide.report import report
from hunkwise.ide.review import Review
from hunkwise.ide.side_by_side import sides
from hunkwise.lsp.commands.call import START, Call
from hunkwise.sources.files import SourceError
from hunkwise.sources.review_store import State
from hunkwise.wording import escape_unprintable

_MOST_FILES = 5000


def changed_files(call: Call) -> dict[str, object]:
    snapshot, review = call.snapshot, call.snapshot.context.review
    analysis = review.analysis
    glance = overview(analysis)
    listed = review.entries[:_MOST_FILES]

    commits = [
        {
            "line": _commit_line(call, changes),
            "id": short_id(commit),
            "subject": escape_unprintable(commit.subject),
            "label": commit_label(commit),
            "detail": commit_state(analysis, changes),
        }
        for changes in dict.fromkeys(entry.changes for entry in listed)
        if (commit := changes.commit)
    ]
    files = [
        {
            "commitLine": _commit_line(call, changes),
            "path": change.path,
            "label": escape_unprintable(name_of(change)),
            "detail": measure(change),
            "status": change.status,
            "group": group,
            "collapsed": group.collapsed,
            "shown": change.shown,
            "viewed": review.is_viewed(change),
            "line": snapshot.mapper.position(changes.span_of(change).line, 0).line,
        }
        for group, change, changes in listed
    ]
    lines = [snapshot.mapper.position(signal.span.line, 0).line for signal in glance.signals]
    signals = [
        {"message": s.text, "line": line} for s, line in zip(glance.signals, lines, strict=True)
    ]
    return {
        "title": glance.title,
        "signals": signals + [{"message": unknown, "line": 0} for unknown in glance.unknowns],
        "commits": commits,
        "files": files,
        "total": len(review.entries),
        "viewed": sum(review.is_viewed(entry.change) for entry in review.entries),
    }


def _commit_line(call: Call, changes: Changes) -> int | None:
    """Find the line that stands for a commit. Ids may be absent, or occur twice."""
    return call.snapshot.mapper.position(changes.commit.start, 0).line if changes.commit else None


async def side_by_side(call: Call) -> dict[str, object]:
    def work() -> dict[str, object]:
        _, change, changes = call.entry(call.snapshot.context.review)
        found = sides(call.snapshot.analysis, changes, change, call.session.unsaved)
        if not found:
            raise SourceError(
                f"The diff does not show {change.path}; download the wheels to read it"
            )
        old, new = map(call.session.views.uri, (found.old, found.new))
        title = escape_unprintable(name_of(change)) + ("" if found.whole else " (hunks only)")
        return {"old": old, "new": new, "title": title, "whole": found.whole}

    result = await call.session.run(work)
    if call.get("show", bool, False) and call.session.client.can("experimental.hunkwise.showDiff"):
        call.session.client.notify("hunkwise/showDiff", result)
    else:
        for side in ("old", "new"):
            await call.go(types.Location(str(result[side]), START))
    return result


async def mark_viewed(call: Call) -> dict[str, object]:
    result: dict[str, object] = {}
    is_many = call.has("group") or call.has("commitLine")

    def is_named(entry: Entry) -> bool:
        line = _commit_line(call, entry.changes)
        return call.get("group", str, entry.group.value) == entry.group and (
            not call.has("commitLine") or call.get("commitLine", int) == line
        )

    def change(review: Review) -> State:
        entries = filter(is_named, review.entries) if is_many else [call.entry(review)]
        files = [entry.change for entry in entries]
        viewed = call.get("viewed", bool, not all(map(review.is_viewed, files)))
        result.update(path=None if is_many else files[0].path, viewed=viewed)
        return review.with_viewed(files, viewed)

    await call.save(change)
    return result


async def set_note(call: Call) -> None:
    if call.has("id"):
        await call.save(lambda review: review.without_note(call.get("id", str)))
    else:
        await call.save(lambda review: review.with_note(call.line, call.get("text", str)))


def notes(call: Call) -> list[dict[str, object]]:
    mapper, review = call.snapshot.mapper, call.snapshot.context.review
    return [
        {
            "id": note.id,
            "text": note.text,
            "path": note.path,
            "lineText": escape_unprintable(note.line_text),
            "line": None if line is None else mapper.position(line, 0).line,
            "absence": review.absence_of(note) if line is None else None,
        }
        for note, line in review.notes
    ]


async def export_review(call: Call) -> dict[str, object]:
    def work() -> str:
        own = call.snapshot.renewed()  # One that no edit can make stale.
        state = own.context.store.load()
        return report(Review(own.analysis, state), own.source.name, own.findings())

    text = await call.session.run(work, slow=True)
    location = (
        await call.open(lambda: View("review.md", text, lambda: text))
        if call.get("show", bool, False)
        else None
    )
    return {"markdown": text, "uri": location and location.uri}
