"""Whether everything that names a release names the same one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.model import Related
from hunkwise.changes.part import PartChanges
from hunkwise.lazy import regex
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources.evidence import Home
from hunkwise.sources.files import SourceError, read_if_present
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import hunk_lines, side_lines
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.record import Field
from hunkwise.text import Span, Text, from_bytes
from hunkwise.wording import clip, plain

VERSION_MISMATCH = Rule(
    "version-mismatch",
    Severity.ERROR,
    "The title or file name, the `.dist-info` name and METADATA disagree.",
    "Names and versions are compared in their normal forms. The odd one out is reported.",
    "demo 1.0__py3-none-any.whl → 1.2__py3-none-any.whl\n\n"
    "{demo-1.0.dist-info → demo-1.1.dist-info}/METADATA\n\n"
    "@@ -3 +3 @@\n-Version: 1.0\n+Version: 1.1",
)
RULES = (VERSION_MISMATCH,)

_FIELD = regex(r"(Name|Version): *(\S+)")
_FOLDER = "the .dist-info name"


class _Claim(NamedTuple):
    source: str
    value: str
    span: Span


def check(analysis: Analysis) -> Iterator[Finding]:
    if home := analysis.evidence.home:
        yield from _check_home(analysis.document, home)
    for changes in analysis.parts:
        if changes.part.title or changes.records:
            yield from _check_release(changes)


def _check_release(changes: PartChanges) -> Iterator[Finding]:
    text, title = changes.text, changes.part.title
    for side in Side:
        by_project: dict[str, list[_Claim]] = {}
        for name, claim in _version_claims(changes, side):
            by_project.setdefault(layout.normal_name(name), []).append(claim)
        if title and len(by_project) == 1:
            [(name, claims)] = by_project.items()
            claims.append(
                _Claim("the title", title.release(side).version, title.version_span(side))
            )
            if side is Side.NEW and not layout.same_name(name, title.project):
                message = f"The title names {title.project}, but {_FOLDER} is for {plain(name)}"
                related = (Related(claims[0].span, "The .dist-info name"),)
                span = Span.on(title.start, 0, len(title.project))
                yield VERSION_MISMATCH.at(span, message, related=related)
        for claims in by_project.values():
            for finding in _odd_ones(claims, f"{side} version", layout.same_version):
                is_history = text.marks[finding.span.line] == "-"
                yield finding._replace(severity=Severity.WARNING) if is_history else finding


def _version_claims(changes: PartChanges, side: Side) -> Iterator[tuple[str, _Claim]]:
    text = changes.text
    for section in changes.part.sections:
        path = section.side_path(side) or ""
        if ".dist-info/" not in path or not (own := layout.distribution_of(path)):
            continue
        yield own.name, _Claim(_FOLDER, own.version, _find(text, section.start, own.version, side))
        if layout.is_own_file(path, "METADATA") and (claim := _metadata_claim(text, section, side)):
            yield own.name, claim
    for record in changes.records:
        if layout.is_own_file(record.section.path, "RECORD"):
            for row in record.rows(side):
                if ".dist-info/" in row.path and (own := layout.distribution_of(row.path)):
                    span = _find(text, row.line, own.version, Side.OLD)
                    yield own.name, _Claim("RECORD", own.version, span)


def _find(text: Text, line: int, version: str, side: Side) -> Span:
    content, needle = text.content(line), f"-{version}.d"
    column = content.find(needle) if side is Side.OLD else content.rfind(needle)
    return (
        Span.on(line, column + 1, column + 1 + len(version))
        if column >= 0
        else text.line_span(line)
    )


def _metadata_claim(text: Text, section: Section, side: Side) -> _Claim | None:
    """Only near the top, since the description may have a `Version:` line of its own."""
    for hunk in section.hunks[:1]:
        for line in side_lines(hunk_lines(text, hunk), side):
            if not line.content or hunk.first(side) > 5:
                break
            if (match := _FIELD.match(line.content)) and match[1] == "Version":
                span = Span.on(line.line, line.column + match.start(2), line.column + match.end(2))
                return _Claim("METADATA", match[2], span)
    return None


def _check_home(document: Document, home: Home) -> Iterator[Finding]:
    own = layout.distribution_of(home.dist_info)
    path = f"{home.dist_info}/METADATA"
    try:
        head = from_bytes(read_if_present(home.files, path) or b"").replace("\r\n", "\n")
    except SourceError:
        return
    if not own or not (home.in_wheel or own.version[0].isdigit()):
        return
    lines = head.partition("\n\n")[0].split("\n")
    fields = {match[1]: match[2] for match in map(_FIELD.match, reversed(lines)) if match}
    row = next((row for row in document.rows if row.path == path), None)
    span = row.field_span(Field.PATH) if row else document.text.line_span(0)
    file_name = layout.WheelName.parse(home.files.location.name) if home.in_wheel else None
    for index, (field, same) in enumerate(
        (("Name", layout.same_name), ("Version", layout.same_version))
    ):
        stated = {_FOLDER: own[index], "METADATA": fields.get(field)}
        stated["the file name"] = file_name and file_name[index]
        claims = [_Claim(source, value, span) for source, value in stated.items() if value]
        yield from _odd_ones(claims, field.lower(), same)


def _odd_ones(
    claims: list[_Claim], what: str, same: Callable[[str, str], bool]
) -> Iterator[Finding]:
    """The value that most kinds of source give is believed; in a tie, the first."""
    camps: list[list[_Claim]] = []
    for claim in claims:
        camp = next((camp for camp in camps[:8] if same(camp[0].value, claim.value)), None)
        if camp is None:
            camps.append([claim])
        else:
            camp.append(claim)
    if len(camps) < 2:
        return
    believed = max(camps, key=lambda camp: (len({claim.source for claim in camp}), len(camp)))
    witnesses = {claim.source: claim for claim in reversed(believed)}
    for odd in (camp[0] for camp in camps if camp is not believed):
        yield VERSION_MISMATCH.at(
            odd.span,
            f"The {what} is {plain(clip(odd.value))} in {odd.source}, but "
            f"{plain(clip(believed[0].value))} in {' and '.join(witnesses)}",
            related=tuple(
                Related(claim.span, f"The {what} in {source}")
                for source, claim in witnesses.items()
                if claim.span != odd.span
            ),
        )
