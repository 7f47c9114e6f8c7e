"""Carries real changes to other versions of their files, with `git merge-file` as the judge.

Run alone, it prints every count: `python -m bench.refreshing [tuning]`, from `scripts/`.
"""

import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import compress, count, pairwise
from pathlib import Path
from typing import NamedTuple

from bench import inputs
from hunkwise.changes.analysis import Analysis
from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.rules.fixing import fix_all
from hunkwise.settings import Settings
from hunkwise.sources.check_context import CheckContext
from hunkwise.sources.resolve import resolve_evidence
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import USUAL_CONTEXT
from hunkwise.text import decode

# A project, the releases between which its changes are taken, and those that they are carried to.
TUNING = (
    ("django", "4.2 4.2.3 4.2.8 4.2.16", "3.2 4.1 5.1"),
    ("sqlalchemy", "2.0.20 2.0.21 2.0.22 2.0.23", "2.0.0 2.0.36"),
)
HELD_OUT = (
    ("cython", "3.0.8 3.0.9 3.0.10 3.0.11", "0.29.37 3.0.0 3.1.0"),
    ("pytest", "8.3.1 8.3.3 8.3.5", "7.0.0 7.4.4 8.0.0"),
    ("werkzeug", "2.3.0 2.3.4 2.3.7", "2.1.2 2.2.3 3.1.3"),
)
_COMMITS = 40


class Case(NamedTuple):
    name: str
    old: bytes
    new: bytes
    other: bytes


class Result(StrEnum):
    RIGHT = "right"
    DECLINED = "declined"
    MISPLACED = "misplaced"
    CONFLICT_DECLINED = "declined a conflict"
    CONFLICT_APPLIED = "applied a conflict"


def releases(projects: tuple[tuple[str, str, str], ...]) -> Iterator[Case]:
    """Each file's change from one release to a later one of the same line."""
    for project, steps, targets in projects:
        others = {version: _sources(project, version) for version in targets.split()}
        for old, new in pairwise(_sources(project, version) for version in steps.split()):
            for version, other in others.items():
                for path in sorted(old.keys() & new.keys() & other.keys()):
                    yield Case(f"{path} onto {version}", old[path], new[path], other[path])


def single_hunks(cases: Iterator[Case]) -> Iterator[Case]:
    """Each hunk as a patch of its own, so that one conflict does not hide a file's other hunks."""
    for case in cases:
        if case.old in (case.new, case.other):
            continue
        old, new = case.old.splitlines(True), case.new.splitlines(True)
        blocks = changed_blocks(old, new)
        gaps = (b.old_start - a.old_end > 2 * USUAL_CONTEXT for a, b in pairwise(blocks))
        cuts = [0, *compress(count(1), gaps), len(blocks)]
        for first, last in ((blocks[start], blocks[end - 1]) for start, end in pairwise(cuts)):
            alone = old[: first.old_start] + new[first.new_start : last.new_end]
            yield case._replace(new=b"".join(alone + old[last.old_end :]))


def _sources(project: str, version: str) -> dict[str, bytes]:
    with zipfile.ZipFile(inputs.wheel(project, version)) as wheel:
        return {name: wheel.read(name) for name in wheel.namelist() if name.endswith((".py", ".c"))}


def commits() -> Iterator[Case]:
    """Each file's change in this repository's first commits, carried to its other versions."""

    def git(*arguments: str) -> bytes:
        return _run(inputs.ROOT, "git", *arguments).stdout

    changes: dict[str, list[tuple[str, str]]] = {}
    for commit in git("rev-list", "--no-merges", "--reverse", "HEAD").split()[:_COMMITS]:
        for row in git("diff-tree", "-r", "--diff-filter=M", commit.decode()).splitlines()[1:]:
            _, _, old, new, _, path = row.decode().split(maxsplit=5)
            changes.setdefault(path, []).append((old, new))
    for path, steps in changes.items():
        for step in steps:
            for other in sorted({steps[0][0], steps[-1][1]} - set(step)):
                yield Case(path, *(git("cat-file", "blob", blob) for blob in (*step, other)))


def _run(folder: Path, *command: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=folder, capture_output=True, check=False, input=b"")


def _hunkwise(folder: Path) -> bool:
    text, encoding = decode((folder / "patch").read_bytes())
    document, settings = Document(text), Settings(root=folder)
    evidence = resolve_evidence(document, None, CheckContext(settings, Watch(), None))
    fixed = fix_all(Analysis(document, evidence), settings, unsafe=True)[0]
    (folder / "fixed").write_bytes(encoding.encode(fixed.text))
    return not _run(folder, "git", "apply", "fixed").returncode


TOOLS: dict[str, Callable[[Path], bool]] = {
    "Hunkwise": _hunkwise,
    "patch": lambda folder: not _run(folder, "patch", "-f", "file", "patch").returncode,
    "wiggle": lambda folder: not _run(folder, "wiggle", "--replace", "file", "patch").returncode,
}


def judged(cases: Iterator[Case]) -> Iterator[tuple[Case, str, Result]]:
    """What each tool makes of the cases that `git apply` refuses."""
    for case in cases:
        if len({case.old, case.new, case.other}) < 3 or b"\0" in case.old:
            continue
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for path, data in zip(("a/file", "b/file", "file"), case[1:], strict=True):
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_bytes(data)
            diff = _run(folder, "git", "diff", "--no-index", "--no-prefix", "a/file", "b/file")
            (folder / "patch").write_bytes(diff.stdout)
            if not _run(folder, "git", "apply", "--check", "patch").returncode:
                continue
            merge = _run(folder, "git", "merge-file", "-p", "file", "a/file", "b/file")
            if merge.stdout == case.other:  # It has the whole change already.
                continue
            for tool, succeeds in TOOLS.items():
                (folder / "file").write_bytes(case.other)
                if not succeeds(folder):
                    result = Result.CONFLICT_DECLINED if merge.returncode else Result.DECLINED
                elif merge.returncode:
                    result = Result.CONFLICT_APPLIED
                else:
                    is_same = (folder / "file").read_bytes() == merge.stdout
                    result = Result.RIGHT if is_same else Result.MISPLACED
                yield case, tool, result


def counts(cases: Iterator[Case]) -> dict[str, Counter[Result]]:
    found: dict[str, Counter[Result]] = {tool: Counter() for tool in TOOLS}
    for _, tool, result in judged(cases):
        found[tool][result] += 1
    return found


def held_out() -> dict[str, Iterator[Case]]:
    return {
        "commits": commits(),
        "files of releases": releases(HELD_OUT),
        "their single hunks": single_hunks(releases(HELD_OUT)),
    }


if __name__ == "__main__":
    for data, found in (
        {"tuning": single_hunks(releases(TUNING))} if sys.argv[1:] else held_out()
    ).items():
        for tool, seen in counts(found).items():
            print(f"{data}, {tool}:", ", ".join(f"{seen[kind]} {kind}" for kind in Result))
