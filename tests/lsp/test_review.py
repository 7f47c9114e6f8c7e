"""Viewed marks, notes, side by side and the report."""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.builders import numbered, wheels, write
from support.checks import cli
from support.client import Refused, between, position
from support.needs import EXAMPLES
from support.reviews import notes, viewed

UPGRADE = (EXAMPLES / "upgrade.diff").read_text("utf-8")
TIMEOUT_LINE = UPGRADE.split("\n").index("+TIMEOUT = 30")


@pytest.fixture
def path(tmp_path):
    return write(tmp_path, {"upgrade.diff": UPGRADE}) / "upgrade.diff"


def test_a_review_outlives_the_server_and_is_exported(server, launch, path):
    uri = server.open(path)
    server.command("markViewed", uri=uri, position=position(TIMEOUT_LINE))
    server.command("markViewed", uri=uri, path="tidewatch/stations.py")
    server.command("setNote", uri=uri, position=position(TIMEOUT_LINE), text="Why <b>30</b>?")
    server.stop()
    server = launch().start(path.parent)
    server.open(path)
    assert viewed(server, uri) == ["tidewatch/client.py", "tidewatch/stations.py"]
    report = server.command("exportReview", uri=uri)["markdown"]
    for words in (
        "New dependency: certifi",
        "`tidewatch/client.py`, new line 9: Why \\<b\\>30\\</b\\>?",
        "- [x] `tidewatch/client.py`: modified, 7 lines, not checked",
        "- [ ] `tidewatch/retry.py`: new, 12 lines, verified",
        "2 of 8 viewed",
    ):
        assert words in report
    assert path.read_text("utf-8") == UPGRADE


def test_a_mark_lapses_with_its_content_only(server, path):
    uri = server.open(path)
    for name in ("client", "retry"):
        server.command("markViewed", uri=uri, path=f"tidewatch/{name}.py", viewed=True)
    server.edit(uri, (TIMEOUT_LINE, 0), (TIMEOUT_LINE, 0), "+evil\n")
    assert viewed(server, uri) == ["tidewatch/retry.py"]


def test_a_mark_on_a_false_move_does_not_carry_to_the_true_diff(server, tmp_path):
    old = {"auth.py": "check_password()\n", "stub.py": "pass\n"}
    true = cli("diff", *wheels(tmp_path, old, old | {"auth.py": "pass\n"})).out
    false = true.replace(
        "auth.py\n\n@@ -1 +1 @@\n-check_password()\n+pass",
        "{stub.py → auth.py}\n\nFile renamed without changes",
    )
    uri = server.open(tmp_path / "up.diff", false)
    server.command("markViewed", uri=uri, position=position(2))
    assert viewed(server, uri) == ["auth.py"]
    assert viewed(server, server.open(tmp_path / "up.diff", true)) == []


def test_next_unviewed_skips_viewed_files_and_goes_round(server, path):
    uri, visited, line = server.open(path), [], 0
    while found := server.command("nextUnviewed", uri=uri, position=position(line)):
        line = found["range"]["start"]["line"]
        visited.append(
            server.command("markViewed", uri=uri, position=position(line), viewed=True)["path"]
        )
    assert len(visited) == len(set(visited)) == 8


def test_a_note_follows_its_line_and_is_kept_when_that_is_gone(server, path):
    uri = server.open(path)
    server.command("setNote", uri=uri, position=position(TIMEOUT_LINE), text="why")
    server.edit(uri, (6, 0), (6, 0), "+one\n+two\n")
    assert notes(server, uri) == [("why", TIMEOUT_LINE + 2)]
    server.edit(uri, (TIMEOUT_LINE + 2, 0), (TIMEOUT_LINE + 3, 0), "")
    assert notes(server, uri) == [("why", None)]
    [hint] = server.ask("inlayHint", uri, range=between((0, 0), (20, 0)))
    assert hint["label"] == "✎ why (its line is gone: +TIMEOUT = 30)"
    assert "its line is gone" in server.command("exportReview", uri=uri)["markdown"]
    server.command("setNote", uri=uri, id=server.command("notes", uri=uri)[0]["id"])
    assert notes(server, uri) == []


def test_a_note_does_not_pass_to_a_twin_of_its_line(server):
    uri = server.open("untitled:1", "--- a/f\n+++ b/f\n@@ -0,0 +1,5 @@\n+a\n+}\n+b\n+c\n+}\n+d\n")
    server.command("setNote", uri=uri, position=position(4), text="this brace")
    server.edit(uri, (4, 0), (5, 0), "")
    assert notes(server, uri) == [("this brace", None)]


