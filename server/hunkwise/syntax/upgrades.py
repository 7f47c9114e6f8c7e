"""Which two releases each changeset of a diff lies between."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hunkwise.lazy import regex
from hunkwise.syntax import layout
from hunkwise.syntax.model import Changeset, Commit, Dialect, Section, Side, Status, Title
from hunkwise.syntax.sdist_upgrades import unpacked_sdist
from hunkwise.text import Text

_DIST_INFO = regex(r"((?:[^/]*/){0,64}?)([^/]+\.dist-info)/[^/]")


class Form(Enum):
    """What a changeset is a diff of."""

    WHEELS = auto()
    SDISTS = auto()
    UNCLEAR = auto()
    """Wheels, or perhaps an environment or sources. It takes the user to say that it is wheels."""


class Upgrade(NamedTuple):
    project: str
    versions: tuple[str, str]
    """The old one is empty for a release that has nothing before it."""
    form: Form
    tags: tuple[str | None, str | None] = (None, None)
    roots: tuple[str, str] = ("", "")
    """The folders that the wheels were unpacked into, where the diff's paths start with them."""
    suffixes: tuple[str, str] = ("", "")
    """For sdists, the endings of their file names, where those are known."""

    def version(self, side: Side) -> str:
        return self.versions[side is Side.NEW]

    @property
    def is_new(self) -> bool:
        return not self.versions[0]

    @property
    def is_downgrade(self) -> bool:
        return layout.compare_versions(*self.versions) == 1

    def is_of_sdists(self, sections: Iterable[Section]) -> bool:
        """Tell whether it takes sdists. Where the form is unclear, a PKG-INFO section says so."""
        if self.form is not Form.UNCLEAR:
            return self.form is Form.SDISTS
        return any((section.path or "").endswith("PKG-INFO") for section in sections)

    def member(self, path: str | None, side: Side) -> str | None:
        """Turn a path in the diff into a path in the wheel."""
        root = self.roots[side is Side.NEW]
        if not path or not root:
            return path
        # Without prefixes, only the paths of a move keep their `./`.
        return path.removeprefix("./").removeprefix(root.removeprefix("./"))

    def in_wheels(self, section: Section) -> Section:
        """Give a section the paths that the wheels use."""
        if not any(self.roots):
            return section
        old, new = (self.member(section.side_path(side), side) for side in Side)
        status = Status.MODIFIED if old == new else section.status
        return section._replace(old_path=old, new_path=new, status=status)

    def __str__(self) -> str:
        if self.is_new:
            return f"{self.project} {self.versions[1]} (new)"
        name = f"{self.project} {self.versions[0]} → {self.versions[1]}"
        return f"{name} (downgrade)" if self.is_downgrade else name


def split_by_upgrade(text: Text, sections: list[Section]) -> list[list[Section]]:
    """Take joined outputs of `hunkwise diff --style git` apart. Each ends in its `.dist-info`."""
    if ".dist-info/" not in (sections[-1].path or ""):
        return [sections]
    parts: list[list[Section]] = [[]]
    current: layout.NamedRelease | None = None
    """Whose `.dist-info` folder the part has reached."""
    for section in sections:
        path = section.path or ""
        release = layout.release_of(path) if ".d" in path else None
        is_same = release == current or (
            release and current and not section.new_path and release.name == current.name
        )
        if current and not is_same:
            parts.append([])
            current = None
        if section.new_path and path.partition("/")[0].endswith(".dist-info"):
            current = release
        parts[-1].append(section)
    if len(parts) == 1 or any(section.dialect is not Dialect.GIT for section in sections):
        return [sections]
    named = [_by_paths(text, Changeset(None, tuple(part))) for part in parts]
    is_clear = all(upgrade and upgrade.form is Form.WHEELS for upgrade in named)
    return parts if is_clear and len(set(named)) == len(named) else [sections]


def upgrades_in(text: Text, changesets: Sequence[Changeset]) -> list[Upgrade | None]:
    """Name each changeset's upgrade.

    One that names none belongs to the nearest that does, so that a line which only looks like the
    start of a commit cannot take the sections after it out of the check.
    """
    named = [_named_by(text, changeset) for changeset in changesets]
    nearest = next(filter(None, named), None)
    return [nearest := upgrade or nearest for upgrade in named]


