"""Inputs that are hard to diff: long files with many edits, and releases with a huge binary."""

import tarfile
import time
import zipfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from random import Random

from hunkwise.changes.diff.line_diff import changed_blocks

Sides = tuple[list[str], list[str]]


def _distinct(size: int) -> Sides:
    old = [f"line {number}\n" for number in range(size)]
    return old, [f"line {n}\n" if n % 3 else f"changed {n}\n" for n in range(size)]


def _repetitive(size: int) -> Sides:
    random, kinds = Random(1), [f"line {number}\n" for number in range(50)]
    old = random.choices(kinds, k=size)
    return old, [line if n % 3 else random.choice(kinds) for n, line in enumerate(old)]


EDITS: dict[str, Callable[[int], Sides]] = {"lines": _distinct, "lines of 50 kinds": _repetitive}
"""Each changes every third line."""


def longest_pause(old: list[str], new: list[str]) -> float:
    """Time the longest stretch of a line diff in which it could not be stopped."""
    moments = [time.perf_counter()]
    changed_blocks(old, new, progress=lambda *_: moments.append(time.perf_counter()))
    return max(after - before for before, after in pairwise([*moments, time.perf_counter()]))


def releases_with_binary(folder: Path, mebibytes: int) -> tuple[list[Path], list[Path]]:
    """Write two wheels and two sdists, in which one binary file changes."""
    wheels, sdists, binary = [], [], folder / "model.bin"
    for version in ("1.0", "1.1"):
        with binary.open("wb") as stream:
            stream.write(Random(version).randbytes(1 << 20))
            stream.truncate(mebibytes << 20)
        wheels.append(folder / f"demo-{version}-py3-none-any.whl")
        with zipfile.ZipFile(wheels[-1], "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
            wheel.write(binary, "demo/model.bin")
            wheel.writestr(f"demo-{version}.dist-info/METADATA", f"Name: demo\nVersion: {version}")
        sdists.append(folder / f"demo-{version}.tar.gz")
        with tarfile.open(sdists[-1], "w:gz", compresslevel=1) as sdist:
            sdist.add(binary, f"demo-{version}/model.bin")
    return wheels, sdists
