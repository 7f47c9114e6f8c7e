"""Checks what installers read in a wheel's WHEEL, METADATA and RECORD."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import Any

from hunkwise.sources.archives import plain_metadata
from hunkwise.sources.archives.flaws import Flaw
from hunkwise.sources.files import FaultKind
from hunkwise.syntax import layout

_JUDGED = ("name", "version", "requires-dist", "requires-python")


def check_wheel(text: str) -> Iterator[Flaw]:
    if (fields := plain_metadata.fields(text.partition("\n\n")[0])) is None:
        from email.parser import HeaderParser

        fields = HeaderParser().parsestr(text).items()
    version = next((value for name, value in fields if name.lower() == "wheel-version"), "")
    if "Wheel-Version" not in dict(fields):  # uv minds the case.
        yield Flaw("WHEEL has no Wheel-Version field; uv refuses it")
    elif not re.fullmatch(r"1(\.[0-9]+)+\s*", version):
        yield Flaw('Wheel-Version is "{}", not 1.0 or a later 1.N; pip or uv refuses it', version)


def check_metadata(text: str, file_name: str, dist_info: str) -> Iterator[Flaw]:
    header = re.split(r"\n\r?\n", text, maxsplit=1)[0].removesuffix("\r")
    fields = _plain_fields(header) or _parsed_fields(header)

    def values(field: str) -> list[str]:
        return list(dict.fromkeys(fields.get(field.lower(), ())))

    for field in ("Name", "Version"):
        if not values(field):
            yield Flaw(f"METADATA has no {field} field that can be read; pip and uv refuse it")
        elif len(values(field)) > 1:
            yield Flaw('METADATA gives its {} as both "{}" and "{}"', field, *values(field)[:2])
    for field, (is_plain, parse, refusal) in _PARSERS.items():
        for value in filterfalse(is_plain, values(field)):
            try:
                parse(value)
            except (ValueError, RecursionError):
                yield Flaw(f'{field} "{{}}" in METADATA is not valid; {refusal}', value)
    yield from _check_release(file_name, dist_info, values("Name"), values("Version"))


def _plain_fields(header: str) -> dict[str, list[str]] | None:
    if (fields := plain_metadata.fields(header)) is None:
        return None
    judged = {key: [value for name, value in fields if name.lower() == key] for key in _JUDGED}
    is_plain = all(value.isprintable() for values in judged.values() for value in values)
    return judged if is_plain else None


def _parsed_fields(header: str) -> dict[str, list[str]]:
    from packaging.metadata import parse_email

    # The first Content-Type counts, and packaging fails on one that announces attachments.
    raw, unparsed = parse_email(f"Content-Type: text/plain\n{header}")
    parsed: dict[str, Any] = dict(raw)
    found = {key: parsed.get(key.replace("-", "_"), unparsed.get(key, [])) for key in _JUDGED}
    return {key: [value] if isinstance(value, str) else value for key, value in found.items()}


def check_record(text: str, dist_info: str) -> Iterator[Flaw]:
    """Report what installers refuse in rows that are well formed as such."""
    if "\r\r\n" in text:
        yield Flaw("RECORD's lines end in CR CR LF, which reads as blank rows; pip refuses it")
    with suppress(csv.Error):
        for path, digest, size in (row for row in csv.reader(text.splitlines()) if len(row) == 3):
            if path == f"{dist_info}/RECORD":
                if digest or size:
                    yield Flaw("RECORD gives a hash or size for itself; installer refuses it")
            elif path.startswith(f"{dist_info}/") and path.rpartition("/")[2] in layout.SIGNATURES:
                yield Flaw("RECORD lists the signature {}; installer refuses it", path)
            elif digest and not size:
                yield Flaw("RECORD gives no size for {}; installer refuses it", path)


def _parse_dependency(value: str) -> None:
    from packaging.requirements import Requirement

    url = Requirement(value).url
    if url and ":" not in url and not url.startswith(("/", "$")):
        raise ValueError("a relative path")


def _parse_python_range(value: str) -> None:
    """uv takes one final comma, but no other empty part, which packaging passes over."""
    from packaging.specifiers import Specifier

    for part in value.strip().removesuffix(",").split(",") if value.strip() else ():
        Specifier(part)


def _parse_name(value: str) -> None:
    from packaging.utils import canonicalize_name

    canonicalize_name(value, validate=True)


def _parse_version(value: str) -> None:
    from packaging.version import Version

    Version(value)


_PARSERS: dict[str, tuple[Callable[[str], object], Callable[[str], None], str]] = {
    "Name": (plain_metadata.NAME.fullmatch, _parse_name, "pip and uv refuse it"),
    "Version": (plain_metadata.VERSION.fullmatch, _parse_version, "pip and uv refuse it"),
    "Requires-Dist": (
        plain_metadata.is_requirement,
        _parse_dependency,
        "pip (since 24.1) or uv refuses it",
    ),
    "Requires-Python": (plain_metadata.is_range, _parse_python_range, "uv refuses it"),
}
"""For each field: what is plainly valid, what judges the rest, and who refuses a bad value."""


def _check_release(
    file_name: str, dist_info: str, names: list[str], versions: list[str]
) -> Iterator[Flaw]:
    if not (named := layout.WheelName.parse(file_name)):
        return
    template = "The {} is {} in the file name, but {} in {}; pip or uv refuses it"
    kind = FaultKind.OTHER_RELEASE
    folder = layout.release_of(dist_info)
    for source, name in (
        ("METADATA", names and names[0].strip()),
        (dist_info, folder and folder.name),
    ):
        if name and not layout.same_name(named.name, name):
            yield Flaw(template, "name", named.name, name, source, kind=kind)
    # Installers let a file name add a local version.
    allowed = named.version, named.version.partition("+")[0]
    if (
        versions
        and versions[0]
        and not any(layout.same_version(each, versions[0]) for each in allowed)
    ):
        yield Flaw(template, "version", named.version, versions[0], "METADATA", kind=kind)
