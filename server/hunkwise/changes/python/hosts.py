"""The hosts that a call is given."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from hunkwise.changes.python.names import Names
from hunkwise.changes.python.statements import Scope
from hunkwise.lazy import regex

_NAME = r"[\w-]+(?:\.[\w-]+)+"
_IN_URL = regex(rf"(?i:\b(?:https?|ftps?|wss?))://(?:[^/@\s?#]{{0,200}}@)?({_NAME}|\[[\w:]+\])")
_BARE = regex(rf"({_NAME})(?::\d+)?")
_TAKES_HOST = regex(
    r"(?:_?socket|ftplib|smtplib|telnetlib|poplib|imaplib|grpc)\..*"
    r"|.*(?:Connection(?:Pool)?|open_connection)"
)


def hosts_of(
    call: str, given: list[ast.AST], strings: list[str], names: Names, scope: Scope
) -> Iterator[str]:
    """Find them in the URLs among `strings`, and in the address of a call that takes no URL."""
    for text in strings:
        yield from (host.lower() for host in _IN_URL.findall(text[:10_000]))
    if given and _TAKES_HOST.fullmatch(call):
        first = given[0]
        if isinstance(first, ast.keyword) and first.arg in ("host", "address"):
            first = first.value
        if isinstance(first, ast.Tuple) and first.elts:
            first = first.elts[0]
        if found := _BARE.fullmatch((names.text(first, scope) or "")[:300]):
            yield found[1].lower()
