"""`hunkwise check`."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.verify.strays import check_strays
from hunkwise.cli import inputs, reports
from hunkwise.cli.reports import Report
from hunkwise.cli.terminal import complain, progress
from hunkwise.rules import engine, environments
from hunkwise.rules.fixing import fix_all
from hunkwise.rules.inputs import too_large
from hunkwise.rules.model import Finding, Severity
from hunkwise.settings import Settings
from hunkwise.sources import disk, resolve, search
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import Cause, Evidence
from hunkwise.sources.files import SourceError, TooLarge, reason
from hunkwise.sources.installed import installed_evidence
from hunkwise.syntax.document import Document
from hunkwise.text import Encoding, Span, Text


def run(options: Namespace) -> int:
    checker = _Checker(options)
    for name in options.paths:
        checker.check(name)
    progress.clear()
    prints_fixed_text = options.fix and any(map(inputs.is_stream, options.paths))
    stream = sys.stderr if prints_fixed_text else sys.stdout
    reports.WRITERS[options.format](checker.reports, stream)
    if options.format == "text" and checker.reports:
        print(reports.tally(checker.reports, checker.fixed), file=stream)
    if checker.failed:
        return 2
    findings = (finding for report in checker.reports for finding in report.findings)
    return int(any(finding.severity is Severity.ERROR for finding in findings))


class _Checker:
    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._here = self._context(None)
        self._sites: dict[Path, Site] = {}
        self._patches: list[Document] = []
        self.reports: list[Report] = []
        self.fixed = 0
        self.failed = False

    def check(self, name: str) -> None:
        if name == inputs.STDIN or not Path(name).is_dir():
            self._guarded(name)
            return
        found = [target for path in search.search(Path(name)) for target in self._expanded(path)]
        if not found:
            complain(f"{name}: no diff, RECORD, wheel or installed distribution found")
        for done, path in enumerate(found):
            progress(f"Checking {path.name}", done, len(found))
            self._guarded(str(path))

    def _expanded(self, path: Path) -> list[Path]:
        """A site-packages folder stands for each of its distributions, and then for the rest."""
        if not path.is_dir() or path.resolve().name.endswith(".dist-info"):
            return [path]
        return [*(path / name for name in self._site(path).dist_infos), path]

    def _guarded(self, name: str) -> None:
        path = Path(name)
        try:
            if name == inputs.STDIN or not path.is_dir():
                self._check_wheel(name) if inputs.is_archive(name) else self._check_document(name)
            elif path.resolve().name.endswith(".dist-info"):
                self._check_installed(path)
            else:
                self._check_strays(path)
        except TooLarge as error:
            self._add(Report(name, Text.of(""), [too_large(error)]), self._here.settings)
        except (SourceError, OSError) as error:
            self._fail(name, reason(error) if isinstance(error, OSError) else str(error))

    def _check_document(self, name: str) -> None:
        path = None if inputs.is_stream(name) else Path(name).absolute()
        installed = path and path.parent.name.endswith(".dist-info")
        context = self._context(path.parent) if path and not installed else self._here
        document, encoding = inputs.read_document(name, context.settings.limits)
        evidence = resolve.resolve_evidence(document, path, context)
        if evidence.tree:
            if not evidence.tree.earlier:
                tree = evidence.tree._replace(named_before=tuple(self._patches))
                evidence = evidence._replace(tree=tree)
            self._patches.append(document)
        analysis = Analysis(document, evidence)
        self._report(name, self._fixed(name, analysis, encoding, context.settings), context)

    def _check_wheel(self, name: str) -> None:
        from hunkwise.sources.archives.wheel import Wheel

        context = self._context(Path(name).absolute().parent)
        distribution = Wheel(Path(name), context.settings.limits).distribution
        analysis = Analysis(resolve.read_record(distribution), Evidence(distribution=distribution))
        self._report(name, analysis, context, f"{distribution.dist_info}/RECORD")

    def _check_installed(self, folder: Path) -> None:
        own = folder if folder.name.endswith(".dist-info") else folder.resolve()
        evidence = installed_evidence(self._site(own.parent), own.name, self._here)
        assert evidence.distribution
        name, analysis = (
            str(folder / "RECORD"),
            Analysis(resolve.read_record(evidence.distribution), evidence),
        )
        if self._options.fix and analysis.document.rows:
            _, encoding = inputs.read_document(name, self._here.settings.limits)
            analysis = self._fixed(name, analysis, encoding, self._here.settings)
        self._report(name, analysis, self._here)

    def _check_strays(self, folder: Path) -> None:
        files = list(
            check_strays(
                self._site(folder),
                wheels_offered=self._here.offers_wheels,
                is_certain=search.is_for_installers(folder, map(Path, self._options.paths)),
                progress=progress,
            )
        )
        for path, finding in environments.findings_of(files, Span.at(0)):
            report = Report(str(folder / path), Text.of(""), [finding])
            self._add(report, self._here.settings)

    def _fixed(
        self, name: str, analysis: Analysis, encoding: Encoding, settings: Settings
    ) -> Analysis:
        if not self._options.fix:
            return analysis
        fixed, number = fix_all(analysis, settings, unsafe=self._options.unsafe_fixes)
        if inputs.is_stream(name):
            sys.stdout.buffer.write(encoding.encode(fixed.text))
        elif number:
            disk.replace_file(Path(name), encoding.encode(fixed.text))
        self.fixed += number
        return fixed

    def _report(
        self, name: str, analysis: Analysis, context: CheckContext, member: str | None = None
    ) -> None:
        evidence = analysis.evidence
        for why in (evidence.no_original, *(c.unavailable for c in analysis.changesets)):
            if why and why.cause is Cause.UNREADABLE and context.offers_wheels:
                self._fail(name, why.message)
        findings = engine.find_all(analysis, context.settings, progress)
        if member:  # A wheel is never rewritten.
            findings = [finding._replace(fix=None) for finding in findings]
        text = analysis.text if findings else Text.of("")
        self.reports.append(Report(name, text, findings, member, reports.scope_of(analysis)))

    def _add(self, report: Report, settings: Settings) -> None:
        findings: list[Finding] = engine.configured(report.findings, settings)
        self.reports.append(report._replace(findings=findings))

    def _fail(self, name: str, cause: str) -> None:
        complain(f"{name}: {cause}")
        self.failed = True

    def _site(self, folder: Path) -> Site:
        if folder not in self._sites:
            self._sites[folder] = Site(
                folder.absolute(), self._here.settings.limits, self._here.watch
            )
        return self._sites[folder]

    def _context(self, folder: Path | None) -> CheckContext:
        context = inputs.check_context(self._options, folder)
        engine.check_names(context.settings)
        return context