def test_work_in_a_generated_diff_counts_in_the_diff_that_it_came_from(server, path):
    shutil.copytree(EXAMPLES / "wheels", path.parent / "dist")
    uri = server.open(path)
    line = next(
        n for n, text in enumerate(UPGRADE.split("\n")) if text.startswith("+tidewatch/stat")
    )
    made = server.at("definition", uri, line)[0]["uri"]
    server.open(made, server.content(made))
    server.command("markViewed", uri=made, position=position(2))
    server.command("setNote", uri=made, position=position(6), text="Oban?")
    assert viewed(server, uri) == ["tidewatch/stations.py"]
    report = server.command("exportReview", uri=uri)["markdown"]
    assert "`tidewatch/stations.py`, on a line that this diff leaves out: Oban?" in report


def test_a_whole_group_is_marked_at_once(server, path):
    uri = server.open(path)
    server.command("markViewed", uri=uri, group="New")
    assert viewed(server, uri) == ["tidewatch_init.pth", "tidewatch/retry.py"]


def test_two_editors_lose_nothing_of_each_other(launch, path):
    servers = [launch().start(path.parent) for _ in range(2)]

    def annotate(index):
        uri = servers[index].open(path)
        for line in range(26 + index, 38, 2):
            servers[index].command("setNote", uri=uri, position=position(line), text=f"{line}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(annotate, range(2)))
    report = servers[0].command("exportReview", uri=path.as_uri())["markdown"]
    assert report.count("- `tidewatch/retry.py`, ") == 12


def test_an_editor_hears_of_the_others_marks(launch, server, path):
    listener = launch().start(path.parent, {"experimental": {"hunkwise": {"reviewChanged": True}}})
    uri = listener.open(path)
    assert viewed(listener, uri) == []
    server.command("markViewed", uri=server.open(path), path="tidewatch/retry.py")
    listener.wait_for("hunkwise/reviewChanged")
    assert viewed(listener, uri) == ["tidewatch/retry.py"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"version": 2}', "newer"),
        ('{"version": 1, "viewed": [', "damaged"),
        ('{"version": 1, "viewed": [{"path": 1}], "notes": []}', "damaged"),
        ("[]", "damaged"),
    ],
)
def test_a_damaged_or_newer_store_is_reported_and_left_untouched(
    server, launch, path, own_folders, content, words
):
    server.command("markViewed", uri=server.open(path), path="tidewatch/retry.py")
    [store] = own_folders.glob("state/reviews/*.json")
    store.write_text(content)
    server = launch().start(path.parent)
    uri = server.open(path)
    assert server.ask("codeLens", uri)
    assert words in server.wait_for("window/showMessage")["message"]
    with pytest.raises(Refused, match=words):
        server.command("markViewed", uri=uri, path="tidewatch/client.py")
    assert store.read_text() == content


def test_a_store_of_version_1_opens(server, launch, path, own_folders):
    """Every later release must pass this as it stands."""
    server.command("markViewed", uri=server.open(path), path="tidewatch/client.py")
    [store] = own_folders.glob("state/reviews/*.json")
    assert store.stem == hashlib.sha256(str(path.resolve()).encode()).hexdigest()[:32]
    section = UPGRADE[UPGRADE.index("tidewatch/retry.py") : UPGRADE.index("\n\n{tidewatch")]
    note = {"id": "1", "text": "why", "path": "tidewatch/client.py", "line_text": "+TIMEOUT = 30"}
    note |= {"before": "-TIMEOUT = 10", "after": " ", "offset": 11, "unique": True}
    mark = {"path": "tidewatch/retry.py", "digest": hashlib.sha256(section.encode()).hexdigest()}
    store.write_text(
        json.dumps({"version": 1, "document": str(path), "viewed": [mark], "notes": [note]})
    )
    server = launch().start(path.parent)
    uri = server.open(path)
    assert (viewed(server, uri), notes(server, uri)) == (
        ["tidewatch/retry.py"],
        [("why", TIMEOUT_LINE)],
    )


def sides(server, uri, **where):
    found = server.command("sideBySide", uri=uri, **where)
    return found["whole"], server.content(found["old"]), server.content(found["new"])


def test_side_by_side_from_hunks_and_then_from_wheels(server, path):
    uri = server.open(path)
    whole, old, new = sides(server, uri, position=position(TIMEOUT_LINE))
    assert not whole
    assert old.startswith("⋯ 2 lines not in the diff\nimport json\n")
    assert "TIMEOUT = 30" in new
    with pytest.raises(Refused, match="download the wheels"):
        sides(server, uri, path="tidewatch/stations.py")
    shutil.copytree(EXAMPLES / "wheels", path.parent / "dist")
    server.open(path)
    assert sides(server, uri, path="tidewatch_init.pth") == (True, "", "import tidewatch\n")


@pytest.mark.parametrize("on_disk", [0, 1])
def test_side_by_side_is_whole_whichever_side_the_tree_has(server, tmp_path, on_disk):
    both = numbered(9), numbered(9).replace("line 5", "five")
    write(tmp_path, {"f": both[on_disk]})
    uri = server.open(
        tmp_path / "p.diff", "--- a/f\n+++ b/f\n@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n line 6\n"
    )
    assert sides(server, uri, path="f") == (True, *both)
