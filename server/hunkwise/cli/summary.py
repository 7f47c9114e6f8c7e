"""`hunkwise summary`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.cli import inputs, series_summary, tally
from hunkwise.cli.series import PatchLine
from hunkwise.cli.summary_json import as_json
from hunkwise.cli.summary_text import text_lines
from hunkwise.cli.terminal import complain, progress
from hunkwise.ide.export.summary import summary
from hunkwise.ide.overview import overview
from hunkwise.rules.engine import find_all
from hunkwise.rules.model import Severity
from hunkwise.rules.patch_status import judge_patch
from hunkwise.settings import Settings
from hunkwise.sources import resolve
from hunkwise.sources.evidence import Unavailable
from hunkwise.sources.files import SourceError
from hunkwise.syntax.document import Kind
from hunkwise.wording import count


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
        print(summary(analysis, glance, list(map(str, patches)), options.all), end="")
    else:
        print(*patches, *text_lines(glance, options.all), sep="\n")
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
