"""Code lenses: the verdict and commands above a title or a file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.changes.verify.model import Basis, Tally
from hunkwise.ide.file_states import FileStates, State, unchecked
from hunkwise.ide.headlines import headlines
from hunkwise.ide.hover_wording import MARKS
from hunkwise.ide.overview import commit_state, measure
from hunkwise.ide.review.review import Review
from hunkwise.syntax.model import Section
from hunkwise.syntax.upgrades import Form
from hunkwise.wording import clip, count, escape_unprintable

MOST_LENSES = 1000
_MOST_NAMED = 3
_LONGEST_NAME = 40
OPEN_DECODED = "Open the decoded mail"
DOWNLOAD_PACKAGES = "Download and read the packages"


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
        yield from _title_lenses(review, changes)
        if (
            changes.commit
            and changes.changeset.sections
            and (state := commit_state(analysis, changes))
        ):
            verdict = analysis.account.tally_in(changes).verdict
            label = _label(State(verdict, f"Diff {state}"), _left_to_view(review, changes))
            yield Lens(changes.commit.start, label)
        for section in changes.changeset.sections:
            if not room:
                left = len(analysis.document.sections) - MOST_LENSES
                yield Lens(section.start, f"No lenses on the last {count(left, 'file')}")
                return
            room -= 1
            change = changes.change_of(section)
            own = _state(analysis, states, changes, section)
            yield Lens(section.start, _label(own, change.status, measure(change)))
            if section.hunks:
                yield Lens(section.start, "Side by side", "sideBySide")
            viewed = review.is_viewed(changes, change)
            yield Lens(section.start, "✓ Viewed" if viewed else "Mark viewed", "markViewed")
            if analysis.locks and (lock := analysis.locks.of(section)):
                from hunkwise.ide import package_lenses

                yield from package_lenses.lenses(review, analysis.locks, lock)


def _label(state: State, *facts: str) -> str:
    return " · ".join(filter(None, (f"{MARKS[state.verdict]} {state.text}", *facts)))


def _title_lenses(review: Review, changes: Changes) -> Iterator[Lens]:
    analysis, upgrade = review.analysis, changes.upgrade
    if not (changes.changeset.title or (changes.is_upgrade and changes is analysis.changesets[0])):
        return
    line, tally = changes.changeset.start, analysis.account.tally_in(changes)
    tally = tally._replace(unread_lines=sum(len(gap.lines) for gap in analysis.account.gaps))
    signals = len(list(headlines(analysis.reported_signals(changes))))
    label = _label(
        State(tally.verdict, _share(analysis, changes, tally)),
        "downgrade" if upgrade and upgrade.is_downgrade else "",
        _left_to_view(review, changes),
        f"{tally.left_out:,} not shown" if tally.left_out else "",
        f"{count(tally.unread_lines, 'line')} not read" if tally.unread_lines else "",
        count(signals, "signal") if signals else "",
    )
    yield Lens(line, label)
    if changes.wheels and (tally.left_out or tally.contradicted):
        yield Lens(line, "Open the complete diff", "completeDiff")
    elif not changes.wheels and upgrade and upgrade.form is not Form.UNCLEAR:
        yield Lens(line, f"Download the {upgrade.form.name.lower()} and verify", "fetchWheels")


def _share(analysis: Analysis, changes: Changes, tally: Tally) -> str:
    """Name the contradicted files, or else say how many are verified."""
    files = count(len(changes.files), "file")
    if not tally.contradicted:
        return f"{tally.verified:,} of {files} verified"
    names = ", ".join(
        escape_unprintable(clip(posixpath.basename(file.path or "(unnamed)"), _LONGEST_NAME))
        for file in analysis.account.contradicted_in(changes)[:_MOST_NAMED]
    )
    more = " and others" * (tally.contradicted > _MOST_NAMED)
    return f"{tally.contradicted:,} of {files} contradicted: {names}{more}"


def _left_to_view(review: Review, changes: Changes) -> str:
    left = sum(not review.is_viewed(changes, change) for change in changes.files)
    return f"{left:,} left to view" if left else "all viewed" * bool(changes.files)


def _state(analysis: Analysis, states: FileStates, changes: Changes, section: Section) -> State:
    verification = analysis.account.of_section(changes, section)
    verdict, basis = verification.verdict, verification.basis
    if basis is Basis.ARTIFACTS:
        return State(verdict, f"contradicted by {basis}")
    if basis in (Basis.TREE, Basis.COMMIT, Basis.BLOBS) or not (basis or changes.is_upgrade):
        return states.of(changes, section)
    if verdict is Verdict.VERIFIED:
        against = f"the {changes.wheels.kind}s" if changes.wheels else basis
        return State(verdict, f"verified against {against}")
    if changes.wheels and verdict is Verdict.CONTRADICTED:
        kind = changes.wheels.kind
        return State(verdict, f"contradicted by the {kind}s: read the complete diff instead")
    if changes.wheels:
        return unchecked(verification.reason)
    can_get = changes.upgrade and changes.upgrade.form is Form.WHEELS
    if verdict is Verdict.CONTRADICTED:
        advice = "get the wheels to see which is right" if can_get else "make the diff again"
        return State(verdict, f"contradicted by RECORD: {advice}")
    what = "size matches, content not checked" if verification.size_matches else verdict
    return State(verdict, f"{what}: get the wheels" if can_get else what)
