"""Signals in the document itself. They state facts, so all are `info`."""

from __future__ import annotations

from collections.abc import Iterator

from hunkwise.changes.analysis import Analysis
from hunkwise.rules.model import Finding, Rule, Severity
from hunkwise.text import Span

_COMPARED = "Requirements are compared by meaning, each extra apart, so respelling is no change."


def _signal(name: str, summary: str, explanation: str) -> Rule:
    return Rule(name, Severity.INFO, summary, explanation)


RULES = (
    _signal("dependency-added", "The release has a new dependency.", _COMPARED),
    _signal("dependency-removed", "The release drops a dependency.", _COMPARED),
    _signal("dependency-changed", "A dependency's versions or conditions change.", _COMPARED),
    _signal(
        "python-requirement-changed",
        "`Requires-Python` changes.",
        "The release may no longer install where the old one did.",
    ),
    _signal(
        "license-changed",
        "METADATA states another licence.",
        "The licence fields and the licence classifiers are read. Licence files are not.",
    ),
    _signal(
        "entry-point-changed",
        "An entry point is added, removed or aimed elsewhere.",
        "Entry points become commands, or plugins that other programs load unasked.",
    ),
    _signal(
        "startup-hook",
        "A `.pth`, `sitecustomize` or `usercustomize` file is added or changed.",
        "Python runs these at every start, whether or not the package is imported.",
    ),
    _signal(
        "native-code",
        "A compiled library or program is added or changed.",
        "No diff can show what it does. It is known by its name or, with the wheels, by its "
        "first bytes.",
    ),
    _signal(
        "top-level-added",
        "The release can be imported under a new name.",
        "A new top-level name can shadow another distribution's module.",
    ),
    _signal(
        "script-added",
        "The release installs a new script.",
        "Files under `.data/scripts` land on the environment's PATH.",
    ),
    _signal(
        "invisible-character",
        "An invisible or bidirectional control character in an added line.",
        "Such characters can make code read differently from how it runs. A byte order mark, and "
        "the joiners and direction marks beside emoji and non-Latin letters, are not reported.",
    ),
)
_BY_KIND = {rule.name: rule for rule in RULES}


def check(analysis: Analysis) -> Iterator[Finding]:
    """Signals that share a line and a kind, as a dependency's extras may, are one finding."""
    messages: dict[tuple[Span, str], list[str]] = {}
    for signal in analysis.signals:
        messages.setdefault((signal.span, signal.kind), []).append(signal.message)
    for (span, kind), texts in messages.items():
        more = f"; and {len(texts) - 8} more" if len(texts) > 8 else ""
        yield _BY_KIND[kind].at(span, "; ".join(texts[:8]) + more)
