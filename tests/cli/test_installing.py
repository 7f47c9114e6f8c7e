"""Hunkwise as users get it: from a built wheel or a git URL, outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from support.checks import check
from support.git import git
from support.needs import EXAMPLES, ROOT

pytestmark = pytest.mark.network


def run(*command, **options):
    return subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, **options
    )


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "checkout"
    for name in ("server", "scripts", "examples"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_it_checks_and_serves(checkout, tmp_path, launch, source):
    if source == "wheel":
        run(sys.executable, "-m", "build", "-o", tmp_path / "dist", checkout, check=True)
        [requirement] = (tmp_path / "dist").glob("*.whl")
        assert check(requirement).json == []
    else:
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Copy"]):
            git(checkout, *command)
        requirement = f"git+{checkout.as_uri()}"
    run(sys.executable, "-m", "venv", tmp_path / "env", check=True)
    run(tmp_path / "env/bin/pip", "install", requirement, check=True)
    shutil.rmtree(checkout)
    hunkwise = tmp_path / "env/bin/hunkwise"
    result = run(hunkwise, "check", EXAMPLES / "tampered.diff", cwd=tmp_path)
    assert (result.returncode, "size-mismatch" in result.stdout) == (1, True)
    server = launch([hunkwise, "serve"], cwd=tmp_path).start()
    assert "size-mismatch" in [
        item["code"] for item in server.diagnostics(server.open(EXAMPLES / "tampered.diff"))
    ]


def test_the_readmes_first_command_sets_itself_up(checkout):
    lines = (ROOT / "README.md").read_text("utf-8").splitlines()
    command = next(line for line in lines if line.startswith("python3 scripts/run.py hunkwise"))
    result = run(sys.executable, *command.split()[1:], cwd=checkout)
    shown = "\n".join(lines).split("```")[3].lstrip("\n")
    assert result.stdout.startswith(shown), result.stderr
