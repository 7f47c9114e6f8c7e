"""Finds the evidence for an installed distribution."""

from __future__ import annotations

from hunkwise.sources.artifact_spec import ArtifactSpec
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import Cause, Evidence, Unavailable
from hunkwise.sources.files import SourceError
from hunkwise.syntax import layout


def installed_evidence(site: Site, dist_info: str, context: CheckContext) -> Evidence:
    """Gather a distribution's files and, where the user offers it, the wheel that it came from."""
    release = layout.release_of(dist_info)
    if not context.offers_wheels or not release or not site.is_from_index(dist_info):
        return Evidence(distribution=site.distribution(dist_info))
    spec = ArtifactSpec(*release, frozenset(site.tags_of(dist_info)) or None)
    finder = context.finder()
    try:
        if path := finder.find(spec):
            return Evidence(distribution=site.distribution(dist_info, finder.open(path)))
        why = Unavailable(Cause.NOT_OFFERED, f"no wheel of {spec} is in {context.settings.wheels}")
    except SourceError as error:
        why = Unavailable(Cause.UNREADABLE, str(error))
    return Evidence(distribution=site.distribution(dist_info), no_original=why)
