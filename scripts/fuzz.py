"""Fuzzes one parser, and all that follows it, with atheris, which has to be installed first.

python scripts/fuzz.py [diff|mail|binary|lock|approvals|tar] -max_total_time=90 [CORPUS FOLDER...]
"""

import contextlib
import sys
import tempfile
from importlib import import_module
from pathlib import Path

TARGETS = ("diff", "mail", "binary", "lock", "approvals", "tar")


def main(arguments: list[str]) -> None:
    name = arguments.pop(0) if arguments and arguments[0] in TARGETS else "diff"
    arguments = [each if each.startswith("-") else str(Path(each).resolve()) for each in arguments]
    options = ["-max_len=6000", "-timeout=10", f"-artifact_prefix={Path.cwd()}/"]
    atheris = import_module("atheris")
    # The product imports lazily, so the hook stays on.
    with (
        atheris.instrument_imports(include=["hunkwise"]),
        tempfile.TemporaryDirectory(prefix="hunkwise-fuzz-") as folder,
        contextlib.chdir(folder),
    ):
        target = import_module(f"fuzzing.{name}")
        Path("seeds").mkdir()
        for number, seed in enumerate(target.SEEDS):
            target.exercise(seed)
            Path("seeds", str(number)).write_bytes(seed)
        is_replay = any(Path(each).is_file() for each in arguments)
        atheris.Setup(["fuzz", *options, *arguments, *["seeds"] * (not is_replay)], target.exercise)
        atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1:])
