"""What git's less usual options write is held to its commit, or says why it cannot be."""

import pytest

from support.builders import numbered, write
from support.checks import check, summary
from support.git import commit, git

OLD = {"f": numbered(30), "g": "g\n"}
NEW = {"f": numbered(30).replace("line 3\n", "three\n"), "g": "G\n"}


@pytest.fixture
def repository(tmp_path):
    for subject, files in (("Start", {"f": "first\n"}), ("Grow", OLD), ("Edit", NEW)):
        commit(tmp_path / "r", files, subject)
    return tmp_path / "r"


def output(repository, command):
    return git(repository, *command.split()).stdout.decode()


def saved(repository, text):
    return write(repository.parent, {"x.diff": text}) / "x.diff"


def judged(repository, text):
    """The status under `--strict`, and each finding as `code: message`."""
    result = check(saved(repository, text), "--repo", repository, "--strict")
    return result.status, [f"{item['code']}: {item['message']}" for item in result.json]


def subjects(repository, text):
    files = summary(saved(repository, text), "--repo", repository)["files"]
    return [file.get("subject") for file in files]


@pytest.mark.parametrize(
    "options",
    [
        "--oneline",
        "--oneline --stat --summary",
        "--oneline --numstat",
        "--oneline --shortstat",
        "--oneline --notes --stat",
        "--oneline --left-right",
        "--oneline --source",
        "--pretty=oneline --raw",
        "--format=reference",
        "--format=reference --stat",
        "--left-right",
        "--log-size",
        "-z",
        "-g",
    ],
)
def test_a_log_is_split_into_its_commits(repository, options):
    git(repository, "notes", "add", "-m", "A note")
    text = output(repository, f"log -p {options}")
    assert judged(repository, text) == (0, [])
    assert subjects(repository, text) == ["Edit", "Edit", "Grow", "Grow", "Start"]
    status, [found] = judged(repository, output(repository, f"log -p -1 {options} -- f"))
    assert (status, found.endswith("does not show: g")) == (1, True)


def test_diff_tree_names_its_commit(repository):
    assert judged(repository, output(repository, "diff-tree -p --stat HEAD")) == (0, [])
    assert judged(repository, output(repository, "diff-tree -p HEAD -- f"))[0] == 1


@pytest.mark.parametrize("emptied", range(3))
def test_a_one_line_header_whose_files_were_cut_out(repository, emptied):
    commands = (f"show --oneline {'-s' * (n == emptied)} HEAD~{n}" for n in range(3))
    status, [found] = judged(repository, "".join(output(repository, c) for c in commands))
    assert (status, found.startswith("change-not-shown")) == (1, True)


def test_a_list_of_commits_is_no_header(repository):
    listed, diff = output(repository, "log --oneline -2"), output(repository, "diff HEAD~2")
    assert judged(repository, f"{listed}\n{diff}") == (0, [])
    git(repository, "commit", "--amend", "-m", f"Edit\n\n{listed}")
    for options in ("", "--no-stat"):
        mail = output(repository, f"format-patch -1 --stdout {options}")
        assert subjects(repository, mail) == ["[PATCH] Edit"] * 2
