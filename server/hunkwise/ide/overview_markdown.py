"""An overview in Markdown, as a hover shows it."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.model import FileChange
from hunkwise.changes.review_order import Entry, Group
from hunkwise.ide.overview import Overview, collapsed_line, measure, name_of
from hunkwise.sources.evidence import Origin
from hunkwise.wording import code, markdown


def as_markdown(glance: Overview, most_files: int) -> str:
    """Without a heading. `most_files` limits each group."""
    blocks = [markdown(glance.totals) + ".", glance.verdicts and markdown(glance.verdicts) + "."]
    blocks.append(origins_in_markdown(glance.origins))
    if glance.signals or glance.unknowns:
        lines = glance.headlines
        blocks += ["**Signals**", "\n".join(f"- {markdown(line)}" for line in lines)]
    for listing in glance.listings:
        state = listing.state
        blocks.append(state and f"{markdown(state[0].upper() + state[1:])}.")
        blocks += _groups_in_markdown(listing.with_moves_once, most_files)
    return "\n\n".join(filter(None, blocks))


def _groups_in_markdown(groups: dict[Group, list[Entry]], most_files: int) -> Iterator[str]:
    for group, entries in groups.items():
        if not group.collapsed:
            items = [f"- {file_in_markdown(entry.as_read)}" for entry in entries[:most_files]]
            if len(items) < len(entries):
                items.append(f"- … and {len(entries) - len(items):,} more")
            yield from (f"**{group}** ({len(entries):,})", "\n".join(items))
    collapsed = [
        f"- {markdown(collapsed_line(group, entries))}"
        for group, entries in groups.items()
        if group.collapsed
    ]
    yield from ("**Collapsed**", "\n".join(collapsed)) if collapsed else ()


def origins_in_markdown(origins: list[Origin]) -> str:
    return "\n".join(f"- {origin_in_markdown(origin, str(origin.location))}" for origin in origins)


def origin_in_markdown(origin: Origin, name: str) -> str:
    return (
        f"{origin.kind.capitalize()} {code(name)}"
        + (f", sha256 {code(origin.sha256)}" if origin.sha256 else "")
        + (f": {origin.reach}" if origin.reach else "")
    )


def file_in_markdown(change: FileChange) -> str:
    notes = filter(None, [measure(change), "" if change.shown else "not shown"])
    return f"{code(name_of(change))} {', '.join(notes)}".rstrip()
