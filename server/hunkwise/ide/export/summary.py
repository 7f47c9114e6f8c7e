"""The Markdown form of `hunkwise summary`, for a pull request."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Verdict
from hunkwise.ide.export.page import Item, Part, Topic, page
from hunkwise.ide.export.prose import plain, sentence
from hunkwise.ide.overview import Listing, Overview, collapsed_line, name_of
from hunkwise.ide.overview_markdown import file_in_markdown, origin_in_markdown
from hunkwise.wording import code

THE_REST = "`--format json` lists them all."


class Lead(NamedTuple):
    """What comes before the files: the packages of a lock diff."""

    opening: Sequence[str] = ()
    parts: Sequence[Part] = ()


def summary(
    analysis: Analysis, glance: Overview, remarks: Sequence[str], everything: bool, lead: Lead
) -> str:
    """With `everything`, each file is named, however long that makes the page."""
    opening = [
        f"# {plain(glance.title or 'Changes', 2_000)}",
        *lead.opening,
        sentence(glance.totals),
        sentence(glance.verdicts),
        *(plain(remark, 2_000) for remark in remarks),
    ]
    contradicted = [
        Item(code(name_of(change)), Topic.CONTRADICTED)
        for changes in analysis.changesets
        for change in changes.files
        if analysis.account.of_change(changes, change).verdict is Verdict.CONTRADICTED
    ]
    origins = (origin_in_markdown(origin, str(origin.location)) for origin in glance.origins)
    parts = [
        *lead.parts,
        Part("", [Item(origin, Topic.EVIDENCE) for origin in origins]),
        Part(f"**Contradicted** ({len(contradicted):,})", contradicted),
        Part("**Signals**", [Item(plain(line), Topic.SIGNAL) for line in glance.headlines]),
        Part("", [_files(listing, everything) for listing in glance.listings]),
    ]
    return page(
        opening, [part for part in parts if part.children], None if everything else THE_REST
    )


def _files(listing: Listing, everything: bool) -> Part:
    parts, collapsed = [], []
    for group, entries in listing.with_moves_once.items():
        if group.collapsed and not everything:
            line = plain(collapsed_line(group, entries))
            collapsed.append(Item(line, Topic.ROUTINE, len(entries)))
        else:
            items = [Item(file_in_markdown(entry.as_read), Topic.FILE) for entry in entries]
            parts.append(Part(f"**{group}** ({len(entries):,})", items))
    parts += [Part("**Collapsed**", collapsed)] if collapsed else []
    heading = [listing.label and f"## {plain(listing.label)}", sentence(listing.state)]
    return Part("\n\n".join(filter(None, heading)), parts)
