"""What a `series` file shows in an editor: a verdict for each patch, and the way to it."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.ide.locations import Location
from hunkwise.rules.series import verdicts
from hunkwise.sources.listing import Flaw
from hunkwise.text import Span
from hunkwise.wording import code, markdown


def labels(analysis: Analysis, first: int, last: int) -> Iterator[tuple[int, str]]:
    for listed, judgement in verdicts(analysis):
        if first <= (line := listed.entry.span.line) <= last and listed.flaw is not Flaw.REPEATED:
            yield line, str(judgement.status) if judgement else "not checked"


def hover_blocks(analysis: Analysis, line: int) -> Iterator[str]:
    tree = analysis.evidence.tree
    for listed, judgement in verdicts(analysis):
        if listed.entry.span.line != line:
            continue
        yield f"{code(listed.entry.name)} — **{judgement.status if judgement else 'not checked'}**"
        if judgement:
            yield markdown(judgement.reason)
        if tree and not listed.flaw:
            root = code(str(tree.files.location))
            yield (
                f"Against {root}, after the patches above"
                if judgement
                else f"{root} does not seem to be its tree; the root setting names one"
            )


def links(analysis: Analysis) -> Iterator[tuple[Span, Location]]:
    listing = analysis.evidence.listing
    for listed in listing.patches if listing else ():
        if listed.flaw is not Flaw.OUTSIDE and listed.path.is_file():
            yield listed.entry.span, Location(listed.path)


def definition(analysis: Analysis, line: int) -> Location | None:
    return next((found for span, found in links(analysis) if span.line == line), None)
