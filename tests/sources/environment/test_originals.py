"""Installed distributions against their wheels, whatever the environment says of itself."""

import hashlib
import json

import pytest

from hunkwise.sources.evidence import Cause
from support.builders import distribution, wheel, write
from support.checks import analyse, check
from support.environments import (
    FILES,
    INFO,
    LAUNCHER,
    SITE,
    conda_meta,
    forge,
    messages,
    set_rows,
    tally,
)
from support.index import Index, forget_settings, running

EVIL = {"demo/a.py": "evil\n"}
ORIGIN = f"{INFO}/direct_url.json"
EDITABLE = '{"url": "file:///src", "dir_info": {"editable": true}}'


@pytest.fixture
def wheels(tmp_path):
    return wheel(tmp_path / "index/demo", FILES).parent


@pytest.fixture
def index(wheels, monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path / "home")
    with running(Index(wheels.iterdir())) as index:
        monkeypatch.setenv("PIP_INDEX_URL", index.url)
        monkeypatch.setenv("PIP_RETRIES", "0")
        yield index


def test_an_edited_record_is_caught_by_the_original_wheel(site, wheels):
    assert check(site, "--wheels", wheels).json == []
    (site / "demo/data.txt").unlink()
    write(site, distribution({"demo/__init__.py": "", **EVIL, "evil.pth": ""}))
    assert check(site).json == []
    codes = check(site, "--wheels", wheels).codes
    assert sorted(codes) == ["hash-mismatch", "missing-file", "unrecorded-file"]
    assert tally(site, wheels=wheels) == (3, 3, 0)


DISGUISES = {
    "empty origin": lambda site: forge(site, {ORIGIN: "{}"}),
    "editable": lambda site: forge(site, {ORIGIN: EDITABLE}),
    "tags": lambda site: forge(site, {f"{INFO}/WHEEL": "Tag: cp27-none-win32\n"}),
    "no version": lambda site: (site / INFO).rename(site / "demo.dist-info"),
    "other name": lambda site: (site / INFO).rename(site / "other-2.dist-info"),
    "no RECORD": lambda site: (site / INFO / "RECORD").unlink(),
    "empty RECORD": lambda site: write(site, {f"{INFO}/RECORD": ""}),
    "no row": lambda site: set_rows(site, {"demo/a.py": None}),
    "no hash": lambda site: set_rows(site, {"demo/a.py": "demo/a.py,,"}),
    "second owner": lambda site: write(site, distribution(EVIL, name="other")),
    "conda": lambda site: (
        write(site, {f"{INFO}/INSTALLER": "conda"}),
        conda_meta(
            site.parents[2], {f"{SITE}/demo/a.py": "evil\n", f"{SITE}/{INFO}/INSTALLER": "conda"}
        ),
    ),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_nothing_in_the_environment_turns_off_a_given_wheel(site, wheels, disguise):
    forge(site, EVIL)
    DISGUISES[disguise](site)
    result = check(site, "--wheels", wheels)
    errors = [item["message"] for item in result.json if item["severity"] == "error"]
    assert any(
        text.startswith("demo/a.py was changed") and "demo-1.0-py3" in text for text in errors
    )


@pytest.mark.parametrize(
    "path",
    [
        "{site}/x.pth",
        "../site-packages/x.pth",
        "demo/__pycache__/../../x.pth",
        "../sitecustomize.py",
        "../../../bin/ls",
        "bin/x.py",
        f"{INFO}/entry_points.txt",
    ],
)
def test_a_listed_file_that_the_wheel_lacks_is_an_error(site, wheels, path):
    forge(site, {path.format(site=site): "import os"})
    result = check(site, "--wheels", wheels)
    assert (result.status, result.codes) == (1, ["unrecorded-file"])


def test_a_hook_that_only_conda_meta_vouches_for_is_not_checked(site, wheels):
    conda_meta(write(site, {"x.pth": ""}).parents[2], {f"{SITE}/x.pth": ""})
    assert "x.pth was not checked" in messages(check(site, "--wheels", wheels))


def test_the_wheel_verifies_a_row_without_a_hash(site, wheels):
    set_rows(site, {"demo/a.py": "demo/a.py,,"})
    assert check(site, "--wheels", wheels).json == []
    assert tally(site, wheels=wheels) == (5, 0, 0)


def install_commands(site, folder):
    entry_points = {f"{INFO}/entry_points.txt": "[console_scripts]\ndemo = demo:main\n"}
    wheel(folder, FILES | entry_points | {"DATA/scripts/tool": "#!python\nprint(1)\n"})
    own = f"#!{site.parents[2]}/bin/python\n"
    bodies = {"demo": LAUNCHER.partition("\n")[2], "tool": "print(1)\n"}
    forge(site, entry_points | {f"../../../bin/{name}": own + bodies[name] for name in bodies})
    result = check(site, "--wheels", folder, "--strict")
    assert (result.status, result.json) == (0, [])


@pytest.mark.parametrize("name", ["demo", "tool"])
@pytest.mark.parametrize(
    "start",
    [
        "#!/tmp/evil/python",
        "#!/usr/bin/python3",
        "#!/tmp/evil {}/bin/python",
        "#!/usr/bin/env evil python",
        "#!{}/bin/python-evil",
        "#!bin/python",
        "#!/bin/sh\n'''exec' '/tmp/an evil/python' \"$0\" \"$@\"\n' '''",
    ],
)
def test_a_command_that_starts_another_interpreter_is_not_verified(site, tmp_path, name, start):
    install_commands(site, tmp_path / "w")
    path = f"../../../bin/{name}"
    body = (site / path).read_text().partition("\n")[2]
    forge(site, {path: f"{start.format(site.parents[2])}\n{body}"})
    result = check(site, "--wheels", tmp_path / "w", "--strict")
    assert (result.status, result.codes) == (1, [])
    assert "which is not this environment's Python" in messages(result)


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("name", ["demo", "tool"])
def test_a_deleted_command_is_missing(site, tmp_path, name, listed):
    install_commands(site, tmp_path / "w")
    (site / f"../../../bin/{name}").unlink()
    set_rows(site, {} if listed else {f"../../../bin/{name}": None})
    assert check(site, "--wheels", tmp_path / "w").codes == ["missing-file"]


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("demo", LAUNCHER + "import evil\n"),
        ("demo", LAUNCHER.replace("from demo", "from evil")),
        ("demo", LAUNCHER.replace("import sys", "import sys; sys.argv[0] = evil()")),
        ("demo", LAUNCHER.replace("python", "python -cimport evil#python")),
        ("tool", "import evil\nprint(1)\n"),
        ("tool", "#!/bin/sh\n'''exec' $(evil)/python \"$0\" \"$@\"\n' '''\nprint(1)\n"),
    ],
)
def test_commands_are_held_to_the_wheel(site, tmp_path, name, content, listed):
    install_commands(site, tmp_path / "w")
    forge(site, {f"../../../bin/{name}": content.format(site.parents[2])})
    if not listed:
        set_rows(site, {f"../../../bin/{name}": None})
    assert check(site, "--wheels", tmp_path / "w").codes == ["hash-mismatch"]


