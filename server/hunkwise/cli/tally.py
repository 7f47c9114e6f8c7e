"""What `check` was able to check, and against what, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from hunkwise.changes.verify.model import Tally
from hunkwise.cli.reports import Report
from hunkwise.cli.terminal import inert
from hunkwise.ide.overview import describe_tally
from hunkwise.rules.model import Severity
from hunkwise.sources.evidence import Origin
from hunkwise.wording import clip, count, escape_unprintable

_NOUNS = {Severity.INFO: "note"}
_MOST_NAMED = 5


def origins(reports: list[Report]) -> list[Origin]:
    return nearby(dict.fromkeys(origin for report in reports for origin in report.origins))


def nearby(origins: Iterable[Origin]) -> list[Origin]:
    """Shorten the locations that are within the working folder."""
    here = Path.cwd()
    return [
        origin._replace(location=origin.location.relative_to(here))
        if origin.location.is_relative_to(here)
        else origin
        for origin in origins
    ]


def _unchecked_lines(reports: list[Report]) -> Iterator[str]:
    for report in reports:
        for reason, paths in report.unchecked:
            names = ", ".join(map(clip, paths[:_MOST_NAMED]))
            rest = f" and {len(paths) - _MOST_NAMED:,} more" * (len(paths) > _MOST_NAMED)
            yield inert(escape_unprintable(f"{report.path}: not checked: {names}{rest}: {reason}"))


def closing_lines(
    reports: list[Report], tally: Tally, *, fixed: int, failures: int
) -> Iterator[str]:
    """Name the evidence, then end with one line that says what was found and what was not read."""
    yield from _unchecked_lines(reports)
    for origin in origins(reports):
        yield inert(escape_unprintable(f"Against {origin}"))
    findings = [finding for report in reports for finding in report.findings]
    levels = Counter(finding.severity for finding in findings)
    counts = ", ".join(count(levels[s], _NOUNS.get(s, s.value)) for s in Severity if levels[s])
    silence = "nothing to report" if tally.is_all_verified and not failures else "no findings"
    sentences = [
        f"Checked {count(len(reports), 'document')}: {counts or silence}.",
        f"Files: {describe_tally(tally)}.",
    ]
    if any(report.packages for report in reports):
        from hunkwise.changes.locks.alike import grouped
        from hunkwise.ide.packages import artifacts_line, heading, reading

        groups = [alike for report in reports for alike in grouped(report.packages)]
        with_locks = len({lock for alike in groups for lock in alike.locks}) > 1
        for alike in groups:
            if alike.package.is_read:
                name = heading(alike, with_locks=with_locks)
                yield inert(f"{name}: {artifacts_line(alike.package)}")
        sentences.append(f"Packages: {reading([alike.package for alike in groups])}.")
    if failures:
        sentences.append(f"{count(failures, 'check')} could not be made.")
    if fixed:
        sentences.append(f"Fixed {fixed:,}.")
    if fixable := sum(bool(finding.fix and finding.fix.safe) for finding in findings):
        sentences.append(f"{fixable:,} fixable with --fix.")
    yield " ".join(sentences)
