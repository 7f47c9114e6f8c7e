"""A `series` file against its folder, and each patch that it lists against the tree."""

from __future__ import annotations

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.inputs import NOT_CHECKED
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.rules.patch_status import REFUSED, Judgement, PatchStatus, judge_patch
from hunkwise.sources.evidence import Evidence, Tree
from hunkwise.sources.listing import Flaw, Listed, Listing
from hunkwise.syntax.series import misread_lines
from hunkwise.text import Span
from hunkwise.wording import clip, escape_unprintable

MISSING_PATCH = Rule(
    "missing-patch",
    Severity.ERROR,
    "A patch that a `series` file lists, and that is absent or cannot be read.",
    "Restore the patch, or take its line out of the series.",
)
UNLISTED_PATCH = Rule(
    "unlisted-patch",
    Severity.WARNING,
    "A `.patch` or `.diff` file beside a `series` file that leaves it out.",
    "quilt never applies it, so it is not held against the tree. To leave a patch out on "
    "purpose, name it in a comment.",
)
INVALID_SERIES = Rule(
    "invalid-series",
    Severity.ERROR,
    "A patch that a `series` file lists twice or outside its folder, or a line quilt misreads.",
    "quilt stops at the second listing. A patch outside the folder is not read. CRLF, a byte "
    "order mark, an indented comment and `-p` with no number stop quilt too, and are warnings.",
)
REFUSED_PATCH = Rule(
    "refused-patch",
    Severity.ERROR,
    "A patch of a series at which `quilt push` stops.",
    "It holds text and no diff; an empty file is accepted. In an editor, this also marks each "
    "patch that does not apply, as a warning where the tree was only guessed.",
)
RULES = (MISSING_PATCH, UNLISTED_PATCH, INVALID_SERIES, REFUSED_PATCH)

_Verdicts = list[tuple[Listed, Judgement | None]]

_verdicts: WeakKeyDictionary[Listing, _Verdicts] = WeakKeyDictionary()


def check(analysis: Analysis) -> Iterator[Finding]:
    listing, tree = analysis.evidence.listing, analysis.evidence.tree
    if not listing:
        return
    yield from filter(None, map(_flaw, listing.patches))
    yield from _misread(analysis)
    last = listing.patches[-1].entry.span if listing.patches else Span.at(0)
    for name in map(escape_unprintable, listing.unlisted):
        message = f"{name} is not in the series; list it, or name it in a comment"
        yield UNLISTED_PATCH.at(Span.at(*last.end), message)
    if not tree or tree.with_earlier:  # Each patch is then checked, and has its own findings.
        return
    for listed, judgement in verdicts(analysis):
        if not judgement or listed.flaw:
            continue
        span, message = listed.entry.span, f"{_name(listed)}: {judgement}"
        if judgement.status in REFUSED:
            at_most = Severity.WARNING if tree.guessed else Severity.ERROR
            yield REFUSED_PATCH.at(span, message, at_most=at_most)
        elif judgement.status is PatchStatus.UNCHECKED:
            yield NOT_CHECKED.at(span, message)


def _misread(analysis: Analysis) -> Iterator[Finding]:
    faults = list(misread_lines(analysis.text))
    if analysis.document.encoding.bom:
        faults.append(
            (0, "quilt takes the byte order mark for part of a name; save this without it")
        )
    for line, message in faults:
        yield INVALID_SERIES.at(analysis.text.line_span(line), message, at_most=Severity.WARNING)


def _name(listed: Listed) -> str:
    return escape_unprintable(clip(listed.entry.name, 200))


def _flaw(listed: Listed) -> Finding | None:
    if listed.flaw in (None, Flaw.EMPTY):
        return None
    rule, why = {
        Flaw.OUTSIDE: (INVALID_SERIES, "is outside the folder of the series, so it was not read"),
        Flaw.REPEATED: (INVALID_SERIES, "is listed twice; remove this line"),
        Flaw.UNREADABLE: (MISSING_PATCH, f"is listed, and cannot be read: {listed.cause}"),
        Flaw.COMPRESSED: (NOT_CHECKED, "is compressed, so the series was checked without it"),
        Flaw.NO_DIFF: (REFUSED_PATCH, "holds no diff, so patch refuses it; unlist or empty it"),
    }[listed.flaw]
    return rule.at(listed.entry.span, f"{_name(listed)} {why}")


def judge_flaw(listed: Listed, has_tree: bool) -> Judgement | None:
    """Say what becomes of an entry that gives no diff to check."""
    if listed.flaw is Flaw.UNREADABLE:
        return Judgement(PatchStatus.MISSING, listed.cause)
    if listed.flaw is Flaw.OUTSIDE:
        return Judgement(PatchStatus.MISSING, "it is outside the folder of the series")
    if listed.flaw is Flaw.NO_DIFF:
        return Judgement(PatchStatus.CONFLICTS, "it holds no diff")
    is_accepted = has_tree and listed.flaw is Flaw.EMPTY
    return Judgement(PatchStatus.APPLIES, "it is empty") if is_accepted else None


def verdicts(analysis: Analysis) -> _Verdicts:
    """Judge each entry of a series. A guessed tree counts once any patch shows that it is right."""
    listing, tree = analysis.evidence.listing, analysis.evidence.tree
    if not listing:
        return []

    def judge(listed: Listed, tree: Tree | None) -> Judgement | None:
        if listed.flaw or listed.position is None or not tree:
            return judge_flaw(listed, bool(tree))
        evidence = Evidence(tree._replace(position=listed.position))
        return judge_patch(Analysis(listing.series.read(listed.position), evidence))

    if listing not in _verdicts:
        found = [(listed, judge(listed, tree)) for listed in listing.patches]
        if tree and any(judgement and not listed.flaw for listed, judgement in found):
            sure = tree._replace(guessed=False)
            found = [(listed, judgement or judge(listed, sure)) for listed, judgement in found]
        _verdicts[listing] = found
    return _verdicts[listing]
