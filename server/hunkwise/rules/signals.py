"""Signals in the document itself. They state facts, so all are `info`."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.text import Span

_MOST_ON_A_LINE = 8
_COMPARED = "Requirements are compared by meaning, each extra apart, so respelling is no change."


def _signal(kind: Kind, summary: str, explanation: str) -> Rule:
    return Rule(kind.value, Severity.INFO, summary, explanation)


RULES = (
    _signal(
        Kind.DEPENDENCY_ADDED,
        "The release has a new dependency.",
        f"{_COMPARED} One whose marker can hold with no extra counts as unconditional.",
    ),
    _signal(Kind.DEPENDENCY_REMOVED, "The release drops a dependency.", _COMPARED),
    _signal(Kind.DEPENDENCY_CHANGED, "A dependency's versions or conditions change.", _COMPARED),
    _signal(
        Kind.PYTHON_REQUIREMENT_CHANGED,
        "`Requires-Python` changes.",
        "The release may no longer install where the old one did.",
    ),
    _signal(
        Kind.LICENSE_CHANGED,
        "METADATA states another licence.",
        "The licence fields and the licence classifiers are read. Licence files are not. "
        "Another spelling, such as `Apache-2.0` for `Apache Software License`, is no change.",
    ),
    _signal(
        Kind.ENTRY_POINT_CHANGED,
        "An entry point is added, removed or aimed elsewhere.",
        "Entry points become commands, or plugins that other programs load unasked.",
    ),
    _signal(
        Kind.STARTUP_HOOK,
        "A `.pth`, `.start`, `sitecustomize` or `usercustomize` file is added or changed.",
        "Python runs these at every start, whether or not the package is imported.",
    ),
    _signal(
        Kind.NATIVE_CODE,
        "A compiled library or program is added or changed.",
        "No diff can show what it does. It is known by its name or, with the wheels, by its "
        "first bytes.",
    ),
    _signal(
        Kind.TOP_LEVEL_ADDED,
        "The release can be imported under a new name.",
        "A new top-level name can shadow another distribution's module.",
    ),
    _signal(
        Kind.SCRIPT_ADDED,
        "The release installs a new script.",
        "Files under `.data/scripts` and `.data/data/bin` land on the environment's PATH.",
    ),
    _signal(
        Kind.INVISIBLE_CHARACTER,
        "An invisible or bidirectional control character in an added line.",
        "Such characters can make code read differently from how it runs. A byte order mark, and "
        "the joiners and direction marks beside emoji and non-Latin letters, are not reported.",
    ),
    _signal(
        Kind.CAPABILITY_ADDED,
        "New Python code uses the network, starts a process, runs or unpickles code, loads native "
        "code, or reads a key file or the whole environment.",
        "The code is read and never run. A call that only moved is not new; one with a new host or "
        "command, or that now runs on import, is.",
    ),
    _signal(
        Kind.HIDDEN_CODE,
        "New Python code that a reader would not see, or would read as something else.",
        "It follows a long run of whitespace or a lone CR, is in an unusual encoding, has a name "
        "that Python normalises to another, or is a long encoded literal that is decoded.",
    ),
    _signal(
        Kind.BYTE_CODE,
        "The release adds or changes a `.pyc` file.",
        "Python may run it in place of the source beside it, and no diff can show what it does.",
    ),
    _signal(
        Kind.OWNER_CHANGED,
        "The author's or maintainer's address changes, or a project URL leads somewhere new.",
        "A URL counts by its host and first two folders, so another page or version is no change.",
    ),
    _signal(
        Kind.PUBLIC_NAME_REMOVED,
        "The release removes public modules, names or parameters.",
        "It takes both wheels, and is reported once. A name that may still be there, through an "
        "import, a base class, `__getattr__` or `**kwargs`, is not reported.",
    ),
    _signal(
        Kind.BUILD_CHANGED,
        "An sdist's build script, backend or build requirements change.",
        "An installer runs these to build the sdist, before anything is imported.",
    ),
    _signal(
        Kind.SOURCE_CHANGED,
        "A locked package comes from another index, host or repository.",
        "The same name may there be another's code. A new package counts if its source is one "
        "that the lock did not use before.",
    ),
    _signal(
        Kind.ARTIFACT_CHANGED,
        "A locked package's files or hashes change while its version stays.",
        "An index does not replace a file, so a replaced hash stands for other bytes. A wheel "
        "added for another platform is usual, and is told apart.",
    ),
    _signal(
        Kind.YANKED,
        "The index has withdrawn a release that the lock moves to.",
        "Installers still take it when it is pinned. The message gives the publisher's reason.",
    ),
    _signal(
        Kind.PROVENANCE_LOST,
        "The index has attestations for the old release, and none for the new one.",
        "The new one may have been uploaded by hand, or by someone else. Only their presence is "
        "looked at; the attestations are not verified.",
    ),
    _signal(
        Kind.PLATFORM_CODE,
        "Python code or a hook that only some wheels of a release have.",
        "A reader of one wheel never sees it. It is looked for only when all wheels are asked for.",
    ),
)
_BY_KIND = {rule.name: rule for rule in RULES}


def check(analysis: Analysis) -> Iterator[Finding]:
    """Signals that share a line and a kind, as a dependency's extras may, are one finding."""
    groups: dict[tuple[Span, Kind], list[Signal]] = {}
    own = (signal for each in analysis.changesets for signal in analysis.reported_signals(each))
    for signal in (*own, *analysis.package_signals):
        groups.setdefault((signal.span, signal.kind), []).append(signal)
    for (span, kind), group in groups.items():
        texts = [s.message for index, s in enumerate(group) if index < _MOST_ON_A_LINE or s.urls]
        more = f"; and {len(group) - len(texts)} more" if len(group) > len(texts) else ""
        yield _BY_KIND[kind].at(span, "; ".join(texts) + more)
