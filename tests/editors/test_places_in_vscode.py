"""Where people read diffs in VS Code: git's output, mail and the commit message."""

import pytest
from playwright.sync_api import expect

from support.needs import EXAMPLES, program
from support.places import QUOTING, history, output, stage

pytestmark = pytest.mark.editor

BY_COMMIT = "Diff verified against its commit"


@pytest.fixture
def repo(tmp_path):
    return stage(history(tmp_path / "repo"))


@pytest.fixture
def code(installation, repo, tmp_path):
    (repo / "history.txt").write_bytes(output(repo, "log", "-p"))
    mail = output(repo, "format-patch", "--stdout", "-2")
    (repo / "series.mbox").write_bytes(mail)
    mail = output(repo, "format-patch", "--stdout", "-1").partition(b"\n")[2]
    (repo / "saved.eml").write_bytes(b"Received: by example.invalid\n" + mail)
    (repo / "upgrade.txt").write_bytes(b"\n" + (EXAMPLES / "upgrade.diff").read_bytes())
    settings = {
        "git.path": program("git", "apt-get install git"),
        "git.verboseCommit": True,
        "git.useEditorAsCommitInput": True,
    }
    for key, value in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        output(repo, "config", key, value)
    with installation.window(tmp_path / "home", repo, "history.txt", settings=settings) as code:
        yield code


def test_a_log_is_listed_by_commit(code):
    expect(code.lens(BY_COMMIT).first).to_be_visible()
    code.show_changed_files()
    verdict = "verified against its commit"
    labels = [
        *("6 of 6 verified", "6 left to view"),
        *("71669d6 Add a farewell", verdict, "greet.py", "test_part.py"),
        *("cf16a4e Greet warmly", verdict, "greet.py", "notes.txt"),
        *("cfa0f2e Start", verdict, "greet.py", "README"),
    ]
    expect(code.rows.locator(".label-name")).to_have_text(labels)
    code.row("cf16a4e Greet warmly").get_by_role("checkbox").click()
    expect(code.status).to_contain_text("2/6 viewed")
    expect(code.row("cf16a4e Greet warmly")).to_contain_text("2/2")
    code.row("greet.py").nth(2).click()
    code.expect_line(63)


def test_mail_and_a_title_after_a_blank_line_are_recognised(code):
    code.open("series.mbox")
    expect(code.lens(BY_COMMIT).first).to_be_visible()
    code.show_changed_files()
    expect(code.row("cf16a4e [PATCH 1/2] Greet warmly")).to_be_visible()
    code.open("saved.eml")
    expect(code.lens("Diff verified by blob ids only")).to_be_visible()
    expect(code.row("[PATCH] Add a farewell")).to_be_visible()
    code.open("upgrade.txt")
    expect(code.language).to_have_text("Package Diff")


def test_the_commit_message_editor(code, repo):
    code.run("Source Control: Focus on Changes View")
    expect(code.row("Staged Changes")).to_be_visible()
    code.run("Git: Commit Staged")
    expect(code.tab).to_contain_text("COMMIT_EDITMSG")
    expect(code.lens("verified against blob ids")).to_be_visible()
    code.go_to(1)
    code.paste(QUOTING)
    lines = (QUOTING + (repo / ".git/COMMIT_EDITMSG").read_text()).splitlines()
    code.go_to(lines.index("@@ -1 +1 @@") + 1, len("@@ -1 +1") + 1)
    code.type(",4")
    expect(code.errors).to_have_count(1)
    code.press("Backspace")
    code.press("Backspace")
    expect(code.errors).to_have_count(0)
    expect(code.status).to_contain_text("0/1 viewed")
