"""Compare `public-name-removed` with griffe, both ways, on pairs of wheels.

Usage: public_names.py GRIFFE_PYTHON PAIRS FOLDER...

PAIRS has `name old new` on each line, and the folders hold the wheels. GRIFFE_PYTHON is an
interpreter that has griffe, which is never allowed to import what it reads.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

_GRIFFE = """
import json, logging, pathlib, sys, griffe
logging.disable()
def load(root):
    loader = griffe.GriffeLoader(search_paths=[root], allow_inspection=False)
    names = {p.relative_to(root).parts[0].removesuffix(".py") for p in root.rglob("*.py")}
    tops = {n: loader.load(n, try_relative_path=False) for n in names if n.isidentifier()}
    loader.resolve_aliases(external=False)
    return tops
def paths(obj):
    try:
        target = obj.final_target if obj.is_alias else obj
    except (griffe.AliasResolutionError, griffe.CyclicAliasError):
        return [obj.path]
    owners = paths(obj.parent) if obj.parent and obj.parent.is_class else []
    return [target.path, obj.path, *target.aliases, *(f"{p}.{obj.name}" for p in owners)]
old, new = (load(pathlib.Path(root)) for root in sys.argv[1:])
found = {name: [name] for name in old if name not in new and name[0] != "_"}
for name in old.keys() & new.keys():
    for each in griffe.find_breaking_changes(old[name], new[name]):
        if each.kind.name in ("OBJECT_REMOVED", "PARAMETER_REMOVED"):
            tail = f"({each.old_value.name})" * (each.kind.name == "PARAMETER_REMOVED")
            first, *others = (path + tail for path in paths(each.obj))
            found.setdefault(first, []).extend([first, *others])
print(json.dumps(list(found.values())))
"""


def by_griffe(python: str, wheels: list[Path]) -> list[list[str]] | None:
    """Give each removal with all the names that it had."""
    with tempfile.TemporaryDirectory() as folder:
        roots = [Path(folder, side) for side in ("old", "new")]
        for wheel, root in zip(wheels, roots, strict=True):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(root, [n for n in archive.namelist() if n.endswith(".py")])
        ran = subprocess.run(
            [python, "-I", "-c", _GRIFFE, *roots], capture_output=True, check=False
        )
    return None if ran.returncode else list(json.loads(ran.stdout))


def by_hunkwise(wheels: list[Path]) -> set[str]:
    command = [sys.executable, "-m", "hunkwise", "summary", *map(str, wheels), "--format", "json"]
    signals = json.loads(subprocess.check_output(command))["signals"]
    return {name.replace("*", "") for signal in signals for name in signal.get("names", ())}


def _key(name: str, version: str) -> tuple[str, str]:
    return re.sub(r"[-_.]+", "_", name).lower(), version


def main(python: str, pairs: str, *folders: str) -> None:
    paths = (path for folder in folders for path in Path(folder).glob("*.whl"))
    known = {_key(*path.name.split("-")[:2]): path for path in paths}
    totals: Counter[str] = Counter()
    for name, *versions in map(str.split, Path(pairs).read_text().splitlines()):
        wheels = [known[_key(name, version)] for version in versions]
        ours, theirs = by_hunkwise(wheels), by_griffe(python, wheels)
        if theirs is None:
            print(name, *versions, "griffe failed; hunkwise:", *sorted(ours))
            continue
        only_ours = sorted(ours.difference(*theirs))
        only_theirs = sorted(names[0] for names in theirs if ours.isdisjoint(names))
        counts = {"both": len(ours) - len(only_ours)}
        counts |= {"only hunkwise": len(only_ours), "only griffe": len(only_theirs)}
        totals.update(counts, pairs=1, signals=bool(ours), griffe_reports=bool(theirs))
        print(name, *versions, counts, flush=True)
        for label, names in (("hunkwise", only_ours), ("griffe", only_theirs)):
            if names:
                print(f"  only {label}:", *names)
    print(dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
