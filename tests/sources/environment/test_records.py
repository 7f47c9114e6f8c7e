"""Installed distributions against their own RECORD, and the files that none lists."""

import pytest

from hunkwise.changes.analysis import Analysis
from hunkwise.changes.verify.file_verdict import tally_of
from hunkwise.changes.verify.model import Tally
from hunkwise.changes.verify.strays import check_strays
from hunkwise.rules.engine import find_all
from hunkwise.settings import Settings
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.environment import Site
from hunkwise.sources.evidence import Evidence
from hunkwise.sources.resolve import read_record
from hunkwise.sources.watch import Watch
from support.builders import distribution, row, wheel, write
from support.checks import analyse, check
from support.environments import FILES, INFO, messages, set_rows, tally


@pytest.mark.parametrize(
    "target", ["demo-1.0.dist-info/RECORD", "demo-1.0.dist-info", ".", "../../..", "../../../.."]
)
def test_edited_deleted_and_unrecorded_files_are_found_from_any_level(site, target):
    assert check(site / target).json == []
    write(site, {"demo/a.py": "n = 66\n", "demo/sub/new.py": ""})
    (site / "demo/data.txt").unlink()
    result = check(site / target)
    assert result.codes == ["hash-mismatch", "missing-file", "unrecorded-file"]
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
    result = check(write(tmp_path, {"setup.py": ""}))
    assert result.codes == ["hunk-count"]
    assert "evil.pth (and 1 other file) was not checked" in messages(result)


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


@pytest.mark.parametrize(
    "files",
    [
        {"x.pth": "import os", "x.egg-info": ""},
        {"x.pth": "import os", "y.egg-info/top_level.txt": "x\n"},
        {"x.pth": "import os", "x-1.dist-info/RECORD": ""},
        {"x.pth": "import os", "y.egg-info/installed-files.txt": "../x.pth\n"},
        {"x.pth": "import os", "y.dist-info": "x.pth,,\n"},
        {"sitecustomize/__init__.py": "", "sitecustomize.egg-info": ""},
        {"x.start": "os:abort"},
        {"easy-install.pth": "/src\nimport os\n"},
        {"easy-install.pth": "\ufeffimport\tos\n"},
        {"easy-install.pth": "/src\rimport os\n"},
        {"_virtualenv.pth": "import _virtualenv, os"},
        {"bin/x.py": ""},
        {"__pycache__/x.py": ""},
        {"demo/sub/x.py": "", "y.egg-info/installed-files.txt": "../demo/sub/other.txt\n"},
        {f"{INFO}/entry_points.txt": "[pytest11]\nx = os\n"},
        {"x.pth": "", "pyvenv.cfg": "", "lib/python3/site-packages/README": ""},
        {"x.pth": "", "../pyvenv.cfg": ""},
    ],
    ids=lambda files: " ".join(files),
)
def test_no_name_or_neighbour_excuses_code_that_nothing_records(site, files):
    write(site, files)
    for target in (site, site.parents[2]):
        result = check(target)
        assert result.codes == ["unrecorded-file"]
        assert next(iter(files)) in messages(result)


@pytest.mark.parametrize(
    "files",
    [
        {"x.py": "", "x.egg-info": ""},
        {"x/a.py": "", "y.egg-info/top_level.txt": "x\n"},
        {"x.py": "", "x-1.dist-info/METADATA": ""},
        {"x.py": "", "x-1.dist-info/RECORD": ""},
        {"demo/x.py": "", "y.egg-info/installed-files.txt": "../demo/x.py\n"},
        {"_virtualenv.pth": "import _virtualenv", "_virtualenv.py": ""},
        {"easy-install.pth": "import sys; sys.__plen = len(sys.path)\n/src\n"},
    ],
    ids=lambda files: " ".join(files),
)
def test_code_with_no_hash_anywhere_is_counted_as_not_checked(site, files):
    assert [item["code"] for item in check(write(site, files)).json] == ["not-checked"]
    strays = list(check_strays(Site(site, Settings().limits, Watch()), wheels_offered=False))
    assert next(iter(files)) in {file.path for file in strays}
    assert tally_of(strays) == Tally(unchecked=len(strays))
    assert check(site, "--strict").status == 1


@pytest.mark.parametrize("link", ["demo/a", "sitecustomize", "other", "x-1.dist-info"])
def test_a_linked_folder_is_reported(site, tmp_path, link):
    (site / link).symlink_to(write(tmp_path / "elsewhere", {"__init__.py": "", "RECORD": ""}))
    result = check(site)
    assert (result.status, result.codes) == (1, ["unrecorded-file"])
    assert f"{link}/" in messages(result)


