"""Signals that a lock's text gives alone: another source, or other files for one version."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hunkwise.changes.locks.movements import releases_in
from hunkwise.changes.locks.sides import Group, Sides
from hunkwise.changes.locks.twins import counterparts, unhashed_twins
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.syntax.locks.entries import Digest, Entry, File, Line
from hunkwise.syntax.locks.model import SourceKind
from hunkwise.syntax.locks.values import (
    PYPI,
    PYPI_FILES,
    exact_url,
    host_of,
    without_query,
)
from hunkwise.syntax.model import Side
from hunkwise.text import Span
from hunkwise.wording import clip, count, escape_unprintable

_MOST_NAMED = 3


class Swaps:
    def __init__(self, sides: Sides, lock: str) -> None:
        self._sides, self._lock = sides, lock
        old = [entry for group in sides.groups for entry in group.old]
        self._is_first = not any(map(_remote_places, old))
        known = [e for group in sides.groups for e in group.new] if self._is_first else old
        self._usual = Counter(place for entry in known for place in _remote_places(entry))
        self._knows_index = any(e.source and e.source.kind is SourceKind.INDEX for e in known)
        self._knows_host = any(_hosts(entry.files) for entry in known)
        self._homes = {_home(entry) for entry in old} - {None}
        self._repeats = any(number > 1 for number in self._usual.values())

    def of_package(self, group: Group, span: Span) -> Iterator[Signal]:
        subject = clip(group.name or "an unnamed package")

        def signal(kind: Kind, detail: str, lines: Sequence[Line], swap: bool = False) -> Signal:
            line = next((line for line in lines if line.is_changed), None)
            at = (line and line.span()) or span
            number = line.number + 1 if line and id(line) in in_new else None
            detail = escape_unprintable(detail[0].upper() + detail[1:])
            made = Signal(kind, group.name or "", self._lock, detail, at, line=number)
            return made._replace(package=group.name, replaces_hash=swap)

        in_new = {id(line) for entry in group.new for line in entry.lines}
        source, host = self._new_source(group, subject), self._new_host(group, subject)
        if source and len(_hosts([file for e in group.new for file in e.files])) < 2:
            host = None  # The files went with their index.
        for found in filter(None, () if group.may_be_two_packages else (source, host)):
            yield signal(Kind.SOURCE_CHANGED, *found)
        old, new = releases_in(group.old), releases_in(group.new)
        has_moved = _places(group.old) != _places(group.new)
        dropped: list[Entry] = []
        for pair in counterparts(old, new):
            (before, after), entry = pair.files, pair.new[-1]
            if group.may_be_two_releases and any(file.is_cut for file in after):
                continue
            if group.name and not entry.version and has_moved:
                continue
            dropped += [] if after else pair.new
            release = _release(subject, entry)
            for found_file in _file_changes(before, after, release, entry.has_all_files):
                yield signal(Kind.ARTIFACT_CHANGED, *found_file)
        for entry in unhashed_twins(old, new):
            if entry not in dropped:
                detail = f"another entry now locks {_release(subject, entry)} with no hash"
                yield signal(Kind.ARTIFACT_CHANGED, detail, entry.lines, True)

    def _new_source(self, group: Group, name: str) -> tuple[str, Sequence[Line]] | None:
        before = _places(group.old)
        is_known = all(entry.source for entry in releases_in(group.old))
        for entry in group.new:
            place = _place(entry)
            if not entry.source or not place or place in before:
                continue
            is_hashed = any(file.digests for e in (entry, *group.old) for file in e.files)
            if is_hashed and without_query(place) in map(without_query, before):
                continue  # Hashes come or go, which has a signal of its own.
            lines = entry.source_lines or entry.lines
            if before and is_known:
                return f"the source of {name} changed: {_listed(before)} → {_url(place)}", lines
            is_comparable = self._knows_index or entry.source.kind is not SourceKind.INDEX
            is_own = entry.source.kind is SourceKind.LOCAL and (self._is_first or place == ".")
            is_own |= _home(entry) in self._homes
            if not group.old and is_comparable and not is_own and self._is_odd(place):
                what = f"the new package {name}" if group.name else "a new package"
                return f"{what} comes from {_url(place)}, {self._unlike}", lines
        return None

    def _new_host(self, group: Group, name: str) -> tuple[str, Sequence[Line]] | None:
        old = [file for entry in group.old for file in entry.files]
        new = [file for entry in group.new for file in entry.files]
        before = _hosts(old)
        places = {(file.name, file.url and host_of(file.url)) for file in old}
        earlier = {file.name: file for file in old}
        for file in new:
            what = clip(file.name or f"a file of {name}", 120)
            if file.path and before and not any(each.path for each in old):
                now = f"the local path {_url(file.path)}"
                return f"the host of {what} changed: {_listed(before)} → {now}", file.lines
            host = file.url and host_of(file.url)
            if not host or (file.name, host) in places:
                continue
            was = _hosts([earlier[file.name]]) if file.name in earlier else before
            if was and host not in was:
                return f"the host of {what} changed: {_listed(was)} → {_url(host)}", file.lines
            if not was and self._knows_host and self._is_odd(host):
                return f"the host of {what} is {_url(host)}, {self._unlike}", file.lines
        return None

    def _is_odd(self, place: str) -> bool:
        if place in (PYPI, PYPI_FILES) and (self._is_first or not self._sides.is_whole):
            return False  # The packages that are not shown may well come from there.
        if self._is_first:
            return self._repeats and self._usual[place] == 1
        return place not in self._usual

    @property
    def _unlike(self) -> str:
        where = "in the lock" if self._sides.is_whole else "that the diff shows"
        return f"unlike every other package {where}"

    def of_options(self, header: Span) -> Iterator[Signal]:
        old, new = map(self._sides.options, Side)
        for name in dict.fromkeys(name for name, _ in new | old):
            gone = [o for key, o in old.items() if key[0] == name and key not in new]
            come = [o for key, o in new.items() if key[0] == name and key not in old]
            was, now = (_listed(exact_url(o.value) for o in side) for side in (gone, come))
            if gone and come:
                detail = f"The option {name} changed: {was} → {now}"
            else:
                option = f"{name} {was or now}".strip()
                detail = f"The option {option} was {'added' if come else 'removed'}"
            for line in [option.line for option in come + gone][:1]:
                span = line.span() or header
                number = line.number + 1 if come else None
                detail = escape_unprintable(detail)
                yield Signal(Kind.SOURCE_CHANGED, name, self._lock, detail, span, line=number)


def _file_changes(
    old: list[File], new: list[File], release: str, is_all: bool
) -> Iterator[tuple[str, Sequence[Line], bool]]:
    """Each change's words, its lines, and whether it lets other bytes pass for the same file."""
    if is_all and any(f.digests for f in old) and not any(f.digests for f in new):
        yield f"all hashes of {release} were dropped", _lines(new + old), True
        return
    before, after = ({f.name or f.hashes: f for f in side} for side in (old, new))
    meanings = {file.meaning for file in old}
    for file in new:
        was = before.get(file.name or file.hashes)
        if was and file.meaning not in meanings and (change := _same_file(was, file)):
            yield change[0], file.lines, change[1]
    gone = [file for key, file in before.items() if key not in after]
    come = [file for key, file in after.items() if key not in before]
    if gone and come and not all(file.name for file in gone + come):
        hashes = (_hashes(digest for f in side for digest in f.hashes) for side in (gone, come))
        yield f"a hash of {release} was replaced: {' → '.join(hashes)}", _lines(come), True
        return
    if come:
        is_wheels = all((file.name or "").endswith(".whl") for file in come)
        platforms = {_platform(file) for file in old}
        is_other = is_wheels and not any(_platform(file) in platforms for file in come)
        noun = "wheel" if is_wheels else "file" if come[0].name else "hash"
        why = " for another platform" if is_other and not gone else ""
        yield f"{_were(come, noun)} added to {release}{why}: {_files(come)}", _lines(come), False
    if gone:
        noun = "file" if gone[0].name else "hash"
        yield f"{_were(gone, noun)} removed from {release}: {_files(gone)}", _lines(gone), False


