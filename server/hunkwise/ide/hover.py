"""Hover text, in Markdown. Whatever comes from the document goes through `code` or `markdown`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FieldCheck, FileChange, RowPair, Verdict
from hunkwise.changes.verify.model import Basis
from hunkwise.changes.verify.wheels import WheelAccount
from hunkwise.ide import series
from hunkwise.ide.conflict_hover import conflict_blocks
from hunkwise.ide.overview import as_markdown, origins_in_markdown, overview
from hunkwise.sources.evidence import Origin
from hunkwise.syntax.lines import heading, line_at
from hunkwise.syntax.model import Commit, Hunk, Section, Side, Status, Title
from hunkwise.syntax.record import Field, Row
from hunkwise.text import Position, Span
from hunkwise.wording import clip, code, count, markdown, signed

_MOST_FILES = 5
_MARKS = {Verdict.VERIFIED: "✓", Verdict.CONTRADICTED: "✗", Verdict.UNCHECKED: "○"}


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover(analysis: Analysis, at: Position) -> Hover | None:
    blocks = list(filter(None, _blocks(analysis, at.line)))
    return Hover(analysis.text.line_span(at.line), "\n\n".join(blocks)) if blocks else None


def _blocks(analysis: Analysis, line: int) -> Iterable[str]:
    if analysis.evidence.listing:
        return series.hover_blocks(analysis, line)
    if row := analysis.document.row_at(line):
        return _record_row(analysis, row)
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
    if pair := changes.pair_at(section, line):
        return _changed_row(changes, pair)
    return _hunk(analysis, changes, section, hunk, line)


def _heading(analysis: Analysis, changes: Changes, title: Title | Commit) -> Iterator[str]:
    glance = overview(analysis, changes)
    if isinstance(title, Commit):
        yield f"Commit {code(title.identifier[:12])} {code(title.subject)}"
    else:
        yield f"**{markdown(glance.title)}**"
    yield as_markdown(glance, _MOST_FILES)


def _record_row(analysis: Analysis, row: Row) -> Iterator[str]:
    if not row.readable:
        return
    yield code(row.path)
    yield _listed([f"Size: {_size(row.size)}", *_hashes("Hash", row)])
    distribution = analysis.distribution_account
    checks = list(distribution.of_row(row).checks) if distribution else []
    yield _verdicts(
        checks,
        "the row states no hash"
        if distribution
        else "there is no .dist-info folder around this file",
    )


def _changed_row(changes: Changes, pair: RowPair) -> Iterator[str]:
    change, section = changes.change_for(pair), changes.section_for(pair)
    yield f"{code(pair.path)} — {_status_of_row(pair, change)}"
    old, new = pair.old, pair.new
    if old and new and pair.changed:
        facts = [_sizes(old.size, new.size), *_hashes("Old hash", old), *_hashes("New hash", new)]
    else:
        row = new or old
        facts = [f"Size: {_size(row.size)}", *_hashes("Hash", row)] if row else []
    if section:
        facts.append(f"Shown in this diff at line {section.start + 1:,}: {_line_counts(section)}")
    elif pair.changed or change:
        way = "; go to definition to read its diff" if changes.wheels else ""
        facts.append(f"**Not shown** in this diff{way}")
    yield _listed(facts)
    lacking = "the wheels are not available" + (
        ", and the diff holds too little of it" if section else ""
    )
    yield _verdicts(
        changes.row_checks.checks_for(pair), "the row states no hash" if changes.wheels else lacking
    )


def _status_of_row(pair: RowPair, change: FileChange | None) -> str:
    if change and change.status in (Status.RENAMED, Status.COPIED):
        verb = "moved" if change.status is Status.RENAMED else "copied"
        if pair.new:
            return f"**{verb}** from {code(change.old_path or '')}"
        return f"**{verb}** to {code(change.path or '')}"
    if pair.old and pair.new:
        return "**modified**" if pair.changed else "**unchanged**"
    return "**added**" if pair.new else "**removed**"


def _hashes(label: str, row: Row) -> Iterator[str]:
    if row.hash:
        yield f"{label}: {code(str(row.hash))}  \n  in hex: {code(row.hash.digest.hex())}"
    else:
        yield f"{label}: {'malformed' if row.hash_text else 'none'}"


def _size(size: int | None) -> str:
    return "not stated" if size is None else count(size, "byte")


def _sizes(old: int | None, new: int | None) -> str:
    if old is None or new is None:
        return f"Size: {_size(old)} → {_size(new)}"
    return (
        f"Size: {old:,} → {count(new, 'byte')} ({signed(new - old) if new != old else 'no change'})"
    )


def _verdicts(checks: list[FieldCheck], otherwise: str) -> str:
    """A line for each outcome, and always one about the hash, which alone proves content."""
    outcomes: dict[tuple[Verdict, str], list[str]] = {}
    for check in checks:
        name = "file" if check.field is Field.PATH else check.field.name.lower()
        outcomes.setdefault((check.verdict, check.against), []).append(name)
    lines = [
        _verdict(" and ".join(dict.fromkeys(names)).capitalize(), verdict, against)
        for (verdict, against), names in outcomes.items()
    ]
    if all(check.field is Field.SIZE for check in checks):
        lines.append(_verdict("Hash" if checks else "Hash and size", Verdict.UNCHECKED, otherwise))
    return "  \n".join(lines)


def _verdict(subject: str, verdict: Verdict, against: str) -> str:
    joint = {Verdict.VERIFIED: " against", Verdict.CONTRADICTED: " by", Verdict.UNCHECKED: ":"}
    return f"{_MARKS[verdict]} {subject} **{verdict}**{joint[verdict]} {markdown(against)}"


def _file(analysis: Analysis, changes: Changes, section: Section) -> Iterator[str]:
    change = changes.change_of(section)
    origin = change.old_path and change.old_path != change.path
    joint = "from" if change.status in (Status.RENAMED, Status.COPIED) else "and was"
    was = f" {joint} {code(change.old_path or '')}" if origin else ""
    yield f"{code(change.path) if change.path else 'Unnamed file'} — **{change.status}**{was}"
    facts = [_line_counts(section)]
    if change.old_size is not None and change.new_size is not None:
        facts.append(_sizes(change.old_size, change.new_size))
    elif change.growth is not None:
        facts.append(f"Size: {_size(abs(change.growth))}")
    if section.old_mode and section.new_mode and section.old_mode != section.new_mode:
        facts.append(f"Mode: {code(section.old_mode)} → {code(section.new_mode)}")
    yield _listed(facts)
    if changes.account:
        yield _against_wheels(changes.account, section)
        yield origins_in_markdown([Origin.of_wheel(wheel) for wheel in changes.account.pair])
    elif change.rows:
        yield _verdicts(changes.row_checks.checks_for(change.rows), "the wheels are not available")
    elif changes.is_upgrade:
        yield _verdict("Content", Verdict.UNCHECKED, "the wheels are not available")


def _against_wheels(account: WheelAccount, section: Section) -> str:
    verification = account.verification(section)
    return _verdict("File", verification.verdict, verification.reason or Basis.WHEELS)


def _line_counts(section: Section) -> str:
    if not section.hunks:
        return "Binary file" if section.binary else "No lines change"
    return f"+{section.added:,} −{section.removed:,} lines in {count(len(section.hunks), 'hunk')}"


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


def _listed(facts: Iterable[str]) -> str:
    return "\n".join(f"- {fact}" for fact in facts)
