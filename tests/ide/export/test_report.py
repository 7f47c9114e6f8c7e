"""The Markdown of a review and of a summary, and the arguments that all exports share."""

import re
import shutil
from collections import Counter

import pytest

from support.builders import write
from support.checks import cli
from support.client import Refused
from support.git import git
from support.needs import EXAMPLES
from support.places import output
from support.reviews import exported, line_in, note

ADA = "Ada Lovelace <ada@example.org>"
LIMIT = 65_536


def report(server, uri, **arguments):
    return exported(server, uri, "markdown", **arguments)["review.md"]


def added(path, *lines):
    body = "".join(f"+{line}\n" for line in lines)
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n{body}"


def outside_code(text):
    return re.sub(r"(?s)(?<![\\`])(`+)(?!`).*?(?<!`)\1(?!`)", "", text)


@pytest.fixture
def tampered(server, tmp_path):
    shutil.copytree(EXAMPLES / "wheels", tmp_path / "dist")
    return server.open(shutil.copy(EXAMPLES / "tampered.diff", tmp_path / "tampered.diff"))


def test_an_approved_upgrade(server, tampered, tmp_path, snapshot):
    text = (tmp_path / "tampered.diff").read_text("utf-8")
    timeout = line_in(text, "+TIMEOUT")
    note(server, tampered, timeout - 1, "Why?\n\n- one\n    two\n===", timeout)
    note(server, tampered, line_in(text, "+tidewatch/stat"), "Not shown")
    server.command("markViewed", uri=tampered, group="New")
    words = {"decision": "approve", "reviewer": ADA, "message": "Fine.\nShip it."}
    assert report(server, tampered, **words) == snapshot


def test_an_approval_has_the_counts_of_the_list_of_files(server, tampered):
    server.command("markViewed", uri=tampered, group="New")
    listed = server.command("changedFiles", uri=tampered)
    numbers = Counter(file["verdict"] for file in listed["files"])
    text = report(server, tampered, decision="approve")
    decision = text.split("\n")[2]
    assert f"of {listed['total']} changed files, {numbers['contradicted']} contradicted" in decision
    assert f"{listed['total'] - listed['viewed']} not viewed" in decision
    assert f"{sum(not file['shown'] for file in listed['files'])} not shown" in decision
    assert f"{listed['viewed']} of {listed['total']} viewed" in text
    assert text.count("\n- [") == listed["total"]


def test_a_review_of_commits(server, repo, snapshot):
    git(repo, "config", "user.name", "Ada Lovelace")
    git(repo, "config", "user.email", "ada@example.org")
    text = output(repo, "log", "-p", "-2").decode()
    uri = server.open("untitled:1", text)
    server.command("setOrigin", uri=uri, folder=repo.as_uri())
    note(server, uri, line_in(text, "+def part"), "Test this", line_in(text, "+    return 'Bye'"))
    note(server, uri, line_in(text, "-    text"), "It was fine")
    note(server, uri, line_in(text, "    Greet warmly"), "Say why")
    for file in server.command("changedFiles", uri=uri)["files"]:
        server.command("markViewed", uri=uri, commitLine=file["commitLine"], viewed=True)
    found = report(server, uri, decision="approve")
    assert found == snapshot
    assert "wheel" not in found