def _same_file(old: File, new: File) -> tuple[str, bool] | None:
    name = clip(new.name or "a file", 120)
    if old.hashes - new.hashes and new.hashes:
        was, now = _hashes(old.hashes - new.hashes), _hashes(new.hashes - old.hashes or new.hashes)
        return f"the hash of {name} was replaced: {was} → {now}", True
    if old.hashes and not new.hashes and not new.is_cut:
        return f"the hash of {name} was dropped: {_hashes(old.hashes)}", True
    if not new.hashes and not new.is_cut and old.url and new.url and old.url != new.url:
        was, now = (_url(exact_url(url)) for url in (old.url, new.url))
        return f"the URL of {name}, which has no hash, changed: {was} → {now}", True
    if None not in (old.size, new.size) and old.size != new.size:
        return f"the size of {name} changed: {clip(f'{old.size} → {new.size}')}", False
    return None


def _platform(file: File) -> tuple[str, ...]:
    return tuple((file.name or "").split("-")[-3:])


def _release(name: str, entry: Entry) -> str:
    return clip(f"{name} {entry.version or ''}".strip())


def _place(entry: Entry) -> str | None:
    if not entry.source:
        return None
    place = entry.source.place.rstrip("/")
    return place.removesuffix(".git") if entry.source.kind is SourceKind.VCS else place or PYPI


def _places(entries: list[Entry]) -> set[str]:
    return set(filter(None, map(_place, entries)))


def _home(entry: Entry) -> str | None:
    """The folder around a local package, which the members of a workspace share."""
    is_local = entry.source and entry.source.kind is SourceKind.LOCAL
    place = _place(entry) if is_local and not entry.files else None
    return place.rpartition("/")[0] if place and place != "." else None


def _remote_places(entry: Entry) -> set[str]:
    is_local = entry.source and entry.source.kind is SourceKind.LOCAL
    return set() if is_local else _places([entry]) | _hosts(entry.files)


def _hosts(files: list[File]) -> set[str]:
    return {host for file in files if file.url and (host := host_of(file.url))}


def _lines(files: list[File]) -> list[Line]:
    return [line for file in files for line in file.lines]


def _were(files: list[File], noun: str) -> str:
    plural = "hashes" if noun == "hash" else ""
    return f"a {noun} was" if len(files) == 1 else f"{count(len(files), noun, plural)} were"


def _files(files: list[File]) -> str:
    return _listed(file.name or _hashes(file.hashes) for file in files)


def _hashes(digests: Iterable[Digest]) -> str:
    return _listed(map(":".join, digests))


def _url(place: str) -> str:
    return clip(place, 200)


def _listed(items: Iterable[str]) -> str:
    every = sorted(set(items))
    more = f" and {len(every) - _MOST_NAMED:,} more" if len(every) > _MOST_NAMED else ""
    return ", ".join(map(_url, every[:_MOST_NAMED])) + more
