"""Hover text, in Markdown. Whatever comes from the document goes through `code` or `markdown`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Verdict
from hunkwise.changes.python.reader import READER, StillReading
from hunkwise.changes.verify.wheels import WheelAccount
from hunkwise.ide import code_symbols, series
from hunkwise.ide.conflict_hover import conflict_blocks
from hunkwise.ide.git_hover import blob_ids, git_verdict, with_blob_sizes
from hunkwise.ide.hover_wording import (
    line_counts,
    listed,
    reading_aids,
    size_text,
    sizes_line,
    verdict_line,
)
from hunkwise.ide.overview import overview
from hunkwise.ide.overview_markdown import as_markdown, origins_in_markdown
from hunkwise.ide.review.review import Placed
from hunkwise.ide.row_hover import changed_row, record_row, row_verdicts
from hunkwise.sources.evidence import kind_sought
from hunkwise.syntax.lines import heading, line_at
from hunkwise.syntax.model import Commit, Hunk, Section, Side, Title
from hunkwise.text import Position, Span
from hunkwise.wording import clip, code, markdown, signed

_MOST_FILES = 5
_PATIENCE_SECONDS = 0.15


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover(analysis: Analysis, at: Position, notes: Sequence[Placed] = ()) -> Hover | None:
    own = (placed for placed in notes if placed.home <= at.line <= (placed.last or placed.home))
    blocks = [*map(_note, own), *filter(None, _blocks(analysis, at.line))]
    blocks += code_symbols.hover_blocks(analysis, at.line)
    return Hover(analysis.text.line_span(at.line), "\n\n".join(blocks)) if blocks else None


def _note(placed: Placed) -> str:
    lost = f" ({placed.absence}: {code(clip(placed.note.line_text))})" if placed.absence else ""
    return f"**✎ Your note**{lost}: " + "  \n".join(map(markdown, placed.note.text.splitlines()))


def _blocks(analysis: Analysis, line: int) -> Iterable[str]:
    if analysis.evidence.listing:
        return series.hover_blocks(analysis, line)
    if row := analysis.document.row_at(line):
        return record_row(analysis, row)
    changeset, section, hunk, title = analysis.document.locate(line)
    if not changeset:
        return ()
    changes = analysis.changes_in(changeset)
    if title:
        return _heading(analysis, changes, title)
    if not section:
        return ()
    if not hunk:
        return _file(analysis, changes, section)
    if (locks := analysis.locks) and line != hunk.line and (package := locks.at(line)):
        from hunkwise.ide.package_hover import of_package

        return of_package(package, line)
    if pair := changes.pair_at(section, line):
        return changed_row(changes, pair)
    return _hunk(analysis, changes, section, hunk, line)


def _heading(analysis: Analysis, changes: Changes, title: Title | Commit) -> Iterator[str]:
    try:
        with READER.patience(_PATIENCE_SECONDS):
            glance = overview(analysis, changes)
    except StillReading:
        glance = overview(analysis, changes, of_code=False)
    if isinstance(title, Commit):
        yield f"Commit {code(title.identifier[:12])} {code(title.subject)}"
    else:
        yield f"**{markdown(glance.title)}**"
    yield as_markdown(glance, _MOST_FILES)


def _file(analysis: Analysis, changes: Changes, section: Section) -> Iterator[str]:
    change = with_blob_sizes(changes, changes.change_of(section))
    origin = change.old_path and change.old_path != change.path
    joint = "from" if change.status.has_source else "and was"
    was = f" {joint} {code(change.old_path or '')}" if origin else ""
    yield f"{code(change.path) if change.path else 'Unnamed file'} — **{change.status}**{was}"
    facts = [line_counts(section), *reading_aids(changes, change)]
    if change.old_size is not None and change.new_size is not None:
        facts.append(sizes_line(change.old_size, change.new_size))
    elif change.growth is not None:
        facts.append(f"Size: {size_text(abs(change.growth))}")
    if section.old_mode and section.new_mode and section.old_mode != section.new_mode:
        facts.append(f"Mode: {code(section.old_mode)} → {code(section.new_mode)}")
    yield listed([*facts, *blob_ids(analysis, section)])
    if analysis.locks and (lock := analysis.locks.of(section)):
        from hunkwise.ide.package_hover import of_lock

        yield from of_lock(lock)
    if changes.account:
        yield _against_wheels(changes.account, section)
        yield origins_in_markdown(changes.account.pair.origins)
    elif change.rows:
        yield row_verdicts(
            changes.row_checks.checks_for(change.rows), "the wheels are not available"
        )
    elif changes.is_upgrade:
        kind = kind_sought(analysis.document, changes.upgrade)
        yield verdict_line("Content", Verdict.UNCHECKED, f"the {kind}s are not available")
    yield git_verdict(analysis, changes, section)


def _against_wheels(account: WheelAccount, section: Section) -> str:
    verification = account.verification(section)
    return verdict_line("File", verification.verdict, verification.reason or account.basis)


def _hunk(
    analysis: Analysis, changes: Changes, section: Section, hunk: Hunk, line: int
) -> Iterator[str]:
    text = analysis.text
    name = f" of {code(section.path)}" if section.path else ""
    if not hunk.numbered:
        yield "This hunk has no readable header, so its line numbers are unknown"
    elif found := line_at(text, hunk, line):
        if found.old is not None and found.new is not None:
            yield f"Unchanged: old line {found.old + 1}, new line {found.new + 1}{name}"
        elif found.new is not None:
            yield f"**Added**: new line {found.new + 1}{name}"
        elif found.old is not None:
            yield f"**Removed**: old line {found.old + 1}{name}"
    else:
        number = section.hunks.index(hunk) + 1
        inside = f", in {code(clip(context))}" if (context := heading(text, hunk)) else ""
        inside = "" if changes.record_of(section) else inside
        yield f"**Hunk {number} of {len(section.hunks)}**{name}{inside}"
        old, new = _lines(hunk, Side.OLD, hunk.old_length), _lines(hunk, Side.NEW, hunk.new_length)
        yield f"Old {old} → new {new}; +{hunk.added:,} −{hunk.removed:,}"
        yield _in_tree(analysis, section, hunk)
    yield from conflict_blocks(analysis, section, hunk)
    if changes.account:
        yield _against_wheels(changes.account, section)
    yield git_verdict(analysis, changes, section)


def _lines(hunk: Hunk, side: Side, length: int) -> str:
    before = hunk.first(side)
    if not length:
        return f"lines: none, after line {before}" if before else "lines: none"
    return f"line {before + 1}" if length == 1 else f"lines {before + 1}–{before + length}"


def _in_tree(analysis: Analysis, section: Section, hunk: Hunk) -> str:
    application = analysis.applications.get(section.start)
    placement = application and application.placements.get(hunk.line)
    if not application or not placement:
        return ""
    name = code(application.path)
    if placement.outcome is Outcome.APPLIES:
        offset = f" (offset {signed(placement.offset)})" if placement.offset else ""
        return f"✓ Applies to {name} at line {placement.start + 1}{offset}"
    if placement.outcome is Outcome.APPLIED:
        return f"✓ Already applied to {name}"
    return f"✗ Does not apply to {name}"
