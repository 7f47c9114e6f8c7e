"""Findings as text, JSON or GitHub annotations."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TextIO

from hunkwise.changes.verify.model import Tally
from hunkwise.cli.terminal import Painter, inert
from hunkwise.rules.model import Finding, Severity
from hunkwise.sources.evidence import Origin
from hunkwise.text import Span, Text
from hunkwise.wording import escape_unprintable

if TYPE_CHECKING:
    from hunkwise.changes.locks.package import Package

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_EXCERPT_WIDTH = 120


class Report(NamedTuple):
    file: str
    text: Text
    findings: list[Finding]
    member: str | None = None
    """Where in the archive `file` the text is."""
    tally: Tally = Tally()
    origins: Sequence[Origin] = ()
    packages: Sequence[Package] = ()
    unchecked: Sequence[tuple[str, list[str]]] = ()
    """Each reason why files were not checked, with their paths."""

    @property
    def path(self) -> str:
        return f"{self.file}/{self.member}" if self.member else self.file


def write_text(reports: list[Report], stream: TextIO) -> None:
    paint = Painter(stream)
    for report in reports:
        for finding in report.findings:
            stream.write("\n".join(_text_lines(report, finding, paint)) + "\n\n")


def _text_lines(report: Report, finding: Finding, paint: Painter) -> Iterator[str]:
    span, colour = finding.span, _COLOURS.get(finding.severity, "blue")
    place = inert(escape_unprintable(f"{report.path}:{span.line + 1}:{span.column + 1}:"))
    label = paint(f"{finding.severity}[{finding.code}]", "bold", colour)
    yield f"{paint(place, 'bold')} {label} {inert(escape_unprintable(finding.message))}"
    number = str(span.line + 1)
    gutter = " " * len(number)
    if content := report.text.content(span.line):
        before, marked, after = _excerpt(content, span)
        yield f" {paint(f'{number} |', 'dim')} {inert(before + marked + after)}"
        marks = paint("^" * max(1, _width(marked)), "bold", colour)
        yield f" {paint(f'{gutter} |', 'dim')} {' ' * _width(before)}{marks}"
    for related in finding.related:
        yield paint(
            f" {gutter} = line {related.span.line + 1}: {escape_unprintable(related.message)}",
            "dim",
        )
    if fix := finding.fix:
        flags = "--fix" if fix.safe else "--fix --unsafe-fixes"
        yield paint(f" {gutter} = {flags}: {fix.title}", "dim")


def _excerpt(content: str, span: Span) -> tuple[str, str, str]:
    """The line before, in and after the span, cut to a width that a terminal can show."""
    end = span.end_column if span.end_line == span.line else len(content)
    end = min(end, span.column + _EXCERPT_WIDTH)
    start = min(span.column, max(0, end - _EXCERPT_WIDTH))
    stop = max(end, start + _EXCERPT_WIDTH)
    before = ("…" if start else "") + content[start : span.column]
    after = content[end:stop] + ("…" if stop < len(content) else "")
    first, marked, last = (
        escape_unprintable(piece.replace("\t", "    "))
        for piece in (before, content[span.column : end], after)
    )
    return first, marked, last


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in visible)


def write_json(reports: list[Report], stream: TextIO) -> None:
    items = [
        json.dumps(
            {
                "path": report.path,
                "code": finding.code,
                "severity": finding.severity,
                "message": finding.message,
                **_position(finding.span),
                "related": [{"message": r.message, **_position(r.span)} for r in finding.related],
                "fix": finding.fix and {"title": finding.fix.title, "safe": finding.fix.safe},
            }
        )
        for report in reports
        for finding in report.findings
    ]
    stream.write("[" + ",\n ".join(items) + "]\n")


def _position(span: Span) -> dict[str, int]:
    return {name: value + 1 for name, value in zip(span._fields, span, strict=True)}


def write_github(reports: list[Report], stream: TextIO) -> None:
    for report in reports:
        for finding in report.findings:
            level = finding.severity if finding.severity in _COLOURS else "notice"
            properties: dict[str, object] = {"file": report.file, "title": finding.code}
            if not report.member:
                line, column, end_line, end_column = (value + 1 for value in finding.span)
                properties |= {"line": line, "endLine": end_line}
                properties |= {"col": column, "endColumn": end_column} if line == end_line else {}
            listed = ",".join(
                f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
                for key, value in properties.items()
            )
            stream.write(f"::{level} {listed}::{_escaped(located_message(report, finding))}\n")


def _escaped(text: str) -> str:
    return escape_unprintable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def located_message(report: Report, finding: Finding) -> str:
    """Annotations cannot point inside an archive, so the message does."""
    place = (
        f"{escape_unprintable(report.member)}:{finding.span.line + 1}: " if report.member else ""
    )
    return place + finding.message


WRITERS: dict[str, Callable[[list[Report], TextIO], None]] = {
    "text": write_text,
    "json": write_json,
    "github": write_github,
}
