"""What a review looks like in real Neovim, in 80 columns."""

import re
import shutil

import pytest

from support.builders import write
from support.needs import EXAMPLES
from support.neovim import ENABLE
from support.samples import sample

pytestmark = pytest.mark.editor

UPGRADE = (EXAMPLES / "upgrade.diff").read_text("utf-8")
DIGEST = "sha256=nSd9mwKEV_WI9Kurwo8rfvM7oBNjEM-79KcL0QWMt7I"
LONG_NOTE = " ".join(f"word{number}" for number in range(30))


@pytest.fixture
def show(start, tmp_path):
    def show(text=UPGRADE, *, wheels=False, lines=40, init=""):
        write(tmp_path, {"upgrade.diff": text})
        if wheels:
            shutil.copytree(EXAMPLES / "wheels", tmp_path, dirs_exist_ok=True)
        nvim = start(init=f"vim.o.termguicolors = true {init} {ENABLE}")
        return nvim.resize(80, lines).open("upgrade.diff")

    return show


def unbroken(screen):
    return re.sub(r"\n +↪ ", "", screen)


def note_words(screen):
    return " ".join(re.findall(r"word\d+", screen))


class TestNotes:
    @pytest.mark.parametrize("background", ["light", "dark"])
    def test_a_note_is_under_its_row_and_unlike_its_hint(self, show, background):
        nvim = show(init=f"vim.o.background = '{background}'")
        nvim.go("+tidewatch/retry.py")
        nvim.command("Hunkwise note Read this")
        nvim.type("j")
        assert nvim.sees("259 new, 259 B\n┃ ✎ Read this").count("Read this") == 1
        note, hint = nvim.colours_of("Read this"), nvim.colours_of("new, 259 B")
        assert (note[0] != hint[0], note[1] not in (hint[1], -1)) == (True, True)

    def test_a_note_is_wrapped_to_its_window_and_scrolled_into_it(self, show):
        nvim = show(lines=15)
        for settled in ("8 of 8 left", "· modified", "I tidewatch 1.4.0"):
            nvim.sees(settled)
        nvim.go("TIMEOUT = 30")
        nvim.type("zb")
        nvim.command(f"Hunkwise note {LONG_NOTE}")
        nvim.until(lambda: note_words(nvim.screen()), LONG_NOTE)
        nvim.command("vnew | wincmd p")
        nvim.type("gg")
        nvim.sees("tidewatch 1.4.0__py3")  # Neovim tells of no move that ends where it began.
        nvim.type("/TIMEOUT = 30<CR>")
        nvim.until(lambda: note_words(nvim.screen()), LONG_NOTE)

    def test_a_range_has_a_sign_and_keeps_its_lines_when_reworded(self, show):
        nvim = show()
        nvim.go("-TIMEOUT")
        nvim.type("Vj<Bslash>nBoth<CR>")
        nvim.sees("┃ -TIMEOUT = 10\n┃ +TIMEOUT = 30\n┃ ✎ Both")
        nvim.go("+TIMEOUT")
        nvim.type("<Bslash>n lines<CR>")
        nvim.sees("┃ -TIMEOUT = 10\n┃ +TIMEOUT = 30\n┃ ✎ Both lines")
        nvim.type("<Bslash>n<C-u><CR>")
        nvim.until(nvim.screen, lambda screen: "┃" not in screen)

    def test_a_note_stays_text(self, show):
        nvim = show()
        nvim.lua("vim.ui.input = function(_, answer) answer('%{1+1} \\27[31m\\tred\\nnext') end")
        nvim.go("import json")
        nvim.command("Hunkwise note")
        nvim.sees("┃ ✎ %{1+1} ^[[31m red\n┃   next")

    @pytest.mark.parametrize("keys", ["", "<C-w>h"])
    def test_the_sides_stay_level(self, show, keys):
        nvim = show(wheels=True)
        nvim.go("TIMEOUT")
        nvim.type(f"<Bslash>s{keys}/TIMEOUT<CR>:Hunkwise note {LONG_NOTE}<CR>")
        nvim.until(lambda: note_words(nvim.screen()), LONG_NOTE)
        assert re.search("def fetch_table.*│.*def fetch_table", nvim.screen())


