"""Attributes and regular expressions that are computed on first use."""

import re
from collections.abc import Callable
from typing import Any, AnyStr, Generic, TypeVar, cast

T = TypeVar("T")


class lazy(Generic[T]):
    """`functools.cached_property` without its lock.

    Python 3.11 shares that lock between all instances, so a hover would wait for the analysis of
    another document. Two threads may compute a value twice here, which is harmless.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """`re.compile`, put off. Compiling all of ours would be a fifth of a small check's time."""
    return cast(re.Pattern[AnyStr], _Deferred(lambda: re.compile(source, flags)))


class _Deferred:
    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> object:
        value = self.__dict__[name] = getattr(self._make(), name)
        return value
