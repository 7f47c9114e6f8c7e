"""A bump of a lock file, as a client sees it."""

import os
import shutil
import socket

import pytest

from support.builders import wheel
from support.bumps import Bump
from support.checks import check, cli
from support.client import CAPABILITIES, Refused, position
from support.locks import lock_diff, made_up, release, uv_lock
from support.needs import EXAMPLES
from support.reviews import exported, line_in, note


@pytest.fixture
def bump(tmp_path):
    return Bump(tmp_path)


@pytest.fixture
def uri(server, bump):
    shutil.copytree(bump.wheels, bump.project, dirs_exist_ok=True)
    return server.open(bump.diff)


def at(bump, version):
    return position(bump.line_of(f'+version = "{version}"'))


def viewed(server, uri):
    listed = server.command("changedFiles", uri=uri)
    names = {package["line"]: package["name"] for package in listed["packages"]}
    return [(names.get(f["packageLine"]), f["path"]) for f in listed["files"] if f["viewed"]]


def open_package(server, uri, where):
    [location] = server.ask("definition", uri, position=where)
    return server.open(location["uri"], server.content(location["uri"]))


def test_the_example(server, snapshot, tmp_path):
    uri = server.open(
        shutil.copytree(EXAMPLES / "bump", tmp_path, dirs_exist_ok=True) / "uv.lock.diff"
    )
    lenses = server.ask("codeLens", uri)
    assert [f"{x['range']['start']['line']} {x['command']['title']}" for x in lenses] == snapshot
    assert [server.hover(uri, line) for line in (0, 19, 23)] == snapshot


def test_the_outline_has_one_entry_a_package(server, uri):
    [lock] = server.ask("documentSymbol", uri)
    assert sorted((each["name"], each["detail"]) for each in lock["children"]) == [
        ("calm 2.0 → 2.1", "upgraded"),
        ("fresh 0.1", "added"),
        ("gone 3.0", "removed"),
        ("loud 1.0 → 1.1", "upgraded"),
    ]


def test_hashes_fold_away_except_one_with_a_finding(server, bump):
    tags = [f"cp3{n}-none-any" for n in range(9)]
    old, new = (made_up("many", version, tags) for version in ("1.0", "1.1"))
    bump.write(uv_lock([old]), uv_lock([new]).replace(new.files[5].sha256, "abc"))
    folds = server.ask("foldingRange", server.open(bump.diff))
    folded = {
        line
        for fold in folds
        if fold.get("kind") == "imports"
        for line in range(fold["startLine"], fold["endLine"] + 1)
    }
    lines = bump.diff.read_text().split("\n")
    assert [at for at, line in enumerate(lines) if ".whl" in line and at not in folded] == [
        bump.line_of("sha256:abc")
    ]
    assert not any("version =" in lines[line] for line in folded)


def test_a_signal_is_on_its_packages_line_and_leads_to_its_code(server, bump, uri):
    [found] = [each for each in server.diagnostics(uri) if each["code"] == "capability-added"]
    assert found["range"]["start"]["line"] == at(bump, "1.1")["line"]
    place = server.command("openSignal", uri=uri, position=at(bump, "1.1"))
    lines = server.content(place["uri"]).split("\n")
    assert lines[place["range"]["start"]["line"]] == "+subprocess.run(['make'])"


@pytest.mark.parametrize(("version", "name"), [("1.1", "loud"), ("0.1", "fresh")])
@pytest.mark.parametrize("first", ["package", "lock"])
def test_a_package_and_its_bump_share_one_review(server, bump, uri, version, name, first):
    path, view = f"{name}/__init__.py", open_package(server, uri, at(bump, version))
    assert [each for each in server.diagnostics(view) if each["severity"] < 3] == []
    if first == "package":
        server.command("markViewed", uri=view, path=path)
    else:
        server.command("markViewed", uri=uri, path=path, position=at(bump, version))
    server.command("markViewed", uri=uri, path="uv.lock")
    note(server, view, line_in(server.content(view), "+"), "Inside")
    note(server, uri, at(bump, version)["line"], "On the lock")
    assert viewed(server, uri) == [(None, "uv.lock"), (name, path)]
    assert viewed(server, view) == [(None, path)]
    assert [each["text"] for each in server.command("notes", uri=view)] == ["Inside"]
    assert {n["text"]: n["absence"] for n in server.command("notes", uri=uri)} == {
        "Inside": f"in {name}",
        "On the lock": None,
    }
    [report] = exported(server, uri, "markdown").values()
    assert f"[x] `{path}`" in report
    assert "Inside" in report.partition("## Notes")[2]


