"""Opens a file as the wheel or the sdist that it is."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.archives.wheel import open_wheel
from hunkwise.sources.files import Archive, SourceError
from hunkwise.syntax import layout


def open_archive(path: Path, limits: Limits) -> Archive:
    """Raises `SourceError`. An archive is shared until its file changes."""
    if layout.sdist_suffix(path.name):
        return _open_sdist(path, disk.stamp(path), limits)
    wheel = open_wheel(path, limits)
    wheel.distribution  # noqa: B018 - it fails for a zip archive that is no wheel.
    return wheel


@lru_cache(maxsize=32)
def _open_sdist(path: Path, _stamp: disk.Stamp | None, limits: Limits) -> Archive:
    if layout.sdist_suffix(path.name) != ".zip":
        from hunkwise.sources.archives.tar_sdist import TarSdist

        return TarSdist(path, limits)
    from hunkwise.sources.archives.zip_sdist import ZipSdist

    wheel = open_wheel(path, limits)
    if any(layout.is_own_file(member, "WHEEL", "RECORD") for member in wheel.paths()):
        return wheel  # Renamed, as some browsers and mail programs do.
    sdist = ZipSdist(path, limits)
    if all(sdist.size(name) is None for name in ("PKG-INFO", "pyproject.toml", "setup.py")):
        raise SourceError("a zip archive that is neither a wheel nor an sdist")
    return sdist
