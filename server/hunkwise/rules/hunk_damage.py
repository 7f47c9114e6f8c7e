"""Hunks whose header and body do not agree."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.tool import Tool
from hunkwise.changes.model import Related
from hunkwise.rules.hunk_repairs import Repairs
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.syntax import headers, miscounts, unified
from hunkwise.syntax.model import Dialect, Fault, Hunk, Section, Style
from hunkwise.syntax.repairs import NO_BREAK_SPACE, Loss
from hunkwise.text import Text
from hunkwise.wording import count, escape_unprintable, quoted

HUNK_COUNT = Rule(
    "hunk-count",
    Severity.ERROR,
    "A hunk header whose counts differ from its body.",
    "git calls such a patch corrupt, often at another line, or drops the lines past the count "
    "without a word. git recounts a `git add -p` buffer, so there only a change to the side that "
    "must match the file is reported.",
    "@@ -1,2 +1,2 @@\n-a\n+b\n+c\n d",
    "Safe: recount and renumber the later hunks, or restore what the body lost. Unsafe where the "
    "hunk has two readings and no tree decides, or the patch is cut short.",
)
MALFORMED_HEADER = Rule(
    "malformed-hunk-header",
    Severity.ERROR,
    "A `@@` line that cannot be read, or changed lines with no `@@` line.",
    "A header has the form `@@ -START,COUNT +START,COUNT @@`.",
    "--- a/f\n+++ b/f\n@@ -1 +1\n-a\n+b",
    "Safe: rewrite the header, if both starts can be made out or the hunk fits one place in the "
    "tree.",
)
MISSING_PREFIX = Rule(
    "missing-prefix",
    Severity.WARNING,
    "A line in a hunk that starts with none of space, `+` and `-`.",
    "Usually a context line has lost its leading space. git refuses that. GNU patch takes a "
    "line that starts with a tab, so in a quilt series that applies it is a note. "
    "An empty line is not reported, since both take it for context.",
    "@@ -1,2 +1,2 @@\n\tkept\n-a\n+b",
    "Safe: restore the prefix that the counts and the tree call for, or replace no-break spaces.",
)
EMPTY_HUNK = Rule(
    "empty-hunk",
    Severity.WARNING,
    "A hunk that changes nothing.",
    "git calls such a patch corrupt, so this is an error in any form that git applies.",
    "@@ -1 +1 @@\n same",
)

_ADVICE = {
    Loss.COUNTS: "recount the hunk",
    Loss.SIGNS: "a line has lost its + or -",
    Loss.EMPTY_LINES: "empty context lines are missing",
    Loss.EXTRA_LINES: "an empty line is not in the file, so remove it or give it a +",
}
LOST_PREFIX = {
    " ": "Context line has lost its leading space; git refuses the patch without it",
    "+": "Added line has lost its +; git refuses the patch without it",
    "-": "Removed line has lost its -; git refuses the patch without it",
}


def has_no_break_space(text: Text, section: Section) -> bool:
    return NO_BREAK_SPACE in "".join(text.lines[section.start : section.end])


def check(analysis: Analysis, section: Section) -> Iterator[Finding]:
    text, repairs = analysis.text, Repairs(analysis, section)
    for hunk in section.hunks:
        scope = text.block_span(hunk.line, hunk.end)
        is_note = _patch_takes_strays(analysis, section, hunk)
        for found in _check(text, section, hunk, repairs):
            yield found._replace(scope=scope, severity=Severity.INFO if is_note else found.severity)


def _patch_takes_strays(analysis: Analysis, section: Section, hunk: Hunk) -> bool:
    """GNU patch reads a line that starts with a tab as context."""
    if analysis.tool is not Tool.PATCH or hunk.fault or not hunk.strays:
        return False
    application = analysis.applications.get(section.start)
    fits = application and Outcome.FAILS not in application.outcomes
    return bool(fits) and all(analysis.text.marks[hunk.line + at] == "\t" for at in hunk.strays)


def _check(text: Text, section: Section, hunk: Hunk, repairs: Repairs) -> Iterator[Finding]:
    span = text.line_span(hunk.line)
    if not hunk.numbered:
        yield _unnumbered(text, hunk, repairs)
    elif hunk.strays:
        yield from _strays(text, hunk, repairs)
    elif hunk.fault:
        yield _miscounted(text, section, hunk, repairs)
    elif not (hunk.added or hunk.removed) and hunk.style is not Style.COMBINED:
        found = EMPTY_HUNK.at(
            span, "This hunk adds and removes nothing; git refuses it, so remove it"
        )
        is_for_git = hunk.style is Style.UNIFIED and section.dialect is not Dialect.PACKAGE
        yield found._replace(severity=Severity.ERROR) if is_for_git else found
    elif hunk.style is Style.UNIFIED:
        choice = repairs.reader.by_file(hunk)
        if choice and not repairs.reader.fits(hunk):
            message = "This hunk is indented with no-break spaces, where the file has spaces"
            yield MISSING_PREFIX.at(span, message, fix=repairs.fix(choice))


def _unnumbered(text: Text, hunk: Hunk, repairs: Repairs) -> Finding:
    message = "These lines have no @@ header above them"
    if hunk.fault is Fault.BROKEN_HEADER:
        message = (
            f"Hunk header {quoted(text.content(hunk.line))} cannot be read; its body needs "
            f"@@ -START,{hunk.old_length} +START,{hunk.new_length} @@"
        )
    fix = repairs.header_fix(hunk)
    places = 1 if fix else repairs.numbering.places.get(hunk.line, 1)
    if places != 1 and repairs.file and repairs.file.name:
        name = escape_unprintable(repairs.file.name)
        message += (
            f". The lines fit {count(places, 'place')} in {name}; add context that tells them apart"
            if places
            else f". The lines fit no place in {name}"
        )
    return MALFORMED_HEADER.at(text.line_span(hunk.line), message, fix=fix)


def _miscounted(text: Text, section: Section, hunk: Hunk, repairs: Repairs) -> Finding:
    choice = repairs.choices[hunk.line]
    advice, at_most = _ADVICE.get(choice.repair.loss, _ADVICE[Loss.COUNTS]), Severity.ERROR
    if choice.repair.loss is Loss.COUNTS and not choice.safe:
        short = miscounts.shorter_reading(text, section) if hunk == section.hunks[-1] else None
        advice = "see that no line was lost or damaged, then recount the hunk"
        if repairs.is_cut_short(hunk):
            advice = "the patch looks cut short, so get it again"
        elif short and miscounts.is_list(text, short.end, hunk.end):
            advice = "git skips the last lines, which is right if they are a list"
            at_most = Severity.WARNING
    span, message = headers.ranges_span(text, hunk), _count_message(text, hunk, advice)
    return HUNK_COUNT.at(span, message, fix=repairs.fix(choice), at_most=at_most)


def _count_message(text: Text, hunk: Hunk, advice: str) -> str:
    if ranges := unified.combined_ranges(text.lines[hunk.line]):
        lengths = unified.combined_lengths(text, hunk.body, hunk.end, len(ranges) - 1)
        claimed, actual = (", ".join(map(str, row)) for row in ([n for _, n in ranges], lengths))
        return (
            f"Header counts {claimed} lines for the parents and result, but the body has {actual}"
        )
    if (hunk.old_count, hunk.new_count) == (hunk.old_length, hunk.new_length):
        return "The old and the new half of this hunk have different numbers of context lines"
    return (
        f"Header counts {hunk.old_count:,} old and {count(hunk.new_count, 'new line')}, but the "
        f"body has {hunk.old_length:,} old and {hunk.new_length:,} new; {advice}"
    )


def _strays(text: Text, hunk: Hunk, repairs: Repairs) -> Iterator[Finding]:
    """Where no repair makes the counts fit, the line may be foreign."""
    choice = repairs.choices.get(hunk.line)
    fix = repairs.fix(choice) if choice else None
    severity = Severity.ERROR if hunk.fault else MISSING_PREFIX.severity
    for line in (hunk.line + offset for offset in hunk.strays):
        related: tuple[Related, ...] = ()
        width, prefix = choice.repair.prefixes.get(line, (0, "")) if choice else (0, "")
        if width:
            message = "Context line starts with a no-break space; git needs a plain one"
        elif not (message := LOST_PREFIX.get(prefix, "")):
            message = "Line starts with none of space, + and -; give it its prefix, or remove it"
            related = (Related(text.line_span(hunk.line), "The header, which it does not fit"),)
        yield Finding(text.line_span(line), MISSING_PREFIX.name, severity, message, related, fix)
