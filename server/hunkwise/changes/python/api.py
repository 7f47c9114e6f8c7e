"""What one module offers to those who import it."""

from __future__ import annotations

from typing import NamedTuple

CALLED = ("__init__", "__new__", "__call__")
"""The special methods whose parameters users spell out."""


class Value(NamedTuple):
    """A name of which nothing more is known."""

    is_offered: bool = True
    """False for what is there by the way, such as a loop's variable, a logger or a `TypeVar`."""


class Alias(NamedTuple):
    module: str
    """As the import spells it, with any leading dots."""
    name: str
    """Empty where the module itself is imported."""
    is_offered: bool = False
    """Whether it says `import name as name`."""


class Function(NamedTuple):
    """Its parameters, without a method's first."""

    by_position: tuple[str, ...]
    by_name: tuple[str, ...]
    star: str
    double_star: str
    is_wrapped: bool
    """Whether a decorator may take other parameters than these."""
    is_offered: bool = True

    def joined(self, other: Function) -> Function:
        """Take what either takes, as overloads and conditional definitions do."""
        return Function(
            max(self.by_position, other.by_position, key=len),
            tuple(dict.fromkeys(self.by_name + other.by_name)),
            self.star or other.star,
            self.double_star or other.double_star,
            self.is_wrapped or other.is_wrapped,
        )


class Class(NamedTuple):
    names: dict[str, Binding]
    bases: tuple[str, ...]
    """Dotted names. One that is computed is empty."""
    makers: frozenset[str]
    """Its decorators and its metaclass, which may add members."""
    lines: tuple[int, int]
    """As a slice of the file's lines."""
    is_offered: bool = True


Binding = Value | Alias | Function | Class


class Interface(NamedTuple):
    names: dict[str, Binding]
    listed: frozenset[str] | None
    """The strings in `__all__`, if there is one."""
    is_all_listed: bool
    """False where some of `__all__` is computed."""
    stars: tuple[str, ...]
    """The modules of its star imports."""
