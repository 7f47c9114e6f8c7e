"""Gathers the evidence for one document from where it lies and from the settings."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from hunkwise.settings import Settings
from hunkwise.sources import trees
from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import Distribution, Evidence
from hunkwise.sources.files import Progress, SourceError, read_if_present
from hunkwise.sources.finder import Finder
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document, Kind
from hunkwise.text import decode


class CheckContext(NamedTuple):
    settings: Settings = Settings()
    workspace: Path | None = None
    guess_tree: bool = False
    """An editor guesses the tree that a patch is for. The command line must be told."""
    fetch: Progress | None = None

    def finder(self, path: Path | None) -> Finder:
        folders = (
            self.settings.wheels,
            path and path.parent,
            self.workspace and self.workspace / "dist",
        )
        return Finder(tuple(filter(None, folders)), self.settings.limits, self.fetch)


def resolve_evidence(document: Document, path: Path | None, context: CheckContext) -> Evidence:
    """`path` is absolute, or None for a document that is not a file."""
    limits = context.settings.limits
    if document.kind is Kind.RECORD:
        if path and path.parent.name.endswith(".dist-info"):
            return installed_evidence(Site(path.parent.parent, limits), path.parent.name, context)
        return Evidence()
    tree = None
    if context.settings.root:
        tree = trees.stated_tree(context.settings.root, path, limits)
    elif context.guess_tree:
        tree = trees.guessed_tree(path, context.workspace, limits)
    try:
        title = document.title
        wheels = context.finder(path).pair(title) if title else None
    except SourceError as error:
        return Evidence(tree, problem=str(error), failed=True)
    if title and not wheels and title.names_wheels and context.settings.wheels:
        return Evidence(tree, problem=f"they are not both in {context.settings.wheels}")
    return Evidence(tree, wheels)


def installed_evidence(site: Site, dist_info: str, context: CheckContext) -> Evidence:
    """An installed RECORD can be edited too, so the wheel is added where the user offers one."""
    distribution = layout.release_of(dist_info)
    offered = context.settings.wheels or context.fetch
    if not offered or not distribution or not site.is_from_index(dist_info):
        return Evidence(distribution=site.distribution(dist_info))
    wanted = ArtifactSpec(*distribution, frozenset(site.tags_of(dist_info)) or None)
    finder = context.finder(None)._replace(folders=tuple(filter(None, [context.settings.wheels])))
    try:
        if found := finder.find(wanted):
            return Evidence(distribution=site.distribution(dist_info, finder.open(found)))
    except SourceError as error:
        return Evidence(distribution=site.distribution(dist_info), problem=str(error), failed=True)
    problem = f"no wheel of {wanted} is in {context.settings.wheels}"
    return Evidence(distribution=site.distribution(dist_info), problem=problem)


def read_record(distribution: Distribution) -> Document:
    """The RECORD of a wheel or an installed distribution; empty if it has none."""
    data = read_if_present(distribution.files, f"{distribution.dist_info}/RECORD") or b""
    return Document(decode(data)[0], named_record=True, items=())
