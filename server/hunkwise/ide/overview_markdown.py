"""An overview in Markdown."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.model import FileChange
from hunkwise.changes.review_order import Entry, Group
from hunkwise.ide.overview import Overview, collapsed_line, measure, name_of
from hunkwise.sources.evidence import Origin
from hunkwise.wording import code, markdown


def as_markdown(glance: Overview, most_files: int | None = None) -> str:
    """Without a heading. `most_files` limits each group."""
    blocks = [markdown(glance.totals) + ".", glance.verdicts and markdown(glance.verdicts) + "."]
    blocks.append(origins_in_markdown(glance.origins))
    if glance.signals or glance.unknowns:
        lines = glance.headlines
        blocks += ["**Signals**", "\n".join(f"- {markdown(line)}" for line in lines)]
    for listing in glance.listings:
        blocks += [listing.label and f"## {markdown(listing.label)}", sentence(listing.state)]
        blocks += _groups_in_markdown(listing.groups, most_files)
    return "\n\n".join(filter(None, blocks))


def sentence(state: str) -> str:
    """Give a commit's state as a paragraph of Markdown."""
    return state and f"{markdown(state[0].upper() + state[1:])}."


def _groups_in_markdown(groups: dict[Group, list[Entry]], most_files: int | None) -> Iterator[str]:
    for group, entries in groups.items():
        if not group.collapsed:
            items = [_markdown_item(entry.change) for entry in entries[:most_files]]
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
    return "\n".join(
        f"- {origin.kind.capitalize()} {code(str(origin.location))}"
        + (f", sha256 {code(origin.sha256)}" if origin.sha256 else "")
        + (f": {origin.reach}" if origin.reach else "")
        for origin in origins
    )


def _markdown_item(change: FileChange) -> str:
    notes = filter(None, [measure(change), "" if change.shown else "not shown"])
    return f"- {code(name_of(change))} {', '.join(notes)}".rstrip()
