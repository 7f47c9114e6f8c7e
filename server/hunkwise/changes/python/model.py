"""What is known of one version of a Python file. Lines count from 1, and end at LF."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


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


class Module(NamedTuple):
    uses: tuple[Use, ...] = ()
    hidings: tuple[Hiding, ...] = ()
    unparsed: str = ""
    """Why it was only scanned by tokens, or not at all."""


class Piece(NamedTuple):
    """Some consecutive lines of a file."""

    line: int
    text: str
    function: str = ""
    """The definition that a hunk's heading puts it in."""
