"""Prints each speed target with its ratio to a peer in the same run, as a Markdown table.

It downloads some published wheels, and needs git, unzip, patch and wiggle. Arguments choose groups
by name.
"""

import ast
import compileall
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from bench import behaviour, bumps, diffing, inputs, refreshing
from bench.measuring import HUNKWISE, Command, Cost, Server, cost_of, costs, medians, peak_of_all
from rapidfuzz.distance import Indel

from hunkwise.changes.content import content_of
from hunkwise.changes.diff import comparison
from hunkwise.changes.diff.line_diff import changed_blocks
from hunkwise.changes.memo import Memo
from hunkwise.changes.python.files import python_files
from hunkwise.changes.python.reader import READER
from hunkwise.changes.signals.behaviour import Behaviour
from hunkwise.settings import Limits
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.evidence import FilePair
from hunkwise.syntax.model import Side
from hunkwise.text import from_bytes, split_lines

OURS = (HUNKWISE, "serve")
STOCK = (sys.executable, Path(__file__).parent / "bench/stock_server.py")
UNIDIFF = (
    "import sys, unidiff; unidiff.PatchSet(open(sys.argv[1], errors='replace', newline='\\n'))"
)
INSTALLER = (
    "import sys, installer.sources as s\n"
    "with s.WheelFile.open(sys.argv[1]) as wheel: wheel.validate_record()"
)


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    result: str
    target: str = ""
    met: bool | None = None


def _time(seconds: float) -> str:
    return (
        f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"
    )


def _cost(cost: Cost) -> str:
    return f"{_time(cost.seconds)}, {cost.mebibytes:.0f} MiB"


def _ratio(work: str, ours: float, peer: str, theirs: float, most: float | None = None) -> Row:
    row = Row(work, _time(ours), f"{peer}: {_time(theirs)}", f"{ours / theirs:.2f}×")
    return row._replace(target=f"≤ {most}×", met=ours <= most * theirs) if most else row


def large() -> Iterator[Row]:
    yield from _large("`check`, 1M-line git diff", inputs.git_diff(1_000_000, records=False), 5)
    yield from _large("`check`, 1M-line git diff with RECORDs", inputs.git_diff(1_000_000))


def _large(work: str, path: Path, most: float | None = None) -> Iterator[Row]:
    ours, unidiff, git = costs(
        (HUNKWISE, "check", path),
        (sys.executable, "-c", UNIDIFF, path),
        ("git", "-C", "/", "apply", "--numstat", path),
    )
    row = _ratio(work, ours.seconds, "unidiff", unidiff.seconds, 0.25)
    yield row._replace(
        ours=_cost(ours),
        peer=f"unidiff: {_cost(unidiff)}",
        target=f"{row.target}, less memory",
        met=row.met and ours.mebibytes < unidiff.mebibytes,
    )
    yield _ratio("The same", ours.seconds, "`git apply --numstat`", git.seconds, most)


def editing() -> Iterator[Row]:
    small, large = inputs.git_diff(100_000), inputs.git_diff(1_000_000)
    wheels: dict[str, object] = {"wheels": str(inputs.STORE / "wheels")}
    with tempfile.TemporaryDirectory() as folder:
        stock = Server(STOCK, Path(shutil.copy(small, folder)))

        def edits(
            work: str, ask: str, path: Path, line: int, most: float, **settings: object
        ) -> Row:
            ours = Server(OURS, path, settings)
            actions = (
                partial(server.edit_and, ask, server.hunk_line(near))
                for server, near in ((ours, line), (stock, min(line, 50_000)))
            )
            times = medians(*actions, rounds=41)
            ours.stop()
            return _ratio(work, times[0], "stock pygls", times[1], most)

        for what, home, larger, settings in (
            ("", folder, large, {}),
            (", with wheels", folder, inputs.LARGEST_PAIR, wheels),
            (", in a repository", inputs.REPOSITORY, large, {}),
        ):
            one, other = (Path(shutil.copy(path, home)) for path in (small, larger))
            work = f"Edit, then hover, 100,000 lines{what}"
            yield edits(work, "hover", one, 50_000, 0.25, **settings)
            lines = round(other.read_bytes().count(b"\n"), -5)
            yield edits(
                f"The same on {lines:,} lines", "hover", other, lines // 2, 0.75, **settings
            )
        path = Path(folder, small.name)
        yield edits("Edit, then fresh diagnostics, 100,000 lines", "diagnostic", path, 50_000, 1)
        yield edits("The same, when the edit moves 7,000 RECORD rows", "diagnostic", path, 0, 1)
        stock.stop()


