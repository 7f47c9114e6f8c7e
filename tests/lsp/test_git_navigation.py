"""From a git diff to the right version of a file: definition, side by side and hover."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from support.builders import write
from support.client import position
from support.git import commit, git

TOP = "".join(f"top_{number} = {number}\n" for number in range(10))
OLD = TOP + "def main():\n\tkept()\n\told_call('🌊', 1)\n\treturn\n"
NEW = "import os\n" + OLD.replace("old_call", "new_call")


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, {"app.py": OLD, "gone.py": "gone = 1\n"})
    commit(tmp_path, {"app.py": NEW, "fresh.py": "fresh = 2\n"}, "Use the new call")
    return tmp_path


def shown(folder, *arguments):
    return git(folder, *arguments or ["show"]).stdout.decode()


def read(server, uri):
    """The text behind a URI, and whether that is a read-only view."""
    if uri.startswith("hunkwise:"):
        return server.content(uri), True
    return Path(unquote(urlsplit(uri).path)).read_bytes().decode(), False


def follow(server, folder, diff, start, column=3):
    uri = server.open(folder / "change.diff", diff)
    line = next(at for at, text in enumerate(diff.split("\n")) if text.startswith(start))
    [found] = server.at("definition", uri, line, column)
    (text, is_view), at = read(server, found["uri"]), found["range"]["start"]
    return text, is_view, at["line"], at["character"]


@pytest.mark.parametrize(
    ("working", "start", "expected"),
    [
        (NEW, "-\told_call", (OLD, True, 12, 2)),
        (NEW, "+\tnew_call", (NEW, False, 13, 2)),
        (NEW, " \tkept", (NEW, False, 12, 2)),
        (NEW, "-gone", ("gone = 1\n", True, 0, 2)),
        (NEW, "+fresh", ("fresh = 2\n", False, 0, 2)),
        (NEW.replace("\n", "\r\n"), "+\tnew_call", (NEW.replace("\n", "\r\n"), False, 13, 2)),
        (OLD, "-\told_call", (OLD, False, 12, 2)),
        (OLD, "+\tnew_call", (NEW, True, 13, 2)),
        (OLD, " \tkept", (OLD, False, 11, 2)),
        ("rewritten\n" * 30, "+\tnew_call", (NEW, True, 13, 2)),
        ("rewritten\n" * 30, " \tkept", (NEW, True, 12, 2)),
    ],
)
def test_a_line_leads_to_its_own_version(server, repository, working, start, expected):
    write(repository, {"app.py": working})
    assert follow(server, repository, shown(repository), start) == expected


def test_a_mailed_patch_leads_to_a_new_file_that_exists_nowhere(server, tmp_path):
    commit(tmp_path, {"app.py": OLD})
    write(tmp_path, {"app.py": NEW})
    diff = shown(tmp_path, "diff").replace("+9,6 @@", "+2,6 @@").replace("+10,5 @@", "+3,5 @@")
    write(tmp_path, {"app.py": OLD})
    assert follow(server, tmp_path, diff, "+\tnew_call") == (NEW, True, 13, 2)


def test_side_by_side_shows_whole_files_even_of_one_left_out(server, repository):
    write(repository, {"app.py": "rewritten\n"})
    uri = server.open(repository / "change.diff", shown(repository, "show", "app.py"))
    for path, expected in {"app.py": [OLD, NEW], "gone.py": ["gone = 1\n", ""]}.items():
        found = server.command("sideBySide", uri=uri, position=position(0), path=path)
        assert found["whole"]
        assert [read(server, found[side])[0] for side in ("old", "new")] == expected


@pytest.mark.parametrize("kind", ["commit", "blobs", "edited", "unknown blobs"])
def test_hover_gives_sizes_ids_and_the_level(server, repository, snapshot, kind):
    name = shown(repository, "rev-parse", "HEAD")[:12]
    diff = shown(repository, *(["show"] if kind == "commit" else ["diff", "HEAD~", "HEAD"]))
    if kind == "edited":
        diff = diff.replace("+import os", "+import sys")
    if kind == "unknown blobs":
        stated = next(line for line in diff.split("\n") if line.startswith("index"))
        diff = diff.replace(stated, "index 1234567..89abcde 100644")
    uri = server.open(repository / "change.diff", diff)
    line = diff.split("\n").index("diff --git a/app.py b/app.py")
    assert server.at("hover", uri, line)["contents"]["value"].replace(name, "…") == snapshot


OURS, THEIRS = NEW, OLD.replace("old_call", "their_call")
MERGED = "import re\n" + NEW.replace("new_call", "merged_call")


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("- \tnew_call", (OURS, True, 13, 1)),
        (" -\ttheir_call", (THEIRS, True, 12, 1)),
        ("++\tmerged_call", (MERGED, True, 14, 1)),
        ("  \treturn", (MERGED, True, 15, 1)),
    ],
)
def test_a_line_of_a_merge_leads_to_its_own_version(server, repository, start, expected):
    git(repository, "checkout", "-qb", "topic", "HEAD~")
    commit(repository, {"app.py": THEIRS})
    git(repository, "checkout", "-q", "-")
    git(repository, "merge", "topic", check=False)
    commit(repository, {"app.py": MERGED})
    write(repository, {"app.py": "rewritten\n" * 30})
    assert follow(server, repository, shown(repository), start) == expected
