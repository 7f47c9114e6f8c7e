"""One way through a review in real Neovim, by keyboard, in 80 columns."""

import json
import re
import shutil

import pytest

from support.builders import numbered, write
from support.git import commit, git
from support.needs import EXAMPLES
from support.samples import sample, sample_wheels

pytestmark = pytest.mark.editor

UPGRADE = (EXAMPLES / "upgrade.diff").read_text("utf-8")
OLD, NEW = (f"tidewatch-{version}-py3-none-any.whl" for version in ("1.4.0", "1.5.0"))
CLIENT, RETRY, STATIONS = (f"tidewatch/{name}.py" for name in ("client", "retry", "stations"))
METADATA = "tidewatch-1.5.0.dist-info/METADATA"
VIEWED, NOTE, SIDES, FILES, EXPORT = (f"<Bslash>{key}" for key in "vnsfe")


@pytest.fixture
def upgrade(tmp_path):
    shutil.copytree(EXAMPLES / "wheels", tmp_path, dirs_exist_ok=True)
    return shutil.copy(EXAMPLES / "upgrade.diff", tmp_path)


@pytest.fixture
def nvim(start, upgrade):
    return start().resize(80, 40).open(upgrade)


def marked(nvim):
    found = (re.fullmatch(r"Hunkwise: (\S*) is viewed", notice) for notice in nvim.notices())
    return [match[1] for match in found if match]


def layout(nvim):
    return nvim.value("{ vim.fn.tabpagenr('$'), vim.fn.winnr('$') }")


def list_files(nvim):
    nvim.type(FILES)
    nvim.until(lambda: nvim.option("buftype"), "quickfix")


def exported(nvim, words=""):
    nvim.command(f"Hunkwise export {words}")
    text = "\n".join(nvim.lines())
    nvim.command("close")
    return text


class TestOneFlow:
    @pytest.mark.parametrize("keys", ["", SIDES, f"{SIDES}<C-w>h"], ids=["diff", "new", "old"])
    def test_every_file_is_opened_and_marked_in_reading_order(self, nvim, keys):
        nvim.type(f"]u{keys}")
        for _ in range(8):
            nvim.type(f"{VIEWED}]u" + "<C-w>h" * keys.endswith("h"))
            assert layout(nvim) == ([2, 2] if keys else [1, 1])
        assert marked(nvim)[:5] == ["tidewatch_init.pth", METADATA, RETRY, CLIENT, STATIONS]
        assert len(set(marked(nvim))) == 8
        assert nvim.notices()[-1] == "Hunkwise: every file is viewed"
        nvim.sees("✓ all 8 viewed")

    def test_a_one_file_diff_takes_notes_and_leads_on(self, nvim):
        nvim.go(f"+{STATIONS}")
        nvim.type("gd")
        nvim.until(nvim.name, lambda name: name.endswith("stations.py.diff"))
        nvim.type(f"G{NOTE}Is Oban right?<CR>{VIEWED}")
        assert "✓ viewed" in nvim.until(nvim.screen, lambda screen: "7 of 8 left" in screen)
        nvim.sees("✎ Is Oban right?")
        nvim.type("[[")
        assert nvim.line() == CLIENT
        nvim.command("Hunkwise notes")
        nvim.until(nvim.quickfix)
        nvim.type("<CR>")
        assert nvim.name().endswith("stations.py.diff")
        assert '"oban"' in nvim.line()

    def test_hunks_lead_on_side_by_side_but_not_under_an_operator(self, nvim):
        nvim.go(RETRY)
        nvim.type(f"{SIDES}y]c")
        assert nvim.name().endswith(RETRY)
        nvim.type("]c")
        assert (nvim.line(), layout(nvim)) == ("from tidewatch.retry import with_retries", [2, 2])
        nvim.type("]]")
        assert (nvim.name().endswith(STATIONS), nvim.option("diff")) == (True, True)
        nvim.type("2[[")
        nvim.sees(f"New: {RETRY}")

    @pytest.mark.parametrize("keys", ["<CR>", "k<CR>:cnext<CR>"])
    def test_picking_a_file_that_is_not_shown_opens_its_diff(self, nvim, keys):
        list_files(nvim)
        nvim.go("stations.py")
        nvim.type(keys)
        nvim.until(nvim.name, lambda name: name.endswith("stations.py.diff"))
        assert layout(nvim) == [1, 2]
        list_files(nvim)
        nvim.go("client.py")
        nvim.type("<CR>")
        assert (nvim.line(), layout(nvim)) == (CLIENT, [1, 2])

    def test_picking_side_by_side_stays_side_by_side(self, nvim):
        nvim.type(f"]u{SIDES}")
        list_files(nvim)
        nvim.go("stations.py")
        nvim.type("<CR>")
        nvim.sees(f"New: {STATIONS}")
        assert layout(nvim) == [2, 3]

    def test_without_wheels_the_reader_is_told_what_is_needed(self, start, tmp_path):
        nvim = start().open(shutil.copy(EXAMPLES / "upgrade.diff", tmp_path))
        list_files(nvim)
        nvim.go("stations.py")
        nvim.type("<CR>")
        assert nvim.line().startswith(f"+{STATIONS},")
        nvim.is_told("download the wheels to read it")

    def test_marking_an_unchanged_row_marks_nothing(self, nvim):
        nvim.go("+tidewatch-1.5.0.dist-info/WHEEL")
        nvim.type(VIEWED)
        nvim.is_told("WHEEL is unchanged")
        nvim.sees("8 of 8 left")

    @pytest.mark.parametrize("keys", ["", SIDES])
    def test_next_hunk_drops_no_step_at_key_repeat_speed(self, start, tmp_path, keys):
        commit(tmp_path, {"a": numbered(400)})
        write(tmp_path, {"a": numbered(400).replace("0\n", "0!\n")})
        nvim = start(piped=git(tmp_path, "diff").stdout)
        nvim.until(nvim.attached)
        nvim.type(keys or "]c")
        nvim.press("]c" * 29 + ":let g:done = 1<CR>")
        nvim.until(lambda: nvim.value("vim.g.done"))
        assert nvim.line().startswith("line 300!" if keys else "@@ -297,")

    def test_the_released_count_and_the_user_s_own_keys_still_work(self, start, upgrade):
        nvim = start(init=r"vim.keymap.set('n', '\\vx', 'G') vim.lsp.enable('hunkwise')")
        nvim.open(upgrade).command("2Hunkwise next-hunk")
        assert nvim.line() == "@@ -0,0 +1,12 @@"
        assert nvim.value("vim.fn.maparg(...)", r"\v") == ""
        nvim.type("999]c")
        assert nvim.line() == "@@ -1,7 +1,9 @@"


