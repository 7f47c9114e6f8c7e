"""What was not read or not checked, so that silence never passes for proof."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.sources.evidence import Cause
from hunkwise.sources.files import TooLarge
from hunkwise.text import Span
from hunkwise.wording import count, escape_unprintable

TOO_LARGE = Rule(
    "too-large",
    Severity.ERROR,
    "Input past a stated limit.",
    "Nothing else is checked. The `limits` setting holds the limits.",
)
UNSUPPORTED_FORMAT = Rule(
    "unsupported-format",
    Severity.INFO,
    "A diff in a form that Hunkwise recognises and does not read.",
    "These are ed scripts, RCS diffs, word diffs, diffs that are coloured, quoted or indented, "
    "and files whose lines end in CR alone.",
    "3d\n1a\nfirst\n.",
)
NOT_CHECKED = Rule(
    "not-checked",
    Severity.INFO,
    "Evidence that exists or was asked for could not be used.",
    "For example, a file lies outside its environment or cannot be read, or a wheel is missing "
    "from the stated folder. With the wheels, text between two sections is reported too.",
)
RULES = (TOO_LARGE, UNSUPPORTED_FORMAT, NOT_CHECKED)


def check(analysis: Analysis) -> Iterator[Finding]:
    document, evidence = analysis.document, analysis.evidence
    for form in filter(None, (document.unread, *(gap.form for gap in analysis.account.gaps))):
        message = f"{form.cause}, so it was not checked. {form.advice}"
        yield UNSUPPORTED_FORMAT.at(document.text.line_span(form.line), message)
    for lines in (gap.lines for gap in analysis.account.gaps if not gap.form):
        more = f" (and {count(len(lines) - 1, 'more line')})" if lines[1:] else ""
        message = f"This line{more} is in no file's section, so the wheels do not vouch for it"
        yield NOT_CHECKED.at(document.text.line_span(lines[0]), message)
    if why := evidence.no_original:
        message = f"Not checked against its wheel: {escape_unprintable(why.message)}"
        yield NOT_CHECKED.at(document.text.line_span(0), message)
    firsts = {changes.unavailable: changes for changes in reversed(analysis.changesets)}
    for why, changes in firsts.items():
        if why and why.cause is not Cause.NOT_OFFERED:
            message = f"Not checked against the wheels: {escape_unprintable(why.message)}"
            yield NOT_CHECKED.at(document.text.line_span(changes.changeset.start), message)


def too_large(error: TooLarge) -> Finding:
    return TOO_LARGE.at(Span.at(0), str(error))
