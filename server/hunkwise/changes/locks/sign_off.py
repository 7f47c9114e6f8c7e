"""Approves the packages of a lock diff, for the command line and the editors alike."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.locks.approvals import approvals_for
from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.wording import label, why_nameless
from hunkwise.changes.model import Verdict
from hunkwise.sources.files import SourceError
from hunkwise.sources.git.identity import identity, login_name
from hunkwise.syntax.layout import normal_name
from hunkwise.wording import clip, escape_unprintable, quoted

_LONGEST_REVIEWER = 200
_MOST_NAMED = 30


class SignOff(NamedTuple):
    file: Path
    reviewer: str
    packages: list[Package]


def named(analysis: Analysis, names: Sequence[str]) -> list[Package]:
    """Find the packages of these names, or all for none. Raises `SourceError`."""
    if not analysis.locks:
        raise SourceError("this diff changes no lock file")
    packages = analysis.locks.packages
    known = sorted({package.change.name for package in packages if package.change.name})
    for name in names:
        if normal_name(name) not in known:
            listed = ", ".join(known[:_MOST_NAMED]) + " and others" * (len(known) > _MOST_NAMED)
            raise SourceError(
                f"this diff changes no package {quoted(name)}"
                + escape_unprintable(f"; it changes {listed}" * bool(known))
                + _unless_unread(analysis)
            )
    wanted = set(map(normal_name, names))
    return [package for package in packages if not names or package.change.name in wanted]


def sign_off(analysis: Analysis, packages: list[Package], reviewer: str, note: str) -> SignOff:
    """Record all of the packages that need it, or none. Raises `SourceError`."""
    evidence = analysis.evidence.locks
    if not evidence:
        raise SourceError("this diff belongs to no project, so it has no file of approvals")
    due = [package for package in packages if package.has_needs]
    if not due:
        why = _unless_unread(analysis) or ": no release or hash is new in the lock"
        raise SourceError(f"there is nothing to approve{why}")
    for package in due:
        if why := _objection(analysis, package):
            raise SourceError(f"nothing was approved. {label(package.change)}: {why}")
    file = evidence.approvals.path
    reviewer = " ".join((reviewer or identity(file.parent) or login_name()).split())
    if not reviewer:
        raise SourceError("nothing says who you are; set git's user.name")
    reviewer, day = clip(reviewer, _LONGEST_REVIEWER), datetime.now().astimezone().date()
    records = [each for p in due for each in approvals_for(p.change, reviewer, day, note.strip())]
    evidence.approvals.add(records)
    return SignOff(file, reviewer, due)


def _unless_unread(analysis: Analysis) -> str:
    """End a sentence about what a diff lacks, where part of a lock was not read."""
    spots = analysis.locks.blind_spots if analysis.locks else []
    return f", as far as it was read. {spots[0]}" if spots else ""


def _objection(analysis: Analysis, package: Package) -> str:
    if not package.change.name:
        return f"these lines need an approval, but {why_nameless(package.change)}"
    if fault := next(
        (fault for fault in package.faults if fault.is_proven or fault.can_be_settled), None
    ):
        return fault.message
    section = package.lock.section
    changeset = analysis.document.locate(section.start).changeset
    assert changeset
    verification = analysis.account.of_lines(analysis.changes_in(changeset), section)
    if verification.verdict is Verdict.CONTRADICTED:
        return f"its diff is contradicted by {verification.basis}; run hunkwise check"
    return ""
