"""Gathers the evidence for one document from where it lies and from the settings."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from hunkwise.settings import Settings
from hunkwise.sources import trees
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import Evidence, Home
from hunkwise.sources.files import Progress, SourceError, read_if_present
from hunkwise.sources.finding import Finder
from hunkwise.sources.wanted import Wanted
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document, Kind
from hunkwise.text import decode


class Surroundings(NamedTuple):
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


def gather(document: Document, path: Path | None, around: Surroundings) -> Evidence:
    """`path` is absolute, or None for a document that is not a file."""
    limits = around.settings.limits
    if document.kind is Kind.RECORD:
        if path and path.parent.name.endswith(".dist-info"):
            return installed_evidence(Site(path.parent.parent, limits), path.parent.name, around)
        return Evidence()
    tree = None
    if around.settings.root:
        tree = trees.stated_tree(around.settings.root, path, limits)
    elif around.guess_tree:
        tree = trees.guessed_tree(path, around.workspace, limits)
    try:
        title = document.title
        wheels = around.finder(path).pair(title) if title else None
    except SourceError as error:
        return Evidence(tree, problem=str(error), failed=True)
    if title and not wheels and title.names_wheels and around.settings.wheels:
        return Evidence(tree, problem=f"they are not both in {around.settings.wheels}")
    return Evidence(tree, wheels)


def installed_evidence(site: Site, dist_info: str, around: Surroundings) -> Evidence:
    """An installed RECORD can be edited too, so the wheel is added where the user offers one."""
    distribution = layout.distribution_of(dist_info)
    offered = around.settings.wheels or around.fetch
    if not offered or not distribution or not site.is_from_index(dist_info):
        return Evidence(home=site.home(dist_info))
    wanted = Wanted(*distribution, frozenset(site.tags_of(dist_info)) or None)
    finder = around.finder(None)._replace(folders=tuple(filter(None, [around.settings.wheels])))
    try:
        if found := finder.find(wanted):
            return Evidence(home=site.home(dist_info, finder.open(found)))
    except SourceError as error:
        return Evidence(home=site.home(dist_info), problem=str(error), failed=True)
    problem = f"no wheel of {wanted} is in {around.settings.wheels}"
    return Evidence(home=site.home(dist_info), problem=problem)


def read_record(home: Home) -> Document:
    """The RECORD of a wheel or an installed distribution; empty if it has none."""
    data = read_if_present(home.files, f"{home.dist_info}/RECORD") or b""
    return Document(decode(data)[0], named_record=True, items=())
