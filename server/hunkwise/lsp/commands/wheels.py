"""Commands that download, compare and open wheels."""

from __future__ import annotations

from lsprotocol import types

from hunkwise.changes.diff.writer import upgrade_of
from hunkwise.ide import locations
from hunkwise.ide.locations import View
from hunkwise.ide.package_places import package_diff
from hunkwise.lsp.commands import packages
from hunkwise.lsp.commands.call import Call
from hunkwise.lsp.protocol import Refusal
from hunkwise.sources.evidence import FilePair, Unavailable, kind_sought
from hunkwise.sources.files import SourceError
from hunkwise.sources.resolve import resolve_wheels
from hunkwise.syntax.upgrades import Upgrade


async def fetch_wheels(call: Call) -> dict[str, object]:
    snapshot = call.snapshot
    if await call.session.run(lambda: snapshot.analysis.locks):
        return await _fetch_packages(call)
    upgrades = list(dict.fromkeys(filter(None, snapshot.document.upgrades)))
    if not upgrades:
        raise Refusal("This diff names no two releases, by a title or by .dist-info paths")
    async with call.progress() as progress:

        def download(upgrade: Upgrade) -> FilePair:
            context = snapshot.context.check_context._replace(fetch=progress)
            wheels = resolve_wheels(snapshot.document, upgrade, None, context)
            if isinstance(wheels, Unavailable):
                raise SourceError(wheels.message)
            call.session.workspace.fetched[upgrade] = wheels.old.location, wheels.new.location
            return wheels

        try:
            pairs = await call.session.run(lambda: list(map(download, upgrades)), slow=True)
        finally:
            call.session.renew(call.session.documents.values())
    return {"wheels": [str(wheel.location) for pair in pairs for wheel in pair]}


async def _fetch_packages(call: Call) -> dict[str, object]:
    async with call.progress() as progress:
        try:
            result = await call.session.run(lambda: packages.download(call, progress), slow=True)
        finally:
            call.session.renew(call.session.documents.values())
    if call.get("show", bool, False):
        kind = types.MessageType.Warning if result["failures"] else types.MessageType.Info
        call.session.client.tell(str(result["message"]), kind)
    return result


async def complete_diff(call: Call) -> types.Location | None:
    if locks := await call.session.run(lambda: call.snapshot.analysis.locks):
        if not (package := await call.session.run(lambda: locks.at(call.line))):
            raise Refusal("There is no package here; each has a complete diff of its own")
        async with call.progress() as progress:
            return await call.open(lambda: package_diff(package, call.line, progress))

    def at_position() -> FilePair:
        analysis = call.snapshot.analysis
        changeset = analysis.document.locate(call.line).changeset
        changes = changeset and analysis.changes_in(changeset)
        if pair := (changes and changes.wheels) or next(iter(analysis.file_pairs), None):
            return pair
        kind = kind_sought(analysis.document, changes.upgrade if changes else None)
        raise Refusal(f"The {kind}s are not available; download them first")

    wheels = await call.session.run(at_position)
    async with call.progress() as progress:
        return await call.open(lambda: locations.complete_diff(wheels, progress))


async def compare_wheels(call: Call) -> types.Location | None:
    ordered = call.get("ordered", bool, False)
    async with call.progress() as progress:

        def view() -> View:
            wheels = call.finder(progress).pair(call.release("old"), call.release("new"))
            if ordered and upgrade_of(wheels).is_downgrade:
                wheels = FilePair(wheels.new, wheels.old)
            return locations.complete_diff(wheels, progress)

        return await call.open(view)


async def open_record(call: Call) -> types.Location | None:
    async with call.progress() as progress:

        def view() -> View:
            finder = call.finder(progress)
            distribution = finder.distribution(finder.named(call.release("wheel")))
            files, record = distribution.files, f"{distribution.dist_info}/RECORD"
            files.read(record)  # Fails now, and not in an empty tab.
            found = locations.member_view(files, record)
            wheel = files.location.absolute()
            return found._replace(origin=f"{found.origin} checked", wheels=(wheel,))

        return await call.open(view)
