"""`hunkwise check`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TextIO

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.verify.file_verdict import tally_of
from hunkwise.changes.verify.model import Tally
from hunkwise.changes.verify.strays import check_strays
from hunkwise.cli import inputs, reports, tally
from hunkwise.cli.context import check_context
from hunkwise.cli.reports import Report
from hunkwise.cli.series import PatchLine, Target, in_series_order
from hunkwise.cli.terminal import complain, progress
from hunkwise.rules import engine, environments
from hunkwise.rules.fixing import fix_all, with_working_fix
from hunkwise.rules.inputs import too_large
from hunkwise.rules.model import Finding, Severity
from hunkwise.rules.patch_status import Judgement, judge_patch
from hunkwise.rules.series import judge_flaw
from hunkwise.settings import Settings
from hunkwise.sources import disk, resolve, search
from hunkwise.sources.binary_limits import check_binary_patches
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import Evidence
from hunkwise.sources.files import SourceError, TooLarge, reason
from hunkwise.sources.installed import installed_evidence
from hunkwise.sources.watch import Shared
from hunkwise.syntax.document import Document
from hunkwise.text import Encoding, Span, Text

_NOTHING_FOUND = "no diff, RECORD, wheel or installed distribution found"


def run(options: Namespace) -> int:
    checker = _Checker(options)
    checker.check(options.paths)
    checker.require_options_used()
    progress.clear()
    prints_fixed_text = options.fix and any(map(inputs.is_stream, options.paths))
    _write(checker, options.format, sys.stderr if prints_fixed_text else sys.stdout)
    if checker.failures:
        return 2
    levels = {finding.severity for report in checker.reports for finding in report.findings}
    is_proven = Severity.WARNING not in levels and checker.tally.is_all_verified
    return int(Severity.ERROR in levels or (options.strict and not is_proven))


def _write(checker: _Checker, form: str, stream: TextIO) -> None:
    if form == "sarif":
        from hunkwise.cli.sarif import write_sarif

        write_sarif(checker.reports, checker.tally, stream, successful=not checker.failures)
        return
    reports.WRITERS[form](checker.reports, stream)
    # Programs read these formats whole, so what has no place in them goes beside them.
    is_aside = form != "text"
    if checker.reports and not (is_aside and checker.failures):
        lines = tally.closing_lines(
            checker.reports, checker.tally, fixed=checker.fixed, failures=checker.failures
        )
        print(*checker.patches, *lines, sep="\n", file=sys.stderr if is_aside else stream)


class _Checker:
    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._named: dict[Path, bool] = {}
        self._shared = Shared()
        self._here = self._context(None)
        self._sites: dict[Path, Site] = {}
        self.reports: list[Report] = []
        self.patches: list[PatchLine] = []
        self._strays = Tally()
        self.fixed = 0
        self.failures = 0
        self._wheels_apply = self._root_applies = self._repo_applies = False

    @property
    def tally(self) -> Tally:
        """Of every document, and of the files in environments that no RECORD lists."""
        return reduce(Tally.plus, (report.tally for report in self.reports), self._strays)

    def check(self, names: list[str]) -> None:
        found = [Target(target, target != name) for name in names for target in self._targets(name)]
        targets = in_series_order(found, self._here.settings.limits)
        for name, was_found, _, left_out in targets:
            if not (inputs.is_stream(name) or name.endswith(".whl") or left_out):
                self._named[Path(os.path.abspath(name))] = was_found  # noqa: PTH100
        for done, target in enumerate(targets):
            if target.was_found:
                progress(f"Checking {Path(target.name).name}", done, len(targets))
            if target.listed and target.listed.flaw:  # The findings of its series tell of it.
                self._note(target, judge_flaw(target.listed, self._root_applies))
            else:
                self._guarded(target)
        if not self.failures:
            self._require_reports(names)

    def _require_reports(self, names: list[str]) -> None:
        """Fail for a folder that gave none, such as an environment with nothing installed."""
        folders = {up for report in self.reports for up in Path(report.file).absolute().parents}
        for name in names:
            path = Path(name).absolute()
            if name != inputs.STDIN and path.is_dir() and path not in folders:
                self._fail(name, _NOTHING_FOUND)

    def _note(self, target: Target, judgement: Judgement | None) -> None:
        if judgement:
            self.patches.append(PatchLine(target.name, judgement))

    def _targets(self, name: str) -> list[str]:
        if name == inputs.STDIN or not Path(name).is_dir():
            return [name]
        found = [target for path in search.search(Path(name)) for target in self._expanded(path)]
        if not found:
            self._fail(name, _NOTHING_FOUND)
        return list(map(str, found))

    def require_options_used(self) -> None:
        """Fail where evidence was asked for and is for none of the documents."""
        if self.failures:
            return
        if (option := inputs.wheel_option(self._options)) and not self._wheels_apply:
            self._fail(
                option,
                "nothing was checked against wheels. That takes a diff whose title or .dist-info "
                "paths name two releases, a diff of a lock file, or an installed distribution "
                "whose wheel is available",
            )
        if self._options.repo and not self._repo_applies:
            self._fail("--repo", "none of these paths is a git diff, so it was not used")
        if self._options.root and not self._root_applies:
            self._fail("--root", "none of these paths is a patch, so the tree was not used")

    def _expanded(self, path: Path) -> list[Path]:
        """A site-packages folder stands for each of its distributions, and then for the rest."""
        if not path.is_dir() or path.resolve().name.endswith(".dist-info"):
            return [path]
        return [*(path / name for name in self._site(path).dist_infos), path]

    def _guarded(self, target: Target) -> None:
        name, path = target.name, Path(target.name)
        try:
            if name == inputs.STDIN or not path.is_dir():
                self._check_wheel(name) if inputs.is_archive(name) else self._check_document(target)
            elif path.resolve().name.endswith(".dist-info"):
                self._check_installed(path)
            else:
                self._check_strays(path)
        except TooLarge as error:
            report = Report(name, Text.of(""), [too_large(error)], tally=Tally(unchecked=1))
            self._add(report, self._here.settings)
            self._wheels_apply = self._root_applies = self._repo_applies = True
            if all(found.severity is not Severity.ERROR for found in self.reports[-1].findings):
                self._fail(name, str(error))
        except (SourceError, OSError) as error:
            self._fail(name, reason(error) if isinstance(error, OSError) else str(error))

    def _check_document(self, target: Target) -> None:
        name = target.name
        path = None if inputs.is_stream(name) else Path(name).absolute()
        installed = path and path.parent.name.endswith(".dist-info")
        context = self._context(path.parent) if path and not installed else self._here
        document, encoding = inputs.read_document(name, context.settings.limits)

        def analysed(document: Document) -> Analysis:
            evidence = resolve.resolve_evidence(document, path, context)
            check_binary_patches(document, evidence, context.settings.limits)
            return Analysis(document, evidence._replace(tree=None) if target.left_out else evidence)

        analysis = self._fixed(name, analysed(document), encoding, context.settings, analysed)
        evidence = analysis.evidence
        self._root_applies |= bool(evidence.tree)
        self._report(name, analysis, context)
        needs_option = any(found.options for found in analysis.plain.applications.values())
        if (target.was_found or needs_option) and not evidence.listing:
            self._note(target, judge_patch(analysis))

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
        self._strays = self._strays.plus(tally_of(files))

    def _fixed(
        self,
        name: str,
        analysis: Analysis,
        encoding: Encoding,
        settings: Settings,
        analyse: Callable[[Document], Analysis] | None = None,
    ) -> Analysis:
        if not self._options.fix:
            return analysis
        told: list[str] = []
        fixed, number = fix_all(
            analysis, settings, unsafe=self._options.unsafe_fixes, tell=told.append, analyse=analyse
        )
        if inputs.is_stream(name):
            sys.stdout.buffer.write(encoding.encode(fixed.text))
        elif number:
            try:
                disk.replace_file(Path(name), encoding.encode(fixed.text))
            except SourceError as error:
                self._fail(name, f"not fixed: {error}")
                return analysis
        for line in "\n".join(told).splitlines():
            complain(f"{name}: {line}")
        self.fixed += number
        return fixed

    def _report(
        self, name: str, analysis: Analysis, context: CheckContext, member: str | None = None
    ) -> None:
        plain = analysis.plain
        self._wheels_apply |= inputs.wheels_apply(analysis)
        inputs.read_packages(plain)
        causes = *inputs.wheel_failures(analysis.evidence, context), *inputs.package_failures(plain)
        for cause in dict.fromkeys(causes):
            self._fail(name, cause)
        if form := plain.account.unread_diff:
            self._fail(name, f"not checked. {form.cause}. {form.advice}")
        findings = [*map(with_working_fix, engine.find_all(analysis, context.settings, progress))]
        self._repo_applies |= bool(analysis.evidence.git)
        if unusable := inputs.repository_failure(plain):
            self._fail(name, unusable)
        if member:  # A wheel is never rewritten.
            findings = [finding._replace(fix=None) for finding in findings]
        text = analysis.text if findings else Text.of("")
        packages = plain.locks.packages if plain.locks else ()
        unchecked = [*plain.account.unchecked_paths().items()] if self._options.strict else []
        self.reports.append(
            Report(name, text, findings, member, plain.tally, plain.origins, packages, unchecked)
        )

    def _add(self, report: Report, settings: Settings) -> None:
        findings: list[Finding] = engine.configured(report.findings, settings)
        self.reports.append(report._replace(findings=findings))

    def _fail(self, name: str, cause: str) -> None:
        complain(f"{name}: {cause}")
        self.failures += 1

    def _site(self, folder: Path) -> Site:
        if folder not in self._sites:
            self._sites[folder] = Site(
                folder.absolute(), self._here.settings.limits, self._here.watch
            )
        return self._sites[folder]

    def _context(self, folder: Path | None) -> CheckContext:
        context = check_context(self._options, folder)
        engine.check_names(context.settings)
        return context._replace(named=self._named, shared=self._shared)