class TestNeverLost:
    def test_a_comparison_and_its_sides_outlast_the_server(self, start, upgrade):
        nvim = start().resize(80, 40)
        nvim.command(f"Hunkwise compare {OLD} {NEW}")
        nvim.until(nvim.attached)
        nvim.type(f"]u{VIEWED}]u{SIDES}")
        nvim.restart_server()
        nvim.type(f"{VIEWED}{NOTE}After the restart<CR>")
        nvim.sees("✎ After the restart")
        nvim.command("tabclose")
        nvim.sees("6 of 8 left")
        nvim.open(upgrade).sees("6 of 8 left")
        assert "After the restart" in exported(nvim)

    @pytest.mark.parametrize("keys", ["", SIDES, f"{SIDES}:tabonly<CR>"])
    def test_a_comparison_comes_back_with_its_session(self, start, upgrade, keys):
        nvim = start()
        nvim.command(f"Hunkwise compare {OLD} {NEW}")
        nvim.until(nvim.attached)
        nvim.go("TIMEOUT = 30")
        nvim.type(f"{NOTE}Too long<CR>{VIEWED}{keys}:mksession<CR>")
        nvim.quit()
        nvim = start("-S")
        nvim.sees("✎ Too long")
        nvim.sees("7 of 8 left")
        assert nvim.option("diff") == bool(keys)
        nvim.type(f"]u{VIEWED}")
        nvim.until(nvim.screen, lambda screen: re.search(" 6 (of 8 )?left", screen))

    def test_a_one_file_diff_comes_back_without_its_diff_in_a_window(self, start, nvim):
        nvim.type(f"]u{VIEWED}:mksession<CR>")
        nvim.quit()
        nvim = start("-S")
        nvim.sees("7 of 8 left")
        assert nvim.name().endswith("tidewatch_init.pth.diff")
        nvim.type(f"]u{VIEWED}]u")
        assert (marked(nvim), nvim.line()) == ([METADATA], RETRY)

    @pytest.mark.parametrize("is_piped", [True, False], ids=["piped", "pasted"])
    def test_writing_a_diff_keeps_its_review(self, start, tmp_path, is_piped):
        commit(tmp_path, {"a": "a\n", "b": "b\n"})
        write(tmp_path, {"a": "A\n", "b": "B\n"})
        text = git(tmp_path, "diff").stdout
        nvim = start(piped=text if is_piped else None)
        if not is_piped:
            nvim.lua("vim.api.nvim_paste(..., false, -1)", text.decode().rstrip())
            nvim.command("setfiletype diff")
        nvim.until(nvim.attached)
        nvim.go("+A")
        nvim.type(f"{NOTE}Why?<CR>{VIEWED}{SIDES}gt:write kept.diff<CR>gt]u{VIEWED}")
        nvim.sees("✓ all 2 viewed")
        nvim.quit()
        nvim = start().open((tmp_path / "kept.diff").rename(tmp_path / "moved.diff"))
        nvim.sees("✓ all 2 viewed")
        nvim.sees("+A\n┃ ✎ Why?")

    def test_two_piped_diffs_share_nothing(self, start, tmp_path):
        for name, other in [("one", "two"), ("two", "one")]:
            commit(tmp_path / name, {"a": "same\n"})
            write(tmp_path / name, {"a": f"line of {name}\n"})
            nvim = start("--cmd", f"cd {name}", piped=git(tmp_path / name, "diff").stdout)
            assert "✎" not in nvim.sees("1 of 1 left")
            nvim.type(f"G{NOTE}note of {name}<CR>{VIEWED}")
            report = exported(nvim)
            assert (f"note of {name}" in report, f"of {other}" in report) == (True, False)
            assert nvim.leave(":q<CR>") == 0

    @pytest.mark.parametrize("is_piped", [True, False])
    def test_a_blank_line_before_the_title(self, start, tmp_path, is_piped):
        write(tmp_path, {"pasted.txt": f"\n{UPGRADE}"})
        nvim = start(piped=f"\n{UPGRADE}".encode()) if is_piped else start("pasted.txt")
        nvim.sees("8 of 8 left")
        nvim.go("tidewatch 1.4.0")
        assert "diffPackageTitle" in nvim.groups()


