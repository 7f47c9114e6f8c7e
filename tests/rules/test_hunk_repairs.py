"""Damaged hunks: which reading wins, and when its fix is safe."""

import os
import re

import pytest

from hunkwise.ide.code_actions import fixes
from hunkwise.text import Span
from support.builders import numbered, write
from support.checks import analyse, check, cli, expect, findings, fixed, problems
from support.git import commit, git, read_tree
from support.needs import shared

HEAD = "--- a/f\n+++ b/f\n"
NEW = "--- /dev/null\n+++ b/n\n"
GONE = "--- a/f\n+++ /dev/null\n"
LETTERS = "".join(f"{letter}\n" for letter in "abcdefghijkl")


def case(name):
    folder = shared(f"cases/applying/{name}")
    return (folder / "in.patch").read_text("utf-8"), folder / "tree"


def applied(folder, files, patch):
    git(write(folder / "copy", files), "apply", stdin=patch.encode())
    return {path: data.decode() for path, data in read_tree(folder / "copy").items()}


@pytest.mark.parametrize(
    ("name", "needs_tree", "right"),
    [
        ("added-lost-plus", False, "@@ -0,0 +1,3 @@\n+a\n+\n+b\n"),
        ("nbsp", False, "@@ -1,3 +1,3 @@\n one\n-x = 1\n+x = 2\n three\n"),
        ("trailing-blank-lost-mid", True, "@@ -1,5 +1,5 @@\n a\n b\n c\n-d\n+z\n \n"),
        ("no-numbers", True, "@@ -21,4 +23,4 @@\n"),
        ("name-for-numbers", True, "@@ -15,4 +15,6 @@\n"),
    ],
)
def test_shared_cases_are_repaired(tmp_path, name, needs_tree, right):
    patch, tree = case(name)
    after = fixed(patch, root=tree)
    assert right in after
    assert findings(after, root=tree) == []
    assert applied(tmp_path, read_tree(tree), after) != read_tree(tree)
    assert fixed(patch) == (patch if needs_tree else after)


def test_a_list_after_the_last_hunk_is_prose():
    patch, tree = case("trail-bullets")
    assert [(f.code, f.severity) for f in findings(patch, root=tree)] == [("ignored-lines", "info")]
    assert analyse(patch, root=tree).document.sections[0].removed == 1
    assert [(f.code, f.severity) for f in findings(patch)] == [("hunk-count", "warning")]
    assert fixed(patch) == fixed(patch, root=tree, unsafe=True) == patch


def test_a_patch_that_is_cut_short_is_not_recounted():
    patch, tree = case("truncated-newfile")
    for options in ({}, {"root": tree}):
        [found] = problems(patch, **options)
        assert "cut short" in found.message
        assert fixed(patch, **options) == patch
    whole = patch.replace("--- ", "index 0000000..422c2b7\n--- ")
    assert fixed(whole) == whole.replace("1,40", "1,2")


@pytest.mark.parametrize(
    "hunks",
    [
        "@@ -1,3 +1,3 @@\n a\n-b\n+x\n c\n-d\n",
        "@@ -1,7 +1,7 @@\n a\n b\n c\n-d\n+x\n e\n f\n@@ -20 +20 @@\n-y\n+z\n",
        "@@ -1,6 +1,6 @@\n a\n-b\n+x\n c\n-e\n+y\n f\n",
        "@@ -1,4 +1,3 @@\n a\n-b\n+x\n d\n@@ -9,2 +8,2 @@\n-i\n+y\n j\n",
        "@@ -1,2 +1,4 @@\n a\n+x\n\n b\n",
        "@@ -1,9 +1,8 @@\n a\n b\n c\n-d\n",
    ],
)
def test_with_no_tree_a_sign_of_another_reading_makes_a_recount_unsafe(hunks):
    assert fixed(HEAD + hunks) == HEAD + hunks != fixed(HEAD + hunks, unsafe=True)


