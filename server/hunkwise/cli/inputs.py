"""Turns what the user typed into settings, documents and wheels."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Verdict
from hunkwise.cli.terminal import progress
from hunkwise.settings import Limits
from hunkwise.sources import config, disk
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.evidence import Cause, Evidence, FilePair, Unavailable
from hunkwise.sources.files import SourceError
from hunkwise.sources.watch import Watch
from hunkwise.syntax import layout, series
from hunkwise.syntax.document import Document, Kind
from hunkwise.text import Encoding, decode

STDIN = "-"

_SHELL_PIPES = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")
_DIFF_SUFFIXES = (".diff", ".patch", ".rej")


def check_context(options: Namespace, folder: Path | None = None) -> CheckContext:
    """Options win over the project's settings, which are looked for from `folder`, then here."""
    here, given = Path.cwd(), vars(options)
    watch = Watch()
    starts = () if options.isolated else filter(None, (folder, here))
    settings = config.project_settings(*starts, watch=watch)
    values = {name: given.get(name) for name in ("root", "wheels", "select")}
    values["ignore"] = [
        *(settings.ignore - set(values["select"] or ())),
        *(given.get("ignore") or ()),
    ]
    values["limits"] = dict(options.limit or ())
    settings = settings._replace(ignore=frozenset()).updated(values, here)
    return CheckContext(
        settings,
        watch,
        here,
        fetch=progress if options.fetch else None,
        wheels_option=settings.wheels if options.wheels else None,
        repo_option=Path(given["repo"]).absolute() if given.get("repo") else None,
    )


def wheel_failures(evidence: Evidence, context: CheckContext) -> Iterator[str]:
    """Say why wheels that the user asked for could not be used. That is exit status 2."""
    for why in (evidence.no_original, *evidence.wheels.values()):
        if isinstance(why, Unavailable) and why.applies and why.cause is not Cause.UNPUBLISHED:
            is_damaged = why.cause is Cause.UNREADABLE and context.offers_wheels
            if context.asks_for_wheels or is_damaged:
                yield why.message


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


def wheels_apply(evidence: Evidence) -> bool:
    """Tell whether `--wheels` and `--fetch` have a meaning for a document."""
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


def wheel_pair(options: Namespace) -> FilePair:
    """Naming a version is asking for it to be downloaded."""
    finder = check_context(options)._replace(fetch=progress).finder()
    if options.new is None:
        return FilePair.of_new(finder.open(finder.named(options.old)))
    return finder.pair(options.old, options.new)
