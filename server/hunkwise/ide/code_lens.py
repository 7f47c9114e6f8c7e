"""Code lenses: the verdict and commands above a title or a file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.changes.verify.model import Basis
from hunkwise.ide.file_states import FileStates
from hunkwise.ide.headlines import headlines
from hunkwise.ide.overview import commit_state, measure
from hunkwise.ide.review import Review
from hunkwise.syntax.model import Section
from hunkwise.syntax.upgrades import Form
from hunkwise.wording import count

MOST_LENSES = 1000
OPEN_DECODED = "Open the decoded mail"


class Lens(NamedTuple):
    line: int
    title: str
    command: str = ""
    """A server command, without `hunkwise.`, to run at this line. Empty for a plain label."""


def lenses(review: Review, loss: str = "") -> Iterator[Lens]:
    """List the lenses. `loss` is what the editor would change by saving the document."""
    if loss:
        yield Lens(0, f"⚠ Saving here would change its {loss}")
    analysis, room = review.analysis, MOST_LENSES
    states = FileStates(analysis)
    if analysis.document.decoded:
        for changeset in analysis.document.changesets[:MOST_LENSES]:
            yield Lens(changeset.start, OPEN_DECODED, "decodedMail")
    for changes in analysis.changesets:
        yield from _title_lenses(analysis, changes)
        if (
            changes.commit
            and changes.changeset.sections
            and (state := commit_state(analysis, changes))
        ):
            yield Lens(changes.commit.start, f"Diff {state}")
        for section in changes.changeset.sections:
            if not room:
                left = len(analysis.document.sections) - MOST_LENSES
                yield Lens(section.start, f"No lenses on the last {count(left, 'file')}")
                return
            room -= 1
            change = changes.change_of(section)
            facts = [change.status, measure(change), _state(analysis, states, changes, section)]
            yield Lens(section.start, " · ".join(filter(None, facts)))
            if section.hunks:
                yield Lens(section.start, "Side by side", "sideBySide")
            viewed = review.is_viewed(change)
            yield Lens(section.start, "✓ Viewed" if viewed else "Mark viewed", "markViewed")


def _title_lenses(analysis: Analysis, changes: Changes) -> Iterator[Lens]:
    if not (changes.changeset.title or (changes.is_upgrade and changes is analysis.changesets[0])):
        return
    line = changes.changeset.start
    hidden = sum(not change.shown for change in changes.files)
    facts = [count(len(changes.files), "changed file"), f"{hidden:,} not shown" if hidden else ""]
    facts.append(
        count(len(list(headlines(analysis.signals))), "signal") if analysis.signals else ""
    )
    yield Lens(line, " · ".join(filter(None, facts)))
    if changes.wheels and hidden:
        yield Lens(line, "Open the complete diff", "completeDiff")
    elif not changes.wheels and changes.upgrade and changes.upgrade.form is Form.WHEELS:
        yield Lens(line, "Download the wheels and verify", "fetchWheels")


def _state(analysis: Analysis, states: FileStates, changes: Changes, section: Section) -> str:
    verification = analysis.account.of_section(changes, section)
    is_of_patch = verification.basis in (Basis.TREE, Basis.COMMIT, Basis.BLOBS)
    if not is_of_patch and (verification.basis or changes.is_upgrade):
        if verification.verdict is Verdict.VERIFIED:
            return f"verified against {'the wheels' if changes.wheels else verification.basis}"
        if verification.size_matches:
            return "size matches, content not checked"
        return verification.verdict
    return states.of(changes, section)
