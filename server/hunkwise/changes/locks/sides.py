"""Reads both sides of a lock's section, and gathers their entries by package."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from hunkwise.syntax.layout import normal_name
from hunkwise.syntax.lines import HunkLine, hunk_lines
from hunkwise.syntax.locks.entries import Entry, File, Line, Option, Reading, Run
from hunkwise.syntax.locks.model import LockFormat
from hunkwise.syntax.locks.requirements import read_requirements
from hunkwise.syntax.locks.toml_locks import read_toml
from hunkwise.syntax.locks.values import exact_url, identity_of, version_key, without_query
from hunkwise.syntax.model import Section, Side, Status
from hunkwise.text import Text


@dataclass
class Group:
    """The entries of one name, or those at one place of a hunk that shows no name."""

    name: str | None
    old: list[Entry] = field(default_factory=list)
    new: list[Entry] = field(default_factory=list)
    may_be_two_packages: bool = False
    may_be_two_releases: bool = False
    """For nameless lines, whether the hunks before leave each side in another one."""

    def entries(self, side: Side) -> list[Entry]:
        return self.old if side is Side.OLD else self.new


class Sides:
    def __init__(
        self, text: Text, section: Section, format: LockFormat, whole: tuple[str, str] | None
    ) -> None:
        hunks = [hunk_lines(text, hunk) for hunk in section.hunks]
        self.format = format
        self.changed = [line.line for hunk in hunks for line in hunk if not line.is_context]
        self.changed.sort()
        self.is_whole = whole is not None or _shows_all(section)
        self.is_all_new = whole is not None and not whole[0]
        """Whether there was no lock before, so that even a line that is not shown is a change."""
        self.open_ends = [not _is_at_end(lines) for lines in hunks]
        """For each hunk, whether the file may go on after it."""
        self.readings: dict[Side, list[Reading]] = {}
        for side, content in zip(Side, whole or (None, None), strict=True):
            runs = [
                Run(_shown(lines, side), hunk.first(side) == 0, self.is_whole)
                for hunk, lines in zip(section.hunks, hunks, strict=True)
            ]
            if content is not None:
                runs = [_whole_run(content, runs, self.is_all_new)]
            self.readings[side] = [
                read_requirements(run)
                if format is LockFormat.REQUIREMENTS
                else read_toml(run, format)
                for run in runs
            ]
        self.said = {side: self._said(side) for side in Side}
        """The names and versions that each side's changed lines may state."""
        self.adrift: list[Line] = []
        """Lines of files that may have moved to another package, for all that the hunks show."""
        self.groups = self._groups()

    def options(self, side: Side) -> dict[tuple[str, str], Option]:
        """Those that count, by name and place. Of several `--index-url`, pip takes the last."""
        options = [option for reading in self.readings[side] for option in reading.options]
        indexes = [option for option in options if option.name in ("--index-url", "--pypi-url")]
        kept = [o for o in options if o.name not in ("--index-url", "--pypi-url")] + indexes[-1:]
        return {(o.name, exact_url(o.value).rstrip("/")): o for o in kept}

    def _said(self, side: Side) -> set[object]:
        said: set[object] = set()
        for reading in self.readings[side]:
            stated: list[tuple[str | None, Line | None]] = [*reading.mentions]
            for entry in reading.entries:
                stated += [(entry.name, entry.name_line), (entry.version, entry.version_line)]
            for value, line in stated:
                if value and line and line.is_changed:
                    said |= {normal_name(value), version_key(value)}
        return said

    def _groups(self) -> list[Group]:
        groups: dict[object, Group] = {}
        last: dict[Side, tuple[str | None, ...]] = dict.fromkeys(Side, (None,))
        for index, readings in enumerate(zip(*self.readings.values(), strict=True)):
            old, new = last.values()
            found = {
                side: [part for entry in reading.entries for part in self._identified(entry)]
                for side, reading in zip(Side, readings, strict=True)
            }
            for side in Side:
                self._mirror(found[side], found[side.other], side)
                _note_neighbours(found[side])
            for side, reading in zip(Side, readings, strict=True):
                for entry in found[side]:
                    key = entry.name or (index, _place(entry))
                    apart = () if entry.name else (old[0] != new[0], old != new)
                    group = groups.setdefault(key, Group(entry.name, [], [], *apart))
                    group.entries(side).append(entry)
                seen: list[tuple[str | None, ...]] = [(word,) for word, _ in reading.mentions]
                seen += [(e.name, e.version) for e in found[side] if e.name or e.version]
                last[side] = seen[-1] if seen else last[side]
        for group in groups.values():
            if group.name:
                group.old, group.new = self._merged(group.old), self._merged(group.new)
            for entry in group.old + group.new:
                _ignore_signing(entry)
        return list(groups.values())

    def _identified(self, entry: Entry) -> list[Entry]:
        """Take a name and a version that no line states from the names of the files."""
        entry.has_all_files |= self.is_whole
        if entry.is_listing:
            return _by_version(entry)
        if self.is_whole or self.format is LockFormat.REQUIREMENTS:
            return [entry]
        kept = [file for file in entry.files if not any(line.is_changed for line in file.lines)]
        identities = [i for file in kept if (i := identity_of(file.name))]
        identities = identities or [i for file in entry.files if (i := identity_of(file.name))]
        names = {identity.name for identity in identities}
        if entry.is_headless and not entry.name and len(names) == 1:
            [entry.name] = names
        versions = {version_key(identity.version) for identity in identities}
        if not entry.version and names == {entry.name} and len(versions) == 1:
            entry.version, entry.is_inferred = identities[0].version, True
        return [entry]

    def _mirror(self, entries: list[Entry], others: list[Entry], side: Side) -> None:
        """Files that a hunk only adds or removes are of a release that both sides have."""
        first = entries[0] if entries else None
        if not first or not first.is_headless or not first.is_inferred or first.name_line:
            return
        if first.name in self.said[side] or version_key(first.version) in self.said[side]:
            return
        if not others or not others[0].is_headless:
            others.insert(0, Entry(is_headless=True))
        if not (other := others[0]).name and not other.files and not other.version:
            other.name, other.version, other.is_inferred = first.name, first.version, True
            self.adrift += [line for file in first.files for line in file.lines]

    def _merged(self, entries: list[Entry]) -> list[Entry]:
        """Join the parts of a release that lie in several hunks, or in an old Poetry's listing."""
        parts = [e for e in entries if e.is_listing or (e.is_headless and not e.name_line)]
        apart = set(parts)
        merged = [entry for entry in entries if entry not in apart]
        by_version = {version_key(entry.version): entry for entry in reversed(merged)}
        for part in parts:
            home = by_version.setdefault(version_key(part.version), part)
            if home is part and merged and (self.is_whole or not (part.version or part.files)):
                home = merged[0]
            if home is part:
                merged.append(part)
                continue
            home.lines += part.lines
            home.files += part.files
            home.rest += part.rest
            home.source = home.source or part.source
            home.source_lines = home.source_lines or part.source_lines
            home.has_all_files = part.has_all_files or (home.has_all_files and not part.is_listing)
        return sorted(merged, key=lambda entry: version_key(entry.version))


