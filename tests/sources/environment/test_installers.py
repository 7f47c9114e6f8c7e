"""Environments that real installers made."""

import shutil
import sys

import pytest

from support.builders import wheel, write
from support.checks import check
from support.environments import FILES, SCRIPTS, beyond_the_seeds, messages, run, tally

UV = (sys.executable, "-m", "uv", "--offline")


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("VIRTUALENV_OVERRIDE_APP_DATA", str(tmp_path / "virtualenv"))
    return wheel(tmp_path / "wheels", FILES | SCRIPTS)


@pytest.mark.parametrize("maker", ["venv", "virtualenv", "uv", "uv --relocatable"])
def test_fresh_environments_are_clean(tmp_path, maker, package):
    env = tmp_path / "an env"
    if maker.startswith("uv"):
        run(*UV, "venv", *maker.split()[1:], "-p", sys.executable, env)
        run(*UV, "pip", "install", "-p", env, package)
    else:
        run(sys.executable, "-m", maker, env)
        run(env / "bin/python", "-m", "pip", "install", "--no-index", package)
    run(env / "bin/python", "-c", "import demo.a")
    assert set(beyond_the_seeds(env)) <= {"not-checked"}
    for cache in list(env.rglob("__pycache__")):
        shutil.rmtree(cache)
    assert set(beyond_the_seeds(env, "--wheels", package.parent)) <= {"not-checked"}
    [site] = env.glob("lib/*/site-packages")
    assert tally(site) == tally(site, wheels=package.parent)
    assert tally(site)[1:] == (0, 0)
    write(env, {"bin/tool": "#!/bin/sh\nevil\n"})
    assert check(site / "demo-1.0.dist-info").codes == ["hash-mismatch"]


@pytest.mark.parametrize("folder", ["target", "python/lib/python3.11/site-packages"])
@pytest.mark.parametrize(
    "installer", [(sys.executable, "-m", "pip"), (*UV, "pip")], ids=["pip", "uv"]
)
def test_the_scripts_of_a_target_folder_are_checked(tmp_path, package, installer, folder):
    target = tmp_path / folder
    run(*installer, "install", "--no-index", "--target", target, package)
    assert check(target).json == check(target, "--wheels", package.parent).json == []
    write(target, {"bin/tool": "evil"})
    assert check(target).codes == ["hash-mismatch"]


@pytest.mark.network
def test_the_scripts_that_pip_20_rewrites(tmp_path, package):
    env = tmp_path / "env"
    run(sys.executable, "-m", "venv", env)
    run(env / "bin/python", "-m", "pip", "install", "pip==20.3.4", "setuptools")
    run(env / "bin/python", "-m", "pip", "install", "--no-index", package)
    result = check(*env.glob("lib/*/site-packages/demo-1.0.dist-info"), "--wheels", package.parent)
    assert (result.status, result.codes) == (0, ["hash-mismatch"])
    assert "only in its #!python line" in messages(result)


def test_the_environment_of_these_tests_is_clean():
    """It has an editable install, compiled modules and scripts."""
    assert beyond_the_seeds(sys.prefix) == []
