"""Moved and gzipped files, as an editor shows them."""

import gzip
import hashlib

import pytest

from hunkwise.ide.review.marks import marks_for
from support.builders import RECORD, TITLE, digest, numbered, wheels
from support.checks import analyse, cli
from support.client import position
from support.reviews import line_in, viewed

OLD, NEW = numbered(30), numbered(30).replace("line 20\n", "twenty\n")
MOVED, DATA = "demo/new.txt", "demo/data.txt.gz"


@pytest.fixture
def pair(tmp_path):
    old = {"demo/old.txt": OLD, DATA: gzip.compress(OLD.encode())}
    return wheels(tmp_path, old, {MOVED: NEW, DATA: gzip.compress(NEW.encode())})


def only_record(pair):
    return f"{TITLE}\n\n{RECORD}{cli('diff', *pair).out.partition(RECORD)[2]}"


@pytest.mark.parametrize("is_shown", [False, True])
def test_the_list_hover_and_sides_have_the_source(server, tmp_path, pair, is_shown):
    text = cli("diff", *pair).out if is_shown else only_record(pair)
    uri = server.open(tmp_path / "up.diff", text)
    files = {file["path"]: file for file in server.command("changedFiles", uri=uri)["files"]}
    assert (files[MOVED]["label"], files[MOVED]["status"]) == ("demo/{old.txt → new.txt}", "added")
    assert files["demo/old.txt"]["collapsed"]
    assert "Moved from `demo/old.txt` with edits: +1 −1" in server.hover(uri, files[MOVED]["line"])
    assert "Moved to `demo/new.txt`" in server.hover(uri, files["demo/old.txt"]["line"])
    for path in (MOVED, DATA):
        assert files[path]["detail"].startswith("+1 −1")
        found = server.command("sideBySide", uri=uri, path=path)
        assert [server.content(found[side]) for side in ("old", "new")] == [OLD, NEW]
        assert found["line"] == 19


@pytest.mark.parametrize("path", [MOVED, DATA])
def test_the_one_file_diff_has_only_the_edits(server, tmp_path, pair, path):
    text = only_record(pair)
    uri = server.open(tmp_path / "up.diff", text)
    target = server.at("definition", uri, line_in(text, f"+{path},"))[0]["uri"]
    diff = server.content(target)
    assert [line for line in diff.split("\n") if line[:1] in ("+", "-")] == ["-line 20", "+twenty"]
    server.open(target, diff)
    [found] = server.at("definition", target, line_in(diff, "+twenty"))
    assert (server.content(found["uri"]), found["range"]["start"]["line"]) == (NEW, 19)


def test_a_mark_holds_in_the_complete_diff(server, tmp_path, pair):
    uri = server.open(tmp_path / "up.diff", only_record(pair))
    server.command("markViewed", uri=uri, path=MOVED)
    complete = server.command("completeDiff", uri=uri, position=position(0))["uri"]
    assert "demo/{old.txt → new.txt}\n\n@@ -17,7 +17,7 @@" in server.content(complete)
    server.open(complete, server.content(complete))
    assert viewed(server, complete) == [MOVED]


@pytest.mark.parametrize("options", [(), ("--find-renames",)])
def test_the_released_mark_of_a_moved_file_matches(tmp_path, pair, options):
    [changes] = analyse(cli("diff", *pair, *options).out, wheels=tmp_path).changesets
    change = next(change for change in changes.files if change.path == MOVED)
    released = hashlib.sha256(f"None {digest(NEW)} None {len(NEW)}".encode()).hexdigest()
    assert (MOVED, released) in marks_for(changes, change)


@pytest.mark.parametrize("form", ["text", "markdown"])
@pytest.mark.parametrize("suffix", ["txt", "py"], ids=["quiet", "its source has a signal"])
def test_a_summary_lists_a_move_with_edits_once(tmp_path, form, suffix):
    code = "".join(f"name_{number} = {number}\n" for number in range(30))
    pair = wheels(tmp_path, {f"demo/old.{suffix}": code}, {f"demo/new.{suffix}": code + "b = 1\n"})
    text = cli("summary", *pair, "--all", "--format", form).out
    [line] = [line for line in text.split("\n") if f"new.{suffix}" in line]
    assert f"demo/{{old.{suffix} → new.{suffix}}}" in line
    assert "+1 −0" in line
    assert "Moved" not in text
