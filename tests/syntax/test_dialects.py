"""Each dialect gives the right files, and no finding."""

import subprocess

import pytest

from hunkwise.ide.document_symbols import outline
from support.builders import TITLE, hunk, numbered, package_diff, write
from support.checks import analyse, check, findings, fixed
from support.git import commit, git
from support.needs import program, shared

HUNK = "@@ -1 +1 @@\n-a\n+b\n"
RULE = "=" * 67


def files(text):
    assert findings(text) == []
    return [(s.status, s.path, s.added, s.removed) for s in analyse(text).document.sections]


@pytest.mark.parametrize(
    "text",
    [
        f"Description: Mend it\n - a list\nForwarded: no\n---\nIndex: p/f\n{RULE}\n"
        f"--- p.orig/f\n+++ p/f\n{HUNK}",
        f"Index: f\n{RULE}\n--- f\t(revision 3)\n+++ f\t(working copy)\n{HUNK}\n"
        "Property changes on: f\n"
        f"{'_' * 67}\nAdded: svn:executable\n## -0,0 +1 ##\n+*\n\\ No newline at end of property\n",
        f"# HG changeset patch\n# Node ID {'1' * 40}\nMend\n\ndiff -r {'1' * 12} -r {'2' * 12} f\n"
        f"--- a/f\tThu Jan 02 00:00:00 2020 +0000\n+++ b/f\tThu Jan 02 00:00:01 2020 +0000\n{HUNK}",
        f"Index: f\n{RULE}\nRCS file: /cvs/f,v\nretrieving revision 1.1\ndiff -u -r1.1 f\n"
        f"--- f\t1 Jan 2020 00:00:00 -0000\t1.1\n+++ f\t2 Jan 2020 00:00:00 -0000\n{HUNK}",
        "=== modified file 'f'\n--- f\t2020-01-01 00:00:00 +0000\n"
        f"+++ f\t2020-01-02 00:00:00 +0000\n{HUNK}",
        f"diff a/f b/f\t(rejected hunks)\n{HUNK}",
        f"diff --git i/f w/f\n--- i/f\n+++ w/f\n{HUNK}",
        "Mend\n# ------------------------ >8 ------------------------\ndiff --git a/f b/f\n"
        f"--- a/f\n+++ b/f\n{HUNK}",
    ],
    ids=["quilt", "svn", "hg", "cvs", "bzr", "rej", "mnemonic", "commit-v"],
)
def test_headers_of_other_tools(text):
    assert files(text) == [("modified", "f", 1, 1)]


@pytest.mark.parametrize("option", ["-u", "-c", "--normal", "-U0"])
def test_gnu_diff(tmp_path, option):
    write(tmp_path / "old", {"a b": numbered(9), "gone": "x\n"})
    write(tmp_path / "new", {"a b": numbered(9).replace("line 5", "five"), "sub/fresh": "y\n"})
    command = [program("diff", "diffutils"), "-rN", option, "old", "new"]
    text = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [entry[1:] for entry in files(text)] == [
        ("a b", 1, 1),
        ("gone", 0, 1),
        ("sub/fresh", 1, 0),
    ]
    assert findings(text, root=tmp_path / "old") == []


def test_only_in_lines_are_in_the_outline():
    symbols = outline(analyse(f"Only in new/d: x\n--- old/f\n+++ new/f\n{HUNK}"))
    assert [(symbol.name, symbol.detail) for symbol in symbols] == [
        ("x (new/d)", "not shown"),
        ("f", "+1 −1"),
    ]


def test_every_kind_of_git_change(tmp_path):
    old = {
        "moved": numbered(9),
        "gone": "x\n",
        "mode": "m\n",
        "bin": b"\0\1",
        "source": numbered(30)[70:],
    }
    commit(tmp_path, old)
    new = {"renamed": old["moved"], "mode": "m\n", "bin": b"\0\2\3", "empty": ""}
    commit(tmp_path, new | {"source": old["source"], "copy": old["source"]})
    (tmp_path / "mode").chmod(0o755)
    for binary in ([], ["--binary"]):
        text = git(tmp_path, "diff", "-C", "-C", *binary, "HEAD~").stdout.decode()
        assert {path: status for status, path, *_ in files(text)} == {
            "bin": "modified",
            "copy": "copied",
            "empty": "added",
            "gone": "removed",
            "mode": "modified",
            "renamed": "renamed",
        }


@pytest.mark.parametrize(
    "command", [("format-patch", "-2", "--stdout"), ("log", "-p", "-2", "--reverse", "--stat")]
)
def test_commits_hold_their_files_in_the_outline(tmp_path, command):
    for number, subject in enumerate(("Start", "Añadir", "Second")):
        commit(
            tmp_path, {"f": f"{number}\n"}, f"{subject}\n\n@@ not a hunk\n- nor this\n+ nor this"
        )
    text = git(tmp_path, *command).stdout.decode()
    assert files(text) == [("modified", "f", 1, 1)] * 2
    symbols = outline(analyse(text))
    assert [symbol.name.split()[-1] for symbol in symbols] == ["Añadir", "Second"]
    assert [[file.name for file in symbol.children] for symbol in symbols] == [["f"], ["f"]]


def test_a_diffstat_straight_after_a_hunk_is_not_context(tmp_path):
    for number in range(3):
        commit(tmp_path, {"f": f"{number}\n"})
    text = git(tmp_path, "log", "-2", "-p", "--stat", "--format=").stdout.decode()
    assert files(text) == [("modified", "f", 1, 1)] * 2


