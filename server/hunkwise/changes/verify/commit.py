"""What a commit really changes, and whether the headers of a diff's sections say the same."""

from __future__ import annotations

from collections.abc import Sequence

from hunkwise.changes.model import FileChange
from hunkwise.sources.git.repository import CommitObject, Repository, TreeEntry
from hunkwise.syntax.blob_ids import SHORT_ID, SUBMODULE, IndexLine
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.wording import escape_unprintable


class CommitClaims:
    """Each section uses up a file of the parent, gives a file of the commit, or both."""

    def __init__(
        self,
        repository: Repository,
        parent: CommitObject | None,
        commit: CommitObject,
        sections: Sequence[Section],
    ) -> None:
        self.commit = commit
        self.changes = repository.changes(parent, commit)
        self._repository = repository
        self.parent = parent
        self._name = f"commit {commit.id[:SHORT_ID]}"
        self._uses = {s.old_path: s for s in reversed(sections) if s.status is not Status.COPIED}
        self._gives = {s.new_path: s for s in reversed(sections)}
        self._sources = {section.old_path for section in sections}

    def entry(self, side: Side, path: str | None) -> TreeEntry | None:
        """Look up a file in the parent or the commit. Raises `SourceError`."""
        if path in self.changes:
            return self.changes[path][side is Side.NEW]
        return self._repository.entry(self.commit, path) if path else None

    def why_foreign(self, section: Section) -> str | None:
        """Explain a path that the commit does not change, where an option of git gives such."""
        if not (path := section.path) or path in self.changes:
            return None
        for changed, entries in self.changes.items():
            if changed.endswith(f"/{path}"):
                return "its path does not start at the repository's root"
            if path.startswith(f"{changed}/") and any(e and e.mode == SUBMODULE for e in entries):
                return f"it is in the submodule {changed}; make the diff with --submodule=short"
        return None

    def overwrites(self, section: Section) -> bool:
        """Tell whether a move or a copy replaces a file that no section shows, as with `-B`."""
        new = section.new_path
        is_move = section.status.has_source
        return is_move and new not in self._sources and bool(self.entry(Side.OLD, new))

    def fault(self, section: Section, ids: IndexLine | None) -> str | None:
        """Say what is untrue in a section's header, if anything is. Raises `SourceError`."""
        fault = self.path_fault(section) or self._in_entries(section, ids)
        if fault and ids and self._is_reversed(section, ids):
            name = escape_unprintable(section.path or "")
            return f"This undoes what {self._name} does to {name}; make the diff without -R"
        return fault

    def _is_reversed(self, section: Section, ids: IndexLine) -> bool:
        entries = {side: self.entry(side.other, section.side_path(side)) for side in Side}
        return ids.old != ids.new and all(
            (entry.id if entry else "0" * 64).startswith(ids.side(side))
            for side, entry in entries.items()
        )

    def path_fault(self, section: Section) -> str | None:
        """Say what is untrue about which files exist and change. Raises `SourceError`."""
        old, new = section.old_path, section.new_path
        used = None if section.status is Status.COPIED else old
        for path, claims in ((new, self._gives), (used, self._uses)):
            name = escape_unprintable(path or "")
            if path and path not in self.changes:
                return (
                    f"The diff changes {name}, but {self._name} does not{self._prefix_hint(path)}"
                )
            if path and claims[path].start != section.start:
                return f"{name} already has a section, on line {claims[path].start + 1:,}"
        for side, path in zip(Side, (old, new), strict=True):
            if path and not self.entry(side, path):
                when = "before" if side is Side.OLD else "after"
                return f"There is no {escape_unprintable(path)} {when} {self._name}"
        is_move = section.status.has_source
        if new and not is_move and new not in self._uses and self.entry(Side.OLD, new):
            return (
                f"{escape_unprintable(new)} was there before {self._name}, and the diff hides "
                "what it held"
            )
        if used and used not in self._gives and self.entry(Side.NEW, used):
            return f"The diff removes {escape_unprintable(used)}, but {self._name} keeps it"
        return None

    def _prefix_hint(self, path: str) -> str:
        rests = (path[at + 1 :] for at, character in enumerate(path) if character == "/")
        if not (rest := next((rest for rest in rests if rest in self.changes), None)):
            return ""
        return f". If {escape_unprintable(rest)} is meant, make the diff with git's usual prefixes"

    def _in_entries(self, section: Section, ids: IndexLine | None) -> str | None:
        name = escape_unprintable(section.path or "")
        old, new = (self.entry(side, section.side_path(side)) for side in Side)
        modes = section.old_mode, section.new_mode
        for side, entry, mode in zip(Side, (old, new), modes, strict=True):
            if entry and ids and not entry.id.startswith(stated := ids.side(side)):
                return (
                    f"The {side} blob of {name} in {self._name} is {entry.id[: len(stated)]}, not "
                    f"{stated}. This is not the change that the commit makes"
                )
            if entry and mode and mode.strip() != entry.mode:
                return f"The {side} mode of {name} in {self._name} is {entry.mode}, not {mode}"
        if old and new and old.mode != new.mode and not all(modes):
            return f"The diff leaves out that {name} gets mode {new.mode} in {self._name}"
        return None

    def left_out(self) -> list[FileChange]:
        """List the changed files that no section speaks of."""
        changes = []
        for path, (old, new) in self.changes.items():
            giver = self._gives.get(path)
            if giver and giver.status.has_source and new:
                continue  # Whatever was there before is replaced.
            old, new = None if path in self._uses else old, None if giver else new
            if (old or new) and not self._is_reported(path):
                status = Status.MODIFIED if old and new else Status.ADDED if new else Status.REMOVED
                change = FileChange(path, path if old else None, status)
                old_mode, new_mode = old.mode if old else None, new.mode if new else None
                changes.append(change._replace(old_mode=old_mode, new_mode=new_mode))
        return changes

    def _is_reported(self, path: str) -> bool:
        """Tell whether a section speaks of one side of a path, and is false about the other."""
        section = self._uses.get(path) or self._gives.get(path)
        return bool(section and self.path_fault(section))
