"""Which paths of a tree a section is for, and what stands in their way."""

from __future__ import annotations

from collections.abc import Callable

from hunkwise.changes.apply.overlay import Overlay
from hunkwise.changes.apply.strip_level import target_paths
from hunkwise.changes.apply.tool import Tool
from hunkwise.lazy import regex
from hunkwise.sources.folder import PathKind
from hunkwise.syntax import layout
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Text
from hunkwise.wording import escape_unprintable

_IN_GIT_FOLDER = regex(r"(?i)(?:^|[/\\])(?:\.git|git~1)[. ]*(?:[/\\:]|$)")
"""With the other names that Windows has for it, which git refuses everywhere."""
_GITMODULES = regex(
    r"(?ai)(?:^|/)\.gitmodules/|(?:^|[/\\])(?:\.gitmodules|gitmod~[1-4]"
    r"|(?=[\w~]{8}(?![\w~]))(?:g|gi|gi7|gi7e|gi7eb|gi7eba)?~[1-9]\d*)[. ]*(?::|\Z)"
)
"""Likewise. The last of them is a short name of eight characters, made from a hash."""


def unfit_link(old: str | None, new: str | None) -> str | None:
    """Say why git has no symbolic link at these paths, if so."""
    path = next((path for path in (old, new) if path and _GITMODULES.search(path)), None)
    why = "git allows no symbolic link as .gitmodules"
    return path and f"{escape_unprintable(path)} cannot be patched: {why}"


def choose_paths(
    section: Section, level: int, exists: Callable[[str], bool]
) -> tuple[str | None, str | None]:
    """Give the old and new path. Of two names for one file, take one that exists."""
    old, new = target_paths(section, level)
    if section.status is Status.MODIFIED and old != new:
        names = [name for name in (new, old) if name] or [""]
        if old and new and new.startswith(old):
            names.reverse()
        old = new = next(filter(exists, names), names[0])
    return old, new


def has_lone_name(text: Text, section: Section) -> bool:
    """Spot hunks under only `---` or only `+++`, which name no file here but do for patch."""
    if section.path or not section.start:
        return False
    return text.content(section.start - 1).startswith(("--- ", "+++ "))


def kind_of(text: Text, section: Section, side: Side) -> PathKind:
    """Tell what a section takes its file for. A submodule is a folder."""
    modes = (section.old_mode, section.new_mode)[:: 1 if side is Side.OLD else -1]
    mode = (modes[0] or modes[1] or "").strip()
    if mode == "120000":
        return PathKind.LINK
    first = text.content(section.hunks[0].body) if section.hunks and not mode else ""
    is_submodule = mode == "160000" or first.startswith("Subproject commit ", 1)
    return PathKind.FOLDER if is_submodule else PathKind.FILE


def already_exists(path: str) -> str:
    return f"This creates {escape_unprintable(path)}, which already exists"


class Targets:
    """`leaving` are the paths that the current commit deletes or moves away."""

    def __init__(self, overlay: Overlay, tool: Tool, leaving: set[str]) -> None:
        self._overlay = overlay
        self._tool = tool
        self.leaving = leaving

    def unfit_name(self, section: Section, old: str | None, new: str | None) -> str | None:
        """Say why no file can be patched under these paths, if so."""
        for path in (old, new):
            if path == "":
                name = escape_unprintable(section.new_name or section.old_name or "")
                return f"Nothing is left of {name} once its leading folders are dropped"
            if path and (why := self._unfit(path)):
                return f"{escape_unprintable(path)} cannot be patched: {why}"
        return None

    def _unfit(self, path: str) -> str | None:
        if layout.escapes(path) or "\0" in path or path.endswith("/"):
            return "it names no file within the tree"
        if self._tool.is_git:
            if _IN_GIT_FOLDER.search(path):
                return "git writes nothing into .git"
            if link := self._parent(path, PathKind.LINK):
                return f"it lies beyond {escape_unprintable(link)}, a symbolic link"
        return None

    def obstacle(self, path: str) -> str | None:
        """Say why a new file cannot be put at a path, if so."""
        overlay, name = self._overlay, escape_unprintable(path)
        if parent := self._parent(path, PathKind.FILE):
            return f"This creates {name}, but {escape_unprintable(parent)} is a file"
        kind = overlay.kind(path)
        if kind is PathKind.ABSENT or path in self.leaving or self._parent(path, None):
            return None
        if kind is PathKind.FOLDER:
            kept = (file for file in overlay.files.paths(path) if file not in self.leaving)
            is_emptied = not any(map(overlay.exists, kept))
            return None if is_emptied else f"This creates {name}, which is a folder"
        if self._tool is Tool.PATCH and not overlay.entry(path).lines:
            return None
        return already_exists(path)

    def _parent(self, path: str, kind: PathKind | None) -> str | None:
        """Find a parent of this kind that stays; or for None, one that is leaving."""
        for parent in (path[:at] for at, character in enumerate(path) if character == "/"):
            if parent in self.leaving:
                return None if kind else parent
            if self._overlay.kind(parent) is kind:
                return parent
        return None
