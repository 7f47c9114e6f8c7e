"""Commands that download, compare and open wheels."""

from __future__ import annotations

from pathlib import Path

from lsprotocol import types

from hunkwise.ide import places
from hunkwise.ide.places import View
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal
from hunkwise.sources.evidence import Evidence, WheelPair


async def fetch_wheels(call: Call) -> dict[str, object]:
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


async def complete_diff(call: Call) -> types.Location | None:
    wheels = await call.session.run(lambda: call.snapshot.analysis.evidence.wheels)
    review = call.snapshot.context.store.document
    if not wheels:
        raise Refusal("The wheels are not at hand; download them first")
    async with call.session.client.progress("Hunkwise") as progress:
        return await call.open(
            lambda: places.complete_diff(wheels, progress)._replace(review=review)
        )


async def compare_wheels(call: Call) -> types.Location | None:
    async with call.session.client.progress("Hunkwise") as progress:

        def view() -> View:
            finder = call.finder(progress)
            wheels = WheelPair(*(finder.open(call.wheel(side, finder)) for side in ("old", "new")))
            return places.complete_diff(wheels, progress)

        return await call.open(view)


async def open_record(call: Call) -> types.Location | None:
    async with call.session.client.progress("Hunkwise") as progress:

        def view() -> View | Path:
            finder = call.finder(progress)
            home = finder.home(call.wheel("wheel", finder))
            home.files.read(f"{home.dist_info}/RECORD")  # Fails now, and not in an empty tab.
            return places.file_in(home.files, f"{home.dist_info}/RECORD", Evidence(home=home))

        return await call.open(view)
