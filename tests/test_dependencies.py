"""What the server imports against what pyproject.toml declares."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.needs import ROOT


def imported_modules():
    for path in (ROOT / "server").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_declared_dependencies_are_exactly_those_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    modules = {name.partition(".")[0] for name in imported_modules()}
    modules -= {*sys.stdlib_module_names, "hunkwise", "_typeshed"}
    providers = packages_distributions()
    assert {canonicalize_name(providers.get(name, [name])[0]) for name in modules} == declared
