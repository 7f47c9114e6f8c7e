"""Does a patch apply?"""

import os

import pytest

from support.builders import numbered, write
from support.checks import check, expect, findings, fixed, unmarked
from support.git import commit, git

FILE = numbered(12)
HUNK = "@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n line 6\n"
PATCH = "--- a/src/f\n+++ b/src/f\n" + HUNK


def codes(text, **options):
    return [(found.code, found.severity) for found in findings(text, **options)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (FILE, []),
        ("new\n" + FILE, [("hunk-offset", "info")]),
        (FILE.replace("line 5", "five"), [("already-applied", "info")]),
        (FILE.replace("line 6", "six"), [("context-mismatch", "error")]),
        (None, [("missing-target", "error")]),
    ],
)
def test_each_outcome(tmp_path, content, expected):
    assert codes(PATCH, root=write(tmp_path, {"src/f": content} if content else {})) == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("six\n", 'Line 8 of src/f is "six", not "line 6"'),
        ("line  6 \n", "only whitespace differs"),
        ("line 6\r\n", "only the line ends differ"),
    ],
)
def test_the_first_differing_line_is_marked_in_a_drifted_file(tmp_path, line, words):
    write(tmp_path, {"src/f": "x\ny\n" + FILE.replace("line 6\n", line)})
    [found] = expect(PATCH.replace("line 6", "«line 6»"), "context-mismatch", root=tmp_path)
    assert words in found.message


@pytest.mark.parametrize(
    "names", ["src/f", "a/src/f", "pkg-1.0/src/f", "/home/me/pkg/src/f", "./src/f"]
)
def test_the_strip_level_is_found(tmp_path, names):
    assert codes(f"--- {names}\n+++ {names}\n{HUNK}", root=write(tmp_path, {"src/f": FILE})) == []


def test_an_orig_file_stands_for_the_real_one(tmp_path):
    assert codes(f"--- f.orig\n+++ f\n{HUNK}", root=write(tmp_path, {"f": FILE})) == []


def test_context_and_normal_diffs_apply(tmp_path):
    write(tmp_path, {"f": "a\nc\n"})
    context = "*** f\n--- f\n***************\n*** 1,2 ****\n! {}\n  c\n--- 1,2 ----\n! b\n  c\n"
    assert codes(context.format("a"), root=tmp_path) == []
    assert codes(context.format("z"), root=tmp_path) == [("context-mismatch", "error")]
    assert codes("diff f f\n1c1\n< a\n---\n> b\n", root=tmp_path) == []


def test_a_folders_properties_are_no_missing_file(tmp_path):
    text = f"Index: .\n{'=' * 67}\n--- .\t(revision 1)\n+++ .\t(working copy)\n"
    text += "\nProperty changes on: .\n"
    assert codes(text, root=tmp_path) == []


def test_an_applied_patch_is_not_half_applied_because_old_lines_recur(tmp_path):
    write(
        tmp_path, {"src/f": FILE.replace("line 5", "five").replace("line 10", "ten") + FILE[21:42]}
    )
    second = "@@ -9,3 +9,3 @@\n line 9\n-line 10\n+ten\n line 11\n"
    assert codes(PATCH + second, root=tmp_path) == [("already-applied", "info")]


def test_a_half_applied_patch_is_a_warning(tmp_path):
    write(tmp_path, {"src/f": FILE.replace("line 5", "five")})
    second = "@@ -9,3 +9,3 @@\n line 9\n-line 10\n+ten\n line 11\n"
    assert codes(PATCH + second, root=tmp_path) == [("already-applied", "warning")]


@pytest.fixture
def series(tmp_path):
    """Three commits, each changing the line that the last one wrote."""
    for word in ("line 5", "five", "FIVE", "V"):
        commit(tmp_path / "repo", {"f": FILE.replace("line 5", word)})
    git(tmp_path / "repo", "format-patch", "-3", "-o", tmp_path / "patches")
    return sorted((tmp_path / "patches").iterdir())


