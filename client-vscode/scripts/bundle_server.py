"""Puts the server and its pure-Python dependencies in dist/server, for every platform at once.

pip evaluates markers only for the Python that runs it. So this follows the requirements itself,
and gives pip, without its marker, each one that any supported Python or platform needs.
"""

import json
import runpy
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.utils import canonicalize_name

CLIENT = Path(__file__).resolve().parent.parent
PACKAGE = CLIENT.parent / "server" / "hunkwise"
LIBS = CLIENT / "dist" / "server" / "libs"

COMPILED = {".so", ".pyd", ".dll", ".dylib", ".exe", ".pyc"}
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
TARGETS = [
    {
        "python_version": python,
        "python_full_version": f"{python}.0",
        "sys_platform": platform,
        "platform_system": system,
        "os_name": family,
    }
    for python in PYTHONS
    for platform, system, family in (
        ("linux", "Linux", "posix"),
        ("darwin", "Darwin", "posix"),
        ("win32", "Windows", "nt"),
    )
]


def needed(lines: Iterable[str], extras: Iterable[str] = ()) -> set[str]:
    """The requirements that apply on some target, without their markers."""
    environments = [{**target, "extra": extra} for target in TARGETS for extra in ("", *extras)]
    found = set()
    for requirement in map(Requirement, lines):
        marker, requirement.marker = requirement.marker, None
        if not marker or any(map(marker.evaluate, environments)):
            found.add(str(requirement))
    return found


def unmet(requirements: set[str]) -> set[str]:
    """Those of the requirements, and of theirs in turn, that the bundle does not satisfy."""
    bundled = {canonicalize_name(found.name): found for found in distributions(path=[str(LIBS)])}
    waiting, seen, missing = set(requirements), set(), set()
    while waiting:
        seen.add(line := waiting.pop())
        requirement = Requirement(line)
        found = bundled.get(canonicalize_name(requirement.name))
        if found and requirement.specifier.contains(found.version, prereleases=True):
            waiting |= needed(found.requires or (), requirement.extras) - seen
        else:
            missing.add(line)
    return missing


def install(requirements: set[str]) -> None:
    shutil.rmtree(LIBS, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    pure = ["--only-binary=:all:", "--platform=any", "--implementation=py", "--abi=none"]
    options = [f"--python-version={PYTHONS[0]}", f"--target={LIBS}", "--no-compile"]
    if subprocess.call([*pip, *pure, *options, *sorted(requirements)]):
        sys.exit("pip could not install the server's dependencies")
    for scripts in ("bin", "Scripts"):
        shutil.rmtree(LIBS / scripts, ignore_errors=True)


def main() -> None:
    version = runpy.run_path(str(PACKAGE / "__init__.py"))["__version__"]
    if json.loads((CLIENT / "package.json").read_bytes())["version"] != version:
        sys.exit(f"package.json must have the server's version, {version}")

    project = tomllib.loads((CLIENT.parent / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = needed(project["dependencies"])
    install(requirements)
    while missing := unmet(requirements):
        if missing <= requirements:
            sys.exit(f"pip did not install {', '.join(sorted(missing))}")
        requirements |= missing
        install(requirements)

    shutil.copytree(PACKAGE, LIBS / "hunkwise", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CLIENT / "src" / "launch" / "serve.py", LIBS.parent)
    if compiled := [path for path in LIBS.rglob("*") if path.suffix in COMPILED]:
        sys.exit(f"{compiled[0]} is compiled, so the extension would not run everywhere")


if __name__ == "__main__":
    main()
