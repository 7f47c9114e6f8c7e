"""The wheels that have been downloaded."""

from __future__ import annotations

from pathlib import Path

from hunkwise.sources import dirs
from hunkwise.sources.artifact_spec import ArtifactSpec


def cached_wheels(spec: ArtifactSpec) -> list[Path]:
    """Find the downloads that fit, with no use of the network."""
    return spec.files_in(dirs.wheel_cache())