def _named_by(text: Text, changeset: Changeset) -> Upgrade | None:
    by_paths = _by_paths(text, changeset)
    if not (title := changeset.title):
        return _outermost(by_paths, _by_pkg_info(text, changeset))
    return Upgrade(
        title.project,
        (title.old.version, title.new.version),
        _form_of(title, by_paths),
        (title.old.tags, title.new.tags),
        suffixes=(_suffix(text, title, Side.OLD), _suffix(text, title, Side.NEW)),
    )


def _suffix(text: Text, title: Title, side: Side) -> str:
    return layout.sdist_suffix(text.content(title.start)[title.release(side).column :].split()[0])


def _outermost(wheels: Upgrade | None, sdists: Upgrade | None) -> Upgrade | None:
    """An sdist's tests may hold a `.dist-info` folder, and a wheel a PKG-INFO."""
    if wheels and sdists:
        return min(wheels, sdists, key=lambda upgrade: upgrade.roots[1].count("/"))
    return wheels or sdists


def _by_pkg_info(text: Text, changeset: Changeset) -> Upgrade | None:
    """Read an upgrade of sdists. Unless their folders say so, it may be of a checkout instead."""
    if isinstance(changeset.heading, Commit):
        return None
    sections = [s for s in changeset.sections if "PKG-INFO" in (s.new_path or s.old_path or "")]
    old, new = (unpacked_sdist(text, sections, side) for side in Side)
    if not old or not new or (old.root and old.root == new.root):
        return None
    (name, before), (project, after) = old.release, new.release
    if before == after or not layout.same_name(name, project):
        return None
    form = Form.SDISTS if old.is_named and new.is_named else Form.UNCLEAR
    return Upgrade(project, (before, after), form, roots=(old.root, new.root))


def _form_of(title: Title, by_paths: Upgrade | None) -> Form:
    if title.old.is_sdist or title.new.is_sdist:
        return Form.SDISTS
    return Form.WHEELS if title.old.tags or title.new.tags or by_paths else Form.UNCLEAR


def _by_paths(text: Text, changeset: Changeset) -> Upgrade | None:
    """Read the upgrade from the `.dist-info` folders at the top, if just one project has any."""
    sections = [s for s in changeset.sections if ".dist-info/" in (s.new_path or s.old_path or "")]
    old, new = (_folders(sections, side) for side in Side)
    projects = [name for name in new if name in old]
    if len(projects) != 1:
        return None
    (old_root, before), (new_root, after) = old[projects[0]], new[projects[0]]
    if old_root and old_root == new_root:
        return None  # A copy inside a larger tree.
    is_clear = (
        len(old | new) == 1
        and not isinstance(changeset.heading, Commit)
        and not any(_shows_installer(text, section) for section in sections)
    )
    form = Form.WHEELS if is_clear else Form.UNCLEAR
    return Upgrade(after.name, (before.version, after.version), form, roots=(old_root, new_root))


def _folders(sections: list[Section], side: Side) -> dict[str, tuple[str, layout.NamedRelease]]:
    """Find the `.dist-info` folders nearest to the top. The first for a project counts."""
    matches = [_DIST_INFO.match(section.side_path(side) or "") for section in sections]
    depth = min((match[1].count("/") for match in matches if match), default=0)
    return {
        layout.normal_name(release.name): (match[1], release)
        for match in reversed(matches)
        if match and match[1].count("/") == depth and (release := layout.release_of(match[2]))
    }


def _shows_installer(text: Text, section: Section) -> bool:
    """Tell an installed distribution from a wheel, by a file that installers add."""
    if section.dialect is Dialect.PACKAGE:
        return False
    if layout.is_dist_info_file(section.path, "RECORD"):
        return ".dist-info/INSTALLER," in "".join(text.lines[section.start : section.end])
    return layout.is_dist_info_file(section.path, "INSTALLER")
