"""`hunkwise summary --format json`, whose fields docs/command-line.md describes."""

from __future__ import annotations

from collections.abc import Mapping

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.review_order import Entry, line_counts
from hunkwise.changes.signals.model import Signal
from hunkwise.cli import tally
from hunkwise.ide.overview import unknowns


def as_json(analysis: Analysis, errors: Mapping[str, int]) -> dict[str, object]:
    ordered = (entry for part in analysis.parts for entry in part.entries)
    ranked = {id(entry.change): (rank, entry) for rank, entry in enumerate(ordered, 1)}
    files = [change for changes in analysis.changesets for change in changes.files]
    return {
        "verdict": analysis.account.verdict,
        "complete": analysis.account.complete,
        "evidence": [
            {"kind": kind, "location": str(location), "sha256": sha256}
            | ({"level": level} if level else {})
            for kind, location, sha256, level in tally.nearby(analysis.origins)
        ],
        "errors": dict(errors),
        "files": [
            _file(analysis, *ranked[id(change)])
            for change in sorted(files, key=lambda change: not change.shown)
        ],
        "signals": list(map(_signal, analysis.signals)),
        "unknown": list(unknowns(analysis, analysis.changesets)),
    }


def _file(analysis: Analysis, rank: int, entry: Entry) -> dict[str, object]:
    group, change, changes = entry
    added, removed = line_counts(changes, change) or (None, None)
    return {
        "path": change.path,
        "old_path": change.old_path,
        "status": change.status,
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
    }


def _signal(signal: Signal) -> dict[str, object]:
    return {
        "kind": signal.kind,
        "subject": signal.subject,
        "path": signal.path,
        "extra": signal.extra,
        "message": signal.message,
        "line": signal.line,
        "package": signal.package,
    }
