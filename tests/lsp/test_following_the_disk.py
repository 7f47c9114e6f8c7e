"""Results follow every file that they rest on."""

import pytest

from hunkwise.changes.diff import comparison
from hunkwise.settings import Limits
from hunkwise.sources.archives.zip import MemberReader
from hunkwise.sources.folder import Folder
from hunkwise.sources.watch import Watch
from support.builders import distribution, numbered, wheel, wheels, write
from support.checks import analyse, cli, findings

RECORD = "demo-1.0.dist-info/RECORD"


def patch(old, new):
    return f"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n top\n-{old}\n+{new}\n end\n"


def codes(items):
    return [item["code"] for item in items if item["severity"] <= 2]


def test_a_second_look_at_a_file_does_not_hide_its_change(tmp_path):
    watch = Watch()
    folder = Folder(write(tmp_path, {"a": "1"}), Limits(), watch)
    assert (folder.read("a"), watch.has_changed()) == (b"1", False)
    write(tmp_path, {"a": "22"})
    folder.size("a")
    assert watch.has_changed()


def test_a_save_just_before_a_request_is_noticed(server, tmp_path):
    uri = server.open(write(tmp_path, distribution({"demo/a.py": "1"})) / RECORD)
    assert server.diagnostics(uri) == []
    write(tmp_path, {"demo/a.py": "2"})
    server.hover(uri, 0)
    server.ask("documentLink", uri)
    assert codes(server.diagnostics(uri, bool)) == ["hash-mismatch"]
    (tmp_path / "demo/a.py").unlink()
    assert server.diagnostics(uri, lambda items: codes(items) == ["missing-file"])


@pytest.mark.parametrize(
    "change", [{"patches/1.patch": patch("a", "x")}, {"patches/series": "2.patch\n"}]
)
def test_an_earlier_patch_or_the_series_changes(launch, tmp_path, change):
    series = {
        "1.patch": patch("a", "b"),
        "2.patch": patch("b", "c"),
        "series": "1.patch\n2.patch\n",
    }
    write(write(tmp_path, {"f": "top\na\nend\n"}) / "patches", series)
    server = launch().start(tmp_path, initializationOptions={"root": "."})
    uri = server.open(tmp_path / "patches/2.patch")
    assert codes(server.diagnostics(uri)) == []
    write(tmp_path, change)
    assert codes(server.diagnostics(uri, codes)) == ["context-mismatch"]


def test_wheels_that_appear_or_are_replaced(server, tmp_path):
    text = cli("diff", *wheels(tmp_path / "built", {"a": "1\n"}, {"a": "2\n"})).out
    uri = server.open(tmp_path / "up.diff", text)
    assert server.diagnostics(uri) == []
    wheels(tmp_path / "dist", {"a": "1\n"}, {"a": "3\n"})
    assert "context-mismatch" in codes(server.diagnostics(uri, bool))
    wheel(tmp_path / "dist", {"a": "2\n"}, "1.1")
    assert server.diagnostics(uri, lambda items: not items) == []


def test_a_client_that_pulls_and_cannot_be_asked_to_refresh(launch, tmp_path):
    server = launch().start(tmp_path, {"textDocument": {"diagnostic": {}}})
    uri = server.open(write(tmp_path, distribution({"demo/a.py": "1"})) / RECORD)
    assert server.ask("diagnostic", uri)["items"] == []
    write(tmp_path, {"demo/a.py": "2"})
    assert codes(server.diagnostics(uri)) == ["hash-mismatch"]
    assert codes(server.ask("diagnostic", uri)["items"]) == ["hash-mismatch"]
    assert server.wait_for("textDocument/publishDiagnostics")["diagnostics"] == []


@pytest.fixture
def many_files(tmp_path):
    old, new = ({f"demo/{n}.py": numbered(n + more) for n in range(1, 9)} for more in (0, 1))
    return wheels(tmp_path / "wheels", old, new)


@pytest.fixture
def hashed(monkeypatch):
    """The names of the members that were read from a wheel on disk."""
    names, stored = [], MemberReader.stored

    def noted(self, member):
        names.append(member.filename)
        return stored(self, member)

    monkeypatch.setattr(MemberReader, "stored", noted)
    return names


def test_an_edit_does_not_hash_the_wheels_again(many_files, hashed):
    text = cli("diff", *many_files).out
    assert findings(text, wheels=many_files[0].parent) == []
    assert hashed
    hashed.clear()
    assert findings(text.replace("+line 9", "+line 0"), wheels=many_files[0].parent)
    assert not hashed


def test_comparing_wheels_can_be_cancelled_and_goes_on_from_there(many_files):
    title = "demo 1.0__py3-none-any.whl → 1.1__py3-none-any.whl\n\na\n\n@@ -1 +1 @@\n-a\n+b\n"
    [pair], steps = analyse(title, wheels=many_files[0].parent).file_pairs, []

    def cancel(_task, done, _total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        comparison.changed_files(pair, cancel)
    assert len(comparison.changed_files(pair, lambda _, done, __: steps.append(done))) == 10
    assert steps[0] == 3
