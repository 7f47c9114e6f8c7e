"""Patches that one tool takes and another refuses, with git and GNU patch as the reference."""

import shutil

import pytest

from hunkwise.changes.apply.series import apply_document
from hunkwise.settings import Limits
from hunkwise.sources.evidence import Tree
from hunkwise.sources.folder import Folder
from hunkwise.sources.watch import Watch
from hunkwise.syntax.document import Document
from support.binary import binary_patch, block
from support.builders import numbered, write
from support.checks import check, cli, expect, findings
from support.git import commit, git, patch_accepts
from support.needs import shared

FILE = numbered(12)
PATCH = "--- a/f\n+++ b/f\n@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n line 6\n"


def said(result):
    return {(item["code"], item["severity"]) for item in result.json}


def git_accepts(tree, patch):
    return not git(tree, "apply", "--check", stdin=patch, check=False).returncode


@pytest.mark.parametrize(
    ("case", "code", "severity", "cause"),
    [
        ("hdr-bad-mode", "malformed-file-header", "warning", "100644x"),
        ("hdr-blank-between", "malformed-file-header", "warning", "separates the header"),
        ("hdr-newfile-not-devnull", "malformed-file-header", "warning", "must be --- /dev/null"),
        ("hdr-newfile-with-old", "malformed-file-header", "error", "a hunk has old lines"),
        ("hdr-no-names", "malformed-file-header", "warning", "no --- and +++ lines"),
        ("hdr-no-newfile-mode", "malformed-file-header", "warning", "needs a new file mode"),
        ("hdr-only", "malformed-file-header", "warning", "followed by no change"),
        ("hdr-wrapped", "malformed-file-header", "warning", "followed by no change"),
        ("rename-dst-exists", "context-mismatch", "error", "g.txt, which already exists"),
        ("bin-no-blank", "malformed-binary-patch", "error", "lacks the empty line"),
        ("bin-no-data", "tool-refuses", "warning", "--binary"),
    ],
)
def test_what_git_refuses_gets_a_finding_that_names_the_cause(case, code, severity, cause):
    folder = shared(f"cases/applying/{case}")
    assert not git_accepts(folder / "tree", (folder / "in.patch").read_bytes())
    result = check(folder / "in.patch", "--root", folder / "tree")
    [item] = [item for item in result.json if item["severity"] != "info"]
    assert (item["code"], item["severity"]) == (code, severity)
    assert cause in item["message"]


@pytest.mark.parametrize("case", ["submodule-dirty", "jj-new"])
def test_what_git_takes_is_clean(case):
    folder = shared(f"cases/applying/{case}")
    notes = {("not-checked", "info"), ("blob-mismatch", "info")}
    assert said(check(folder / "in.patch", "--root", folder / "tree")) <= notes


@pytest.mark.parametrize("actual", [b"caf\xe9", "caf\ufffd".encode()])
def test_a_replacement_character_vouches_only_for_itself(tmp_path, actual):
    patch = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n caf\ufffd\n-b\n+c\n"
    tree = write(tmp_path / "tree", {"f": actual + b"\nb\n"})
    path = write(tmp_path, {"in.patch": patch}) / "in.patch"
    result, is_taken = check(path, "--root", tree, "--strict"), git_accepts(tree, patch.encode())
    assert (result.status == 0) == is_taken
    assert ["U+FFFD" in item["message"] for item in result.json] == [True] * (not is_taken)


def test_creating_a_file_over_an_empty_one(tmp_path):
    text = "«--- /dev/null»\n+++ b/n\n@@ -0,0 +1 @@\n+a\n"
    expect(text, "context-mismatch", root=write(tmp_path, {"n": ""}))


@pytest.mark.parametrize("setting", ["core.autocrlf", "eol=crlf", None])
def test_a_checkout_that_git_converts_to_crlf(tmp_path, setting):
    commit(tmp_path, {"f": FILE, ".gitattributes": "f eol=crlf\n" * (setting == "eol=crlf")})
    git(tmp_path, "config", "core.autocrlf", str(setting == "core.autocrlf"))
    write(tmp_path, {"f": FILE.replace("\n", "\r\n")})
    assert git_accepts(tmp_path, PATCH.encode()) == bool(setting)
    assert (findings(PATCH, root=tmp_path) == []) == bool(setting)


