"""`--repo` with every layout of repository, and what it must never do."""

import shutil

import pytest

from hunkwise.settings import Limits
from hunkwise.sources.git.repository import Repository
from hunkwise.syntax.blob_ids import blob_id
from support.builders import numbered, write
from support.checks import check, cli, findings, fixed, summary
from support.git import commit, git

OLD = {"f": numbered(30), "g": "g\n"}
NEW = {"f": numbered(30).replace("line 3\n", "three\n").replace("line 27", "27"), "g": "G\n"}


@pytest.fixture
def repository(tmp_path):
    for files in ({"f": "first\n"}, OLD, NEW):
        commit(tmp_path / "r", files)
    return tmp_path / "r"


def output(folder, *command):
    return git(folder, *command).stdout.decode()


@pytest.fixture
def judged(tmp_path):
    def judged(text, repository, *options):
        return check(write(tmp_path, {"x.diff": text}) / "x.diff", "--repo", repository, *options)

    return judged


def said(result):
    return [(item["code"], item["severity"]) for item in result.json]


def clone(repository, *options):
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(repository.parent, "clone", "-q", *options, repository.as_uri(), "clone")
    return repository.with_name("clone")


@pytest.mark.parametrize(
    "layout", ["bare", "packed", "alternates", "worktree", "subfolder", ".git"]
)
def test_layouts(repository, judged, layout):
    text, place = output(repository, "show", "--abbrev=4"), repository.with_name("other")
    if layout == "worktree":
        git(repository, "worktree", "add", "-q", place, "HEAD~2")
    elif layout == "alternates":
        git(repository, "clone", "-q", "--shared", ".", place)
    elif layout in ("subfolder", ".git"):
        (place := repository / layout).mkdir(exist_ok=True)
    else:
        place = clone(repository, *["--bare"] * (layout == "bare"))
    result = judged(text, place, "--strict")
    assert (result.status, result.json) == (0, [])


def test_the_level_that_was_reached_is_said(repository, tmp_path):
    for command, level, complete in (("show", "commit", True), ("diff HEAD~ HEAD", "blob", None)):
        path = write(tmp_path, {"x.diff": output(repository, *command.split())}) / "x.diff"
        result = summary(path, "--repo", repository)
        origin = {"kind": "repository", "location": str(repository), "sha256": None, "level": level}
        assert (result["verdict"], result["complete"]) == ("verified", complete)
        assert result["evidence"] == [origin]
        text = cli("check", path, "--repo", repository).out
        assert ("can be forged along with the lines" in text) == (level == "blob")


def test_an_edited_line_is_a_warning_with_a_fix_and_in_an_editor_a_note(repository, judged):
    text = output(repository, "diff", "HEAD~", "HEAD").replace("+three", "+drei")
    result = judged(text, repository)
    assert (result.status, said(result)) == (0, [("blob-mismatch", "warning")])
    assert 'Line 3 of the new blob is "three", not "drei"' in result.json[0]["message"]
    assert judged(text, repository, "--strict").status == 1
    [note] = [found for found in findings(text, guess=repository) if found.code == "blob-mismatch"]
    assert note.severity == "info"
    assert fixed(text, guess=repository) == text
    true_id = blob_id(NEW["f"].replace("three", "drei").encode())[:7]
    assert f"..{true_id} " in fixed(text, guess=repository, unsafe=True)


def test_ids_that_are_forged_with_the_lines_fail_against_the_commit(repository, judged):
    ids = [blob_id(content)[:7] for content in (b"G\n", b"evil\n")]
    text = output(repository, "show").replace("+G\n", "+evil\n").replace(*ids)
    assert said(judged(text, repository)) == [("context-mismatch", "error")]
    assert judged(text[text.index("diff --git") :], repository, "--strict").status == 0


def test_a_file_that_is_left_out_is_listed(repository, judged, tmp_path):
    result = judged(output(repository, "show", "--", "f"), repository, "--strict")
    assert (result.status, said(result)) == (1, [("change-not-shown", "info")])
    assert result.json[0]["message"].endswith("does not show: g")
    result = summary(tmp_path / "x.diff", "--repo", repository)
    assert [(file["path"], file["shown"]) for file in result["files"]] == [
        ("f", True),
        ("g", False),
    ]
    assert result["complete"] is False


