"""The Markdown report of a review."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from hunkwise.changes.model import Verdict
from hunkwise.changes.reading import as_read
from hunkwise.ide.overview import Listing, name_of, origins_in_markdown, overview, sentence
from hunkwise.ide.review.review import Review
from hunkwise.rules.model import Finding, Severity
from hunkwise.syntax.lines import line_at
from hunkwise.wording import code, count, markdown


def report(review: Review, name: str, findings: list[Finding]) -> str:
    analysis = review.analysis
    glance = overview(analysis, brief=False)
    problems = [f for f in findings if f.severity in (Severity.ERROR, Severity.WARNING)]
    viewed = sum(map(review.has_viewed, review.entries))
    sections = {
        "Signals": [f"- {markdown(line)}" for line in glance.headlines],
        "Problems": [
            f"- Line {f.span.line + 1}, {f.severity} `{f.code}`: {markdown(f.message)}"
            for f in problems
        ],
        "Notes": list(_notes(review)),
        f"Files ({viewed:,} of {len(review.entries):,} viewed)": _listed(review, glance.listings),
    }
    blocks = [
        f"# Review of {markdown(glance.title or name)}",
        f"{markdown(glance.totals)}.",
        f"{markdown(glance.verdicts or 'Nothing was verified')}.",
        *filter(None, [origins_in_markdown(glance.origins)]),
    ]
    for heading, lines in sections.items():
        blocks += [f"## {heading}", "\n".join(lines) or "None."]
    return "\n\n".join(blocks) + "\n"


def _notes(review: Review) -> Iterator[str]:
    document = review.analysis.document
    for note, path, home, line, _, absence in review.notes:
        place = absence or f"line {home + 1} of the diff"
        hunk = None if line is None else document.locate(line).hunk
        if line is not None and hunk and (found := line_at(document.text, hunk, line)):
            index = found.old if found.new is None else found.new
            place = f"{'old' if found.new is None else 'new'} line {(index or 0) + 1}"
        where = f"{code(path)}, {place}" if path else place.capitalize()
        yield f"- {where}: {markdown(' '.join(note.text.split()))}  \n  {code(note.line_text)}"


def _listed(review: Review, listings: list[Listing]) -> list[str]:
    blocks = []
    for listing in listings:
        blocks += [listing.label and f"### {markdown(listing.label)}", sentence(listing.state)]
        blocks.append("\n".join(_files(review, listing)))
    return ["\n\n".join(filter(None, blocks))]


def _files(review: Review, listing: Listing) -> Iterator[str]:
    for group, change, changes in chain.from_iterable(listing.groups.values()):
        verdict = review.analysis.account.of_change(changes, change).verdict
        state: str = verdict
        if not change.shown and verdict is not Verdict.CONTRADICTED:
            state = "not shown in the diff" + (
                ", compared in the wheels" if changes.real_changes else ""
            )
        lines = change.section and count(change.section.added + change.section.removed, "line")
        facts = ", ".join(filter(None, [group.lower(), lines, state]))
        box = "x" if review.is_viewed(changes, change) else " "
        yield f"- [{box}] {code(name_of(as_read(changes, change)))}: {facts}"