@pytest.mark.parametrize("replacement", ["x", "x/inner"])
def test_a_link_replaced_by_a_file_or_a_folder(tmp_path, replacement):
    git(write(tmp_path, {"real/inner": "other\n"}), "init", "-q")
    (tmp_path / "x").symlink_to("real")
    git(tmp_path, "add", "-A")
    git(tmp_path, "commit", "-qm", "A link")
    (tmp_path / "x").unlink()
    git(write(tmp_path, {replacement: "text\n"}), "add", "-A")
    patch = git(tmp_path, "diff", "--cached").stdout.decode()
    assert {found.code for found in findings(patch, root=tmp_path)} == {"already-applied"}
    git(tmp_path, "reset", "-q", "--hard")
    assert findings(patch, root=tmp_path) == []


@pytest.mark.parametrize(
    "hunks",
    [
        "@@ -1,3 +1,3 @@\n line 1\n-line 2\n+two\n line 3\n",
        "@@ -3,3 +3,3 @@\n line 2\n-line 3\n+3\n line 4\n"
        "@@ -5,3 +5,3 @@\n line 4\n-line 5\n+5\n line 6\n",
        "@@ -3,3 +3,3 @@\n line 2\n-line 3\n+3\n line 4\n@@ -9 +9 @@\n-line 8\n+8\n",
    ],
    ids=["a first line was gained", "overlapping context", "one hunk without context"],
)
def test_a_quilt_series_goes_by_patch_and_not_by_git(tmp_path, hunks):
    patch, tree = f"--- a/f\n+++ b/f\n{hunks}", write(tmp_path / "tree", {"f": "new\n" + FILE})
    write(tmp_path, {"alone.patch": patch, "p/x.patch": patch, "p/series": "x.patch\n"})
    assert check(tmp_path / "alone.patch", "--root", tree).status == 1
    assert check(tmp_path / "p/x.patch", "--root", tree).codes == []
    assert not git_accepts(tree, patch.encode())
    assert patch_accepts(tree, patch.encode())


def test_the_options_in_a_series_are_honoured(tmp_path):
    series = {"do.patch": PATCH.replace("a/f", "f").replace("b/f", "f"), "undo.patch": PATCH}
    write(tmp_path / "p", series | {"again.patch": PATCH})
    tree = write(tmp_path / "tree", {"f": FILE})
    write(tmp_path, {"p/series": "do.patch -p0\nundo.patch -R # why\nagain.patch\n"})
    assert check(tmp_path / "p", "--root", tree).json == []
    write(tmp_path, {"p/series": "do.patch\nundo.patch\nagain.patch\n"})
    assert check(tmp_path / "p/do.patch", "--root", tree).codes == ["missing-target"]


@pytest.mark.parametrize("opener", ["«diff --git a/pkg/f b/pkg/f»\n--- a/pkg/f", "«--- a/pkg/f»"])
def test_a_namesake_in_another_folder_is_never_matched(tmp_path, opener):
    text = PATCH.replace("--- a/f", opener).replace("b/f", "b/pkg/f")
    expect(text, "missing-target", root=write(tmp_path, {"f": FILE}))
    expect(text.replace("«", "").replace("»", ""), root=write(tmp_path / "pkg", {"f": FILE}))


def test_numbered_alternatives_are_each_judged_against_the_tree(tmp_path):
    tries = {f"0{n}-try.patch": PATCH.replace("five", f"try {n}") for n in (1, 2, 3)}
    then = PATCH.replace("five", "then").replace("-line 5", "-try 1")
    write(tmp_path, tries | {"04-then.patch": then, "tree/f": FILE})
    for name in tries:
        assert check(tmp_path / name, "--root", tmp_path / "tree").json == []
    [note] = check(tmp_path / "04-then.patch", "--root", tmp_path / "tree").json
    assert note["code"] == "needs-patch"
    assert "01-try.patch" in note["message"]


