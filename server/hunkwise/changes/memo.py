"""Results that outlive an edit, for the sections that it did not touch."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any

from hunkwise.syntax.document import Document


class Topic(Enum):
    RECORD_ROWS = auto()
    AGREEING_ROWS = auto()
    INVISIBLE_RUNS = auto()
    VERIFIED_CONTENT = auto()
    VERIFIED_BLOBS = auto()
    WHOLE_FILE_IDS = auto()
    LINE_SAMPLES = auto()
    BLOB_IDS = auto()
    PYTHON_IN_HUNKS = auto()
    SYMBOLS_IN_HUNKS = auto()
    LOCKS = auto()
    COUNTED = auto()
    NOT_SHOWN = auto()
    SOUND_HEADERS = auto()


class Memo:
    """Keyed by `Section.revision`.

    A section keeps its revision when an edit only moves it, so no value here may assume where the
    section stands unless it also records that.
    """

    def __init__(self) -> None:
        self._tables: dict[Topic, dict[int, Any]] = {topic: {} for topic in Topic}
        self.packages: dict[object, Any] = {}
        """The comparisons of a lock diff's packages, which depend on no text."""

    def __getitem__(self, topic: Topic) -> dict[int, Any]:
        return self._tables[topic]

    def prune(self, document: Document) -> None:
        """Forget the sections that are no longer in the document."""
        current = {section.revision for section in document.sections}
        for table in self._tables.values():
            for revision in list(table):
                if revision not in current:
                    table.pop(revision, None)
