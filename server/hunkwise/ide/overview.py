"""A diff at a glance: signals first, then the files in reading order."""

from __future__ import annotations

import re
from collections import Counter
from functools import partial, reduce
from operator import attrgetter
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FileChange
from hunkwise.changes.reading import move_of
from hunkwise.changes.review_order import Entry, Group, Part, reading_order
from hunkwise.changes.unknowns import unknowns
from hunkwise.changes.verify.model import Basis, Tally
from hunkwise.ide.headlines import Headline, headlines
from hunkwise.sources.evidence import Origin
from hunkwise.syntax.model import Commit, Status
from hunkwise.syntax.paths import join_arrow
from hunkwise.wording import (
    clip,
    count,
    escape_unprintable,
    short_size,
    size_change,
)

_MOST_NAMED = 3
_LONGEST_SUBJECT = 200


class Listing(NamedTuple):
    """The files under one commit's heading. The label is empty where no heading is needed."""

    label: str
    state: str
    groups: dict[Group, list[Entry]]

    @property
    def size(self) -> int:
        return sum(map(len, self.groups.values()))

    @property
    def with_moves_once(self) -> dict[Group, list[Entry]]:
        """The groups, with only the first of the two ends of each move with edits."""
        seen: set[tuple[Changes, str | None]] = set()
        groups: dict[Group, list[Entry]] = {}
        for group, entries in self.groups.items():
            for entry in entries:
                if move := move_of(entry.changes, entry.change):
                    if (entry.changes, move.path) in seen:
                        continue
                    seen.add((entry.changes, move.path))
                groups.setdefault(group, []).append(entry)
        return groups


class Overview(NamedTuple):
    """Its texts are plain, and not yet Markdown."""

    title: str
    totals: str
    verdicts: str
    origins: list[Origin]
    signals: list[Headline]
    unknowns: list[str]
    listings: list[Listing]

    @property
    def headlines(self) -> list[str]:
        return [*(signal.text for signal in self.signals), *self.unknowns]


def overview(
    analysis: Analysis, only: Changes | None = None, *, brief: bool = True, of_code: bool = True
) -> Overview:
    """Of the whole document, or of one of its commits or releases.

    `brief` groups signals. Without `of_code`, no Python is read for them.
    """
    changesets = [only] if only else analysis.changesets
    signals = partial(analysis.signals_in, of_code=of_code)
    found = sorted(signals(changesets), key=attrgetter("urgency"))
    upgrade = next((changes.upgrade for changes in changesets if changes.is_upgrade), None)
    is_all = of_code and changesets == analysis.changesets
    parts = (
        analysis.parts
        if is_all
        else reading_order(changesets, signals, analysis.is_only_reformatted)
    )
    listings = [_listing(analysis, part) for part in parts]
    unread = list(dict.fromkeys(unknowns(analysis, changesets, of_code)))
    if of_code and (number := sum(analysis.behaviour(c).not_shown for c in changesets)):
        unread.append(f"What the code does is unknown for {count(number, 'Python file')} not shown")
    return Overview(
        escape_unprintable(str(upgrade or "")),
        _totals([change for changes in changesets for change in changes.files]),
        _verdicts(analysis, changesets),
        analysis.origins,
        list(headlines(found) if brief else map(Headline.of, found)),
        unread,
        [listing._replace(label="") for listing in listings] if only else listings,
    )


def _listing(analysis: Analysis, part: Part) -> Listing:
    changes = part.of_commit
    if not changes or not changes.commit:
        return Listing("", "", part.groups)
    return Listing(commit_label(changes.commit), commit_state(analysis, changes), part.groups)


def short_id(commit: Commit) -> str:
    """Empty for a mail that has a sender or zeros in place of an id."""
    is_id = re.fullmatch("[0-9a-f]{7,}", commit.identifier) and commit.identifier.strip("0")
    return commit.identifier[:7] if is_id else ""


def commit_label(commit: Commit) -> str:
    subject = escape_unprintable(clip(commit.subject, _LONGEST_SUBJECT)) or "(no subject)"
    return f"{short_id(commit)} {subject}".lstrip()


