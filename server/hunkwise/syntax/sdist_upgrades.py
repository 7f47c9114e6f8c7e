"""Finds the two unpacked sdists that a diff with no title is of, by their PKG-INFO."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hunkwise.syntax.layout import SdistName
from hunkwise.syntax.lines import hunk_lines, side_lines
from hunkwise.syntax.model import Section, Side
from hunkwise.text import Text, to_bytes


class UnpackedSdist(NamedTuple):
    release: SdistName
    root: str
    """The start of the diff's paths that is not in the sdist."""
    is_named: bool
    """Whether its folder has the release's name, as it has in the archive."""


def unpacked_sdist(text: Text, sections: Sequence[Section], side: Side) -> UnpackedSdist | None:
    """Go by the PKG-INFO nearest to the top: by its folder's name, or else by its first lines."""
    found = [
        (path.removesuffix("PKG-INFO"), section)
        for section in sections
        if (path := section.side_path(side)) and path.endswith("PKG-INFO")
        if f"/{path}".endswith("/PKG-INFO") and not path.endswith(".egg-info/PKG-INFO")
    ]
    if not found:
        return None
    root, section = min(found, key=lambda item: item[0].count("/"))
    written = (section.old_name if side is Side.OLD else section.new_name) or ""
    folder = written.removesuffix("/PKG-INFO").rpartition("/")[2]
    stated = _stated(text, section, side)
    named = SdistName.of_folder(folder, stated and stated.name)
    return UnpackedSdist(release, root, bool(named)) if (release := named or stated) else None


def _stated(text: Text, section: Section, side: Side) -> SdistName | None:
    """Only near the top, since the description may have a `Version:` line of its own."""
    if not section.hunks or section.hunks[0].first(side) > 5:
        return None
    lines = side_lines(hunk_lines(text, section.hunks[0]), side)
    return SdistName.of_metadata(to_bytes("".join(line.text for line in lines)))
