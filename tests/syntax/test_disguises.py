"""A coloured, quoted, indented or CR-only diff gets a fix, and git applies what that leaves."""

import pytest

from support.builders import numbered, write
from support.bumps import Bump
from support.checks import check, cli, findings, fixed
from support.git import commit, git, read_tree

OLD = {"a.txt": numbered(20).replace("line 3\n", "\n"), "b.txt": "> quoted\n diff --git x\nend\n"}
NEW = {
    "a.txt": OLD["a.txt"].replace("line 4\n", "\tfour \n").replace("line 18", "* 18"),
    "b.txt": OLD["b.txt"].replace("end", "| end"),
}
PATCH = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n one\n-a\n+b\n"


def behind(margin, text):
    lines = (margin + line if line.strip() else margin.rstrip() for line in text.splitlines())
    return "".join(line + "\n" for line in lines)


@pytest.mark.parametrize(
    ("command", "disguise"),
    [
        ("diff --color HEAD~", str),
        ("show --color --stat -p", str),
        ("diff --color HEAD~", lambda text: behind("> ", text)),
        ("diff HEAD~", lambda text: "Hello,\n\n" + behind("> ", text) + "\nThanks\n"),
        ("diff HEAD~", lambda text: behind("> > ", text)),
        ("format-patch -1 --stdout", lambda text: behind(">>", text)),
        ("diff HEAD~", lambda text: behind("    ", text)),
        ("diff HEAD~", lambda text: behind("\t", text)),
        ("diff HEAD~", lambda text: text.replace("\n", "\r")),
        ("log --graph -p -1", str),
        ("log --graph -p -1 --oneline", str),
        ("log --graph -p -1 --color", str),
    ],
)
def test_git_applies_the_fixed_diff(tmp_path, command, disguise):
    tree = tmp_path / "tree"
    commit(tree, OLD)
    commit(tree, NEW)
    path = write(tmp_path, {"x.diff": disguise(git(tree, *command.split()).stdout.decode())})
    git(tree, "checkout", "-q", "HEAD~")
    assert cli("check", path / "x.diff", "--root", tree, "--fix", "--strict").status == 0
    git(tree, "apply", path / "x.diff")
    assert read_tree(tree) == {name: content.encode() for name, content in NEW.items()}


def test_a_graph_of_several_commits_becomes_their_log(tmp_path):
    commit(tmp_path, OLD)
    commit(tmp_path, NEW)
    graph, log = (git(tmp_path, "log", "-p", *g).stdout.decode() for g in (["--graph"], []))
    assert fixed(graph) == log


@pytest.mark.parametrize(
    "text",
    [
        behind("> ", PATCH).replace("> +b", "\nWhy?\n\n> +b"),
        behind("> ", PATCH + "@@ -9 +9 @@\n-c\n+d\n").replace("> @@ -9", "\nWhy\n\n> @@ -9"),
        behind("  ", PATCH.removesuffix("+b\n")),
        "\x1b[1m" + PATCH.replace("@@ -", "\x1b[1m@@ -").replace("+b", "+say \x1b[31mred"),
    ],
    ids=["remark in a hunk", "remark between hunks", "cut short", "escapes of its own"],
)
def test_a_fix_that_leaves_damage_or_loses_text_is_unsafe(text):
    [found] = findings(text)
    assert (found.fix.safe, fixed(text)) == (False, text)
    assert fixed(text, unsafe=True) != text


@pytest.mark.parametrize(
    "text", ["> @@ -x\n> see @@ -1\n  * @@ -1\n", behind("> ", PATCH) + "\nInstead:\n\n" + PATCH]
)
def test_no_fix_where_it_would_not_work_or_the_diff_is_only_cited(text):
    assert [(found.code, found.fix) for found in findings(text)] == [("unsupported-format", None)]


@pytest.mark.parametrize("text", [behind("> ", PATCH), PATCH.replace("\n", "\r")])
def test_the_fix_is_a_code_action(server, text):
    uri = server.open("untitled:1", text)
    [action] = server.actions(uri, 0, ["quickfix"]).values()
    [edit] = action["edit"]["changes"][uri]
    assert (edit["newText"], edit["range"]["end"]) == (PATCH, {"line": 7, "character": 0})


def test_the_fixed_diff_is_held_to_its_repository(tmp_path):
    commit(tmp_path / "r", OLD)
    commit(tmp_path / "r", NEW)
    path = write(tmp_path, {"x.diff": git(tmp_path / "r", "show", "--color").stdout}) / "x.diff"
    assert check(path, "--repo", tmp_path / "r", "--fix", "--strict").status == 0


def test_the_fixed_diff_of_a_lock_needs_its_approvals(tmp_path, monkeypatch):
    bump = Bump(tmp_path, "uv.lock")
    monkeypatch.chdir(bump.project)
    assert cli("approve", bump.diff, "--package", "loud", "--reviewer", "Reviewer").status == 0
    bump.diff.write_text(behind("> ", bump.diff.read_text()))
    result = check(bump.diff, "--fix")
    assert (result.status, result.codes) == (1, ["unreviewed-upgrade"] * 2)
