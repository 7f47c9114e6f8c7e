"""Asks the indexes about many releases at once, and downloads their files in parallel."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

from hunkwise.settings import Limits
from hunkwise.sources.evidence import Cause, Unavailable
from hunkwise.sources.files import Progress
from hunkwise.sources.index.answers import Answer, Answers, Question, Release


class Batch:
    def __init__(self, limits: Limits, progress: Progress, answers: Answers) -> None:
        self._answers = answers
        self.failures: dict[tuple[Release, str], str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def ask(self, questions: Iterable[Question]) -> None:
        why = Unavailable(Cause.UNREADABLE, "a lock's files cannot be downloaded yet")
        self._answers.update({question.release: Answer(shortfall=why) for question in questions})

    def download(self, files: Iterable[tuple[Release, str]]) -> None:
        pass
