"""Puts a lock diff's faults and missing approvals in words. Loaded only for a lock diff."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.locks.approvals import Lack
from hunkwise.changes.locks.model import FaultKind, PackageChange
from hunkwise.changes.locks.packages import Locks
from hunkwise.changes.locks.wording import label, name_of, why_nameless
from hunkwise.rules.claims import HASH_MISMATCH, SIZE_MISMATCH
from hunkwise.rules.inputs import NOT_CHECKED, TOO_LARGE
from hunkwise.rules.locks import ARTIFACT_NAME_MISMATCH, UNREVIEWED_UPGRADE
from hunkwise.rules.model import Finding, Severity
from hunkwise.rules.rows import MALFORMED_HASH, MALFORMED_SIZE
from hunkwise.sources.files import SourceError
from hunkwise.text import Text
from hunkwise.wording import clip, count, escape_unprintable

_LONGEST_SOURCE = 200
_RULES = {
    FaultKind.MALFORMED_HASH: MALFORMED_HASH,
    FaultKind.MALFORMED_SIZE: MALFORMED_SIZE,
    FaultKind.WRONG_FILE: ARTIFACT_NAME_MISMATCH,
    FaultKind.HASH_MISMATCH: HASH_MISMATCH,
    FaultKind.SIZE_MISMATCH: SIZE_MISMATCH,
}


def findings(locks: Locks, text: Text) -> Iterator[Finding]:
    faults = [fault for lock in locks.diffs for fault in lock.faults]
    faults += [fault for package in locks.packages for fault in package.artifacts.faults]
    for fault in faults:
        at_most = Severity.ERROR if fault.is_proven else Severity.WARNING
        yield _RULES[fault.kind].at(fault.span, fault.message, at_most=at_most)
    for lock in locks.diffs:
        span = text.line_span(lock.section.start)
        if isinstance(locks.approvals, SourceError):
            yield UNREVIEWED_UPGRADE.at(span, f"No approval counts. {locks.approvals}")
        for spot in lock.blind_spots:
            if lock.is_past_limit:
                yield TOO_LARGE.at(span, spot)
            if locks.approvals is not None:
                yield UNREVIEWED_UPGRADE.at(span, f"No approval covers what is unknown. {spot}")
            elif not lock.is_past_limit:
                yield NOT_CHECKED.at(span, spot)
        if uncovered := lock.uncovered:
            # No approval can be given for these, so an error could not be cleared.
            rule = UNREVIEWED_UPGRADE if uncovered.was_all_pinned else NOT_CHECKED
            yield rule.at(uncovered.span, uncovered.message, at_most=Severity.WARNING)
    for package in locks.packages:
        for lack in package.standing.lacks if package.standing else ():
            yield _unreviewed(package.change, lack)


def _unreviewed(change: PackageChange, lack: Lack) -> Finding:
    need, nearest, hashes, hosts, is_other_source = lack
    release, span = need.release, change.span
    if not change.name:
        why = why_nameless(change)
        return UNREVIEWED_UPGRADE.at(span, f"No approval covers these lines, and {why}")
    advice = f"review it, then run hunkwise approve DIFF --package {name_of(change)}"
    if not nearest:
        return UNREVIEWED_UPGRADE.at(span, f"{label(change)} is not approved; {advice}")
    if is_other_source and release.source:
        was, now = (
            clip(each, _LONGEST_SOURCE) for each in (nearest.source, release.source.location)
        )
        but = f"from {was or 'another source'}, not from {now or 'the default index'}"
    elif hashes:
        others = f" and {count(len(hashes) - 1, 'other')}" * (len(hashes) > 1)
        but = f"without the hash {hashes[0]}{others}"
        own = (a for a in release.artifacts if hashes[0].partition(":")[2] in a.hashes.values())
        span = next((artifact.hash_span for artifact in own if artifact.hash_span), span)
    elif hosts:
        but = f"not with a file from {clip(hosts[0])}"
    else:
        but = "with hashes, and the lock has a file with none" if need.is_unhashed else "otherwise"
    approved = f"{name_of(change)} {clip(release.version or nearest.version)}".rstrip()
    message = f"{approved} is approved, but {but}; {advice}"
    return UNREVIEWED_UPGRADE.at(span, escape_unprintable(message))
