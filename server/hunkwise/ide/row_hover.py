"""What a hover says of a row, in a RECORD or in a diff of one."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import FieldCheck, FileChange, RowPair, Verdict
from hunkwise.ide.hover_wording import (
    line_counts,
    listed,
    reading_aids,
    size_text,
    sizes_line,
    verdict_line,
)
from hunkwise.syntax import layout
from hunkwise.syntax.model import Status
from hunkwise.syntax.record import Field, Row
from hunkwise.syntax.upgrades import Form
from hunkwise.wording import code


def record_row(analysis: Analysis, row: Row) -> Iterator[str]:
    if not row.readable:
        return
    yield code(row.path)
    yield listed([f"Size: {size_text(row.size)}", *_hashes("Hash", row)])
    distribution = analysis.distribution_account
    checks = list(distribution.of_row(row).checks) if distribution else []
    yield row_verdicts(
        checks,
        "the row states no hash"
        if distribution
        else "there is no .dist-info folder around this file",
    )


def changed_row(changes: Changes, pair: RowPair) -> Iterator[str]:
    change, section = changes.change_for(pair), changes.section_for(pair)
    yield f"{code(pair.path)} — {_status_of_row(pair, change)}"
    old, new = pair.old, pair.new
    if old and new and pair.changed:
        facts = [
            sizes_line(old.size, new.size),
            *_hashes("Old hash", old),
            *_hashes("New hash", new),
        ]
    else:
        row = new or old
        facts = [f"Size: {size_text(row.size)}", *_hashes("Hash", row)] if row else []
    if section:
        facts.append(f"Shown in this diff at line {section.start + 1:,}: {line_counts(section)}")
    elif pair.changed or change:
        facts.append(f"**Not shown** in this diff; {_way_to_read(changes)}")
    yield listed([*facts, *reading_aids(changes, change)])
    if _is_of_record(pair):
        yield verdict_line("Hash and size", Verdict.UNCHECKED, "RECORD cannot hold its own hash")
        return
    lacking = "the wheels are not available" + (
        ", and the diff holds too little of it" if section else ""
    )
    yield row_verdicts(
        changes.row_checks.checks_for(pair), "the row states no hash" if changes.wheels else lacking
    )


def _way_to_read(changes: Changes) -> str:
    if changes.wheels or (changes.git and changes.git.commit):
        return "go to definition to read its diff"
    if not changes.upgrade or changes.upgrade.form is Form.SDISTS:
        return "to read it, make the diff again with this file in it"
    by_lens = "download them with the lens at the top, or " * (changes.upgrade.form is Form.WHEELS)
    return f"reading it takes both wheels: {by_lens}name their folder in the `wheels` setting"


def _is_of_record(pair: RowPair) -> bool:
    """Tell RECORD's own row, which reads the same however RECORD changes."""
    row = pair.new or pair.old
    return bool(row and not row.hash_text and layout.is_own_file(row.path, "RECORD"))


def _status_of_row(pair: RowPair, change: FileChange | None) -> str:
    if pair.old and pair.new and _is_of_record(pair):
        return "**modified**: it is the list that you are reading"
    if change and change.status.has_source:
        verb = "moved" if change.status is Status.RENAMED else "copied"
        if pair.new:
            return f"**{verb}** from {code(change.old_path or '')}"
        return f"**{verb}** to {code(change.path or '')}"
    if pair.old and pair.new:
        if pair.changed:
            return "**modified**"
        if change:
            return "**modified**, though its row is the same"
        return (
            "**unchanged**" if pair.new.hash else "the same row, with no hash to tell a change by"
        )
    return "**added**" if pair.new else "**removed**"


def _hashes(label: str, row: Row) -> Iterator[str]:
    if row.hash:
        yield f"{label}: {code(str(row.hash))}  \n  in hex: {code(row.hash.digest.hex())}"
    else:
        yield f"{label}: {'malformed' if row.hash_text else 'none'}"


def row_verdicts(checks: list[FieldCheck], otherwise: str) -> str:
    """A line for each outcome, and always one about the hash, which alone proves content."""
    outcomes: dict[tuple[Verdict, str], list[str]] = {}
    for check in checks:
        name = "file" if check.field is Field.PATH else check.field.name.lower()
        outcomes.setdefault((check.verdict, check.against), []).append(name)
    lines = [
        verdict_line(" and ".join(dict.fromkeys(names)).capitalize(), verdict, against)
        for (verdict, against), names in outcomes.items()
    ]
    if all(check.field is Field.SIZE for check in checks):
        lines.append(
            verdict_line("Hash" if checks else "Hash and size", Verdict.UNCHECKED, otherwise)
        )
    return "  \n".join(lines)
