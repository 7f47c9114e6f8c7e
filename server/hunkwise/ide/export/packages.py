"""The packages of a lock diff in Markdown, for a summary and for a review's report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from hunkwise.changes.locks.alike import Alike, grouped
from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.packages import Locks
from hunkwise.ide import packages
from hunkwise.ide.export.page import Item, Part, Topic
from hunkwise.ide.export.prose import plain, sentence
from hunkwise.ide.export.summary import Lead

_MOST_ROWS = 150
"""Fewer than would fill a comment on GitHub, however long their cells."""


def lead_of(locks: Locks, listed: Sequence[Package], *, brief: bool) -> Lead:
    groups = grouped(listed)
    return Lead(list(_opening(locks, groups, brief)), list(_parts(locks, groups, brief)))


def _opening(locks: Locks, listed: Sequence[Alike], brief: bool) -> Iterator[str]:
    """Write the totals, and the table."""
    yield sentence(packages.totals(listed))
    headings, *rows = packages.table(locks, listed[:_MOST_ROWS], brief=brief)
    yield "\n".join(map(_row, [headings, ["---"] * len(headings), *(map(plain, r) for r in rows)]))
    yield sentence(packages.other_changes(locks))
    if rest := len(listed) - len(rows):
        yield f"… and {rest:,} more; `--format json` lists them all."


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _parts(locks: Locks, listed: Sequence[Alike], brief: bool) -> Iterator[Part]:
    """List each package's signals, and then what was read of each."""
    labelled = [
        (packages.heading(alike, with_locks=locks.has_several_files, brief=brief), alike.package)
        for alike in listed
    ]
    for label, package in labelled:
        items = [Item(plain(fault.message), Topic.PROBLEM) for fault in package.faults]
        lines = [signal.text for signal in packages.package_headlines(package, brief=brief)]
        items += [Item(plain(line), Topic.SIGNAL) for line in (*lines, *package.unknowns)]
        yield Part(f"**{plain(label)}**", items)
    artifacts = [
        Item(plain(f"{label}: {line}"), Topic.EVIDENCE)
        for label, package in labelled
        for line in (
            [packages.artifacts_line(package)] if brief else packages.artifact_lines(package)
        )
        if line
    ]
    yield Part("**Artifacts**", artifacts)
