"""Where an editor can be sent: this document, a file, or a text that exists nowhere on disk."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, cast

from hunkwise.changes.diff import writer
from hunkwise.changes.diff.renames import paired
from hunkwise.changes.model import FileChange
from hunkwise.changes.unpacking import Gzipped
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import CHUNK, Archive, Files, Progress, no_progress
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Side
from hunkwise.syntax.paths import quote
from hunkwise.text import Span, Text, decode, from_bytes, is_binary
from hunkwise.wording import count

Unsaved = Callable[[Path], str | None]
"""Asks the editor for a file's text. None unless that differs from what is on disk."""


class Pane(NamedTuple):
    """What a view is in a review: the diff of one changed file, or one side of it."""

    diff: str
    """The URI of the whole diff. The protocol's layer fills it in."""
    path: str
    line: int
    """Where that diff spoke of the file, which tells one commit's from another's."""
    side: Side | None = None
    release: str = ""
    """The upgrade that the file is of, which tells one package's from another's."""
    digests: tuple[str, ...] = ()
    """Those of the file's marks when the view was made, to tell whether it has changed since."""


class View(NamedTuple):
    """A read-only text, made when it is opened."""

    name: str
    """A path, from whose ending an editor takes the language."""
    origin: str
    """With the name, tells one view from another."""
    content: Callable[[], str]
    wheels: tuple[Path, ...] = ()
    """The two that a diff was made from, or the one whose RECORD this is."""
    folder: Path | None = None
    """The repository that a diff was made from."""
    pane: Pane | None = None
    document: Document | None = None
    """For decoded mail, its exact text, which an editor may be unable to hold."""
    stands_for: Path | None = None
    """The file whose settings and tree decoded mail is checked with."""
    stoppable: Callable[[Progress], str] | None = None
    """Makes the same text as `content`, where that may take long enough to be cancelled."""


class Location(NamedTuple):
    target: Path | View | None
    """None for the document itself."""
    span: Span = Span.at(0)
    text: Text | None = None
    """The target's text, where the span's columns depend on it."""


def file_in(files: Files, path: str) -> Path | View:
    ref = files.ref(path)
    return ref.path if ref.member is None else member_view(files, path)


def member_view(files: Files, path: str) -> View:
    def content() -> str:
        size = files.size(path) or 0
        if size > CHUNK and is_binary(cast(Archive, files).head(path)):
            return _binary_note(path, size)
        return shown_text(path, files.read(path))

    return View(f"{files.location.name}/{path}", str(files.location), content)


def unpacked_view(member: Gzipped, side: Side) -> View:
    """Show a side of a gzipped member under its content's name, which gives the language."""
    archive, path = member.pair.side(side).location, (member.path(side) or "").removesuffix(".gz")
    origin = f"{archive} {member.form}"
    return View(
        f"{archive.name}/{path}", origin, lambda: shown_text(path, member.shown(side) or b"")
    )


def shown_text(path: str, data: bytes) -> str:
    return _binary_note(path, len(data)) if is_binary(data) else from_bytes(data)


def _binary_note(path: str, size: int) -> str:
    return f"{quote(path)} is a binary file of {count(size, 'byte')}.\n"


def text_of(files: Files, path: str) -> Text:
    return decode(files.read(path))[0]


def current_text(files: Files, path: str, unsaved: Unsaved) -> Text:
    """Read a file on disk as the editor has it, with any unsaved edits."""
    edited = unsaved(files.ref(path).path)
    return text_of(files, path) if edited is None else Text.of(edited.removeprefix("\ufeff"))


def file_diff(wheels: FilePair, change: FileChange) -> View:
    def content(progress: Progress = no_progress) -> str:
        shown = paired(wheels, change, progress) or writer.without_copy(change)
        return f"{writer.title(wheels)}\n\n{writer.package_section(wheels, shown, progress)}"

    return View(
        f"{change.path}.diff", _origin(wheels), content, _locations(wheels), stoppable=content
    )


def complete_diff(wheels: FilePair, progress: Progress = no_progress) -> View:
    text = "".join(writer.package_diff(wheels, progress, find_renames=True))
    name = f"{wheels.new.location.stem.removesuffix('.tar')}.diff"
    return View(name, _origin(wheels), lambda: text, _locations(wheels))


def _origin(wheels: FilePair) -> str:
    return f"{wheels.old.location} {wheels.new.location}"


def _locations(wheels: FilePair) -> tuple[Path, ...]:
    return wheels.old.location.absolute(), wheels.new.location.absolute()


def what_is_needed(change: FileChange) -> str:
    return f"The diff does not show {change.path}; download the wheels to read it"