class TestSending:
    def test_export_completes_and_explains_itself(self, nvim):
        for line, offers in [
            ("Hunkwise export m", ["markdown", "mail"]),
            ("Hunkwise export github ", ["approve", "request-changes", "comment"]),
            ("Hunkwise export github approve ", []),
        ]:
            assert nvim.value("vim.fn.getcompletion(..., 'cmdline')", line) == offers
        nvim.command("Hunkwise export html")
        nvim.is_told("usage is :Hunkwise export [markdown|mail|github]")

    def test_the_bare_command_gives_markdown_to_add_to(self, nvim):
        nvim.type(f"]u{SIDES}:Hunkwise export<CR>Gomy own words<Esc>")
        assert (nvim.option("filetype"), nvim.line()) == ("markdown", "my own words")
        nvim.type(":q<CR>")
        assert layout(nvim) == [2, 2]
        assert "my own words" not in exported(nvim)

    def test_format_decision_and_message_are_given_or_asked_for(self, start, tmp_path):
        commit(tmp_path, {"a": "a\n"})
        commit(tmp_path, {"a": "A\n"}, "Shout")
        git(tmp_path, "format-patch", "-1")
        nvim = start().open("0001-Shout.patch")
        nvim.go("+A")
        nvim.type(f"{NOTE}Too loud<CR>")
        review = json.loads(exported(nvim, "github request-changes Not  yet"))
        assert (review["event"], review["comments"][0]["body"]) == ("REQUEST_CHANGES", "Too loud")
        assert "Not  yet" in review["body"]
        nvim.choose("mail", "Approve")
        nvim.type(f"{EXPORT}Thank you<CR>")
        mail = "\n".join(nvim.lines())
        assert all(text in mail for text in ("> +A", "Too loud", "Thank you", "Reviewed-by"))

    def test_picked_wheels_are_compared_in_the_order_of_their_versions(self, start, upgrade):
        nvim = start()
        nvim.choose(NEW, OLD)
        nvim.command("Hunkwise compare")
        nvim.sees("tidewatch 1.4.0 → 1.5.0")
        nvim.command(f"Hunkwise compare {NEW} {OLD}")
        nvim.sees("tidewatch 1.5.0 → 1.4.0")


def review_to_the_end(start, path, total):
    """Half in the diff and half side by side, with a new server and a new Neovim between."""
    nvim, names = start().resize(80, 24).open(path), []
    nvim.sees(f"{total} of {total} left")
    nvim.type(f"]u]c{NOTE}First thought<CR>")
    for done in range(total):
        if done == total // 4:
            nvim.restart_server()
            nvim.until(nvim.attached)
        if done == total // 2:
            names += marked(nvim)
            nvim.quit()
            nvim = start().resize(80, 24).open(path)
            nvim.sees(f"{total - done} of {total} left")
            nvim.type(f"]u{SIDES}V{NOTE}Second thought<CR>")
        nvim.type(f"{VIEWED}]u")
    assert len(names + marked(nvim)) == total
    assert (nvim.notices()[-1], layout(nvim)) == ("Hunkwise: every file is viewed", [2, 2])
    nvim.sees(f"✓ all {total} viewed")
    report = exported(nvim)
    assert ("First thought" in report, "Second thought" in report) == (True, True)


@pytest.mark.network
@pytest.mark.parametrize(
    ("name", "total"), [("20250804-20250807", 155), ("20250216-20250217", 170)]
)
def test_a_sample_is_reviewed_to_the_end(start, tmp_path, name, total):
    for wheel in sample_wheels(name):
        shutil.copy(wheel, tmp_path)
    review_to_the_end(start, shutil.copy(sample(name), tmp_path), total)


def test_a_series_is_reviewed_to_the_end(start, tmp_path):
    files = {"app.py": numbered(9)}
    commit(tmp_path / "project", files)
    for step in range(1, 6):
        files |= {"app.py": files["app.py"] + f"step({step})\n", f"step{step}.py": f"n = {step}\n"}
        commit(tmp_path / "project", files, f"Take step {step}")
    series = tmp_path / "project/series.mbox"
    series.write_bytes(git(tmp_path / "project", "format-patch", "-5", "--stdout").stdout)
    review_to_the_end(start, series, 10)
    nvim = start().resize(80, 24).open(series)
    nvim.go("+n = 3")
    nvim.until(nvim.screen, lambda screen: re.match(r".* 3/5] Take step 3 .*viewed", screen))
