"""Who METADATA says is behind a project: its authors' addresses, and where its URLs lead."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile

from hunkwise.changes.signals.model import Fact, Fields, Kind
from hunkwise.lazy import regex
from hunkwise.wording import clip

ADDRESS_FIELDS = {"author-email": "Author-email", "maintainer-email": "Maintainer-email"}
URL_FIELDS = {
    "home-page": "Home-page",
    "download-url": "Download-URL",
    "project-url": "Project-URL",
}

_ADDRESS = regex(r"(?<![\w.+-])[\w.+-]++@[\w.-]+")
_URL = regex(r"://(?:[^/\\\s?#]*@)?(?:www\.)?([^\s?#]+)")
_Found = dict[str, tuple[str, str]]
"""For each address or home, the field and the value that state it."""


def facts(old: Fields, new: Fields) -> Iterator[Fact]:
    """Moving a value to another field is no change, and nor is a deeper link to the same home."""
    before, after = _addresses(old), _addresses(new)
    if before.keys() != after.keys():
        yield _fact("address", before, after, ADDRESS_FIELDS)
    before, after = _homes(old), _homes(new)
    if fresh := [home for home in after if not _is_within(home, before)]:
        gone = {home: before[home] for home in before if not _is_within(home, after)}
        yield _fact("URL", gone, {home: after[home] for home in fresh}, URL_FIELDS)


def _fact(what: str, before: _Found, after: _Found, names: dict[str, str]) -> Fact:
    gone, fresh = (
        [key for key in a if key not in b] for a, b in ((before, after), (after, before))
    )
    field, value = after[fresh[0]] if fresh else before[gone[0]]
    old, new = (clip(", ".join(keys), 140) for keys in (gone, fresh))
    change = f"{old} → {new}" if old and new else f"{new} is added" if new else f"{old} is removed"
    lead = "The author's or maintainer's address" if what == "address" else "The project's URLs"
    return Fact(Kind.OWNER_CHANGED, names[field], f"{lead}: {change}", (field, value), not fresh)


def _addresses(fields: Fields) -> _Found:
    values = ((field, value) for field in ADDRESS_FIELDS for value in fields[field])
    return {address.lower(): pair for pair in values for address in _ADDRESS.findall(pair[1])}


def _homes(fields: Fields) -> _Found:
    values = ((field, value) for field in URL_FIELDS for value in fields[field])
    return {_home(found[1]): pair for pair in values if (found := _URL.search(pair[1]))}


def _home(place: str) -> str:
    """Keep the host and two folders, as for a forge's owner and repository, but no version."""
    host, _, path = place.lower().replace("\\", "/").replace("%2e", ".").partition("/")
    folders = posixpath.normpath(f"/{path}").lstrip("/").split("/")
    kept = takewhile(
        lambda name: name and not re.search(r"\d[._]\d|\.html?$|^en$", name), folders[:2]
    )
    return "/".join([host, *kept]).removesuffix(".git")


def _is_within(home: str, others: _Found) -> bool:
    return any(
        f"{home}/".startswith(f"{other}/") or other.startswith(f"{home}/") for other in others
    )
