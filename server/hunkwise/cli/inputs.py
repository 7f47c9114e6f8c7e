"""Turns what the user typed into documents with their evidence."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Verdict
from hunkwise.cli.context import check_context
from hunkwise.cli.terminal import complain, progress
from hunkwise.settings import Limits
from hunkwise.sources import disk, resolve
from hunkwise.sources.binary_limits import check_binary_patches
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.evidence import Cause, Evidence, Unavailable, kind_sought
from hunkwise.sources.files import SourceError
from hunkwise.syntax import layout, series
from hunkwise.syntax.document import Document, Kind
from hunkwise.text import Encoding, decode
from hunkwise.wording import count

STDIN = "-"

_SHELL_PIPES = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")
_DIFF_SUFFIXES = (".diff", ".patch", ".rej")


def wheel_failures(evidence: Evidence, context: CheckContext) -> Iterator[str]:
    """Say why wheels that the user asked for could not be used. That is exit status 2."""
    for why in (evidence.no_original, *evidence.wheels.values()):
        if isinstance(why, Unavailable) and why.applies and why.cause is not Cause.UNPUBLISHED:
            is_damaged = why.cause is Cause.UNREADABLE and context.offers_wheels
            if context.asks_for_wheels or is_damaged:
                yield why.message


def package_failures(analysis: Analysis) -> Iterator[str]:
    """Say for each package of a lock diff why its files could not be used. That is status 2."""
    if locks := analysis.locks:
        from hunkwise.changes.locks.wording import label

        failed = (package for package in locks.packages if package.failure)
        yield from dict.fromkeys(f"{label(each.change)}: {each.failure}" for each in failed)
        if isinstance(locks.approvals, SourceError):
            yield str(locks.approvals)


def summary_status(analyses: Iterable[Analysis]) -> int:
    """Give the exit status of a summary, which fails where a lock or a package was not read."""
    failures: list[str] = []
    for analysis in analyses:
        failures += analysis.locks.refusals if analysis.locks else ()
        failures += package_failures(analysis)
    if not failures:
        return 0
    first, *others = dict.fromkeys(failures)
    complain(first + f" (and {count(len(others), 'more failure')})" * bool(others))
    return 2


def read_packages(analysis: Analysis) -> None:
    """Compare a lock diff's packages now, on several cores."""
    if analysis.locks:
        analysis.locks.read(progress, in_processes=True)


def repository_failure(analysis: Analysis) -> str | None:
    """Say why a stated repository was of no use to a diff. That is exit status 2."""
    git = analysis.evidence.git
    if not git or not git.stated:
        return None
    try:
        git.blobs.repository.layout  # noqa: B018 - it is the first thing that git is asked.
    except SourceError as error:
        return f"--repo cannot be used: {error}"
    accounts = [(c.git, c.changeset.sections) for c in analysis.changesets if c.git]
    if any(account.commit for account, _ in accounts):
        return None
    results = [a.verification(s) for a, sections in accounts for s in sections if s.old_path]
    lacking = [result for result in results if result.lacks_evidence]
    if lacking and all(result.verdict is Verdict.UNCHECKED for result in results):
        return f"--repo holds none of this diff's commits or blobs: {lacking[0].reason}"
    return None


def wheels_apply(analysis: Analysis) -> bool:
    """Tell whether `--wheels` and `--fetch` have a meaning for a document."""
    if analysis.plain.locks:
        return True
    evidence = analysis.evidence
    outcomes = filter(None, (evidence.no_original, *evidence.wheels.values()))
    has_original = bool(evidence.distribution and evidence.distribution.original)
    return has_original or any(not isinstance(o, Unavailable) or o.applies for o in outcomes)


def wheel_option(options: Namespace) -> str | None:
    return "--wheels" if options.wheels else "--fetch" if options.fetch else None


def is_stream(name: str) -> bool:
    return name == STDIN or name.startswith(_SHELL_PIPES)


def is_archive(name: str) -> bool:
    if is_stream(name):
        return False
    is_named = name.endswith(".whl") or bool(layout.sdist_suffix(name))
    with disk.open_regular(Path(name)) as stream:
        return is_named or stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def read_document(name: str, limits: Limits) -> tuple[Document, Encoding]:
    """Raises `SourceError` unless this is a diff or a RECORD. An empty diff is a diff."""
    path = Path(name)
    if name == STDIN:
        data = disk.read_stream(sys.stdin.buffer, limits)
    elif is_stream(name):
        with path.open("rb") as stream:
            data = disk.read_stream(stream, limits)
    else:
        data = disk.read_file(path, limits)
    text, encoding = decode(data)
    if len(data) > limits.line_length:
        disk.check_text(text, limits)
    del data
    document = Document(
        text,
        named_record=path.name == "RECORD",
        named_series=path.name == series.NAME,
        encoding=encoding,
    )
    if document.kind is Kind.UNKNOWN:
        expected = is_stream(name) or path.suffix in _DIFF_SUFFIXES
        if not expected or any(map(str.strip, text.lines)):
            raise SourceError("neither a diff nor a RECORD")
    return document, encoding


def read_diff(name: str, options: Namespace) -> Analysis:
    """Read one diff with its evidence. Raises `SourceError` if an option cannot be used for it."""
    path = None if is_stream(name) else Path(name).absolute()
    context = check_context(options, path and path.parent)
    try:
        if is_archive(name):
            raise SourceError("an archive, not a diff")
        document, _ = read_document(name, context.settings.limits)
        if document.kind is Kind.RECORD:
            raise SourceError("a RECORD, not a diff; use hunkwise check")
        if document.kind is Kind.SERIES:
            raise SourceError("neither a diff nor a series of patches")
        if form := document.plain.unread:
            raise SourceError(f"{form.cause}. {form.advice}")
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from error
    evidence = resolve.resolve_evidence(document, path, context)
    check_binary_patches(document, evidence, context.settings.limits)
    analysis = Analysis(document.plain, evidence)
    if cause := next(wheel_failures(evidence, context), None):
        raise SourceError(f"{name}: {cause}")
    if (option := wheel_option(options)) and not wheels_apply(analysis):
        raise SourceError(
            f"{option}: {name} names no two releases, by a title or .dist-info paths, "
            "and changes no lock file"
        )
    if options.repo and not evidence.git:
        raise SourceError(f"--repo: {name} is not a git diff")
    for upgrade, why in evidence.wheels.items():
        if isinstance(why, Unavailable) and why.applies:
            complain(f"going on without the {kind_sought(document.plain, upgrade)}s: {why.message}")
    return analysis
