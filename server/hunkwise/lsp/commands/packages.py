"""Commands for the packages of a lock diff: downloading, opening and approving them."""

from __future__ import annotations

from typing import NamedTuple

from lsprotocol import types

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.locks import wording
from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.packages import Locks
from hunkwise.changes.locks.sign_off import SignOff, named, sign_off
from hunkwise.ide import package_places, packages
from hunkwise.lsp.commands.call import SAVING, Call
from hunkwise.lsp.documents import Snapshot
from hunkwise.lsp.features import to_location
from hunkwise.lsp.protocol import Refusal
from hunkwise.sources.files import Progress
from hunkwise.syntax.model import Side
from hunkwise.wording import count, quoted


class _Place(NamedTuple):
    """The lock diff that a command is about, and the package that it was given in."""

    diff: Snapshot
    locks: Locks
    package: Package | None


def _place(call: Call) -> _Place:
    """Look in the diff, and else for the open lock diff of which this is a package's diff."""
    diff = call.diff
    if locks := diff.analysis.locks:
        if call.pane:
            return _Place(diff, locks, locks.at(call.entry_as_seen().line))
        return _Place(diff, locks, locks.at(call.line) if call.has("position") else None)
    if found := _locking(call):
        return found
    if diff.analysis.evidence.made_from:
        raise Refusal("No open diff of a lock file has this release, with this hash")
    raise Refusal("This diff changes no lock file")


def _locking(call: Call) -> _Place | None:
    made_from = call.diff.analysis.evidence.made_from
    for other in list(call.session.documents.values()) if made_from else ():
        if made_from and (locks := other.analysis.locks):
            for package in locks.packages:
                if made_from.new.location in (one.pair.new.absolute() for one in package.insides):
                    return _Place(other, locks, package)
    return None


def in_bump(call: Call) -> Call | None:
    """Give a command in a package's complete diff again, at the top of the lock's diff."""
    found = _locking(call)
    arguments = {"uri": found and found.diff.source.uri, "show": call.get("show", bool, False)}
    return found and Call(call.session, arguments)


def described(diff: Snapshot, package: Package) -> dict[str, object]:
    change, found = package.change, package.standing
    return {
        "name": change.name,
        "status": change.movement,
        "old": change.versions(Side.OLD),
        "new": change.versions(Side.NEW),
        "lock": change.lock,
        "line": diff.mapper.position(package.line, 0).line,
        "label": f"{wording.name_of(change)} {packages.movement(change)}",
        "detail": packages.detail(package),
        "verdict": packages.verdict(package),
        "approved": found and not found.lacks,
        "approvable": package.is_approvable,
    }


def listed(call: Call) -> dict[str, object]:
    diff, locks, package = _place(call)
    return {
        "uri": diff.source.uri,
        "current": package and package.change.name,
        "currentLine": package and diff.mapper.position(package.line, 0).line,
        "packages": [described(diff, each) for each in locks.ranked],
    }


def download(call: Call, progress: Progress) -> dict[str, object]:
    """Get and read every package, and say what came of it."""
    snapshot = call.diff
    if call.get("all", bool, False):
        call.session.workspace.all_wheels.add(snapshot.source.uri)
    locks = snapshot.renewed().context.downloading(progress).locks
    assert locks
    locks.read(progress)
    failures = [f"{wording.label(p.change)}: {p.failure}" for p in locks.packages if p.failure]
    others = f" (and {count(len(failures) - 1, 'more failure')})" * (len(failures) > 1)
    message = ". ".join([f"Packages: {packages.reading(locks.packages)}", *failures[:1]]) + others
    return {
        "wheels": [str(path) for package in locks.packages for path in package.artifacts.read],
        "failures": failures,
        "message": message,
    }


async def open_signal(call: Call) -> types.Location | None:
    def find() -> types.Location:
        diff, _, package = _place(call)
        signals = [each.signal for each in packages.package_headlines(package)] if package else []
        first = next((at for at, s in enumerate(signals) if package and package.inside_with(s)), 0)
        if not package or not 0 <= (index := call.get("index", int, first)) < len(signals):
            raise Refusal("There is no signal of a package here")
        return to_location(call.session, diff, package_places.signal_place(package, signals[index]))

    return await call.go(await call.session.run(find, slow=True))


def _picked(analysis: Analysis, pick: object) -> list[Package]:
    """Find the packages of a name, or just the one that was listed, if it has not changed."""
    if not isinstance(pick, dict):
        return named(analysis, [str(pick)])
    name, listed = str(pick.get("name")), (pick.get("lock"), pick.get("new"))
    alike = named(analysis, [name])
    if not (same := [p for p in alike if (p.change.lock, p.change.versions(Side.NEW)) == listed]):
        raise Refusal(f"The diff no longer has {quoted(name)} as it was listed; choose again")
    return same


async def approve(call: Call) -> dict[str, object]:
    def work() -> SignOff:
        diff, _, here = _place(call)
        analysis = diff.renewed().analysis  # So that no file has changed since it was read.
        if picks := call.get("packages", list, []):
            found = (package for pick in picks for package in _picked(analysis, pick))
            chosen = list({id(package): package for package in found}.values())
        elif call.get("all", bool, False):
            chosen = named(analysis, ())
        elif own := here and analysis.locks and analysis.locks.at(here.line):
            chosen = [own]  # Another lock file may have the same name at another version.
        else:
            raise Refusal("There is no package here; name those to approve")
        reviewer, note = (call.get(name, str, "") for name in ("reviewer", "note"))
        return sign_off(analysis, chosen, reviewer, note)

    async with SAVING:
        file, reviewer, approved = await call.session.run(work, slow=True)
    call.session.renew(call.session.documents.values())
    labels = list(dict.fromkeys(wording.label(package.change) for package in approved))
    what = count(len(labels), "package") if labels[1:] else labels[0]
    if call.get("show", bool, False):
        call.session.client.tell(f"Approved {what} in {file.name}")
    return {"file": file.as_uri(), "reviewer": reviewer, "approved": labels}
