"""What a changeset's Python newly does or hides. Code that only moved, within it, is not new."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from hunkwise.changes.changeset import Changes
from hunkwise.changes.memo import Memo
from hunkwise.changes.model import FileChange
from hunkwise.changes.python.files import NotShown, PythonFile, python_files
from hunkwise.changes.python.model import MOST_USES, Capability, Disguise, Module, Use
from hunkwise.changes.signals import build_scripts, paths, public_names
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.changes.signals.release import is_release
from hunkwise.lazy import regex
from hunkwise.sources.files import SourceError
from hunkwise.syntax.lines import HunkLine, hunk_lines
from hunkwise.syntax.model import Side
from hunkwise.text import Span
from hunkwise.wording import clip, count, escape_unprintable

_DOES = {
    Capability.NETWORK: "uses the network",
    Capability.PROCESS: "starts a process",
    Capability.DYNAMIC_CODE: "runs or unpickles code",
    Capability.NATIVE_CALL: "loads or calls native code",
    Capability.CREDENTIALS: "reads a key file",
}
_MOST_HOSTS = 4
_GAP = regex(r"[ \t\f]+")
_MOST_IN_A_FILE = 200


class _Site(NamedTuple):
    """A use, in one of the changed files."""

    file: int
    use: Use


_LIKENESSES: tuple[Callable[[_Site], Hashable], ...] = (
    lambda site: (site.file, site.use.function, site.use.text),
    lambda site: site.use.text,
    lambda site: (site.file, site.use.function, site.use.target),
    lambda site: (site.file, site.use.function),
    lambda site: (site.use.function.rpartition(".")[2] or site.file, site.use.target),
)
"""How a call is known again, the surest first: as it was, moved, edited, or moved and edited."""


class Behaviour:
    """The signals of a changeset's code. Raises `StillReading` where patience is limited."""

    def __init__(self, changes: Changes, memo: Memo, room: int | None = None) -> None:
        self._changes = changes
        files = list(python_files(changes, changes.files[:room], memo))
        self._files = [f for f in files if not build_scripts.is_aside(changes, f.change.path)]
        self._aside = len(files) - len(self._files)
        self._skipped = changes.files[room:] if room is not None else []
        self._unread: dict[int, SourceError] = {}
        self._new = [self._read(index, Side.NEW) for index in range(len(self._files))]
        self._old: dict[int, Module] = {}
        self._crowded: set[int] = set()
        self.signals = list(self._signals())
        if not is_release(changes):  # A release has these with the signals of its other paths.
            self.signals += paths.compiled_code(changes)
        if not self._skipped:
            self.signals += public_names.signals(changes)

    @property
    def unknowns(self) -> Iterator[str]:
        """Say what was not read, or only in part."""
        if any((change.path or "").endswith(".py") for change in self._skipped):
            yield "The diff is too long for all its Python to be read here; run hunkwise summary"
        if self._aside:
            files = count(self._aside, "changed Python file")
            yield f"Not read for signals: {files} in the sdist's tests, docs and examples"
        for index, (file, module) in enumerate(zip(self._files, self._new, strict=True)):
            name, why = escape_unprintable(file.change.path or ""), self._unread.get(index)
            if why and not isinstance(why, NotShown):
                yield f"{name} was not read as Python: {why}"
            elif module.unparsed:
                yield f"{name} was only scanned by tokens: {module.unparsed}"
            if len(module.uses) >= MOST_USES:
                yield f"{name} was read only as far as its first {MOST_USES:,} calls of note"
            if index in self._crowded:
                yield f"{name} has more signals than the {_MOST_IN_A_FILE} that are listed"

    @property
    def not_shown(self) -> int:
        """How many Python files there are no lines of."""
        return sum(isinstance(why, NotShown) for why in self._unread.values())

    def _read(self, index: int, side: Side) -> Module:
        file = self._files[index]
        try:
            return file.read(side) if file.change.side_path(side) else Module()
        except SourceError as error:
            if side is Side.NEW:
                self._unread[index] = error.with_traceback(None)  # Its frames hold the analysis.
            return Module()

    def _signals(self) -> Iterator[Signal]:
        """Read another file's old version only where a file's own does not explain it."""
        notable = [index for index, new in enumerate(self._new) if new.uses or new.hidings]
        self._old = {index: self._read(index, Side.OLD) for index in notable}
        found = [*self._hidings(), *self._uses()]
        if found and len(notable) < len(self._files):
            self._old = {index: self._read(index, Side.OLD) for index in range(len(self._files))}
            found = [*self._hidings(), *self._uses()]
        by_file: dict[int, dict[Hashable, Signal]] = defaultdict(dict)
        for index, signal in found:
            key = signal.kind, signal.subject, signal.line
            if len(by_file[index]) < _MOST_IN_A_FILE:
                by_file[index].setdefault(key, signal)
            elif key not in by_file[index]:
                self._crowded.add(index)
        for index, signals in sorted(by_file.items()):
            yield from self._placed(self._files[index], sorted(signals.values(), key=_line))

    def _hidings(self) -> Iterator[tuple[int, Signal]]:
        old = [(at, each) for at, module in self._old.items() for each in module.hidings]
        for index, module in enumerate(self._new):
            if not module.hidings:
                continue
            known = {
                (each.disguise, each.text)
                for at, each in old
                if at == index or each.disguise != Disguise.ENCODING
            }
            for disguise, line, text, detail in module.hidings:
                if (disguise, text) not in known:
                    known.add((disguise, text))
                    said = f"Hidden code at {self._where(index, line)}: {detail}"
                    yield index, self._signal(index, Kind.HIDDEN_CODE, disguise, line, said)

    def _uses(self) -> Iterator[tuple[int, Signal]]:
        old = [_Site(index, use) for index, module in self._old.items() for use in module.uses]
        new = [_Site(index, use) for index, module in enumerate(self._new) for use in module.uses]
        known_hosts = {host for site in old for host in site.use.hosts}
        paired = list(_paired(old, new))
        moved = self._moved_unseen([site for site, was in paired if not was])
        for (index, use), was in (pair for pair in paired if pair[0] not in moved):
            hosts = sorted(use.hosts - known_hosts)
            if lead := _lead(use, was, bool(hosts)):
                builds = bool(build_scripts.role(self._changes, self._files[index].change.path))
                detail = _describe(lead, use, self._where(index, use.line), hosts, builds)
                signal = self._signal(
                    index, Kind.CAPABILITY_ADDED, use.capability, use.line, detail
                )
                yield index, signal._replace(on_import=use.on_import)

    def _moved_unseen(self, fresh: list[_Site]) -> set[_Site]:
        """Find the calls whose lines left a file of which the hunks do not show the imports."""
        gone: Counter[str] = Counter()
        for index, old in self._old.items() if fresh else ():
            if not self._files[index].whole:
                understood = {use.line for use in old.uses}
                before, after = (self._lines(index, side) for side in (Side.OLD, Side.NEW))
                gone += Counter(
                    text for number, text in before.items() if number not in understood
                ) - Counter(after.values())
        lines = {index: self._lines(index, Side.NEW) for index in {s.file for s in fresh if gone}}
        moved = set()
        for site in fresh if gone else ():
            text = lines[site.file].get(site.use.line, "")
            if text and gone[text] and not site.use.on_import:
                gone[text] -= 1
                moved.add(site)
        return moved

    def _lines(self, index: int, side: Side) -> dict[int, str]:
        """Give the lines that a file's hunks show, by number and without their indentation."""
        return {
            number + 1: line.content.strip()
            for line in self._shown(self._files[index].change)
            if (number := line.old if side is Side.OLD else line.new) is not None
        }

    def _where(self, index: int, line: int) -> str:
        return f"{self._files[index].change.path}:{line}"

    def _signal(self, index: int, kind: Kind, subject: str, line: int, detail: str) -> Signal:
        path = self._files[index].change.path or ""
        return Signal(kind, subject, path, escape_unprintable(detail), Span.at(0), line=line)

    def _placed(self, file: PythonFile, signals: list[Signal]) -> Iterator[Signal]:
        """Put each signal on its line in the diff, and else where that speaks of its file."""
        shown = {line.new + 1: line for line in self._shown(file.change) if line.new is not None}
        for signal in signals:
            line = shown.get(_line(signal))
            span = _span(signal, line) if line else self._changes.span_of(file.change)
            yield signal._replace(span=span)

    def _shown(self, change: FileChange) -> Iterator[HunkLine]:
        for hunk in change.section.hunks if change.section else ():
            yield from hunk_lines(self._changes.text, hunk)


