"""The packaged extension in real VS Code, with a Python that has no Hunkwise installed."""

import base64
import json
import os
import re
import shutil
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from support.index import serving
from support.needs import EXAMPLES, program
from support.samples import sample_copies
from support.vscode import spaced, until

pytestmark = pytest.mark.editor

OLD, NEW = (f"tidewatch-{version}-py3-none-any.whl" for version in ("1.4.0", "1.5.0"))
SOURCE = "\ndef greet(name):\n    message = 'hello'\n    return message + name\n"
PATCH = """\
diff --git a/greet.py b/greet.py
--- a/greet.py
+++ b/greet.py
@@ -2,3 +2,3 @@
 def greet(name):
-    message = 'hello'
+    message = 'good day'
     return message + name
"""
MISCOUNTED = PATCH.replace("+2,3", "+2,7")


@pytest.fixture
def folder(tmp_path):
    """A workspace with the examples, and a patch for one of its files."""
    folder = tmp_path / "project"
    shutil.copytree(EXAMPLES, folder)
    (folder / "wheels").rename(folder / "dist")
    (folder / "greet.py").write_text(SOURCE)
    (folder / "greet.patch").write_text(PATCH)
    (folder / "miscounted.patch").write_text(MISCOUNTED)
    return folder


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_checking_and_moving_about_a_package_diff(installation, vscode):
    assert subprocess.call([installation.python, "-I", "-c", "import hunkwise"]) == 1
    code = vscode("upgrade.diff")
    expect(code.lens("verified against the wheels").first).to_be_visible()
    expect(code.language).to_have_text("Package Diff")
    assert f"Starting {installation.python} " in code.log()
    expect(code.errors).to_have_count(0)

    code.go_to(14, 14)
    code.type("0")
    expect(code.errors.first).to_be_attached()
    expect(code.hover("context-mismatch")).to_contain_text("TIMEOUT = 30")
    code.press("Control+z")
    expect(code.errors).to_have_count(0)

    code.go_to(1)
    expect(code.hover("Signals")).to_contain_text("certifi")
    for key, line in [
        ("Alt+PageDown", 5),
        ("Alt+PageDown", 28),
        ("Alt+PageUp", 5),
        ("Shift+Alt+PageDown", 26),
        ("Shift+Alt+PageUp", 3),
    ]:
        code.press(key)
        code.expect_line(line)

    code.go_to(64, 5)  # The new row of retry.py.
    expect(code.line("tidewatch/retry.py,")).to_contain_text(spaced("new, 259 B"))
    code.press("F12")
    code.expect_line(26)

    code.run("Explorer: Focus on Outline View")
    outline = code.page.locator(".outline-tree")
    expect(outline).to_contain_text("client.py (tidewatch)")
    expect(outline).to_contain_text("retry.py (tidewatch)")


@pytest.mark.network
def test_the_samples_are_clean_alone_and_with_their_wheels(vscode, folder):
    copies = list(sample_copies(folder))
    code = vscode()
    for path, with_wheels in copies:
        code.open(path.name)
        state = "verified against the wheels" if with_wheels else "Download the wheels"
        expect(code.lens(state).first).to_be_visible()
    problems = code.page.locator('[id="status.problems"] a')
    expect(problems).to_have_attribute("aria-label", re.compile(r"^Infos: \d+$"))


def test_a_patch_leads_to_its_file_and_applies_to_unsaved_text(vscode):
    code = vscode("greet.patch")
    expect(code.lens("applies")).to_be_visible()
    code.go_to(8, 6)
    code.press("F12")
    expect(code.tab).to_contain_text("greet.py")
    code.expect_line(4)

    code.go_to(1)
    code.paste("import os\nimport sys\n")
    expect(code.line("import sys")).to_be_visible()
    code.open("greet.patch")
    code.go_to(7)
    code.code_action("Apply this hunk to greet.py")
    code.open("greet.py")
    expect(code.line("good day")).to_be_visible()
    code.press("Control+s")
    expected = "import os\nimport sys\n" + SOURCE.replace("hello", "good day")
    until(lambda: (code.folder / "greet.py").read_text() == expected, "the patched file")