def test_files_of_one_name_in_two_packages_are_marked_apart(server, bump, uri):
    for version in ("1.1", "2.1"):
        server.command("markViewed", uri=uri, path="LICENSE", position=at(bump, version))
    server.command("markViewed", uri=uri, path="LICENSE", position=at(bump, "1.1"))
    assert viewed(server, uri) == [("calm", "LICENSE")]
    server.command("markViewed", uri=uri, packageLine=at(bump, "1.1")["line"])
    assert len(viewed(server, uri)) == 5


def test_notes_stay_with_their_package_when_the_bump_moves_on(server, bump, uri):
    def write(one, two):
        sides = [("one", "1.0"), ("two", "1.0")], [("one", one), ("two", two)]
        releases = ([release(wheel(bump.project, {"a.py": v}, v, n)) for n, v in s] for s in sides)
        return server.open(bump.write(*map(uv_lock, releases)))

    uri = write("1.1", "1.1")
    view = open_package(server, uri, at(bump, "1.1"))
    note(server, view, line_in(server.content(view), "+1.1"), "Inside")
    note(server, uri, at(bump, "1.1")["line"], "On the lock")
    notes = server.command("notes", uri=write("1.2", "1.1"))
    assert {each["text"]: each["absence"] for each in notes} == {
        "Inside": "in one",
        "On the lock": "its line is gone",
    }
    assert "`a.py`, new line 1, in one" in exported(server, uri, "markdown")["review.md"]


def test_a_viewed_package_leads_on_to_the_rest_of_the_bump(server, bump, uri):
    view = open_package(server, uri, at(bump, "1.1"))
    server.command("markViewed", uri=uri, packageLine=at(bump, "1.1")["line"])
    assert server.command("nextUnviewed", uri=view, position=position(3))["uri"] == uri


def test_an_earlier_download_with_another_hash_stops_an_approval(launch, bump):
    with bump.on_an_index() as (variables, _):
        first = launch(env=os.environ | variables).start(bump.project)
        first.command("fetchWheels", uri=first.open(bump.diff))
    later = launch().start(bump.project)
    uri = later.open(bump.with_other_hash())
    warnings = [each["code"] for each in later.diagnostics(uri) if each["severity"] < 3]
    assert warnings == ["hash-mismatch"]
    with pytest.raises(Refused, match="download the packages to settle it"):
        later.command("approve", uri=uri, all=True)


def test_the_next_unviewed_file_leads_through_every_package(server, uri):
    here, seen = {"uri": uri, "position": position(0)}, []
    while place := server.command("nextUnviewed", **here):
        here = {"uri": place["uri"], "position": place["range"]["start"]}
        if place["uri"] != uri:
            server.open(place["uri"], server.content(place["uri"]))
        seen.append(server.command("markViewed", **here, viewed=True)["path"])
    assert seen[:2] == ["uv.lock", "loud/__init__.py"]
    assert len(seen) == server.command("changedFiles", uri=uri)["total"] == 14


def test_approving_in_a_packages_diff_approves_that_package(server, bump, uri):
    view = open_package(server, uri, at(bump, "1.1"))
    assert server.command("approve", uri=view, note="Read")["approved"] == ["loud 1.0 → 1.1"]
    server.diagnostics(uri, lambda found: [each["severity"] for each in found].count(1) == 2)
    assert "Approved by" in server.hover(uri, at(bump, "1.1")["line"])
    with pytest.raises(Refused, match="no package here"):
        server.command("approve", uri=uri, position=position(0))
    server.command("approve", uri=uri, all=True)
    server.diagnostics(uri, lambda found: all(each["severity"] > 2 for each in found))
    assert check(bump.diff).status == 0


def test_packages_that_a_rename_does_not_show_are_approved_by_name(launch, bump):
    bump.approvals.write_text("version = 1\n")
    (bump.project / "uv.lock").write_text(bump.new)
    header = "similarity index 99%\nrename from a/uv.lock\nrename to uv.lock\n"
    header += "--- a/a/uv.lock\n+++ b/uv.lock\n@@ -2 +2 @@\n-revision = 0\n+revision = 1\n"
    bump.diff.write_text(f"diff --git a/a/uv.lock b/uv.lock\n{header}")
    server = launch().start(bump.project)
    uri = server.open(bump.diff)
    assert [each["severity"] for each in server.diagnostics(uri)].count(1) == 3
    assert "Approve" not in [lens["command"]["title"] for lens in server.ask("codeLens", uri)]
    assert "3 added" in server.hover(uri, 5)
    symbols = server.ask("documentSymbol", uri)[0]["children"]
    assert {"calm 2.1", "loud 1.1"} < {symbol["name"] for symbol in symbols}
    with pytest.raises(Refused, match="no package here"):
        server.command("approve", uri=uri, position=position(5))
    assert server.command("approve", uri=uri, packages=["loud"])["approved"] == ["loud 1.1"]