def _shows_all(section: Section) -> bool:
    is_one_sided = section.status in (Status.ADDED, Status.REMOVED)
    return is_one_sided and len(section.hunks) == 1 and not section.hunks[0].context


def _is_at_end(lines: list[HunkLine]) -> bool:
    """Only at a file's end does a hunk have context before its changes, and none after."""
    return bool(lines) and lines[0].is_context and not lines[-1].is_context


def _shown(lines: list[HunkLine], side: Side) -> list[Line]:
    return [
        Line(line.content, number, line.line, line.column, not line.is_context)
        for line in lines
        if (number := line.index_in(side)) is not None
    ]


def _whole_run(content: str, hunks: list[Run], is_all_new: bool) -> Run:
    shown = {line.number: line for run in hunks for line in run.lines}
    lines = []
    for number, text in enumerate(content.removesuffix("\n").split("\n") if content else ()):
        text = text.removesuffix("\r")
        if line := shown.get(number):
            lines.append(line._replace(text=text, is_changed=line.is_changed or is_all_new))
        else:
            lines.append(Line(text, number, is_changed=is_all_new))
    return Run(lines, True, True)


def _ignore_signing(entry: Entry) -> None:
    """Where hashes say which file it is, a URL's query may change, as a signed one does."""
    if entry.source and entry.files and all(file.digests for file in entry.files):
        entry.source = entry.source._replace(location=without_query(entry.source.location))


def _note_neighbours(entries: list[Entry]) -> None:
    """A lock is sorted, so a release between two of other names is the only one of its name."""
    for before, entry, after in zip(entries, entries[1:], entries[2:], strict=False):
        if before.name and entry.name and after.name and before.name < entry.name < after.name:
            entry.may_be_forked = False


def _place(entry: Entry) -> object:
    """What pairs a nameless entry with one of the other side."""
    if entry.is_headless:
        return "start"
    return entry.source.place if entry.source else entry.is_release


def _by_version(listing: Entry) -> list[Entry]:
    files: defaultdict[str | None, list[File]] = defaultdict(list)
    for file in listing.files:
        identity = identity_of(file.name)
        files[identity.version if identity else next(iter(files), None)].append(file)
    return [
        replace(
            listing,
            version=version,
            files=own,
            is_inferred=True,
            lines=[] if at else listing.lines,
            rest=[] if at else listing.rest,
        )
        for at, (version, own) in enumerate(files.items())
    ] or [listing]