def test_a_fix_is_saved_with_no_other_byte_changed(vscode, folder):
    ending = "@@ -9,2 +9,2 @@\n-a\n+b  \n \n"
    patch = folder / "miscounted.patch"
    patch.write_text((MISCOUNTED + ending).replace("greet.py", "elsewhere.py"))
    expected = patch.read_text().replace("+2,7", "+2,3")
    code = vscode(patch.name, settings={"files.trimTrailingWhitespace": True})
    expect(code.errors.first).to_be_attached()
    code.go_to(4, 3)
    code.code_action("Recount")
    expect(code.errors).to_have_count(0)
    code.press("Control+s")
    until(lambda: patch.read_text() == expected, "the recounted patch")


def test_an_encoded_mail_opens_decoded(vscode, folder):
    head = "From: a@example.org\nSubject: [PATCH] Greet\nContent-Transfer-Encoding: base64\n\n"
    (folder / "greet.eml").write_bytes(head.encode() + base64.encodebytes(PATCH.encode()))
    code = vscode("greet.eml")
    code.click_lens("Open the decoded mail", code.lens("applies"))
    expect(code.tab).to_contain_text("greet.eml.decoded.diff")
    code.expect_read_only()


def test_jumps_into_wheels(vscode):
    code = vscode("upgrade.diff")
    expect(code.lens("Open the complete diff")).to_be_visible()
    for line, text, wheel, there in [(13, "TIMEOUT = 10", OLD, 8), (14, "TIMEOUT = 30", NEW, 9)]:
        code.go_to(line, 3)
        code.press("F12")
        member = code.editor.locator(f'[data-uri^="hunkwise:"][data-uri*="{wheel}"]')
        expect(member).to_contain_text(spaced(text))
        code.expect_line(there)
        code.expect_read_only()
        code.open("upgrade.diff")

    code.go_to(65, 5)  # The row of stations.py, which has no section.
    code.press("F12")
    expect(code.tab).to_contain_text("stations.py.diff")
    expect(code.lens("verified against the wheels")).to_be_visible()
    code.expect_read_only()

    code.open("upgrade.diff")
    code.go_to(1)
    code.click_lens(
        "Open the complete diff", code.lens("8 of 8 files verified · 8 left to view · 3 signals")
    )
    expect(code.tab).to_contain_text("tidewatch-1.5.0-py3-none-any.diff")


def test_comparing_wheels_and_opening_a_record(vscode, folder):
    with zipfile.ZipFile(folder / "dist" / NEW) as wheel:
        members = {name: wheel.read(name) for name in wheel.namelist()}
    with zipfile.ZipFile(folder / "tidewatch-1.5.0-py2-none-any.whl", "w") as wheel:
        for name, data in members.items():
            wheel.writestr(name, data.replace(b"TIMEOUT = 30", b"TIMEOUT = 99"))
    (folder / "broken-1-py3-none-any.whl").write_text("no archive")

    code = vscode()
    code.run("Hunkwise: Compare Wheels…")
    code.choose(f"dist/{OLD}")
    expect(code.input).to_contain_text("The new wheel")
    code.choose(f"dist/{NEW}")
    expect(code.line("tidewatch 1.4.0__py3-none-any.whl → 1.5.0")).to_be_visible()
    expect(code.status).to_contain_text("0/8 viewed")

    code.row("tidewatch-1.5.0-py2-none-any.whl").click(button="right")
    code.choose_from_menu("Open a Wheel's RECORD…")
    expect(code.language).to_have_text("Wheel RECORD")
    expect(code.errors.first).to_be_attached()
    code.go_to(2, 30)
    expect(code.hover("hash-mismatch")).to_contain_text("tidewatch/client.py")

    code.run("Hunkwise: Open a Wheel's RECORD…")
    code.choose("broken-1-py3-none-any.whl")
    expect(code.notices).to_contain_text(["broken-1-py3-none-any.whl"])


@pytest.fixture
def index(tmp_path, folder):
    """A package index on loopback that has the example wheels, which the workspace then lacks."""
    (tmp_path / "index" / "simple").mkdir(parents=True)
    (folder / "dist").rename(tmp_path / "index" / "simple" / "tidewatch")
    with serving(tmp_path / "index") as (url, requests):
        yield f"{url}simple", requests


