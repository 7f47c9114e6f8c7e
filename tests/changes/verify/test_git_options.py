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
        "--oneline --cherry-mark",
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


def test_a_boundary_commit_is_no_removed_line(repository):
    text = output(repository, "log -p --oneline --boundary HEAD~..HEAD")
    assert ("\n- " in text, judged(repository, text)) == (True, (0, []))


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


def test_a_merge_against_its_second_parent_must_say_so(repository):
    git(repository, "checkout", "-qb", "topic", "HEAD~")
    commit(repository, OLD | {"brought": "in\n"})
    git(repository, "checkout", "-q", "-")
    git(repository, "merge", "--no-edit", "topic")
    for options in ("-m", "-m --oneline", "-m --left-right", "--first-parent"):
        assert judged(repository, output(repository, f"log -p -1 {options}")) == (0, [])
    for header in ("show -s", "show -s --oneline", "show -s --format=email"):
        text = output(repository, header) + output(repository, "diff HEAD^2 HEAD")
        status, found = judged(repository, text)
        assert (status, ["not the first parent" in each for each in found]) == (1, [True, True])


@pytest.mark.parametrize("command", ["show", "show --oneline", "format-patch -1 --stdout"])
@pytest.mark.parametrize("line", ["+evil()", "-    check()"])
def test_a_changed_line_outside_the_hunks(repository, command, line):
    text = output(repository, command)
    for last in ("+G\n", " line 6\n"):
        status, found = judged(repository, text.replace(last, f"{last}\n{line}\n"))
        assert (status, "the repository does not vouch for it" in found[0]) == (1, True)


LONG = {name: "".join(f"{name * 20} {n}\n" for n in range(40)) for name in "ab"}


@pytest.mark.parametrize("kept", [{"a": LONG["a"] + "more\n"}, {}], ids=["copy", "rename"])
def test_a_copy_or_a_rename_over_a_file(repository, kept):
    commit(repository, LONG)
    commit(repository, {"b": LONG["a"] + "end\n", **kept})
    text = output(repository, "show -B -C")
    assert f"{'copy' if kept else 'rename'} to b" in text
    status, [found] = judged(repository, text)
    assert (status, found.startswith("not-checked"), "without -B" in found) == (1, True, True)
    assert summary(saved(repository, text), "--repo", repository)["complete"] is False
    assert judged(repository, text.replace("+end", "+evil"))[1][0].startswith("blob-mismatch")


def test_two_files_that_change_places(repository):
    commit(repository, LONG)
    commit(repository, {"a": LONG["b"], "b": LONG["a"]})
    for options in ("-B -C", "-B -M"):
        assert judged(repository, output(repository, f"show {options}")) == (0, [])


def test_a_file_that_was_there_is_not_new(repository):
    added = output(repository, "show --format= HEAD~ -- g").replace("+g", "+G")
    ids = (output(repository, f"rev-parse --short {at}:g").strip() for at in ("HEAD~", "HEAD"))
    _, [found] = judged(repository, output(repository, "show -- f") + added.replace(*ids))
    assert found.endswith("hides what it held")


def test_the_files_of_a_submodule(repository):
    commit(repository / "lib", {"inner": "1\n"})
    git(repository, "add", "lib")
    git(repository, "commit", "-m", "Add a submodule")
    status, found = judged(repository, output(repository, "show --submodule=diff"))
    assert (status, [each for each in found if "mismatch" in each]) == (1, [])
    assert any("in the submodule lib" in each for each in found)


@pytest.mark.parametrize(
    ("options", "advice"),
    [("-R", "without -R"), ("--src-prefix=x/v/ --dst-prefix=y/v/", "usual prefixes")],
)
def test_the_option_that_makes_a_diff_false_is_named(repository, options, advice):
    _, found = judged(repository, output(repository, f"show {options}"))
    errors = [each for each in found if each.startswith("context-mismatch")]
    assert [each.endswith(advice) for each in errors] == [True, True]


@pytest.mark.parametrize("codec", ["utf-8", "latin-1"])
def test_lines_that_an_editor_has_converted(repository, codec):
    for word in (b"old", b"new"):
        commit(repository, {"l": b"caf\xe9\n%b\n" % word})
    text = git(repository, "show").stdout.decode(codec, "replace")
    status, [found] = judged(repository, text)
    assert (status, found.startswith("not-checked"), "UTF-8" in found) == (1, True, True)
    assert judged(repository, text.replace("+new", "+evil"))[1][0].startswith("blob-mismatch")


def test_a_deletion_with_a_false_line(repository):
    commit(repository, {"f": NEW["f"]})
    _, [found] = judged(repository, output(repository, "show").replace("-G\n", "-H\n"))
    assert "These hunks do not delete blob" in found


def test_how_a_conflict_was_resolved(repository):
    git(repository, "checkout", "-qb", "topic", "HEAD~")
    commit(repository, OLD | {"g": "theirs\n"})
    git(repository, "checkout", "-q", "-")
    git(repository, "merge", "topic", check=False)
    commit(repository, NEW | {"g": "both\n"})
    status, found = judged(repository, output(repository, "show --remerge-diff"))
    assert (status, {each.partition(":")[0] for each in found}) == (1, {"not-checked"})
    assert all("a merge" in each for each in found)


def test_a_dirstat_below_a_one_line_header(repository):
    commit(repository, NEW | {"folder/n": "n\n"}, "Nest")
    assert subjects(repository, output(repository, "show -p --oneline --dirstat")) == ["Nest"]


@pytest.mark.parametrize("options", ["", "--oneline"])
def test_the_history_of_some_lines(repository, options):
    commit(repository, {"f": NEW["f"].replace("line 2\n", "two\n").replace("line 20", "twenty")})
    (write(repository, {"n": numbered(9)}) / "f").chmod(0o755)
    write(repository, {"f": (repository / "f").read_text().replace("line 4\n", "four\n")})
    git(repository, "add", "-A")
    git(repository, "commit", "-m", "Add a file and change a mode")
    text = output(repository, f"log -L2,4:f -L5,6:n {options}")
    assert "--- /dev/null" in text and check(saved(repository, text)).json == []
    status, found = judged(repository, text)
    assert (status, [each for each in found if "mismatch" in each or "malformed" in each]) == (
        1,
        [],
    )
    assert any(each.endswith("as git log -L does") for each in found)
    for true, false in (("+two\n", "+evil\n"), ("-line 2\n", "-evil\n"), ("+line 6\n", "+evil\n")):
        forged = saved(repository, text.replace(true, false))
        assert set(check(forged, "--repo", repository).codes) == {"blob-mismatch"}


def test_outside_a_log_a_new_file_needs_its_mode(repository):
    text = output(repository, "log -L1,1:g")
    patch = saved(repository, text[text.rindex("diff --git") :])
    assert check(patch).codes == ["malformed-file-header"]
