"""What a document can be checked against. Whatever is None is unavailable."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from hunkwise.sources.files import Files
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Side


class Tree(NamedTuple):
    """The files that a patch is meant for."""

    files: Files
    guessed: bool = False
    earlier: tuple[Document, ...] = ()
    later: tuple[Document, ...] = ()
    """The patches around this one in its series."""
    named_before: tuple[Document, ...] = ()
    """Patches that come first on the command line. They may be a series, or alternatives."""


class FilePair(NamedTuple):
    old: Files
    new: Files

    def side(self, side: Side) -> Files:
        return self.old if side is Side.OLD else self.new


class Distribution(NamedTuple):
    """The files that a RECORD describes."""

    files: Files
    dist_info: str
    in_wheel: bool
    owned_by_others: Callable[[], Collection[str]] = frozenset
    """Paths that other distributions in the same folder list."""
    original: Files | None = None
    """The wheel that an installed distribution came from."""
    repeated: Collection[str] = ()
    unsafe: Collection[str] = ()
    """Names in a wheel's archive that occur twice, and that lead out of it."""


class Evidence(NamedTuple):
    tree: Tree | None = None
    wheels: FilePair | None = None
    distribution: Distribution | None = None
    problem: str | None = None
    """Why evidence that was found or asked for cannot be used."""
    failed: bool = False
    """Whether the problem is more than the evidence being absent."""
