"""One way through a review: in the diff, in a one-file diff and side by side."""

import shutil

import pytest

from support.builders import numbered, write
from support.client import Refused, position
from support.git import commit, git
from support.needs import EXAMPLES
from support.reviews import line_in, note, notes, viewed

UPGRADE = (EXAMPLES / "upgrade.diff").read_text("utf-8")
CLIENT, STATIONS = "tidewatch/client.py", "tidewatch/stations.py"
WHEEL_ROW = "+tidewatch-1.5.0.dist-info/WHEEL"


@pytest.fixture
def uri(server, tmp_path):
    shutil.copytree(EXAMPLES / "wheels", tmp_path / "dist")
    return server.open(tmp_path / "upgrade.diff", UPGRADE)


def arrive(server, location):
    """Open a location as an editor does, and give the arguments of a command there."""
    if location["uri"].endswith(".diff") and location["uri"].startswith("hunkwise:"):
        server.open(location["uri"], server.content(location["uri"]))
    return {"uri": location["uri"], "position": location["range"]["start"]}


def ranges(server, uri):
    return [(each["line"], each["endLine"]) for each in server.command("notes", uri=uri)]


@pytest.mark.parametrize("side_by_side", [False, True])
def test_next_unviewed_opens_every_file_in_reading_order(server, uri, side_by_side):
    order = [file["path"] for file in server.command("changedFiles", uri=uri)["files"]]
    here, seen = {"uri": uri, "position": position(0)}, []
    if side_by_side:
        here["uri"] = server.command("sideBySide", uri=uri, path=order[-1])["new"]
    while found := server.command("nextUnviewed", **here):
        here = arrive(server, found)
        assert (here["uri"] != uri) >= side_by_side
        seen.append(server.command("markViewed", **here)["path"])
        if seen[-1] == STATIONS:
            assert '"oban"' in server.content(here["uri"])
    assert seen == order == viewed(server, uri)


def test_with_no_wheels_what_cannot_be_read_comes_last_and_says_why(server, tmp_path):
    uri = server.open(tmp_path / "upgrade.diff", UPGRADE)
    for file in server.command("changedFiles", uri=uri)["files"]:
        assert file["readable"] == file["shown"]
        if file["shown"]:
            here = arrive(server, server.command("nextUnviewed", uri=uri, position=position(0)))
            assert server.command("markViewed", **here)["path"] == file["path"]
    assert server.command("nextUnviewed", uri=uri, position=position(0), show=True)
    assert "download the wheels" in server.wait_for("window/showMessage")["message"]


def test_definition_on_a_file_that_is_left_out_says_what_is_needed(server, tmp_path):
    uri = server.open(tmp_path / "upgrade.diff", UPGRADE)
    assert server.at("definition", uri, line_in(UPGRADE, f"+{STATIONS}")) is None
    assert server.wait_for("window/showMessage")["message"] == (
        f"The diff does not show {STATIONS}; download the wheels to read it"
    )


def test_the_top_of_a_diff_is_not_where_the_reading_starts(server, tmp_path):
    commit(tmp_path, {"a": "a\n", "b": "b\n"})
    commit(tmp_path, {"a": "A\n", "b": numbered(5), "c": "c\n"})
    text = git(tmp_path, "diff", "HEAD~").stdout.decode()
    here, seen = {"uri": server.open(tmp_path / "x.diff", text), "position": position(0)}, []
    for _ in range(4):
        here = arrive(server, server.command("nextUnviewed", **here))
        seen.append(text.split("\n")[here["position"]["line"]][-1])
    assert seen == ["b", "a", "c", "b"]


def test_a_file_that_is_left_out_of_a_commit_is_read_from_the_repository(server, tmp_path):
    commit(tmp_path, {"a": "a\n", "hidden": "safe\n"})
    commit(tmp_path, {"a": "A\n", "hidden": "unsafe\n"})
    uri = server.open(tmp_path / "x.diff", git(tmp_path, "show", "a").stdout.decode())
    here = arrive(server, server.command("openFile", uri=uri, path="hidden"))
    text = server.content(here["uri"])
    assert text.endswith("-safe\n+unsafe\n")
    assert "**verified** against commit" in server.hover(here["uri"], 1)
    server.command("markViewed", **here)
    note(server, here["uri"], line_in(text, "+unsafe"), "No")
    assert (viewed(server, uri), notes(server, uri)) == (["hidden"], [("No", None)])


