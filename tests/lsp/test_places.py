"""Git's output and commit messages: which repository they get, and their files by commit."""

import pytest

from support.client import Refused
from support.git import git
from support.places import QUOTING, draft, history, output, stage


@pytest.fixture
def repo(tmp_path):
    return history(tmp_path / "repo")


def piped(server, repo, *arguments, **origin):
    uri = server.open("untitled:1", output(repo, *arguments).decode())
    server.command("setOrigin", uri=uri, folder=repo.as_uri(), **origin)
    return uri


def lenses(server, uri):
    return " | ".join(lens["command"]["title"] for lens in server.ask("codeLens", uri))


def files(server, uri, field):
    return [file[field] for file in server.command("changedFiles", uri=uri)["files"]]


def test_files_are_listed_by_commit(server, repo, snapshot):
    uri = piped(server, repo, "log", "-p", "-2")
    assert server.command("changedFiles", uri=uri) == snapshot
    assert lenses(server, uri) == snapshot
    report = server.command("exportReview", uri=uri)["markdown"]
    assert report[report.index("## Files") :] == snapshot


def test_a_commit_or_one_of_its_groups_is_marked_alone(server, repo):
    uri = piped(server, repo, "log", "-p", "-2")
    first, _, second, _ = files(server, uri, "commitLine")
    server.command("markViewed", uri=uri, commitLine=first)
    assert files(server, uri, "viewed") == [True, True, False, False]
    server.command("markViewed", uri=uri, commitLine=second, group="Modified")
    assert files(server, uri, "viewed") == [True, True, True, False]


def test_a_file_that_commits_leave_out_is_listed_and_marked_under_each(server, repo):
    uri = piped(server, repo, "log", "-p", "-2", "--", "notes.txt", "tests")
    assert files(server, uri, "path") == ["tests/test_part.py", "greet.py", "notes.txt", "greet.py"]
    server.command("markViewed", uri=uri, commitLine=0)
    assert files(server, uri, "viewed") == [True, True, False, False]


def test_a_bare_repository_as_origin(server, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", repo, "bare")
    assert "verified against its commit" in lenses(server, piped(server, tmp_path / "bare", "show"))


def test_a_commit_that_the_client_names_is_held_against_the_text(server, repo):
    other = output(repo, "rev-parse", "HEAD~").decode().strip()
    uri = piped(server, repo, "show", "--format=tree %T%n%n%B", commit=other)
    assert "2 contradicted" in lenses(server, uri)


@pytest.mark.parametrize("origin", [{"folder": "repo"}, {"folder": "file:///", "commit": "--all"}])
def test_a_bad_origin_is_refused(server, origin):
    with pytest.raises(Refused, match="must be a file URI"):
        server.command("setOrigin", uri="untitled:1", **origin)


@pytest.mark.parametrize("layout", ["plain", "worktree", "submodule"])
def test_a_commit_message_gets_the_tree_that_is_being_committed(server, repo, tmp_path, layout):
    tree = repo if layout == "plain" else repo / "other"
    if layout == "worktree":
        git(repo, "worktree", "add", "-q", tree)
    elif layout == "submodule":
        git(repo, "submodule", "add", history(tree))
        git(repo, "submodule", "absorbgitdirs")
    message = draft(stage(tree))
    uri = server.open(message, language="gitcommit")
    assert "verified against blob ids" in lenses(server, uri)
    line = message.read_text().splitlines().index("+Greets, and parts.")
    assert (tree / "README").as_uri() in str(server.at("definition", uri, line, 1))


def test_only_what_is_below_the_scissors_is_a_diff(server, repo):
    text = QUOTING + draft(stage(repo)).read_text()
    uri = server.open("untitled:1", text, language="git-commit")
    server.command("setOrigin", uri=uri, folder=repo.as_uri())
    assert files(server, uri, "path") == ["README"]
    assert server.diagnostics(uri) == []
    server.edit(uri, (0, 0), (0, 0), "diff --git a/x b/x\n")
    assert files(server, uri, "path") == ["README"]
    assert "greet.py" in files(server, server.open("untitled:2", text), "path")


def test_a_message_with_staged_and_unstaged_changes(server, repo):
    stage(repo)
    (repo / "README").write_text("Greets, parts and waves.\n")
    uri = server.open(draft(repo, "-v"), language="gitcommit")
    assert server.diagnostics(uri) == []
    assert files(server, uri, "path") == ["README", "README"]
    assert lenses(server, uri).count("verified against blob ids") == 2
