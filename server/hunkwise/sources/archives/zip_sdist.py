"""The members of an sdist that is a zip archive, as some old releases are."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from pathlib import Path

from hunkwise.lazy import lazy
from hunkwise.settings import Limits
from hunkwise.sources.archives import sdist_layout, zip_end, zip_members
from hunkwise.sources.archives.flaws import Flaw, as_faults
from hunkwise.sources.archives.zip import Damage
from hunkwise.sources.archives.zip_archive import ZipArchive
from hunkwise.sources.files import ArchiveFault, ArchiveKind, SourceError


class ZipSdist(ZipArchive):
    """Paths lack the top folder."""

    kind = ArchiveKind.SDIST

    def __init__(self, location: Path, limits: Limits) -> None:
        super().__init__(location, limits)
        if not self._members:
            raise SourceError("an empty zip archive, so not an sdist")
        self._names = [entry.orig_filename for entry in self._directory.entries]
        self._top = sdist_layout.top_folder(self._names)
        self._members = {
            sdist_layout.place(name, self._top): member for name, member in self._members.items()
        }

    @lazy
    def faults(self) -> list[ArchiveFault]:
        """What installers refuse or disagree on. Worked out only when asked for."""
        try:
            return as_faults(
                [
                    *zip_members.check(self._reader, self._directory),
                    *zip_end.check(self._reader, self._directory),
                    *sdist_layout.check(self._names, self._top, self),
                    *self._check_links(),
                ]
            )
        except (Damage, OSError) as error:
            raise SourceError(f"{self.location.name} could not be read to its end") from error

    def _check_links(self) -> Iterator[Flaw]:
        for path, member in self._members.items():
            if stat.S_ISLNK(member.external_attr >> 16):
                template = "{} is a link; unzip makes one, but pip writes its target's name instead"
                yield Flaw(template, path, ambiguous=True)
