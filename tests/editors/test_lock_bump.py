"""From a bump of a lock file to its sign-off, in each real editor."""

import tomllib

import pytest
from playwright.sync_api import expect

from support.bumps import Bump
from support.checks import check
from support.vscode import until

pytestmark = pytest.mark.editor

CALL = "subprocess.run(['make'])"


@pytest.fixture
def bump(tmp_path):
    return Bump(tmp_path)


@pytest.fixture
def folder(bump):
    return bump.project


def notes_in(bump):
    records = tomllib.loads(bump.approvals.read_text("utf-8"))["approval"]
    return {record["package"]: record.get("note") for record in records}


def test_in_neovim(start, bump):
    with bump.on_an_index() as (variables, asked):
        nvim = start(bump.diff, **variables).resize(120, 60)
        nvim.sees("Download and read the packages")
        nvim.until(nvim.screen, lambda screen: "+--" in screen)  # Hashes are folded.
        assert asked == []
        nvim.command("Hunkwise fetch")
        nvim.is_told("3 read, 0 not read")
    nvim.sees("✓ loud 1.0 → 1.1 · 4 files")
    nvim.command("Hunkwise files")
    rows = nvim.until(nvim.quickfix, lambda rows: any("starts a process" in row for row in rows))
    assert rows[1].startswith("Package loud 1.0 → 1.1")
    nvim.go("starts a process")
    nvim.type("<CR>")
    nvim.until(nvim.line, f"+{CALL}")
    nvim.until(nvim.attached)
    nvim.command("Hunkwise viewed")
    nvim.until(nvim.quickfix, lambda rows: "✓ Read first loud/__init__.py" in "".join(rows))
    nvim.command("Hunkwise approve It only runs make")
    assert (notes_in(bump), check(bump.diff).status) == ({"loud": "It only runs make"}, 1)

    nvim.open(bump.diff).go('+version = "2.1"')
    nvim.type("<C-]>")
    nvim.sees("good day")
    nvim.open(bump.diff).go("+++")
    nvim.choose("All 3 of them")
    nvim.command("Hunkwise approve")
    nvim.until(nvim.errors, [])
    assert check(bump.diff).status == 0

    nvim.command(f"%s/{bump.hash_of('loud', '1.1')}/{'ab' * 32}/ | write")
    nvim.until(lambda: [code for code, _ in nvim.errors()], ["hash-mismatch", "unreviewed-upgrade"])
    assert "unreviewed-upgrade" in check(bump.diff).codes


def test_in_vscode(vscode, bump):
    with bump.on_an_index() as (variables, asked):
        code = vscode("bump.diff", env=variables)
        expect(code.lens("Download and read the packages")).to_be_visible()
        expect(code.editor.locator(".inline-folded").first).to_be_visible()
        assert asked == []
        code.click_lens("Download and read the packages", code.lens("✓ loud 1.0 → 1.1"))
    expect(code.notices).to_contain_text("3 read, 0 not read")
    code.show_changed_files()
    code.retry(code.rows.filter(has_text="starts a process").click, code.line(CALL))
    expect(code.tab).to_contain_text("loud-1.1")
    code.chord("x")
    expect(code.status).to_contain_text("1/4 viewed")

    def approve(note, *keys):
        code.run("Hunkwise: Approve Packages…")
        expect(code.input).to_contain_text("1/2")
        for label in keys:
            code.choices.filter(has_text=label).locator(".monaco-checkbox, input").click()
        code.input.get_by_role("button", name="OK").click()
        expect(code.input).to_contain_text("2/2")
        code.input.locator(".quick-input-box input").fill(note)
        code.press("Enter")
        until(lambda: bump.approvals.exists() and note in notes_in(bump).values(), "the approval")

    approve("It only runs make")
    assert (notes_in(bump), check(bump.diff).status) == ({"loud": "It only runs make"}, 1)
    code.open("bump.diff")
    expect(code.status).to_contain_text("1/14 viewed")
    expect(code.errors).to_have_count(2)
    code.go_to(1)
    approve("The rest", "calm", "fresh")
    expect(code.errors).to_have_count(0)
    assert check(bump.diff).status == 0

    bump.with_other_hash()
    expect(code.lens("✗ loud 1.0 → 1.1")).to_be_visible()
    assert "unreviewed-upgrade" in check(bump.diff).codes
