"""What VS Code pins at the top of a long diff."""

import pytest
from playwright.sync_api import expect

from support.builders import hunk, numbered, package_diff, row, write
from support.git import commit, git
from support.vscode import spaced

pytestmark = pytest.mark.editor


def test_the_subject_and_the_file_are_pinned_and_no_row_is(installation, tmp_path):
    repo = tmp_path / "repo"
    commit(repo, {"a.py": numbered(300)}, "Count the lines")
    rows = ["+" + row(f"demo/m{number}.py", str(number)) for number in range(300)]
    mail = git(repo, "format-patch", "--root", "--stdout").stdout
    write(repo, {"mail.patch": mail, "up.diff": package_diff({"b.py": hunk("-a", "+b")}, rows)})
    with installation.window(tmp_path / "home", repo, "mail.patch") as code:
        pinned = code.editor.locator(".sticky-line-content")
        expect(code.lens("Side by side")).to_be_visible()
        code.go_to(200)
        expect(pinned).to_have_text([spaced("Subject: [PATCH] Count the"), spaced("diff --git")])
        code.open("up.diff")
        expect(code.lens("left to view")).to_be_visible()
        code.go_to(200)
        expect(pinned).to_have_text([spaced("dist-info}/RECORD")])
