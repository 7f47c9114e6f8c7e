"""`summary` and `check` on a bump of a lock file."""

import pytest

from support.builders import wheel, write
from support.bumps import Bump
from support.checks import check, cli, summary
from support.git import commit, git
from support.locks import WRITERS, lock_diff, made_up, uv_lock
from support.needs import EXAMPLES


@pytest.fixture
def bump(tmp_path, monkeypatch, request):
    made = Bump(tmp_path, getattr(request, "param", "uv.lock"))
    monkeypatch.chdir(made.project)
    return made


def packages(result):
    return {p["name"]: (p["status"], p["old"], p["new"]) for p in result["packages"]}


@pytest.mark.parametrize("bump", WRITERS, indirect=True)
def test_each_package_is_listed_and_read(bump):
    result = summary(bump.diff, "--wheels", bump.wheels)
    assert packages(result) == {
        "calm": ("changed", ["2.0"], ["2.1"]),
        "fresh": ("added", [], ["0.1"]),
        "gone": ("removed", ["3.0"], []),
        "loud": ("changed", ["1.0"], ["1.1"]),
    }
    assert {package["lock"] for package in result["packages"]} == {bump.lock}
    [signal] = [each for each in result["signals"] if each["kind"] == "capability-added"]
    assert [signal[key] for key in ("package", "subject", "path", "line")] == [
        *("loud", "process", "loud/__init__.py", 6)
    ]
    assert len(result["evidence"]) == 5
    found = check(bump.diff, "--wheels", bump.wheels)
    assert {each["code"] for each in found.json} == {"capability-added", "top-level-added"}


@pytest.mark.parametrize("arguments", ["", "--package moonphase", "--format markdown"])
def test_the_example(arguments, snapshot, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert cli("summary", "bump/uv.lock.diff", *arguments.split()).out == snapshot


def test_without_files_it_says_that_nothing_was_read(bump):
    assert "0 read, 3 not read" in cli("summary", bump.diff).out
    assert cli("check", bump.diff).out.endswith("Packages: 0 read, 3 not read.\n")
    assert {package["verdict"] for package in summary(bump.diff)["packages"]} == {"not checked"}


@pytest.mark.parametrize("bump", WRITERS, indirect=True)
def test_a_swapped_hash_contradicts_the_lock_and_its_package_is_not_read(bump):
    result = check(bump.with_other_hash(), "--wheels", bump.wheels)
    assert (result.status, result.codes) == (1, ["hash-mismatch"])
    found = summary(bump.diff, "--wheels", bump.wheels)
    assert found["verdict"] == "contradicted"
    assert "capability-added" not in [signal["kind"] for signal in found["signals"]]
    one = summary(bump.diff, "--wheels", bump.wheels, "--package", "loud")
    assert (one["verdict"], one["files"]) == ("contradicted", [])


def test_one_missing_package_fails_and_does_not_stop_the_rest(bump):
    next(bump.wheels.glob("calm-2.1*")).unlink()
    for command in ("summary", "check"):
        result = cli(command, bump.diff, "--wheels", bump.wheels)
        assert (result.status, "calm 2.0 → 2.1" in result.err) == (2, True)
        assert "subprocess.run" in result.out
        assert "2 read, 1 not read" in result.out
    assert cli("summary", bump.diff, "--wheels", bump.wheels, "--package", "loud").status == 0


@pytest.mark.parametrize("arguments", ["summary", "summary --package loud", "approve"])
def test_a_lock_past_a_limit_is_a_failure_that_names_the_limit(bump, arguments):
    result = cli(*arguments.split(), bump.diff, "--limit", "lock-lines=3")
    assert (result.status, "raise limits.lock-lines" in result.err) == (2, True)


def test_one_package_is_all_that_is_downloaded_for_it(bump, monkeypatch):
    with bump.on_an_index() as (variables, asked):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        found = summary(bump.diff, "--fetch", "--package", "Loud")
        assert {path.split("/")[1] for path in asked} == {"loud"}
    assert "loud/__init__.py" in [file["path"] for file in found["files"]]
    assert [package["name"] for package in found["packages"]] == ["loud"]


def test_an_unknown_package_names_those_that_there_are(bump):
    result = cli("summary", bump.diff, "--package", "lout")
    assert (result.status, "calm, fresh, gone, loud" in result.err) == (2, True)


@pytest.mark.parametrize("evidence", ["--repo", "--root old", "--root new"])
def test_the_whole_files_name_a_package_that_the_hunks_do_not(tmp_path, monkeypatch, evidence):
    many = made_up("many", "1.0", [f"cp3{n}-none-any" for n in range(12)])
    old = WRITERS["requirements.txt"]([many])
    new = old.replace(many.files[8].sha256, "ab" * 32)
    for text in (old, new):
        commit(tmp_path / "repo", {"requirements.txt": text})
    write(tmp_path, {"old/requirements.txt": old, "new/requirements.txt": new})
    write(tmp_path, {"x.diff": git(tmp_path / "repo", "diff", "HEAD^").stdout})
    monkeypatch.chdir(tmp_path)
    alone = summary("x.diff")
    assert (alone["packages"], bool(alone["unknown"])) == ([], True)
    whole = summary("x.diff", *evidence.split(), *["repo"] * (evidence == "--repo"))
    assert packages(whole) == {"many": ("changed", ["1.0"], ["1.0"])}
    assert [(s["kind"], s["subject"]) for s in whole["signals"]] == [("artifact-changed", "many")]


def test_pure_reformatting_is_collapsed(tmp_path):
    old = uv_lock([made_up("idna", "3.6")])
    new = old.replace(" }", ', upload-time = "2023-11-25T15:40:52Z" }').replace(
        'simple", upload-time = "2023-11-25T15:40:52Z"', 'simple"'
    )
    write(tmp_path, {"x.diff": lock_diff("uv.lock", old, new)})
    found = summary(tmp_path / "x.diff")
    assert ([file["group"] for file in found["files"]], found["packages"]) == (["Reformatted"], [])


def test_a_lock_inside_a_release_is_not_gone_into(tmp_path):
    old, new = (
        wheel(tmp_path, {"demo/uv.lock": uv_lock([made_up("idna", idna)])}, version)
        for version, idna in (("1.0", "3.6"), ("1.1", "3.7"))
    )
    cli("diff", old, new, "-o", tmp_path / "x.diff")
    assert summary(tmp_path / "x.diff", "--wheels", tmp_path)["packages"] == []


def test_a_single_release_is_described(bump):
    found = summary(next(bump.wheels.glob("loud-1.1*")))
    assert {file["status"] for file in found["files"]} == {"added"}
    assert [each["kind"] for each in found["evidence"]] == ["wheel"]
    assert "capability-added" in [signal["kind"] for signal in found["signals"]]