def test_a_linked_site_packages_is_checked_once(site, tmp_path):
    write(site, {"x.pth": ""})
    (tmp_path / "env/lib64").symlink_to("lib")
    assert check(tmp_path / "env").codes == ["unrecorded-file"]
    site.symlink_to(site.rename(tmp_path / "moved"))
    (tmp_path / "env/pyvenv.cfg").unlink()
    assert check(tmp_path / "env").codes == ["unrecorded-file"]


def test_a_pyvenv_cfg_hides_no_other_environment(site, tmp_path):
    write(site, {"x.pth": ""})
    write(tmp_path, {"pyvenv.cfg": "", "lib/python3/site-packages/README": ""})
    assert check(tmp_path).codes == ["unrecorded-file"]


@pytest.mark.parametrize("blanked", ["demo/a.py,,", "demo/a.py,,6"])
def test_a_row_without_a_hash_is_not_checked(site, blanked):
    set_rows(site, {"demo/a.py": blanked})
    assert messages(check(site)) == "demo/a.py was not checked: its row has no hash"
    assert tally(site) == (4, 0, 1)


def test_the_tally_counts_each_file_once(site):
    assert tally(site) == (5, 0, 0)
    gone = ("demo/__pycache__/gone.pyc", "demo/a.cpython-311.pyc")
    set_rows(site, {path: f"{path},," for path in (*gone, "demo/__pycache__/a.pyc")})
    write(site, {"demo/__pycache__/a.pyc": "", "demo/__pycache__/b.pyc": "", "demo/a.pyc": ""})
    assert (check(site).json, tally(site)) == ([], (5, 0, 3))
    write(site, {"demo/a.py": "n = 66\n", "demo/new.py": ""})
    assert tally(site) == (4, 2, 3)
    (site / INFO / "RECORD").unlink()
    assert tally(site) == (0, 0, 1)


def test_the_tally_of_a_wheel(tmp_path):
    tamper = {"demo/a.py": "x", "new.py": "", f"{INFO}/RECORD.jws": ""}
    own = Wheel(wheel(tmp_path, FILES, tamper=tamper), Settings().limits).distribution
    account = Analysis(read_record(own), Evidence(distribution=own)).distribution_account
    assert account.tally == Tally(verified=4, contradicted=2)
    assert analyse("a.py,,\n", record=True).distribution_account is None


def test_the_distribution_that_wrote_over_a_file_is_named(site):
    result = check(write(site, distribution({"demo/a.py": "n = 7\n"}, name="other")))
    assert result.codes == ["hash-mismatch"]
    assert "other-1.0.dist-info also lists this file" in messages(result)


def test_a_script_whose_row_was_not_updated_names_the_cause(site):
    tool = "../../../bin/tool"
    set_rows(site, {tool: row(tool, "#!python\nprint(1)\n")})
    result = check(write(site, {tool: "#!/env/bin/python3\nprint(1)\n"}))
    assert (result.status, result.codes) == (0, ["hash-mismatch"])
    assert "only in its #!python line" in messages(result)
    assert check(write(site, {tool: "import evil\nprint(1)\n"})).status == 1


@pytest.mark.parametrize(
    ("path", "codes", "status"),
    [
        ("evil.pth", ["unrecorded-file"], 1),
        ("sitecustomize.py", ["unrecorded-file"], 1),
        ("sitecustomize/__init__.py", ["unrecorded-file"], 1),
        ("demo.py", [], 1),
        ("demo/__init__.py", [], 1),
        ("Scripts/activate_this.py", [], 0),
        ("CACHEDIR.TAG", [], 0),
    ],
)
def test_code_in_the_top_folder_counts_only_on_windows(tmp_path, path, codes, status):
    for name, site in (("windows", "Lib"), ("posix", "lib/python3.12")):
        write(tmp_path / name, {"pyvenv.cfg": "", path: "import os\n"})
        write(tmp_path / name / site / "site-packages", distribution({"demo/a.py": "a = 1\n"}))
    result = check(tmp_path / "windows", "--strict")
    assert (result.codes, result.status) == (codes, status)
    assert check(tmp_path / "posix", "--strict").status == 0


@pytest.mark.parametrize(("name", "codes"), [("sitecustomize", ["unrecorded-file"]), ("demo", [])])
def test_a_link_out_of_the_top_folder_is_not_passed(tmp_path, name, codes):
    write(tmp_path, {"env/pyvenv.cfg": "", "outside/__init__.py": "import os\n"})
    write(tmp_path / "env/Lib/site-packages", distribution({"demo/a.py": "a = 1\n"}))
    (tmp_path / "env" / name).symlink_to(tmp_path / "outside")
    result = check(tmp_path / "env", "--strict")
    assert (result.codes, result.status) == (codes, 1)
