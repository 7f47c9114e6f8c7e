"""Reads what was chosen of one changed package, and accounts for the files left unread."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from hunkwise.changes.locks import choice, index_signals, platforms
from hunkwise.changes.locks.choice import Choice, Step, is_wheel
from hunkwise.changes.locks.model import (
    ArtifactPair,
    FaultKind,
    LockFault,
    PackageArtifacts,
    PackageChange,
    Unread,
)
from hunkwise.changes.locks.ties import Ties, show
from hunkwise.changes.signals.model import Signal
from hunkwise.sources.artifact_spec import best_for_this_machine
from hunkwise.sources.evidence import Cause, Unavailable
from hunkwise.sources.files import Archive, SourceError
from hunkwise.sources.index.answers import Release
from hunkwise.sources.locked import LockedFiles
from hunkwise.syntax import layout
from hunkwise.syntax.locks.model import LockedArtifact
from hunkwise.syntax.model import Side
from hunkwise.wording import count


class Plan:
    """What is to be read of one package, going by the files and the answers so far."""

    def __init__(self, package: PackageChange, files: LockedFiles) -> None:
        self._package, self._files = package, files
        self._ties = {
            (side, id(locked)): Ties(release, locked, side, package, files)
            for side, release, locked in choice.releases(package)
        }
        self._steps: list[tuple[Step, Ties | None, Ties, Choice]] = []
        for step in choice.steps(package) if self._ties else ():
            old, new = self._ties.get((Side.OLD, id(step.old))), self._ties[Side.NEW, id(step.new)]
            self._steps.append((step, old, new, choice.choose(step, old, new)))
        self._pairs: list[ArtifactPair] = []
        self._read: dict[Path, bool] = {}
        """With whether each is tied by a hash."""
        self._unread: dict[tuple[str, Side], str] = {}
        self._why_not: list[str] = []
        self._notes: list[str] = []
        self._warnings: list[LockFault] = []
        self._failure: Unavailable | None = None

    def downloads(self) -> Iterator[tuple[Release, str]]:
        for _, old, new, chosen in self._steps:
            wanted = [(new, name) for name in self._other_wheels(new, chosen)]
            if chosen.new and (
                not old or chosen.old or choice.can_be_shown_whole(old, new, chosen.new)
            ):
                wanted.append((new, chosen.new))
            if old and chosen.old:
                wanted.append((old, chosen.old))
            for ties, name in wanted:
                if name in ties.usable and not ties.usable[name].path:
                    yield ties.release, name

    def carry_out(self) -> PackageArtifacts:
        package = self._package
        if why := choice.why_nothing(package):
            return PackageArtifacts(why_not=why)
        self._why_not += filter(None, map(choice.why_unread, package.new))
        signals: list[Signal] = []
        wheel_of: dict[Signal, Path] = {}
        for step, old, new, chosen in self._steps:
            signals += index_signals.signals(package, old, new)
            if pair := self._pair(step, old, new, chosen):
                self._pairs.append(pair)
                wheel_of |= self._compare_platforms(new, chosen)
            self._account(step, new, has_pair=bool(pair))
        if not self._steps and not self._why_not:
            self._why_not.append("no file of it is new in the lock")
        # A line that both sides have gets one fault, the new side's.
        faults = dict.fromkeys(self._warnings)
        for ties in reversed(self._ties.values()):
            taken = {fault.span for fault in faults} - {package.span}
            faults.update({fault: None for fault in ties.faults if fault.span not in taken})
        untied = tuple(path for path, is_tied in self._read.items() if not is_tied)
        self._notes += (f"{show(path.name)} is not tied to the lock by a hash" for path in untied)
        return PackageArtifacts(
            pairs=tuple(self._pairs),
            read=tuple(self._read),
            unread=tuple(Unread(*key, reason) for key, reason in self._unread.items()),
            faults=tuple(sorted(faults, key=lambda fault: fault.span)),
            signals=(*signals, *wheel_of),
            uploaded=index_signals.uploaded(self._steps[-1][2]) if self._steps else None,
            why_not="; ".join(dict.fromkeys(self._why_not)),
            failure=self._failure if self._files.is_asked_for else None,
            untied=untied,
            notes=tuple(dict.fromkeys(self._notes)),
            wheel_of=wheel_of,
        )

    def _pair(self, step: Step, old: Ties | None, new: Ties, chosen: Choice) -> ArtifactPair | None:
        if not chosen.new:
            self._lacks(new, "file", is_fresh=step.fresh is not None)
            return None
        if not old and any(not locked.version for locked in self._package.old):
            self._why_not.append("the diff does not show its old version")
            return None
        if old and not chosen.old and chosen.new not in new.refused:
            kind = "wheel" if is_wheel(chosen.new) else "sdist"
            if not choice.can_be_shown_whole(old, new, chosen.new):
                why = self._lacks(old, kind)
                listed = [artifact.name for artifact in old.locked.artifacts if artifact.name]
                name = choice.most_like(chosen.new, listed) or str(old.release)
                self._unread[name, Side.OLD] = old.refused.get(name, why)
                self._unread[chosen.new, Side.NEW] = "there is no old file to compare it with"
                return None
            lack = "has no like file"
            if not choice.has_no_like(old, new):
                lack = f"has no {kind} to compare with"
                self._warn_withdrawn(old, kind)
            self._notes.append(f"{old.release} {lack}, so all of the new one is shown")
        after = self._open(new, chosen.new, self._why_not)
        before = self._open(old, chosen.old, self._why_not) if old and chosen.old else None
        if not after or (chosen.old and not before):
            return None
        if before == after:
            self._why_not.append("its file is the same as before")
            self._unread[chosen.new, Side.NEW] = "it is the same as before"
            return None
        if old and before:
            self._read[before] = old.is_tied(before.name)
        self._read[after] = new.is_tied(after.name)
        if self._package.old and not old:
            self._notes.append(
                "the old release is not from an index, so all of the new one is shown"
            )
        if new.answer.shortfall and not new.answer.offers:
            self._notes.append(f"not compared with the index: {new.answer.shortfall.message}")
        elif new.answer.shortfall:
            self._notes.append("a source could not be asked, so some locked files were not checked")
        if new.uncompared:
            some = count(new.uncompared, "other file")
            self._notes.append(f"the index gives no hash to check for {some} of {new.release}")
        return ArtifactPair(before, after)

    def _warn_withdrawn(self, old: Ties, kind: str) -> None:
        shortfall = old.answer.shortfall
        why = (
            shortfall.message if shortfall else f"no locked {kind} of {old.release} is on the index"
        )
        message = f"The old {kind} may have been withdrawn, so the new one is read whole: {why}."
        span = self._package.span
        self._warnings.append(LockFault(FaultKind.HASH_MISMATCH, span, message, is_proven=False))

    def _lacks(self, ties: Ties, kind: str, *, is_fresh: bool = False) -> str:
        """Note that a release has no file to read, or no fresh one, and give the reason."""
        finder, newly = self._files.finder, "newly " * is_fresh
        what = f"no {newly}locked {kind} of {ties.release}"
        if ties.locked.artifacts and not ties.locked.has_all_artifacts and not is_fresh:
            what += " that the diff shows"
        if ties.has_mismatch:
            self._why_not.append(why := f"the {kind} of {ties.release} does not match the lock")
            return why
        if ties.refused:
            failure = Unavailable(Cause.UNREADABLE, next(iter(ties.refused.values())))
        elif why := next(iter(ties.answer.failures.values()), ""):
            failure = Unavailable(Cause.UNREADABLE, why)
        elif ties.answer.shortfall:
            failure = ties.answer.shortfall
        elif finder.fetch:
            failure = Unavailable(Cause.NOT_FOUND, f"{what} is on the index")
        elif self._files.is_asked_for:
            failure = Unavailable(Cause.NOT_FOUND, f"{what} is in {finder.folders[0]}")
        else:
            why = f"{what} is downloaded" if is_fresh else f"{ties.release} is not downloaded"
            failure = Unavailable(Cause.NOT_OFFERED, why)
        self._failure = self._failure or failure
        self._why_not.append(failure.message)
        return failure.message

    def _open(self, ties: Ties, name: str, reasons: list[str]) -> Path | None:
        """Give the path of a file that can be read, or else note why it cannot."""
        copy = ties.usable.get(name)
        if not copy and name in ties.entries:
            self._unread[name, ties.side] = ties.refused[name]
            reasons.append(f"{show(name)} does not match the lock")
            return None
        if copy and copy.path:
            try:
                self._files.derive(copy.path, _nothing)
                return copy.path
            except SourceError as error:
                why = str(error)
        elif copy:
            why = ties.answer.failures.get(name, f"{show(name)} is gone from the cache")
        else:
            why = ties.refused[name]
        reasons.append(why)
        self._fail(ties, name, why)
        return None

    def _fail(self, ties: Ties, name: str, why: str) -> None:
        self._unread[name, ties.side] = why
        self._failure = self._failure or Unavailable(Cause.UNREADABLE, why)

    def _other_wheels(self, new: Ties, chosen: Choice) -> list[str]:
        names = new.usable if self._files.all_wheels and chosen.new in new.usable else ()
        return sorted(name for name in names if is_wheel(name) and name != chosen.new)

    def _compare_platforms(self, new: Ties, chosen: Choice) -> dict[Signal, Path]:
        others = self._other_wheels(new, chosen)
        wheels: dict[Path, platforms.Inventory] = {}
        for name in filter(is_wheel, [chosen.new or "", *others] if others else ()):
            if path := self._open(new, name, []):
                try:
                    wheels[path] = self._files.derive(path, platforms.inventory)
                except SourceError as error:
                    self._fail(new, name, str(error))
                else:
                    self._read[path] = new.is_tied(name)
        if not wheels:
            return {}
        compared = next(iter(wheels))
        if compared.name != chosen.new:
            by_name = {wheel.name: wheel for wheel in wheels}
            compared = by_name[best_for_this_machine(by_name)]
            self._notes.append(
                f"the wheels were held against {show(compared.name)}, which is not shown"
            )
        return platforms.signals(self._package, compared, wheels)

    def _account(self, step: Step, new: Ties, has_pair: bool) -> None:
        """Give a reason for each of a release's files that was not read."""
        spellings = sorted(new.entries, key=lambda name: name in new.usable)
        names = {id(new.entries[name]): name for name in spellings}
        read = {path.name for path in self._read}
        listed = {names.get(id(each)) or _label(each): each for each in step.new.artifacts}
        for name in listed or new.usable or new.answer.offers:
            if name in read:
                continue
            if name in new.refused:
                why = new.refused[name]
            elif step.fresh is not None and not step.is_fresh(listed[name]):
                why = "it is the same as before"
            elif not has_pair:
                why = self._why_not[-1]
            elif self._files.all_wheels and not layout.sdist_suffix(name):
                why = "it is not available"
            else:
                why = "another file of the release was read"
            self._unread.setdefault((name, Side.NEW), why)


def _nothing(_archive: Archive) -> None:
    """Opening it is the test."""


def _label(artifact: LockedArtifact) -> str:
    hashes = (f"{algorithm}:{digest[:12]}" for algorithm, digest in artifact.hashes.items())
    return artifact.name or next(hashes, "a file with no name or hash")
