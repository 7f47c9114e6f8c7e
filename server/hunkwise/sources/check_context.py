"""What a check has to go on, apart from the document."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from hunkwise.settings import Settings
from hunkwise.sources.files import Progress
from hunkwise.sources.finder import Finder
from hunkwise.sources.watch import Shared, W, Watch
from hunkwise.syntax.upgrades import Upgrade

if TYPE_CHECKING:
    from hunkwise.sources.index.answers import Answers
    from hunkwise.sources.locked import LockedFiles


class CheckContext(NamedTuple):
    settings: Settings
    watch: Watch
    workspace: Path | None = None
    guess_tree: bool = False
    """An editor guesses the tree that a patch is for. The command line must be told."""
    fetch: Progress | None = None
    """Given only when the user has asked for downloads."""
    wheels_option: Path | None = None
    """The folder after `--wheels`. Unlike the setting, no checkout can supply this."""
    fetched: Mapping[Upgrade, tuple[Path, Path]] = MappingProxyType({})
    """The wheels that an editor's user has had downloaded. No others outrank them."""
    named: Mapping[Path, bool] = MappingProxyType({})
    """The files that one command checks, in order, and whether it named their folder."""
    shared: Shared | None = None
    repo_option: Path | None = None
    approvals_option: Path | None = None
    packages_option: tuple[str, ...] = ()
    all_wheels: bool = False
    """Whether to read every wheel of a locked release, and not only one."""
    answers: Answers | None = None
    """What the indexes said of locked releases. A check with `fetch` adds to it."""

    @property
    def asks_for_wheels(self) -> bool:
        """Whether an option asked for wheels, so that going on without them is a failure."""
        return bool(self.wheels_option or self.fetch)

    @property
    def offers_wheels(self) -> bool:
        return self.asks_for_wheels or bool(self.settings.wheels)

    def share(self, key: object, make: Callable[[], W]) -> W:
        """Get a source that outlasts this check, and watch what it reads."""
        source = (self.shared or Shared()).get((key, self.settings.limits), make)
        self.watch.include(source.watch)
        return source

    def finder(self, *nearby: Path | None) -> Finder:
        """Build a finder. A checkout may fill `nearby` folders, so any option shuts them out."""
        folders = [self.wheels_option] if self.asks_for_wheels else [self.settings.wheels, *nearby]
        return Finder(
            tuple(filter(None, folders)),
            self.settings.limits,
            self.watch,
            self.fetch,
            use_cache=not self.asks_for_wheels,
        )

    def locked_files(self, *nearby: Path | None) -> LockedFiles:
        """Give the files of a lock's releases, from the places that `finder` looks in."""
        from hunkwise.sources.locked import LockedFiles

        answers = {} if self.answers is None else self.answers
        return LockedFiles(self.finder(*nearby), answers, self.all_wheels)
