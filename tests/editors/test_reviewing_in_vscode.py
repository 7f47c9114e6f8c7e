"""A review in real VS Code: one flow in three places, never lost, and calm at default widths."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from support.builders import numbered, wheel
from support.git import commit, git
from support.needs import EXAMPLES
from support.samples import sample, sample_wheels
from support.vscode import spaced, until

pytestmark = pytest.mark.editor

MARKUP = "**Why** [30](command:workbench.action.showCommands)? $(bug) <b>x</b>"


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "project")
    (folder / "wheels").rename(folder / "dist")
    return folder


def expect_viewed(code, count, total):
    expect(code.status).to_contain_text(f" {count}/{total} viewed")


def read_on(code, counts, total):
    """Goes to the next unviewed file and marks it, for each count of viewed files."""
    for count in counts:
        before = place(code)
        code.chord("j")
        until(lambda before=before: place(code) != before, "the next file")
        code.expect_focus()
        code.chord("x")
        expect_viewed(code, count, total)


def place(code):
    uris = "editors => editors.map(editor => editor.dataset.uri)"
    shown = code.editor.locator(".monaco-editor").evaluate_all(uris)
    return shown, re.findall(r"Ln \d+", code.status.inner_text())


def expect_whole(code, row, text):
    frame = row.locator(".monaco-icon-label-container")
    until(lambda: code.is_whole(frame, text, frame), f"all of {text} in its row")


def test_notes_are_threads_in_all_three_places(vscode):
    code = vscode("upgrade.diff")
    code.show_changed_files()
    code.open("upgrade.diff")
    code.note(14, MARKUP)
    expect(code.thread(MARKUP).locator(".comment-body :is(a, b, strong, .codicon)")).to_have_count(
        0
    )
    code.write_note("Why 30?")
    expect(code.thread(MARKUP)).to_have_count(0)
    code.chord("n")
    expect(code.editor.locator(".edit-container .monaco-editor.focused")).to_be_visible()
    code.type("Never mind")
    code.press("Escape")
    expect(code.thread("Why 30?")).not_to_contain_text("Never")
    code.expect_focus()

    code.go_to(9)
    for _ in range(3):
        code.press("Shift+ArrowDown")
    code.write_note("The imports")
    expect(code.thread("The imports")).to_contain_text("lines 9–11")
    code.go_to(9)
    code.line("from tidewatch.util").hover()
    code.editor.locator(".comment-range-glyph.line-hover").click()
    code.submit_note("From the gutter")
    expect(code.thread("From the gutter")).to_contain_text(re.compile("9–11.*The imports", re.S))
    code.thread("From the gutter").locator(".comment-body").hover()
    code.thread("From the gutter").get_by_role("button", name="Delete Note").click()
    expect(code.thread("The imports")).to_have_count(0)

    code.go_to(14)
    code.chord("b")
    old, new = (code.editor.locator(f".editor.{side}") for side in ("original", "modified"))
    expect(new).to_contain_text("Why 30?")
    code.note(1, "Outside the hunks")
    old.get_by_text("TIMEOUT").first.click()
    code.write_note("It was short")
    expect(old).to_contain_text("It was short")
    code.expect_focus("1.4.0")

    code.pick_file("tidewatch/stations.py")
    code.expect_focus("stations.py.diff")
    code.press("Alt+PageDown")
    code.expect_line(5)
    code.write_note("A new station")
    code.chord("x")
    expect(code.status).to_contain_text("Marked tidewatch/stations.py as viewed")
    expect_viewed(code, 1, 8)
    expect(code.rows).to_contain_text(["Notes", "It was short", "A new station", "Modified"])

    code.open("upgrade.diff")
    expect(code.lens("7 left to view")).to_be_visible()
    code.go_to(14)
    expect(code.thread("It was short")).to_be_visible()
    expect(code.thread("Outside the hunks")).to_contain_text("a line that this diff leaves out")
    code.press("Control+Shift+k")
    expect(code.thread("Why 30?")).to_contain_text("its line is gone")


def test_a_review_outlasts_saving_reloading_and_restarting(vscode, folder):
    text = (folder / "upgrade.diff").read_text()
    code = vscode()
    code.run("File: New Untitled Text File")
    expect(code.tab).to_contain_text("Untitled")
    code.paste(text)
    expect_viewed(code, 0, 8)
    code.note(14, "While pasted")
    code.chord("x")
    expect_viewed(code, 1, 8)
    code.press("Control+s")
    expect(code.input).to_contain_text("Save As")
    expect(code.choices.first).to_be_visible()
    code.input.locator("input").fill(str(folder / "saved.txt"))
    code.press("Enter")
    code.expect_focus("saved.txt")
    expect(code.thread("While pasted")).to_be_visible()
    expect_viewed(code, 1, 8)

    code.go_to(28)
    code.chord("b")
    code.expect_focus("retry.py")
    code.reload()
    expect(code.editor.locator(".editor.modified")).to_contain_text("with_retries")
    expect_viewed(code, 1, 8)
    code.expect_focus("retry.py")
    code.chord("x")
    expect_viewed(code, 2, 8)

    # As text, the release candidate would sort last.
    code.run("View: Close All Editors")
    for version in ("2.0.0", "2.0.0rc1"):
        wheel(folder, {"demo.py": f"print({version!r}, 1)\n" * len(version)}, version)
    code.run("File: Focus on Files Explorer")
    names = [f"demo-{version}-py3-none-any.whl" for version in ("2.0.0", "2.0.0rc1")]
    code.row(names[0]).click(modifiers=["Control"])
    code.row(names[1]).click(modifiers=["Control"])
    code.row(names[1]).click(button="right")
    code.choose_from_menu("Compare Wheels…")
    title = code.line("demo 2.0.0rc1__py3-none-any.whl → 2.0.0__")
    expect(title).to_be_visible()
    read_on(code, [1], 3)
    code.restart_server()
    code.write_note("After the restart")
    code.reload()
    expect(code.thread("After the restart")).to_be_visible()
    expect(code.lens("verified against the wheels").first).to_be_visible()
    expect_viewed(code, 1, 3)


def test_contradicted_files_and_changed_rows_stand_out(vscode):
    code = vscode("tampered.diff")
    code.show_changed_files()
    expect(code.heading).to_have_text("tidewatch 1.4.0 → 1.5.0")
    expect(code.rows).to_contain_text(["3 of 8 verified", "8 left", "Contradicted", "client.py"])
    expect(code.row("client.py").locator(".codicon-error")).to_have_count(2)
    expect(code.rows.locator(".codicon-error")).to_have_count(3)
    expect(code.rows.locator(".codicon-diff-modified")).to_have_count(0)
    expect_whole(code, code.row("client.py").last, "contradicted")
    expect_whole(code, code.row("3 of 8 verified"), "4 not shown")
    expect_whole(code, code.row("Modified"), "1 not shown")
    expect_whole(code, code.row("tidewatch_init.pth"), "+17 B")
    expect_whole(code, code.row("METADATA"), "+31 B")
    expect(code.row("stations.py").locator(".codicon-eye-closed")).to_be_visible()

    def width(text):
        return until(code.line(text).last.locator("> span").bounding_box, text)["width"]

    code.open("tampered.diff")
    whole = width("def fetch_table(") / 56 * 75  # Of so many characters.
    code.go_to(64)
    expect(code.line("retry.py,")).to_contain_text(spaced("new, 259 B"))
    until(lambda: width("retry.py,") > whole, "the whole digest under the cursor")
    code.press("ArrowDown")
    until(lambda: width("retry.py,") < whole * 0.8, "a short digest")
    expect(code.line("WHEEL,").last.get_by_text("WHEEL")).to_have_css("opacity", "0.55")
    code.go_to(64, 32)
    code.press("Delete")
    code.type("A")
    code.go_to(65)
    until(lambda: width("retry.py,") > whole, "the whole digest that has a finding")


@pytest.mark.network
@pytest.mark.parametrize(
    ("name", "total", "theme"),
    [("20250804-20250807", 155, "Light Modern"), ("20250216-20250217", 170, "Dark Modern")],
)
def test_a_sample_is_reviewed_to_its_end_by_keyboard(vscode, folder, name, total, theme):
    for path in sample_wheels(name):
        shutil.copy(path, folder)
    shutil.copy(sample(name), folder / "sample.diff")
    code = vscode("sample.diff", settings={"workbench.colorTheme": theme})
    expect_viewed(code, 0, total)
    code.run("Hunkwise: Focus on Changed files View")
    expect(code.heading).to_contain_text(re.compile(".*→.*".join(name.split("-"))))
    hidden = code.rows.filter(has=code.page.locator(".codicon-eye-closed"))
    expect(hidden.nth(20)).to_be_visible()
    for row in hidden.all()[:20]:
        expect_whole(code, row, row.locator(".label-description").inner_text().split(" · ")[0])

    code.open("sample.diff")
    lines = sample(name).read_text().split("\n")
    row = max((line for line in lines if re.match(r"\+sky/.*\.py,sha", line)), key=len)
    code.go_to(lines.index(row))
    hint = code.line(row.split(",")[0]).last.get_by_text(re.compile(r"\d\sk?B|changed|moved|copy"))
    frame = code.editor.bounding_box()
    until(
        lambda: (
            (box := hint.last.bounding_box())
            and box["x"] + box["width"] < frame["x"] + frame["width"]
        ),
        "a hint on screen",
    )
    code.page.screenshot(path=code.home / "record.png")

    code.go_to(1)
    read_on(code, range(1, 4), total)
    code.write_note("Before the restart")
    code.restart_server()
    read_on(code, [4], total)
    code.chord("b")
    expect(code.editor.locator(".editor.modified .monaco-editor.focused")).to_be_visible()
    read_on(code, [5], total)
    code.reload()
    expect_viewed(code, 5, total)
    code.expect_focus("hunkwise:")
    read_on(code, [6], total)
    code.run("Hunkwise: Focus on Changed files View")
    expect(code.row("Before the restart")).to_be_visible()
    code.page.screenshot(path=code.home / "middle.png")

    code.press("Control+ArrowLeft")
    expect(hidden).to_have_count(0)
    groups = code.rows.filter(has=code.page.get_by_role("checkbox", checked=False))
    for heading in groups.locator(".label-name").all_inner_texts():
        code.run("Hunkwise: Toggle Viewed for a Group…")
        code.choose(heading)
        expect(code.row(heading).get_by_role("checkbox")).to_be_checked()
    expect_viewed(code, total, total)
    expect(code.row("All viewed")).to_be_visible()


def test_a_series_is_reviewed_to_its_end_by_keyboard(vscode, folder):
    files = {"long.txt": numbered(400)}
    shutil.rmtree(folder)
    commit(folder, files, "Start")
    files["long.txt"] = re.sub(r"(?m)0$", "0 changed", files["long.txt"])
    for step in range(1, 6):
        files[f"step{step}.py"] = f"STEP = {step}\n"
        commit(folder, files, f"Take step {step} of a series whose subjects are rather long")
    text = git(folder, "format-patch", "--stdout", "-5").stdout.decode()
    (folder / "series.mbox").write_text(text.replace("STEP = 4", "STEP = 44"))
    hunks = [at for at, line in enumerate(text.split("\n"), 1) if line.startswith("@@")]

    code = vscode("series.mbox")
    expect_viewed(code, 0, 6)
    code.run("Hunkwise: Focus on Changed files View")
    expect(code.row("verified against its commit")).to_have_count(4)
    expect_whole(code, code.row("verified against its commit").first, "its commit")
    expect(code.rows.locator(".codicon-pass")).to_have_count(4)
    expect(code.row("5 of 6 verified")).to_be_visible()
    code.open("series.mbox")
    code.go_to(1)
    for _ in range(25):
        code.press("Alt+PageDown")
    code.expect_line(hunks[24])
    code.chord("b")
    code.expect_focus("long.txt")
    code.expect_line(10)
    for _ in range(20):
        code.press("Alt+PageDown")
    code.expect_line(210)
    code.write_note("Why every tenth?")
    code.chord("x")
    expect_viewed(code, 1, 6)
    code.press("Shift+Alt+PageDown")
    code.expect_focus("step1.py")
    code.press("Shift+Alt+PageUp")
    code.expect_focus("long.txt")
    read_on(code, [2, 3], 6)

    code = vscode("series.mbox", settings={"workbench.colorTheme": "Dark Modern"})
    expect_viewed(code, 3, 6)
    code.run("Hunkwise: Focus on Changed files View")
    code.open("series.mbox")
    read_on(code, [4, 5, 6], 6)
    code.chord("j")
    expect(code.status).to_contain_text("All files are viewed")
    code.page.screenshot(path=code.home / "series.png")
    code.export("Mail replies", "Request changes")
    expect(code.line("Why every tenth?")).to_be_visible()
    expect(code.line("Subject: Re: [PATCH 1/5]")).to_be_visible()
    code.open("series.mbox")
    code.export("GitHub review", "Approve")
    expect(code.line('"APPROVE"')).to_be_visible()
