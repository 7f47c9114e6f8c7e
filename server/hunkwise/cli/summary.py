"""`hunkwise summary`."""

from __future__ import annotations

import json
import math
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.diff import writer
from hunkwise.changes.review_order import Entry, Group, line_counts
from hunkwise.cli import inputs
from hunkwise.cli.terminal import Painter, complain, inert, progress
from hunkwise.ide.overview import (
    Overview,
    as_markdown,
    collapsed_line,
    measure,
    name_of,
    overview,
    unknowns,
)
from hunkwise.rules.engine import find_all
from hunkwise.rules.model import Severity
from hunkwise.settings import Settings
from hunkwise.sources import resolve
from hunkwise.sources.evidence import Cause, Evidence, Unavailable
from hunkwise.sources.files import SourceError
from hunkwise.syntax.document import Document, Kind
from hunkwise.wording import count, escape_unprintable, markdown

_SCREEN = (80, 36)
_BAR_WIDTH = 10
_FEWEST_FILES = 3
_COLOURS = {Group.NEW: "green", Group.REMOVED: "red"}


def run(options: Namespace) -> int:
    analysis = _compare(options) if options.new else _read(options)
    progress.clear()
    if options.format == "json":
        print(json.dumps(_as_json(analysis), indent=1))
        return 0
    glance = overview(analysis, brief=not options.all)
    errors = sum(finding.severity is Severity.ERROR for finding in find_all(analysis, Settings()))
    if errors:
        glance.unknowns.insert(
            0, f"There are {errors:,} errors" if errors > 1 else "There is 1 error"
        )
        glance.unknowns[0] += ", so this may be untrue; run hunkwise check"
    if options.format == "markdown":
        print(f"# {markdown(glance.title or 'Changes')}\n\n{as_markdown(glance)}")
    else:
        print("\n".join(_text_lines(glance, options.all)))
    return 0


def _compare(options: Namespace) -> Analysis:
    wheels = inputs.wheel_pair(options)
    document = Document.of("".join(writer.package_diff(wheels, progress)))
    return Analysis(document, Evidence(made_from=wheels))


def _read(options: Namespace) -> Analysis:
    name = options.old
    path = None if inputs.is_stream(name) else Path(name).absolute()
    context = inputs.check_context(options, path and path.parent)
    try:
        if inputs.is_archive(name):
            raise SourceError("a wheel needs a second one to be compared with")
        document, _ = inputs.read_document(name, context.settings.limits)
        if document.kind is Kind.RECORD:
            raise SourceError("a RECORD, not a diff; use hunkwise check")
        if document.unread:
            raise SourceError(f"{document.unread.cause}. {document.unread.advice}")
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from error
    evidence = resolve.resolve_evidence(document, path, context)
    for why in evidence.wheels.values():
        if isinstance(why, Unavailable) and why.cause is not Cause.NOT_OFFERED:
            if why.cause is Cause.UNREADABLE and context.offers_wheels:
                raise SourceError(why.message)
            complain(f"going on without the wheels: {why.message}")
    return Analysis(document, evidence._replace(tree=None))


def _as_json(analysis: Analysis) -> dict[str, object]:
    files = [(changes, change) for changes in analysis.changesets for change in changes.files]
    entries = []
    for changes, change in sorted(files, key=lambda pair: not pair[1].shown):
        added, removed = line_counts(changes, change) or (None, None)
        entries.append(
            {
                "path": change.path,
                "old_path": change.old_path,
                "status": change.status,
                "shown": change.shown,
                "added": added,
                "removed": removed,
                "old_size": change.old_size,
                "new_size": change.new_size,
            }
        )
    return {
        "files": entries,
        "signals": [
            {
                "kind": s.kind,
                "subject": s.subject,
                "path": s.path,
                "extra": s.extra,
                "message": s.message,
            }
            for s in analysis.signals
        ],
        "unknown": list(unknowns(analysis, analysis.changesets)),
    }


def _text_lines(glance: Overview, everything: bool) -> list[str]:
    paint = Painter(sys.stdout)
    width, height = shutil.get_terminal_size(_SCREEN) if sys.stdout.isatty() else _SCREEN
    width = max(60, min(width, 110))

    def wrapped(text: str, first: str = "") -> list[str]:
        safe = inert(text).replace(
            "::", ": :"
        )  # Wrapping may bring any word to the start of a line.
        return textwrap.wrap(
            safe, width, initial_indent=first, subsequent_indent="    ", break_on_hyphens=False
        )

    head = [paint(glance.title, "bold")] if glance.title else []
    head += [*wrapped(glance.totals), *wrapped(glance.evidence)]
    if glance.signals or glance.unknowns:
        head += ["", paint("Signals", "bold", "yellow")]
        head += [line for signal in glance.signals for line in wrapped(signal.text, "  • ")]
        head += [line for unknown in glance.unknowns for line in wrapped(unknown, "  ? ")]
    listed = {group: e for group, e in glance.groups.items() if everything or not group.collapsed}
    tail = [
        paint(line, "dim")
        for group, entries in glance.groups.items()
        if group not in listed
        for line in wrapped(collapsed_line(group, entries))
    ]
    room = math.inf if everything else height - len(head) - len(tail) - 2 * len(listed) - 2
    shares = _shares([len(entries) for entries in listed.values()], room)
    largest = max((entries[0].weight for entries in listed.values()), default=0)
    body = []
    for (group, entries), share in zip(listed.items(), shares, strict=True):
        more = f", the {share} largest; --all lists the rest" if share < len(entries) else ""
        body += [
            "",
            paint(str(group), "bold") + paint(f" ({count(len(entries), 'file')}{more})", "dim"),
        ]
        body += _file_lines(entries[:share], largest, width, paint)
    return [*head, *body, *([""] if tail else []), *tail]


def _shares(sizes: list[int], room: float) -> list[int]:
    """How many files of each group fit, with the room shared evenly."""
    most = _FEWEST_FILES
    while most < max(sizes, default=0) and sum(min(size, most + 1) for size in sizes) <= room:
        most = most + 1 if room < math.inf else max(sizes)
    return [min(size, most) for size in sizes]


def _file_lines(entries: list[Entry], largest: int, width: int, paint: Painter) -> Iterator[str]:
    for entry in entries:
        # By square root, so that one huge file does not flatten the rest.
        length = math.ceil(_BAR_WIDTH * math.sqrt(entry.weight / largest)) if largest else 0
        bar = paint("█" * length, _COLOURS.get(entry.group, "blue")) + " " * (_BAR_WIDTH - length)
        name, size = inert(escape_unprintable(name_of(entry.change))), measure(entry.change)
        room = width - _BAR_WIDTH - len(size) - 5
        name = name if len(name) <= room else "…" + name[len(name) - room + 1 :]
        yield f"  {bar if length else '·'.ljust(_BAR_WIDTH)} {name.ljust(room)}  {size}".rstrip()
