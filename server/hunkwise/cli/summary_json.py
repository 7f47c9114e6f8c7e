"""`hunkwise summary --format json`, whose fields docs/command-line.md describes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.content import line_counts
from hunkwise.changes.model import Verdict
from hunkwise.changes.python.symbols import symbols_of
from hunkwise.changes.reading import move_of
from hunkwise.changes.review_order import Entry
from hunkwise.changes.signals.model import Signal
from hunkwise.changes.unknowns import unknowns
from hunkwise.cli import series, tally
from hunkwise.rules.patch_status import PatchStatus


def as_json(
    analyses: Sequence[Analysis], errors: Mapping[str, int], patches: Sequence[series.PatchLine]
) -> dict[str, object]:
    """Describe one diff, or the patches of a series as one."""
    files: list[dict[str, object]] = []
    for analysis in analyses:
        files += _files(analysis, first_rank=len(files) + 1)
    verdicts = [analysis.account.verdict for analysis in analyses]
    if any(not j or j.status in (PatchStatus.MISSING, PatchStatus.UNCHECKED) for _, j in patches):
        verdicts.append(Verdict.UNCHECKED)
    completes = {analysis.account.complete for analysis in analyses}
    origins = dict.fromkeys(
        origin for analysis in analyses for origin in (*analysis.origins, *analysis.package_origins)
    )
    return {
        "verdict": Verdict.weakest(verdicts),
        "complete": False if False in completes else completes == {True} or None,
        "evidence": [
            {"kind": kind, "location": str(location), "sha256": sha256}
            | ({"level": level} if level else {})
            for kind, location, sha256, level in tally.nearby(origins)
        ],
        "errors": dict(errors),
        "files": files,
        "signals": [signal_json(signal) for analysis in analyses for signal in analysis.signals],
        "packages": [each for analysis in analyses for each in _packages(analysis)],
        "patches": list(series.as_json(patches)),
        "unknown": [*dict.fromkeys(unknown for one in analyses for unknown in _unknowns(one))],
    }


def _packages(analysis: Analysis) -> list[dict[str, object]]:
    """Lines whose package the hunks do not tell are under `unknown`."""
    if not (locks := analysis.locks):
        return []
    from hunkwise.cli import package_summary

    return [package_summary.as_json(each) for each in locks.packages if each.change.name]


def _unknowns(analysis: Analysis) -> Iterator[str]:
    yield from unknowns(analysis, analysis.changesets)
    for package in analysis.locks.packages if analysis.locks else ():
        yield from (f"{package.change.name}: {unknown}" for unknown in package.unknowns)


def _files(analysis: Analysis, first_rank: int) -> list[dict[str, object]]:
    ordered = (entry for part in analysis.parts for entry in part.entries)
    ranked = {id(entry.change): (rank, entry) for rank, entry in enumerate(ordered, first_rank)}
    files = [change for changes in analysis.changesets for change in changes.files]
    files.sort(key=lambda change: not change.shown)
    return [_file(analysis, *ranked[id(change)]) for change in files]


def _file(analysis: Analysis, rank: int, entry: Entry) -> dict[str, object]:
    group, change, changes = entry
    added, removed = line_counts(changes.wheels, change) or (None, None)
    symbols = symbols_of(changes, change, analysis.memo)
    move = move_of(changes, change)
    return {
        "path": change.path,
        "old_path": change.old_path,
        "status": change.status,
        "similar_to": move and (move.old_path if move.path == change.path else move.path),
        "shown": change.shown,
        "added": added,
        "removed": removed,
        "old_size": change.old_size,
        "new_size": change.new_size,
        "verdict": analysis.account.of_change(changes, change).verdict,
        "rank": rank,
        "group": group,
        "commit": changes.commit and changes.commit.identifier,
        "subject": changes.commit and changes.commit.subject,
        "symbols": [{"name": each.name, "status": each.status} for each in symbols.changed],
        "symbols_from": symbols.source,
    }


def signal_json(signal: Signal) -> dict[str, object]:
    return {
        "kind": signal.kind,
        "subject": signal.subject,
        "path": signal.path,
        "extra": signal.extra,
        "message": signal.message,
        "line": signal.line,
        "package": signal.package,
    } | ({"names": signal.names} if signal.names else {})
