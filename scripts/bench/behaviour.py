"""Counts the real patch releases that get a behaviour or hiding signal, and prints each signal.

From `scripts/`: `python -m bench.behaviour [GUARDDOG]`. Given that program, it also counts the
releases in which GuardDog's source rules find something, and something that the old one lacks.
"""

import json
import subprocess
import sys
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


def _guarddog(program: str, wheel: Path) -> set[tuple[str, str]]:
    command = [program, "pypi", "scan", str(wheel), "--output-format=json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {(rule, hit["code"]) for rule, hits in report["results"].items() for hit in hits or ()}


def main(guarddog: str | None = None) -> None:
    total = ours = theirs = theirs_new = 0
    for name, old, new in releases():
        signals = [signal for signal in compared(old, new).signals if signal.kind in _KINDS]
        print(*(f"{name}: {signal.message}\n" for signal in signals), sep="", end="")
        total, ours = total + 1, ours + bool(signals)
        if guarddog and (found := _guarddog(guarddog, new)):
            theirs, theirs_new = theirs + 1, theirs_new + bool(found - _guarddog(guarddog, old))
    print(f"Hunkwise has a signal for {ours} of {total} releases")
    if guarddog:
        print(f"GuardDog has a finding for {theirs}, and a new one for {theirs_new}")


if __name__ == "__main__":
    main(*sys.argv[1:])
