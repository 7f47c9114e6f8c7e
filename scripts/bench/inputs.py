"""The benchmark's inputs: real diffs of published wheels, and synthetic ones of any size."""

import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

from hunkwise.syntax.hashes import hash_of

ROOT = Path(__file__).resolve().parents[2]
STORE = ROOT / ".tools"
REPOSITORY = STORE / "large-pairs"
"""It has the blobs of the large diffs."""
LARGEST_PAIR = STORE / "largest-pair.diff"
LARGE_PAIRS = (("django", "2.2", "5.1"), ("sympy", "1.6", "1.13.3"), ("plotly", "4.14.3", "5.24.1"))
SAMPLE_DAYS = (
    *(("20241222", "20241223"), ("20250216", "20250217"), ("20250410", "20250411")),
    *(("20250702", "20250704"), ("20250804", "20250807")),
)


def wheel(name: str, version: str) -> Path:
    def found() -> list[Path]:
        prefix = f"{name.replace('-', '_')}-{version}-"
        return [path for path in STORE.glob("wheels/*") if path.name.lower().startswith(prefix)]

    if not found():
        pip = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*pip, "-d", STORE / "wheels", f"{name}=={version}"], check=True)
    return found()[0]


def sample_pairs() -> list[list[Path]]:
    return [[wheel("skypilot-nightly", f"1.0.0.dev{day}") for day in days] for days in SAMPLE_DAYS]


def sample() -> Path:
    """The largest sample package diff; without the samples, the project's own example."""
    shared = ROOT.parent / "shared/package-diffs/20250410-20250411.txt"
    return shared if shared.exists() else ROOT / "examples/upgrade.diff"


def git_diff(lines: int, *, records: bool = True) -> Path:
    """git's diff of distant releases, cut at the first file boundary past so many lines."""
    path, whole = STORE / f"{lines}{'' if records else '-no-records'}.diff", STORE / "whole.diff"
    if not whole.exists() or not LARGEST_PAIR.exists():
        shutil.rmtree(REPOSITORY, ignore_errors=True)
        REPOSITORY.mkdir(parents=True)
        diffs = [_git_diff_of(*pair) for pair in LARGE_PAIRS]
        LARGEST_PAIR.write_bytes(diffs[-1])
        whole.write_bytes(b"".join(diffs))
    if not path.exists():
        sections = re.split(rb"(?m)^(?=diff --git )", whole.read_bytes())
        wanted = (s for s in sections if records or b"/RECORD" not in s.partition(b"\n")[0])
        kept = b"".join(wanted).split(b"\n")
        end = next(at for at in range(lines, len(kept)) if kept[at].startswith(b"diff --git "))
        path.write_bytes(b"\n".join([*kept[:end], b""]))
    return path


def _git_diff_of(name: str, old: str, new: str) -> bytes:
    pair = [wheel(name, old), wheel(name, new)]
    # Bundles of several megabytes on a line would make this a test of copying.
    ids = trees(str(REPOSITORY), pair, without=(".js",))
    for path in pair:
        shutil.rmtree(REPOSITORY / path.stem)
    return subprocess.check_output(["git", "-C", REPOSITORY, "diff-tree", "-p", "-M", "-l0", *ids])


def trees(folder: str, wheels: list[Path], without: tuple[str, ...] = ()) -> list[str]:
    """Store each wheel's members, but for some suffixes, as a tree of a new repository."""

    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", "-C", folder, *arguments])

    git("init", "-q")
    ids = []
    for path in wheels:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.namelist() if not member.endswith(without)]
            archive.extractall(Path(folder, path.stem), members)
        git("--work-tree", path.stem, "add", "-A")
        ids.append(git("write-tree").decode().strip())
    return ids


def history(commits: int) -> Path:
    """A repository whose commits each bring two files of Django up to its next release."""
    folder = STORE / f"history-{commits}"
    if folder.exists():
        return folder
    steps, have = [], dict[str, bytes]()
    for version in ("3.2", "4.1", "4.2", "5.1"):
        with zipfile.ZipFile(wheel("django", version)) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if name[-3:] == ".py"}
        changed = [(name, data) for name, data in files.items() if have.get(name) != data]
        size = 2 if have else len(changed)
        steps += [changed[at : at + size] for at in range(0, len(changed), size)]
        have = files
    stream = b"".join(
        b"commit refs/heads/main\ncommitter Test <test@example.invalid> 0 +0000\ndata 4\nStep\n"
        + b"".join(b"M 644 inline %b\ndata %d\n%b\n" % (n.encode(), len(d), d) for n, d in step)
        for step in steps[: commits + 1]
    )
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, check=True)
    subprocess.run(["git", "-C", folder, "repack", "-adfq"], check=True)
    return folder


def _file(number: int, hunks: int, counts: str = "-{0},3 +{0},3") -> str:
    body = "".join(f"@@ {counts.format(9 * at + 1)} @@\n a\n-b\n+c\n d\n" for at in range(hunks))
    return f"diff --git a/f{number} b/f{number}\n--- a/f{number}\n+++ b/f{number}\n{body}"


def _rows(count: int) -> str:
    rows = "".join(
        f"{mark}pkg/{n}.py,{hash_of(f'{mark}{n}'.encode())},{n + 1}\n"
        for mark in "-+"
        for n in range(count)
    )
    return f"d-1.dist-info/RECORD\n\n@@ -1,{count} +1,{count} @@\n{rows}"


SHAPES: dict[str, Callable[[int], str]] = {
    "lines": lambda scale: "".join(_file(n, 200) for n in range(100 * scale)),
    "files": lambda scale: "".join(_file(n, 1) for n in range(10_000 * scale)),
    "RECORD rows": lambda scale: _rows(10_000 * scale),
    "findings": lambda scale: _file(0, 10_000 * scale, "-{0},3 +{0},4"),
    "one huge hunk": lambda scale: (
        f"@@ -0,0 +1,{200_000 * scale} @@\n" + "+x = 1\n" * 200_000 * scale
    ),
    "one huge line": lambda scale: "@@ -0,0 +1 @@\n+" + "var é=1;" * 500_000 * scale + "\n",
}


def _series(patches: int) -> dict[str, str]:
    """Patches that all change one file, each where the last one did."""
    files = {
        f"patches/{n}.patch": f"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n-{n}\n+{n + 1}\n d\n"
        for n in range(patches)
    }
    series = "".join(f"{n}.patch\n" for n in range(patches))
    return files | {"patches/series": series, "f": "a\n0\nd\n" + "e\n" * 200}


def _repetitive(hunks: int, top: str, middle: str) -> dict[str, str]:
    block = f"a\n{middle}\nd\n" + "e\n" * 6
    return {"patches/one.patch": _file(0, hunks, "-{0},3 +{0},3"), "f0": top + block * hunks}


TREES: dict[str, Callable[[int], dict[str, str]]] = {
    "patches in a series": lambda scale: _series(200 * scale),
    "hunks that fail, in a repetitive file": lambda scale: _repetitive(200 * scale, "", "x"),
    "hunks at an offset, in a repetitive file": lambda scale: _repetitive(200 * scale, "x\n", "b"),
}
