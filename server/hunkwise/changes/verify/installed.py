"""Judges the files of an installed distribution, by RECORD, conda's records and its wheel."""

from __future__ import annotations

from hunkwise.changes.model import FieldCheck, Verdict
from hunkwise.changes.record.against_files import check_against_file
from hunkwise.changes.verify import scripts
from hunkwise.changes.verify.file_verdict import FileVerdict, Problem, ProblemKind
from hunkwise.changes.verify.original import Original, check_launcher
from hunkwise.changes.verify.strays import check_against_conda, check_unentered
from hunkwise.lazy import lazy
from hunkwise.sources.environment import Site, paths
from hunkwise.sources.evidence import Distribution
from hunkwise.sources.files import SourceError, has_file
from hunkwise.syntax import layout
from hunkwise.syntax.hashes import hash_of
from hunkwise.syntax.record import Field, Row
from hunkwise.wording import escape_unprintable

_PLACEHOLDERS = (b"#!python\n", b"#!pythonw\n", b"#!python\r\n", b"#!pythonw\r\n")


class InstalledFiles:
    def __init__(self, rows: list[Row], distribution: Distribution, site: Site) -> None:
        self._rows = rows
        self._distribution = distribution
        self._site = site
        self._name = distribution.dist_info
        self._uncounted = {f"{self._name}/{name}" for name in ("RECORD", *layout.SIGNATURES)}

    def listed(self, row: Row) -> FileVerdict:
        path = self._site.locate(row.path)
        row = row if path == row.path else row._replace(path=path)
        if path == f"{self._name}/RECORD":
            file = FileVerdict.passed_over(row, None, "RECORD cannot hold its own hash")
            by_conda = check_against_conda(self._site, path) if self._is_condas else None
            is_edited = by_conda and by_conda.verdict is Verdict.CONTRADICTED
            return file._replace(problem=by_conda.problem) if by_conda and is_edited else file
        # virtualenv has listed byte code beside its source, where Python never writes any.
        if paths.is_cache(path) or (
            path.endswith(".pyc") and not row.hash_text and not self._site.files.may_have(path)
        ):
            reason = "Python deletes and rewrites its byte code at will"
            return FileVerdict.passed_over(row, self._of_cache(path), reason)
        file = (self._is_condas and self._by_conda(row)) or self._by_row(row)
        if path in self._uncounted:
            return file._replace(verdict=None, problem=None)
        return self._by_wheel(file)

    def unlisted_paths(self) -> list[str]:
        """List the files without a row: those of the wheel, and those in the folders it owns."""
        expected = self._original.paths if self._original else set()
        known = self._listed | self._uncounted | expected
        own = set(filter(None, map(paths.package_folder, self._listed | expected)))
        if self._listed:
            own.add(self._name)
        beside = [
            path
            for top in sorted(own)
            if own.isdisjoint(paths.folders_of(top))
            for path in self._site.files.walk(top)
            if path not in known and not paths.is_installer_file(path, self._name)
        ]
        missed = sorted(expected - self._listed)
        return [*missed, *(path for path in beside if self._answers_for(path, own))]

    def unlisted(self, path: str) -> FileVerdict:
        if self._original and path in self._original.paths:
            file = self._by_wheel(FileVerdict(path, None))
            needs_row = self._listed and not self._is_condas
            if file.verdict is Verdict.VERIFIED and needs_row and not layout.escapes(path):
                return self._unrecorded(path)
            return file
        if paths.is_cache(path) or (path.endswith(".pyc") and path[:-1] in self._listed):
            return FileVerdict(path, self._of_cache(path))
        if by_conda := check_against_conda(self._site, path):
            return self._by_wheel(by_conda)
        return check_unentered(self._site, path) or self._unrecorded(path)

    @lazy
    def _listed(self) -> set[str]:
        return {self._site.locate(row.path) for row in self._rows if row.path}

    @lazy
    def _is_condas(self) -> bool:
        return self._name in self._site.conda.distributions

    @lazy
    def _original(self) -> Original | None:
        wheel = self._distribution.original
        return Original(wheel, self._distribution, self._site, self._listed) if wheel else None

    def _answers_for(self, path: str, own: set[str]) -> bool:
        """Lay a file at the door of whichever RECORD lists it, or files nearest above it."""
        site = self._site
        if any(path in record for name, record in site.records.items() if name != self._name):
            return False
        if any(path in listed for listed in site.egg_infos.values()) and not self._original:
            return False
        for folder in paths.folders_of(path):
            if folder in own or site.folder_owners.get(folder, set()) - {self._name}:
                return folder in own
        return True

    def _unrecorded(self, path: str) -> FileVerdict:
        what = "a link to a folder " if path.endswith("/") else ""
        message = f"{path} is {what}among this distribution's files, but no RECORD lists it"
        minor = not paths.is_code(path)
        return FileVerdict.contradicted(path, ProblemKind.UNRECORDED, message, minor=minor)

    def _of_cache(self, path: str) -> Verdict | None:
        exists = path.endswith("/") or self._site.files.may_have(path)
        return Verdict.UNCHECKED if exists and not path.endswith(".DS_Store") else None

    def _by_row(self, row: Row) -> FileVerdict:
        checks = check_against_file(
            row, self._site.files, "the file on disk", on_disk=True, own=True
        )
        file = FileVerdict.from_checks(row, checks)
        if file.verdict is Verdict.CONTRADICTED:
            return self._rewritten_script(row) or self._with_other_owner(file)
        reason = file.read_error or (None if row.hash_text else "its row has no hash")
        return file._replace(problem=FileVerdict.unchecked("", reason).problem) if reason else file

    def _by_conda(self, row: Row) -> FileVerdict | None:
        """Judge a row of a package that conda built, whose RECORD is older than its files."""
        site, path = self._site, row.path
        if path not in site.conda.files:
            is_left_out = not site.files.may_have(path)
            reason = "conda left it out of its package"
            return FileVerdict.passed_over(row, None, reason) if is_left_out else None
        file = check_against_conda(site, path)
        assert file
        if file.verdict is Verdict.UNCHECKED and has_file(site.files, path):
            if (by_row := self._by_row(row)).verdict is Verdict.VERIFIED:
                return by_row
            commands = scripts.commands_in(site.text(f"{self._name}/entry_points.txt"))
            file = check_launcher(site, path, commands) or file
        return _with_row(file, row, "conda-meta")

    def _by_wheel(self, file: FileVerdict) -> FileVerdict:
        """Let the wheel outrank all that the environment says, except a contradiction."""
        if not self._original or file.verdict is Verdict.CONTRADICTED:
            return file
        compared = self._original.compare(file.path)
        if not compared:
            return file
        if compared.verdict is Verdict.VERIFIED and file.verdict is Verdict.VERIFIED:
            return file
        return _with_row(compared, file.row, self._original.name)

    def _rewritten_script(self, row: Row) -> FileVerdict | None:
        """Recognise a script whose row was not updated along with its first line."""
        if not row.hash or not row.path.startswith((self._site.scripts, "bin/")):
            return None
        try:
            body = scripts.after_shebang(self._site.files.read(row.path))
        except SourceError:
            return None
        if body is None or all(
            hash_of(line + body, row.hash) != row.hash for line in _PLACEHOLDERS
        ):
            return None
        message = (
            f"{escape_unprintable(row.path)} differs from its row only in its #!python line, which "
            "old versions of pip rewrite without updating RECORD; reinstall it with a newer pip"
        )
        problem = Problem(ProblemKind.CHANGED, message, minor=True)
        check = FieldCheck(row, Field.HASH, Verdict.VERIFIED, "the file after its first line")
        return FileVerdict(row.path, Verdict.VERIFIED, problem, row, [check])

    def _with_other_owner(self, file: FileVerdict) -> FileVerdict:
        """Name the distribution that wrote over a file, if its row has the present hash."""
        hashes = {check.actual for check in file.checks if check.field is Field.HASH}
        for name, record in self._site.records.items():
            if name != self._name and record.get(file.path, "") in hashes:
                cause = (
                    f"; {escape_unprintable(name)} also lists this file, as it is now, so two "
                    "distributions own it and one was installed over the other"
                )
                checks = [check._replace(message=check.message + cause) for check in file.checks]
                return file._replace(checks=checks)
        return file


def _with_row(file: FileVerdict, row: Row | None, against: str) -> FileVerdict:
    """Tie a verdict from other evidence to its row, with a check for the row's hover."""
    if not row or not file.verdict:
        return file._replace(row=row)
    message = file.problem.message if file.problem else ""
    against = message if file.verdict is Verdict.UNCHECKED else against
    return file._replace(
        row=row, checks=[FieldCheck(row, Field.HASH, file.verdict, against, message)]
    )
