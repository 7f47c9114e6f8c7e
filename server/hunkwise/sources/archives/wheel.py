"""The members of a wheel. They are streamed, and never written anywhere."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources import disk
from hunkwise.sources.archives.zip import Damage
from hunkwise.sources.archives.zip_archive import ZipArchive
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import ArchiveFault, ArchiveKind, SourceError
from hunkwise.syntax import layout

_NO_RECORD = (
    "an sdist has no RECORD, so nothing in it can be checked alone. Describe it with hunkwise "
    "summary, compare two with hunkwise diff, or check a diff of them with --wheels"
)


def open_wheel(path: Path, limits: Limits) -> Wheel:
    """The wheel at `path`, with the hashes worked out so far if it has not changed since."""
    return _open_wheel(path, disk.stamp(path), limits)


@lru_cache(maxsize=32)
def _open_wheel(path: Path, _stamp: disk.Stamp | None, limits: Limits) -> Wheel:
    return Wheel(path, limits)


class Wheel(ZipArchive):
    kind = ArchiveKind.WHEEL

    def __init__(self, location: Path, limits: Limits) -> None:
        if layout.sdist_suffix(location.name) not in ("", ".zip"):
            raise SourceError(_NO_RECORD)
        super().__init__(location, limits)

    @lazy
    def distribution(self) -> Distribution:
        """What the wheel's own RECORD describes."""
        folders = {top for path in self._members if (top := path.partition("/")[0])}
        infos = [folder for folder in folders if folder.endswith(".dist-info")]
        own = min(infos, key=self._rank) if infos[1:] else next(iter(infos), None)
        if own is None and any(path.partition("/")[2] == "PKG-INFO" for path in self._members):
            raise SourceError(_NO_RECORD)
        if own is None:
            raise SourceError("a zip archive with no .dist-info folder, so not a wheel")
        return Distribution(self, own, self)

    @lazy
    def faults(self) -> list[ArchiveFault]:
        """What installers refuse or disagree on. Worked out only when asked for."""
        from hunkwise.sources.archives.wheel_faults import find_faults

        try:
            return find_faults(self, self.distribution.dist_info, self._reader, self._directory)
        except (Damage, OSError) as error:
            raise SourceError(f"{self.location.name} could not be read to its end") from error

    def _rank(self, folder: str) -> tuple[bool, bool, bool, str]:
        """Order `.dist-info` folders: first with a RECORD, then named as the file is."""
        named, own = layout.WheelName.parse(self.location.name), layout.release_of(folder)
        return (
            f"{folder}/RECORD" not in self._members,
            not (named and own and layout.same_name(named.name, own.name)),
            not (named and own and layout.same_version(named.version, own.version)),
            folder,
        )