def test_a_dropped_hunk_is_found_without_the_new_blob(repository, judged):
    write(repository, {"f": NEW["f"].replace("three", "3").replace("line 29", "29")})
    text = output(repository, "diff")
    git(repository, "checkout", "f")
    assert judged(text, repository, "--strict").status == 0
    assert said(judged(text[: text.rindex("@@ -")], repository)) == [("blob-mismatch", "warning")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_working_tree_supplies_an_uncommitted_blob(repository, judged, line_end):
    git(repository, "config", "core.autocrlf", "input")
    write(repository, {"g": f"one{line_end}"})
    ids = (blob_id(content)[:7] for content in (b"one\n", b"two\n"))
    text = "diff --git a/g b/g\nindex {}..{} 100644\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-one\n+two\n"
    assert judged(text.format(*ids), repository, "--strict").status == 0


def test_a_submodule(repository, judged):
    for digit in "12":
        git(repository, "update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        git(repository, "commit", "-qm", "A submodule")
    text = output(repository, "log", "-p", "-2")
    assert judged(text, repository, "--strict").status == 0
    assert judged(text.replace("2" * 40, "2" * 39 + "3"), repository, "--strict").status == 1


def test_a_shallow_clone_says_what_it_lacks(repository, judged):
    result = judged(output(repository, "show"), clone(repository, "--depth=1"))
    assert (result.status, said(result)) == (0, [("not-checked", "info")])
    assert "does not have the parent" in result.json[0]["message"]
    assert "2 verified" in result.err


@pytest.mark.parametrize("kept", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(repository, judged, kept):
    partial = clone(repository, f"--filter={kept}", "--no-checkout")
    before = sorted(partial.glob(".git/objects/**/*"))
    result = judged(output(repository, "show"), partial, "--strict")
    assert result.status
    assert {code for code, _ in said(result)} == {"not-checked"}
    assert sorted(partial.glob(".git/objects/**/*")) == before


def test_nothing_that_a_repository_configures_is_run(repository, judged, tmp_path):
    text, trace = (
        output(repository, "log", "-p", "-1") + output(repository, "diff", "HEAD~"),
        tmp_path / "ran",
    )
    script = write(tmp_path, {"trace.sh": f"#!/bin/sh\ntouch {trace}\n"}) / "trace.sh"
    script.chmod(0o755)
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv filter.x.clean gpg.program"
    for key in keys.split():
        git(repository, "config", key, script)
    write(
        repository, {".gitattributes": "* diff=x filter=x\n", "f": OLD["f"].replace("\n", "\r\n")}
    )
    assert judged(text, repository, "--root", repository).json
    assert not trace.exists()


def test_replaced_objects_and_branches_named_like_ids_are_not_evidence(repository, judged):
    text, evil = output(repository, "show", "--oneline"), output(repository, "rev-parse", "HEAD~2")
    git(repository, "replace", "HEAD", evil.strip())
    assert judged(text, repository, "--strict").status == 0
    git(repository, "branch", "abcdef0", "HEAD")
    assert "does not have commit" in judged("abcdef0" + text[7:], repository).out


def test_a_repository_that_is_of_no_use_exits_2(repository, judged, tmp_path, monkeypatch):
    text, plain = output(repository, "show"), "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
    commit(tmp_path / "unrelated", {"x": "x\n"})
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for diff, place, cause in [
        (text, tmp_path / "empty", "not a git repository"),
        (text, tmp_path / "unrelated", "holds none of this diff's commits or blobs"),
        (plain, repository, "none of these paths is a git diff"),
    ]:
        result = judged(diff, place)
        assert (result.status, cause in result.err) == (2, True), result.err
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert "git is not on PATH" in judged(text, repository).err


@pytest.mark.parametrize("content", ["text\n", "no newline", "", b"\0binary"])
def test_a_new_or_deleted_file_is_hashed_with_no_repository(repository, content):
    commit(repository, NEW | {"n": content})
    for reverse in ((), ("-R",)):
        text = output(repository, "diff", "--binary", *reverse, "HEAD~", "HEAD")
        true_id = output(repository, "rev-parse", "--short", "HEAD:n").strip()
        assert findings(text) == []
        false = [(f.code, f.severity) for f in findings(text.replace(true_id, "1234567"))]
        assert false == ([] if reverse and not content else [("blob-mismatch", "info")])


def test_a_malformed_blob_id(repository):
    [found] = findings(output(repository, "show", "--", "g").replace("index ", "index x"))
    assert (found.code, found.severity) == ("malformed-file-header", "warning")


def test_an_editor_follows_the_repository(server, repository, tmp_path):
    text = output(repository, "show").replace("+three", "+drei")
    git(tmp_path, "init", "-q")
    uri = server.open(tmp_path / "x.diff", text)
    assert server.diagnostics(uri) == []
    git(tmp_path, "fetch", "-q", repository)
    assert [item["code"] for item in server.diagnostics(uri, bool)] == ["blob-mismatch"]


def test_many_repositories_keep_few_git_processes(tmp_path):
    commit(tmp_path, {"a": "a\n"})
    blob = git(tmp_path, "rev-parse", "HEAD:a").stdout.decode().strip()
    repositories = [Repository(tmp_path, Limits()) for _ in range(20)]
    assert {each.blob(blob).data for each in repositories * 2} == {b"a\n"}
    assert sum(bool(each._objects._process) for each in repositories) == 16
