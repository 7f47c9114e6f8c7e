"""What the checks of an archive find, and how that is worded as faults."""

from __future__ import annotations

from collections.abc import Iterable

from hunkwise.sources.files import ArchiveFault, FaultKind
from hunkwise.wording import clip, escape_unprintable

_VALUE_WIDTH = 200


class Flaw:
    """Keeps an archive's own text apart from the message, which has a `{}` for each value."""

    def __init__(
        self,
        template: str,
        *values: str | int,
        ambiguous: bool = False,
        kind: FaultKind = FaultKind.INVALID,
        member: str | None = None,
    ) -> None:
        self.template, self.values = template, values
        self.ambiguous, self.kind, self.member = ambiguous, kind, member


def as_faults(flaws: Iterable[Flaw]) -> list[ArchiveFault]:
    """Word the flaws. One mistake of a build tool can touch every member, so like ones merge."""
    groups: dict[object, dict[object, Flaw]] = {}
    for flaw in flaws:
        group = groups.setdefault((flaw.template, flaw.ambiguous, flaw.member), {})
        group.setdefault(flaw.values, flaw)
    faults = []
    for first, *others in (group.values() for group in groups.values()):
        message = first.template.format(*map(_shown, first.values))
        if others and first.member is None:
            message += f" (and {len(others):,} more like it)"
        faults.append(ArchiveFault(first.kind, message, first.member, first.ambiguous))
    return faults


def _shown(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else escape_unprintable(clip(value, _VALUE_WIDTH))
