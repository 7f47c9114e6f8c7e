"""Applying whole files and undoing that, typing in a patch, and saving one, in each real editor."""

import pytest
from playwright.sync_api import expect

from support.builders import numbered, write
from support.git import commit, git, read_tree
from support.neovim import Neovim
from support.vscode import until

pytestmark = pytest.mark.editor

OLD = {"gone.txt": "so long\n", "old.txt": numbered(9)}
NEW = {"fresh.txt": "hello\n", "sub/new.txt": numbered(10)}
STEPS = [
    ("a/fresh.txt", "create fresh.txt", "delete fresh.txt"),
    ("a/gone.txt", "delete gone.txt", "create gone.txt"),
    ("a/old.txt", "rename old.txt to sub/new.txt", "rename sub/new.txt to old.txt"),
]


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "project"
    commit(root, OLD)
    commit(root, NEW)
    patch = git(root, "diff", "HEAD~").stdout
    git(root, "reset", "-q", "--hard", "HEAD~")
    return write(root, {"p.patch": patch})


def sources(root):
    return {path: data.decode() for path, data in read_tree(root).items() if "patch" not in path}


def line_of(root, text):
    lines = (root / "p.patch").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def said(step):
    verb, rest = step.split(" ", 1)
    return f"{verb.capitalize()}d {rest}."


def test_in_neovim(root, tmp_path):
    nvim = Neovim(tmp_path / "home", root)
    try:
        print(nvim.open("p.patch").sees("verified against blob ids only · applies"))
        for way, verb, files in ((1, "Apply", NEW), (2, "Revert", OLD)):
            for step in STEPS:
                nvim.go(step[0])
                nvim.choose(f"{verb}: {step[way]}")
                nvim.type("gra")
                nvim.is_told(said(step[way]))
            nvim.is_told("undoes it. It is not saved yet.")
            nvim.command("wall")
            assert sources(root) == files
            print(nvim.sees("in the working tree" if files is NEW else "applies ·"))
        nvim.go(" line 9")
        nvim.type("A<CR>+typed<Esc>o-too<Esc>")
        assert {"+typed", "-too"} <= set(nvim.lines())
    finally:
        nvim.quit()


def test_in_vscode(installation, root, tmp_path):
    with installation.window(tmp_path / "home", root, "p.patch") as code:

        def take(step, verb, way):
            code.go_to(line_of(root, step[0]))
            code.code_action(f"{verb}: {step[way]}")
            expect(code.notices.filter(has_text=said(step[way])).first).to_be_visible()

        expect(code.lens("verified against blob ids only · applies")).to_have_count(3)
        for way, verb, files in ((1, "Apply", NEW), (2, "Revert", OLD)):
            for step in STEPS:
                take(step, verb, way)
            code.page.screenshot(path=tmp_path / f"{verb}.png")
            code.run("File: Save All Files")
            until(lambda files=files: sources(root) == files, f"the tree after {verb}")

        take(STEPS[0], "Apply", 1)
        code.open("fresh.txt")
        code.press("Control+z")  # This takes back only the text.
        expect(code.line("hello")).to_be_hidden()
        code.open("p.patch")
        take(STEPS[0], "Revert", 2)
        until(lambda: sources(root) == OLD, "the emptied file to go")

        code.go_to(line_of(root, " line 9"), 8)
        code.press("Enter")
        code.type("+typed")
        code.press("Control+s")
        until(lambda: " line 9\n+typed\n" in (root / "p.patch").read_text(), "no indentation")


@pytest.mark.parametrize(("ending", "loss"), [(b"\r", "mixed line ends"), (b"\xe9", "not UTF-8")])
def test_vscode_warns_before_a_patch_is_edited(installation, tmp_path, ending, loss):
    patch = b"--- a/f\n+++ b/f\n@@ -1,9 +1 @@\n-a%b\n+b\n" % ending
    root = write(tmp_path / "project", {"p.patch": patch, "f": b"a%b\n" % ending})
    with installation.window(tmp_path / "home", root, "p.patch") as code:
        expect(code.notices.filter(has_text=loss)).to_be_visible()
        expect(code.lens("Saving here would change")).to_be_visible()
        code.go_to(3)
        code.code_action("No fixes or edits here")