class TestAtAGlance:
    @pytest.mark.parametrize("background", ["light", "dark"])
    def test_a_contradicted_file_stands_out_everywhere(self, show, background):
        tampered = (EXAMPLES / "tampered.diff").read_text("utf-8")
        nvim = show(tampered, wheels=True, init=f"vim.o.background = '{background}'")
        bar = nvim.sees("✗ tidewatch/client.py").split("\n")[0]
        assert re.fullmatch("tidewatch 1.4.0 → 1.5.0 +✗ 1 contradicted  8 of 8 left", bar)
        nvim.command("Hunkwise files")
        assert nvim.until(nvim.quickfix)[0].startswith("✗ Contradicted tidewatch/client.py")
        nvim.type("<CR>")  # Also as the current entry, which has colours of its own.
        nvim.command("Hunkwise viewed")
        nvim.sees("✗ Contradicted ✓")
        nvim.until(lambda: nvim.colours_of("Contradicted ✓"), (0xFFFFFF, 0xB3261E))
        nvim.until(lambda: nvim.colours_of("New  ")[1], -1)
        nvim.command("Hunkwise side-by-side")
        nvim.until(nvim.screen, lambda screen: re.search("New: tidewatch/client.py +✗", screen))

    def test_a_title_stays_text_and_the_user_s_bar_stays(self, show, tmp_path):
        subject = "%{setreg('z','run')} 100%"
        head = f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nSubject: {subject}\n\n---\n"
        patch = f"{head}--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
        nvim = show(patch)
        assert subject in nvim.sees("1 of 1 left").split("\n")[0]
        assert nvim.value("vim.fn.getreg('z')") == ""
        nvim = show(init="vim.o.winbar = 'Mine'")
        assert nvim.sees("· modified").startswith("Mine")


class TestRecordRows:
    def test_digests_and_unchanged_rows_recede_and_the_text_stays(self, show):
        nvim = show()
        nvim.type("G")
        screen = nvim.sees("+tidewatch/retry.py,…,259 new, 259 B\n  +tidewatch/stations.py,…,38")
        assert "sha256" not in screen
        assert nvim.colours_of("+tidewatch-1.5.0.dist-info/WHEEL")[1] == -1
        assert nvim.colours_of("+tidewatch/retry.py")[1] != -1
        assert (nvim.lines(), nvim.option("modified")) == (UPGRADE.splitlines(), False)

    def test_a_digest_is_whole_under_the_cursor_or_with_a_finding(self, show):
        nvim = show()
        nvim.go("+tidewatch/retry.py")
        nvim.until(lambda: unbroken(nvim.screen()), lambda screen: DIGEST in screen)
        nvim.type("G")
        nvim.until(nvim.screen, lambda screen: "sha256" not in screen)
        nvim.command("%s/t7I,259/t7I,258/ | $")
        nvim.until(lambda: unbroken(nvim.screen()), lambda screen: f"{DIGEST},258" in screen)

    def test_a_long_line_of_code_is_never_cut_off(self, show):
        nvim = show(UPGRADE.replace("Requires-Python: >=3.9", f"Summary:{' ' * 90}hidden"))
        nvim.type("G")
        assert "hidden" in nvim.sees("retry.py,…,259")
        nvim.type("gg")
        nvim.until(lambda: (nvim.option("wrap"), nvim.option("showbreak")), (True, ""))

    def test_every_changed_row_of_a_sample_has_its_path_and_hint_on_screen(self, show):
        nvim = show(sample("20250804-20250807").read_text("utf-8"), lines=24)
        nvim.sees("sky/check.py,…,31025 +687 B")
        lines = nvim.lines()
        hints = nvim.value("vim.lsp.inlay_hint.get({ bufnr = 0 })")
        assert len(hints) > 150
        for hint in (each["inlay_hint"] for each in hints):
            at = hint["position"]["line"]
            path, _, size = lines[at].split(",")
            nvim.type(f"{at}Gzt")
            wanted = f"{path},…,{size}{hint['label']}".replace(" ", "")
            screen = nvim.until(
                nvim.screen, lambda seen, row=wanted: row in unbroken(seen).replace(" ", "")
            )
            assert "\n\n" not in screen.split(path[:70])[1].split("upgrade.diff")[0]

    @pytest.mark.parametrize("off", ["conceal", "notes", "bar"])
    def test_each_can_be_left_off(self, show, off):
        nvim = show(init=f"vim.g.hunkwise = {{ {off} = false }}")
        nvim.type("G:Hunkwise note Here<CR>")
        looks = {"conceal": ",…,", "notes": "✎ Here", "bar": "8 of 8 left"}
        absent = looks.pop(off)
        for text in looks.values():
            nvim.sees(text)
        assert absent not in nvim.screen()