def test_the_reviewer_is_gits_global_user_or_unknown(launch, tmp_path, monkeypatch):
    def reviewer():
        server = launch().start(tmp_path)
        return report(server, server.open("untitled:1", added("f", "x"))).split("\n")[4]

    assert reviewer() == "Reviewer: unknown. Date: TODAY."
    write(tmp_path, {"config": "[user]\nname = Zoë\nemail = z@example.org\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    assert reviewer() == "Reviewer: `Zoë <z@example.org>`. Date: TODAY."


@pytest.mark.parametrize("argument", ["format", "decision"])
def test_an_unknown_choice_is_refused(server, argument):
    uri = server.open("untitled:1", added("f", "x"))
    with pytest.raises(Refused, match=f'The {argument} is "lgtm"; use one of'):
        server.command("exportReview", uri=uri, **{argument: "lgtm"})


def test_markdown_is_shown_as_a_view(server, own_folders):
    uri = server.open("untitled:1", added("f", "x"))
    result = server.command("exportReview", uri=uri, show=True)
    assert result["files"] == [{"name": "review.md", "text": result["markdown"]}]
    assert server.content(result["uri"]) == result["markdown"]
    assert not (own_folders / "state/exports").exists()


def test_text_stays_text(server, tmp_path):
    words = "@octocat #12 GH-13 </details><img src=x> [a](b) https://example.org `` <!--"
    header = f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nSubject: {words}\n\n"
    text = header + added("@octocat`<b>.py", words, "```")
    path = write(tmp_path, {"a.patch": text}) / "a.patch"
    uri = server.open(path)
    note(server, uri, line_in(text, "+@"), words, line_in(text, "+```"))
    for found in (
        report(server, uri, message=words, reviewer=words),
        cli("summary", path, "--format", "markdown").out,
    ):
        assert "octocat" in found
        assert not re.search(r"@\w|(?<!&)#\d|GH-\d|://|(?<!\\)<|(?<!\\)\]\(", outside_code(found))


def test_routine_files_go_first_and_what_matters_stays(server, tmp_path):
    routine = [added(f"out/_next/{'r' * 60}{n}.css", "x") for n in range(700)]
    text = "".join([*routine, *(added(f"src/{n}.py", "x") for n in range(100))])
    text += added("last.py", "a\u202eb")
    uri = server.open("untitled:1", text)
    note(server, uri, text.count("\n") - 1, "Look here")
    found = report(server, uri)
    assert LIMIT - 200 < len(found) < LIMIT
    [number] = re.findall(r"65,536 characters: (\d+) routine files\.", found)
    assert int(number) + found.count("\n- [ ]") == 801
    assert found.count("`src/") == 100
    assert all(words in found for words in ("Look here", "U+202E", "<details><summary>Show"))


def test_notes_that_do_not_fit_are_counted_and_leave_room_for_the_rest(server, tampered):
    for line in range(4, 14):
        note(server, tampered, line, "@a😀" * 30_000)
    found = report(server, tampered, message="<" * 100_000, reviewer="\0" * 100_000)
    assert len(found.encode("utf-16-le")) // 2 < LIMIT
    kept = found.count("more characters left out") - 1
    assert f"65,536 characters: {10 - kept} notes" in found
    assert all(words in found for words in ("**contradicted**", "certifi", "sha256"))


def test_a_summary_of_many_commits_fits(tmp_path):
    mails = (
        f"From {n:040x} Mon Sep 17 00:00:00 2001\nSubject: {'<' * 150}\n\n{added(n, 'x')}\n"
        for n in range(1, 601)
    )
    path = write(tmp_path, {"a.mbox": "".join(mails)}) / "a.mbox"
    found = cli("summary", path, "--format", "markdown").out
    assert len(found) < LIMIT
    kept = found.count("\n## ")
    assert f"65,536 characters: {600 - kept} files.**" in found
    assert found.count("<details>") == found.count("</details>") == 1


def test_a_summary_of_many_patches_fits(tmp_path):
    write(tmp_path, {f"{'p' * 200}{n}.patch": added(n, "x") for n in range(300)})
    found = cli("summary", tmp_path, "--format", "markdown").out
    assert len(found) < LIMIT
    assert f"65,536 characters: {300 - found.count(': not checked')} patches.**" in found


def test_a_summary_names_what_is_contradicted(monkeypatch, snapshot):
    monkeypatch.chdir(EXAMPLES)
    arguments = "tampered.diff", "--wheels", "wheels", "--format", "markdown"
    assert cli("summary", *arguments).out == snapshot
