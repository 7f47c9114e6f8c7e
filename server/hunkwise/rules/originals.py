"""An installed distribution against the wheel it came from, since its RECORD can be edited too."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.lazy import regex
from hunkwise.rules.claims import HASH_MISMATCH, MISSING_FILE
from hunkwise.rules.coverage import UNRECORDED_FILE, record_span
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding
from hunkwise.sources import environment
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import Files, SourceError
from hunkwise.syntax import layout
from hunkwise.syntax.record import Field, Row
from hunkwise.text import Span
from hunkwise.wording import escape_unprintable

_ELSEWHERE = regex(r"[^/]+\.data/(scripts|data|headers)/(.+)")


def check(analysis: Analysis) -> Iterator[Finding]:
    distribution = analysis.evidence.distribution
    if not distribution or not distribution.original:
        return
    wheel, whole = distribution.original, record_span(analysis.document)
    rows = {row.path.replace("\\", "/"): row for row in analysis.document.rows if row.readable}
    expected = dict(_installed_paths(wheel, distribution, rows))
    for path, member in expected.items():
        try:
            yield from _compare(distribution, wheel, path, member, rows.get(path), whole)
        except SourceError as error:
            message = (
                f"{escape_unprintable(path)} was not compared with its wheel: "
                f"{escape_unprintable(str(error))}"
            )
            yield NOT_CHECKED.at(whole, message)
    for path, row in rows.items():
        installer_made = layout.escapes(path) or path.startswith(
            ("bin/", f"{distribution.dist_info}/")
        )
        if path not in expected and not installer_made and not environment.is_cache(path):
            message = (
                f"{escape_unprintable(path)} is listed, but {wheel.location.name} has no such file"
            )
            yield UNRECORDED_FILE.at(row.field_span(Field.PATH), message)


def _installed_paths(
    wheel: Files, distribution: Distribution, rows: dict[str, Row]
) -> Iterator[tuple[str, str]]:
    """Each member with where it was put. Only RECORD knows that for scripts, data and headers."""
    members = list(wheel.paths())
    at_top = {layout.installed_path(m) for m in members if not _ELSEWHERE.fullmatch(m)}
    others = [path for path in rows if path not in at_top]
    for member in members:
        if elsewhere := _ELSEWHERE.fullmatch(member):
            ending = f"/{elsewhere[2]}"
            found = [
                p
                for p in others
                if f"/{p}".endswith(ending) or ending.endswith(f"/site-packages/{p}")
            ]
            if found:
                yield min(found, key=len), member
        elif member.partition("/")[0].endswith(".dist-info"):
            if not layout.is_own_file(
                member, "RECORD", "INSTALLER", "REQUESTED", *layout.SIGNATURES
            ):
                yield f"{distribution.dist_info}/{member.partition('/')[2]}", member
        elif not environment.is_cache(member):
            yield layout.installed_path(member), member


def _compare(
    distribution: Distribution, wheel: Files, path: str, member: str, row: Row | None, whole: Span
) -> Iterator[Finding]:
    name, origin = escape_unprintable(path), wheel.location.name
    if distribution.files.size(path) is None:
        if not row:
            yield MISSING_FILE.at(whole, f"{name} is in {origin}, but is gone from here and RECORD")
        return
    actual, original = distribution.files.hash(path), wheel.hash(member)
    if actual != original and not _is_rewritten_script(distribution.files, path, wheel, member):
        message = f"{name} has {actual}, but in {origin} it has {original}"
        yield HASH_MISMATCH.at(row.field_span(Field.HASH) if row else whole, message)


def _is_rewritten_script(files: Files, path: str, wheel: Files, member: str) -> bool:
    """Installers replace a first line of `#!python` with one or three lines of their own."""
    if ".data/scripts/" not in member or not (script := wheel.read(member)).startswith(b"#!python"):
        return False
    installed, body = files.read(path), script.partition(b"\n")[2]
    opening = installed.removesuffix(body)
    return installed.endswith(body) and opening.count(b"\n") == (3 if b"'''exec'" in opening else 1)
