"""A review belongs to the change: it follows that, and shows on no other."""

import hashlib
import json
import shutil
import time

import pytest

from support.builders import numbered, write
from support.client import position
from support.git import commit, git
from support.needs import EXAMPLES
from support.reviews import line_in, note, notes, viewed

UPGRADE = (EXAMPLES / "upgrade.diff").read_text("utf-8")


def diff_of(**files):
    return "".join(
        f"--- a/{name}\n+++ b/{name}\n@@ -1,3 +1,{2 + len(added.split())} @@\n {name} top\n-old\n"
        + "".join(f"+{word}\n" for word in added.split())
        + f" {name} end\n"
        for name, added in files.items()
    )


PATCH = diff_of(a="one two", b="three")


def begin(server, where, text=PATCH, line="+one", path="b"):
    uri = server.open(where, text)
    note(server, uri, line_in(text, line), "Why?")
    server.command("markViewed", uri=uri, path=path)
    return uri


def work(server, uri):
    return viewed(server, uri), [text for text, _ in notes(server, uri)]


@pytest.mark.parametrize("first", ["untitled:Untitled-1", "untitled://1", "old/place.diff"])
@pytest.mark.parametrize(
    ("text", "line", "path"),
    [(PATCH, "+one", "b"), (UPGRADE, "+TIMEOUT", "tidewatch/retry.py")],
    ids=["patch", "upgrade"],
)
def test_it_survives_saving_moving_and_a_restart(launch, tmp_path, first, text, line, path):
    server = launch().start(tmp_path)
    begin(server, first if ":" in first else tmp_path / first, text, line, path)
    server.stop()
    server = launch().start(tmp_path)
    assert work(server, server.open(tmp_path / "saved.diff", text)) == ([path], ["Why?"])


@pytest.mark.parametrize("where", ["untitled://1", "x.diff"])
@pytest.mark.parametrize(
    "other", [diff_of(c="four"), "--- a/a\n+++ b/a\n@@ -7,2 +7,2 @@\n far\n-away\n+else\n"]
)
def test_another_diff_in_its_place_has_a_review_of_its_own(server, tmp_path, where, other):
    where = where if ":" in where else tmp_path / where
    server.close(begin(server, where))
    uri = server.open(where, other)
    assert work(server, uri) == ([], [])
    note(server, uri, 0, "Other")
    assert "Why?" not in server.command("exportReview", uri=uri)["markdown"]
    assert work(server, server.open(where, PATCH)) == (["b"], ["Why?"])
    assert work(server, server.open(where, other)) == ([], ["Other"])


def test_pasting_over_a_diff_starts_afresh_and_undo_brings_it_back(server):
    uri = begin(server, "untitled:1")
    server.edit(uri, (0, 0), (99, 0), diff_of(c="four"))
    assert work(server, uri) == ([], [])
    server.edit(uri, (0, 0), (99, 0), PATCH)
    assert work(server, uri) == (["b"], ["Why?"])


def test_a_shared_boilerplate_file_does_not_tie_two_diffs(server):
    licence = " ".join(f"clause{number}" for number in range(30))
    begin(server, "untitled:1", diff_of(a="one two", b=licence))
    assert work(server, server.open("untitled:2", diff_of(c="other", b=licence))) == ([], [])


def test_another_upgrade_of_the_project_is_unrelated(server, tmp_path):
    begin(server, tmp_path / "up.diff", UPGRADE, "+TIMEOUT", "tidewatch/retry.py")
    later = server.open(tmp_path / "up.diff", UPGRADE.replace("1.5.0", "1.6.0"))
    assert work(server, later) == ([], [])


def test_the_same_place_in_two_repositories_is_two_changes(launch, tmp_path):
    def piped(name):
        commit(tmp_path / name, {"README": numbered(9)})
        write(tmp_path / name, {"README": numbered(9).replace("line 5", name)})
        server = launch().start(tmp_path / name)
        return server, server.open("untitled://1", git(tmp_path / name, "diff").stdout.decode())

    note(*piped("one"), 8, "Secret")
    assert work(*piped("two")) == ([], [])


def test_it_follows_a_diff_that_is_rewritten_step_by_step_and_then_moved(server, tmp_path):
    path, files = tmp_path / "x.diff", {"a": "one two", "b": "three"}
    begin(server, path)
    for name in "cdefgh":
        files[name] = f"{name}1 {name}2"
    files["a"] = "one"
    server.open(path, diff_of(**files))
    deadline = time.monotonic() + 20
    moved = server.open(tmp_path / "moved.diff", diff_of(**files))
    while work(server, moved) != (["b"], ["Why?"]) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert work(server, moved) == (["b"], ["Why?"])


@pytest.fixture
def series(tmp_path):
    """Makes a version of a series on top of some lines. Its commits all change one file."""

    def series(version, top="", second="second", without=()):
        folder, files = tmp_path / f"v{version}", {"f": top + numbered(60), "g": "g\n"}
        commit(folder, files)
        steps = {"First": ("line 10", "first"), "Second": ("line 30", second)}
        for subject, (old, new) in (steps | {"Third": ("line 50", "third")}).items():
            if subject not in without:
                files["f"] = files["f"].replace(f"{old}\n", f"same()\n{new}\n")
                commit(folder, files | {subject: f"{subject} is new\n"}, subject)
                files[subject] = f"{subject} is new\n"
        count = 3 - len(without)
        return git(folder, "format-patch", f"-v{version}", "--stdout", f"-{count}").stdout.decode()

    return series


