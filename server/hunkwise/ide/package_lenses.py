"""The lenses of a lock file: its totals, and one line for each package."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from hunkwise.changes.locks import wording
from hunkwise.changes.locks.model import LockDiff
from hunkwise.changes.locks.packages import Locks
from hunkwise.ide import packages
from hunkwise.ide.code_lens import DOWNLOAD_PACKAGES, MOST_LENSES, Lens
from hunkwise.ide.hover_wording import MARKS
from hunkwise.ide.review.review import Review
from hunkwise.wording import count


def lenses(review: Review, locks: Locks, lock: LockDiff) -> Iterator[Lens]:
    own = locks.packages_in(lock.section)
    top = lock.section.header_end  # The header's own lenses fill their line.
    if own:
        yield Lens(top, wording.totals(lock.packages))
    if any(package.can_be_fetched for package in own):
        yield Lens(top, DOWNLOAD_PACKAGES, "fetchWheels")
    if lock.is_only_reformatted:
        yield Lens(top, "only reformatted")
    by_package = defaultdict(list)
    for entry in review.entries if any(package.insides for package in own) else ():
        by_package[id(entry.changes.package)].append(entry)
    for package in own[:MOST_LENSES]:
        change, line = package.change, package.line
        signals = len(packages.package_headlines(package))
        entries = by_package[id(change)]
        left = sum(not review.has_viewed(entry) for entry in entries)
        facts = [
            f"{MARKS[packages.verdict(package)]} " * bool(change.new)
            + f"{wording.name_of(change)} {packages.movement(change)}",
            packages.inside(package),
            (f"{left:,} left to view" if left else "all viewed") * bool(entries),
        ]
        yield Lens(line, " · ".join(filter(None, facts)), "completeDiff" * bool(package.insides))
        if signals:
            is_inside = any(map(package.inside_with, package.signals))
            yield Lens(line, count(signals, "signal"), "openSignal" * is_inside)
        if found := package.standing:
            is_open = found.lacks and change.name and not package.is_contradicted
            state = "not approved" if found.lacks else "✓ Approved"
            yield Lens(line, "Approve", "approve") if is_open else Lens(line, state)
