"""A rule, what it finds, and how that is mended."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum, auto
from typing import NamedTuple

from hunkwise.changes.model import Related
from hunkwise.text import Edit, Span


class Severity(StrEnum):
    ERROR = auto()
    """Only for what is proven wrong."""
    WARNING = auto()
    INFO = auto()
    HINT = auto()

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Fix(NamedTuple):
    title: str
    edits: Callable[[], list[Edit]]
    """Worked out only when wanted. Empty if it turns out that there is no fix."""
    safe: bool = True
    """An unsafe fix changes what the document claims, or picks one of several readings."""
    report: str = ""
    """What to tell whoever applies it unseen, one fact a line."""


class Rule(NamedTuple):
    name: str
    severity: Severity
    summary: str
    explanation: str
    example: str = ""
    fix: str = ""

    def at(
        self,
        span: Span,
        message: str,
        *,
        related: tuple[Related, ...] = (),
        fix: Fix | None = None,
        at_most: Severity = Severity.ERROR,
    ) -> Finding:
        severity = at_most if at_most.rank > self.severity.rank else self.severity
        return Finding(span, self.name, severity, message, related, fix)


class Finding(NamedTuple):
    span: Span
    code: str
    severity: Severity
    message: str
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    scope: Span | None = None
    """Where the fix is offered, if that is more than the span."""


def replacing(title: str, span: Span, replacement: str, *, safe: bool = True) -> Fix:
    return Fix(title, lambda: [Edit(span, replacement)], safe)
