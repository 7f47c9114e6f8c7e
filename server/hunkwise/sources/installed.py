"""Finds the evidence for an installed distribution."""

from __future__ import annotations

from pathlib import Path

from hunkwise.sources.artifact_spec import ArtifactSpec, best_for_this_machine
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.environment import Site, origin
from hunkwise.sources.evidence import Cause, Distribution, Evidence, Unavailable
from hunkwise.sources.files import SourceError, read_if_present
from hunkwise.sources.finder import Finder
from hunkwise.sources.index.errors import NotOnIndex
from hunkwise.syntax import layout
from hunkwise.text import from_bytes


def installed_evidence(site: Site, dist_info: str, context: CheckContext) -> Evidence:
    """Gather a distribution's files and, where the user offers it, the wheel that it came from."""
    distribution = Distribution(site.files, dist_info, site=site)
    if not context.offers_wheels:
        return Evidence(distribution=distribution)
    try:
        result = _with_original(distribution, site, context.finder())
    except SourceError as error:
        result = Unavailable(Cause.UNREADABLE, str(error))
    if isinstance(result, Unavailable):
        return Evidence(distribution=distribution, no_original=result)
    faults = result.original.faults if result.original else ()
    if fault := next((fault for fault in faults if fault.ambiguous), None):
        why = Unavailable(Cause.UNREADABLE, fault.message)
        return Evidence(distribution=distribution, no_original=why)
    return Evidence(distribution=result)


def _with_original(
    distribution: Distribution, site: Site, finder: Finder
) -> Distribution | Unavailable:
    """Add the wheel. One in the user's folder is used whatever the environment says of itself."""
    dist_info = distribution.dist_info
    tags = origin.tags_of(site, dist_info) or None
    specs = [ArtifactSpec(*release, tags) for release in origin.releases_of(site, dist_info)]
    if not specs:
        why = f"neither the name of {dist_info} nor its METADATA says which release it is"
        return Unavailable(Cause.AMBIGUOUS, why)
    for spec in specs:
        for folder in finder.folders:
            if wheels := spec._replace(tags=None).files_in(finder.watch.add(folder)):
                chosen = _likeliest(wheels, spec, site.text(f"{dist_info}/WHEEL"), finder)
                return distribution._replace(original=finder.open(chosen))
    try:
        path = finder.find(specs[0])
    except NotOnIndex as error:
        if claim := origin.other_origin(site, dist_info):
            return Unavailable(Cause.UNPUBLISHED, f"{claim}, and {error}")
        raise
    if not path:
        return _not_in(finder.folders, specs)
    wheel = finder.open(path)
    claim = origin.other_origin(site, dist_info) and origin.other_origin(
        site, dist_info, wheel.sha256
    )
    return distribution._replace(original=wheel, other_origin=claim)


def _likeliest(wheels: list[Path], spec: ArtifactSpec, wheel_file: str, finder: Finder) -> Path:
    """Choose among wheels of one release: by tags, then by WHEEL, then as an installer would."""
    wheels = [path for path in wheels if spec.matches(path.name)] or wheels
    if len(wheels) > 1:
        wheels = [path for path in wheels if _wheel_file(path, finder) == wheel_file] or wheels
    by_name = {path.name: path for path in wheels}
    return by_name[best_for_this_machine(by_name)]


def _wheel_file(path: Path, finder: Finder) -> str:
    wheel = finder.distribution(path)
    return from_bytes(read_if_present(wheel.files, f"{wheel.dist_info}/WHEEL") or b"")


def _not_in(folders: tuple[Path, ...], specs: list[ArtifactSpec]) -> Unavailable:
    names = (layout.WheelName.parse(path.name) for place in folders for path in place.glob("*.whl"))
    versions = {
        wheel.version
        for wheel in names
        if wheel and any(layout.same_name(wheel.name, spec.name) for spec in specs)
    }
    message = f"no wheel of {specs[0]} is in {' or '.join(map(str, folders))}"
    if versions:
        return Unavailable(Cause.NOT_FOUND, f"{message}, only of {', '.join(sorted(versions))}")
    return Unavailable(Cause.NOT_OFFERED, message)
