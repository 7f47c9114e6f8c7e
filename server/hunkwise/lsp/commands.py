"""Server commands. Each takes one object; docs/protocol.md lists their fields and results."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types

from hunkwise.changes.model import FileChange
from hunkwise.changes.reading import Entry
from hunkwise.changes.signals import span_of
from hunkwise.ide import navigation, places
from hunkwise.ide.overview import measure, name_of, overview
from hunkwise.ide.places import Location, View
from hunkwise.ide.report import report
from hunkwise.ide.review import Review
from hunkwise.ide.sides import sides
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.features import to_location
from hunkwise.lsp.protocol import Refusal
from hunkwise.lsp.session import Session
from hunkwise.lsp.workspace import path_of
from hunkwise.sources.evidence import Evidence, WheelPair
from hunkwise.sources.files import Progress, SourceError
from hunkwise.sources.finding import Finder
from hunkwise.sources.review_store import State
from hunkwise.text import Span
from hunkwise.wording import plain

T = TypeVar("T")

_MOST_FILES = 5000
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


class Call:
    """One command's arguments, and the snapshot that was current when it came."""

    def __init__(self, session: Session, arguments: object) -> None:
        self.session = session
        self._arguments = arguments if isinstance(arguments, dict) else {}
        self._snapshot = session.documents.get(self.get("uri", str, ""))

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        value = self._arguments.get(name)
        value = default if value is None else value
        if type(value) is not kind:
            raise Refusal(
                f"The command needs {name}, a {kind.__name__}", types.ErrorCodes.InvalidParams
            )
        return value

    def has(self, name: str) -> bool:
        return self._arguments.get(name) is not None

    @property
    def snapshot(self) -> Snapshot:
        if not self._snapshot:
            raise Refusal(
                "The command needs the uri of an open document", types.ErrorCodes.InvalidParams
            )
        return self._snapshot

    @property
    def line(self) -> int:
        line = self.get("position", dict, {"line": 0}).get("line")
        if type(line) is not int or not 0 <= line < 2**31:
            raise Refusal("The position needs a line", types.ErrorCodes.InvalidParams)
        return self.snapshot.mapper.from_client(types.Position(line, 0)).line

    def entry(self, review: Review) -> Entry:
        """The changed file at the position; with `path`, the one of that name nearest to it."""
        change: FileChange | None = review.change_at(self.line)
        if self.has("path"):
            named = [
                entry for entry in review.entries if entry.change.path == self.get("path", str)
            ]
            found = min(
                named,
                key=lambda e: abs(span_of(e.changes, e.change).line - self.line),
                default=None,
            )
        else:
            key = change and (change.path, change.section)
            found = next(
                (e for e in review.entries if (e.change.path, e.change.section) == key), None
            )
        if not found:
            raise Refusal("There is no changed file here")
        return found

    async def go(self, location: types.Location | None) -> types.Location | None:
        if location and self.get("show", bool, False):
            await self.session.client.show(location)
        return location

    async def open(self, view: Callable[[], View | Path]) -> types.Location | None:
        uri = await self.session.run(lambda: self.session.views.uri(view()), slow=True)
        return await self.go(types.Location(uri, _START))

    async def save(self, change: Callable[[Review], State]) -> None:
        def work() -> None:
            context = self.snapshot.context
            context.store.update(lambda state: change(Review(context.analysis, state)))

        await self.session.run(work)
        self.session.renew([self.snapshot])
        await self.session.look_again()  # Other open documents may share this review.

    def finder(self, progress: Progress) -> Finder:
        around = self.session.workspace.surroundings(None, [])
        return around.finder(None)._replace(fetch=progress)

    def wheel(self, name: str, finder: Finder) -> Path:
        """From a URI, a path in the workspace, or `name==version`."""
        argument = self.get(name, str)
        folders = self.session.workspace.folders
        path = path_of(argument) or Path(*folders[:1], Path(argument).expanduser())
        return finder.named(argument if "==" in argument and not path.exists() else str(path))


async def _step(call: Call, direction: int, by_hunk: bool) -> types.Location | None:
    snapshot, steps = call.snapshot, direction * max(1, call.get("count", int, 1))
    line = navigation.step(snapshot.document, call.line, steps, by_hunk=by_hunk)
    found = None if line is None else Location(None, Span.at(line))
    return await call.go(found and to_location(call.session, snapshot, found))


async def _next_unviewed(call: Call) -> types.Location | None:
    entry = await call.session.run(lambda: call.snapshot.context.review.next_unviewed(call.line))
    found = entry and Location(None, Span.at(span_of(entry.changes, entry.change).line))
    return await call.go(found and to_location(call.session, call.snapshot, found))


def _changed_files(call: Call) -> dict[str, object]:
    snapshot, review = call.snapshot, call.snapshot.context.review
    analysis = review.analysis
    glance = overview(analysis)
    files = [
        {
            "path": change.path,
            "label": plain(name_of(change)),
            "detail": measure(change),
            "status": change.status,
            "group": group,
            "collapsed": group.collapsed,
            "shown": change.shown,
            "viewed": review.is_viewed(change),
            "line": snapshot.mapper.position(span_of(changes, change).line, 0).line,
        }
        for group, change, changes in review.entries[:_MOST_FILES]
    ]
    lines = [snapshot.mapper.position(signal.span.line, 0).line for signal in glance.signals]
    signals = [
        {"message": s.text, "line": line} for s, line in zip(glance.signals, lines, strict=True)
    ]
    return {
        "title": glance.title,
        "signals": signals + [{"message": unknown, "line": 0} for unknown in glance.unknowns],
        "files": files,
        "total": len(review.entries),
        "viewed": sum(review.is_viewed(entry.change) for entry in review.entries),
    }


