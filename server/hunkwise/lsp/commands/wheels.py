"""Commands that download, compare and open wheels."""

from __future__ import annotations

from pathlib import Path

from lsprotocol import types

from hunkwise.ide import locations
from hunkwise.ide.locations import View
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal
from hunkwise.sources.evidence import Evidence, FilePair


async def fetch_wheels(call: Call) -> dict[str, object]:
    snapshot, title = call.snapshot, call.snapshot.document.title
    if not title or not title.names_wheels:
        raise Refusal("This diff has no title that names two wheels")
    async with call.session.client.progress("Hunkwise") as progress:

        def work() -> FilePair | None:
            return (
                snapshot.context.check_context.finder(snapshot.source.path)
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
            lambda: locations.complete_diff(wheels, progress)._replace(review=review)
        )


async def compare_wheels(call: Call) -> types.Location | None:
    async with call.session.client.progress("Hunkwise") as progress:

        def view() -> View:
            finder = call.finder(progress)
            wheels = FilePair(*(finder.open(call.wheel(side, finder)) for side in ("old", "new")))
            return locations.complete_diff(wheels, progress)

        return await call.open(view)


async def open_record(call: Call) -> types.Location | None:
    async with call.session.client.progress("Hunkwise") as progress:

        def view() -> View | Path:
            finder = call.finder(progress)
            distribution = finder.distribution(call.wheel("wheel", finder))
            distribution.files.read(
                f"{distribution.dist_info}/RECORD"
            )  # Fails now, and not in an empty tab.
            return locations.file_in(
                distribution.files,
                f"{distribution.dist_info}/RECORD",
                Evidence(distribution=distribution),
            )

        return await call.open(view)
