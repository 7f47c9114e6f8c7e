"""`hunkwise summary`."""

from __future__ import annotations

import json
import math
import shutil
import sys
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.review_order import Entry, Group
from hunkwise.cli import inputs, series_summary, tally
from hunkwise.cli.series import PatchLine
from hunkwise.cli.summary_json import as_json
from hunkwise.cli.terminal import Painter, complain, inert, progress
from hunkwise.ide.overview import (
    Overview,
    as_markdown,
    collapsed_line,
    measure,
    name_of,
    overview,
)
from hunkwise.rules.engine import find_all
from hunkwise.rules.model import Severity
from hunkwise.rules.patch_status import judge_patch
from hunkwise.settings import Settings
from hunkwise.sources import resolve
from hunkwise.sources.evidence import Unavailable
from hunkwise.sources.files import SourceError
from hunkwise.syntax.document import Kind
from hunkwise.wording import count, escape_unprintable, markdown

_SCREEN = (80, 36)
_BAR_WIDTH = 10
_FEWEST_FILES = 3
_COLOURS = {Group.NEW: "green", Group.REMOVED: "red"}


def run(options: Namespace) -> int:
    if options.new and options.root:
        raise SourceError("--root: two wheels are not a patch, so the tree was not used")
    if not options.new and series_summary.takes(options.old):
        return series_summary.run(options)
    analysis = _compare(options) if options.new else _read(options)
    findings = find_all(analysis, Settings(), progress)
    if unusable := inputs.repository_failure(analysis):
        raise SourceError(f"{options.old}: {unusable}")
    progress.clear()
    errors = Counter(finding.code for finding in findings if finding.severity is Severity.ERROR)
    judgement = judge_patch(analysis)
    patches = [PatchLine(options.old, judgement)] if judgement else []
    if options.format == "json":
        print(json.dumps(as_json([analysis], errors, patches), indent=1))
        return 0
    glance = overview(analysis, brief=not options.all)
    glance = glance._replace(origins=tally.nearby(glance.origins))
    if errors:
        opening = f"There {'is' if errors.total() == 1 else 'are'} {count(errors.total(), 'error')}"
        causes = ", ".join(errors)
        glance.unknowns.insert(
            0, f"{opening} ({causes}), so this may be untrue; run hunkwise check"
        )
    if options.format == "markdown":
        print(f"# {markdown(glance.title or 'Changes')}\n\n{as_markdown(glance)}")
        for patch in patches:
            print(f"\n{markdown(str(patch))}")
    else:
        print(*patches, *_text_lines(glance, options.all), sep="\n")
    return 0


def _compare(options: Namespace) -> Analysis:
    return Analysis.of_wheels(inputs.wheel_pair(options), progress)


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
        if document.kind is Kind.SERIES:
            raise SourceError("neither a diff nor a series of patches")
        if form := document.plain.unread:
            raise SourceError(f"{form.cause}. {form.advice}")
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from error
    evidence = resolve.resolve_evidence(document, path, context)
    if cause := next(inputs.wheel_failures(evidence, context), None):
        raise SourceError(f"{name}: {cause}")
    if (option := inputs.wheel_option(options)) and not inputs.wheels_apply(evidence):
        raise SourceError(f"{option}: {name} names no two releases, by a title or .dist-info paths")
    if options.repo and not evidence.git:
        raise SourceError(f"--repo: {name} is not a git diff")
    for why in evidence.wheels.values():
        if isinstance(why, Unavailable) and why.applies:
            complain(f"going on without the wheels: {why.message}")
    return Analysis(document.plain, evidence)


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
    head += [*wrapped(glance.totals), *wrapped(glance.verdicts)]
    for origin in glance.origins:
        kind, location, sha256, _ = origin
        name = inert(escape_unprintable(str(location)))
        name = name if len(name) <= width - 8 else "…" + name[9 - width :]
        head.append(paint(f"  {kind} {name}", "dim"))
        head += [paint(f"    sha256 {sha256}", "dim")] if sha256 else []
        head += [paint(f"    {origin.reach}", "dim")] if origin.reach else []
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