def test_a_real_merge(tmp_path):
    commit(tmp_path, {"f": numbered(9)})
    git(tmp_path, "checkout", "-qb", "side")
    commit(tmp_path, {"f": numbered(9).replace("line 5", "side")})
    git(tmp_path, "checkout", "-q", "-")
    commit(tmp_path, {"f": numbered(9).replace("line 5", "main")})
    git(tmp_path, "merge", "side", check=False)
    assert files(git(tmp_path, "diff").stdout.decode()) == [("modified", "f", 4, 0)]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("pkg/{a.py → b.py}", "pkg/a.py", "pkg/b.py"),
        ("pkg/{a.py -> b.py}", "pkg/a.py", "pkg/b.py"),
        ("pkg/{ → sub}/a.py", "pkg/a.py", "pkg/sub/a.py"),
        ("{src → }/a.py", "src/a.py", "a.py"),
        ("a.py → b/c.py", "a.py", "b/c.py"),
        ("out/[job]/{x}.html", "out/[job]/{x}.html", "out/[job]/{x}.html"),
        ("LICENSE", "LICENSE", "LICENSE"),
        ("docs/read me ñ%20.txt", "docs/read me ñ%20.txt", "docs/read me ñ%20.txt"),
    ],
)
@pytest.mark.parametrize("title", [TITLE, "demo 1.0.tar.gz → 1.1.tar.gz", None])
def test_paths_in_package_diffs(name, old, new, title):
    [section] = analyse(package_diff({name: hunk("-a", "+b")}, title=title)).document.sections
    assert (section.old_path, section.new_path) == (old, new)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3d\n1a\nfirst\n.\n", "ed script"),
        ("d1 2\na3 1\nx\n", "RCS"),
        ("--- a/f\r+++ b/f\r@@ -1 +1 @@\r-a\r+b\r", "CR alone"),
        ("a.py,sha256=x,1\rd-1.dist-info/RECORD,,\r", "CR alone"),
        ("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\nkept\nthe [-old-]{+new+} word\n", "word diff"),
        ("\x1b[1m--- a/f\x1b[m\n\x1b[36m@@ -1 +1 @@\x1b[m\n\x1b[31m-a\x1b[m\n", "colour"),
        ("Hello,\n\n> --- a/f\n> +++ b/f\n> @@ -1 +1 @@\n> -a\n> +b\n", "quoted"),
    ],
)
def test_a_form_that_is_not_read_gets_one_note(text, words):
    [found] = findings(text)
    assert (found.code, found.severity) == ("unsupported-format", "info")
    assert words in found.message


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        *(
            (f"mail-{name}", [("modified", "f.txt")])
            for name in ("base64", "qp", "qp-blank-context", "flowed", "boundary-tight")
        ),
        ("mail-hunk-in-msg", [("modified", "f.txt")]),
        ("submodule-log-only", []),
        ("svnlook", [("removed", "d.txt"), ("modified", "f.txt"), ("added", "e.txt")]),
        ("p4-describe", [("modified", "//depot/p/f.txt"), ("modified", "//depot/p/g.txt")]),
    ],
)
def test_valid_cases_are_read_and_left_alone(case, expected):
    folder = shared(f"cases/applying/{case}")
    text = (folder / "in.patch").read_text()
    assert [(s.status, s.path) for s in analyse(text).document.plain.sections] == expected
    assert analyse(text, root=folder / "tree").plain.tally.verified == len(expected)
    for tree in ({}, {"root": folder / "tree"}):
        assert (findings(text, **tree), fixed(text, unsafe=True, **tree)) == ([], text)


def test_a_submodule_log_among_sections_is_counted_as_not_checked(tmp_path):
    log = "Submodule lib 1111111...2222222 (rewind):\n  < older\n  > newer\n"
    text = f"--- a/f\n+++ b/f\n{HUNK}{log}--- a/g\n+++ b/g\n{HUNK}"
    assert files(text) == [("modified", "f", 1, 1), ("modified", "g", 1, 1)]
    tally = analyse(text, root=write(tmp_path, {"f": "a\n", "g": "a\n"})).tally
    assert (tally.verified, tally.unchecked) == (2, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"*** Begin Patch\n*** Update File: f\n{HUNK}*** End Patch\n", "Begin Patch"),
        ("*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n*** End Patch\n", "Begin Patch"),
        ("f.py\n```\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n```\n", "SEARCH/REPLACE"),
    ],
)
def test_the_edit_forms_of_models_are_named_unless_a_diff_holds_them(tmp_path, text, words):
    [note], [warning] = findings(text), findings(text, root=tmp_path)
    assert (note.severity, warning.severity, words in note.message) == ("info", "warning", True)
    lines = text.splitlines()
    added = f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
    assert findings(added) == findings(f"--- /dev/null\n+++ b/f\n{added}", root=tmp_path) == []


def test_utf_16_is_a_warning_until_the_file_is_saved_as_utf_8(server, tmp_path):
    text = f"--- a/f\n+++ b/f\n{HUNK}"
    path = write(tmp_path, {"x.patch": text.replace("+1", "+1,5").encode("utf-16")}) / "x.patch"
    assert check(path, "--fix").codes == ["unsupported-encoding"]
    assert path.read_bytes() == text.encode("utf-16")
    uri = server.open(path, text)
    assert [item["code"] for item in server.diagnostics(uri)] == ["unsupported-encoding"]
    path.write_text(text)
    server.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
    assert server.diagnostics(uri, lambda items: not items) == []