def starting() -> Iterator[Row]:
    path = inputs.sample()
    ours, stock = medians(
        lambda: Server(OURS, path).stop(), lambda: Server(STOCK, path).stop(), rounds=9
    )
    yield _ratio("Start to first diagnostics, a sample", ours, "stock pygls", stock, 1.25)
    check, bare = costs((HUNKWISE, "check", path), (sys.executable, "-c", "pass"), rounds=21)
    extra = check.seconds - bare.seconds
    peer = f"`python -c pass`: {_time(bare.seconds)}"
    yield Row(
        "`check`, a sample",
        _time(check.seconds),
        peer,
        f"+{_time(extra)}",
        "≤ +100 ms",
        extra <= 0.1,
    )


def wheels() -> Iterator[Row]:
    totals = [0.0] * 4
    for old, new in inputs.sample_pairs():
        with tempfile.TemporaryDirectory() as folder:
            script = (
                f"cd $(mktemp -d {shlex.quote(folder)}/XXXXXX) && unzip -q $1 -d a && "
                "unzip -q $2 -d b && git diff --no-index -M a b"
            )
            found = costs(
                (HUNKWISE, "diff", old, new),
                ("sh", "-c", script, "sh", old, new),
                (HUNKWISE, "check", new),
                (sys.executable, "-c", INSTALLER, new),
            )
        totals = [total + cost.seconds / 5 for total, cost in zip(totals, found, strict=True)]
    yield _ratio("`diff`, a sample pair", totals[0], "unzip and `git diff`", totals[1], 0.75)
    yield _ratio("`check`, a sample wheel", totals[2], "installer", totals[3], 1)


def renames() -> Iterator[Row]:
    old, new = inputs.sample_pairs()[1]
    command = (HUNKWISE, "diff", old, new, "--style=git")
    with tempfile.TemporaryDirectory() as folder:
        git = ("git", "-C", folder)
        trees = inputs.trees(folder, [old, new])
        patches = (
            subprocess.check_output([*command, "--find-renames"]),
            subprocess.check_output([*git, "diff", "-C", "--find-copies-harder", *trees]),
        )
        stats = [subprocess.check_output([*git, "apply", "--numstat"], input=p) for p in patches]
    ours, theirs = (sum(map(int, re.findall(rb"(\d+)\t", stat))) for stat in stats)
    work, peer = "Changed lines, `diff --find-renames`", "`git diff -C --find-copies-harder`"
    ratio = ours / theirs
    yield Row(work, f"{ours:,}", f"{peer}: {theirs:,}", f"{ratio:.2f}×", "≤ 1.05×", ratio <= 1.05)
    paired, plain = costs((*command, "--find-renames"), command)
    yield _ratio("Its time", paired.seconds, "without the flag", plain.seconds)


def commits() -> Iterator[Row]:
    for name, repository in (("Hunkwise", inputs.ROOT), ("Django's files", inputs.history(500))):
        log = ("git", "-C", str(repository), "log", "-p", "--no-merges", "-500")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "log.diff")
            path.write_bytes(subprocess.check_output(log))
            count = path.read_bytes().count(b"\ncommit ") + 1
            ours, git = costs((HUNKWISE, "check", path, "--repo", repository), log)
        work = f"`check --repo`, {count} commits of {name}"
        yield _ratio(work, ours.seconds, "`git log -p`", git.seconds, 3)


def bump() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UV_INDEX_STRATEGY"] = "unsafe-first-match"  # As pip got them, from any index.
        diff, pins = bumps.write_diff(Path(folder))
        together = (HUNKWISE, "summary", diff, "--fetch")
        script = "".join(f"{shlex.quote(str(HUNKWISE))} summary {a} {b} && " for a, b in pins)
        ours, apart = costs(together, ("sh", "-c", f"{script} true"), rounds=3)
        peak = peak_of_all(together)
    row = _ratio(
        f"`summary --fetch`, {len(pins)} packages", ours.seconds, "a run each", apart.seconds, 0.5
    )
    yield row._replace(
        ours=_cost(Cost(ours.seconds, peak)),
        target=f"{row.target}, under 500 MiB",
        met=row.met and peak < 500,
    )


def python() -> Iterator[Row]:
    analyses = [behaviour.compared(*pair) for pair in inputs.sample_pairs()]
    changesets = [analysis.changesets[0] for analysis in analyses]
    sources = [
        source
        for changes in changesets
        for file in python_files(changes, changes.files, Memo())
        for source in content_of(cast(FilePair, changes.wheels), file.change)
        if source
    ]

    def analyse() -> None:
        READER.forget()
        for changes in changesets:
            Behaviour(changes, Memo())
            for file in python_files(changes, changes.files, Memo()):
                file.read(Side.OLD)

    def parse() -> None:
        for source in sources:
            ast.parse(source)

    ours, bare = medians(analyse, parse, rounds=5)
    yield _ratio(f"Reading {len(sources)} Python files", ours, "`ast.parse`", bare, 1.5)


