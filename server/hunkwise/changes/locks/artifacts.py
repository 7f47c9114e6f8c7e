"""Gets each changed package's files, tied to the lock."""

from __future__ import annotations

from collections.abc import Sequence

from hunkwise.changes.locks import choice
from hunkwise.changes.locks.model import (
    PackageArtifacts,
    PackageChange,
)
from hunkwise.changes.locks.plan import Plan
from hunkwise.changes.locks.ties import question
from hunkwise.sources.index.answers import Question, Release
from hunkwise.sources.locked import LockedFiles
from hunkwise.syntax.model import Side


def gather(packages: Sequence[PackageChange], files: LockedFiles) -> list[PackageArtifacts]:
    """Give one result for each package. Only `files.finder.fetch` allows use of the network."""
    with files.batch() as batch:
        if batch:
            batch.ask(asked for package in packages for asked in _questions(package))
        tried: set[tuple[Release, str]] = set()
        while True:
            plans = [Plan(package, files) for package in packages]
            # Where an index lists no hashes, a download may turn out not to be a locked file.
            wanted = [file for plan in plans for file in plan.downloads() if file not in tried]
            if not batch or not wanted:
                break
            tried.update(wanted)
            batch.download(wanted)
    return [plan.carry_out() for plan in plans]


def _questions(package: PackageChange) -> list[Question]:
    releases = list(choice.releases(package))
    has_new = any(side is Side.NEW for side, _, _ in releases)
    return [question(release, locked) for _, release, locked in releases if has_new]
