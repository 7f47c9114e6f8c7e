"""Applies a patch after those that come before it, from wherever the tree stands in its series."""

from __future__ import annotations

import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary, proxy

from hunkwise.changes.apply.application import Application, outcomes_of
from hunkwise.changes.apply.applier import Applier
from hunkwise.changes.apply.overlay import History, Overlay
from hunkwise.changes.apply.placement import Outcome
from hunkwise.changes.apply.targets import has_lone_name
from hunkwise.changes.apply.tool import tool_for
from hunkwise.sources.evidence import Tree
from hunkwise.sources.series import Order, Series, is_compressed
from hunkwise.syntax.detect import Disguise
from hunkwise.syntax.document import Document
from hunkwise.syntax.model import Side

_Results = dict[int, Application]

_lock = threading.Lock()
_replays: WeakKeyDictionary[Series, _Replay] = WeakKeyDictionary()


def apply_document(document: Document, tree: Tree) -> _Results:
    """Give each section's result, by its first line."""
    series = tree.series
    if not series or series.order is Order.POSSIBLE:
        alone = _run(document, tree, Overlay(tree.files))
        alone = _or_applied(
            alone, document, lambda: _run(document, tree, Overlay(tree.files), True)
        )
        if not series or not _unsettled(alone, document):
            return alone
    with _lock:
        replay = _replays.setdefault(series, _Replay(proxy(series)))
    with replay.lock:
        chained = replay.judge(document, tree.position)[0]
    if series.order is not Order.POSSIBLE:
        return chained
    return min(alone, chained, key=lambda results: len(_unsettled(results, document)))


class _Replay:
    """Each patch of a series is applied once, and undone at most once, for all that ask."""

    def __init__(self, series: Series) -> None:
        self.lock = threading.RLock()
        self._series = series
        self._forwards, self._backwards = History(), History()
        self._first_applies = False
        self._unread: list[int] = []
        """The patches of which some part is missing from `_forwards`, since it was not read."""

    def judge(self, document: Document, index: int) -> tuple[_Results, Overlay]:
        """Apply a document in the place of one patch."""
        pushed, tree = self._series.pushed, self._tree(index)
        overlay = self._before(index)

        def undo() -> _Results:
            return _run(document, tree, self._after(index), undo=True)

        if index < (pushed or 0) and outcomes_of((undone := undo()).values()) <= {Outcome.APPLIES}:
            return {start: found.as_applied() for start, found in undone.items()}, overlay
        tried = _run(document, tree, overlay)
        results = _or_applied(tried, document, undo)
        for start, found in results.items():
            if found is not tried[start]:  # It is in already, so none of it goes in again.
                overlay.changes.pop(tried[start].path, None)
        if self._is_due(index):
            results = {start: found._replace(is_due=True) for start, found in results.items()}
        return {start: self._in_doubt(found, index) for start, found in results.items()}, overlay

    def _in_doubt(self, found: Application, index: int) -> Application:
        """Withdraw a failure in a file that an unread part of an earlier patch may change."""
        if Outcome.FAILS not in found.outcomes or found.has_markers:
            return found
        name = found.path.rpartition("/")[2]
        for step in (step for step in self._unread if step < index):
            earlier = self._series.members[step].path
            if is_compressed(earlier) or name in str(self._series.read_or_empty(step).text):
                why = f"{earlier.name} may change it first, and was not read in full"
                return Application(found.path, {}, unchecked=why)
        return found

    def _is_partly_unread(self, step: int, results: _Results) -> bool:
        """Tell whether patch may change a file in a way that these results do not have."""
        document = self._series.read_or_empty(step)
        return (
            is_compressed(self._series.members[step].path)
            or bool(document.unread and document.unread.disguise is Disguise.INDENTATION)
            or any(has_lone_name(document.text, section) for section in document.sections)
            or any(r.is_untried and not (r.file or r.blocked) for r in results.values())
        )

    def _is_due(self, index: int) -> bool:
        """With no record of quilt's, only a first patch that applies shows that none is pushed."""
        if (pushed := self._series.pushed) is not None:
            return index >= pushed
        return self._series.order is Order.LISTED and index > 0 and self._first_applies

    def _before(self, index: int) -> Overlay:
        """Give the tree with the earlier patches applied."""
        while (step := self._forwards.steps) < index:
            if step < (self._series.pushed or 0):
                self._forwards.add_step({})
                continue
            results, after = self.judge(self._series.read_or_empty(step), step)
            if self._series.order is Order.LISTED and self._is_partly_unread(step, results):
                self._unread.append(step)
            if not step:
                places = (at for found in results.values() for at in found.placements.values())
                applies = outcomes_of(results.values()) == {Outcome.APPLIES}
                self._first_applies = applies and not any(at.repeats for at in places)
            self._forwards.add_step(after.changes)
        overlay = Overlay(self._series.files, self._forwards, index)
        overlay.patch = self._series.members[index].path.name
        return overlay

    def _after(self, index: int) -> Overlay:
        """Give the tree with the later patches undone, as far as they are in it."""
        pushed, files = self._series.pushed, self._series.files
        last = (len(self._series.members) if pushed is None else pushed) - 1
        while (step := self._backwards.steps) < last - index:
            overlay = Overlay(files, self._backwards, step)
            _run(
                self._series.read_or_empty(last - step), self._tree(last - step), overlay, undo=True
            )
            self._backwards.add_step(overlay.changes)
        return Overlay(files, self._backwards, max(0, last - index))

    def _tree(self, index: int) -> Tree:
        return Tree(self._series.files, series=self._series, position=index)


def _run(document: Document, tree: Tree, overlay: Overlay, undo: bool = False) -> _Results:
    member = tree.series.members[tree.position] if tree.series else None
    source = Side.NEW if undo != bool(member and member.reverse) else Side.OLD
    strip = member.strip if member else None
    return Applier(document, overlay, tool_for(document, tree), source, strip).run()


def _or_applied(results: _Results, document: Document, undo: Callable[[], _Results]) -> _Results:
    """Take what does not apply as a whole for applied, if it can be undone."""
    unsettled = _unsettled(results, document)
    undone = undo() if unsettled else {}
    return results | {
        start: undone[start].as_applied()
        for start in unsettled & undone.keys()
        if undone[start].outcomes == {Outcome.APPLIES} and not undone[start].unchecked
    }


def _unsettled(results: _Results, document: Document) -> set[int]:
    """Find the sections of each commit that neither applies nor is applied as a whole."""
    unsettled: set[int] = set()
    for changeset in document.changesets:
        own = {s.start: results[s.start] for s in changeset.sections if s.start in results}
        is_mixed = {Outcome.APPLIED, Outcome.APPLIES} <= outcomes_of(own.values())
        unsettled.update(
            start
            for start, found in own.items()
            if is_mixed or found.blocked or Outcome.FAILS in found.outcomes
        )
    return unsettled
