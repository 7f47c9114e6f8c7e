"""What was not read or not checked, so that silence never passes for proof."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.model import Finding, Fix, Rule, Severity, replacing
from hunkwise.sources.evidence import Cause, kind_sought
from hunkwise.sources.files import TooLarge
from hunkwise.syntax.detect import Disguise, UnreadForm
from hunkwise.syntax.disguises import unmask
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Dialect
from hunkwise.text import Span
from hunkwise.wording import count, escape_unprintable

TOO_LARGE = Rule(
    "too-large",
    Severity.ERROR,
    "Input past a stated limit.",
    "Nothing else is checked in the document, or in the lock file that it is reported on. The "
    "`limits` setting holds the limits.",
)
UNSUPPORTED_FORMAT = Rule(
    "unsupported-format",
    Severity.INFO,
    "A diff in a form that Hunkwise recognises and does not read.",
    "These are ed scripts, RCS diffs, word diffs, `*** Begin Patch` and SEARCH/REPLACE blocks, "
    "mail that cannot be decoded, diffs that are coloured, quoted or indented, and files whose "
    "lines end in CR alone. With a stated tree it is a warning, since git will not apply them.",
    "3d\n1a\nfirst\n.",
    "Remove the colour, quoting or indentation, or end the lines in LF. Safe if that leaves an "
    "undamaged diff and loses no other text.",
)
UNSUPPORTED_ENCODING = Rule(
    "unsupported-encoding",
    Severity.WARNING,
    "A patch that is saved as UTF-16.",
    "Hunkwise reads it, but neither git nor patch does. Windows PowerShell writes UTF-16 for "
    "`git diff > FILE`; `git diff --output=FILE` avoids that.",
)
NOT_CHECKED = Rule(
    "not-checked",
    Severity.INFO,
    "Evidence that exists or was asked for could not be used.",
    "For example, a file lies outside its environment or cannot be read, or a wheel is missing "
    "from the stated folder. With the wheels, text between two sections is reported too.",
)
RULES = (TOO_LARGE, UNSUPPORTED_FORMAT, UNSUPPORTED_ENCODING, NOT_CHECKED)

_FIX_TITLES = {
    Disguise.COLOUR: "Remove the colour escapes",
    Disguise.QUOTING: "Remove the quoting",
    Disguise.INDENTATION: "Remove the indentation",
    Disguise.CR: "End the lines in LF",
}


def check(analysis: Analysis) -> Iterator[Finding]:
    document, evidence = analysis.document, analysis.evidence
    for form in filter(None, (document.unread, *(gap.form for gap in analysis.account.gaps))):
        yield _unread(analysis, form)
    if document.encoding.codec != "utf-8" and any(
        section.dialect is not Dialect.PACKAGE for section in document.sections
    ):
        message = "This patch is in UTF-16, which neither git nor patch takes; save it as UTF-8"
        yield UNSUPPORTED_ENCODING.at(document.text.line_span(0), message)
    pairs = analysis.file_pairs
    kinds = " and ".join(dict.fromkeys(f"{pair.kind}s" for pair in pairs))
    voucher = f"the {kinds} do" if pairs else "the repository does"
    for lines, _, in_header in (gap for gap in analysis.account.gaps if not gap.form):
        more = f" (and {count(len(lines) - 1, 'more line')})" if lines[1:] else ""
        message = f"This line{more} " + (
            "has a control character, or more than a timestamp after its name. Nothing vouches "
            "for that"
            if in_header
            else f"is in no file's section, so {voucher} not vouch for it"
        )
        yield NOT_CHECKED.at(document.text.line_span(lines[0]), message)
    if why := evidence.no_original:
        message = f"Not checked against its wheel: {escape_unprintable(why.message)}"
        yield NOT_CHECKED.at(document.text.line_span(0), message)
    firsts = {changes.unavailable: changes for changes in reversed(analysis.changesets)}
    for why, changes in firsts.items():
        is_for_locks = why and why.cause is Cause.UNNAMED and analysis.locks
        if why and why.cause is not Cause.NOT_OFFERED and not is_for_locks:
            kind = kind_sought(document, changes.upgrade)
            message = f"Not checked against the {kind}s: {escape_unprintable(why.message)}"
            yield NOT_CHECKED.at(document.text.line_span(changes.changeset.start), message)


def _unread(analysis: Analysis, form: UnreadForm) -> Finding:
    document, tree = analysis.document, analysis.evidence.tree
    is_whole = form is document.unread
    message = f"{form.cause}, so it was not checked. {form.advice}"
    fix = _unmasking(document, form.disguise) if is_whole and form.disguise else None
    finding = UNSUPPORTED_FORMAT.at(document.text.line_span(form.line), message, fix=fix)
    if tree and not tree.guessed and (is_whole or not form.may_be_prose):
        return finding._replace(severity=Severity.WARNING)
    return finding


def _unmasking(document: Document, disguise: Disguise) -> Fix | None:
    if not (found := unmask(document)):
        return None
    everything = document.text.whole_lines(0, len(document.text))
    return replacing(_FIX_TITLES[disguise], everything, str(found.text), safe=found.is_certain)


def on_raw_lines(document: Document, finding: Finding) -> Finding:
    """Move a finding from decoded mail to the lines that encode it, which no fix can edit."""

    def moved(span: Span) -> Span:
        return document.text.line_span(document.raw_line(span.line))

    related = tuple(other._replace(span=moved(other.span)) for other in finding.related)
    return finding._replace(span=moved(finding.span), related=related, fix=None)


def too_large(error: TooLarge) -> Finding:
    return TOO_LARGE.at(Span.at(0), str(error))
