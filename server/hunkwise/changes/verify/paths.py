"""What sections say about which files exist, held against both wheels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hunkwise.changes.diff import comparison
from hunkwise.changes.model import FileChange
from hunkwise.lazy import lazy
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import Progress
from hunkwise.syntax.model import Dialect, Section, Side, Status
from hunkwise.wording import count, escape_unprintable

_COPIED = Status.COPIED  # Looking a member up takes longer than the rest of a loop.


class PathClaims:
    """Each section uses up a file of the old wheel, gives a file of the new one, or both."""

    def __init__(self, pair: FilePair, sections: Sequence[Section]) -> None:
        self._pair, self._sections = pair, sections
        backwards = sections[::-1]  # Of two sections for one file, the first counts.
        self._uses = {s.old_path: s for s in backwards if s.old_path and s.status is not _COPIED}
        self._gives = {s.new_path: s for s in backwards if s.new_path}
        for section in [s for s in sections if not s.new_path]:
            if (old := section.old_path) and _may_be_empty(section) and pair.new.size(old) == 0:
                self._gives[old] = section

    @lazy
    def _implies_renames(self) -> bool:
        """A package diff leaves unsaid that `.dist-info` takes the new version's name."""
        return all(section.dialect is Dialect.PACKAGE for section in self._sections)

    def fault(self, section: Section) -> str | None:
        """Say what is untrue about a section's paths, if anything is."""
        old, new, kind = section.old_path, section.new_path, self._pair.kind
        for side, path in zip(Side, (old, new), strict=True):
            if path and self._pair.side(side).size(path) is None:
                return f"{escape_unprintable(path)} is not in the {side} {kind}"
        is_copy = section.status is Status.COPIED
        for path, claims in ((new, self._gives), (None if is_copy else old, self._uses)):
            if path and claims[path].start != section.start:
                return (
                    f"{escape_unprintable(path)} already has a section, on line "
                    f"{claims[path].start + 1:,}; a file changes only once between two {kind}s"
                )
        if new and new not in self._uses and (size := self._remains(section, Side.OLD, new)):
            how = "as new"
            if old:
                how = f"as {'a copy of' if is_copy else 'moved from'} {escape_unprintable(old)}"
            return (
                f"The diff shows {escape_unprintable(new)} {how}, but the old {kind} already has "
                f"it ({size}). That hides what it held; read the complete diff"
            )
        gone = old and not is_copy and old not in self._gives
        if old and gone and (size := self._remains(section, Side.NEW, old)):
            return (
                f"The diff {'moves' if new else 'deletes'} {escape_unprintable(old)}, but the "
                f"new {kind} still has it ({size})"
            )
        return None

    def _remains(self, section: Section, side: Side, path: str) -> str | None:
        """Give the size of a file that should be absent."""
        size = self._pair.side(side).size(path)
        if size == 0 and _may_be_empty(section):
            return None
        return None if size is None else count(size, "byte")

    def left_out(self, progress: Progress) -> list[FileChange]:
        """List the real changes that no section speaks of. Raises `SourceError`."""
        changes = [*comparison.changed_files(self._pair, progress), *self._due_renames()]
        return list(filter(None, map(self._unspoken_part, changes)))

    def _due_renames(self) -> Iterator[FileChange]:
        """Find the unchanged files in `.dist-info` and `.data` that need a section even so."""
        for file in comparison.all_files(self._pair):
            if file.path != file.old_path and file.same_bytes and not file.changes_mode:
                named = file.path in self._gives or file.old_path in self._uses
                if named or not self._implies_renames:
                    yield file._replace(status=Status.RENAMED)

    def _unspoken_part(self, change: FileChange) -> FileChange | None:
        """Keep what no section covers: all of a change, or of a move only the removal."""
        old, new = change.old_path, change.side_path(Side.NEW)
        if new and new not in self._gives:
            if old == new and self._is_same_link(new):
                return None  # Its target has the change.
            return None if old == new and old in self._uses else change
        if not old or old in self._uses or self._pair.new.size(old) is not None:
            return None
        if change.status is Status.COPIED:
            return None  # Its source has a change of its own.
        return FileChange(old, old, Status.REMOVED, change.old_size, old_hash=change.old_hash)

    def _is_same_link(self, path: str) -> bool:
        target = self._pair.new.link(path)
        return target is not None and target == self._pair.old.link(path)


def _may_be_empty(section: Section) -> bool:
    """Tell whether a side that is shown as absent may be an empty file, as in a package diff."""
    one_sided = not (section.old_path and section.new_path)
    return one_sided and section.dialect is Dialect.PACKAGE and bool(section.hunks)
