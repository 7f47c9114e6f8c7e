"""What the paths in an sdist usually mean. Only its build decides, and that is never run."""

from __future__ import annotations

from collections.abc import Iterable

from hunkwise.syntax import layout

_SOURCE_FOLDERS = ("src", "lib", "Lib", "python", "pysrc")
_SUPPORT_FOLDERS = frozenset(
    {"test", "tests", "testing", "doc", "docs", "documentation", "example", "examples"}
    | {"bench", "benchmark", "benchmarks", ".github"}
)


def is_support(path: str) -> bool:
    """Tell whether a file is among the tests, docs or examples beside the package."""
    top, slash, _ = path.partition("/")
    return bool(slash) and top.lower() in _SUPPORT_FOLDERS


def without_source_folder(path: str) -> str:
    top, slash, rest = path.partition("/")
    return rest if slash and top in _SOURCE_FOLDERS else path


def import_paths(paths: Iterable[str], project: str) -> dict[str, str]:
    """Map the files that a build would install to their paths from site-packages.

    Those are what a folder such as `src/` holds, and the packages and the project's own module at
    the top. A folder with no `__init__.py` counts if the project's name starts with it.
    """
    every = set(paths)
    own = layout.normal_name(project).removeprefix("python-") + "-"
    found = {}
    for path in sorted(every):
        top = path.partition("/")[0]
        is_package = f"{top}/__init__.py" in every
        if own.startswith(layout.normal_name(top.removesuffix(".py")) + "-"):
            found[path] = path
        elif (inner := without_source_folder(path)) != path and not is_package:
            found |= {} if is_support(inner) else {path: inner}
        elif is_package and not is_support(path):
            found[path] = path
    return found