def test_wheels_are_downloaded_only_on_request(vscode, index):
    url, requests = index
    code = vscode("upgrade.diff", env={"PIP_INDEX_URL": url, "PIP_NO_INDEX": "0"})
    expect(code.lens("Download the wheels and verify")).to_be_visible()
    code.go_to(14, 14)
    code.press("Backspace")
    code.type("1")
    expect(code.line("TIMEOUT = 31")).to_be_visible()
    assert requests == []

    code.click_lens("Download the wheels and verify", code.lens("Open the complete diff"))
    expect(code.hover("context-mismatch")).to_contain_text("TIMEOUT = 30")
    assert {f"/simple/tidewatch/{OLD}", f"/simple/tidewatch/{NEW}"} <= set(requests)

    code.run("Hunkwise: Open a Wheel's RECORD…")
    expect(code.choices).to_contain_text(["Browse…"])
    code.input.locator("input").fill("tidewatch==1.4.0")
    code.choose("tidewatch==1.4.0")
    expect(code.line("tidewatch-1.4.0.dist-info/RECORD,,")).to_be_visible()
    expect(code.language).to_have_text("Wheel RECORD")


def test_a_whole_review(vscode, folder):
    code = vscode("upgrade.diff")
    expect(code.status).to_contain_text("0/8 viewed")
    code.chord("g")
    expect(code.choices).to_contain_text(["start-up hook", "certifi", "tidewatch/retry.py"])
    expect(code.choices.first).to_contain_text("New start-up hook")
    code.choose("tidewatch/client.py")
    code.expect_line(3)

    code.chord("b")
    expect(code.editor.locator(".editor.original")).to_contain_text(spaced("TIMEOUT = 10"))
    expect(code.editor.locator(".editor.modified")).to_contain_text(spaced("TIMEOUT = 30"))
    code.chord("x")
    expect(code.status).to_contain_text("1/8 viewed")
    code.chord("j")
    expect(code.tab).to_contain_text("stations.py")
    code.open("upgrade.diff")
    code.go_to(1)
    expect(code.lens("✓ Viewed")).to_have_count(1)

    code.show_changed_files()
    expect(code.rows).to_contain_text(["Signals", "certifi", "Read first", "retry.py", "Modified"])
    expect(code.row("client.py").get_by_role("checkbox")).to_be_checked()
    code.row("retry.py").get_by_role("checkbox").click()
    expect(code.status).to_contain_text("2/8 viewed")
    expect(code.row("New")).to_contain_text("1/1")
    code.row("Version only").get_by_role("checkbox").click()
    expect(code.status).to_contain_text("4/8 viewed")
    expect(code.row("Version only")).to_contain_text("2/2")

    code.row("stations.py").hover()
    code.row("stations.py").get_by_role("button", name="Open Side by Side").click()
    expect(code.editor.locator('.editor.modified [data-uri$="stations.py"]')).to_be_visible()
    code.row("retry.py").get_by_text("retry.py").click()
    expect(code.tab).to_contain_text("upgrade.diff")
    code.expect_line(26)

    code.note(14, "Why three times as long?")
    code.note(10, "A passing thought")
    code.row("A passing thought").hover()
    code.row("A passing thought").get_by_role("button", name="Remove Note").click()
    expect(code.thread("A passing thought")).to_have_count(0)

    code.run("Hunkwise: Restart Server")
    code.wait_for_starts(2)
    code.go_to(3)
    code.chord("x")
    expect(code.status).to_contain_text("3/8 viewed")

    code = vscode("upgrade.diff")
    expect(code.status).to_contain_text("3/8 viewed")
    expect(code.thread("Why three times as long?")).to_be_visible()
    expect(code.line("Why three times as long?")).to_have_count(0)
    code.export("Markdown", "Request changes", "Nearly there")
    expect(code.language).to_have_text("Markdown")
    for text in ("Nearly there", "certifi", "3 of 8", "Why three times as long?"):
        expect(code.line(text).first).to_be_visible()
    expect(code.line("A passing thought")).to_have_count(0)
    assert (folder / "upgrade.diff").read_bytes() == (EXAMPLES / "upgrade.diff").read_bytes()