def line_diff() -> Iterator[Row]:
    pairs = [FilePair(*(Wheel(path, Limits()) for path in pair)) for pair in inputs.sample_pairs()]
    texts = [
        [split_lines(from_bytes(data or b"")) for data in content_of(pair, change)]
        for pair in pairs
        for change in comparison.changed_files(pair)
        if change.status == "modified"
    ]
    ours, theirs = medians(
        lambda: [changed_blocks(*sides) for sides in texts],
        lambda: [Indel.opcodes(old, new) for old, new in texts],
        rounds=5,
    )
    yield _ratio(f"Line diff of the samples' {len(texts)} files", ours, "rapidfuzz", theirs)
    for name, make in diffing.EDITS.items():
        (old, new), large = make(19_000), make(190_000)
        ours, theirs, tenfold = medians(
            partial(changed_blocks, old, new),
            partial(Indel.opcodes, old, new),
            partial(changed_blocks, *large),
            rounds=9,
        )
        yield _ratio(f"Line diff, every third of 19,000 {name}", ours, "rapidfuzz", theirs, 3)
        yield _ratio("Ten times the lines", tenfold, "a tenth", ours, 12)
    stop = diffing.longest_pause(*diffing.EDITS["lines of 50 kinds"](190_000))
    yield Row("Longest wait for a cancel, in those 190,000 lines", _time(stop), "", "")


def binaries() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        wheels, sdists = diffing.releases_with_binary(Path(folder), mebibytes=400)
        commands: dict[str, Command] = {
            "`diff`": ("diff", *wheels),
            "`diff --style git`": ("diff", *wheels, "--style=git"),
            "`summary`": ("summary", *wheels),
            "`summary` of sdists": ("summary", *sdists),
        }
        for work, command in commands.items():
            cost = cost_of((HUNKWISE, *command))
            work, result = f"{work}, a 400 MiB binary changed", f"{cost.mebibytes:.0f} MiB"
            yield Row(work, _cost(cost), "", result, "under 120 MiB", cost.mebibytes < 120)


def scaling() -> Iterator[Row]:
    for name, make in inputs.SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{scale}.diff") for scale in (1, 10)]
            for path in paths:
                path.write_bytes(make(int(path.stem)).encode())
            small, big = costs(*((HUNKWISE, "check", path) for path in paths), rounds=3)
        yield _tenfold(name, small, big)


def applying() -> Iterator[Row]:
    for name, make in inputs.TREES.items():
        with tempfile.TemporaryDirectory() as folder:
            roots = [Path(folder, str(scale)) for scale in (1, 10)]
            for root in roots:
                (root / "patches").mkdir(parents=True)
                for path, content in make(int(root.name)).items():
                    (root / path).write_text(content)
            commands = ((HUNKWISE, "check", root / "patches", "--root", root) for root in roots)
            yield _tenfold(name, *costs(*commands, rounds=3))


def _tenfold(name: str, small: Cost, big: Cost) -> Row:
    time, memory = big.seconds / small.seconds, big.mebibytes / small.mebibytes
    result = f"{time:.1f}× time, {memory:.1f}× memory"
    return Row(
        f"Ten times: {name}", _cost(big), _cost(small), result, "≤ 12×", max(time, memory) <= 12
    )


def refreshes() -> Iterator[Row]:
    kinds = refreshing.Result
    for data, cases in refreshing.held_out().items():
        counts = refreshing.counts(cases)
        clean = {
            tool: [seen[kinds.RIGHT], seen[kinds.DECLINED], seen[kinds.MISPLACED]]
            for tool, seen in counts.items()
        }
        right, _, misplaced = ours = clean["Hunkwise"]
        row = _beside(f"Refresh {data}: right / declined / misplaced", clean)
        share = right / sum(ours)
        yield row._replace(
            result=f"{share:.0%}",
            target="≥ 80%, none misplaced",
            met=share >= 0.8 and not misplaced,
        )
        conflicts = {
            tool: [seen[kinds.CONFLICT_DECLINED], seen[kinds.CONFLICT_APPLIED]]
            for tool, seen in counts.items()
        }
        yield _beside("The same, where the merge conflicts: declined / applied", conflicts)


def _beside(work: str, counts: dict[str, list[int]]) -> Row:
    cells = {tool: " / ".join(map(str, numbers)) for tool, numbers in counts.items()}
    ours = cells.pop("Hunkwise")
    return Row(work, ours, "; ".join(f"{tool}: {cell}" for tool, cell in cells.items()), "")


GROUPS = (
    large,
    editing,
    starting,
    wheels,
    renames,
    commits,
    bump,
    python,
    line_diff,
    binaries,
    scaling,
    applying,
    refreshes,
)


def main(names: list[str]) -> None:
    # As an installer does, and an editable install does not.
    compileall.compile_dir(inputs.ROOT / "server", quiet=1)
    print("| Work | Hunkwise | Peer | Result | Target | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CACHE_HOME": folder, "XDG_STATE_HOME": folder}
        for group in GROUPS:
            for *cells, met in group() if not names or group.__name__ in names else ():
                verdict = "" if met is None else "yes" if met else "**no**"
                print("|", " | ".join(map(str, [*cells, verdict])), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
