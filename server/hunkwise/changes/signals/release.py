"""Facts about a release that a reviewer should learn first. They are never verdicts."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.content import Versions, read_head
from hunkwise.changes.memo import Memo
from hunkwise.changes.model import FileChange
from hunkwise.changes.signals import characters
from hunkwise.changes.signals.metadata import entry_point_facts, metadata_facts
from hunkwise.lazy import regex
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import HunkLine
from hunkwise.syntax.model import Side, Status
from hunkwise.text import Span, is_binary
from hunkwise.wording import clip, escape_unprintable

_HOOK = regex(r"[^/]+\.pth|(?:site|user)customize(?:/__init__)?\.pyc?")
_SCRIPT = regex(r"[^/]+\.data/scripts/.+")
_MODULE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")
_NOTABLE_ENDINGS = (".pth", *layout.NATIVE_SUFFIXES)
_EXECUTABLE_STARTS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")
_DESCRIBED = ("METADATA", "entry_points.txt")


class Signal(NamedTuple):
    kind: str
    subject: str
    path: str
    detail: str
    span: Span
    extra: str | None = None
    """For a dependency, the extra that it comes with."""

    @property
    def message(self) -> str:
        return (
            f"{self.detail} (extra {escape_unprintable(self.extra)})" if self.extra else self.detail
        )


def signals_of(changes: Changes) -> Iterator[Signal]:
    if not is_release(changes):
        return
    for name in _DESCRIBED:
        yield from _from_metadata(changes, name)
    for change in (
        changes.files if changes.wheels or any(map(_is_notable, changes.new_paths)) else ()
    ):
        if change.path and change.status is not Status.REMOVED:
            yield from _from_path(changes, change, change.path)
    yield from _new_top_levels(changes)


def invisible_characters(document: Document, memo: Memo) -> Iterator[Signal]:
    for span, run in characters.in_added_lines(document, memo):
        section = document.locate(span.line).section
        path = (section and section.path) or ""
        detail = f"{characters.describe(run[0])} added{path and ' to '}{escape_unprintable(path)}"
        yield Signal("invisible-character", path, path, detail, span)


def is_release(changes: Changes) -> bool:
    """Whether the part is one version of a package against another."""
    paths = (section.path or "" for section in changes.changeset.sections)
    return bool(changes.wheels or changes.changeset.title) or any(
        ".dist-info/" in path and layout.is_own_file(path, "RECORD", *_DESCRIBED) for path in paths
    )


def unknowns(changes: Changes) -> Iterator[str]:
    """What the signals cannot tell, because a file has changed and its content is not at hand."""
    if changes.real_changes is not None:
        return
    for pair in (pair for pair in changes.unshown if ".dist-info/" in pair.path):
        if layout.is_own_file(pair.path, "METADATA"):
            yield "METADATA changed and is not shown, so its dependencies are unknown"
        elif layout.is_own_file(pair.path, "entry_points.txt"):
            yield "entry_points.txt changed and is not shown, so its entry points are unknown"


def _from_metadata(changes: Changes, name: str) -> Iterator[Signal]:
    """A diff may show the file as changed, or as deleted and added under the new `.dist-info`."""
    sections = (
        s for s in changes.changeset.sections if (s.path or "").endswith((name, "PKG-INFO"))
    )
    found = [
        (change, versions)
        for change in (changes.files if changes.wheels else map(changes.shown_by, sections))
        if layout.is_own_file(change.path, name)
        or (name == "METADATA" and _is_pkg_info(change.path))
        if (versions := changes.versions(change))
    ]
    if not found:
        return
    both = Versions(
        "".join(versions.old for _, versions in found),
        "".join(versions.new for _, versions in found),
        all(versions.whole for _, versions in found),
        [line for _, versions in found for line in versions.shown],
    )
    change = next((c for c, _ in found if c.status is not Status.REMOVED), found[0][0])
    if name == "METADATA":
        facts = metadata_facts(both.old, both.new, whole=both.whole)
    else:
        facts = entry_point_facts(both.old, both.new)
    places = _places(both.shown)
    for fact in facts:
        span = places.get((fact.removed, fact.evidence.lower()))
        detail = escape_unprintable(clip(fact.detail, 300))
        where = span or changes.span_of(change)
        yield Signal(fact.kind, fact.subject, change.path or "", detail, where, fact.extra)


def _places(lines: list[HunkLine]) -> dict[tuple[bool, str], Span]:
    """The first removed or added line with each name or value, for `NAME: VALUE` and `NAME = …`."""
    places: dict[tuple[bool, str], Span] = {}
    for line in lines:
        if not line.is_context:
            name, _, value = " ".join(line.content.lower().split()).partition(": ")
            span = Span.on(line.line, line.column, line.column + len(line.content))
            for key in (value, name.partition("=")[0].strip().removesuffix("-expression")):
                places.setdefault((line.new is None, key), span)
    return places


def _is_pkg_info(path: str | None) -> bool:
    """Whether this is the METADATA of a source distribution."""
    folder, name = posixpath.split(path or "")
    return name == "PKG-INFO" and "/" not in folder and not folder.endswith(".egg-info")


def _is_notable(path: str) -> bool:
    """A quick test that passes every path for which `_from_path` has a signal."""
    return (
        path.lower().endswith(_NOTABLE_ENDINGS)
        or ".so." in path
        or "customize" in path
        or ".data/scripts/" in path
    )


def _from_path(changes: Changes, change: FileChange, path: str) -> Iterator[Signal]:
    def signal(kind: str, detail: str, subject: str = path) -> Signal:
        return Signal(kind, subject, path, escape_unprintable(detail), changes.span_of(change))

    is_new = layout.without_version(change.old_path or "") != layout.without_version(path)
    state = "New" if is_new else "Changed"
    if not is_new and (change.same_content or change.same_bytes):
        return
    if _HOOK.fullmatch(layout.installed_path(path)):
        yield signal("startup-hook", f"{state} start-up hook, read whenever Python starts: {path}")
    if _is_native(changes, change, path) and not (
        change.status is Status.RENAMED and change.same_content
    ):
        yield signal("native-code", f"{state} native code, which no diff can show: {path}")
    if is_new and _SCRIPT.fullmatch(path):
        name = posixpath.basename(path)
        yield signal("script-added", f"New script, installed as a command: {name}", name)
    if not change.section and not layout.is_generated(path) and (found := _hidden(changes, change)):
        yield signal("invisible-character", f"{characters.describe(found)} added to {path}")


def _is_native(changes: Changes, change: FileChange, path: str) -> bool:
    """By its name; else by its first bytes; else by being a script that is not text."""
    head = read_head(changes.wheels, change)
    if layout.is_native(path) or (head.startswith(_EXECUTABLE_STARTS) and is_binary(head)):
        return True
    return bool(change.section and change.section.binary and _SCRIPT.fullmatch(path))


def _hidden(changes: Changes, change: FileChange) -> str | None:
    """The first invisible character in the new lines of a file that only the wheels show."""
    versions = changes.versions(change) if not change.same_content else None
    if not versions or not characters.has_suspects(versions.new):
        return None
    old = set(versions.old.split("\n"))
    runs = (
        run
        for index, line in enumerate(versions.new.split("\n"))
        if line not in old
        for run in characters.invisible_runs(line, starts_file=index == 0)
    )
    return next((run[0][0] for run in runs), None)


def _new_top_levels(changes: Changes) -> Iterator[Signal]:
    """Without the wheels, a name is known to be new only by its `__init__` or its one module."""
    if changes.changeset.title and not changes.changeset.title.names_wheels:
        return
    old_paths = list(changes.wheels.old.paths()) if changes.wheels else _known_old_paths(changes)
    fresh = set(changes.new_paths).difference(old_paths)
    packages = {path.partition("/")[0] for path in old_paths if path.endswith(".py")}
    if all(path.partition("/")[0] in packages or not _top_level(path) for path in fresh):
        return
    known = set(map(_top_level, old_paths))
    for change in changes.files:
        path = change.side_path(Side.NEW) or ""
        name = _top_level(path)
        rest = layout.installed_path(path).partition("/")[2]
        certain = changes.wheels or not rest or rest.startswith("__init__.")
        if name and name not in known and certain and change.status is not Status.MODIFIED:
            known.add(name)
            detail = f"New top-level import name: {escape_unprintable(name)}"
            yield Signal("top-level-added", name, path, detail, changes.span_of(change))


def _known_old_paths(changes: Changes) -> list[str]:
    paths = [path for record in changes.records for path in record.pairs_by_path[1]]
    return list(
        filter(None, [*paths, *(section.old_path for section in changes.changeset.sections)])
    )


def _top_level(path: str) -> str | None:
    path = layout.installed_path(path)
    top, slash, _ = path.partition("/")
    name = top if slash else top.partition(".")[0]
    return name if path.endswith(_MODULE_SUFFIXES) and name.isidentifier() else None
