"""The JSON of a GitHub review. `git diff BASE HEAD` stands for the pull request's diff."""

import json
import os
import shlex
from random import Random

import pytest
from unidiff import PatchSet

from hunkwise.changes.analysis import Analysis
from hunkwise.ide.export.pull_request import PullRequest
from hunkwise.lsp.uris import path_of
from hunkwise.syntax.document import Document
from hunkwise.syntax.lines import section_lines
from support.builders import write
from support.git import commit
from support.needs import EXAMPLES
from support.places import output
from support.reviews import exported, line_in, note

LINES = [f"line {n}\n" for n in range(1, 41)]


def review(server, uri, **arguments):
    return json.loads(exported(server, uri, "github", **arguments)["review.json"])


def places(found):
    return [(each["body"], each["path"], each["side"], each["line"]) for each in found["comments"]]


def test_a_series(server, repo, snapshot):
    text = output(repo, "format-patch", "--stdout", "-2").decode()
    uri = server.open(write(repo, {"series.mbox": text}) / "series.mbox")
    note(server, uri, line_in(text, "-    text"), "Ask @ada:\n`Hi`?", line_in(text, "-    text"))
    note(server, uri, line_in(text, "+def part"), "Schön", line_in(text, "+    return 'Bye'"))
    note(server, uri, line_in(text, "Subject: [PATCH 2"), "Say why")
    found = review(server, uri, decision="request-changes", message="Nearly.")
    assert found["commit_id"] == output(repo, "rev-parse", "HEAD").decode().strip()
    assert found.pop("body") == snapshot
    assert json.dumps(found, indent=1) == snapshot


@pytest.mark.parametrize(
    "command", ["format-patch --stdout -3", "log -p -3", "log -p -3 --reverse"]
)
def test_numbers_are_those_of_the_base_and_the_last_commit(server, tmp_path, command):
    repo, one = tmp_path / "repo", ["top\n", *LINES[:20], "kept\n", "brief\n", *LINES[20:]]
    two = [line for line in one if line not in ("brief\n", "line 30\n", "line 10\n")]
    three = ["higher\n", *two[:10], "line 10\n", *two[10:]]
    for name, lines in (("f", LINES), ("f", one), ("f", two), ("f", three)):
        commit(repo, {name: "".join(lines)})
    text = output(repo, *command.split()).decode()
    uri = server.open("untitled:1", text)
    for line in ("+kept", "+brief", "-line 30", "-line 10", "+line 10"):
        note(server, uri, line_in(text, line), f"On {line}")
    found = review(server, uri)
    assert found["commit_id"] == output(repo, "rev-parse", "HEAD").decode().strip()
    assert sorted(places(found)) == [
        ("On +kept", "f", "RIGHT", 23),
        ("On -line 30", "f", "LEFT", 30),
    ]
    assert all(f"On {line}" in found["body"] for line in ("+brief", "-line 10", "+line 10"))


def test_wider_context_than_githubs_is_not_in_its_diff(server, tmp_path):
    for lines in (LINES, [*LINES[:19], "new\n", *LINES[20:]]):
        commit(tmp_path / "repo", {"f": "".join(lines)})
    text = output(tmp_path / "repo", "diff", "-U9", "HEAD~").decode()
    uri = server.open("untitled:1", text)
    note(server, uri, line_in(text, " line 16"), "far")
    note(server, uri, line_in(text, " line 17"), "near")
    note(server, uri, line_in(text, "-line 20"), "both", line_in(text, "+new"))
    found = review(server, uri)
    assert places(found) == [("near", "f", "RIGHT", 17), ("both", "f", "RIGHT", 20)]
    assert (found["comments"][1]["start_side"], found["comments"][1]["start_line"]) == ("LEFT", 20)
    assert "`f`, new line 16: far" in found["body"]
    assert "commit_id" not in found


def test_a_diff_of_wheels_has_its_notes_in_the_body(server):
    text = (EXAMPLES / "upgrade.diff").read_text("utf-8")
    uri = server.open("untitled:1", text)
    note(server, uri, line_in(text, "+TIMEOUT"), "Why?")
    result = server.command("exportReview", uri=uri, format="github", decision="approve", show=True)
    path = path_of(result["uri"])
    found = json.loads(path.read_bytes())
    assert (found["event"], found["comments"]) == ("APPROVE", [])
    assert all(words in found["body"] for words in ("new line 9: Why?", "**Approved, but of 8"))
    message = server.wait_for("window/showMessage")["message"]
    assert "The body has 1 note" in message
    assert shlex.split(message.partition("run: ")[2]) == [
        *("gh", "api", "--method", "POST", "repos/{owner}/{repo}/pulls/NUMBER/reviews"),
        *("--input", str(path)),
    ]


def changed(random, files, earlier):
    """Edit, restore, move, add or remove files. Lines are unique, but for some blank ones."""
    files = {name: list(lines) for name, lines in files.items()}
    for lines in files.values():
        for _ in range(random.randint(0, 3)):
            at = random.randint(0, len(lines))
            fresh = [random.choice([f"{random.random()}\n"] * 4 + ["\n"]) for _ in range(3)]
            lines[at : at + random.randint(0, 2)] = fresh[: random.randint(0, 3)]
    name, chance = random.choice("abc"), random.random()
    if chance < 0.3:
        files |= random.choice(earlier)
    elif chance < 0.4:
        files.pop(name, None)
    elif chance < 0.5 and name in files:
        files[f"{name}{len(earlier)}"] = files.pop(name)
    return files


@pytest.mark.parametrize("seed", range(int(os.environ.get("HUNKWISE_TEST_SEEDS", "12"))))
def test_every_place_is_in_the_diff_of_the_pull_request(tmp_path, seed):
    random, repo = Random(seed), tmp_path / "repo"
    trees = [{name: [name + line for line in LINES] for name in "abc"}]
    for _ in range(steps := random.randint(1, 4)):
        trees.append(changed(random, trees[-1], trees))
    for tree in trees:
        commit(repo, {name: "".join(lines) for name, lines in tree.items()})
    real = {
        (file.target_file[2:] if not file.is_removed_file else file.path, side, number): (
            line.value,
            hunk.source_start,
        )
        for file in PatchSet(output(repo, "diff", f"HEAD~{steps}").decode())
        for hunk in file
        for line in hunk
        for side, number in (("old", line.source_line_no), ("new", line.target_line_no))
    }
    options = random.choice(["-U0", "-U3", "-U8"]), f"-{steps}"
    document = Document.of(output(repo, "log", "-p", *options).decode())
    pull, placed = PullRequest(Analysis(document)), 0
    for line in (x for s in document.sections for x in section_lines(document.text, s)):
        for length in (0, 3):
            if stretch := pull.find(line.line, line.line + length):
                (text, hunk), (_, last) = (real[stretch.path, *spot] for spot in stretch[1:])
                assert (text, hunk) == (line.text, last)
                placed += 1
    assert placed or not real or steps > 1


@pytest.mark.parametrize("steps", [("a", "b", "ab"), ("ac", "c", "bc")], ids=["name", "content"])
def test_a_file_that_comes_back_is_not_new_to_the_pull_request(server, tmp_path, steps):
    for names in steps:
        commit(tmp_path / "repo", {name: "c" if name == "c" else "".join(LINES) for name in names})
    text = output(tmp_path / "repo", "log", "-p", "-2").decode()
    uri = server.open("untitled:1", text)
    note(server, uri, line_in(text, "+line 20"), "Again?")
    found = review(server, uri)
    assert found["comments"] == []
    assert "new line 20: Again?" in found["body"]
