"""The server that the .vsix bundles, under Windows Python."""

import subprocess

import pytest

from support.builders import numbered, wheels, write
from support.checks import cli
from support.client import CAPABILITIES, Client, position
from support.sdists import sdists
from support.wine import local, on_z, uri

pytestmark = pytest.mark.windows

PATCH = "--- a/f.py\n+++ b/f.py\n@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n line 6\n"
DRIVES = ("z%3A", "Z:", "z:", "Z%3a")
AS_FILES = CAPABILITIES | {"workspace": {"workspaceEdit": {"documentChanges": True}}}
"""A client that is given views as files."""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("my project é")


def start(wine, home):
    folders = {f"HUNKWISE_{name}_DIR": on_z(home / name) for name in ("CACHE", "STATE")}
    client = Client(wine.server, env=wine.environment(**folders), stderr=subprocess.PIPE)
    return client.start(None, AS_FILES, workspaceFolders=[{"uri": uri(home), "name": "home"}])


def stop(client):
    client.request("shutdown")
    client.notify("exit")
    assert (client.process.wait(30), client.process.stderr.read()) == (0, b"")


@pytest.fixture(scope="module")
def server(wine, home):
    client = start(wine, home)
    yield client
    stop(client)


@pytest.fixture
def folder(home, request):
    """A project of its own, within the workspace."""
    return write(home / request.node.name[5:25], {".git/HEAD": ""})


def test_every_spelling_names_one_document_and_one_review(wine, home, server, folder):
    path = write(folder, {"f.py": numbered(9), "a+b.diff": PATCH}) / "a+b.diff"
    opened = server.open(uri(path), PATCH)
    assert server.diagnostics(opened) == []
    for drive in DRIVES:
        spelt = uri(path, drive).replace("%2B", "+")
        assert server.ask("documentSymbol", spelt)[0]["name"] == "f.py"
        server.command("setNote", uri=spelt, position=position(4), text=f"by {drive}")
    server.command("markViewed", uri=opened, path="f.py")
    server.close(uri(path, "Z:"))
    assert server.ask("documentSymbol", opened) is None

    other = start(wine, home)
    again = other.open(uri(path, "Z:"), PATCH)
    assert [note["text"] for note in other.command("notes", uri=again)] == ["by Z%3a"]
    assert other.command("changedFiles", uri=again)["viewed"] == 1
    stop(other)
    assert len(list((home / "STATE/reviews").glob("*.json"))) == 1


def test_unsaved_text_is_found_under_the_clients_spelling(server, folder):
    file = write(folder, {"f.py": numbered(9)}) / "f.py"
    patch = server.open(uri(folder / "p.diff", "Z:"), PATCH)
    server.open(uri(file), "typed\n" * 7 + numbered(9), "python")
    [found] = server.at("definition", patch, 3, 3)
    assert (local(found["uri"]), found["range"]["start"]["line"]) == (file, 10)
    [change] = server.actions(patch, 4)["Apply this hunk to f.py"]["edit"]["documentChanges"]
    assert change["textDocument"]["version"] == 1


def test_a_hunk_is_applied_to_a_crlf_file_with_crlf(server, folder):
    write(folder, {"f.py": numbered(9).replace("\n", "\r\n")})
    patch = server.open(uri(folder / "p.diff"), PATCH.replace("\n", "\r\n"))
    assert "five\\r\\n" in repr(server.actions(patch, 4)["Apply this hunk to f.py"]["edit"])


def test_views_open_twice_under_names_that_windows_can_store(server, folder):
    names = ["demo/a.py", "demo/aux.py", "con/x.py", "demo/dot./b ", "demo/a:b?.py"]
    names.append("/".join(["long" * 20] * 4))
    old, new = (dict.fromkeys(names, f"{side}\n") for side in ("old", "new"))
    text = cli("diff", *wheels(folder, old, new)).out
    opened = server.open(uri(folder / "up.diff"), text)
    for name in names:
        view = local(server.command("sideBySide", uri=opened, path=name)["new"])
        assert view.read_text() == "new\n"
        assert not view.stat().st_mode & 0o222
        assert len(on_z(view)) < 260
        view.chmod(0o600)
        view.write_text("stale")
        view.chmod(0o400)
        assert local(server.command("sideBySide", uri=opened, path=name)["new"]) == view
        assert view.read_text() == "new\n"


@pytest.mark.parametrize("build", [wheels, sdists])
def test_an_archive_that_was_just_read_can_be_replaced_and_deleted(wine, server, home, build):
    folder = home / build.__name__
    old, new = build(folder / "dist", {"demo/a.py": "a = 1\n"}, {"demo/a.py": "a = 2\n"})
    _, rebuilt = build(folder / "next", {"demo/a.py": "a = 1\n"}, {"demo/a.py": "a = 3\n"})

    def compared():
        view = server.command("compareWheels", old=on_z(old), new=uri(new))
        return local(view["uri"]).read_text()

    assert "+a = 2" in compared()
    # By a Windows program, since Linux would not mind an open file.
    wine.python(f"import os; os.replace({on_z(rebuilt)!r}, {on_z(new)!r})")
    assert "+a = 3" in compared()
    wine.python(f"import shutil; shutil.rmtree({on_z(new.parent)!r})")
    assert not new.parent.exists()


def test_a_large_python_file_is_read_by_the_worker(server, folder):
    old = "".join(f"def f{number}():\r\n    return {number}\r\n" for number in range(1500))
    new = old + "import subprocess\r\nsubprocess.run(['x'])\r\n"
    text = cli("diff", *wheels(folder, {"demo/a.py": old}, {"demo/a.py": new})).out
    opened = server.open(uri(folder / "up.diff"), text)
    server.diagnostics(opened, lambda items: "subprocess.run" in str(items))
    assert "subprocess" in str(server.command("changedFiles", uri=opened)["signals"])
