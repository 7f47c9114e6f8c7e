"""Counts the real patch releases that get a behaviour or hiding signal, and prints each signal.

From `scripts/`: `python -m bench.behaviour [GUARDDOG]`. Given that program, it also counts the
releases in which GuardDog's source rules find something, and something that the old one lacks.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import inputs
from hunkwise.changes.analysis import Analysis
from hunkwise.changes.signals.model import Kind
from hunkwise.settings import Limits
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.evidence import FilePair
from hunkwise.sources.files import no_progress

_KINDS = (Kind.CAPABILITY_ADDED, Kind.HIDDEN_CODE, Kind.BYTE_CODE)


def releases() -> Iterator[tuple[str, Path, Path]]:
    for line in Path(__file__).with_name("patch_releases.txt").read_text().splitlines():
        name, old, new = line.split()
        yield line, inputs.wheel(name, old), inputs.wheel(name, new)


def compared(old: Path, new: Path) -> Analysis:
    return Analysis.of_wheels(FilePair(Wheel(old, Limits()), Wheel(new, Limits())), no_progress)


def _guarddog(program: str, wheel: Path) -> set[tuple[str, str]] | None:
    command = [program, "pypi", "scan", str(wheel), "--output-format=json"]
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode:
        return None
    report = json.loads(result.stdout)
    return {
        (rule, hit["match"] + hit["location"].rpartition(":")[0])
        for rule, hits in report["results"].items()
        for hit in hits or ()
    }


def main(guarddog: str | None = None) -> None:
    counts: Counter[str] = Counter()
    for name, old, new in releases():
        signals = [signal for signal in compared(old, new).signals if signal.kind in _KINDS]
        print(*(f"{name}: {signal.message}\n" for signal in signals), sep="", end="")
        counts.update({"releases": 1, "Hunkwise, a signal": bool(signals)})
        if guarddog:
            found = _guarddog(guarddog, new)
            known = _guarddog(guarddog, old) if found else set()
            if found is None or known is None:
                counts["GuardDog, failed"] += 1
                continue
            fresh = found - known
            for what, hits in (("any", found), ("new", fresh)):
                counts[f"GuardDog, {what} finding"] += bool(hits)
                counts[f"GuardDog, {what} threat"] += any(r.startswith("threat") for r, _ in hits)
    print(*(f"{what}: {number}" for what, number in counts.items()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
