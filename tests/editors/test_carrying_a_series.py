"""A series is carried through a conflict in each real editor, and quilt then pushes it."""

import pytest
from playwright.sync_api import expect

from support.builders import write
from support.neovim import Neovim
from support.quilt import CONFLICT, UPSTREAM, conflicting_series, expect_carried
from support.vscode import spaced, until

pytestmark = pytest.mark.editor


@pytest.fixture
def root(tmp_path):
    return write(conflicting_series(tmp_path / "project"), {"data/series": "1 2 3\n"})


def test_in_neovim(root, tmp_path):
    nvim = Neovim(tmp_path / "home", root, "data/series")
    try:
        assert nvim.option("filetype") != "quiltseries"
        print(nvim.open("patches/series").sees("timeout.patch conflicts"))
        nvim.go("timeout")
        nvim.lua("vim.lsp.buf.definition()")
        nvim.until(nvim.name, str(root / "patches/timeout.patch"))
        nvim.until(nvim.errors)
        nvim.go("timeout = 10")
        assert "-    timeout = 10\n+    timeout = 20" in nvim.hover()

        nvim.choose("with conflict markers")
        nvim.type("gra")
        nvim.is_told("Resolve them")
        print(nvim.sees("<<<<<<< what the tree has"))
        nvim.command("/^<<<<<<</,/^=======/delete | /^>>>>>>>/delete")

        nvim.open("patches/timeout.patch").choose("Rewrite the hunks")
        nvim.type("gra")
        nvim.is_told("Save both")
        nvim.command("wall")
        nvim.open("patches/series").sees("timeout.patch applies")
    finally:
        nvim.quit()
    expect_carried(root)


def test_in_vscode(installation, root, tmp_path):
    with installation.window(tmp_path / "home", root, "patches/series") as code:
        expect(code.language).to_have_text("Quilt Series")
        expect(code.line("timeout.patch")).to_contain_text("conflicts")
        code.go_to(2)
        code.press("F12")
        expect(code.line("Wait longer")).to_be_visible()
        code.go_to(8)
        expect(code.hover("What the patch expects")).to_contain_text(spaced("timeout = 20"))
        code.page.screenshot(path=tmp_path / "hover.png")
        code.press("Escape")

        code.code_action("with conflict markers")
        expect(code.notices.filter(has_text="Resolve them")).to_be_visible()
        expect(code.line("what the tree has")).to_be_visible()
        code.page.screenshot(path=tmp_path / "markers.png")
        code.run("Merge Conflict: Accept All Incoming")
        expect(code.line("what the tree has")).to_be_hidden()

        code.open("patches/timeout.patch")
        code.go_to(8)
        code.code_action("Rewrite the hunks")
        expect(code.notices.filter(has_text="Save both")).to_be_visible()
        code.run("File: Save All Files")
        until(lambda: (root / "patches/timeout.patch").read_text() != CONFLICT, "the new patch")
        until(lambda: (root / "client.py").read_text() == UPSTREAM, "the original file")
        code.open("patches/series")
        expect(code.line("timeout.patch")).to_contain_text("applies")
    expect_carried(root)