def _span(signal: Signal, line: HunkLine) -> Span:
    """Cover a line's code, or only that which whitespace pushes out of sight."""
    start = len(line.content) - len(line.content.lstrip())
    if signal.subject == Disguise.WHITESPACE:
        gaps = _GAP.finditer(line.content.rstrip())
        start = max((gap.end() for gap in gaps if len(gap[0].expandtabs()) >= 80), default=start)
    return Span.on(line.line, line.column + start, line.column + len(line.content))


def _line(signal: Signal) -> int:
    return signal.line or 0


def _paired(old: list[_Site], new: list[_Site]) -> Iterator[tuple[_Site, Use | None]]:
    """Give each new call the old one that it was, if any."""
    for likeness in _LIKENESSES:
        unpaired: dict[Hashable, list[_Site]] = defaultdict(list)
        for site in reversed(old):
            unpaired[site.use.name, likeness(site)].append(site)
        left = []
        for site in new:
            if alike := unpaired.get((site.use.name, likeness(site))):
                yield site, alike.pop().use
            else:
                left.append(site)
        old, new = [site for sites in unpaired.values() for site in reversed(sites)], left
    yield from ((site, None) for site in new)


def _lead(use: Use, was: Use | None, has_new_host: bool) -> str:
    """Say what is new about a call; nothing where it does as it did."""
    if not was:
        return "New call"
    if use.on_import and not was.on_import:
        return "Newly reached call"
    return "Changed call" if has_new_host or use.target not in ("", was.target) else ""


def _describe(lead: str, use: Use, where: str, hosts: list[str], builds: bool) -> str:
    does = (
        "reads the whole environment"
        if "environ" in use.name.split(" ")[0]
        else _DOES[use.capability]
    )
    inside = f", in {clip(use.function, 80)}" if use.function else ""
    when = ", runs on import" if use.on_import else ""
    if builds:
        when = ", runs on install" if use.on_import else ", may run on install"
    text = f"{lead} that {does}: {_spelt(use.name)} at {where}{inside}{when}"
    if hosts:
        more = f" and {len(hosts) - _MOST_HOSTS:,} more" * (len(hosts) > _MOST_HOSTS)
        text += f"; new host{'s' * (len(hosts) > 1)} {', '.join(hosts[:_MOST_HOSTS])}{more}"
    return text


def _spelt(name: str) -> str:
    if name.endswith("*"):
        return f"a function of {name[:-2] or 'builtins'} with a computed name"
    return clip(name, 80)
