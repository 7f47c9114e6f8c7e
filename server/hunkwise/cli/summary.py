"""`hunkwise summary`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter

from hunkwise.changes.analysis import Analysis
from hunkwise.cli import inputs, series_summary, tally
from hunkwise.cli.context import wheel_pair
from hunkwise.cli.series import PatchLine
from hunkwise.cli.summary_json import as_json
from hunkwise.cli.summary_text import Page, text_lines
from hunkwise.cli.terminal import progress
from hunkwise.ide.export.summary import Lead, summary
from hunkwise.ide.overview import Overview, overview
from hunkwise.rules.engine import find_all
from hunkwise.rules.locks import UNREVIEWED_UPGRADE
from hunkwise.rules.model import Severity
from hunkwise.rules.patch_status import judge_patch
from hunkwise.settings import Settings
from hunkwise.sources.files import SourceError
from hunkwise.sources.finder import pinned
from hunkwise.wording import count


def run(options: Namespace) -> int:
    if not options.new and not options.package and series_summary.takes(options.old):
        return series_summary.run(options)
    analysis = _read(options)
    inputs.read_packages(analysis)
    findings = find_all(analysis, Settings(), progress)
    if unusable := inputs.repository_failure(analysis):
        raise SourceError(f"{options.old}: {unusable}")
    progress.clear()
    errors = Counter(finding.code for finding in findings if finding.severity is Severity.ERROR)
    if options.package:
        from hunkwise.cli import one_package

        one_package.write(analysis, errors, options)
    else:
        _write(analysis, errors, options)
    return inputs.summary_status([analysis])


def _read(options: Namespace) -> Analysis:
    name = options.old
    try:
        is_release = options.new or pinned(name) or inputs.is_archive(name)
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from error
    if not is_release:
        return inputs.read_diff(name, options)
    if options.root:
        raise SourceError("--root: releases are not a patch, so the tree was not used")
    return Analysis.of_wheels(wheel_pair(options), progress)


def _write(analysis: Analysis, errors: Counter[str], options: Namespace) -> None:
    judgement = judge_patch(analysis)
    patches = [PatchLine(options.old, judgement)] if judgement else []
    if options.format == "json":
        print(json.dumps(as_json([analysis], errors, patches), indent=1))
        return
    glance, page = _glance(analysis, errors, options.all), Page.of_screen(options.all)
    lead, lead_lines = Lead(), []
    if (locks := analysis.locks) and locks.changes:
        from hunkwise.cli import package_summary
        from hunkwise.ide.export.packages import lead_of
        from hunkwise.ide.packages import without_packages

        glance = without_packages(glance, locks)
        lead = lead_of(locks, locks.ranked, brief=not options.all)
        lead_lines = [*package_summary.text_lines(locks, locks.ranked, page, options.all), ""]
    if options.format == "markdown":
        print(summary(analysis, glance, list(map(str, patches)), options.all, lead), end="")
    else:
        print(*lead_lines, *patches, *text_lines(glance, page), sep="\n")


def _glance(analysis: Analysis, errors: Counter[str], everything: bool) -> Overview:
    glance = overview(analysis, brief=not everything)
    # A missing approval is in the table, and makes nothing untrue.
    untrue = errors - Counter({UNREVIEWED_UPGRADE.name: errors.total()})
    if number := untrue.total():
        opening = f"There {'is' if number == 1 else 'are'} {count(number, 'error')}"
        causes = ", ".join(untrue)
        glance.unknowns.insert(
            0, f"{opening} ({causes}), so this may be untrue; run hunkwise check"
        )
    return glance._replace(origins=tally.nearby(glance.origins))
