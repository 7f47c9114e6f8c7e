"""Gather the signals of a release. They are facts, never verdicts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter

from hunkwise.changes.changeset import Changes
from hunkwise.changes.memo import Memo
from hunkwise.changes.signals import build, build_scripts, characters, dist_info, paths
from hunkwise.changes.signals.dist_info import unknowns
from hunkwise.changes.signals.model import Signal
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.upgrades import Upgrade

__all__ = ["Signal", "invisible_characters", "is_release", "package_of", "signals_of", "unknowns"]


def signals_of(changes: Changes) -> Iterator[Signal]:
    if not is_release(changes):
        return
    package = package_of(changes.upgrade)
    for signal in chain(
        build.signals(changes),
        dist_info.signals(changes),
        paths.signals(changes),
        characters.in_wheels(changes),
    ):
        yield signal._replace(package=package)


def invisible_characters(document: Document, memo: Memo) -> Iterator[Signal]:
    """Find invisible characters in the added lines of any diff, release or not."""
    for signal in characters.in_document(document, memo):
        index = bisect_right(document.changesets, signal.span.line, key=attrgetter("start")) - 1
        yield signal._replace(package=package_of(document.upgrades[index]))


def is_release(changes: Changes) -> bool:
    """Tell whether the changeset is one version of a package against another."""
    if changes.wheels or changes.changeset.title or build_scripts.is_of_sdists(changes):
        return True
    return any(
        layout.is_own_file(layout.installed_path(path), "RECORD", "METADATA", "entry_points.txt")
        for section in changes.changeset.sections
        if ".dist-info" in (path := section.path or "")
    )


def package_of(upgrade: Upgrade | None) -> str | None:
    return layout.normal_name(upgrade.project) if upgrade else None
