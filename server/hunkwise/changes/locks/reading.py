"""Reads one section of a diff as a change to a lock file, with no network and no artifacts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from hunkwise.changes.locks import movements, removals
from hunkwise.changes.locks.faults import faults_of
from hunkwise.changes.locks.limits import read_sides
from hunkwise.changes.locks.model import LockDiff, PackageChange
from hunkwise.changes.locks.sides import Group, Sides
from hunkwise.changes.locks.swaps import Swaps
from hunkwise.changes.locks.unpinned import UnpinnedLines
from hunkwise.changes.signals.model import Signal
from hunkwise.settings import Limits
from hunkwise.sources.files import SourceError
from hunkwise.syntax.locks.entries import Entry, Line
from hunkwise.syntax.locks.model import LockFormat, SourceKind
from hunkwise.syntax.locks.names import format_changed_by, lock_format, lock_path
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Span, Text
from hunkwise.wording import count

_PINS = ("==", "--hash", "://", "coding", "\0")
"""Another encoding, such as UTF-16, can hide a pin."""
_NAME_THE_LOCK = "name the whole lock with --repo or --root"


def read_lock(
    text: Text,
    section: Section,
    whole: tuple[str, str] | None,
    limits: Limits,
    *,
    keeps_approvals: bool = False,
) -> LockDiff | None:
    """None if the section changes no lock. `whole` is the text of the old and the new file."""
    format = format_changed_by(section)
    if not format:
        return None
    if why := _why_unread(section):
        return _with_blind_spot(LockDiff(section, format, False, ()), why)
    if not section.regular:
        return None

    def read(files: tuple[str, str] | None) -> LockDiff | None:
        sides = read_sides(text, section, format, files, limits)
        return _compared(text, section, sides, keeps_approvals)

    was_lock = not section.status.has_source or lock_format(section.old_path or "") is format
    try:
        edits = read(whole) if section.hunks and was_lock else None
        if was_lock and not (section.status.has_source and keeps_approvals):
            return edits
        # Nothing was locked under this name, whatever file the diff makes it from.
        if not whole:
            # Only hunks can tie a file in a tree to the diff.
            advice = f"{_NAME_THE_LOCK}, or " * bool(section.hunks) + "use git diff --no-renames"
            why = f"Another file becomes the lock, and is not shown whole; {advice}"
            return _with_blind_spot(edits or LockDiff(section, format, False, ()), why)
        if (lock := read(("", whole[1]))) and edits:
            signals = dict.fromkeys(lock.signals + edits.signals)
            return lock._replace(signals=tuple(sorted(signals, key=lambda signal: signal.span)))
        return lock
    except SourceError as error:
        unread = LockDiff(section, format, False, (), is_past_limit=True)
        return _with_blind_spot(unread, str(error))


def _with_blind_spot(lock: LockDiff, why: str) -> LockDiff:
    return lock._replace(unknowns=(*lock.unknowns, why), blind_spots=(*lock.blind_spots, why))


def _compared(text: Text, section: Section, sides: Sides, keeps_approvals: bool) -> LockDiff | None:
    format = sides.format
    if not (sides.changed or sides.is_all_new):
        return None
    header, uncovered, is_lock = text.line_span(section.start), None, True
    if format is LockFormat.REQUIREMENTS:
        has_unread = False
        if keeps_approvals and section.status is not Status.REMOVED:
            unpinned = UnpinnedLines(sides)
            uncovered, has_unread = unpinned.uncovered(header), unpinned.has_unread
            sides.groups += unpinned.packages()
        is_lock = has_unread or _changes_pins(sides)
        if not (is_lock or uncovered):
            return None

    # What stands for lines that the diff does not show.
    start = text.line_span(sides.changed[0], 1) if sides.changed else None
    if not start or (sides.is_all_new and section.status.has_source):
        start = text.line_span(section.header_end - 1)
    changed = [group for group in sides.groups if movements.is_changed(group)]
    lines = _Lines(sides, changed)
    swaps = Swaps(sides, section.path or "")
    lock = lock_path(section)
    packages: list[PackageChange] = []
    signals: list[Signal] = []
    if section.status is not Status.REMOVED:
        signals += swaps.of_options(header)
    unknowns = list(_unknowns(sides, lines)) if is_lock else []
    blind_spots = tuple(unknowns)
    unknowns += [uncovered.message] if uncovered else []
    for group, own in zip(changed, lines.of_packages, strict=True):
        span = _span(group) or start
        movement = movements.movement_of(group, sides)
        old, new = (
            tuple(map(movements.release_of, movements.releases_in(group.entries(side))))
            for side in Side
        )
        packages.append(PackageChange(group.name, movement, old, new, lock, span, _runs(own)))
        signals += swaps.of_package(group, span)
        unknowns += movements.doubts(group, movement, sides, span.line)
    faults = [fault for group in sides.groups for fault in faults_of(group, format, start)]
    return LockDiff(
        section,
        format,
        sides.is_whole,
        tuple(sorted(packages, key=lambda package: package.span)),
        tuple(sorted(faults, key=lambda fault: fault.span)),
        tuple(sorted(signals, key=lambda signal: signal.span)),
        tuple(unknowns),
        _runs(lines.of_files),
        _runs(lines.same),
        _runs(lines.other),
        blind_spots,
        uncovered=uncovered,
    )


def _why_unread(section: Section) -> str:
    """Say why a section may change what is installed, and has no lines to tell how."""
    if not section.sound:
        return "A hunk is damaged or is of a merge, so the lock's packages were not read"
    if section.status is Status.REMOVED:
        return ""
    if section.binary:
        return "The lock is shown as binary, so its packages were not read; use git diff --text"
    if not section.regular:
        return "The lock is a link or a submodule, so its packages were not read"
    return ""


class _Lines:
    """Gives each changed line to a package, to the reformatted lines or to the other changes."""

    def __init__(self, sides: Sides, changed: list[Group]) -> None:
        readings = [reading for side in Side for reading in sides.readings[side]]
        entries = [entry for group in sides.groups for entry in group.old + group.new]
        self.of_files = _shown(line for entry in entries for line in _file_lines(entry))
        self.unread = _shown(line for reading in readings for line in reading.unread)
        fillers = _shown(line for reading in readings for line in reading.fillers)
        telling = _shown(line for entry in entries for line in _stating_lines(entry))

        owners = {
            at: index
            for side in Side
            for index, group in enumerate(changed)
            for entry in group.entries(side)
            for at in _shown(entry.lines)
        }
        same = self.of_files | _shown(
            ln for r in readings for ln in r.fillers if not ln.text.strip()
        )
        for group in sides.groups:
            if _rest(group.old) == _rest(group.new):
                same |= _shown(line for entry in group.old + group.new for line in entry.lines)
        options = _shown(option.line for reading in readings for option in reading.options)
        adrift = _shown(sides.adrift)
        same -= options | adrift | self.unread
        # A diff may count a neighbour's `[[package]]` or `]` as changed in place of one's own.
        loose = (fillers | (same - self.of_files)) - telling
        for run in _runs(sides.changed):
            for order in (run, reversed(run)):
                owner = None
                for at in order:
                    if at in loose and owner is not None:
                        owners.setdefault(at, owner)
                    owner = owners.get(at)

        self.of_packages: list[list[int]] = [[] for _ in changed]
        for at, index in owners.items():
            self.of_packages[index].append(at)
        left = set(sides.changed) - owners.keys()
        self.same, self.other = left & same, left - same
        self.unread &= set(sides.changed)
        if not sides.is_whole and sides.format is not LockFormat.REQUIREMENTS:
            headers = _shown(ln for r in readings for ln in r.fillers if _starts_package(ln))
            signed = _shown(ln for group in sides.groups for ln in _signed_urls(group))
            self.unread |= self.other & (telling | headers | adrift) - signed


def _signed_urls(group: Group) -> list[Line]:
    """The source lines of a package that both sides show with a URL and its file."""
    entries = group.old + group.new
    is_shown = all(e.files and e.source and e.source.kind is SourceKind.URL for e in entries)
    return (
        [line for e in entries for line in e.source_lines]
        if is_shown and group.old and group.new
        else []
    )


def _starts_package(line: Line) -> bool:
    return line.text.startswith("[[") and "package" in line.text


def _unknowns(sides: Sides, lines: _Lines) -> Iterator[str]:
    for side in Side:
        yield from (f"The {side} lock {r.problem}" for r in sides.readings[side] if r.problem)
    if lines.unread:
        first = min(lines.unread) + 1
        yield (
            f"{count(len(lines.unread), 'changed line')} could change what is installed, "
            f"but could not be read as part of a package; the first is line {first}"
            + f"; {_NAME_THE_LOCK}"
            * (not sides.is_whole)
        )
    if cut := min(_shown(removals.unsure_lines(sides)) - lines.unread, default=None):
        yield (
            f"The hunks do not show what source and hashes are left once line {cut + 1} is "
            f"removed; {_NAME_THE_LOCK}"
        )
    unread = (line for reading in sides.readings[Side.NEW] for line in reading.unread)
    if unshown := [line for line in unread if line.is_changed and line.at is None]:
        yield (
            f"{count(len(unshown), 'line')} of the lock could not be read as part of a package; "
            f"the first is its line {unshown[0].number + 1}"
        )


def _changes_pins(sides: Sides) -> bool:
    """Whether a requirements file changes as a lock does, and not just in its loose lines."""
    for reading in (reading for side in Side for reading in sides.readings[side]):
        lines = [option.line for option in reading.options]
        lines += [line for entry in reading.entries if entry.is_release for line in entry.lines]
        lines += [ln for ln in reading.unread if any(s in ln.text for s in _PINS)]
        if any(line.is_changed for line in lines):
            return True
    return any(map(movements.is_changed, sides.groups))


def _span(group: Group) -> Span | None:
    stated = [entry.version_line for entry in group.new]
    stated += [entry.version_line for entry in group.old if not group.new]
    for line in stated:
        if line and line.is_changed and (span := line.span()):
            return span
    lines = [line for entry in group.old + group.new for line in entry.lines if line.is_changed]
    worded = [line for line in lines if line.text.strip()] or lines
    return min(filter(None, (line.span() for line in worded)), default=None)


def _stating_lines(entry: Entry) -> list[Line]:
    return [*filter(None, (entry.name_line, entry.version_line)), *entry.source_lines]


def _file_lines(entry: Entry) -> Iterator[Line]:
    """The lines that say nothing but what files there are."""
    stating = {line.number for line in _stating_lines(entry)}
    for file in entry.files:
        yield from (line for line in file.lines if line.number not in stating)
        if len(file.lines) > 1:  # A table of its own, with empty lines inside and after it.
            first, last = file.lines[0].number, file.lines[-1].number
            start = bisect_left(entry.lines, first, key=lambda line: line.number)
            around = entry.lines[start : start + last - first + 2]
            yield from (line for line in around if not line.text.strip())


def _rest(entries: list[Entry]) -> list[list[str]]:
    return sorted(entry.rest for entry in entries if entry.rest)


def _shown(lines: Iterable[Line]) -> set[int]:
    return {line.at for line in lines if line.at is not None}


def _runs(lines: Iterable[int]) -> tuple[range, ...]:
    runs: list[range] = []
    for line in sorted(lines):
        start = runs.pop().start if runs and runs[-1].stop == line else line
        runs.append(range(start, line + 1))
    return tuple(runs)