def test_a_refused_mark_is_taken_back_and_a_refused_note_is_kept(vscode, tmp_path):
    code = vscode("upgrade.diff", env={"HUNKWISE_STATE_DIR": str(tmp_path / "state")})
    code.show_changed_files()
    code.row("retry.py").get_by_role("checkbox").click()
    expect(code.row("New")).to_contain_text("1/1")

    (store,) = (tmp_path / "state").rglob("*.json")
    store.write_text("{")
    code = vscode("upgrade.diff", env={"HUNKWISE_STATE_DIR": str(tmp_path / "state")})
    code.show_changed_files()
    code.row("client.py").get_by_role("checkbox").click()
    expect(code.notices.filter(has_text="damaged").first).to_be_visible()
    expect(code.row("client.py").get_by_role("checkbox")).not_to_be_checked()
    code.open("upgrade.diff")
    code.go_to(14)
    code.chord("n")
    code.submit_note("Hard to write again")
    expect(code.editor.locator(".review-widget .edit-container")).to_contain_text(
        spaced("Hard to write again")
    )
    assert store.read_text() == "{"


def test_a_button_that_lost_its_row_does_not_open_the_file_at_the_cursor(vscode, tmp_path):
    keys = tmp_path / "home" / "data" / "User" / "keybindings.json"
    keys.parent.mkdir(parents=True)
    keys.write_text(json.dumps([{"key": "ctrl+k y", "command": "hunkwise.row.sideBySide"}]))
    code = vscode("upgrade.diff")
    expect(code.status).to_contain_text("0/8 viewed")
    code.go_to(14)
    code.chord("y")
    expect(code.status).to_contain_text("click again")
    expect(code.tab).to_contain_text("upgrade.diff")


def test_colours_in_a_dark_and_a_light_theme(vscode, folder):
    mail = f"From {'0' * 40} Mon Sep 17 00:00:00 2001\nSubject: Greet\n\n- a bullet\n---\n"
    (folder / "mail.patch").write_text(f"{mail}{PATCH}-- \n2.39.5\n\n")
    code = vscode("mail.patch", settings={"workbench.colorTheme": "Dark Modern"})
    for theme, keyword, string in [
        ("Dark Modern", "rgb(197, 134, 192)", "rgb(206, 145, 120)"),
        ("Light Modern", "rgb(175, 0, 219)", "rgb(163, 21, 21)"),
    ]:
        code.configure({"workbench.colorTheme": theme})
        expect(code.line("return").get_by_text("return", exact=True)).to_have_css("color", keyword)
        expect(code.line("good day").get_by_text("good")).to_have_css("color", string)
        # The line and its changed words; not the bullet, the headers or the signature.
        code.expect_tints({9: {"blue"}, 11: {"red", "red words"}, 12: {"green", "green words"}})

    code.open("upgrade.diff")
    code.go_to(64)
    digest = code.line("tidewatch/retry.py,").get_by_text(re.compile("nSd9mwKEV"))
    expect(digest).to_have_css("opacity", "0.55")


def test_svn_properties_and_hg_messages_are_not_tinted(vscode, folder):
    hunk = "@@ -1 +1 @@\n-a\n+b\n"
    svn = f"--- f\n+++ f\n{hunk}\nProperty changes on: f\n## -0,0 +1 ##\n+*\n"
    hg = f"--- g\n+++ g\n{hunk}\nchangeset:   1:{'1' * 12}\ndescription:\n- a bullet\n"
    (folder / "tools.diff").write_text(svn + hg)
    vscode("tools.diff").expect_tints(
        {3: {"blue"}, 4: {"red"}, 5: {"green"}, 12: {"blue"}, 13: {"red"}, 14: {"green"}}
    )


