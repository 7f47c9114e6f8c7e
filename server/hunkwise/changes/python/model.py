"""What is known of one version of a Python file. Lines count from 1, and end at LF."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from hunkwise.changes.python.api import Interface
from hunkwise.syntax.model import Status

MOST_USES = 2000
"""A file is read no further once it has so many."""


class Capability(StrEnum):
    NETWORK = "network"
    PROCESS = "process"
    DYNAMIC_CODE = "dynamic-code"
    NATIVE_CALL = "native-call"
    CREDENTIALS = "credentials"


class Disguise(StrEnum):
    WHITESPACE = "whitespace"
    LONE_CR = "lone-cr"
    ENCODING = "encoding"
    IDENTIFIER = "identifier"
    ENCODED_LITERAL = "encoded-literal"


class Use(NamedTuple):
    """One call that has a capability."""

    capability: Capability
    name: str
    """With aliases followed, such as `subprocess.run`."""
    function: str
    """The dotted name of what it is in; empty at the top of the file."""
    line: int
    on_import: bool
    text: str
    """Stands for the call and its arguments, however they are laid out."""
    target: str
    """The first string that it is given: the program, address, code or file."""
    hosts: frozenset[str]


class Hiding(NamedTuple):
    disguise: Disguise
    line: int
    text: str
    """What is hidden, by which it is known again in another version."""
    detail: str


class Definition(NamedTuple):
    """A function or a class."""

    name: str
    is_class: bool
    digest: bytes
    lines: list[range]
    """Its own, from 0. Those of a class's methods are not the class's."""


class SymbolChange(NamedTuple):
    name: str
    status: Status
    is_class: bool
    old_lines: list[range]
    new_lines: list[range]
    """Lines of its own, from 0, among which are those that change."""


class Module(NamedTuple):
    uses: tuple[Use, ...] = ()
    hidings: tuple[Hiding, ...] = ()
    unparsed: str = ""
    """Why it was only scanned by tokens, or not at all."""
    definitions: tuple[Definition, ...] = ()
    interface: Interface | None = None
    """None unless the whole file was parsed."""


class Piece(NamedTuple):
    """Some consecutive lines of a file."""

    line: int
    text: str
    function: str = ""
    """The definition that a hunk's heading puts it in."""
