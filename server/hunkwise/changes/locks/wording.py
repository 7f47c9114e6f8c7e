"""A changed package in words. All that is returned is safe to print, and not yet Markdown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from hunkwise.changes.locks.model import Movement, PackageChange
from hunkwise.lazy import regex
from hunkwise.syntax.locks.model import LockedRelease, LockFormat
from hunkwise.syntax.locks.names import lock_format
from hunkwise.syntax.model import Side
from hunkwise.wording import clip, count, escape_unprintable

_LONGEST = 60
_COMMIT_ID = regex(r"[0-9a-f]{40,64}")


def name_of(change: PackageChange) -> str:
    return escape_unprintable(clip(change.name or "(unknown package)", _LONGEST))


def versions_of(change: PackageChange) -> str:
    """Give `1.0 → 2.0`, or one side where there is no other or both are the same."""
    commits = [{_commit(release) for release in change.releases(side)} for side in Side]
    has_moved = all(commits) and commits[0] != commits[1]

    def words(release: LockedRelease) -> str:
        commit = _commit(release) if has_moved or not release.version else ""
        return " ".join(filter(None, (release.version, commit and f"@{commit}")))

    told = [
        ", ".join(dict.fromkeys(filter(None, map(words, change.releases(side))))) for side in Side
    ]
    if any(told) and change.old and change.new:
        told = [side or "?" for side in told]
    sides = (escape_unprintable(clip(side, _LONGEST)) for side in dict.fromkeys(told))
    return " → ".join(filter(None, sides))


def _commit(release: LockedRelease) -> str:
    commit = release.source.commit if release.source else ""
    return commit[:12] if _COMMIT_ID.fullmatch(commit) else commit


def label(change: PackageChange) -> str:
    return f"{name_of(change)} {versions_of(change)}".rstrip()


def why_nameless(change: PackageChange) -> str:
    """Say why a change has no package's name, and what would give it one."""
    if lock_format(change.lock) is LockFormat.REQUIREMENTS and any(r.source for r in change.new):
        return "the URL has no package's name; write it as NAME @ URL, or add #egg=NAME"
    return "the hunks do not tell their package; name the whole lock file with --repo or --root"


def totals(changes: Sequence[PackageChange], where: str = "") -> str:
    """Give `3 packages: 2 upgraded, 1 added`."""
    movements = Counter(change.movement for change in changes)
    kinds = ", ".join(f"{movements[each]:,} {each}" for each in Movement if movements[each])
    return count(len(changes), "package") + (where and f" in {where}") + (kinds and f": {kinds}")
