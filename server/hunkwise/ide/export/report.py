"""The Markdown report of a review, for a pull request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from textwrap import indent

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Verdict
from hunkwise.changes.review_order import Entry
from hunkwise.ide.export.page import Item, Part, Topic, page
from hunkwise.ide.export.prose import paragraphs, plain, sentence
from hunkwise.ide.export.submission import (
    Decision,
    Export,
    File,
    Submission,
    place_of,
    reservations,
    verdict_of,
)
from hunkwise.ide.export.summary import Lead
from hunkwise.ide.overview import Listing, Overview, commit_label, name_of, overview, short_id
from hunkwise.ide.overview_markdown import origin_in_markdown
from hunkwise.ide.review.review import Placed, Review
from hunkwise.rules.model import Severity
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Commit
from hunkwise.wording import code, count, diff_block

_DECISIONS = {
    Decision.APPROVE: "Approved",
    Decision.REQUEST_CHANGES: "Changes requested",
    Decision.COMMENT: "Comment only",
}
_MOST_QUOTED = 8


def as_report(submission: Submission) -> Export:
    return Export([File("review.md", report(submission, submission.review.notes))])


def report(submission: Submission, notes: Sequence[Placed]) -> str:
    """The review's other notes are taken to be comments on their lines."""
    review = submission.review
    analysis = review.analysis
    glance = overview(analysis, brief=False)
    lead = Lead()
    if (locks := analysis.locks) and locks.changes:
        from hunkwise.ide import packages
        from hunkwise.ide.export.packages import lead_of

        lead, glance = (
            lead_of(locks, locks.ranked, brief=True),
            packages.without_packages(glance, locks),
        )
        glance.listings.extend(packages.listings(locks))
    viewed = sum(map(review.has_viewed, review.entries))
    progress = f"{viewed:,} of {len(review.entries):,} viewed"
    reviewer = code(submission.reviewer) if submission.reviewer else "unknown"
    opening = [
        f"# Review of {plain(_title(analysis, glance) or submission.name, 2_000)}",
        _decision(submission),
        f"Reviewer: {reviewer}. Date: {submission.day.isoformat()}.",
        paragraphs(submission.message),
        *lead.opening,
        sentence(glance.totals),
        sentence(glance.verdicts or "nothing was verified"),
    ]
    problems = [
        Item(f"Line {f.span.line + 1}, {f.severity} `{f.code}`: {plain(f.message)}", Topic.PROBLEM)
        for f in submission.findings
        if f.severity in (Severity.ERROR, Severity.WARNING)
    ]
    inline = len(review.notes) - len(notes)
    parts = [
        *lead.parts,
        Part("## Signals", [Item(plain(line), Topic.SIGNAL) for line in glance.headlines]),
        Part("## Problems", problems),
        Part(
            "## Notes" + f"\n\nBesides {count(inline, 'comment')} in the diff:" * bool(inline),
            list(_notes(analysis.document, notes)),
            folds=False,
        ),
        Part("## Evidence", [Item(line, Topic.EVIDENCE) for line in _evidence(analysis)]),
        Part(f"## Files ({progress})", [_files(review, listing) for listing in glance.listings]),
    ]
    return page(opening, [part for part in parts if part.children], "The editor lists them all.")


def _commits(analysis: Analysis) -> list[Commit]:
    """A cover letter is none, though it has the id of one."""
    return [c.commit for c in analysis.changesets if c.commit and (c.files or c.commit.history)]


def _title(analysis: Analysis, glance: Overview) -> str:
    if not (commits := _commits(analysis)):
        return glance.title
    return count(len(commits), "commit") if commits[1:] else commit_label(commits[0])


def _decision(submission: Submission) -> str:
    everything = range(len(submission.review.analysis.text))
    passed = submission.decision is Decision.APPROVE and reservations(submission, everything)
    return f"**{_DECISIONS[submission.decision]}{f', but {passed}' if passed else ''}.**"


def _evidence(analysis: Analysis) -> Iterator[str]:
    """By name alone: where the reviewer keeps things is nobody else's business."""
    for origin in analysis.origins + analysis.package_origins:
        location = origin.location
        name = location.parent.name if location.name == ".git" else location.name
        yield origin_in_markdown(origin, name)
    if not (analysis.origins or analysis.package_origins):
        yield "None but the diff itself"
    for commit in filter(short_id, _commits(analysis)):
        yield f"The diff names commit {code(commit.identifier)}"


def _notes(document: Document, notes: Sequence[Placed]) -> Iterator[Part]:
    """By commit, and within one by file."""

    def commit_of(placed: Placed) -> Commit | None:
        changeset = document.locate(placed.home).changeset
        heading = changeset.heading if changeset and not _is_orphan(placed) else None
        return heading if isinstance(heading, Commit) else None

    for commit, run in groupby(sorted(notes, key=lambda p: not _is_orphan(p)), commit_of):
        items = [
            Item(_note(document, placed), Topic.NOTE)
            for placed in sorted(run, key=lambda placed: placed.path)
        ]
        yield Part(f"### {plain(commit_label(commit))}" if commit else "", items, folds=False)


def _is_orphan(placed: Placed) -> bool:
    """Tell whether a note is at the top of the document only for want of a better place."""
    return placed.first is None and placed.home == 0


def _note(document: Document, placed: Placed) -> str:
    note, path, _, first, last, _ = placed
    place = plain(place_of(document, placed))
    where = f"{code(path)}, {place}" if path else place[0].upper() + place[1:]
    words = f"{where}: {paragraphs(note.text, '  ')}"
    if first is None or last is None or first == last:
        return f"{words}  \n  {code(note.line_text)}" if note.line_text.strip() else words
    lines = [document.text.content(line) for line in range(first, last + 1)]
    if len(lines) > _MOST_QUOTED:
        lines[_MOST_QUOTED - 2 : -1] = [f"… {len(lines) - _MOST_QUOTED + 1:,} more lines"]
    return f"{words}\n{indent(diff_block(lines), '  ', lambda _: True)}"


def _files(review: Review, listing: Listing) -> Part:
    heading = [listing.label and f"### {plain(listing.label)}", sentence(listing.state)]
    entries = chain.from_iterable(listing.groups.values())
    return Part("\n\n".join(filter(None, heading)), [_file(review, entry) for entry in entries])


def _file(review: Review, entry: Entry) -> Item:
    group, change, changes = entry
    verdict = verdict_of(review, entry)
    state: str = verdict
    topic = Topic.ROUTINE if group.collapsed else Topic.FILE
    if verdict is Verdict.CONTRADICTED:
        state, topic = f"**{verdict}**", Topic.CONTRADICTED
    elif not change.shown:
        wheels = changes.wheels if changes.real_changes else None
        state = "not shown in the diff" + (f", compared in the {wheels.kind}s" if wheels else "")
    lines = change.section and count(change.section.added + change.section.removed, "line")
    facts = ", ".join(filter(None, [group.lower(), lines, state]))
    box = "x" if review.has_viewed(entry) else " "
    return Item(f"[{box}] {code(name_of(entry.as_read))}: {facts}", topic)