def test_packages_are_downloaded_only_on_request(launch, bump):
    next(bump.wheels.glob("calm-2.1*")).unlink()
    with bump.on_an_index() as (variables, asked):
        server = launch(env=os.environ | variables).start(bump.project)
        uri = server.open(bump.diff)
        assert server.ask("definition", uri, position=at(bump, "1.1")) is None
        assert "download" in server.wait_for("window/showMessage")["message"]
        assert (server.diagnostics(uri), asked) == ([], [])
        result = server.command("fetchWheels", uri=uri)
    assert result["message"].startswith("Packages: 2 read, 1 not read. calm 2.0 → 2.1: ")
    server.diagnostics(uri, lambda found: "capability-added" in [each["code"] for each in found])


@pytest.mark.parametrize("how", ["progress", "request"])
def test_a_download_can_be_cancelled(launch, bump, how):
    with bump.on_an_index() as (variables, _), socket.create_server(("127.0.0.1", 0)) as silent:
        variables["PIP_INDEX_URL"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        server = launch(env=os.environ | variables)
        server.start(bump.project, CAPABILITIES | {"window": {"workDoneProgress": True}})
        arguments = [{"uri": server.open(bump.diff)}]
        command = {"command": "hunkwise.fetchWheels", "arguments": arguments}
        request = server.begin("workspace/executeCommand", command)
        begun = server.wait_for("$/progress")
        assert begun["value"]["cancellable"]
        if how == "progress":
            server.notify("window/workDoneProgress/cancel", {"token": begun["token"]})
        else:
            server.notify("$/cancelRequest", {"id": request})
        with pytest.raises(Refused) as refusal:
            server.finish(request)
        assert refusal.value.code == -32800


def open_twins(server, bump, *upgrades):
    """A bump in which each package changes `shared.py` alike. An upgrade is `name old new`."""
    sides = [], []
    for name, *versions in map(str.split, upgrades):
        for side, version, code in zip(sides, versions, ("a = 1\n", "a = 2\n"), strict=True):
            files = {"shared.py": code, "own.py": f"{name} = '{version}'\n"}
            side.append(release(wheel(bump.project, files, version, name)))
    return server.open(bump.write(*map(uv_lock, sides)))


def open_file(server, uri, **where):
    view = server.command("openFile", uri=uri, **where)["uri"]
    return server.open(view, server.content(view))


def test_the_same_change_in_two_packages_is_viewed_in_each(server, bump):
    uri = open_twins(server, bump, "one 1.0 1.1", "two 2.0 2.1")
    one, two = ({"path": "shared.py", "position": at(bump, version)} for version in ("1.1", "2.1"))
    server.command("markViewed", uri=uri, path="own.py", position=at(bump, "2.1"))
    server.command("markViewed", uri=uri, **one)
    assert sorted(viewed(server, uri)) == [("one", "shared.py"), ("two", "own.py")]
    assert viewed(server, open_package(server, uri, at(bump, "2.1"))) == [(None, "own.py")]
    assert server.command("markViewed", uri=uri, **two)["viewed"]
    server.command("markViewed", uri=uri, **one)
    assert sorted(viewed(server, uri)) == [("two", "own.py"), ("two", "shared.py")]


def test_a_mark_that_is_removed_in_a_packages_diff_stays_in_the_other_packages(server, bump, uri):
    for version in ("1.1", "2.1"):
        server.command("markViewed", uri=uri, path="LICENSE", position=at(bump, version))
    server.command("markViewed", uri=open_package(server, uri, at(bump, "1.1")), path="LICENSE")
    assert viewed(server, uri) == [("calm", "LICENSE")]


def test_the_files_of_two_versions_of_a_package_are_marked_apart(server, bump):
    uri = open_twins(server, bump, "one 1.0 1.1", "one 2.0 2.1")
    here, seen = {"uri": uri, "position": position(0)}, []
    for _ in range(server.command("changedFiles", uri=uri)["total"]):
        if place := server.command("nextUnviewed", **here):
            here = {"uri": place["uri"], "position": place["range"]["start"]}
            if place["uri"] != uri:
                seen.append(server.content(place["uri"]))
                server.open(place["uri"], seen[-1])
            server.command("markViewed", **here, viewed=True)
    assert server.command("nextUnviewed", **here) is None
    assert [text.count("+one = ") for text in seen].count(1) == 2


def test_a_signal_stands_on_its_own_version_and_opens_its_code(server, bump):
    codes = {"1.0": "", "1.1": "a = 1\n", "2.1": "import os\nos.system('make')\n"}
    old, *new = (release(wheel(bump.project, {"a.py": c}, v, "one")) for v, c in codes.items())
    uri = server.open(bump.write(uv_lock([old]), uv_lock(new)))
    [found] = [each for each in server.diagnostics(uri) if each["code"] == "capability-added"]
    assert found["range"]["start"]["line"] == at(bump, "2.1")["line"]
    assert found["message"].startswith("In 2.1: New call")
    place = server.command("openSignal", uri=uri, position=at(bump, "2.1"))
    lines = server.content(place["uri"]).split("\n")
    assert lines[place["range"]["start"]["line"]] == "+os.system('make')"


def test_each_listed_file_of_two_versions_opens_and_marks_its_own(server, bump):
    uri = open_twins(server, bump, "one 1.0 1.1", "one 2.0 2.1")

    def listed():
        return [
            f for f in server.command("changedFiles", uri=uri)["files"] if f["path"] == "own.py"
        ]

    places = [{"path": "own.py", "position": position(file["line"])} for file in listed()]
    texts = [server.content(open_file(server, uri, **place)) for place in places]
    assert sorted(text.split("\n")[-2] for text in texts) == ["+one = '1.1'", "+one = '2.1'"]
    server.command("markViewed", uri=uri, **places[1])
    assert [file["viewed"] for file in listed()] == [False, True]


def test_a_files_view_stays_with_its_package_when_the_lines_of_the_bump_move(server, bump):
    uri = open_twins(server, bump, "two 2.0 2.1")
    view = open_file(server, uri, path="shared.py")
    open_twins(server, bump, "one 1.0 1.1", "two 2.0 2.1")
    server.command("markViewed", uri=view)
    assert viewed(server, uri) == [("two", "shared.py")]
    assert server.command("approve", uri=view)["approved"] == ["two 2.0 → 2.1"]


@pytest.mark.parametrize("command", ["markViewed", "approve"])
def test_a_files_view_does_not_stand_for_a_later_release(server, bump, command):
    view = open_file(server, open_twins(server, bump, "one 1.0 1.1"), path="own.py")
    open_twins(server, bump, "one 1.0 1.2")
    with pytest.raises(Refused, match="has changed since this view was opened"):
        server.command(command, uri=view)


def test_approving_a_package_leaves_its_other_version_in_another_lock(server, bump):
    old, *new = (uv_lock([made_up("one", version)]) for version in ("1.0", "1.1", "1.2"))
    bump.diff.write_text("".join(map(lock_diff, ("uv.lock", "b/uv.lock"), [old] * 2, new)))
    result = server.command("approve", uri=server.open(bump.diff), position=at(bump, "1.2"))
    assert result["approved"] == ["one 1.0 → 1.2"]


def test_a_package_is_approved_as_it_was_listed_or_not_at_all(server, bump):
    old, *new = (uv_lock([made_up("one", version)]) for version in ("1.0", "1.1", "1.2", "1.3"))
    bump.diff.write_text("".join(map(lock_diff, ("uv.lock", "b/uv.lock"), [old] * 2, new)))
    uri = server.open(bump.diff)
    listed = server.command("packages", uri=uri, position=at(bump, "1.2"))
    [pick] = [each for each in listed["packages"] if each["line"] == listed["currentLine"]]
    assert server.command("approve", uri=uri, packages=[pick])["approved"] == ["one 1.0 → 1.2"]

    bump.diff.write_text(lock_diff("b/uv.lock", old, new[2]))
    with pytest.raises(Refused, match="no longer has"):
        server.command("approve", uri=server.open(bump.diff), packages=[pick])
    assert "1.3" not in bump.approvals.read_text()


def test_an_invisible_character_among_a_packages_hashes_is_listed_and_not_folded(server, bump):
    tags = [f"cp3{n}-none-any" for n in range(9)]
    old, new = (made_up("many", version, tags) for version in ("1.0", "1.1"))
    hidden = uv_lock([new]).replace(f"/{new.files[5].name}", f"/\u202e/{new.files[5].name}")
    uri = server.open(bump.write(uv_lock([old]), hidden))
    line = bump.line_of("\u202e")
    signals = server.command("changedFiles", uri=uri)["signals"]
    assert [each["line"] for each in signals if "U+202E" in each["message"]] == [line]
    folds = [fold for fold in server.ask("foldingRange", uri) if fold.get("kind") == "imports"]
    assert folds
    assert not any(fold["startLine"] <= line <= fold["endLine"] for fold in folds)
    assert "U+202E" in cli("summary", bump.diff).out