@pytest.mark.parametrize(("word", "applied"), [("line 5", 0), ("five", 1), ("FIVE", 2), ("V", 3)])
def test_a_series_is_followed_from_wherever_the_tree_stands(tmp_path, series, word, applied):
    root = write(tmp_path / "tree", {"f": FILE.replace("line 5", word)})
    (tmp_path / "all.mbox").write_bytes(b"".join(path.read_bytes() for path in series))
    for target in (tmp_path / "patches", tmp_path / "all.mbox"):
        found = check(target, "--root", root).json
        assert [item["code"] for item in found] == ["already-applied"] * applied


def test_quilts_series_file_sets_the_order(tmp_path, series):
    names = ["z.patch", "m.patch", "a.patch"]
    files = {name: path.read_bytes() for name, path in zip(names, series, strict=True)}
    write(tmp_path / "quilt", files | {"series": "# order\nz.patch -p1\nm.patch\na.patch\n"})
    assert check(tmp_path / "quilt", "--root", write(tmp_path / "tree", {"f": FILE})).json == []


def test_patches_named_together_are_a_series(tmp_path, series):
    paths = [path.rename(tmp_path / name) for path, name in zip(series, "zma", strict=True)]
    assert check(*paths, "--root", write(tmp_path / "tree", {"f": FILE})).json == []


def test_a_failure_early_in_a_series_does_not_cascade(tmp_path, series):
    root = write(tmp_path / "tree", {"f": FILE.replace("line 5", "other")})
    assert check(tmp_path / "patches", "--root", root).codes == ["context-mismatch"]


def test_a_guessed_tree_gives_warnings_and_is_silent_when_in_doubt(tmp_path, series):
    assert codes(PATCH, guess=tmp_path) == []
    write(tmp_path, {"src/f": "an unrelated\nfile of\nthat name\n"})
    assert codes(PATCH, guess=tmp_path) == []
    write(tmp_path, {"src/f": FILE.replace("line 5", "five")})
    assert codes(PATCH, guess=tmp_path) == []
    write(tmp_path, {"src/f": FILE.replace("line 6", "six")})
    assert codes(PATCH, guess=tmp_path) == [("context-mismatch", "warning")]
    history = git(tmp_path / "repo", "show", "HEAD~2").stdout.decode()
    assert codes(history, guess=tmp_path / "repo") == []


def test_unsafe_fixes_refresh_context_and_offsets(tmp_path):
    content = "new\n" + FILE.replace("line 7", "seven")
    write(tmp_path, {"src/f": content})
    patch = (
        PATCH.replace("4,3", "4,4")
        + " line 7\n@@ -10,3 +10,3 @@\n line 10\n-line 11\n+eleven\n line 12\n"
    )
    assert fixed(patch, root=tmp_path) == patch
    refreshed = fixed(patch, unsafe=True, root=tmp_path)
    assert findings(refreshed, root=tmp_path) == []
    git(tmp_path, "apply", stdin=refreshed.encode())
    expected = content.replace("line 5", "five").replace("line 11", "eleven")
    assert (tmp_path / "src/f").read_text() == expected


def test_no_refresh_when_a_removed_line_is_gone(tmp_path):
    write(tmp_path, {"src/f": FILE.replace("line 5", "other")})
    assert fixed(PATCH, unsafe=True, root=tmp_path) == PATCH


@pytest.mark.parametrize("name", ["../secret", "link", "{outside}/secret", "pipe"])
def test_a_path_never_leads_outside_the_tree_or_into_a_pipe(tmp_path, name):
    write(tmp_path, {"secret": "TOP SECRET\n", "tree/other": ""})
    (tmp_path / "tree/link").symlink_to(tmp_path / "secret")
    os.mkfifo(tmp_path / "tree/pipe")
    name = name.format(outside=tmp_path)
    text, _ = unmarked(f"--- {name}\n+++ {name}\n@@ -1 +1 @@\n-guess\n+b\n")
    [found] = findings(text, root=tmp_path / "tree")
    assert found.code in ("not-checked", "missing-target")
    assert "SECRET" not in found.message