async def _side_by_side(call: Call) -> dict[str, object]:
    def work() -> dict[str, object]:
        _, change, changes = call.entry(call.snapshot.context.review)
        found = sides(call.snapshot.analysis, changes, change)
        if not found:
            raise SourceError(
                f"The diff does not show {change.path}; download the wheels to read it"
            )
        old, new = map(call.session.views.uri, (found.old, found.new))
        title = plain(name_of(change)) + ("" if found.whole else " (hunks only)")
        return {"old": old, "new": new, "title": title, "whole": found.whole}

    result = await call.session.run(work)
    if call.get("show", bool, False) and call.session.client.can("experimental.hunkwise.showDiff"):
        call.session.client.notify("hunkwise/showDiff", result)
    else:
        for side in ("old", "new"):
            await call.go(types.Location(str(result[side]), _START))
    return result


async def _mark_viewed(call: Call) -> dict[str, object]:
    result: dict[str, object] = {}

    def change(review: Review) -> State:
        if call.has("group"):
            files = [e.change for e in review.entries if e.group == call.get("group", str)]
        else:
            files = [call.entry(review).change]
        viewed = call.get("viewed", bool, not all(map(review.is_viewed, files)))
        result.update(path=None if call.has("group") else files[0].path, viewed=viewed)
        return review.with_viewed(files, viewed)

    await call.save(change)
    return result


async def _set_note(call: Call) -> None:
    if call.has("id"):
        await call.save(lambda review: review.without_note(call.get("id", str)))
    else:
        await call.save(lambda review: review.with_note(call.line, call.get("text", str)))


def _notes(call: Call) -> list[dict[str, object]]:
    mapper, review = call.snapshot.mapper, call.snapshot.context.review
    return [
        {
            "id": note.id,
            "text": note.text,
            "path": note.path,
            "lineText": plain(note.line_text),
            "line": None if line is None else mapper.position(line, 0).line,
            "absence": review.absence_of(note) if line is None else None,
        }
        for note, line in review.notes
    ]


async def _export_review(call: Call) -> dict[str, object]:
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


async def _fetch_wheels(call: Call) -> dict[str, object]:
    snapshot, title = call.snapshot, call.snapshot.document.title
    if not title or not title.names_wheels:
        raise Refusal("This diff has no title that names two wheels")
    async with call.session.client.progress("Hunkwise") as progress:

        def work() -> WheelPair | None:
            return (
                snapshot.context.around.finder(snapshot.source.path)
                ._replace(fetch=progress)
                .pair(title)
            )

        wheels = await call.session.run(work, slow=True)
    call.session.renew([snapshot])
    return {"wheels": [str(wheel.location) for wheel in wheels or ()]}


async def _complete_diff(call: Call) -> types.Location | None:
    wheels = await call.session.run(lambda: call.snapshot.analysis.evidence.wheels)
    review = call.snapshot.context.store.document
    if not wheels:
        raise Refusal("The wheels are not at hand; download them first")
    async with call.session.client.progress("Hunkwise") as progress:
        return await call.open(
            lambda: places.complete_diff(wheels, progress)._replace(review=review)
        )


async def _compare_wheels(call: Call) -> types.Location | None:
    async with call.session.client.progress("Hunkwise") as progress:

        def view() -> View:
            finder = call.finder(progress)
            wheels = WheelPair(*(finder.open(call.wheel(side, finder)) for side in ("old", "new")))
            return places.complete_diff(wheels, progress)

        return await call.open(view)


async def _open_record(call: Call) -> types.Location | None:
    async with call.session.client.progress("Hunkwise") as progress:

        def view() -> View | Path:
            finder = call.finder(progress)
            home = finder.home(call.wheel("wheel", finder))
            home.files.read(f"{home.dist_info}/RECORD")  # Fails now, and not in an empty tab.
            return places.file_in(home.files, f"{home.dist_info}/RECORD", Evidence(home=home))

        return await call.open(view)


def _in_worker(work: Callable[[Call], object]) -> Callable[[Call], Awaitable[object]]:
    return lambda call: call.session.run(partial(work, call))


COMMANDS: dict[str, Callable[[Call], Awaitable[Any]]] = {
    "hunkwise.nextHunk": partial(_step, direction=1, by_hunk=True),
    "hunkwise.previousHunk": partial(_step, direction=-1, by_hunk=True),
    "hunkwise.nextFile": partial(_step, direction=1, by_hunk=False),
    "hunkwise.previousFile": partial(_step, direction=-1, by_hunk=False),
    "hunkwise.nextUnviewed": _next_unviewed,
    "hunkwise.changedFiles": _in_worker(_changed_files),
    "hunkwise.sideBySide": _side_by_side,
    "hunkwise.markViewed": _mark_viewed,
    "hunkwise.setNote": _set_note,
    "hunkwise.notes": _in_worker(_notes),
    "hunkwise.exportReview": _export_review,
    "hunkwise.fetchWheels": _fetch_wheels,
    "hunkwise.completeDiff": _complete_diff,
    "hunkwise.compareWheels": _compare_wheels,
    "hunkwise.openRecord": _open_record,
}


def execute(session: Session, params: types.ExecuteCommandParams) -> Awaitable[Any]:
    if params.command not in COMMANDS:
        raise Refusal(f"Unknown command {params.command!r}", types.ErrorCodes.InvalidParams)
    return COMMANDS[params.command](Call(session, next(iter(params.arguments or ()), None)))
