"""Marks and notes where a change has twins, or comes back in another shape."""

import pytest

from support.builders import numbered
from support.client import position
from support.git import commit, git
from support.reviews import line_in, note, notes, viewed


def output(folder, *arguments):
    return git(folder, *arguments).stdout.decode()


def lines_of(text, wanted):
    return [number for number, line in enumerate(text.split("\n")) if line == wanted]


def words(name):
    return "".join(f"{name}{number}\n" for number in range(10))


@pytest.mark.parametrize("subjects", [("wip", "wip", "wip"), ("Add", "Revert", "Add again")])
def test_a_note_stays_on_its_patch_when_another_has_the_same_lines(server, tmp_path, subjects):
    def series(version):
        folder, base = tmp_path / f"v{version}", f"version {version}\n" + numbered(9)
        commit(folder, {"f": base})
        for subject, added in zip(subjects, ("twin\n", "", "twin\n"), strict=True):
            commit(folder, {"f": base + added}, subject)
        return output(folder, "format-patch", f"-v{version}", "--stdout", "-3")

    for version in (1, 2):
        text = series(version)
        uri, last = server.open(tmp_path / f"v{version}.mbox", text), lines_of(text, "+twin")[1]
        if version == 1:
            note(server, uri, last, "Again?")
        assert notes(server, uri) == [("Again?", last)]
        replies = server.command("exportReview", uri=uri, format="mail")["files"]
        assert ["Again?" in reply["text"] for reply in replies] == [False, False, True]


def test_a_diff_that_was_cut_down_has_all_its_notes_when_it_is_whole_again(server, tmp_path):
    folder = tmp_path / "repository"
    commit(folder, {"base": "base\n"})
    commit(folder, {name: words(name) for name in "abc"})
    whole = output(folder, "diff", "HEAD~")
    uri = server.open(tmp_path / "x.diff", whole)
    for name in "abc":
        note(server, uri, line_in(whole, f"+{name}3"), name)
    uri = server.open(tmp_path / "x.diff", output(folder, "diff", "HEAD~", "--", "c"))
    server.command("markViewed", uri=uri, path="c")
    uri = server.open(tmp_path / "whole.diff", whole)
    assert notes(server, uri) == [(name, line_in(whole, f"+{name}3")) for name in "abc"]
    assert viewed(server, uri) == ["c"]


def test_notes_follow_a_new_file_that_the_next_version_names_differently(server, tmp_path):
    def version(number, name):
        folder = tmp_path / f"v{number}"
        commit(folder, {"base": "base\n"})
        commit(folder, {name: words("word")}, "Add it")
        text = output(folder, "format-patch", f"-v{number}", "--stdout", "-1")
        return server.open(tmp_path / f"v{number}.patch", text), line_in(text, "+word3")

    first, line = version(1, "old")
    note(server, first, line, "Why?")
    server.command("markViewed", uri=first, path="old")
    second, line = version(2, "new")
    assert viewed(server, second) == []
    server.command("markViewed", uri=second, path="new")
    for uri, path in ((second, "new"), (first, "old")):
        assert [(n["path"], n["line"]) for n in server.command("notes", uri=uri)] == [(path, line)]


def checks_in(*names):
    """A diff that adds one line to some of three functions, whose bodies are equal."""
    return "--- a/f.py\n+++ b/f.py\n" + "".join(
        f"@@ -{start},2 +{start + index},3 @@ def {name}():\n"
        "     load()\n+    check()\n     save()\n"
        for index, name in enumerate(names)
        for start in [10 * ("read", "write", "erase").index(name) + 5]
    )


def test_the_same_line_in_another_function_is_another_change(server, tmp_path):
    def reopened(*names):
        text = checks_in(*names)
        return server.open(tmp_path / "x.diff", text), lines_of(text, "+    check()")

    uri, lines = reopened("write", "erase")
    note(server, uri, lines[0], "In write")
    server.command("markViewed", uri=uri, path="f.py")
    uri, lines = reopened("read", "write", "erase")
    assert (viewed(server, uri), notes(server, uri)) == ([], [("In write", lines[1])])
    uri, lines = reopened("read", "erase")
    assert (viewed(server, uri), notes(server, uri)) == ([], [("In write", None)])


def test_a_mark_in_a_function_outlasts_more_context_and_a_note_a_new_subject_tag(server, tmp_path):
    folder, code = tmp_path / "r", "def f():\n" + "".join(f"    step({n})\n" for n in range(9))
    commit(folder, {"f.py": code})
    commit(folder, {"f.py": code.replace("step(6)", "skip(6)")}, "Skip")
    first = output(folder, "format-patch", "--stdout", "-1")
    second = output(folder, "format-patch", "--stdout", "-1", "-v2", "-U9")
    uri = server.open(tmp_path / "v1.patch", first)
    note(server, uri, line_in(first, "Subject"), "Say why")
    server.command("markViewed", uri=uri, path="f.py")
    uri = server.open(tmp_path / "v2.patch", second)
    assert viewed(server, uri) == ["f.py"]
    assert notes(server, uri) == [("Say why", line_in(second, "Subject"))]


def test_a_range_that_runs_out_of_the_hunks_is_exported_whole(server, tmp_path):
    folder = tmp_path / "r"
    commit(folder, {"f": numbered(40)})
    commit(folder, {"f": numbered(40).replace("line 10\n", "ten\n")})
    uri = server.open(folder / "x.patch", output(folder, "show"))
    side = server.command("sideBySide", uri=uri, path="f")["new"]
    note(server, side, 9, "All of this", last=29)
    assert [(n["line"], n["endLine"]) for n in server.command("notes", uri=side)] == [(9, 29)]
    assert "new lines 10\N{EN DASH}30" in server.command("exportReview", uri=uri)["markdown"]


def test_commands_that_are_sent_at_once_are_saved_in_turn(server, own_folders):
    uri = server.open("untitled:1", checks_in("read"))
    sent = [
        server.begin(
            "workspace/executeCommand",
            {
                "command": "hunkwise.setNote",
                "arguments": [{"uri": uri, "position": position(4), "text": text}],
            },
        )
        for text in "abcdef"
    ]
    for identifier in sent:
        server.finish(identifier)
    assert notes(server, uri) == [("f", 4)]
    assert len(list(own_folders.glob("state/reviews/*.json"))) == 1
