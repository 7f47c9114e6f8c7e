"""Asks the indexes about many releases at once, and downloads their files in parallel."""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from hunkwise.settings import Limits
from hunkwise.sources.evidence import Cause, Unavailable
from hunkwise.sources.files import Notice, Progress, SourceError, no_progress
from hunkwise.sources.index.answers import Answer, Answers, Offer, Question, Release
from hunkwise.sources.index.errors import NotOnIndex
from hunkwise.sources.index.indexes import Indexes, Pages, no_copy, release_named
from hunkwise.sources.index.listing import Listing

_THREADS = 8
_TICK = 0.1
"""Seconds between two reports of progress, each of which is a chance to cancel."""
_GRACE = 1.0
"""Seconds to wait for threads to stop. One that is still connecting may outlast it."""

_Job = tuple[str, Callable[[], None]]
"""A project's name, and some of the work for it."""


class Batch:
    """Only the calling thread reports progress. If that raises, all work stops."""

    def __init__(self, limits: Limits, progress: Progress, answers: Answers) -> None:
        self._limits, self._progress, self._answers = limits, progress, answers
        self._indexes: Indexes | None = None
        self._listings: dict[tuple[Release, str], Listing] = {}
        self._projects = 0

    def close(self) -> None:
        if self._indexes:
            self._indexes.close()

    def ask(self, questions: Iterable[Question]) -> None:
        """List each release, with one request to a source for each project."""
        projects: dict[str, dict[Release, Question]] = {}
        for question in questions:
            asked = projects.setdefault(question.release.name, {})
            release, names, digests = asked.get(question.release, question)
            asked[release] = Question(release, names | question.names, digests | question.digests)
        if not projects:
            return
        answers: dict[Release, Answer] = {}
        try:
            indexes = self._indexes = Indexes(self._limits)
        except SourceError as error:
            releases = (release for asked in projects.values() for release in asked)
            self._answers.update({r: Answer(shortfall=_shortfall(r, error)) for r in releases})
            return

        def ask(asked: dict[Release, Question]) -> None:
            pages: Pages = {}
            for release, question in asked.items():
                answers[release] = self._answer(indexes, question, pages)

        self._projects = total = len(projects)
        self._run(
            [(name, partial(ask, asked)) for name, asked in projects.items()],
            lambda left: self._progress(f"Finding packages, {total - left} of {total}", 0, total),
        )
        outages = {each.outage: each.source for each in self._listings.values() if each.outage}
        for outage, source in outages.items():
            self._progress(Notice(f"{outage}; using the files that {source} last served"), 0, 0)
        for release, answer in answers.items():
            earlier = self._answers.get(release) or Answer()
            if answer.is_whole or not earlier.is_whole:
                self._answers[release] = answer
            else:
                # What an index once said, such as a yank, is not forgotten while it is down.
                self._answers[release] = earlier._replace(shortfall=answer.shortfall)

    def download(self, files: Iterable[tuple[Release, str]]) -> None:
        """Get these of the files that the answers offer, and add them to the answers."""
        got: dict[tuple[Release, str], Path | str] = {}

        def get(release: Release, name: str) -> None:
            try:
                if self._indexes and (listing := self._listings.get((release, name))):
                    got[release, name] = self._indexes.fetch(listing, name, no_progress)
                elif shortfall := self._answers[release].shortfall:
                    got[release, name] = shortfall.message
            except SourceError as error:
                got[release, name] = _shortfall(release, error).message

        def report(left: int) -> None:
            done, total = self._projects - left, self._projects
            self._progress(f"Downloading packages, {done} of {total}", done, total)

        self._run([(file[0].name, partial(get, *file)) for file in dict.fromkeys(files)], report)
        for (release, name), outcome in got.items():
            answer = self._answers[release]
            if isinstance(outcome, Path):
                answer = answer._replace(downloads={**answer.downloads, name: outcome})
            else:
                answer = answer._replace(failures={**answer.failures, name: outcome})
            self._answers[release] = answer

    def _answer(self, indexes: Indexes, question: Question, pages: Pages) -> Answer:
        release = question.release
        offers: dict[str, Offer] = {}
        recalled: list[Listing] = []

        def take(listing: Listing) -> bool:
            for name, offer in listing.files.items():
                if name not in offers and (offer.hashes or not listing.outage):
                    offers[name], self._listings[release, name] = offer, listing
            if listing.outage and listing.files:
                recalled.append(listing)
                if not offers:
                    raise no_copy(listing.source, listing.outage)
            return bool(recalled and offers) or _is_settled(question, offers)

        try:
            indexes.search(release_named(*release), "release", take, pages)
        except SourceError as error:
            is_whole = isinstance(error, NotOnIndex) and not recalled
            return Answer(
                offers, None if offers and is_whole else _shortfall(release, error), is_whole
            )
        if recalled:
            return Answer(
                offers, _shortfall(release, no_copy(recalled[0].source, recalled[0].outage))
            )
        return Answer(offers, is_whole=True)

    def _run(self, jobs: Sequence[_Job], report: Callable[[int], None]) -> None:
        """Do the jobs in threads, and `report` how many projects are left."""
        waiting, left = deque(jobs), Counter(project for project, _ in jobs)
        finished: SimpleQueue[str | BaseException] = SimpleQueue()

        def work() -> None:
            while True:
                try:
                    project, job = waiting.popleft()
                except IndexError:
                    return
                try:
                    job()
                    finished.put(project)
                except BaseException as error:
                    finished.put(error)

        # Daemons, so that a connection that is never accepted cannot hold up the exit.
        threads = [
            threading.Thread(target=work, name="download", daemon=True) for _ in jobs[:_THREADS]
        ]
        try:
            report(len(left))
            for thread in threads:
                thread.start()
            while left:
                with suppress(Empty):
                    if isinstance(outcome := finished.get(timeout=_TICK), BaseException):
                        raise outcome
                    left -= Counter([outcome])
                report(len(left))
        except BaseException:
            waiting.clear()
            if self._indexes:
                self._indexes.stop()
            raise
        finally:
            deadline = time.monotonic() + _GRACE
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - time.monotonic()))


def _is_settled(question: Question, offers: dict[str, Offer]) -> bool:
    """Whether all that is looked for has been found, so that no later source need be asked."""
    digests = {digest for offer in offers.values() for digest in offer.hashes.values()}
    may_hold_any = not all(offer.hashes for offer in offers.values())
    has_digests = may_hold_any or question.digests <= digests
    return bool(offers) and question.names <= offers.keys() and has_digests


def _shortfall(release: Release, error: SourceError) -> Unavailable:
    cause = Cause.NOT_FOUND if isinstance(error, NotOnIndex) else Cause.UNREADABLE
    return Unavailable(cause, f"cannot fetch {release}: {error}")
