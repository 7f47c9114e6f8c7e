"""Installed files against the wheel that they came from, since their RECORD can be edited too."""

from __future__ import annotations

import posixpath

from hunkwise.changes.model import Verdict
from hunkwise.changes.verify import scripts
from hunkwise.changes.verify.file_verdict import FileVerdict, ProblemKind
from hunkwise.lazy import lazy, regex
from hunkwise.sources.environment import Site, paths
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import Archive, SourceError, has_file
from hunkwise.syntax import layout
from hunkwise.text import from_bytes
from hunkwise.wording import clip

_ELSEWHERE = regex(r"[^/]+\.data/(scripts|data|headers)/(.+)")
_BY_PYTHON_VERSION = regex(r"(?:pip|easy_install-)\d[\d.]*")
"""pip writes these for the Python that it runs on, whatever the wheel says."""


class Original:
    def __init__(
        self, wheel: Archive, distribution: Distribution, site: Site, listed: set[str]
    ) -> None:
        self.name = wheel.location.name
        self._wheel = wheel
        self._dist_info = distribution.dist_info
        self._other_origin = distribution.other_origin
        self._site = site
        self._listed = listed

    @lazy
    def paths(self) -> set[str]:
        """Where the wheel's members and its launchers should be."""
        return {*self._members, *self._launchers}

    @lazy
    def _launchers(self) -> set[str]:
        """Where each command is, or else where it is missing."""
        files, usual = self._site.files, self._site.scripts
        launchers = set()
        for name in self._commands:
            places = (folder + name + end for folder in (usual, "bin/") for end in ("", ".exe"))
            found = next((path for path in places if has_file(files, path)), None)
            if found or not _BY_PYTHON_VERSION.fullmatch(name):
                launchers.add(found or usual + name)
        return launchers

    def compare(self, path: str) -> FileVerdict | None:
        """Judge a file by the wheel; None where the wheel has nothing to say of it."""
        try:
            member = self._members.get(path)
            file = self._compare_member(path, member) if member else self._compare_extra(path)
        except SourceError as error:
            return FileVerdict.unchecked(path, str(error))
        if file and file.verdict is Verdict.CONTRADICTED and self._other_origin:
            reason = (
                f"the distribution differs there from the index's {self.name}, but "
                f"{self._other_origin}; name the right wheel's folder with --wheels"
            )
            return FileVerdict.unchecked(path, reason)
        return file

    def _compare_member(self, path: str, member: str) -> FileVerdict:
        files = self._site.files
        if files.size(path) is None:
            if _ELSEWHERE.fullmatch(member) and not self._site.to_prefix:
                return FileVerdict.unchecked(path, "nothing says where it was installed")
            message = f"{path} is in {self.name}, but is gone from here"
            return FileVerdict.contradicted(path, ProblemKind.MISSING, message)
        actual, original = files.hash(path), self._wheel.hash(member)
        if actual == original:
            return FileVerdict(path, Verdict.VERIFIED)
        if self._is_rewritten_script(path, member):
            return _by_interpreter(self._site, path)
        message = f"{path} was changed: it has {actual}, but in {self.name} it has {original}"
        if self._dist_info in self._site.conda.distributions:
            message += "; conda-meta says that conda installed it, and conda has builds of its own"
        return FileVerdict.contradicted(path, ProblemKind.CHANGED, message)

    def _compare_extra(self, path: str) -> FileVerdict | None:
        if paths.is_installer_file(path, self._dist_info):
            return None
        if not path.endswith("/") and self._site.files.size(path) is None:
            if path not in self._launchers:
                return None
            if not self._site.to_prefix:
                return FileVerdict.unchecked(path, "nothing says where it was installed")
            message = f"{path} is a command of {self.name}, but is gone from here"
            return FileVerdict.contradicted(path, ProblemKind.MISSING, message)
        if path.endswith(".pyc") and path[:-1] in self._members:
            return FileVerdict(path, Verdict.UNCHECKED)
        if launcher := check_launcher(self._site, path, self._commands):
            return launcher
        message = f"{path} is listed, but {self.name} has no such file"
        minor = path.startswith(f"{self._dist_info}/") and not paths.is_code(path)
        return FileVerdict.contradicted(path, ProblemKind.UNRECORDED, message, minor=minor)

    def _is_rewritten_script(self, path: str, member: str) -> bool:
        """Whether only a first line of `#!python` differs, which installers replace."""
        if ".data/scripts/" not in member or not self._wheel.head(member).startswith(b"#!python"):
            return False
        body = self._wheel.read(member).partition(b"\n")[2]
        return scripts.after_shebang(self._site.files.read(path)) == body

    @lazy
    def _commands(self) -> dict[str, scripts.EntryPoint]:
        member = self._members.get(f"{self._dist_info}/entry_points.txt")
        try:
            return scripts.commands_in(from_bytes(self._wheel.read(member))) if member else {}
        except SourceError:
            return {}  # Comparing that member reports it.

    @lazy
    def _members(self) -> dict[str, str]:
        """Each member, by where it is installed."""
        members = {}
        for member in self._wheel.paths():
            top, _, rest = member.partition("/")
            if elsewhere := _ELSEWHERE.fullmatch(member):
                path = self._place(elsewhere[1], elsewhere[2])
            elif top.endswith(".dist-info"):
                path = f"{self._dist_info}/{rest}"
            else:
                path = self._site.locate(layout.installed_path(member))
            is_rewritten = layout.is_own_file(path, "RECORD", *layout.SIGNATURES)
            if not (
                is_rewritten
                or paths.is_cache(path)
                or paths.is_installer_file(path, self._dist_info)
            ):
                members[path] = member
        return members

    def _place(self, scheme: str, name: str) -> str:
        """Find a script, header or data file. RECORD is asked only if it is not where usual."""
        site = self._site
        folder = site.scripts if scheme == "scripts" else site.to_prefix or ""
        usual = site.locate(folder + ("include/" if scheme == "headers" else "") + name)
        if scheme != "headers" and has_file(site.files, usual):
            return usual
        in_target = {"scripts": f"bin/{name}", "data": name}.get(scheme)
        rows = (
            path
            for path in self._listed
            if path == in_target
            or (path.endswith(f"/{name}") and (layout.escapes(path) or path.startswith("include/")))
        )
        return min(rows, key=lambda path: (len(path), path), default=usual)


def _by_interpreter(site: Site, path: str) -> FileVerdict:
    """Judge a script that is right below its `#!` line. Moving an environment outdates that."""
    if foreign := scripts.foreign_interpreter(site.files.read(path), site):
        reason = f"its #! line starts {clip(foreign, 200)}, which is not this environment's Python"
        return FileVerdict.unchecked(path, reason)
    return FileVerdict(path, Verdict.VERIFIED)


def check_launcher(
    site: Site, path: str, commands: dict[str, scripts.EntryPoint]
) -> FileVerdict | None:
    """Judge a command that an installer generated; None if the path is not one."""
    folder, name = posixpath.split(path)
    entry = scripts.entry_point_of(name, commands)
    if not entry or f"{folder}/" not in (site.scripts, "bin/"):
        return None
    if name.endswith(".exe") or "-script.py" in name:
        return FileVerdict.unchecked(path, "it is a Windows launcher, which its installer made")
    try:
        if scripts.only_starts(site.files.read(path), entry):
            return _by_interpreter(site, path)
    except SourceError as error:
        return FileVerdict.unchecked(path, str(error))
    message = f"{path} should only start {entry}, but is not a launcher as installers write them"
    return FileVerdict.contradicted(path, ProblemKind.CHANGED, message)
