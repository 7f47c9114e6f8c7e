"""A signal and its kinds."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from hunkwise.text import Span
from hunkwise.wording import escape_unprintable


class Kind(StrEnum):
    """Each is also the name of a rule."""

    DEPENDENCY_ADDED = "dependency-added"
    DEPENDENCY_REMOVED = "dependency-removed"
    DEPENDENCY_CHANGED = "dependency-changed"
    PYTHON_REQUIREMENT_CHANGED = "python-requirement-changed"
    LICENSE_CHANGED = "license-changed"
    ENTRY_POINT_CHANGED = "entry-point-changed"
    STARTUP_HOOK = "startup-hook"
    NATIVE_CODE = "native-code"
    TOP_LEVEL_ADDED = "top-level-added"
    SCRIPT_ADDED = "script-added"
    INVISIBLE_CHARACTER = "invisible-character"
    CAPABILITY_ADDED = "capability-added"
    HIDDEN_CODE = "hidden-code"
    BYTE_CODE = "byte-code"
    OWNER_CHANGED = "owner-changed"
    PUBLIC_NAME_REMOVED = "public-name-removed"
    BUILD_CHANGED = "build-changed"
    SOURCE_CHANGED = "source-changed"
    ARTIFACT_CHANGED = "artifact-changed"
    YANKED = "yanked"
    PROVENANCE_LOST = "provenance-lost"
    PLATFORM_CODE = "platform-code"


_UNSEEN = (Kind.STARTUP_HOOK, Kind.HIDDEN_CODE, Kind.BYTE_CODE, Kind.INVISIBLE_CHARACTER)


class Signal(NamedTuple):
    kind: Kind
    subject: str
    path: str
    detail: str
    span: Span
    extra: str | None = None
    """For a dependency, the extra that it comes with."""
    line: int | None = None
    """The line of the new file that states it, from 1."""
    package: str | None = None
    """The normalised name of the project that is upgraded."""
    urls: tuple[str, ...] = ()
    """For a dependency, where it comes from in place of an index."""
    on_import: bool = False
    names: tuple[str, ...] = ()
    """Every removed public name, of which the message may give only the first."""
    replaces_hash: bool = False
    """For a changed artifact: a hash was replaced or dropped, unlike a file added or removed."""

    @property
    def urgency(self) -> int:
        """0 for unseen or import-time code and swapped files, 1 for other behaviour, else 2."""
        if self.replaces_hash or self.kind is Kind.SOURCE_CHANGED:
            return 0
        if self.on_import or self.kind in _UNSEEN:
            return 0
        return 1 if self.kind is Kind.CAPABILITY_ADDED else 2

    @property
    def message(self) -> str:
        return (
            f"{self.detail} (extra {escape_unprintable(self.extra)})" if self.extra else self.detail
        )


Statement = tuple[str, str]
"""A field of METADATA with its value, or a group of entry points with one of its lines."""

Fields = dict[str, list[str]]
"""The values in METADATA, by the lower-case name of their field."""


class Fact(NamedTuple):
    """A difference between two texts, which becomes a signal once its line is found."""

    kind: Kind
    subject: str
    detail: str
    statement: Statement
    removed: bool = False
    """Whether the statement is in the old text."""
    extra: str | None = None
    urls: tuple[str, ...] = ()
