"""A document with its evidence. Each answer is worked out when it is first asked for."""

from __future__ import annotations

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from hunkwise.changes.apply.in_tree import InTree
from hunkwise.changes.changeset import Changes
from hunkwise.changes.comparison import Comparison
from hunkwise.changes.memo import Memo
from hunkwise.changes.model import RowPair, Verdict
from hunkwise.changes.review_order import Part, reading_order
from hunkwise.changes.signals.release import (
    Signal,
    invisible_characters,
    is_release,
    package_of,
    signals_of,
)
from hunkwise.changes.verify.account import Account
from hunkwise.changes.verify.distribution import DistributionAccount
from hunkwise.changes.verify.model import Basis, Tally
from hunkwise.changes.verify.wheels import WheelAccount
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import Evidence, FilePair, Level, Origin, OriginKind, Unavailable
from hunkwise.sources.files import Progress
from hunkwise.syntax.document import Document, Kind
from hunkwise.syntax.layout import is_own_file
from hunkwise.syntax.model import Changeset, Section
from hunkwise.syntax.upgrades import Form

if TYPE_CHECKING:
    from hunkwise.changes.locks.model import LockDiff
    from hunkwise.changes.locks.packages import Locks
    from hunkwise.changes.signals.behaviour import Behaviour

_LONGEST_READ_ALONE = 20_000