@pytest.mark.parametrize(
    ("name", "version", "cause"),
    [("other", "1.0", Cause.NOT_OFFERED), ("Demo", "1.1", Cause.NOT_FOUND)],
)
def test_without_its_wheel_no_file_is_verified(site, tmp_path, name, version, cause):
    folder = wheel(tmp_path / "w", FILES, version, name).parent
    analysis = analyse("", record=True, path=site / INFO / "RECORD", wheels=folder)
    assert analysis.evidence.no_original.cause is cause
    assert tally(site, wheels=folder) == (0, 0, 5)


def test_the_wheel_with_the_installed_tags_is_chosen(site, wheels):
    wheel(wheels, EVIL, tags="py311-none-any")
    assert check(site, "--wheels", wheels).json == []


def test_fetch_believes_no_origin_that_is_malformed_or_has_the_wheels_hash(site, wheels, index):
    digest = hashlib.sha256(next(wheels.iterdir()).read_bytes()).hexdigest()
    for origin in (
        {},
        [],
        {"url": "file:///a.whl", "archive_info": {"hashes": {"sha256": digest}}},
    ):
        forge(site, EVIL | {ORIGIN: json.dumps(origin)})
        assert check(site, "--fetch").codes == ["hash-mismatch"]


@pytest.mark.parametrize("origin", [EDITABLE, '{"url": "file:///a.whl", "archive_info": {}}'])
def test_fetch_says_why_a_local_build_is_not_held_to_the_index(site, wheels, index, origin):
    forge(site, EVIL | {ORIGIN: origin})
    for expected in ("demo/a.py was not checked", "Not checked against its wheel"):
        result = check(site, "--fetch")
        [note] = result.json
        assert (result.status, note["code"]) == (0, "not-checked")
        assert expected in note["message"]
        assert "direct_url.json says" in note["message"]
        index.publish([])


def test_fetch_notes_a_conda_build_of_a_release_that_the_index_lacks(site, index, tmp_path):
    index.publish([wheel(tmp_path, FILES, "2.0")])
    DISGUISES["conda"](site)
    forge(site, EVIL)
    result = check(site, "--fetch")
    assert result.status == 0
    assert "conda has builds of its own" in messages(result)
    assert check(site, "--fetch", "--strict").status == 1


@pytest.mark.parametrize("failure", [401, 503, "down", "no index"])
def test_a_local_build_does_not_excuse_an_index_that_fails(site, index, monkeypatch, failure):
    forge(site, {ORIGIN: EDITABLE})
    if failure == "down":
        index.go_down()
    elif failure == "no index":
        monkeypatch.setenv("PIP_NO_INDEX", "1")
    else:
        index.status = failure
    result = check(site, "--fetch")
    assert result.status == 2
    assert "cannot fetch demo 1.0" in result.err


def test_offline_a_local_build_goes_by_what_the_index_said(site, index, monkeypatch):
    forge(site, {ORIGIN: EDITABLE})
    index.publish([])
    for offline, status in (("1", 2), ("0", 0), ("1", 0)):
        monkeypatch.setenv("UV_OFFLINE", offline)
        assert check(site, "--fetch").status == status


def test_fetch_fails_where_the_index_lacks_an_ordinary_install(site, index):
    index.publish([])
    assert check(site, "--fetch").status == 2


def test_fetch_fails_where_the_tags_lead_to_no_wheel(site, index):
    forge(site, {f"{INFO}/WHEEL": "Tag: cp27-none-win32\n"})
    assert check(site, "--fetch").status == 2
