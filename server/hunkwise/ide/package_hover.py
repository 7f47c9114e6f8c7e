"""The hover on a package in a lock diff, and on the lock file's header."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.locks import wording
from hunkwise.changes.locks.model import LockDiff
from hunkwise.changes.locks.package import Package
from hunkwise.changes.model import Verdict
from hunkwise.ide import packages
from hunkwise.ide.hover_wording import MARKS, listed
from hunkwise.syntax.locks.model import LockedArtifact
from hunkwise.syntax.model import Side
from hunkwise.wording import code, count, markdown, short_size

_MOST_LISTED = 12


def of_lock(lock: LockDiff) -> Iterator[str]:
    basis = "the whole files" if lock.from_whole_files else "the hunks alone"
    if lock.is_only_reformatted:
        yield f"Only reformatted, by {basis}: no package changes"
        return
    yield f"**{markdown(wording.totals(lock.packages))}**, by {basis}"
    names = [f"{wording.name_of(each)} {packages.movement(each)}" for each in lock.packages]
    yield _some([*map(markdown, names)])
    yield _some([*map(markdown, lock.unknowns)])


def of_package(package: Package, line: int) -> Iterator[str]:
    """It does not wait for the package to be compared."""
    change = package.change
    yield f"**{markdown(wording.label(change))}** — {change.movement}"
    yield listed(_facts(package, line))
    yield from (
        f"{MARKS[Verdict.CONTRADICTED]} {markdown(fault.message)}" for fault in package.faults[:3]
    )
    if package.is_ready:
        yield from _contents(package)
    else:
        yield _some([markdown(signal.message) for signal in package.lock_signals])
        yield "Its files are still being read; hover again in a moment"
    if found := package.standing:
        yield from (
            f"✓ Approved by {code(each.reviewer)}"
            + (f" on {each.day}" if each.day else "")
            + (f": {markdown(each.note)}" if each.note else "")
            for each in ([] if found.lacks else dict.fromkeys(found.approvals))
        )
        yield "○ **Not approved**" * bool(found.lacks)


def _facts(package: Package, line: int) -> Iterator[str]:
    change = package.change
    sources = (
        ", ".join(
            dict.fromkeys(
                code(r.source.location)
                for r in change.releases(side)
                if r.source and r.source.location
            )
        )
        for side in Side
    )
    if source := " → ".join(filter(None, dict.fromkeys(sources))):
        yield f"Source: {source}"
    if uploaded := package.artifacts.uploaded:
        yield f"Uploaded: {uploaded}"
    artifacts = (each for release in (*change.old, *change.new) for each in release.artifacts)
    if here := next((a for a in artifacts if a.hash_span and a.hash_span.line == line), None):
        yield _artifact(package, here)


def _artifact(package: Package, artifact: LockedArtifact) -> str:
    unread = {name: reason for name, _, reason in package.artifacts.unread}
    facts = [
        code(artifact.name) if artifact.name else "one of its files",
        "" if artifact.size is None else short_size(artifact.size),
        f"not read: {markdown(unread[artifact.name])}" if artifact.name in unread else "",
    ]
    return f"This line: {', '.join(filter(None, facts))}"


def _contents(package: Package) -> Iterator[str]:
    if state := packages.artifacts_line(package):
        size = f"**{markdown(packages.inside(package))}**; " * package.is_read
        yield f"{MARKS[packages.verdict(package)]} {size}{markdown(state)}"
    lines = [*(signal.text for signal in packages.package_headlines(package)), *package.unknowns]
    yield from ("**Signals**", _some([*map(markdown, lines)])) if lines else ()
    yield "Go to definition for its complete diff" * bool(package.insides)


def _some(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return listed([*items[:_MOST_LISTED], *[f"… and {count(more, 'other')}"] * (more > 0)])
