"""`hunkwise summary --package`: one package of a lock diff, in full."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.locks.sign_off import named
from hunkwise.changes.model import Verdict
from hunkwise.cli import package_summary, tally
from hunkwise.cli.summary_json import as_json, signal_json
from hunkwise.cli.summary_text import Page, text_lines
from hunkwise.ide.export.packages import lead_of
from hunkwise.ide.export.page import page
from hunkwise.ide.export.summary import Lead, summary
from hunkwise.ide.overview import overview
from hunkwise.ide.packages import verdict


def write(analysis: Analysis, errors: Counter[str], options: Namespace) -> None:
    packages, locks = named(analysis, [options.package]), analysis.locks
    assert locks
    insides = dict.fromkeys(
        one for p in packages for one in p.insides if not one.contents().failure
    )
    analyses = [inside.analysis() for inside in insides]
    if options.format == "json":
        files = (each.account.verdict for each in analyses)
        result = as_json(analyses, errors, []) | {
            "verdict": Verdict.weakest([*files, *map(verdict, packages)]),
            "signals": [signal_json(signal) for package in packages for signal in package.signals],
            "packages": [package_summary.as_json(package) for package in packages],
        }
        print(json.dumps(result, indent=1))
        return
    # Their signals are listed with the package's own.
    glances = [
        glance._replace(signals=[], unknowns=[], origins=tally.nearby(glance.origins))
        for glance in map(overview, analyses)
    ]
    if options.format == "markdown":
        opening, parts = lead_of(locks, packages, brief=False)
        print(page(opening, [part for part in parts if part.children], None), end="")
        for each, glance in zip(analyses, glances, strict=True):
            print("", summary(each, glance, [], True, Lead()), sep="\n", end="")
        return
    screen = Page.of_screen(everything=True)
    print(*package_summary.text_lines(locks, packages, screen, whole=True), sep="\n")
    for glance in glances:
        print("", *text_lines(glance, screen), sep="\n")
