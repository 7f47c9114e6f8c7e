"""Whether everything that names a release names the same one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.changeset import Changes
from hunkwise.changes.model import Related
from hunkwise.lazy import regex
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import SourceError, read_if_present
from hunkwise.syntax import layout
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import hunk_lines, side_lines
from hunkwise.syntax.model import Section, Side
from hunkwise.syntax.record import Field
from hunkwise.text import Span, Text, from_bytes
from hunkwise.wording import clip, escape_unprintable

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
    if distribution := analysis.evidence.distribution:
        yield from _check_distribution(analysis.document, distribution)
    for changes in analysis.changesets:
        if changes.changeset.title or changes.records:
            yield from _check_release(changes)


def _check_release(changes: Changes) -> Iterator[Finding]:
    text, title = changes.text, changes.changeset.title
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
                message = (
                    f"The title names {title.project}, but {_FOLDER} is for "
                    f"{escape_unprintable(name)}"
                )
                related = (Related(claims[0].span, "The .dist-info name"),)
                span = Span.on(title.start, 0, len(title.project))
                yield VERSION_MISMATCH.at(span, message, related=related)
        for claims in by_project.values():
            for finding in _odd_ones(claims, f"{side} version", layout.same_version):
                is_history = text.marks[finding.span.line] == "-"
                yield finding._replace(severity=Severity.WARNING) if is_history else finding


def _version_claims(changes: Changes, side: Side) -> Iterator[tuple[str, _Claim]]:
    text = changes.text
    for section in changes.changeset.sections:
        path = section.side_path(side) or ""
        if ".dist-info/" not in path or not (own := layout.release_of(path)):
            continue
        yield own.name, _Claim(_FOLDER, own.version, _find(text, section.start, own.version, side))
        if layout.is_own_file(path, "METADATA") and (claim := _metadata_claim(text, section, side)):
            yield own.name, claim
    for record in changes.records:
        if layout.is_own_file(record.section.path, "RECORD"):
            for row in record.dist_info_rows(side):
                if own := layout.release_of(row.path):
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


def _check_distribution(document: Document, distribution: Distribution) -> Iterator[Finding]:
    own = layout.release_of(distribution.dist_info)
    path = f"{distribution.dist_info}/METADATA"
    try:
        head = from_bytes(read_if_present(distribution.files, path) or b"").replace("\r\n", "\n")
    except SourceError:
        return
    if not own or not (distribution.in_wheel or own.version[0].isdigit()):
        return
    lines = head.partition("\n\n")[0].split("\n")
    fields = {match[1]: match[2] for match in map(_FIELD.match, reversed(lines)) if match}
    row = next((row for row in document.rows if row.path == path), None)
    span = row.field_span(Field.PATH) if row else document.text.line_span(0)
    file_name = (
        layout.WheelName.parse(distribution.files.location.name) if distribution.in_wheel else None
    )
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
    groups: list[list[_Claim]] = []
    for claim in claims:
        group = next((group for group in groups[:8] if same(group[0].value, claim.value)), None)
        if group is None:
            groups.append([claim])
        else:
            group.append(claim)
    if len(groups) < 2:
        return
    believed = max(groups, key=lambda group: (len({claim.source for claim in group}), len(group)))
    witnesses = {claim.source: claim for claim in reversed(believed)}
    for odd in (group[0] for group in groups if group is not believed):
        yield VERSION_MISMATCH.at(
            odd.span,
            f"The {what} is {escape_unprintable(clip(odd.value))} in {odd.source}, but "
            f"{escape_unprintable(clip(believed[0].value))} in {' and '.join(witnesses)}",
            related=tuple(
                Related(claim.span, f"The {what} in {source}")
                for source, claim in witnesses.items()
                if claim.span != odd.span
            ),
        )