def test_a_commit_has_a_verdict(server, tmp_path):
    for number in range(4):
        commit(tmp_path, {"a": f"a{number}\n", "b": f"b{number}\n"})
    shown = [git(tmp_path, "show", *more).stdout for more in (["@~2"], ["@~"], ["@", "a"])]
    text = b"\n".join([shown[0], shown[1].replace(b"+a2", b"+x"), shown[2]]).decode()
    commits = server.command("changedFiles", uri=server.open(tmp_path / "x.diff", text))["commits"]
    assert [each["verdict"] for each in commits] == ["verified", "contradicted", "not checked"]


def test_a_range_is_the_same_note_in_the_diff_and_side_by_side(server, uri):
    sides = server.command("sideBySide", uri=uri, path=CLIENT)
    old, new = (server.content(sides[side]) for side in ("old", "new"))
    first, removed = line_in(new, "TIMEOUT"), line_in(old, "TIMEOUT")
    note(server, sides["new"], first, "Range", last=first + 3)
    note(server, sides["old"], removed, "Old")
    added = line_in(UPGRADE, "+TIMEOUT")
    assert ranges(server, uri) == [(added - 1, added - 1), (added, added + 3)]
    assert ranges(server, sides["new"]) == [(first, first + 3)]
    assert notes(server, sides["old"]) == [("Old", removed)]
    server.edit(uri, (added + 1, 0), (added + 1, 0), "+typed\n")
    assert ranges(server, uri)[1] == (added, added + 4)


def test_a_note_on_a_line_that_the_diff_lacks_stays_on_that_side(server, uri):
    sides = server.command("sideBySide", uri=uri, path=CLIENT)
    note(server, sides["new"], 0, "Top", last=1)
    assert (ranges(server, sides["new"]), notes(server, sides["old"])) == ([(0, 1)], [])
    [found] = server.command("notes", uri=uri)
    assert (found["path"], found["absence"]) == (CLIENT, "on a line that this diff leaves out")


def test_a_left_out_file_has_the_same_notes_in_both_of_its_views(server, uri):
    here = arrive(server, server.command("openFile", uri=uri, path=STATIONS))
    line = line_in(server.content(here["uri"]), "+STATIONS")
    note(server, uri, line_in(UPGRADE, "+TIMEOUT"), "Elsewhere")
    new = server.command("sideBySide", **here)["new"]
    at = line_in(server.content(new), "STATIONS")
    note(server, here["uri"], line, "First")
    assert notes(server, new) == [("First", at)]
    note(server, new, at, "Second")
    assert notes(server, here["uri"]) == [("Second", line)]


def test_notes_side_by_side_find_their_lines_with_only_the_hunks(server, tmp_path):
    uri = server.open(tmp_path / "upgrade.diff", UPGRADE)
    new = server.command("sideBySide", uri=uri, path=CLIENT)["new"]
    note(server, new, line_in(server.content(new), "TIMEOUT"), "Here")
    assert notes(server, uri) == [("Here", line_in(UPGRADE, "+TIMEOUT"))]


def test_a_note_is_reworded_by_its_id(server, uri):
    note(server, uri, 9, "Before", last=11)
    [before] = server.command("notes", uri=uri)
    server.command("setNote", uri=uri, id=before["id"], text="After")
    assert server.command("notes", uri=uri) == [before | {"text": "After"}]


def test_hunks_are_stepped_through_side_by_side_and_lead_to_the_next_file(server, tmp_path):
    commit(tmp_path, {"a": numbered(40), "b": "b\n"})
    write(tmp_path, {"a": numbered(40).replace("line 5\n", "").replace("30", "x"), "b": "B\n"})
    uri = server.open(tmp_path / "x.diff", git(tmp_path, "diff").stdout.decode())
    here = {"uri": server.command("sideBySide", uri=uri, path="a")["new"], "position": position(0)}
    stops = []
    while found := server.command("nextHunk", **here):
        here = arrive(server, found)
        stops.append((here["uri"][-1], here["position"]["line"]))
    assert stops == [("a", 4), ("a", 28), ("b", 0)]
    assert server.command("changedFiles", **here)["current"] == "b"