@pytest.mark.parametrize(
    ("before", "patch", "after"),
    [
        (LETTERS, "@@ -1,3 +1,3 @@\n a\n-b\n+x\n c\n-d\n e\n", "a\nx\nc\n" + LETTERS[8:]),
        ("a\nb\n", "@@ -1,2 +1,5 @@\n a\n\n+x\n\n b\n", "a\n\nx\n\nb\n"),
        ("a\nb\nc\nd\n", "@@ -1,4 +1,2 @@\n a\nb\nc\n d\n", "a\nd\n"),
        ("a\nb\n", "@@ -1,2 +1,3 @@\n a\n    x\n b\n", "a\n    x\nb\n"),
        ("a\n", "@@ -1 +1,3 @@\n a\n+x\ny\n", None),
        ("a\n\nb\nc\n", "@@ -1,4 +1,4 @@\n a\n b\n-c\n+x\n", "a\n\nb\nx\n"),
        ("  a\n  b\n", "@@ -1,2 +1,2 @@\n\xa0 \xa0a\n-\xa0 b\n+\xa0 x\n", "  a\n  x\n"),
        ("  a\n  b\n", "@@ -1,2 +1,2 @@\n \xa0 a\n-\xa0 b\n+\xa0 x\n", "  a\n  x\n"),
        ("\xa0a\nb\n", "@@ -1,2 +1,2 @@\n\xa0a\n-b\n+x\n", "\xa0a\nx\n"),
        ("a\nb\n", "@@ -1,2 +1,2 @@\nq\n-b\n+x\n", None),
        ("a\n\nb\n", "@@ -1,3 +1,4 @@\n a\n+x\n b\n", None),
        (LETTERS, "@@ -1,2 +1 @@\n-a\n b\n j\n-k\n l\n", None),
        (LETTERS, "@@ -1,11 +1,9 @@\n a\n b\n c\n-d\n e\n f\n g\n", None),
        ("a\n", "@@ -1 +1,4 @@\n a\n+x\n\\ y\n+z\n", None),
        # Hunks with no numbers.
        (LETTERS, "@@\n-c\n+x\n", LETTERS.replace("c", "x")),
        (LETTERS, " b\n-c\n+x\n", LETTERS.replace("c", "x")),
        (LETTERS, "@@\n-k\n+y\n\n@@\n-a\n+x\n", LETTERS.replace("a", "x").replace("k", "y")),
        (LETTERS, "@@\n-c\n d\n e\n@@\n d\n-e\n f\n", "a\nb\nd\n" + LETTERS[10:]),
        (LETTERS, "@@ -1,2 +1 @@\n-a\n b\n@@ ... @@\n-l\n", LETTERS[2:-2]),
        ("a\nb", "@@\n-a\n+x\n", "x\nb"),
        ("a\r\nb\r\n", "@@\n-a\r\n+x\r\n", "x\r\nb\r\n"),
        (LETTERS, "@@\n-c\n+x\n@@\n-c\n+y\n", None),
    ],
)
def test_the_tree_decides(tmp_path, before, patch, after):
    root = write(tmp_path / "tree", {"f": before})
    result = fixed(HEAD + patch, root=root)
    if after is None:
        assert result == HEAD + patch
        assert problems(result, root=root)
    else:
        assert applied(tmp_path, {"f": before}, result) == {"f": after}
        assert findings(result, root=root) == []


def test_new_and_deleted_files_are_repaired(tmp_path):
    root = write(tmp_path, {"f": "a\n"})
    assert fixed(NEW + "@@\n+a\n\n+b\n", root=root) == NEW + "@@ -0,0 +1,3 @@\n+a\n+\n+b\n"
    assert fixed(GONE + "-a\n", root=root) == GONE + "@@ -1 +0,0 @@\n-a\n"
    deletion = GONE + "@@ -1,3 +0,0 @@\n{0}a\n{0}  b\n-c\n"
    assert fixed(deletion.format("").replace("\na", "\n-a")) == deletion.format("-")


@pytest.mark.parametrize(("line", "verdict"), [("a", "fit 2 places"), ("q", "fit no place")])
def test_numbers_are_not_guessed(tmp_path, line, verdict):
    [found] = problems(f"{HEAD}@@\n-{line}\n+x\n", root=write(tmp_path, {"f": "a\nb\na\n"}))
    assert verdict in found.message
    assert found.fix is None


def test_a_repair_is_offered_from_any_line_of_its_hunk():
    found = findings(HEAD + "@@ -1,9 +1,3 @@\n a\n-b\n+c\n d\n@@ -9 +9 @@\n-e\n+f\n")
    titles = [[action.title for action in fixes(found, Span.at(line))] for line in range(1, 8)]
    assert titles == [[], *[["Recount"]] * 5, []]


def test_a_fix_with_no_edits_is_not_advertised(tmp_path):
    write(tmp_path, {"f": "x\ny\n", "p.patch": HEAD + "@@ -1,2 +1,2 @@\n-a\n+b\n c\n"})
    assert [item["fix"] for item in check(tmp_path / "p.patch", "--root", tmp_path).json] == [None]


def test_the_edit_buffer_of_git_add_needs_prefixes():
    buffer = "# Manual hunk edit mode\n@@ -1,4 +1,4 @@\n a\n\n b\n{}\n# ---\n"
    expect(buffer.format("+c"))
    expect(buffer.format("«c»"), "missing-prefix")


@pytest.mark.parametrize(
    ("kept", "changes", "is_refused"),
    [
        ("-", "-d\n+x\n", False),
        ("-", " d\n+x\n# note\n+y\n", False),
        ("-", "-d\n", False),
        ("-", "+x\n", True),
        ("-", "-d\n x\n+y\n", True),
        ("+", "+x\n", False),
        ("+", "-d\n", True),
    ],
)
def test_the_edit_buffer_keeps_the_side_that_must_match(kept, changes, is_refused):
    buffer = (
        f"# Manual hunk edit mode\n@@ -1,7 +1,7 @@\n a\n b\n c\n{changes} e\n f\n g\n"
        f"# ---\n# To remove '{kept}' lines, make them ' ' lines (context).\n"
    )
    assert [found.code for found in problems(buffer)] == ["hunk-count"] * is_refused


