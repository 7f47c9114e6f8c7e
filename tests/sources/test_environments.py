"""Installed distributions and whole environments."""

import ensurepip
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hunkwise.rules.engine import find_all
from hunkwise.settings import Settings
from support.builders import distribution, row, wheel, write
from support.checks import analyse, check

FILES = {"demo/__init__.py": "", "demo/a.py": "n = 6\n", "demo/data.txt": "d"}
SCRIPTS = {
    "INFO/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
    "DATA/scripts/tool": "#!python\nprint(1)\n",
    "DATA/data/share/demo.txt": "shared",
    "DATA/purelib/single.py": "",
}


@pytest.fixture
def site(tmp_path):
    write(tmp_path / "env", {"pyvenv.cfg": ""})
    return write(tmp_path / "env/lib/python3.11/site-packages", distribution(FILES))


def beyond_the_seeds(*arguments):
    """Some builds of Python patch the pip that they bundle, and leave its RECORD as it was.

    Such a finding is true, and is already true of the bundled wheel.
    """
    bundled = check(Path(ensurepip.__file__).parent).json
    known = {item["message"].replace(" in the wheel", "") for item in bundled}
    return [item["code"] for item in check(*arguments).json if item["message"] not in known]


def run(*command):
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


@pytest.mark.parametrize(
    "target", ["demo-1.0.dist-info/RECORD", "demo-1.0.dist-info", ".", "../../..", "../../../.."]
)
def test_edited_deleted_and_unrecorded_files_are_found_from_any_level(site, target):
    assert check(site / target).json == []
    write(site, {"demo/a.py": "n = 66\n", "demo/sub/new.py": ""})
    (site / "demo/data.txt").unlink()
    result = check(site / target)
    assert result.codes == ["hash-mismatch", "size-mismatch", "missing-file", "unrecorded-file"]
    assert "demo/sub/new.py" in result.json[-1]["message"]


def test_strays_that_no_distribution_owns(site):
    write(site, {"evil.pth": "import os", "loose.py": "", "pack/mod.py": "", "README.txt": ""})
    found = check(site).json
    assert {item["code"] for item in found} == {"unrecorded-file"}
    assert sorted(item["path"].removeprefix(f"{site}/") for item in found) == [
        "evil.pth",
        "loose.py",
        "pack/mod.py",
    ]


def test_a_folder_of_distributions_needs_no_particular_name(tmp_path):
    write(tmp_path, distribution(FILES) | {"evil.pth": "", "p/a.diff": "@@ -1 +1,4 @@\n-a\n+b\n"})
    assert check(tmp_path).codes == ["unrecorded-file", "hunk-count"]
    assert check(write(tmp_path, {"setup.py": ""})).codes == ["hunk-count"]


def test_data_written_beside_code_is_only_a_warning(site):
    result = check(write(site, {"demo/cache.json": "{}"}))
    assert (result.status, result.codes) == (0, ["unrecorded-file"])


def test_namespace_packages_share_a_folder(site):
    write(
        site,
        distribution({"ns/one.py": ""}, name="one") | distribution({"ns/two/a.py": ""}, name="two"),
    )
    assert check(site).json == []
    [found] = check(write(site, {"ns/two/evil.py": ""})).json
    assert "two-1.0.dist-info" in found["path"]


def test_a_row_that_leaves_the_environment_is_not_followed(site, tmp_path):
    write(tmp_path, {"secret": "TOP SECRET"})
    with (site / "demo-1.0.dist-info/RECORD").open("a") as record:
        record.write(f"{row('../../../../secret', 'x')}\n{row('/dev/zero', 'x')}\n")
    [found] = check(site).json
    assert found["code"] == "not-checked"


def test_an_edited_record_is_caught_by_the_original_wheel(site, tmp_path):
    wheel(tmp_path / "wheels", FILES)
    assert check(site, "--wheels", tmp_path / "wheels").json == []
    (site / "demo/data.txt").unlink()
    write(site, distribution({"demo/__init__.py": "", "demo/a.py": "evil\n", "evil.pth": ""}))
    assert check(site).json == []
    codes = check(site, "--wheels", tmp_path / "wheels").codes
    assert sorted(codes) == ["hash-mismatch", "missing-file", "unrecorded-file"]


def test_hashing_reports_progress_and_can_be_abandoned(site):
    path = site / "demo-1.0.dist-info/RECORD"
    seen = []

    def progress(task, done, total):
        seen.append((done, total))
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        find_all(analyse(path.read_text(), path=path), Settings(), progress)
    assert seen[-3:] == [(0, 6), (1, 6), (2, 6)]


def test_a_record_outside_a_dist_info_is_checked_for_form_only(tmp_path):
    assert check(write(tmp_path, {"RECORD": row("gone.py", "x")}) / "RECORD").json == []


def test_an_unsafe_fix_rewrites_a_record_from_the_files(site):
    write(site, {"demo/a.py": "n = 66\n"})
    assert check(site, "--fix").status == 1
    assert check(site, "--fix", "--unsafe-fixes").status == 0
    assert row("demo/a.py", "n = 66\n") in (site / "demo-1.0.dist-info/RECORD").read_text()


@pytest.mark.parametrize("maker", ["venv", "virtualenv", "uv"])
def test_fresh_environments_are_clean(tmp_path, maker, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("VIRTUALENV_OVERRIDE_APP_DATA", str(tmp_path / "virtualenv"))
    package, env = wheel(tmp_path / "wheels", FILES | SCRIPTS), tmp_path / "env"
    if maker == "uv":
        run(sys.executable, "-m", "uv", "venv", "--offline", "-p", sys.executable, env)
        run(sys.executable, "-m", "uv", "pip", "install", "--offline", "-p", env, package)
    else:
        run(sys.executable, "-m", maker, env)
        run(env / "bin/python", "-m", "pip", "install", "--no-index", package)
    run(env / "bin/python", "-c", "import demo.a")
    assert beyond_the_seeds(env) == []
    assert set(beyond_the_seeds(env, "--wheels", tmp_path / "wheels")) <= {"not-checked"}
    for cache in list(env.rglob("__pycache__")):
        shutil.rmtree(cache)
    assert beyond_the_seeds(env) == []
    write(env, {"bin/tool": "#!/bin/sh\nevil\n"})
    assert beyond_the_seeds(env) == ["hash-mismatch", "size-mismatch"]


def test_the_environment_of_these_tests_is_clean():
    """It has an editable install, compiled modules and scripts."""
    assert beyond_the_seeds(sys.prefix) == []
