"""Finds the evidence for one document, from where it lies and from the settings."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from hunkwise.sources import trees
from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import (
    NO_WHEELS,
    Cause,
    Distribution,
    Evidence,
    FilePair,
    GitEvidence,
    LockEvidence,
    Unavailable,
)
from hunkwise.sources.files import Archive, SourceError, read_if_present
from hunkwise.sources.finder import Finder
from hunkwise.sources.installed import installed_evidence
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document, Kind
from hunkwise.syntax.lines import section_lines, side_lines
from hunkwise.syntax.model import Commit, Dialect, Side
from hunkwise.syntax.upgrades import Form, Upgrade
from hunkwise.text import decode

if TYPE_CHECKING:
    from hunkwise.sources.git.blobs import Blobs


def resolve_evidence(document: Document, path: Path | None, context: CheckContext) -> Evidence:
    """Gather a document's evidence. `path` is absolute, or None for one that is not a file."""
    document, limits, watch = document.plain, context.settings.limits, context.watch
    if document.kind is Kind.RECORD:
        if path and path.parent.name.endswith(".dist-info"):
            site = Site(path.parent.parent, limits, watch)
            return installed_evidence(site, path.parent.name, context)
        return Evidence()
    if document.kind is Kind.SERIES:
        return trees.around_series(document, path, context) if path else Evidence()
    tree = trees.find_tree(document, path, context)
    wheels = {
        upgrade: resolve_wheels(document, upgrade, path, context)
        if upgrade
        else _without_names(document, context)
        for upgrade in dict.fromkeys(document.upgrades)
    }
    location = context.repo_option
    if not location and context.guess_tree:
        location = trees.repository_around(path and path.parent, context.workspace)
    blobs = _blobs_in(location, document, path, context)
    git = GitEvidence(blobs, bool(context.repo_option)) if blobs else None
    if tree and not blobs:
        blobs = _blobs_in(trees.repository_around(tree.files.location), document, path, context)
    locks = _for_locks(path, context) if document.lock_sections else None
    return Evidence(tree, wheels, git=git, merge_bases=blobs, locks=locks)


def _for_locks(path: Path | None, context: CheckContext) -> LockEvidence:
    from hunkwise.sources.approvals import ApprovalsFile

    beside, workspace = path and path.parent, context.workspace
    starts = [*filter(None, (context.settings.root, context.repo_option, beside, workspace))]
    return LockEvidence(
        context.locked_files(beside, workspace and workspace / "dist"),
        ApprovalsFile(starts, context.watch, context.approvals_option),
        context.settings.limits,
        frozenset(map(layout.normal_name, context.packages_option)),
    )


def _blobs_in(
    location: Path | None, document: Document, path: Path | None, context: CheckContext
) -> Blobs | None:
    """Give a repository's blobs, with those that the document and its series can make."""
    is_of_git = any(section.dialect is Dialect.GIT for section in document.sections) or any(
        isinstance(changeset.heading, Commit) for changeset in document.changesets
    )
    if not location or not is_of_git:
        return None
    from hunkwise.sources.git.blobs import Blobs
    from hunkwise.sources.git.repository import Repository

    limits = context.settings.limits
    repository = context.share((Repository, location), lambda: Repository(location, limits))
    others = None
    if path and (found := trees.series_of(document, path, location, context)):
        others = context.share(
            (repository, found[0]), lambda: Blobs.of_series(repository, found[0])
        )
    return Blobs(repository, lambda: [document], others)


def _without_names(document: Document, context: CheckContext) -> Unavailable:
    if not context.asks_for_wheels:
        return NO_WHEELS
    is_release = any(section.dialect is Dialect.PACKAGE for section in document.sections)
    why = "the diff names no two releases, by a title, PKG-INFO or one project's .dist-info paths"
    return Unavailable(Cause.AMBIGUOUS if is_release else Cause.UNNAMED, why)


