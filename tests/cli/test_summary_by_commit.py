"""`summary` lists the files of a log or a mailbox under their commits."""

import pytest

from support.builders import numbered
from support.checks import cli, summary
from support.git import commit
from support.places import history, output


@pytest.fixture(autouse=True)
def repo(tmp_path, monkeypatch):
    monkeypatch.chdir(history(tmp_path / "repo"))
    return tmp_path / "repo"


def saved(repo, arguments, old=b"", new=b""):
    (repo.parent / "saved").write_bytes(output(repo, *arguments.split()).replace(old, new))
    return "../saved"


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_log(repo, form, snapshot):
    assert cli("summary", saved(repo, "log -p"), "--repo", ".", "--format", form).out == snapshot


def test_a_mailbox_with_no_repository(repo, snapshot):
    assert cli("summary", saved(repo, "format-patch --stdout -2")).out == snapshot


def test_each_commit_has_its_own_verdict(repo, snapshot):
    forged = saved(repo, "log -p", b"+Be warm.", b"+Be cold.")
    assert cli("summary", forged, "--repo", ".").out == snapshot


def test_a_commit_that_the_repository_lacks_is_verified_by_ids_only(repo):
    text = cli("summary", saved(repo, "show", b"commit 71669d6", b"commit 1234567"), "--repo", ".")
    words = " ".join(text.out.split())
    assert "verified by blob ids only (the repository does not have commit 1234567" in words


def test_json_ranks_by_commit_and_keeps_the_order_of_the_files(repo):
    files = summary(saved(repo, "log -p -2"))["files"]
    newest, before = output(repo, "rev-list", "-2", "HEAD").decode().split()
    assert [(f["path"], f["rank"], f["commit"], f["subject"]) for f in files] == [
        ("greet.py", 1, newest, "Add a farewell"),
        ("tests/test_part.py", 2, newest, "Add a farewell"),
        ("greet.py", 3, before, "Greet warmly"),
        ("notes.txt", 4, before, "Greet warmly"),
    ]
    files = summary(saved(repo, "diff HEAD~"))["files"]
    assert {(file["commit"], file["subject"]) for file in files} == {(None, None)}


def test_a_long_log_fits_one_screen_and_says_what_it_leaves_out(repo):
    for step in range(1, 13):
        commit(repo, {f"f{n}": numbered(step) for n in range(6)}, f"Step {step} {'long ' * 30}")
    log = saved(repo, "log -p -11")
    lines = cli("summary", log, "--repo", ".").out.splitlines()
    assert len(lines) <= 36
    assert max(map(len, lines)) <= 80
    left = 11 - sum(" Step " in line for line in lines)
    assert lines[-1] == f"… and {left} more commits with {6 * left} files; --all lists them"
    assert cli("summary", log, "--all").out.count("(6 files)") == 11


def test_a_subject_stays_text(repo):
    log = saved(repo, "show", b"Add a farewell", b"::error::\x07[a](b)<img>")
    assert "::error::" not in cli("summary", log).out
    assert "\x07" not in cli("summary", log).out
    assert "[a](b)<img>" not in cli("summary", log, "--format", "markdown").out