BAD, GOOD = (f"{HEAD}@@ -1{count} +1 @@\n-a\n+b\n" for count in (",9", ""))


@pytest.mark.parametrize("linked", [False, True])
def test_a_fixed_file_keeps_its_owner_and_hard_links(tmp_path, linked):
    path = other = write(tmp_path, {"p.patch": BAD}) / "p.patch"
    if linked:
        os.link(path, other := tmp_path / "link")
    if os.geteuid() == 0:
        os.chown(path, 12345, 12345)
    before = path.stat()
    assert cli("check", path, "--fix").status == 0
    assert other.read_text() == GOOD
    assert (path.stat().st_uid, path.stat().st_gid) == (before.st_uid, before.st_gid)


def test_a_read_only_file_is_reported_and_left(tmp_path):
    path = write(tmp_path, {"p.patch": BAD}) / "p.patch"
    path.chmod(0o444)
    result = check(path, "--fix")
    assert (result.status, result.codes, path.read_text()) == (2, ["hunk-count"], BAD)
    assert "read-only" in result.err


@pytest.mark.parametrize(
    "body",
    [" a\n \n+x\n\n+y\n b\n", " a\n\n+x\n\n+y\n b\n", " a\n \n+x\n+y\n\n b\n"],
)
def test_an_extra_empty_line_is_not_taken_for_two_lost_signs(tmp_path, body):
    root = write(tmp_path / "tree", {"f": "a\n\nb\n"})
    patch = f"{HEAD}@@ -1,3 +1,5 @@\n{body}"
    assert fixed(patch, root=root) == patch
    if " \n" in body:
        after = fixed(patch, root=root, unsafe=True)
        assert applied(tmp_path, read_tree(root), after) == {"f": "a\n\nx\ny\nb\n"}


def test_a_wrapped_line_does_not_cost_the_file_an_empty_one(tmp_path):
    patch = f"{HEAD}@@ -1,3 +1,4 @@\n a\n+long\nline\n\n b\n"
    assert fixed(patch, root=write(tmp_path, {"f": "a\n\nb\n"})) == patch


def test_an_addition_to_the_end_of_a_file_may_be_cut_short(tmp_path):
    patch = f"{HEAD}@@ -1,2 +1,5 @@\n a\n b\n+f() {{\n+  x\n"
    for options in ({}, {"root": write(tmp_path, {"f": "a\nb\n"})}):
        assert "cut short" in problems(patch, **options)[0].message
        assert fixed(patch, **options) == patch
        whole = patch + "\\ No newline at end of file\n"
        assert fixed(whole, **options) == whole.replace("1,5", "1,4")


def cut_and_spoiled(tmp_path, old, new, command):
    """A real diff; the same without its last line; and the same with a new count too high."""
    commit(tmp_path, {"f": old})
    commit(tmp_path, {"f": new})
    whole = git(tmp_path, *command.split()).stdout.decode()
    spoiled = re.sub(r"(?<=,)\d+(?= @@)", lambda count: str(int(count[0]) + 1), whole)
    return whole, "".join(whole.splitlines(keepends=True)[:-1]), spoiled


@pytest.mark.parametrize(
    ("old_end", "new_end"), [("", "x\ny\n"), ("", "x\n"), ("a", "x\ny\n"), ("a", "x\n")]
)
@pytest.mark.parametrize("at", ["HEAD~", "HEAD", "a later commit"])
def test_blob_ids_tell_a_cut_from_a_spoiled_count(tmp_path, old_end, new_end, at):
    old, new = numbered(9) + old_end, numbered(9) + new_end
    whole, cut, spoiled = cut_and_spoiled(tmp_path, old, new, "diff HEAD~")
    if at == "a later commit":
        commit(tmp_path, {"f": old.replace("line 1\n", "first\n")})
    else:
        git(tmp_path, "checkout", "-q", at)
    assert fixed(cut, root=tmp_path) == cut != fixed(cut, root=tmp_path, unsafe=True)
    assert any("cut short" in found.message for found in problems(cut, root=tmp_path))
    assert fixed(spoiled, root=tmp_path) == whole


@pytest.mark.parametrize(
    ("old", "command"),
    [
        ("", "diff HEAD~"),
        ("a\nb\n", "diff HEAD~"),
        (numbered(9), "diff -p --stat HEAD~"),
        (numbered(9), "show -p --numstat"),
        (numbered(9), "log -p --shortstat -1"),
        (numbered(9), "format-patch -1 --stdout --no-signature"),
    ],
)
def test_a_whole_file_or_a_diffstat_tells_a_cut_with_no_tree(tmp_path, old, command):
    whole, cut, spoiled = cut_and_spoiled(tmp_path, old, old + "x\ny\nz\n", command)
    assert (fixed(cut), fixed(spoiled)) == (cut, whole)
    assert "cut short" in problems(cut)[0].message