def test_documents_are_recognised(vscode, folder):
    shutil.copy(folder / "tampered.diff", folder / "saved.txt")
    (folder / "prose.txt").write_text("tidewatch 1.4.0 -> 1.5.0\n\nis out.\n")
    (folder / "a-1.dist-info").mkdir()
    (folder / "a-1.dist-info" / "RECORD").write_text("a.py,sha256=short,12\n")
    scissors = f"# {'-' * 24} >8 {'-' * 24}"
    (folder / "COMMIT_EDITMSG").write_text(f"Greet\n\n{scissors}\n{PATCH}")
    git = [program("git", "apt-get install git"), "-c", "user.name=a", "-c", "user.email=a@a.test"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
    (folder / "miscounted.patch").write_text(PATCH)

    code = vscode("prose.txt", settings={"git.path": git[0]})
    for name, language in [("saved.txt", "Package Diff"), ("RECORD", "Wheel RECORD")]:
        code.open(name)
        expect(code.language).to_have_text(language)
        expect(code.errors.first).to_be_attached()
    code.open("COMMIT_EDITMSG")
    expect(code.lens("Side by side")).to_be_visible()
    code.open("prose.txt")
    expect(code.language).to_have_text("Plain Text")

    code.run("File: New Untitled Text File")
    expect(code.tab).to_contain_text("Untitled")
    code.paste((folder / "tampered.diff").read_text())
    expect(code.language).to_have_text("Package Diff")
    code.go_to(14)
    expect(code.errors.first).to_be_attached()

    code.open("miscounted.patch")
    expect(code.lens("applies")).to_be_visible()
    expect(code.tab.locator(".monaco-icon-label")).to_have_attribute(
        "aria-label", re.compile("Modified")
    )
    code.run("Git: Open File (HEAD)")
    expect(code.editor.locator('[data-uri^="git:"] .squiggly-error').first).to_be_attached()


def test_markup_in_a_document_stays_text(vscode, folder):
    name = "$(bug) [run](command:workbench.action.showCommands).py"
    (folder / "odd.patch").write_text(PATCH.replace("greet.py", name))
    code = vscode("odd.patch")
    code.show_changed_files()
    code.rows.get_by_text("$(bug) [").hover()
    tooltip = code.page.locator(".workbench-hover").filter(has_text=name)
    expect(tooltip).to_be_visible()
    expect(tooltip.locator("a, .codicon-bug")).to_have_count(0)

    code.run("Hunkwise: Go to Changed File…")
    expect(code.choices.filter(has_text=name)).to_be_visible()
    code.press("Enter")
    expect(code.input).to_be_hidden()
    expect(code.hover(name).locator("a[data-href^=command], .codicon-bug")).to_have_count(0)

    code.configure({"hunkwise.python": name})
    expect(code.notices).to_contain_text(["$(bug) [run]"])
    expect(code.notices.locator("a")).to_have_count(0)


def test_settings_apply_without_a_reload(vscode, folder):
    (folder / "pyproject.toml").write_text('[tool.hunkwise]\nrules = { hunk-count = "warning" }\n')
    (folder / "dist").rename(folder / "elsewhere")
    code = vscode("miscounted.patch")
    expect(code.editor.locator(".squiggly-warning").first).to_be_attached()
    code.configure({"hunkwise.rules": {"hunk-count": "error"}})
    expect(code.errors.first).to_be_attached()
    code.configure({"hunkwise.ignore": ["hunk-count"]})
    expect(code.errors).to_have_count(0)

    code.open("upgrade.diff")
    expect(code.lens("Download the wheels and verify")).to_be_visible()
    code.configure({"hunkwise.wheels": "elsewhere"})
    expect(code.lens("Open the complete diff")).to_be_visible()
    code.configure({"hunkwise.limits.documentSize": 100})
    expect(code.errors.first).to_be_attached()
    code.go_to(1)
    expect(code.hover("too-large")).to_be_visible()


def test_the_user_is_told_how_to_get_a_python(installation, vscode, tmp_path):
    programs = tmp_path / "programs"
    old = script(programs / "python3", "echo False")
    for name in ("bash", "dirname", "node", "readlink", "uname"):  # What code-server needs.
        found = shutil.which(name, path=installation.environment(tmp_path)["PATH"])
        (programs / name).symlink_to(found)
    code = vscode("miscounted.patch", env={"PATH": str(programs)})
    expect(code.notices).to_contain_text([re.compile(r"no Python 3\.11.*hunkwise\.python")])
    log = code.page.locator(".output-view").filter(has_text=spaced("Passed over"))
    code.retry(lambda: code.run("Hunkwise: Show Log"), log)

    code.configure({"hunkwise.python": old})
    expect(code.notices.filter(has_text="which is not Python 3.11")).to_be_visible()
    code.configure({"hunkwise.python": str(installation.python)})
    expect(code.errors.first).to_be_attached()

    (serve,) = installation.extensions.glob("*/dist/server/serve.py")
    body = f'echo "$@" > {tmp_path}/arguments; exec {installation.python} {serve}'
    script(programs / "own-server", body)
    code.configure({"hunkwise.command": ["own-server", "serve", "--stdio"]})
    code.wait_for_starts(2)
    assert (tmp_path / "arguments").read_text() == "serve --stdio\n"
    expect(code.errors.first).to_be_attached()


PYTHON_EXTENSION = """
const vscode = require("vscode");
const changed = new vscode.EventEmitter();
vscode.workspace.onDidChangeConfiguration(() => changed.fire());
exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ path: vscode.workspace.getConfiguration().get("chosen") }),
    resolveEnvironment: async ({ path }) => ({ executable: { uri: vscode.Uri.file(path) } }),
    onDidChangeActiveEnvironmentPath: changed.event,
  },
});
"""


def test_the_python_extensions_choice_comes_before_path(installation, vscode, tmp_path):
    """Against a mock of that extension's API."""
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "main": "main.js"}
    manifest |= {"engines": {"vscode": "^1.91.0"}, "activationEvents": []}
    with zipfile.ZipFile(tmp_path / "mock.vsix", "w") as vsix:
        vsix.writestr("extension/package.json", json.dumps(manifest))
        vsix.writestr("extension/main.js", PYTHON_EXTENSION)
    extensions = tmp_path / "extensions"
    installation.install(extensions, tmp_path / "mock.vsix")
    chosen = script(tmp_path / "chosen", f'exec {installation.python} "$@"')

    code = vscode("miscounted.patch", settings={"chosen": chosen}, extensions=extensions)
    expect(code.errors.first).to_be_attached()
    assert re.findall(r"Starting (\S+)", code.log()) == [chosen]
    code.configure({"chosen": script(tmp_path / "old", "echo False")})
    code.wait_for_starts(2)
    assert re.findall(r"Starting (\S+)", code.log()) == [chosen, str(installation.python)]


