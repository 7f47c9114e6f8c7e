"""Runs Hunkwise or its tests from a checkout, in a virtual environment that it sets up itself.

python3 scripts/run.py hunkwise ARGUMENT...
python3 scripts/run.py test [PYTEST ARGUMENT...]
python3 scripts/run.py lint
python3 scripts/run.py benchmark [ARGUMENT...]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "hunkwise": ("", [["hunkwise"]]),
    "test": ("test", [["pytest"]]),
    "lint": (
        "lint,test,bench",
        [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    ),
    "benchmark": ("bench", [["python", "scripts/benchmark.py"]]),
}


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything checks the version.
        sys.exit("Hunkwise needs Python 3.11 or later")
    if not arguments or arguments[0] not in TASKS:
        sys.exit(__doc__)
    extras, commands = TASKS[arguments[0]]
    install(extras)
    folder = None if arguments[0] == "hunkwise" else ROOT
    for program, *options in commands:
        if status := subprocess.call([PROGRAMS / program, *options, *arguments[1:]], cwd=folder):
            return status
    return 0


def install(extras: str) -> None:
    """Once for each set of extras, and again when pyproject.toml changes or the checkout moves."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT} {extras}".encode()
    receipt = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if receipt.exists():
        return
    print(f"Setting up {ENVIRONMENT}", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-e", f".[{extras}]" if extras else "."], cwd=ROOT):
        sys.exit("pip could not install the dependencies")
    receipt.touch()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
