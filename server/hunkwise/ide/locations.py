"""Where an editor can be sent: this document, a file, or a text that exists nowhere on disk."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hunkwise.changes.diff import writer
from hunkwise.changes.model import FileChange
from hunkwise.sources.evidence import Evidence, FilePair
from hunkwise.sources.files import Files, Progress, no_progress
from hunkwise.syntax.document import Document
from hunkwise.syntax.paths import quote
from hunkwise.text import Span, Text, decode, from_bytes, is_binary
from hunkwise.wording import count

Unsaved = Callable[[Path], str | None]
"""Asks the editor for a file's text. None unless that differs from what is on disk."""


class View(NamedTuple):
    """A read-only text, made when it is opened."""

    name: str
    """A path, from whose ending an editor takes the language."""
    origin: str
    """With the name, tells one view from another."""
    content: Callable[[], str]
    evidence: Evidence = Evidence()
    review: str = ""
    """For a diff made from another's wheels, the review that its marks and notes belong to."""
    document: Document | None = None
    """For decoded mail, its exact text, which an editor may be unable to hold."""
    stands_for: Path | None = None
    """The file whose settings and tree `document` is checked with."""


class Location(NamedTuple):
    target: Path | View | None
    """None for the document itself."""
    span: Span = Span.at(0)
    text: Text | None = None
    """The target's text, where the span's columns depend on it."""


def file_in(files: Files, path: str, evidence: Evidence | None = None) -> Path | View:
    ref = files.ref(path)
    if ref.member is None:
        return ref.path

    return View(
        f"{ref.path.name}/{path}",
        f"{ref.path}{' checked' if evidence else ''}",
        lambda: shown_text(path, files.read(path)),
        evidence or Evidence(),
    )


def shown_text(path: str, data: bytes) -> str:
    if is_binary(data):
        return f"{quote(path)} is a binary file of {count(len(data), 'byte')}.\n"
    return from_bytes(data)


def text_of(files: Files, path: str) -> Text:
    return decode(files.read(path))[0]


def current_text(files: Files, path: str, unsaved: Unsaved) -> Text:
    """Read a file on disk as the editor has it, with any unsaved edits."""
    edited = unsaved(files.ref(path).path)
    return text_of(files, path) if edited is None else Text.of(edited.removeprefix("\ufeff"))


def file_diff(wheels: FilePair, change: FileChange) -> View:
    def content() -> str:
        return f"{writer.title(wheels)}\n\n{writer.package_section(wheels, change)}"

    return View(f"{change.path}.diff", _origin(wheels), content, Evidence(made_from=wheels))


def complete_diff(wheels: FilePair, progress: Progress = no_progress) -> View:
    text = "".join(writer.package_diff(wheels, progress))
    name = f"{wheels.new.location.stem}.diff"
    return View(name, _origin(wheels), lambda: text, Evidence(made_from=wheels))


def _origin(wheels: FilePair) -> str:
    return f"{wheels.old.location} {wheels.new.location}"
