"""The ways from a package in a lock diff into its code."""

from __future__ import annotations

from hunkwise.changes.locks.package import Package
from hunkwise.changes.locks.wording import label
from hunkwise.changes.signals.model import Signal
from hunkwise.ide.locations import Location, View, complete_diff, file_in
from hunkwise.sources.files import Progress, SourceError, has_file, no_progress
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import section_lines
from hunkwise.text import Span


def package_diff(package: Package, line: int, progress: Progress = no_progress) -> View:
    """Give its complete diff; of several, that of the release at a line. Raises `SourceError`."""
    if not package.insides:
        why = package.why_not or "it is removed" * (not package.change.new) or "no file is new"
        advice = "; download the packages first" * package.can_be_fetched
        raise SourceError(f"{label(package.change)} has no diff to open: {why}{advice}")
    return complete_diff(package.inside_at(line).files(), progress)


def signal_place(package: Package, signal: Signal) -> Location:
    """Find a signal's line in the package's complete diff, and else in the lock's."""
    if (other := package.wheel_with(signal)) and has_file(other, signal.path):
        return Location(file_in(other, signal.path))
    if not (inside := package.inside_with(signal)):
        return Location(None, signal.span)
    view = complete_diff(inside.files())
    document = Document.of(view.content())
    section = next((each for each in document.sections if each.path == signal.path), None)
    if not section:
        return Location(view)
    lines = (line for line in section_lines(document.text, section) if line.new is not None)
    found = next((line.line for line in lines if (line.new or 0) + 1 == signal.line), None)
    if found is None and signal.line:  # A call that is newly reached may itself be unchanged.
        return Location(file_in(inside.files().new, signal.path), Span.at(signal.line - 1))
    return Location(view, Span.at(section.start if found is None else found))
