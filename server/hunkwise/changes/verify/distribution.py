"""The account of a wheel or an installed distribution: a verdict for each of its files."""

from __future__ import annotations

from hunkwise.changes.model import Verdict
from hunkwise.changes.record.against_files import check_against_file, file_of
from hunkwise.changes.verify.file_verdict import FileVerdict, Problem, ProblemKind, tally_of
from hunkwise.changes.verify.installed import InstalledFiles
from hunkwise.changes.verify.model import Tally
from hunkwise.sources.evidence import Distribution, Unavailable
from hunkwise.sources.files import Progress, no_progress
from hunkwise.syntax import layout
from hunkwise.syntax.record import Row


class DistributionAccount:
    """Each verdict is worked out once, and a row's can be asked for without waiting for others."""

    def __init__(
        self, rows: list[Row], distribution: Distribution, no_original: Unavailable | None = None
    ) -> None:
        self._rows = rows
        self._distribution = distribution
        self._no_original = no_original
        self._judge = (
            InstalledFiles(rows, distribution, distribution.site)
            if distribution.site
            else _WheelMembers(rows, distribution)
        )
        self._by_line: dict[int, FileVerdict] = {}
        self._files: list[FileVerdict] | None = None

    def of_row(self, row: Row) -> FileVerdict:
        if row.line not in self._by_line:
            unread = FileVerdict(row.path, Verdict.UNCHECKED if row.path else None, row=row)
            self._by_line[row.line] = self._judge.listed(row) if row.readable else unread
        return self._by_line[row.line]

    def files(self, progress: Progress = no_progress) -> list[FileVerdict]:
        """Judge every row, then every file without one. `progress` may raise to abandon this."""
        if self._files is None:
            task, files = f"Hashing the files of {self._distribution.dist_info}", []
            for done, row in enumerate(self._rows):
                progress(task, done, len(self._rows))
                files.append(self.of_row(row))
            paths = self._judge.unlisted_paths()
            for done, path in enumerate(paths):
                progress(task, done, len(paths))
                files.append(self._judge.unlisted(path))
            self._files = files
        return self._files

    @property
    def tally(self) -> Tally:
        """Count the files that are verified, contradicted and not checked."""
        tally, archive = tally_of(self.files()), self._distribution.archive
        if self._no_original or (archive and any(fault.ambiguous for fault in archive.faults)):
            tally = tally._replace(verified=0, unchecked=tally.unchecked + tally.verified)
        # With no rows, nothing says how many files there should be.
        return tally if any(row.path for row in self._rows) else tally.plus(Tally(unchecked=1))


class _WheelMembers:
    """Judges a wheel by its own RECORD."""

    def __init__(self, rows: list[Row], distribution: Distribution) -> None:
        self._rows = rows
        self._files = distribution.files
        self._uncounted = {
            f"{distribution.dist_info}/{name}" for name in ("RECORD", *layout.SIGNATURES)
        }

    def listed(self, row: Row) -> FileVerdict:
        path = file_of(row, self._files)
        if path in self._uncounted and layout.is_own_file(path, "RECORD"):
            return FileVerdict.passed_over(row, None, "RECORD cannot hold its own hash")
        if layout.escapes(path):
            return FileVerdict.passed_over(row, Verdict.UNCHECKED, "the path leaves the wheel")
        checks = check_against_file(row, self._files, "the wheel", own=True)
        file = FileVerdict.from_checks(row, checks)
        if error := file.read_error:
            problem = Problem(ProblemKind.DAMAGED, f"The wheel's {error}")
            return file._replace(verdict=Verdict.CONTRADICTED, problem=problem)
        return file._replace(verdict=None) if path in self._uncounted else file

    def unlisted_paths(self) -> list[str]:
        known = self._uncounted | {file_of(row, self._files) for row in self._rows}
        return [path for path in self._files.paths() if path not in known]

    def unlisted(self, path: str) -> FileVerdict:
        """Count a member with no row. The rules about a wheel's form report it."""
        return FileVerdict(path, Verdict.CONTRADICTED if self._rows else Verdict.UNCHECKED)