def commit_state(analysis: Analysis, changes: Changes) -> str:
    """Say how far a repository bears out one commit's diff. Empty where there is none."""
    if not (git := changes.git):
        return ""
    results = list(map(git.verification, changes.changeset.sections))
    tally = Tally.of(result.verdict for result in results)._replace(left_out=len(git.left_out))
    basis = "against its commit" if git.commit else "by blob ids only"
    why = git.no_commit
    if tally.is_all_verified:
        state = f"verified {basis}"
    elif tally.verified or tally.contradicted or tally.left_out:
        state = f"{basis}: {describe_tally(tally)}"
    else:
        state = "not checked"
        why = why or next((result.reason for result in results), "it shows no file")
    return escape_unprintable(f"{state} ({why})" if why else state)


def describe_tally(tally: Tally) -> str:
    """Always give both how much was verified and how much was not checked."""
    counts = [
        f"{tally.verified:,} verified",
        tally.contradicted and f"{tally.contradicted:,} contradicted",
        f"{tally.unchecked:,} not checked",
        tally.left_out and f"{tally.left_out:,} changed and not shown",
    ]
    unread = f"; {count(tally.unread_lines, 'line')} not read" if tally.unread_lines else ""
    return ", ".join(text for text in counts if isinstance(text, str)) + unread


def _totals(files: list[FileChange]) -> str:
    statuses = Counter(change.status for change in files)
    kinds = ", ".join(f"{statuses[status]:,} {status}" for status in Status if statuses[status])
    hidden = sum(not change.shown for change in files)
    totals = count(len(files), "changed file") + (kinds and f": {kinds}")
    return f"{totals}; {hidden:,} not shown" if hidden else totals


def _verdicts(analysis: Analysis, changesets: list[Changes]) -> str:
    shown = [each for changes in changesets for each in analysis.account.shown_in(changes)]
    if not shown:
        return ""
    files = reduce(Tally.plus, map(analysis.account.tally_in, changesets))
    tally = describe_tally(files._replace(left_out=0))
    if matching := sum(verification.size_matches for verification in shown):
        tally += f" (size matches for {matching:,})"
    false = [file for changes in changesets for file in analysis.account.contradicted_in(changes)]
    if false:
        tally += f". Contradicted: {_contradicted_names(false)}"
    subject = "Shown files" if all(file.shown for file in false) else "Files"
    bases = {verification.basis for verification in shown}
    against = " and ".join(basis for basis in Basis if basis in bases)
    if (wheels := changesets[0].wheels) and wheels.is_new:
        against = f"the {wheels.kind}"
    if not against:
        return f"{subject}, with nothing to check them against: {tally}"
    return f"{subject}, against {against}{' alone' * (against == Basis.RECORD)}: {tally}"


def _contradicted_names(files: list[FileChange]) -> str:
    names = [
        escape_unprintable(clip(file.path or "(unnamed file)")) + " (not shown)" * (not file.shown)
        for file in files
    ]
    return ", ".join(names[:_MOST_NAMED]) + (" and others" if names[_MOST_NAMED:] else "")


def name_of(change: FileChange) -> str:
    if change.status.has_source and change.old_path and change.path:
        return join_arrow(change.old_path, change.path)
    return change.path or "(unnamed file)"


def measure(change: FileChange) -> str:
    """The size of a change: lines where it is shown, and bytes where they are known."""
    lines, facts = change.line_counts, []
    if lines and (any(lines) or (change.section and change.section.hunks)):
        facts.append(f"+{lines[0]:,} −{lines[1]:,}")
    elif change.shown and not lines:
        facts.append("binary")
    if change.status is Status.COPIED and not change.section and not change.same_content:
        facts.append("edited copy")
    if change.changes_mode:
        facts.append(f"mode {change.new_mode}")
    if change.growth == 0 and change.status in (Status.ADDED, Status.REMOVED):
        facts.append("empty")
    elif change.growth is not None and not (change.same_content or change.same_bytes):
        facts.append(size_change(change.growth))
    return ", ".join(facts)


def collapsed_line(group: Group, entries: list[Entry]) -> str:
    """A count. Copies can pass for new code and hide their origin, so the largest is named."""
    line = f"{group}: {count(len(entries), 'file')}"
    if group is not Group.COPIED:
        return line
    largest = max((entry.change for entry in entries), key=lambda change: change.new_size or 0)
    size = f" ({short_size(largest.new_size)})" if largest.new_size else ""
    return escape_unprintable(f"{line}; {largest.path} is a copy of {largest.old_path}{size}")
