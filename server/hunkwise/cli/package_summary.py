"""The packages of a lock diff in `hunkwise summary`, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from hunkwise.changes.locks.alike import Alike, grouped
from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.packages import Locks
from hunkwise.changes.locks.wording import name_of
from hunkwise.cli.summary_text import Page
from hunkwise.cli.terminal import inert
from hunkwise.ide import packages
from hunkwise.syntax.model import Side

_MOST_SIGNALS = 4
_WEIGHTY = ("contradicted", "no")


def text_lines(locks: Locks, listed: Sequence[Package], page: Page, whole: bool) -> Iterator[str]:
    """Write the table, each package's signals, and what was read. `whole` leaves nothing out."""
    groups = grouped(listed)
    yield from (page.paint(line, "bold") for line in page.wrapped(packages.totals(groups)))
    yield from _table(packages.table(locks, groups, brief=not whole), page)
    yield from page.wrapped(packages.other_changes(locks), "  ")
    for alike in groups:
        if lines := list(_about(alike.package, page, whole)):
            heading = packages.heading(alike, with_locks=locks.has_several_files, brief=not whole)
            yield from ("", page.paint(inert(heading), "bold", "yellow"), *lines)
    yield from ("", page.paint("Artifacts", "bold"))
    for line in _artifacts(groups, whole):
        yield from (page.paint(part, "dim") for part in page.wrapped(line, "  "))


def _table(rows: list[list[str]], page: Page) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        line = inert("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
        is_weighty = any(cell.partition(",")[0] in _WEIGHTY for cell in row[1:])
        yield page.paint(line, "red") if is_weighty else line if number else page.paint(line, "dim")


def _about(package: Package, page: Page, whole: bool) -> Iterator[str]:
    for fault in package.faults:
        yield from page.wrapped(fault.message, "  ✗ ")
    signals = packages.package_headlines(package, brief=not whole)
    shown = signals if whole or len(signals) <= _MOST_SIGNALS + 1 else signals[:_MOST_SIGNALS]
    for signal in shown:
        yield from page.wrapped(signal.text, "  • ")
    if len(shown) < len(signals):
        rest = f"and more; --package {name_of(package.change)} lists them"
        yield from (page.paint(line, "dim") for line in page.wrapped(rest, "  … "))
    for unknown in package.unknowns:
        yield from page.wrapped(unknown, "  ? ")


def _artifacts(listed: Sequence[Alike], whole: bool) -> Iterator[str]:
    """Packages of which the same is said, such as that none was downloaded, share a line."""
    names: dict[str, list[str]] = {}
    rows = Counter(alike.package.change.name for alike in listed)
    has_several_locks = len({lock for alike in listed for lock in alike.locks}) > 1
    for alike in listed:
        package, name = alike.package, name_of(alike.package.change)
        if has_several_locks and rows[package.change.name] > 1:
            name += f" ({packages.lock_names(alike, brief=not whole)})"
        for line in (
            packages.artifact_lines(package) if whole else [packages.artifacts_line(package)]
        ):
            names.setdefault(line, []).append(name)
    yield from (f"{', '.join(dict.fromkeys(own))}: {line}" for line, own in names.items() if line)
    if any(alike.package.can_be_fetched for alike in listed):
        yield "Pass --fetch to download them from your package index, or --wheels DIR"


def as_json(package: Package) -> dict[str, object]:
    change, artifacts, found = package.change, package.artifacts, package.standing
    contents = [each for each in package.contents if not each.failure]
    return {
        "name": change.name,
        "status": change.status,
        "old": change.versions(Side.OLD),
        "new": change.versions(Side.NEW),
        "lock": change.lock,
        "change": change.movement,
        "verdict": packages.verdict(package),
        "read": [path.name for path in artifacts.read],
        "not_read": [{"name": name, "reason": reason} for name, _, reason in artifacts.unread],
        "why_not_read": package.why_not or None,
        "changed_files": sum(each.files for each in contents) if contents else None,
        "uploaded": artifacts.uploaded and artifacts.uploaded.isoformat(),
        "approved": found and not found.lacks,
    }