def test_a_hunk_with_no_path_is_not_checked_against_the_tree(tmp_path):
    write(tmp_path, {"f": FILE, "x.patch": PATCH[PATCH.index("@@") :]})
    output = cli("check", tmp_path / "x.patch", "--root", tmp_path).out
    assert "finds no file for them" in output
    assert "Against the tree" not in output
    assert "0 verified, 1 not checked" in output


def test_one_file_applied_and_another_not(tmp_path):
    write(tmp_path, {"f": FILE.replace("line 5", "five"), "g": FILE})
    text = PATCH.replace("--- a/f", "«--- a/f»") + PATCH.replace("/f", "/g")
    expect(text, "already-applied?", root=tmp_path)


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (PATCH.replace("\n", "\r\n").encode(), "saved with CRLF"),
        (b"\xef\xbb\xbf" + PATCH.encode(), "byte order mark"),
        (b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-line 1\n+one\n", "--unidiff-zero"),
        (PATCH.replace("b/f", "b/other").encode(), "git looks for other"),
        (PATCH.replace("/f", "/./f").encode(), 'git refuses the "."'),
    ],
)
def test_a_change_that_fits_and_that_git_refuses(tmp_path, patch, cause):
    write(tmp_path, {"f": FILE, "x.patch": patch})
    assert not git_accepts(tmp_path, patch)
    [item] = check(tmp_path / "x.patch", "--root", tmp_path).json
    assert (item["code"], cause in item["message"]) == ("tool-refuses", True)


def test_git_am_needs_keep_cr(tmp_path):
    repository = tmp_path / "repository"
    for word in ("line 5", "five"):
        commit(repository, {"f": FILE.replace("line 5", word).replace("\n", "\r\n")})
    mail = git(repository, "format-patch", "-1", "--stdout").stdout
    git(repository, "reset", "-q", "--hard", "HEAD~")
    [item] = check(write(tmp_path, {"x.patch": mail}) / "x.patch", "--root", repository).json
    assert "--keep-cr" in item["message"]
    copy = shutil.copytree(repository, tmp_path / "copy")
    assert git(repository, "am", stdin=mail, check=False).returncode
    assert not git(copy, "am", "--keep-cr", stdin=mail, check=False).returncode


def test_a_change_that_would_go_in_twice_says_so(tmp_path):
    block = "line 4\nline 5\nline 6\n"
    write(tmp_path, {"f": FILE.replace("line 5", "five") + block})
    [found] = findings(PATCH, root=tmp_path)
    assert ("a second time, at line 13" in found.message, found.fix) == (True, None)


@pytest.mark.parametrize(
    ("edit", "is_refused"),
    [
        (lambda text: text.replace(" line 7", " line seven"), True),
        (lambda text: text.replace("-line 5", "-line V"), True),
        (lambda text: text.replace("-line 5", " line 5"), False),
        (lambda text: text.replace("+five", "+V"), False),
        (lambda text: text.replace(" line 2\n", ""), False),
    ],
)
def test_a_changed_line_in_the_editor_of_git_add(tmp_path, edit, is_refused):
    repository, saved, edited = tmp_path / "repository", tmp_path / "saved", tmp_path / "edited"
    commit(repository, {"f": FILE, "other": FILE.upper()})
    write(repository, {"f": FILE.replace("line 5", "five")})

    def add(editor):
        options = ("-c", f"core.editor={editor}")
        git(repository, "reset", "-q")
        return git(repository, *options, "add", "-p", stdin=b"e\nn\nq\n")

    add(f"cat >{saved} <")
    edited.write_text(edit(saved.read_text()))
    assert (b"does not apply" in add(f"cp {edited}").stderr) == is_refused
    git(repository, "reset", "-q")
    found = findings(edited.read_text(), guess=repository, path=repository / ".git/hunk.diff")
    assert [item.code for item in found] == ["context-mismatch"] * is_refused


def test_a_binary_file_is_held_to_the_limit_that_the_user_set(tmp_path):
    old, new = b"\0", bytes(5000)
    patch = binary_patch(old, new, block("literal", new))
    files = Folder(write(tmp_path, {"f": old}), Limits(document_size=4999), Watch())
    [found] = apply_document(Document.of(patch), Tree(files)).values()
    assert (found.conflict, "past the limit of 4,999" in found.unchecked) == (None, True)