class Analysis(InTree):
    def __init__(
        self,
        document: Document,
        evidence: Evidence | None = None,
        memo: Memo | None = None,
        most_read: int | None = None,
    ) -> None:
        """`most_read` limits the files whose Python is read, except from wheels."""
        super().__init__(document, evidence or Evidence(), memo or Memo())
        self._most_read = most_read
        self._behaviours: dict[Changes, Behaviour] = {}
        self._lock = threading.Lock()
        self._changesets: list[Changes] | None = None
        self._reading_locks = threading.Lock()
        self._locks: Locks | None = None

    @classmethod
    def of_wheels(cls, pair: FilePair, progress: Progress) -> Analysis:
        """Compare two wheels with no document."""
        analysis = cls(Document.of(""), Evidence(made_from=pair))
        analysis._changesets = [Comparison(pair, progress)]
        return analysis

    @property
    def plain(self) -> Analysis:
        """The analysis of the decoded mail, or else this one."""
        return self._decoded or self

    @lazy
    def _decoded(self) -> Analysis | None:
        return Analysis(decoded, self.evidence) if (decoded := self.document.decoded) else None

    @property
    def changesets(self) -> list[Changes]:
        """Made once, since all threads must share each pair's account."""
        with self._lock:
            if self._changesets is None:
                self._changesets = list(self._with_evidence())
            return self._changesets

    def _with_evidence(self) -> Iterator[Changes]:
        accounts: dict[FilePair, WheelAccount] = {}
        for changeset, upgrade in zip(
            self.document.changesets, self.document.upgrades, strict=True
        ):
            wheels = self.evidence.wheels_for(upgrade)
            if isinstance(wheels, FilePair) and wheels not in accounts:
                accounts[wheels] = WheelAccount(self.text, wheels, self.memo)
            evidence = wheels if isinstance(wheels, Unavailable) else accounts[wheels]
            blobs = self.evidence.git.blobs if self.evidence.git else None
            yield Changes(self.text, changeset, self.memo, upgrade, evidence, blobs)

    @lazy
    def locks(self) -> Locks | None:
        """None if no lock file changes. One inside a release installs nothing, and is not read."""
        sections: dict[Changes, list[Section]] = {}
        for section in self.document.lock_sections:
            changes = self.changesets[bisect_right(self._starts, section.start) - 1]
            if not _is_in_release(changes, section):
                sections.setdefault(changes, []).append(section)
        if not sections:
            return None
        from hunkwise.changes.locks.packages import Locks

        with self._reading_locks:  # Made once, so that all threads share its downloads.
            self._locks = self._locks or Locks(self, sections)
        return self._locks if self._locks.diffs else None

    def locks_in(self, changes: Changes) -> list[LockDiff]:
        return self.locks.by_changeset.get(changes, []) if self.locks else []

    @lazy
    def account(self) -> Account:
        is_false_lock = self.locks.contradicts if self.locks else None
        return Account(
            self.document, self.changesets, self.evidence, self.applications, is_false_lock
        )

    @property
    def tally(self) -> Tally:
        if self.document.kind is not Kind.RECORD:
            return self.account.tally
        if self.distribution_account:
            return self.distribution_account.tally
        return Tally(unchecked=len(self.document.rows))

    @lazy
    def origins(self) -> list[Origin]:
        """Everything that the document was checked against."""
        tree, distribution = self.evidence.tree, self.evidence.distribution
        origins = [origin for pair in self.file_pairs for origin in pair.origins]
        if git := self.evidence.git:
            bases = {
                verification.basis
                for verification in self.account.shown
                if verification.verdict is not Verdict.UNCHECKED
            }
            location = git.blobs.repository.location
            for basis, level in ((Basis.COMMIT, Level.COMMIT), (Basis.BLOBS, Level.BLOB)):
                origins += [Origin(OriginKind.REPOSITORY, location, level=level)] * (basis in bases)
        if tree and self.applications:
            origins.append(Origin(OriginKind.TREE, tree.files.location))
        return list(dict.fromkeys([*origins, *(distribution.origins if distribution else ())]))

    @property
    def package_origins(self) -> list[Origin]:
        """The artifacts of a lock diff's packages that were compared."""
        contents = (c for p in (self.locks.packages if self.locks else ()) for c in p.contents)
        return list(dict.fromkeys(origin for each in contents for origin in each.origins))

    def changes_in(self, changeset: Changeset) -> Changes:
        index = bisect_left(self.document.changesets, changeset.start, key=attrgetter("start"))
        return self.changesets[index]

    def row_pair_at(self, line: int) -> tuple[Changes, RowPair] | None:
        """Find the rows of the file that a line in a diff of RECORD is about."""
        changeset, section, _, _ = self.document.locate(line)
        if not changeset or not section:
            return None
        changes = self.changes_in(changeset)
        return (changes, pair) if (pair := changes.pair_at(section, line)) else None

    def unchanged_file_at(self, line: int) -> str | None:
        """Name the file of a row whose content stays. RECORD's own row has no hash to tell by."""
        if not (found := self.row_pair_at(line)):
            return None
        changes, pair = found
        is_changed = pair.changed or changes.change_for(pair) or is_own_file(pair.path, "RECORD")
        return None if is_changed else pair.path

    @lazy
    def file_pairs(self) -> list[FilePair]:
        """The pairs of wheels that the document is checked against, each once."""
        return list(dict.fromkeys(filter(None, (changes.wheels for changes in self.changesets))))

    @lazy
    def distribution_account(self) -> DistributionAccount | None:
        """The verdict of each file, where the document is the RECORD of real files."""
        distribution, why = self.evidence.distribution, self.evidence.no_original
        return DistributionAccount(self.document.rows, distribution, why) if distribution else None

    @lazy
    def parts(self) -> list[Part]:
        """The document's own files, in reading order."""
        return reading_order(self.changesets, self.signals_in, self.is_only_reformatted)

    @lazy
    def review_parts(self) -> list[Part]:
        """Those, and then the files inside each package of a lock diff."""
        return [*self.parts, *(self.locks.parts if self.locks else ())]

    def is_only_reformatted(self, section: Section) -> bool:
        return bool(self.locks and (lock := self.locks.of(section)) and lock.is_only_reformatted)

    def signals_in(self, changesets: Iterable[Changes], *, of_code: bool = True) -> list[Signal]:
        """Gather some changesets' signals. `of_code` ones take reading Python."""
        found: list[Signal] = []
        for changes in changesets:
            found += self._plain_by_changeset[changes]
            found += [signal for lock in self.locks_in(changes) for signal in lock.signals]
            package = package_of(changes.upgrade)
            if of_code:
                found += [s._replace(package=package) for s in self.behaviour(changes).signals]
        return found

    @property
    def signals(self) -> list[Signal]:
        return self.signals_in(self.changesets) + self.package_signals

    @property
    def package_signals(self) -> list[Signal]:
        """Those of the indexes and of the contents of a lock diff's packages."""
        packages = self.locks.packages if self.locks else ()
        return [signal for package in packages for signal in package.found_signals]

    def reported_signals(self, changes: Changes) -> list[Signal]:
        """Gather the signals that are findings. The others are for the summary alone.

        What a commit's code does is none, and reading a huge diff's would take 40 times as long.
        """
        is_short = changes.changeset.end - changes.changeset.start <= _LONGEST_READ_ALONE
        of_code = is_release(changes) and not changes.commit and bool(changes.wheels or is_short)
        return self.signals_in([changes], of_code=of_code)

    def behaviour(self, changes: Changes) -> Behaviour:
        """Read a changeset's Python. Raises `StillReading` where patience is limited."""
        from hunkwise.changes.signals.behaviour import Behaviour

        if changes not in self._behaviours:
            room = None
            if self._most_read is not None and not changes.wheels:
                starts = attrgetter("start")
                above = bisect_left(self.document.sections, changes.changeset.start, key=starts)
                room = max(0, self._most_read - above)
            self._behaviours[changes] = Behaviour(changes, self.memo, room)
        return self._behaviours[changes]

    @lazy
    def _plain_by_changeset(self) -> dict[Changes, list[Signal]]:
        found = {changes: list(signals_of(changes)) for changes in self.changesets}
        for signal in invisible_characters(self.document, self.memo):
            found[self.changesets[bisect_right(self._starts, signal.span.line) - 1]].append(signal)
        return found

    @lazy
    def _starts(self) -> list[int]:
        return [changes.changeset.start for changes in self.changesets]


def _is_in_release(changes: Changes, section: Section) -> bool:
    upgrade = changes.upgrade
    is_in_sdist = (
        upgrade and upgrade.form is Form.SDISTS and (section.path or "").startswith(upgrade.roots)
    )
    return bool(changes.wheels or changes.changeset.title or is_in_sdist)
