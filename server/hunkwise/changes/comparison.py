"""Two wheels compared directly, with no diff between them to read."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import gzipped, unpacked_line_counts
from hunkwise.changes.diff import comparison, writer
from hunkwise.changes.diff.line_diff import count_changed_lines
from hunkwise.changes.members import Members
from hunkwise.changes.memo import Memo
from hunkwise.changes.model import FileChange
from hunkwise.changes.verify.wheels import WheelAccount
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Progress
from hunkwise.syntax.model import Changeset, Status
from hunkwise.text import Text, from_bytes

if TYPE_CHECKING:
    from hunkwise.changes.locks.model import PackageChange


class Comparison(Changes):
    """Every change counts as shown, since it is known from the bytes themselves."""

    def __init__(self, pair: FilePair, progress: Progress) -> None:
        text, memo, changeset = Text.of(""), Memo(), Changeset(None, ())
        account = WheelAccount(text, pair, memo)
        super().__init__(text, changeset, memo, writer.upgrade_of(pair), account)
        changes = comparison.changed_files(pair, progress)
        self._compared = [_measured(pair, change, progress) for change in changes]

    def of_package(self, package: PackageChange) -> Comparison:
        """Give the same comparison, standing on a package's line in a lock diff."""
        placed = copy(self)
        placed.package = package
        return placed

    @lazy
    def files(self) -> list[FileChange]:
        return self._compared

    @property
    def compared_files(self) -> list[FileChange]:
        return self._compared


def _measured(pair: FilePair, change: FileChange, progress: Progress) -> FileChange:
    """Count a change's lines. A copy counts as new, as it does in the diffs that we write."""
    change = change._replace(compared=True)
    if change.same_bytes or (change.same_content and change.status is Status.RENAMED):
        return change._replace(counted=(0, 0))
    if (member := gzipped(pair, change)).form:
        return change._replace(counted=unpacked_line_counts(member, progress))
    members = Members.of(pair, change)
    if members.is_binary:
        return change
    old = "" if change.status is Status.COPIED else from_bytes(members.old.read())
    return change._replace(
        counted=count_changed_lines(old, from_bytes(members.new.read()), progress)
    )
