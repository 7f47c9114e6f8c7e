"""A diff at a glance: signals first, then the files in reading order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.changes.review_order import Entry, Group, reading_order
from hunkwise.changes.signals import release
from hunkwise.ide.headlines import Headline, headlines
from hunkwise.syntax.model import Status
from hunkwise.syntax.paths import join_arrow
from hunkwise.wording import (
    clip,
    code,
    count,
    escape_unprintable,
    markdown,
    short_size,
    size_change,
)


class Overview(NamedTuple):
    """Its texts are plain, and not yet Markdown."""

    title: str
    totals: str
    evidence: str
    signals: list[Headline]
    unknowns: list[str]
    groups: dict[Group, list[Entry]]

    @property
    def headlines(self) -> list[str]:
        return [*(signal.text for signal in self.signals), *self.unknowns]


def overview(analysis: Analysis, only: Changes | None = None, *, brief: bool = True) -> Overview:
    """Of the whole document, or of one of its commits or releases. `brief` groups signals."""
    changesets, found = analysis.changesets, analysis.signals
    if only:
        changesets, found = (
            [only],
            [s for s in found if only.changeset.start <= s.span.line < only.changeset.end],
        )
    title = next(
        (changes.changeset.title for changes in changesets if changes.changeset.title), None
    )
    return Overview(
        escape_unprintable(f"{title.project} {title.old.version} → {title.new.version}")
        if title
        else "",
        _totals([change for changes in changesets for change in changes.files]),
        _evidence(changesets),
        list(headlines(found)) if brief else [Headline(s.message, s.span) for s in found],
        list(unknowns(analysis, changesets)),
        analysis.groups if changesets == analysis.changesets else reading_order(changesets),
    )


def unknowns(analysis: Analysis, changesets: list[Changes]) -> Iterator[str]:
    for changes in changesets:
        yield from release.unknowns(changes)
    if mentions := analysis.document.mentions:
        first = escape_unprintable(clip(mentions[0][1]))
        yield f"The diff names {count(len(mentions), 'more file')} without content, such as {first}"


def _totals(files: list[FileChange]) -> str:
    statuses = Counter(change.status for change in files)
    kinds = ", ".join(f"{statuses[status]:,} {status}" for status in Status if statuses[status])
    hidden = sum(not change.shown for change in files)
    totals = count(len(files), "changed file") + (kinds and f": {kinds}")
    return f"{totals}; {hidden:,} not shown" if hidden else totals


def _evidence(changesets: list[Changes]) -> str:
    releases = [changes for changes in changesets if changes.wheels or changes.records]
    verdicts = Counter(
        "right in size only"
        if changes.verdicts.size_agrees(change)
        else changes.verdicts.of(change)
        for changes in releases
        for change in changes.files
        if change.shown
    )
    if not verdicts:
        return ""
    tally = ", ".join(f"{number:,} {verdict}" for verdict, number in verdicts.most_common())
    if any(changes.wheels for changes in releases):
        return f"Shown files, against both wheels: {tally}"
    return f"Shown files, against RECORD alone: {tally}"


def name_of(change: FileChange) -> str:
    if change.status in (Status.RENAMED, Status.COPIED) and change.old_path and change.path:
        return join_arrow(change.old_path, change.path)
    return change.path or "(unnamed file)"


def measure(change: FileChange) -> str:
    """The size of a change: lines where it is shown, and bytes where they are known."""
    section, changesets = change.section, []
    if section and section.hunks:
        changesets.append(f"+{section.added:,} −{section.removed:,}")
    elif section and section.binary:
        changesets.append("binary")
    if change.growth == 0 and change.status in (Status.ADDED, Status.REMOVED):
        changesets.append("empty")
    elif change.growth is not None and not change.same_content:
        changesets.append(size_change(change.growth))
    return ", ".join(changesets)


def collapsed_line(group: Group, entries: list[Entry]) -> str:
    """A count. Copies can pass for new code and hide their origin, so the largest is named."""
    line = f"{group}: {count(len(entries), 'file')}"
    if group is not Group.COPIED:
        return line
    largest = max((entry.change for entry in entries), key=lambda change: change.new_size or 0)
    size = f" ({short_size(largest.new_size)})" if largest.new_size else ""
    return escape_unprintable(f"{line}; {largest.path} is a copy of {largest.old_path}{size}")


def as_markdown(glance: Overview, most_files: int | None = None) -> str:
    """Without a heading. `most_files` limits each group."""
    blocks = [markdown(glance.totals) + ".", glance.evidence and markdown(glance.evidence) + "."]
    if glance.signals or glance.unknowns:
        lines = glance.headlines
        blocks += ["**Signals**", "\n".join(f"- {markdown(line)}" for line in lines)]
    for group, entries in glance.groups.items():
        if not group.collapsed:
            items = [_markdown_item(entry.change) for entry in entries[:most_files]]
            if len(items) < len(entries):
                items.append(f"- … and {len(entries) - len(items):,} more")
            blocks += [f"**{group}** ({len(entries):,})", "\n".join(items)]
    collapsed = [
        f"- {markdown(collapsed_line(group, entries))}"
        for group, entries in glance.groups.items()
        if group.collapsed
    ]
    blocks += ["**Collapsed**", "\n".join(collapsed)] if collapsed else []
    return "\n\n".join(filter(None, blocks))


def _markdown_item(change: FileChange) -> str:
    notes = filter(None, [measure(change), "" if change.shown else "not shown"])
    return f"- {code(name_of(change))} {', '.join(notes)}".rstrip()
