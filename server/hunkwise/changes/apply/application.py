"""What became of one section when it was applied."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from hunkwise.changes.apply.placement import File, Outcome, Placement


class Application(NamedTuple):
    path: str
    """Within the tree: the file that the hunks were placed in, or that is created."""
    placements: dict[int, Placement]
    """By each hunk's line."""
    file: File | None = None
    """As it was before this section, with the tool's rules; empty for a new file."""
    is_present: bool = False
    """Whether the tree has a file at `path`."""
    whole: Outcome | None = None
    """Of creating, deleting or moving the file, or of a change that has no hunks."""
    conflict: str | None = None
    """Why the file as a whole is unfit."""
    missing: bool = False
    unchecked: str | None = None
    objection: str | None = None
    """Why the tool refuses a change that fits, and that another tool or an option would apply."""
    blocked: bool = False
    """Whether it needs lines from an earlier patch that does not apply."""
    after_patch: str | None = None
    """The last patch before this one that is taken to have changed the file."""
    options: tuple[str, ...] = ()
    """What the tool must be given, such as `-p0`."""
    has_markers: bool = False
    """Whether the user is amid resolving a conflict in the file."""
    is_due: bool = False
    """Whether quilt has yet to push the patch, so that it will stop at what is in already."""

    @property
    def before(self) -> list[str] | None:
        return self.file.lines if self.file and self.is_present else None

    @property
    def is_untried(self) -> bool:
        """Whether the tool may yet refuse it. A submodule is not checked, but stops no tool."""
        return bool(self.unchecked and not self.whole)

    @property
    def outcomes(self) -> set[Outcome]:
        whole = Outcome.FAILS if self.conflict or self.missing else self.whole
        return {*filter(None, [whole]), *(found.outcome for found in self.placements.values())}

    def as_applied(self) -> Application:
        """Turn the result of undoing a section into that of finding it applied."""
        placements = {
            line: Placement(Outcome.APPLIED, found.start) for line, found in self.placements.items()
        }
        return self._replace(placements=placements, whole=Outcome.APPLIED, objection=None)


def outcomes_of(applications: Iterable[Application]) -> set[Outcome]:
    return {outcome for application in applications for outcome in application.outcomes}
