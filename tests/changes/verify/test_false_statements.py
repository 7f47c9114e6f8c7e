"""Each kind of statement in a diff is compared with the wheels, in any dialect."""

import re
import subprocess
import zipfile
from random import Random

import pytest

from support.builders import TITLE, archive, distribution, hunk, numbered, wheels, with_modes, write
from support.checks import check, cli, expect, findings, summary
from support.git import git

OLD = {"demo/a.py": "def first():\n" + numbered(30), "demo/same.py": "same\n"}
NEW = OLD | {"demo/a.py": OLD["demo/a.py"].replace("line 20\n", "LINE 20\n")}
COMMIT = f"From {'a' * 40} Mon Sep 17 00:00:00 2001"
both_styles = pytest.mark.parametrize("style", ["package", "git"])


class Upgrade:
    """Two wheels, their true diff, and what the command line makes of any other."""

    def __init__(self, folder, old=OLD, new=NEW):
        self.folder = folder
        self.pair = wheels(folder / "wheels", old, new)
        self.options = ("--wheels", folder / "wheels")

    def diff(self, style="package"):
        return cli("diff", *self.pair, "--style", style).data.decode("utf-8", "surrogateescape")

    def saved(self, text):
        (self.folder / "x.diff").write_bytes(text.encode("utf-8", "surrogateescape"))
        return self.folder / "x.diff"

    def check(self, text, *options):
        return check(self.saved(text), *self.options, *options)

    def summary(self, text):
        return summary(self.saved(text), *self.options)

    def refuses(self, text):
        """The messages, once `check` and `summary` have both called the diff false."""
        result = self.check(text)
        assert (result.status, self.summary(text)["verdict"]) == (1, "contradicted"), result.out
        return "\n".join(item["message"] for item in result.json if item["severity"] == "error")


@pytest.fixture
def upgrade(tmp_path):
    return Upgrade(tmp_path)


@both_styles
def test_a_true_diff_is_verified_and_names_its_evidence(upgrade, style):
    assert upgrade.check(upgrade.diff(style), "--strict").status == 0
    result = upgrade.summary(upgrade.diff(style))
    assert (result["verdict"], result["complete"]) == ("verified", True)
    assert [item["location"] for item in result["evidence"]] == list(map(str, upgrade.pair))


@pytest.mark.parametrize("heading", [TITLE, COMMIT])
def test_a_forged_section_after_a_second_heading(upgrade, heading):
    text = f"{upgrade.diff()}\n{heading}\n\ndemo/same.py\n\n{hunk('-same', '+evil')}\n"
    assert '"same", not "evil"' in upgrade.refuses(text)
    assert upgrade.summary(text)["files"][-1]["verdict"] == "contradicted"


@pytest.mark.parametrize(
    "title",
    [
        TITLE.replace(" ", "  ") + "\n\n",
        TITLE.replace(" ", "\xa0") + "\n\n",
        "demo 1.0 → 1.1\n\n",
        f"\n{TITLE}\n\n",
        "",
    ],
)
def test_a_forged_line_under_any_title_or_none(upgrade, title):
    text = upgrade.diff().replace(f"{TITLE}\n\n", title)
    assert upgrade.check(text, "--strict").status == 0
    assert '"LINE 20", not "LINE 21"' in upgrade.refuses(text.replace("+LINE 20", "+LINE 21"))


@pytest.mark.parametrize("tool", ["ours", "git diff --no-index", "diff -ruN", "diff -rcN"])
def test_a_forged_line_in_another_dialect(upgrade, tmp_path, tool):
    text = upgrade.diff("git")
    if tool != "ours":
        for path, folder in zip(upgrade.pair, ("old", "new"), strict=True):
            zipfile.ZipFile(path).extractall(tmp_path / folder)
        command = [*tool.split(), "old", "new"]
        text = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert upgrade.check(text, "--strict").status == 0
    assert '"LINE 20", not "LINE 21"' in upgrade.refuses(text.replace("LINE 20", "LINE 21"))


@pytest.mark.parametrize("verb", ["renamed", "copied"])
def test_a_false_move_cannot_hide_what_a_file_held(tmp_path, verb):
    old = {"auth.py": "check_password()\n", "stub.py": "pass\n"}
    upgrade = Upgrade(tmp_path, old, old | {"auth.py": "pass\n"})
    true = f"auth.py\n\n{hunk('-check_password()', '+pass')}".replace(",1", "")
    text = upgrade.diff().replace(true, f"{{stub.py → auth.py}}\n\nFile {verb} without changes")
    assert "That hides what it held" in upgrade.refuses(text)


@both_styles
def test_a_wrong_start_whose_context_also_occurs_there(tmp_path, style):
    block = "a\nb\nc\nx\n"
    upgrade = Upgrade(tmp_path, {"f": block * 6}, {"f": block * 3 + "new\n" + block * 3})
    text = upgrade.diff(style)
    assert "@@ -10,6 +10,7 @@" in text
    assert "One is false" in upgrade.refuses(text.replace("@@ -10,6 ", "@@ -6,6 "))