def test_a_row_stands_for_its_file(server, uri):
    note(server, uri, line_in(UPGRADE, f"+{STATIONS}"), "Row")
    assert server.command("notes", uri=uri)[0]["path"] == STATIONS
    with pytest.raises(Refused, match="WHEEL is unchanged"):
        server.command("markViewed", uri=uri, position=position(line_in(UPGRADE, WHEEL_ROW)))


def test_a_comparison_and_its_review_outlast_the_server(launch, tmp_path):
    old, new = sorted(shutil.copytree(EXAMPLES / "wheels", tmp_path / "w").iterdir())
    server = launch().start(tmp_path)
    here = arrive(server, server.command("compareWheels", old=old.as_uri(), new=new.as_uri()))
    uri, text = here["uri"], server.content(here["uri"])
    side = server.command("sideBySide", uri=uri, path=CLIENT)["new"]
    whole = server.content(side)
    server.command("markViewed", uri=side)
    server.stop()
    server = launch().start(tmp_path)
    assert (server.content(uri), server.content(side)) == (text, whole)
    pane = {"diff": uri, "path": CLIENT, "line": line_in(text, CLIENT), "side": "new"}
    assert server.command("aboutView", uri=side) == pane
    assert server.command("aboutView", uri=uri) is None
    server.open(uri, text)
    listed = server.command("changedFiles", uri=side)
    assert {file["verdict"] for file in listed["files"]} == {"verified"}
    assert "8 verified, 0 not checked" in listed["verdicts"]
    note(server, uri, line_in(text, "+TIMEOUT"), "After the restart")
    pasted = server.open("untitled:1", UPGRADE)
    assert (viewed(server, pasted), notes(server, pasted)) == (
        [CLIENT],
        [("After the restart", line_in(UPGRADE, "+TIMEOUT"))],
    )


def test_a_view_says_what_it_is_a_part_of(server, uri):
    old = server.command("sideBySide", uri=uri, path=CLIENT)["old"]
    about = {"diff": uri, "path": CLIENT, "line": line_in(UPGRADE, CLIENT), "side": "old"}
    assert server.command("aboutView", uri=old) == about
    one_file = server.command("openFile", uri=uri, path=STATIONS)["uri"]
    assert server.command("aboutView", uri=one_file)["side"] is None
    assert server.command("aboutView", uri=uri) is None


def test_a_side_follows_its_diff_to_a_new_name(server, tmp_path):
    side = server.command("sideBySide", uri=server.open("untitled:1", UPGRADE), path=CLIENT)["new"]
    server.notify("textDocument/didClose", {"textDocument": {"uri": "untitled:1"}})
    saved = server.open(tmp_path / "saved.diff", UPGRADE)
    with pytest.raises(Refused, match="diff is closed"):
        server.command("markViewed", uri=side)
    server.command("markViewed", uri=side, diff=saved)
    assert viewed(server, saved) == [CLIENT]


def test_a_note_leads_the_hover_of_its_lines(server, uri):
    note(server, uri, 12, "Why *30*?\nAsk.", last=13)
    assert server.hover(uri, 13).startswith("**✎ Your note**: Why \\*30\\*?  \nAsk.\n\n**Added**")
    assert "✎" not in server.hover(uri, 14)


def test_a_side_does_not_mark_a_change_that_it_does_not_show(server, tmp_path):
    uri = server.open(tmp_path / "upgrade.diff", UPGRADE)
    side = server.command("sideBySide", uri=uri, path=CLIENT)["new"]
    server.open(uri, UPGRADE.replace("+TIMEOUT = 30", "+TIMEOUT = 99"))
    with pytest.raises(Refused, match="has changed since this view was opened"):
        server.command("markViewed", uri=side)
    assert viewed(server, uri) == []
    server.command("markViewed", uri=server.command("sideBySide", uri=side)["new"])
    assert viewed(server, uri) == [CLIENT]


def test_a_row_marks_the_file_of_its_own_upgrade(server, tmp_path):
    text = UPGRADE + "\n" + UPGRADE.replace("1.5.0", "1.6.0").replace("1.4.0", "1.5.0")
    uri = server.open(tmp_path / "two.diff", text)
    rows = [at for at, line in enumerate(text.split("\n")) if line.startswith(f"+{STATIONS}")]
    assert server.command("openFile", uri=uri, position=position(rows[1]))["range"]["start"] == (
        position(rows[1])
    )
