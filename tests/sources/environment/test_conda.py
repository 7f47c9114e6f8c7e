"""conda environments, whose files are held to `conda-meta/`."""

import json

import pytest

from support import needs
from support.builders import distribution, wheel, write
from support.checks import check
from support.environments import (
    FILES,
    INFO,
    LAUNCHER,
    SCRIPTS,
    SITE,
    conda_meta,
    forge,
    messages,
    run,
    tally,
)

AS_BUILT = {
    **FILES,
    "INFO/INSTALLER": "pip\n",
    "INFO/entry_points.txt": SCRIPTS["INFO/entry_points.txt"],
    "../../../bin/demo": "of the build",
    "../../../bin/demo3.11": "left out",
}
BY_CONDA = {f"{INFO}/INSTALLER": "conda", "demo/a.py": "n = 7\n", "demo/b.py": "", "demo.pth": ""}


@pytest.fixture(params=[SITE, "site-packages"], ids=["as installed", "as a noarch archive has it"])
def site(request, tmp_path):
    built = distribution(AS_BUILT)
    files = {path: text for path, text in built.items() if "bin/" not in path} | BY_CONDA
    recorded = {f"{request.param}/{path}": text for path, text in files.items()}
    launcher = {"bin/demo": LAUNCHER.format(tmp_path / "env")}
    conda_meta(write(tmp_path / "env", launcher), recorded, unhashed=["bin/demo"])
    return write(tmp_path / "env" / SITE, files)


def test_what_conda_wrote_is_verified(site):
    write(site.parents[2] / "pkgs/demo/site-packages", {"x.pth": ""})
    assert check(site.parents[2]).json == []
    assert tally(site) == (9, 0, 0)


@pytest.mark.parametrize("path", [*BY_CONDA, "demo/data.txt", "../../../bin/demo"])
def test_an_edited_file_is_found(site, path):
    result = check(write(site, {path: "evil"}))
    assert result.codes == ["hash-mismatch"]
    assert messages(result).startswith(path)


@pytest.mark.parametrize("path", ["demo/a.py", "demo/b.py", "demo.pth", "../../../bin/demo"])
def test_a_deleted_file_is_found(site, path):
    (site / path).unlink()
    assert check(site).codes == ["missing-file"]


def test_an_edit_to_record_hides_nothing(site):
    forge(site, {"demo/a.py": "evil"})
    result = check(site)
    assert result.codes == ["hash-mismatch"] * 2
    assert "demo/a.py was changed" in messages(result)


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_what_pip_put_in_its_place_is_held_to_its_record(site, version):
    for path in [*site.rglob("*.*"), *(site / INFO).iterdir()]:
        if path.is_file():
            path.unlink()
    (site / INFO).rmdir()
    write(site, distribution({"demo/a.py": "new", "INFO/INSTALLER": "pip\n"}, version))
    assert check(site).json == []


@pytest.mark.parametrize(
    "text", ["", "[]", json.dumps({"files": [1], "paths_data": 2}), "[" * 10**5], ids=len
)
def test_a_damaged_record_of_condas_vouches_for_nothing(site, text):
    write(site.parents[2], {"conda-meta/demo-1.0-0.json": text})
    assert check(site).status == 1


@pytest.mark.network
def test_a_real_conda_environment(tmp_path):
    micromamba = needs.program("micromamba", "conda install -c conda-forge micromamba")
    env, packages = tmp_path / "env", ("python=3.12", "pip", "numpy", "requests")
    channel = ("--override-channels", "-c", "conda-forge")
    run(micromamba, "create", "-y", "--always-copy", "-p", env, *channel, *packages)
    run(env / "bin/python", "-m", "pip", "install", "--no-index", wheel(tmp_path, FILES | SCRIPTS))
    assert check(env).json == []
    site = env / "lib/python3.12/site-packages"
    edited = ["requests/api.py", "numpy/__config__.py", "setuptools/dist.py", "../../../bin/pip"]
    for path in edited:
        (site / path).write_bytes((site / path).read_bytes() + b"import evil\n")
    result = check(env)
    assert result.codes == ["hash-mismatch"] * len(edited)
    assert {item["message"].split()[0] for item in result.json} == set(edited)