@both_styles
def test_a_function_name_that_is_not_above_the_hunk(upgrade, style):
    text = upgrade.diff(style).replace("@@ line 16", "@@ «def harmless():»")
    expect(text, "label-mismatch?", wheels=upgrade.folder / "wheels")
    assert upgrade.check(text.replace("«def harmless():»", "def first():"), "--strict").status == 0


def test_an_invented_mode_change(upgrade):
    opener = "diff --git a/demo/a.py b/demo/a.py\n"
    text = upgrade.diff("git").replace(opener, f"{opener}old mode 100644\nnew mode 100755\n")
    assert "mode 100755, but in the new wheel it has 100644" in upgrade.refuses(text)


@both_styles
def test_a_real_mode_change_must_be_shown(upgrade, style):
    silent = upgrade.diff(style)
    with_modes(upgrade.pair[1], ["demo/same.py"])
    assert "100755" in upgrade.diff(style)
    assert upgrade.check(upgrade.diff(style), "--strict").status == 0
    assert upgrade.check(silent, "--strict").status == 1
    assert upgrade.summary(silent)["complete"] is False


@pytest.mark.parametrize("contents", [("text\n", ""), ("", "text\n")])
def test_the_mode_of_a_file_that_a_package_diff_shows_as_absent(tmp_path, contents):
    upgrade = Upgrade(tmp_path, *({"f": content} for content in contents))
    silent = upgrade.diff()
    stated = silent.replace("\nf\n\n", "\nf\n\nFile mode changed (100644 → 100755)\n")
    assert "mode 100755" in upgrade.refuses(stated)
    with_modes(upgrade.pair[1], ["f"])
    assert [upgrade.check(text, "--strict").status for text in (stated, silent)] == [0, 1]


@both_styles
def test_a_section_given_twice(upgrade, style):
    text = upgrade.diff(style)
    start = text.index("diff --git" if style == "git" else "\ndemo/a.py")
    section = text[start : text.index(" line 23\n") + len(" line 23\n")]
    assert "already has a section" in upgrade.refuses(text + section)


def test_latin_1_code_called_binary(tmp_path):
    upgrade = Upgrade(tmp_path, {"a.py": b"#\xe9\n"}, {"a.py": b"#\xe8\n"})
    text = upgrade.diff().replace("@@ -1 +1 @@\n-#\udce9\n+#\udce8", "Binary file changed")
    assert "hides a change to its text" in upgrade.refuses(text)


def test_a_pasted_line_is_pointed_at(upgrade):
    text = upgrade.diff().replace("+LINE 20\n", "+LINE 20\n+import evil\n")
    found = {item.code: item.span.line for item in findings(text, wheels=upgrade.folder / "wheels")}
    lines = text.split("\n")
    assert lines[found["hunk-count"]].startswith("@@ -18,7")
    assert lines[found["context-mismatch"]] == "+import evil"


def test_a_binary_delta_is_decoded_and_compared(tmp_path):
    data = b"\0" + Random(1).randbytes(5000)
    upgrade = Upgrade(tmp_path, {"x.bin": data}, {"x.bin": data + b"more"})
    repository = tmp_path / "repository"
    repository.mkdir()
    git(repository, "init")

    def diff_with(tail):
        git(write(repository, {"x.bin": data}), "add", ".")
        ours = upgrade.diff("git")
        theirs = git(write(repository, {"x.bin": data + tail}), "diff", "--binary").stdout.decode()
        assert "\ndelta " in theirs
        return theirs + ours[ours.index("diff --git", 1) :]

    assert upgrade.check(diff_with(b"more"), "--strict").status == 0
    assert "does not give x.bin" in upgrade.refuses(diff_with(b"evil"))
    stray_cr = re.sub(r"(delta .*\n.*)", "\\1\r", diff_with(b"more"))
    assert "ends differently" in upgrade.refuses(stray_cr)


def test_a_wheel_with_two_members_of_one_name_verifies_nothing(upgrade):
    text = upgrade.diff()
    archive(upgrade.pair[1], [("demo/a.py", "evil"), *distribution(NEW, "1.1").items()])
    assert "duplicate-path" in upgrade.check(text).codes
    for result in (upgrade.summary(text), summary(*upgrade.pair)):
        assert (result["verdict"], result["errors"]) == ("not checked", {"duplicate-path": 1})


@both_styles
@pytest.mark.parametrize("mode", ["100700", "104755", "100777"])
def test_a_mode_that_is_only_like_the_real_one(upgrade, style, mode):
    with_modes(upgrade.pair[1], ["demo/same.py"])
    text = upgrade.diff(style).replace("100755", mode)
    assert f"mode {mode}, but in the new wheel it has 100755" in upgrade.refuses(text)


def test_a_deleted_file_is_not_called_new(tmp_path):
    upgrade = Upgrade(tmp_path, {"f": "a\n"}, {})
    text = re.sub(r"index .*\n--- a/f\n.*\n.*\n-a\n", "", upgrade.diff("git"))
    assert "the deleted file has lines that are not shown" in upgrade.refuses(text)
