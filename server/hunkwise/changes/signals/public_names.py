"""The one signal for all the public modules, names and parameters that a release removes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from hunkwise.changes.changeset import Changes
from hunkwise.changes.python.removals import Removal, removals
from hunkwise.changes.signals.model import Kind, Signal
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import SourceError
from hunkwise.text import Span
from hunkwise.wording import clip, count, escape_unprintable

_MOST_NAMED = 12
_MOST_KEPT = 200
_KNOWN: dict[tuple[str, str], list[Removal]] = {}


def signals(changes: Changes) -> list[Signal]:
    """Needs both wheels, since a name can move to any file. Raises `StillReading`."""
    if not changes.wheels or not changes.leads:
        return []
    paths = (change.old_path for change in changes.real_changes or () if not change.same_bytes)
    try:
        found = _removals(changes.wheels, filter(None, paths))
    except SourceError:
        return []  # The file that could not be read may have any of the names.
    if not found:
        return []
    files = {change.old_path: change for change in changes.files}
    file = next((files[path] for each in found for path in each.paths if path in files), None)
    # A module that only moved is gone from its old path, and has nothing to read at its new one.
    path = file and (file.old_path if file.same_content else file.path)
    return [
        Signal(
            Kind.PUBLIC_NAME_REMOVED,
            found[0].name,
            path or found[0].paths[0],
            escape_unprintable(_describe(found)),
            changes.span_of(file) if file else Span.at(changes.changeset.start),
            names=tuple(each.name for each in found),
        )
    ]


def _removals(wheels: FilePair, paths: Iterable[str]) -> list[Removal]:
    """Keep the answer, since each edit of the diff asks again."""
    key = (wheels.old.sha256, wheels.new.sha256)
    if (found := _KNOWN.get(key)) is None:
        if len(_KNOWN) >= _MOST_KEPT:
            _KNOWN.clear()
        found = _KNOWN[key] = removals(wheels, paths)
    return found


def _describe(found: list[Removal]) -> str:
    numbers = [count(n, f"public {what}") for what, n in Counter(r.what for r in found).items()]
    total = " and ".join(filter(None, [", ".join(numbers[:-1]), numbers[-1]]))
    names = ", ".join(clip(each.name, 120) for each in found[:_MOST_NAMED])
    more = f" and {len(found) - _MOST_NAMED:,} more" * (len(found) > _MOST_NAMED)
    return f"Removes {total}: {names}{more}"