def created(path, mode="100644", line="x"):
    header = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n" if mode else ""
    end = "\\ No newline at end of file\n" * (mode == "120000")
    return f"{header}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n{end}"


def moved(old, new, verb="rename"):
    return f"diff --git a/{old} b/{new}\n{verb} from {old}\n{verb} to {new}\n"


def is_refused(root, patch):
    """Tell whether git refuses a patch, once `check` has said the same."""
    tree = write(root / "tree", {"f": "a\n", "d/f": "a\n"})
    (tree / "link").symlink_to("f")
    result = check(write(root, {"x.patch": patch}) / "x.patch", "--root", tree)
    refused = bool(git(tree, "apply", stdin=patch.encode(), check=False).returncode)
    assert any(severity != "info" for _, severity in said(result)) == refused, result.json
    return refused


@pytest.mark.parametrize("mode", ["120000", "100644"])
@pytest.mark.parametrize(
    "path",
    [
        *(".gitmodules", "d/.GitModules", ".gitmodules/x", ".gitmodules.", ".gitmodules:a"),
        *("a\\.gitmodules", "gitmod~4", "GI7EBA~9", "gi7e~123", "~1234567"),
    ],
)
def test_no_link_may_be_gitmodules_by_any_name(tmp_path, path, mode):
    assert is_refused(tmp_path, created(path, mode)) == (mode == "120000")


@pytest.mark.parametrize(
    "path", [".gitmodules.x", "x.gitmodules", "gitmod~5", "gi7eba~0", "gi7eba~12", "d/~123456.."]
)
def test_a_link_with_a_name_that_is_only_like_gitmodules(tmp_path, path):
    assert not is_refused(tmp_path, created(path, "120000"))


@pytest.mark.parametrize(
    "patch",
    [
        moved("link", ".gitmodules"),
        moved("f", "./g"),
        created("./s", "160000", f"Subproject commit {'1' * 40}"),
        binary_patch(b"a\n", b"\0", block("literal", b"\0")).replace("/f", "/./f", 2),
        created("d//n"),
        "diff --git a/d//f b/d//f\nold mode 100644\nnew mode 100755\n",
        "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n" + created("f", None) * 2,
    ],
)
def test_a_path_that_git_refuses(tmp_path, patch):
    assert is_refused(tmp_path, patch)


@pytest.mark.parametrize(
    "patch",
    [
        moved("link", "other"),
        moved("link", "other", "copy"),
        moved("./f", "g", "copy"),
        moved("f", "d//g"),
        created("d//n", None),
        "diff --git a/d//f b/d//f\n--- a/d//f\n+++ b/d//f\n@@ -1 +1 @@\n-a\n+b\n",
        created("n", None) + created("n", None, "y") + "--- a/n\n+++ b/n\n@@ -1 +1 @@\n-y\n+z\n",
        created("n", "120000") + created("n"),
        created("n") + moved("f", "n"),
    ],
)
def test_a_path_that_git_takes(tmp_path, patch):
    assert not is_refused(tmp_path, patch)


def test_a_submodule_that_only_moves_is_not_checked(tmp_path):
    (tmp_path / "sub").mkdir()
    assert git_accepts(tmp_path, moved("sub", "other").encode())
    assert [found.code for found in findings(moved("sub", "other"), root=tmp_path)] == [
        "not-checked"
    ]


def test_a_deletion_with_a_replacement_character_is_a_warning_too(tmp_path):
    patch = "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-caf\ufffd\n"
    write(tmp_path, {"f": b"caf\xe9\n", "x.patch": patch})
    assert not git_accepts(tmp_path, patch.encode())
    assert said(check(tmp_path / "x.patch", "--root", tmp_path)) == {("not-checked", "warning")}


def test_a_header_with_one_name_is_told_from_none(tmp_path):
    write(tmp_path, {"f": FILE, "x.patch": PATCH[PATCH.index("+++") :]})
    output = cli("check", tmp_path / "x.patch", "--root", tmp_path).out
    assert "only one of the --- and +++ lines" in output
