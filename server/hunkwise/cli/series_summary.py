"""`hunkwise summary` of a `series` file or a folder of patches."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from collections import Counter
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.cli import inputs
from hunkwise.cli.context import check_context
from hunkwise.cli.series import PatchLine, Target, in_series_order
from hunkwise.cli.summary_json import as_json
from hunkwise.cli.terminal import inert, progress
from hunkwise.ide.export.page import Item, Part, Topic, page
from hunkwise.ide.export.prose import plain
from hunkwise.ide.export.summary import THE_REST
from hunkwise.rules.engine import find_all
from hunkwise.rules.model import Severity
from hunkwise.rules.patch_status import PatchStatus, judge_patch
from hunkwise.rules.series import MISSING_PATCH, judge_flaw
from hunkwise.rules.series import RULES as SERIES_RULES
from hunkwise.settings import Settings
from hunkwise.sources import resolve, search
from hunkwise.sources.binary_limits import check_binary_patches
from hunkwise.sources.files import SourceError
from hunkwise.sources.listing import is_series
from hunkwise.sources.watch import Shared
from hunkwise.syntax.document import Kind
from hunkwise.wording import code, count

_UNTOLD = {rule.name for rule in SERIES_RULES} - {MISSING_PATCH.name}
"""What the line of a patch does not say."""
_ACCEPTED = (PatchStatus.APPLIES, PatchStatus.OFFSET)


def takes(name: str) -> bool:
    return not inputs.is_stream(name) and (Path(name).is_dir() or is_series(Path(name)))


def run(options: Namespace) -> int:
    analyses, lines = _read(options)
    findings = [found for one in analyses for found in find_all(one, Settings(), progress)]
    progress.clear()
    if unusable := next(filter(None, map(inputs.repository_failure, analyses)), None):
        raise SourceError(f"{options.old}: {unusable}")
    errors = Counter(finding.code for finding in findings if finding.severity is Severity.ERROR)
    patches = [analysis for analysis in analyses if analysis.document.kind is not Kind.SERIES]
    if options.format == "json":
        print(json.dumps(as_json(patches, errors, lines), indent=1))
        return inputs.summary_status(patches)
    statuses = Counter(str(j.status) if j else "not checked" for _, j in lines)
    totals = "; ".join(f"{status}: {number:,}" for status, number in statuses.items())
    title = count(len(lines), "patch", "patches") + (f" ({totals})" if totals else "")
    notes = [finding.message for finding in findings if finding.code in _UNTOLD]
    if not any(analysis.evidence.tree for analysis in analyses):
        notes.append("Pass --root to learn whether they apply")
    if errors:
        notes.append(f"{count(errors.total(), 'error')} ({', '.join(errors)}); run hunkwise check")
    if options.format == "markdown":
        print(_in_markdown(title, lines, notes), end="")
    else:
        print(title, *(f"  {line}" for line in lines), *map(inert, notes), sep="\n")
    return inputs.summary_status(patches)


def _in_markdown(title: str, lines: list[PatchLine], notes: list[str]) -> str:
    patches = [
        Item(
            f"{code(path)}: {plain(str(judgement or 'not checked'))}",
            Topic.FAILING if judgement and judgement.status not in _ACCEPTED else Topic.PATCH,
        )
        for path, judgement in lines
    ]
    problems = [Item(plain(note), Topic.PROBLEM) for note in notes]
    return page(
        [f"# {title}"], [Part("", patches), Part("**Notes**" * bool(notes), problems)], THE_REST
    )


def _read(options: Namespace) -> tuple[list[Analysis], list[PatchLine]]:
    start = Path(options.old)
    if option := inputs.wheel_option(options):
        raise SourceError(f"{option}: {start} is a series of patches, not a diff of two releases")
    context = check_context(options, (start if start.is_dir() else start.parent).absolute())
    limits = context.settings.limits
    paths = search.search(start) if start.is_dir() else [start]
    found = [Target(str(path), True) for path in paths if path.is_file() and path.suffix != ".whl"]
    targets = [target for target in in_series_order(found, limits) if not target.left_out]
    named = {Path(os.path.abspath(target.name)): True for target in targets}  # noqa: PTH100
    context = context._replace(named=named, shared=Shared())
    analyses: list[Analysis] = []
    lines = []
    for name, _, listed, _ in targets:
        if listed and listed.flaw:
            lines.append(PatchLine(name, judge_flaw(listed, bool(context.settings.root))))
            continue
        try:
            document, _ = inputs.read_document(name, limits)
        except SourceError as error:
            raise SourceError(f"{name}: {error}") from error
        if document.kind is not Kind.RECORD:
            evidence = resolve.resolve_evidence(document, Path(name).absolute(), context)
            check_binary_patches(document, evidence, context.settings.limits)
            analyses.append(Analysis(document.plain, evidence))
            if document.kind is not Kind.SERIES:
                lines.append(PatchLine(name, judge_patch(analyses[-1])))
    if not analyses:
        raise SourceError(f"{start}: no patch found")
    return analyses, lines
