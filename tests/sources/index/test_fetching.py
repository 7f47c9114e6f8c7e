"""What the commands that download do, from the command line and in the server."""

import subprocess
import sys
from pathlib import Path

import pytest

from hunkwise.cli import terminal
from support.builders import distribution, wheel, wheels, write
from support.checks import check, cli, summary
from support.index import PASSWORD


@pytest.fixture(autouse=True)
def index(public, tmp_path, env):
    """Has two releases, of which `forged.diff` gives a false account."""
    pair = wheels(tmp_path / "published", {"demo/a.py": "old\n"}, {"demo/a.py": "new\n"})
    other = wheel(tmp_path / "published", {"demo/a.py": "other\n"}, "1.1", tags="cp27-none-win32")
    write(Path(), {"forged.diff": cli("diff", *pair).out.replace("+new", "+bad")})
    public.publish([other, *pair])
    env(PIP_INDEX_URL=public.url_with_password)
    return public


@pytest.fixture(params=["beside", "dist", "setting", "flat cache", "cache"])
def look_alikes(request, own_folders):
    """A folder of wheels that are named like the index's, and that `upgrade.diff` is true to."""
    folder = {
        "beside": Path.cwd(),
        "dist": Path.cwd() / "dist",
        "setting": Path.cwd() / "vendor",
        "flat cache": own_folders / "cache/wheels",
        "cache": own_folders / "cache/wheels" / ("0" * 64),
    }[request.param]
    pair = wheels(folder, {"demo/a.py": "old\n"}, {"demo/a.py": "bad\n"})
    write(Path(), {"upgrade.diff": cli("diff", *pair).out})
    if request.param == "setting":
        write(Path(), {"pyproject.toml": '[tool.hunkwise]\nwheels = "vendor"\n'})
    return folder


def test_nothing_is_fetched_unless_asked(index, launch):
    assert check("forged.diff").codes == []
    server = launch().start(Path.cwd())
    uri = server.open(Path.cwd() / "forged.diff")
    assert server.diagnostics(uri) == []
    assert index.requests == []
    server.command("fetchWheels", uri=uri)
    assert [item["code"] for item in server.diagnostics(uri, bool)] == ["context-mismatch"]


@pytest.mark.parametrize("as_json", [False, True])
def test_fetching_picks_by_tags_and_caches(index, as_json):
    index.json, index.private = as_json, True
    assert check("forged.diff", "--fetch").codes == ["context-mismatch"]
    assert not any("win32" in path for path in index.requests)
    index.requests.clear()
    assert check("forged.diff", "--fetch").codes == ["context-mismatch"]
    assert set(index.requests) == {"/simple/demo/"}


def test_a_pinned_name_is_fetched():
    assert "-old\n+new\n" in cli("diff", "Demo==1.0", "demo==1.1.0").out
    assert summary("demo==1.0", "demo==1.1")["files"][0]["path"] == "demo/a.py"


def test_an_installed_distribution_fetches_its_wheel():
    write(Path("site-packages"), distribution({"demo/a.py": "bad\n"}))
    assert check("site-packages", "--fetch").codes == ["hash-mismatch"]


def test_only_the_wheels_option_outranks_the_index(look_alikes, index):
    assert check("upgrade.diff", "--strict").status == 0
    assert check("upgrade.diff", "--fetch", "--wheels", look_alikes).status == 0
    assert "+bad\n" in cli("diff", "demo==1.0", "demo==1.1", "--wheels", look_alikes).out
    assert index.requests == []
    assert "context-mismatch" in check("upgrade.diff", "--fetch").codes
    assert "+new\n" in cli("diff", "demo==1.0", "demo==1.1").out


def test_look_alikes_do_not_stand_in_for_an_index_that_is_down(look_alikes, index):
    index.go_down()
    assert check("upgrade.diff", "--fetch").status == 2
    assert cli("diff", "demo==1.0", "demo==1.1").status == 2


def test_look_alikes_do_not_outrank_the_servers_downloads(look_alikes, launch):
    server = launch().start(Path.cwd())
    uri = server.open(Path.cwd() / "upgrade.diff")
    assert server.diagnostics(uri) == []
    server.command("fetchWheels", uri=uri)
    assert "context-mismatch" in [item["code"] for item in server.diagnostics(uri, bool)]
    found = server.command("compareWheels", old="demo==1.0", new="demo==1.1")
    assert "+new\n" in server.content(found["uri"])


def test_the_user_is_told_when_a_receipt_stands_in_for_the_index(index, launch):
    assert check("forged.diff", "--fetch").codes == ["context-mismatch"]
    index.go_down()
    result = check("forged.diff", "--fetch")
    assert result.codes == ["context-mismatch"]
    assert "last served it" in result.err
    server = launch().start(Path.cwd())
    server.command("fetchWheels", uri=server.open(Path.cwd() / "forged.diff"))
    assert "last served it" in server.wait_for("window/showMessage")["message"]


def test_a_download_leaves_a_stderr_that_is_no_terminal_empty():
    command = [sys.executable, "-m", "hunkwise", "diff", "demo==1.0", "demo==1.1"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "+new\n" in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize("is_terminal", [False, True])
def test_slow_work_is_shown_only_on_a_terminal(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", -60)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    type(terminal.progress)()("Downloading", 1, 2)
    assert capsys.readouterr().err == ("\r\x1b[KDownloading 50%" if is_terminal else "")


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ({"status": 404}, "not found"),
        ({"status": 401}, "refused access"),
        ({"status": 403}, "refused access"),
        ({"status": 503}, "HTTP 503"),
        ({"status": 204}, "HTTP 204"),
        ({"serve": lambda data: data[::-1]}, "but the index says"),
        ({"serve": lambda data: data[:50]}, "broke off"),
        ({"redirects": {"/simple/demo/": "/simple/demo/"}}, "cannot be used"),
        ({"link_prefix": "http://[bad/"}, "cannot be read"),
        ({}, "offline"),
    ],
)
def test_each_failure_is_clear_and_leaves_no_wheel(index, own_folders, failure, words):
    vars(index).update(failure)
    if not failure:
        index.go_down()
    for result in cli("check", "forged.diff", "--fetch"), cli("diff", "demo==1.0", "demo==1.1"):
        assert result.status == 2
        assert words in result.err
        assert PASSWORD not in result.err + result.out
    assert list((own_folders / "cache/wheels").rglob("*")) == []
    assert not any(PASSWORD in path.read_text() for path in own_folders.rglob("*.json"))
