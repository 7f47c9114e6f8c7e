"""The Neovim plugin, in real headless Neovim."""

import base64
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from support.index import serving
from support.needs import EXAMPLES, HUNKWISE, ROOT
from support.neovim import ENABLE
from support.samples import sample_copies

pytestmark = pytest.mark.editor

OLD, NEW = (f"tidewatch-{version}-py3-none-any.whl" for version in ("1.4.0", "1.5.0"))
PULL_DIAGNOSTICS = """vim.lsp.get_clients()[1]:request_sync("textDocument/diagnostic",
    { textDocument = vim.lsp.util.make_text_document_params() }, 60000)"""
SOURCE = "def greet(name):\n    text = 'Hello'\n    return text + name\n"
PATCH = """\
diff --git a/greet.py b/greet.py
--- a/greet.py
+++ b/greet.py
@@ -1,3 +1,3 @@
 def greet(name):
-    text = 'Hello'
+    text = 'Howdy'
     return text + name
"""


@pytest.fixture
def upgrade(tmp_path):
    return Path(shutil.copy(EXAMPLES / "upgrade.diff", tmp_path))


@pytest.fixture
def wheels(tmp_path):
    shutil.copytree(EXAMPLES / "wheels", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def patch(tmp_path):
    (tmp_path / "greet.py").write_text(SOURCE)
    (tmp_path / "greet.patch").write_text(PATCH)
    return tmp_path / "greet.patch"


@pytest.fixture
def checkout(tmp_path_factory):
    """A copy of the plugin that has no .venv."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in ("lsp", "lua", "plugin", "ftdetect", "doc", "scripts", "server"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def rebuild(wheel, members):
    """Replaces or adds members, and leaves RECORD as it is."""
    with zipfile.ZipFile(wheel) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | members
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def is_view(name):
    return name.startswith("hunkwise://")


def health(nvim):
    nvim.command("checkhealth hunkwise")
    return nvim.until(lambda: "\n".join(nvim.lines()), lambda text: "errors are in" in text)


class TestFirstOpen:
    def test_diagnostics_hover_outline_and_definition(self, start, upgrade):
        nvim = start(upgrade)
        nvim.sees("8 left to view")
        assert nvim.errors() == []

        row = nvim.go("+tidewatch/retry.py")
        nvim.type("$r8")
        nvim.until(nvim.errors, [("size-mismatch", row)])
        nvim.type("u")
        nvim.until(nvim.errors, [])

        nvim.go("+tidewatch/client.py")
        assert "504 → 568 bytes" in nvim.hover()
        nvim.type("gd")
        nvim.until(lambda: nvim.value("vim.fn.line('.')"), lambda line: line <= 5)

        nvim.type("gO")
        nvim.until(lambda: nvim.option("buftype"), "quickfix")
        outline = "\n".join(nvim.lines())
        assert "client.py (tidewatch)" in outline
        assert "[Function] line 3" in outline

    @pytest.mark.network
    def test_the_samples_are_clean_alone_and_with_their_wheels(self, start, tmp_path):
        nvim = start()
        for path, with_wheels in sample_copies(tmp_path):
            nvim.open(path)
            nvim.sees("left to view")
            assert ("both wheels" in nvim.hover()) == with_wheels
            answer = nvim.value(PULL_DIAGNOSTICS)
            assert [item for item in answer["result"]["items"] if item["severity"] <= 2] == []

    def test_a_hover_shows_no_markup(self, start, upgrade):
        hover = start().open(upgrade).hover()
        assert "certifi>=2024.2" in hover
        assert not set(hover) & set("\\`*")

    def test_definition_goes_from_a_hunk_into_the_file(self, start, patch):
        nvim = start().open(patch)
        nvim.go("return text")
        nvim.type("gd")
        nvim.until(nvim.name, str(patch.with_name("greet.py")))
        assert nvim.value("vim.api.nvim_win_get_cursor(0)") == [3, 4]
        assert nvim.option("foldmethod") == "manual"
        assert nvim.option("winhighlight") == ""

    def test_a_package_diff_is_known_by_its_first_line(self, start, upgrade):
        nvim = start().open(upgrade.rename(upgrade.with_suffix(".txt")))
        assert nvim.option("filetype") == "diff"
        for text, group in [
            ("tidewatch 1.4.0", "diffPackageTitle"),
            ("tidewatch/client.py", "diffPackagePath"),
            ("{tidewatch-1.4.0", "diffPackagePath"),
            ("sha256=", "diffRecordHash"),
        ]:
            nvim.go(text)
            assert group in nvim.groups()

    def test_a_record_follows_the_files_beside_it(self, start, tmp_path):
        with zipfile.ZipFile(EXAMPLES / "wheels" / NEW) as wheel:
            wheel.extractall(tmp_path)
        nvim = start().open("tidewatch-1.5.0.dist-info/RECORD")
        assert nvim.option("filetype") == "wheelrecord"
        nvim.go("sha256=")
        assert "wheelrecordHash" in nvim.groups()
        row = nvim.go("tidewatch/retry.py")
        assert "259" in nvim.hover()
        (tmp_path / "tidewatch/retry.py").unlink()
        nvim.until(nvim.errors, [("missing-file", row)])

    @pytest.mark.parametrize(
        ("name", "head", "filetype"),
        [
            ("COMMIT_EDITMSG", "Greet\n\n# --------- >8 ---------\n", "gitcommit"),
            ("shown", f"commit {'a' * 40}\nAuthor: A <a@example.org>\n\n    Greet\n\n", "git"),
            ("0001.patch", f"From {'a' * 40} Mon Sep 17 00:00:00 2001\n\n---\n", "gitsendemail"),
            ("greet.eml", "From: a@example.org\nSubject: Greet\n\n", "mail"),
        ],
    )
    def test_a_patch_in_a_commit_or_mail(self, start, tmp_path, name, head, filetype):
        (tmp_path / name).write_text(head + PATCH.replace("+1,3", "+1,4"))
        nvim = start().open(name)
        assert nvim.option("filetype") == filetype
        nvim.until(nvim.errors, [("hunk-count", nvim.go("@@ -1"))])

    def test_an_encoded_mail_opens_decoded(self, start, tmp_path):
        head = "From: a@example.org\nSubject: [PATCH] Greet\nContent-Transfer-Encoding: base64\n\n"
        body = base64.encodebytes(PATCH.replace("+1,3", "+1,4").encode()).decode()
        (tmp_path / "greet.eml").write_text(head + body)
        nvim = start().open("greet.eml")
        nvim.until(lambda: [code for code, _ in nvim.errors()], ["hunk-count"])
        nvim.lua("vim.lsp.buf.code_action({ apply = true })")
        nvim.until(lambda: nvim.option("filetype"), "diff")
        nvim.until(nvim.errors, [("hunk-count", nvim.go("@@ -1"))])

    def test_other_text_starts_no_server(self, start, tmp_path):
        files = {"COMMIT_EDITMSG": "gitcommit", "notes.txt": "text", "RECORD": ""}
        nvim = start()
        for name, filetype in files.items():
            (tmp_path / name).write_text("tidewatch 1.4.0 -> 1.5.0\n\nBecause.\n")
            nvim.command(f"edit {name}")
            assert nvim.option("filetype") == filetype
        assert nvim.value("#vim.lsp.get_clients({ _uninitialized = true })") == 0

    def test_buffers_without_a_name_stay_apart_and_can_be_written(self, start, patch, tmp_path):
        nvim = start()
        for text in (PATCH.replace("+1,3", "+1,4"), PATCH):
            nvim.command("enew")
            nvim.lua("vim.api.nvim_buf_set_lines(0, 0, -1, true, ...)", text.splitlines())
            nvim.command("setfiletype diff")
            nvim.sees("Mark viewed")
        assert nvim.errors() == []
        nvim.command("buffer #")
        nvim.until(nvim.errors, [("hunk-count", 4)])
        with pytest.raises(AssertionError, match="E13"):
            nvim.command(f"write {patch}")
        nvim.command("write kept.diff")
        assert (nvim.name(), nvim.option("modified")) == (str(tmp_path / "kept.diff"), False)
        nvim.until(nvim.errors, [("hunk-count", 4)])
        nvim.command("4s/+1,4/+1,3/ | write")
        nvim.until(nvim.errors, [])
        assert (tmp_path / "kept.diff").read_text() == PATCH

    def test_one_server_checks_each_patch_against_its_own_project(self, start, tmp_path):
        nvim = start()
        for name, source, state in [
            ("one", SOURCE, "✓ applies"),
            ("two", SOURCE.replace("Hello", "Howdy"), "already applied ·"),
        ]:
            (tmp_path / name / "patches").mkdir(parents=True)
            (tmp_path / name / "pyproject.toml").touch()
            (tmp_path / name / "greet.py").write_text(source)
            (tmp_path / name / "patches/greet.patch").write_text(PATCH)
            nvim.open(f"{name}/patches/greet.patch").sees(state)
        assert nvim.value("#vim.lsp.get_clients()") == 1

    def test_the_documented_configuration_without_the_plugin(self, start, tmp_path, wheels):
        page = (ROOT / "docs/other-editors.md").read_text(encoding="utf-8")
        nvim = start(init=re.search(r"```lua\n(.*?)```", page, re.DOTALL)[1], plugin=None)
        nvim.open(shutil.copy(EXAMPLES / "tampered.diff", tmp_path))
        assert nvim.value("vim.fn.exists(':Hunkwise')") == 0
        assert ("context-mismatch", nvim.go("TIMEOUT = 3000")) in nvim.until(nvim.errors)
        nvim.go("+tidewatch/client.py")
        assert "504 → 568 bytes" in nvim.hover()
        nvim.go("import json")
        nvim.lua("vim.lsp.buf.definition()")
        nvim.until(nvim.name, lambda name: name.endswith("tidewatch/client.py"))
        assert nvim.line() == "import json"
        with zipfile.ZipFile(tmp_path / NEW) as wheel:
            wheel.extractall(tmp_path, ["tidewatch-1.5.0.dist-info/RECORD"])
        nvim.open("tidewatch-1.5.0.dist-info/RECORD")
        assert ("missing-file", 1) in nvim.until(nvim.errors)


class TestEditing:
    def test_motions_take_a_count_and_an_operator(self, start, upgrade):
        nvim = start().open(upgrade)
        for keys, line in [
            ("]c", "@@ -3,15 +3,16 @@"),
            ("2]c", "@@ -1,4 +1,5 @@"),
            ("[c", "@@ -0,0 +1,12 @@"),
            ("<C-o>", "@@ -1,4 +1,5 @@"),
            ("gg2]]", "tidewatch/retry.py"),
            ("9[[", "tidewatch/client.py"),
            ("[[", "tidewatch/client.py"),
            ("d]]", "tidewatch/retry.py"),
        ]:
            nvim.type(keys)
            assert nvim.line() == line, keys
        assert nvim.notices() == ["Hunkwise: no previous file"]
        assert "tidewatch/client.py" not in nvim.lines()
        nvim.type("V]cy")
        assert nvim.value("vim.fn.getreg()") == "tidewatch/retry.py\n\n@@ -0,0 +1,12 @@\n"

    def test_a_code_action_fixes_a_count(self, start, patch):
        nvim = start().open(patch)
        nvim.go("Howdy")
        nvim.type("o+    text += '!'<Esc>")
        nvim.until(nvim.errors, [("hunk-count", nvim.go("@@ -1"))])
        nvim.choose("Apply all safe fixes")
        nvim.type("gra")
        nvim.until(nvim.line, "@@ -1,3 +1,4 @@")
        nvim.until(nvim.errors, [])

    def test_a_hunk_is_applied_and_reverted_in_the_unsaved_buffer(self, start, patch):
        nvim = start("greet.py")
        nvim.open(patch).go("Howdy")
        for title, text in [("Apply this", SOURCE.replace("Hello", "Howdy")), ("Revert", SOURCE)]:
            nvim.choose(title)
            nvim.type("gra")
            nvim.until(lambda: nvim.value("vim.fn.getbufline(1, 1, '$')"), text.splitlines())
            assert patch.with_name("greet.py").read_text() == SOURCE

    def test_settings_reach_the_server(self, start, patch):
        settings = '{ hunkwise = { rules = { ["hunk-count"] = "hint" } } }'
        nvim = start(init=f'vim.lsp.config("hunkwise", {{ settings = {settings} }}) {ENABLE}')
        nvim.open(patch).command("4s/+1,3/+1,4/")
        found = nvim.until(lambda: nvim.value("vim.diagnostic.get(0)[1]"))
        assert (found["code"], found["severity"]) == ("hunk-count", 4)

    def test_the_command_completes_and_explains_itself(self, start, wheels, tmp_path):
        (tmp_path / "tidewatch.txt").touch()
        nvim = start()
        for line, offers in [
            ("Hunkwise next", ["next-file", "next-hunk", "next-unviewed"]),
            ("Hunkwise files ", ["all"]),
            (f"Hunkwise compare {OLD} tide", [OLD, NEW]),
        ]:
            assert nvim.value("vim.fn.getcompletion(..., 'cmdline')", line) == offers
        for words, notice in [
            ("nonsense", "no subcommand nonsense"),
            ("compare one", "usage is :Hunkwise compare OLD NEW"),
            ("viewed", "not attached"),
            ("record tidewatch.txt", "tidewatch.txt"),
        ]:
            nvim.command(f"Hunkwise {words}")
            nvim.is_told(notice)


class TestLooks:
    def test_hints_lenses_and_open_folds_are_on(self, start, upgrade):
        nvim = start(upgrade)
        nvim.sees("moved from tidewatch/util.py")
        nvim.sees("Side by side")
        line = nvim.go("import json")
        nvim.until(lambda: nvim.value("vim.fn.foldlevel(...)", line), 2)
        assert "import json" in nvim.screen()
        nvim.type("zc")
        assert nvim.value("vim.fn.foldclosed(...)", line) == line - 1

    @pytest.mark.parametrize("off", ["hints", "lenses", "folds", "colours", "keys"])
    def test_each_can_be_left_off(self, start, upgrade, off):
        nvim = start(init=f"vim.g.hunkwise = {{ {off} = false }} {ENABLE}").open(upgrade)
        looks = {
            "hints": lambda: "moved from" in nvim.screen(),
            "lenses": lambda: "Side by side" in nvim.screen(),
            "folds": lambda: nvim.value("vim.fn.foldlevel(6)") > 0,
            "colours": lambda: bool(nvim.go("def ") and nvim.groups()),
            "keys": lambda: bool(nvim.value("vim.fn.maparg(']c')")),
        }
        is_on = looks.pop(off)
        for look in looks.values():
            nvim.until(look)
        assert not is_on()

    def test_code_changed_words_and_digests_are_coloured(self, start, upgrade):
        nvim = start().open(upgrade)
        for text, group in [
            ("def with_retries", "@lsp.type.keyword.diff"),
            ("util import", "HunkwiseRemovedWord"),
            ("with_retries(lambda", "HunkwiseAddedWord"),
            ("sha256=", "@lsp.type.digest.diff"),
        ]:
            nvim.go(text)
            nvim.until(nvim.groups, lambda groups, group=group: group in groups)

    def test_colours_follow_scrolling_and_edits_in_a_long_diff(self, start, tmp_path):
        body = "".join(f"+é{number} = None\n" for number in range(8000))
        text = f"--- /dev/null\n+++ b/long.py\n@@ -0,0 +1,8000 @@\n{body}"
        (tmp_path / "long.diff").write_text(text, encoding="utf-8")
        nvim = start().open("long.diff")
        for keys, kind in [("5G$", "keyword"), ("7000G$", "keyword"), ("ciw42<Esc>", "number")]:
            nvim.type(keys)
            nvim.until(nvim.groups, ["diffAdded", f"@lsp.type.{kind}.diff"])
        assert set(nvim.tints()) == {"+"}

    def test_a_huge_diff_gets_no_folds(self, start, tmp_path):
        (tmp_path / "huge.diff").write_text("@@ -0,0 +1,50000 @@\n" + "+line\n" * 50000)
        assert start().open("huge.diff").option("foldmethod") == "manual"

    def test_only_the_lines_of_hunks_are_tinted(self, start, tmp_path):
        marked = """\
             |Subject: Tidy
             |
             |- a point in the message
             |---
             |--- a/a.sql
             |+++ b/a.sql
             |@@ -1,3 +1,3 @@
            -|--- old comment
            +|+++ counter
             |
             | - kept
             |--- a/b.txt
             |+++ b/b.txt
             |@@@ -1,1 -1,1 +1,1 @@@
            -| -theirs
            +|++ours
             |diff old new
             |1c1
            -|< old
             |---
            +|> new
             |@@ -1 +1 @@
            -|-old
            +|+new
             |--\x20
             |2.39.5"""
        rows = [line[12:].split("|") for line in marked.splitlines()]
        (tmp_path / "mixed.diff").write_text("".join(f"{line}\n" for _, line in rows))
        nvim = start(init=f"vim.o.termguicolors = true {ENABLE}").open("mixed.diff")
        assert nvim.tints() == "".join(mark for mark, _ in rows)

    def test_tints_follow_the_theme_unless_the_user_sets_them(self, start, patch):
        nvim = start().open(patch)

        def green(group):
            return nvim.value("vim.api.nvim_get_hl(0, { name = ... }).bg", group) >> 8 & 255

        assert green("HunkwiseAdded") < 80
        nvim.command("set background=light")
        assert green("HunkwiseAdded") > 180
        nvim.command("highlight HunkwiseAdded guibg=#000700 | edit")
        nvim.until(nvim.attached)
        assert green("HunkwiseAdded") == 7


@pytest.mark.usefixtures("wheels")
class TestWheels:
    def test_a_row_leads_to_a_generated_diff_and_that_to_a_member(self, start, upgrade):
        nvim = start().open(upgrade)
        nvim.go("+tidewatch/stations.py")
        nvim.type("gd")
        assert nvim.until(nvim.name, is_view).endswith("/tidewatch/stations.py.diff")
        assert (nvim.option("filetype"), nvim.option("modifiable")) == ("diff", False)
        nvim.sees("verified against the wheels")

        nvim.type("G")
        added = nvim.line()
        nvim.type("gd")
        nvim.until(nvim.name, lambda name: name.endswith(f"{NEW}/tidewatch/stations.py"))
        assert f"+{nvim.line()}" == added
        assert (nvim.option("filetype"), nvim.attached()) == ("python", False)

        nvim.type("<C-o>")
        assert nvim.line() == added
        nvim.sees("verified against the wheels")

    def test_a_removed_line_leads_into_the_old_wheel(self, start, upgrade):
        nvim = start().open(upgrade)
        nvim.go("TIMEOUT = 10")
        nvim.type("gd")
        assert nvim.until(nvim.name, is_view).endswith(f"{OLD}/tidewatch/client.py")
        assert (nvim.line(), nvim.option("readonly")) == ("TIMEOUT = 10", True)

    def test_the_complete_diff(self, start, upgrade):
        nvim = start().open(upgrade)
        assert "tidewatch_init.pth" not in nvim.lines()
        nvim.command("Hunkwise complete-diff")
        nvim.until(nvim.name, is_view)
        assert "tidewatch_init.pth" in nvim.lines()
        for _ in range(2):
            nvim.command("Hunkwise files")
            nvim.until(lambda: nvim.option("buftype"), "quickfix")
            nvim.go("stations.py")
            nvim.type("<CR>")
            assert (nvim.line(), nvim.value("vim.fn.winnr('$')")) == ("tidewatch/stations.py", 2)

    def test_a_side_is_an_ordinary_view_afterwards(self, start, upgrade):
        nvim = start().open(upgrade)
        nvim.go("}/RECORD")
        nvim.command("Hunkwise side-by-side")
        nvim.sees("New: ")
        nvim.command("tabclose")
        nvim.command(f"Hunkwise record {NEW}")
        nvim.until(nvim.name, is_view)
        assert (nvim.option("diff"), nvim.option("winbar")) == (False, "")
        nvim.until(nvim.attached)
        assert "verified" in nvim.hover()

    def test_compare_needs_no_open_diff_and_sees_a_rebuilt_wheel(self, start, tmp_path):
        nvim = start()
        nvim.command(f"Hunkwise compare {OLD} {NEW}")
        nvim.sees("+TIMEOUT = 30")
        nvim.sees("verified against the wheels")
        rebuild(tmp_path / NEW, {"tidewatch/later.py": "LATER = 1\n"})
        nvim.command(f"Hunkwise compare {OLD} {NEW}")
        nvim.until(nvim.lines, lambda lines: "+LATER = 1" in lines)
        nvim.until(nvim.attached)

        nvim.go("LATER = 1")
        nvim.type("gd")
        nvim.until(nvim.line, "LATER = 1")
        nvim.type("<C-o>")
        rebuild(tmp_path / NEW, {"tidewatch/later.py": "LATER = 22\n"})
        nvim.command(f"Hunkwise compare {OLD} {NEW}")
        nvim.sees("+LATER = 22")
        nvim.go("LATER = 22")
        nvim.type("gd")
        nvim.until(nvim.line, "LATER = 22")

    def test_a_record_is_checked_against_its_wheel(self, start, tmp_path):
        (tmp_path / "my wheels").mkdir()
        rebuild(
            (tmp_path / NEW).rename(tmp_path / "my wheels" / NEW),
            {"tidewatch/__init__.py": '__version__ = "6.6.6"\n'},
        )
        nvim = start()
        nvim.command(rf"Hunkwise record my\ wheels/{NEW}")
        nvim.until(nvim.errors, [("hash-mismatch", 1)])
        assert nvim.option("filetype") == "wheelrecord"

    def test_a_member_runs_no_modeline_and_no_other_server(self, start, tmp_path):
        rebuild(tmp_path / NEW, {"tidewatch/a b%#.py": "# vim: set tabstop=3 :\r\nMODE = 1\r\n"})
        other = "{ cmd = function() vim.g.started = true end, filetypes = { 'python' } }"
        init = f"vim.o.modeline = true vim.lsp.config('other', {other}) vim.lsp.enable('other')"
        nvim = start(init=f"{init} {ENABLE}")
        nvim.command(f"Hunkwise compare {OLD} {NEW}")
        nvim.until(nvim.attached)
        nvim.go("MODE = 1")
        nvim.type("gd")
        nvim.until(nvim.line, "MODE = 1")
        for _ in range(2):
            assert (nvim.option("filetype"), nvim.option("tabstop")) == ("python", 4)
            nvim.command("edit")
        assert nvim.value("vim.g.started") is None


def test_wheels_are_downloaded_only_on_request(start, upgrade, tmp_path_factory):
    index = tmp_path_factory.mktemp("index")
    shutil.copytree(EXAMPLES / "wheels", index / "tidewatch")
    with serving(index) as (url, asked):
        ours = {name: "" for name in os.environ if name.startswith(("PIP_", "UV_"))}
        ours |= {"PIP_INDEX_URL": url, "UV_DEFAULT_INDEX": url, "PIP_CONFIG_FILE": os.devnull}
        nvim = start(upgrade, **ours, UV_NO_CONFIG="1", NO_PROXY="127.0.0.1")
        nvim.sees("Download the wheels and verify")
        nvim.command("Hunkwise complete-diff")
        nvim.is_told("download them first")
        assert asked == []
        nvim.command("Hunkwise fetch")
        nvim.sees("verified against the wheels")
        assert f"/tidewatch/{NEW}" in asked


class TestReview:
    def test_from_opening_to_the_report(self, start, upgrade, wheels, tmp_path):
        before = upgrade.read_bytes()
        nvim = start().open(upgrade)
        nvim.command("Hunkwise files")
        rows = nvim.until(nvim.quickfix)
        assert [row.split()[1] for row in rows[:3]] == ["Signal"] * 3
        assert "certifi" in rows[1]
        assert rows[3].startswith("Read first tidewatch_init.pth")
        assert "Moved 1 file" in rows

        nvim.go("tidewatch/client.py")
        nvim.type("<CR>")
        assert nvim.line() == "tidewatch/client.py"
        nvim.command("Hunkwise side-by-side")
        assert "New: tidewatch/client.py" in nvim.sees("Old: tidewatch/client.py")
        for keys, line in [("<C-w>h", "TIMEOUT = 10"), ("<C-w>l", "TIMEOUT = 30")]:
            nvim.type(keys)
            assert (nvim.option("diff"), line in nvim.lines()) == (True, True)
        nvim.command("tabclose")
        assert (nvim.name(), nvim.option("diff")) == (str(upgrade), False)

        nvim.command("Hunkwise viewed")
        nvim.sees("✓ Viewed")
        nvim.sees("1 of 8 viewed")
        nvim.type("]u")
        assert nvim.line() == "tidewatch/stations.py"
        nvim.type("<C-o>")
        nvim.go("TIMEOUT = 30")
        nvim.command("Hunkwise note Why  so long? | 100% <b>")
        nvim.sees("✎ Why  so long? | 100% <b>")
        nvim.quit()

        nvim = start().open(upgrade)
        nvim.sees("✎ Why  so long?")
        nvim.command("Hunkwise")
        viewed = [row for row in nvim.until(nvim.quickfix) if row.startswith("✓")]
        assert [row.split()[2] for row in viewed] == ["tidewatch/client.py"]
        nvim.command("Hunkwise export")
        nvim.until(lambda: nvim.option("filetype"), "markdown")
        nvim.command("write report.md")
        report = (tmp_path / "report.md").read_text(encoding="utf-8")
        assert all(text in report for text in ("certifi", "so long?", "[x] `tidewatch/client.py`"))
        assert upgrade.read_bytes() == before

    def test_commands_act_on_the_entry_in_the_list(self, start, upgrade):
        nvim = start().open(upgrade)
        nvim.command("Hunkwise files all")
        nvim.until(nvim.quickfix)
        line = nvim.go("units.py")
        nvim.command("Hunkwise viewed")
        nvim.until(nvim.line, lambda text: text.startswith("✓ Moved"))
        assert nvim.value("vim.fn.line('.')") == line
        nvim.go("client.py")
        nvim.command("Hunkwise next-file")
        assert (nvim.name(), nvim.line()) == (str(upgrade), "tidewatch/retry.py")
        nvim.command("copen")
        nvim.go("/RECORD")
        nvim.command("Hunkwise side-by-side")
        nvim.sees("(hunks only)")
        assert (nvim.option("filetype"), nvim.attached()) == ("wheelrecord", False)

    def test_a_refresh_leaves_other_lists_alone(self, start, upgrade):
        nvim = start().open(upgrade)
        nvim.command("Hunkwise files")
        nvim.until(nvim.quickfix)
        nvim.command("cclose | vimgrep /TIMEOUT = 30/ %")
        nvim.command("Hunkwise viewed")
        title = "vim.fn.getqflist({ nr = 1, title = 0 }).title"
        nvim.until(lambda: nvim.value(title), lambda text: "1 of 8 viewed" in text)
        assert nvim.quickfix() == ["+TIMEOUT = 30"]

    def test_a_lens_runs_and_stays_fresh_after_an_edit(self, start, patch):
        nvim = start().open(patch)
        nvim.type("Go<Esc>ggO<Esc>")
        nvim.command("7s/Hello/Hi/")
        nvim.sees("does not apply")
        nvim.go("diff --git")
        nvim.choose("Mark viewed")
        nvim.lua("vim.lsp.codelens.run()")
        nvim.sees("✓ Viewed")

    def test_a_note_is_edited_outlives_its_line_and_is_removed(self, start, upgrade):
        nvim = start().open(upgrade)
        nvim.go("TIMEOUT = 30")
        nvim.command("Hunkwise note Long")
        nvim.lua("vim.ui.input = function(ask, answer) answer(ask.default .. ' wait') end")
        nvim.command("Hunkwise note")
        nvim.sees("✎ Long wait")
        nvim.type("dd")
        nvim.command("Hunkwise notes")
        assert "Long wait (its line is gone" in nvim.until(nvim.quickfix)[0]
        nvim.choose("Long wait")
        nvim.command("Hunkwise remove-note")
        nvim.until(nvim.quickfix, [])

    def test_a_name_from_a_diff_stays_text(self, start, tmp_path):
        name = "%{setreg('z','run')}|echo.py"
        (tmp_path / "odd.diff").write_text(PATCH.replace("greet.py", name))
        nvim = start().open("odd.diff")
        nvim.command("Hunkwise files")
        nvim.sees(f"| {name}  +1")
        nvim.command("Hunkwise side-by-side")
        nvim.sees(f"Old: {name}")
        assert nvim.value("vim.fn.getreg('z')") == ""

    def test_restart_keeps_the_review_and_its_views(self, start, upgrade, wheels):
        nvim = start().open(upgrade)
        nvim.go("tidewatch/client.py")
        nvim.command("Hunkwise viewed")
        nvim.command("split")
        nvim.command("Hunkwise complete-diff")
        nvim.until(nvim.name, is_view)
        nvim.restart_server()
        assert is_view(nvim.name())
        nvim.sees("7 of 8 left")
        nvim.command("close")
        nvim.sees("✓ Viewed")
        nvim.until(lambda: nvim.value("vim.fn.foldlevel(6)"), 2)
        nvim.type("gg]c")
        assert nvim.line().startswith("@@ -3")
        nvim.go("def ")
        nvim.until(nvim.groups, ["@lsp.type.keyword.diff"])


@pytest.mark.skipif(os.name == "nt", reason="uses a shell script and symbolic links")
class TestSetUp:
    def test_health_and_help(self, start, patch, checkout):
        nvim = start(plugin=checkout).open(patch)
        report = health(nvim)
        assert re.search(rf"OK hunkwise \S+ at {re.escape(HUNKWISE)}", report)
        assert "attached buffers: 1" in report
        assert not re.search("ERROR|WARNING", report)
        nvim.command(f"helptags {checkout / 'doc'}")
        for name in nvim.value("vim.fn.getcompletion('Hunkwise ', 'cmdline')"):
            nvim.command(f"help :Hunkwise-{name}")
            assert f"*:Hunkwise-{name}*" in nvim.line()

    def test_without_a_server_the_user_is_told_once(self, start, patch, upgrade, checkout):
        nvim = start(patch, plugin=checkout, PATH=str(checkout / "nothing"))
        nvim.command(f"edit {upgrade}")
        assert "ERROR There is no hunkwise on PATH" in health(nvim)
        nvim.command("Hunkwise install")
        missing, failure = nvim.notices()
        assert ":Hunkwise install" in missing
        assert "Python 3.11" in failure
        assert not (checkout / ".venv").exists()

    def test_the_plugin_s_own_server_runs_and_nothing_from_the_folder(
        self, start, patch, checkout, tmp_path
    ):
        (checkout / ".venv/bin").mkdir(parents=True)
        (checkout / ".venv/bin/hunkwise").symlink_to(HUNKWISE)
        (tmp_path / ".venv/bin").mkdir(parents=True)
        for path in (tmp_path / "hunkwise", tmp_path / ".venv/bin/hunkwise"):
            path.write_text(f"#!/bin/sh\n: > {tmp_path}/ran\n")
            path.chmod(0o755)
        for name in ("json.py", "hunkwise.py"):
            (tmp_path / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        nvim = start(patch, plugin=checkout, PATH=".:.venv/bin:", PYTHONPATH=".")
        nvim.sees("✓ applies")
        assert not (tmp_path / "ran").exists()

    def test_the_user_s_own_cmd(self, start, patch, checkout):
        config = f'vim.lsp.config("hunkwise", {{ cmd = {{ [[{HUNKWISE}]], "serve" }} }})'
        nvim = start(patch, init=f"{config} {ENABLE}", plugin=checkout, PATH=str(checkout))
        nvim.sees("✓ applies")
        assert nvim.notices() == []

    @pytest.mark.network
    def test_install_sets_the_server_up_and_attaches(self, start, patch, checkout):
        (programs := checkout / "programs").mkdir()
        (programs / "python3").symlink_to(Path(sys.executable).resolve())
        nvim = start(patch, plugin=checkout, PATH=str(programs))
        nvim.command("Hunkwise install")
        notices = nvim.until(nvim.notices, lambda notices: len(notices) > 2, timeout=600)
        assert "installed hunkwise" in notices[-1]
        nvim.sees("✓ applies")
