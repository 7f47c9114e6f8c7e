"""Commands that list the changed files, and mark them viewed."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.changeset import Changes
from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.wording import totals
from hunkwise.changes.reading import as_read
from hunkwise.changes.review_order import Entry, Group
from hunkwise.ide.overview import commit_label, commit_state, measure, name_of, overview, short_id
from hunkwise.ide.packages import package_headlines, without_packages
from hunkwise.ide.review.flow import is_readable
from hunkwise.ide.review.review import Review, Update, listed_line
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.commands.packages import described
from hunkwise.wording import escape_unprintable

_MOST_FILES = 5000


def changed_files(call: Call) -> dict[str, object]:
    snapshot, review = call.diff, call.review
    analysis = review.analysis
    glance, locks = overview(analysis), analysis.locks
    glance = without_packages(glance, locks) if locks else glance
    listed, headings = review.entries[:_MOST_FILES], _headings(review)

    commits = [
        {
            "line": _commit_line(call, changes),
            "id": short_id(commit),
            "subject": escape_unprintable(commit.subject),
            "label": commit_label(commit),
            "detail": commit_state(analysis, changes),
            "verdict": analysis.account.tally_in(changes).verdict,
        }
        for changes in dict.fromkeys(entry.changes for entry in listed)
        if (commit := changes.commit)
    ]
    files = [
        {
            "commitLine": _commit_line(call, changes),
            "packageLine": _package_line(call, changes),
            "path": change.path,
            "label": escape_unprintable(name_of(read)),
            "detail": measure(read),
            "status": change.status,
            "group": group,
            "heading": headings[id(change)],
            "collapsed": group.collapsed,
            "shown": change.shown,
            "viewed": review.is_viewed(changes, change),
            "verdict": analysis.account.of_change(changes, change).verdict,
            "readable": is_readable(Entry(group, change, changes)),
            "line": snapshot.mapper.position(listed_line(changes, change), 0).line,
        }
        for group, change, changes in listed
        for read in [as_read(changes, change)]
    ]
    lines = [snapshot.mapper.position(signal.span.line, 0).line for signal in glance.signals]
    signals = [
        {"message": s.text, "line": line} for s, line in zip(glance.signals, lines, strict=True)
    ]
    signals += (
        [each for package in locks.ranked for each in _signals_of(call, package)] if locks else []
    )
    return {
        "uri": snapshot.source.uri,
        "current": call.pane and call.pane.path,
        "title": glance.title or (totals(locks.changes) if locks and locks.changes else ""),
        "verdicts": glance.verdicts,
        "signals": signals + [{"message": unknown, "line": 0} for unknown in glance.unknowns],
        "commits": commits,
        "packages": [described(snapshot, each) for each in locks.ranked] if locks else [],
        "files": files,
        "total": len(review.entries),
        "viewed": sum(map(review.has_viewed, review.entries)),
    }


def _signals_of(call: Call, package: Package) -> Iterator[dict[str, object]]:
    line = call.diff.mapper.position(package.line, 0).line
    for index, signal in enumerate(package_headlines(package)):
        yield {"message": signal.text, "line": line, "packageLine": line, "index": index}
    for unknown in package.unknowns:
        yield {"message": unknown, "line": line, "packageLine": line}


def _package_line(call: Call, changes: Changes) -> int | None:
    package = changes.package
    return call.diff.mapper.position(package.span.line, 0).line if package else None


def _headings(review: Review) -> dict[int, Group]:
    """By the `id` of each change."""
    groups = (item for part in review.analysis.review_parts for item in part.groups.items())
    return {id(entry.change): heading for heading, entries in groups for entry in entries}


def _commit_line(call: Call, changes: Changes) -> int | None:
    """Find the line that stands for a commit. Ids may be absent, or occur twice."""
    return call.diff.mapper.position(changes.commit.start, 0).line if changes.commit else None


async def mark_viewed(call: Call) -> dict[str, object]:
    result: dict[str, object] = {}
    is_many = any(map(call.has, ("group", "heading", "commitLine", "packageLine")))

    def is_named(entry: Entry) -> bool:
        line, package = _commit_line(call, entry.changes), _package_line(call, entry.changes)
        if package != (call.get("packageLine", int) if call.has("packageLine") else None):
            return False
        return call.get("group", str, entry.group.value) == entry.group and (
            not call.has("commitLine") or call.get("commitLine", int) == line
        )

    def update(review: Review) -> Update:
        entries = (
            list(filter(is_named, review.entries)) if is_many else [call.entry_as_seen(review)]
        )
        if call.has("heading"):
            headings, wanted = _headings(review), call.get("heading", str)
            entries = [entry for entry in entries if headings[id(entry.change)] == wanted]
        viewed = call.get("viewed", bool, not all(map(review.has_viewed, entries)))
        result.update(path=None if is_many else entries[0].change.path, viewed=viewed)
        return review.marking(entries, viewed)

    await call.save(call.diff, update)
    return result