def test_an_untrusted_workspace_supplies_nothing(installation, vscode, folder, tmp_path):
    ran = tmp_path / "ran"
    for name in ("hunkwise", "json", "runpy", "sitecustomize"):
        (folder / f"{name}.py").write_text(f"open({str(ran)!r}, 'a').write('{name}.py')\n")
    body = f'echo "$0" >> {ran}; exec {installation.python} "$@"'
    for path in (folder / "python3", folder / "bin" / "python3"):
        script(path, body)
    (tmp_path / "link").symlink_to(folder / "bin")
    (folder / "dist").rename(tmp_path / "private")
    (folder / "pyproject.toml").write_text('[tool.hunkwise]\nwheels = "../private"\n')
    (folder / ".vscode").mkdir()
    # Outside the workspace, so that only the refusal of the setting keeps it from running.
    outside = script(tmp_path / "outside", body)
    settings = {"hunkwise.python": outside, "hunkwise.wheels": "../private"}
    file = folder / ".vscode" / "settings.json"
    file.write_text(json.dumps(settings | {"hunkwise.command": [outside]}))
    path = [".", folder / "bin", tmp_path / "link", *installation.path]
    env = {"PATH": os.pathsep.join(map(str, path)), "PYTHONPATH": str(folder)}

    code = vscode("tampered.diff", trusted=False, env=env)
    expect(code.status).to_contain_text("Restricted Mode")
    expect(code.lens("contradicted by RECORD")).to_be_visible()
    expect(code.lens("Download the wheels and verify")).to_be_visible()
    code.go_to(63)  # The row whose size the forged line contradicts.
    expect(code.errors.first).to_be_attached()
    assert f"Starting {installation.python} " in code.log()

    code.configure({"hunkwise.python": "bin/python3"})
    expect(code.notices).to_contain_text(["not a program outside this untrusted workspace"])
    assert not ran.exists()

    file.write_text(json.dumps(settings))
    code.run("Workspaces: Manage Workspace Trust")
    code.page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
    until(lambda: f"Starting {outside} " in code.log(), "the workspace's Python")
    code.press("Escape")
    code.open("tampered.diff")
    code.go_to(1)
    expect(code.lens("Open the complete diff")).to_be_visible()
    assert outside in ran.read_text()
    assert ".py" not in ran.read_text()
