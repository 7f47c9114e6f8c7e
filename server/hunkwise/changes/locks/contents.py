"""Compares a package's two artifacts, once for as long as the files stay as they are."""

from __future__ import annotations

import os
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.locks.model import ArtifactPair
from hunkwise.changes.signals.model import Signal
from hunkwise.changes.unknowns import unknowns
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.evidence import FilePair, Origin
from hunkwise.sources.files import Archive, Progress, SourceError, no_progress
from hunkwise.sources.finder import Finder
from hunkwise.sources.watch import Watch

_MOST_PROCESSES = 4


class Contents(NamedTuple):
    """What a comparison found, in brief."""

    files: int = 0
    added: int = 0
    removed: int = 0
    signals: tuple[Signal, ...] = ()
    unknowns: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = ()
    failure: str = ""
    """Why the artifacts could not be compared."""


class Inside:
    """One pair of artifacts. Threads that ask at the same time share the work."""

    def __init__(self, pair: ArtifactPair, limits: Limits) -> None:
        self.pair, self.limits = pair, limits
        self.known: Contents | None = None
        self._analysis: Analysis | None = None
        self._lock = threading.RLock()

    def open(self, path: Path) -> Archive:
        return Finder((), self.limits, Watch()).open(path)

    def files(self) -> FilePair:
        """Open both artifacts. Raises `SourceError`."""
        old, new = self.pair
        return FilePair(self.open(old), self.open(new)) if old else FilePair.of_new(self.open(new))

    def analysis(self, progress: Progress = no_progress) -> Analysis:
        """Compare them. Raises `SourceError`."""
        with self._lock:
            self._analysis = self._analysis or Analysis.of_wheels(self.files(), progress)
            return self._analysis

    def contents(self, progress: Progress = no_progress) -> Contents:
        with self._lock:
            try:
                self.known = self.known or _in_brief(self.analysis(progress))
            except SourceError as error:
                self.known = Contents(failure=str(error))
            return self.known


def _in_brief(analysis: Analysis) -> Contents:
    files = analysis.changesets[0].files
    counts = [change.line_counts or (0, 0) for change in files]
    return Contents(
        len(files),
        sum(added for added, _ in counts),
        sum(removed for _, removed in counts),
        tuple(analysis.signals),
        tuple(dict.fromkeys(unknowns(analysis, analysis.changesets))),
        tuple(analysis.origins),
    )


def insides_of(
    pairs: Iterable[ArtifactPair], limits: Limits, kept: dict[object, Inside]
) -> dict[ArtifactPair, Inside]:
    """Take from `kept` the pairs whose files are unchanged, and leave just these in it."""
    keys = {pair: (pair, limits, *(path and disk.stamp(path) for path in pair)) for pair in pairs}
    found = {pair: kept.setdefault(key, Inside(pair, limits)) for pair, key in keys.items()}
    for key in kept.keys() - keys.values():
        kept.pop(key, None)
    return found


def read_in_processes(insides: Collection[Inside], progress: Progress) -> None:
    """Get the contents on several cores. What that fails for is read here when it is asked for."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    waiting = sorted((one for one in insides if not one.known), key=_size, reverse=True)
    if (processes := min(len(waiting), _cores(), _MOST_PROCESSES)) < 2:
        return
    # A worker that is not forked would import from the working folder, which is under review.
    os.environ["PYTHONSAFEPATH"] = "1"
    with suppress(BrokenExecutor, OSError, NotImplementedError):
        pool = ProcessPoolExecutor(processes, initializer=_end_on_interrupt)
        try:
            work = {pool.submit(_contents_of, one.pair, one.limits): one for one in waiting}
            for done, future in enumerate(as_completed(work)):
                progress("Reading packages", done, len(work))
                work[future].known = future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _contents_of(pair: ArtifactPair, limits: Limits) -> Contents:
    return Inside(pair, limits).contents()


def _end_on_interrupt() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _size(inside: Inside) -> int:
    stamp = disk.stamp(inside.pair.new)
    return stamp[1] if stamp else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