def resolve_wheels(
    document: Document, upgrade: Upgrade, path: Path | None, context: CheckContext
) -> FilePair | Unavailable:
    """Find both wheels or both sdists of an upgrade, or say why there are none."""
    finder = context.finder(path and path.parent, context.workspace and context.workspace / "dist")
    is_sdist = upgrade.is_of_sdists(document.sections)
    if not context.fetch and (downloads := context.fetched.get(upgrade)):
        try:
            return FilePair(*map(finder.open, downloads))
        except SourceError as error:
            kind = "sdist" if is_sdist else "wheel"
            return Unavailable(Cause.UNREADABLE, f"{error}; download the {kind}s again")
    is_mixed = is_sdist and any(upgrade.tags)
    if (is_mixed or upgrade.form is Form.UNCLEAR) and not context.offers_wheels:
        return NO_WHEELS
    if is_mixed:
        return Unavailable(Cause.AMBIGUOUS, "this is a diff of a wheel and an sdist")
    wheels = []
    for side, tags, suffix in zip(Side, upgrade.tags, upgrade.suffixes, strict=True):
        if side is Side.OLD and upgrade.is_new:
            continue
        spec = ArtifactSpec(upgrade.project, upgrade.version(side), tags, is_sdist, suffix)
        try:
            wheel = _wheel_for(document, upgrade, side, spec, finder)
        except SourceError as error:
            return Unavailable(Cause.UNREADABLE, str(error))
        if wheel is None:
            folder = context.settings.wheels
            missing = Unavailable(Cause.NOT_FOUND, f"no {spec.kind} of {spec} is in {folder}")
            return missing if folder else NO_WHEELS
        if isinstance(wheel, Unavailable):
            return wheel
        wheels.append(wheel)
    if upgrade.is_new:
        return FilePair.of_new(*wheels)
    if wheels[0].location == wheels[1].location:
        why = f"both sides of the diff are named like {wheels[0].location.name}"
        return Unavailable(Cause.AMBIGUOUS, why)
    return FilePair(*wheels)


def _wheel_for(
    document: Document, upgrade: Upgrade, side: Side, spec: ArtifactSpec, finder: Finder
) -> Archive | Unavailable | None:
    """Open one side's wheel. Where no tags are named, the diff's RECORD rows tell which it is."""
    paths = {path.name: path for path in reversed(finder.candidates(spec))}
    if not paths:
        return None
    best = paths[best_for_this_machine(paths)]
    if spec.tags or spec.is_sdist or (len(paths) == 1 and best.name.endswith("-none-any.whl")):
        return finder.open(best)
    shown = _rows_shown(document, upgrade, side)
    lacking = {
        path: len(shown - _rows_in(finder.distribution(path))) for path in (best, *paths.values())
    }
    closest = min(lacking, key=lacking.__getitem__)
    if finder.fetch and closest.parent not in finder.folders and (lacking[closest] or not shown):
        return Unavailable(
            Cause.AMBIGUOUS,
            f"the diff does not say which wheel of {spec} it is for, and shows no sign of being "
            f"for {closest.name}; download the right ones and name their folder with --wheels",
        )
    return finder.open(closest)


def _rows_shown(document: Document, upgrade: Upgrade, side: Side) -> set[str]:
    return {
        line.content
        for changeset, named in zip(document.changesets, document.upgrades, strict=True)
        if named == upgrade
        for section in changeset.sections
        if layout.is_own_file(upgrade.member(section.side_path(side), side), "RECORD")
        for line in side_lines(section_lines(document.text, section), side)
    }


def _rows_in(distribution: Distribution) -> set[str]:
    return {row.raw for row in read_record(distribution).rows}


def read_record(distribution: Distribution) -> Document:
    """Read the RECORD of a wheel or an installed distribution; empty if it has none."""
    data = read_if_present(distribution.files, f"{distribution.dist_info}/RECORD") or b""
    text, encoding = decode(data)
    return Document(text, named_record=True, encoding=encoding, items=())
