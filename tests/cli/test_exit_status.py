"""`check` never exits 0 for something false or unread, and says how much it verified."""

import hashlib
import shutil

import pytest

from support.builders import wheel, wheels, write
from support.checks import check, cli, summary
from support.needs import EXAMPLES

PATCH = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "project"))
    (tmp_path / "project/empty").mkdir()
    return write(tmp_path / "project", {"fix.patch": PATCH, "tree/f": "a\n"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("empty", "no diff, RECORD, wheel or installed distribution found"),
        ("upgrade.diff --wheels empty", "tidewatch"),
        ("fix.patch --wheels wheels", "nothing was checked against wheels"),
        ("fix.patch --fetch", "nothing was checked against wheels"),
        ("wheels --root tree", "none of these paths is a patch"),
    ],
)
def test_what_cannot_be_checked_as_asked_exits_2(arguments, cause):
    result = cli("check", *arguments.split())
    assert (result.status, cause in result.err) == (2, True), result.err
    assert "nothing to report" not in result.out


def test_an_option_need_not_apply_to_every_document():
    assert cli("check", "fix.patch", "upgrade.diff", "--wheels", "wheels").status == 0


def test_the_wheels_option_is_the_only_place_looked_in(project):
    shutil.copytree("wheels", "dist")
    assert cli("check", "upgrade.diff", "--wheels", "empty").status == 2


@pytest.mark.parametrize("disguise", ["\x1b[1m{}\x1b[m", "> {}", "    {}"])
def test_a_diff_that_is_not_read_exits_2_even_with_its_rule_off(project, disguise):
    write(project, {"x.diff": "".join(disguise.format(x) + "\n" for x in PATCH.splitlines())})
    assert cli("check", "x.diff").status == 2
    assert cli("check", "x.diff", "--ignore", "unsupported-format").status == 2


@pytest.mark.parametrize(
    ("arguments", "strict"),
    [
        ("fix.patch", 1),
        ("fix.patch --root tree", 0),
        ("upgrade.diff", 1),
        ("upgrade.diff --wheels wheels", 1),
        ("upgrade.diff --wheels wheels --ignore change-not-shown", 1),
        ("wheels", 0),
    ],
)
def test_strict_needs_everything_verified_and_shown(arguments, strict):
    assert cli("check", *arguments.split()).status == 0
    assert cli("check", *arguments.split(), "--strict").status == strict


def test_strict_names_the_files_that_were_not_checked_and_why(project):
    names = [f"f{number}\x1b" for number in range(7)]
    write(project, {"many.patch": "".join(PATCH.replace("/f", f"/{name}") for name in names)})
    lines = cli("check", "many.patch", "upgrade.diff", "--strict").out.splitlines()
    assert lines[-3:-1] == [
        r"many.patch: not checked: f0\x1b, f1\x1b, f2\x1b, f3\x1b, f4\x1b and 2 more: "
        "there is nothing to check it against",
        "upgrade.diff: not checked: tidewatch/client.py, tidewatch-1.5.0.dist-info/METADATA, "
        "tidewatch-1.5.0.dist-info/RECORD: the wheels are not available",
    ]
    assert ": not checked: " not in cli("check", "many.patch").out


def test_a_project_cannot_silence_a_forgery_under_isolated_or_strict(project):
    write(project, {"pyproject.toml": '[tool.hunkwise]\nselect = ["malformed-hash"]\n'})
    arguments = ("check", "tampered.diff", "--wheels", "wheels")
    assert cli(*arguments).status == 0
    assert "1 contradicted" in cli(*arguments).out.splitlines()[-1]
    assert cli(*arguments, "--strict").status == cli(*arguments, "--isolated").status == 1


def test_the_output_names_the_evidence_by_location_and_hash(project):
    text = cli("check", "upgrade.diff", "--wheels", "wheels").out
    evidence = summary("upgrade.diff", "--wheels", "wheels")["evidence"]
    for path, item in zip(sorted(project.glob("wheels/*")), evidence, strict=True):
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        assert item == {"kind": "wheel", "location": f"wheels/{path.name}", "sha256": sha256}
        assert f"Against wheels/{path.name} (sha256 {sha256}" in text


@pytest.mark.parametrize(
    "arguments",
    [
        "check fix.patch",
        "check fix.patch --root tree",
        "check upgrade.diff",
        "check tampered.diff --wheels wheels",
        "summary upgrade.diff",
        "summary tampered.diff --wheels wheels",
        "summary tampered.diff --wheels wheels --format markdown",
    ],
)
def test_whole_output(arguments, snapshot):
    assert cli(*arguments.split()).out == snapshot


def test_json_output_has_the_tally_beside_it():
    result = check("fix.patch")
    assert (result.json, "0 verified, 1 not checked" in result.err) == ([], True)


def test_diff_never_writes_over_a_wheel(tmp_path):
    old, new = wheels(tmp_path, {"a": "1"}, {"a": "2"})
    (tmp_path / "link.diff").symlink_to(old)
    for target in (new, tmp_path / "link.diff", wheel(tmp_path, {}, "2.0")):
        before = target.read_bytes()
        assert cli("diff", old, new, "-o", target).status == 2
        assert target.read_bytes() == before


@pytest.mark.parametrize("others", [[], ["fix.patch"]])
def test_an_environment_with_nothing_in_it_is_not_passed(project, others):
    write(project, {"env/pyvenv.cfg": "", "env/lib/python3.12/site-packages/README.txt": ""})
    result = cli("check", "env", *others)
    assert (result.status, "env: no diff, RECORD, wheel" in result.err) == (2, True)
    assert "no diff" not in cli("check", ".").err