def test_in_the_next_version_what_is_the_same_stays_viewed(server, tmp_path, series):
    first, second = series(1), series(2, top="new\n" * 7, second="reworked")
    uri = server.open(tmp_path / "v1.mbox", first)
    while found := server.command("nextUnviewed", uri=uri, position=position(0)):
        server.command("markViewed", uri=uri, position=found["range"]["start"], viewed=True)
    for word in ("first", "second", "third"):
        note(server, uri, line_in(first, f"+{word}") - 1, f"On the twin above {word}")
    uri = server.open(tmp_path / "v2.mbox", second)
    assert viewed(server, uri) == ["f", "First", "Second", "f", "Third"]
    assert notes(server, uri) == [
        (f"On the twin above {word}", line_in(second, f"+{now}") - 1)
        for word, now in (("first", "first"), ("second", "reworked"), ("third", "third"))
    ]


def test_one_patch_shows_its_own_notes_and_a_dropped_one_keeps_them(server, tmp_path, series):
    first = series(1)
    uri = server.open(tmp_path / "v1.mbox", first)
    for word in ("first", "second", "third"):
        note(server, uri, line_in(first, f"+{word}"), word)
    alone = "From " + first.split("\nFrom ")[1]
    assert work(server, server.open(tmp_path / "0002.patch", alone)) == ([], ["second"])
    uri = server.open(tmp_path / "v2.mbox", series(2, without=["Second"]))
    found = {each["text"]: each["absence"] for each in server.command("notes", uri=uri)}
    assert found == {"first": None, "second": "its patch is gone", "third": None}


def test_reviews_of_single_patches_join_in_their_series(server, tmp_path, series):
    whole = series(1)
    for number, mail in enumerate(whole.replace("\nFrom ", "\n\0From ").split("\0")):
        note(server, server.open(tmp_path / f"{number}.patch", mail), 3, f"Patch {number}")
    uri = server.open(tmp_path / "all.mbox", whole)
    assert work(server, uri)[1] == ["Patch 0", "Patch 1", "Patch 2"]
    server.command("setNote", uri=uri, id=server.command("notes", uri=uri)[2]["id"])
    assert work(server, server.open(tmp_path / "2.patch", mail)) == ([], [])


def test_a_change_that_moves_to_other_code_is_no_longer_viewed(server, tmp_path):
    begin(server, tmp_path / "x.diff")
    elsewhere = PATCH.replace(" b top", " if admin:")
    assert work(server, server.open(tmp_path / "x.diff", elsewhere)) == ([], ["Why?"])


def released_store(own_folders, name, *lines):
    """As the first release wrote it, with a note on each of these lines of file `a`."""
    mark = hashlib.sha256(diff_of(b="three").removesuffix("\n").encode()).hexdigest()
    anchors = {"before": "", "after": "", "offset": 5, "unique": True}
    written = [
        {"id": line, "text": f"On {line}", "path": path, "line_text": line, **anchors}
        for path, line in lines
    ]
    data = {"version": 1, "document": name, "viewed": [{"path": "b", "digest": mark}]}
    store = f"state/reviews/{hashlib.sha256(name.encode()).hexdigest()[:32]}.json"
    return write(own_folders, {store: json.dumps(data | {"notes": written})}) / store


def test_a_released_review_opens_whole_and_can_then_be_moved(server, tmp_path, own_folders):
    path, expected = tmp_path / "x.diff", (["b"], ["On +lost", "On +gone", "On +one"])
    store = released_store(own_folders, str(path), ("c", "+lost"), ("a", "+gone"), ("a", "+one"))
    before = json.loads(store.read_text())
    uri = server.open(path, PATCH)
    assert work(server, uri) == expected
    server.command("markViewed", uri=uri, path="b", viewed=True)
    assert work(server, server.open(tmp_path / "moved.diff", PATCH)) == expected
    after = json.loads(store.read_text())
    assert (after["version"], after["notes"]) == (1, before["notes"])


def test_a_released_review_of_all_piped_diffs_is_shared_out(server, own_folders):
    store = released_store(own_folders, "untitled://1", ("a", "+one"), ("c", "+four"))
    kept = shutil.copy(store, store.with_suffix(".before"))
    assert work(server, server.open("untitled://1", PATCH)) == (["b"], ["On +one"])
    assert work(server, server.open("untitled://1", diff_of(c="four"))) == ([], ["On +four"])
    assert work(server, server.open("untitled://1", diff_of(a="else"))) == ([], [])
    assert store.read_bytes() == kept.read_bytes()


def test_a_reworded_note_stays_with_its_patch_while_that_is_dropped(server, tmp_path, series):
    first = series(1)
    whole = server.open(tmp_path / "v1.mbox", first)
    for word in ("first", "second"):
        note(server, whole, line_in(first, f"+{word}"), word)
    uri = server.open(tmp_path / "v2.mbox", series(2, without=["Second"]))
    [dropped] = [each for each in server.command("notes", uri=uri) if each["absence"]]
    server.command("setNote", uri=uri, id=dropped["id"], text="Bring it back")
    assert notes(server, whole)[1] == ("Bring it back", line_in(first, "+second"))
