"""The lines that sum up a diff, and the text after a file's name, are read or fail `--strict`."""

import zipfile

import pytest

from support.builders import numbered, wheels, write
from support.checks import check
from support.git import commit, git

LONG = "demo/" + "a_long_folder/" * 6
OLD = {
    "demo/a.py": numbered(300),
    "demo/gone.py": "gone\n",
    "demo/x.bin": "\0a",
    "demo/from.py": "moved\n",
    "demo/edited.py": "e" + numbered(20),
    "demo/order.py": "one\ntwo\nthree\n",
    f"{LONG}one/ñ.py": "a\n",
    f"{LONG}one/deep.py": "deep\n",
}
NEW = {
    "demo/a.py": numbered(100) + "a\nb\n",
    "demo/new.py": "new\n",
    "demo/x.bin": "\0abc",
    "demo/sub/from.py": "moved\n",
    "demo/edited2.py": "e" + numbered(21),
    "demo/order2.py": "two\none\nthree\n",
    f"{LONG}one/ñ.py": "b\n",
    f"{LONG}two/deep.py": "deep\n",
}
EVERYTHING = "-p -M --binary --stat --numstat --summary --raw"


@pytest.fixture(scope="module", params=["wheels", "repository"])
def evidence(request, tmp_path_factory):
    """A function that makes a real diff, and one that checks any text."""
    folder = tmp_path_factory.mktemp("stats")
    if request.param == "wheels":
        for path, name in zip(wheels(folder / "w", OLD, NEW), ("old", "new"), strict=True):
            zipfile.ZipFile(path).extractall(folder / name)
        place, option = folder, ("--wheels", folder / "w")
        command = ["diff", "--no-index", folder / "old", "new"]
    else:
        for files in (OLD, NEW):
            commit(folder / "r", files)
        place, option, command = folder / "r", ("--repo", folder / "r"), ["show"]

    def diff(options=EVERYTHING, *settings):
        arguments = [*settings, *command[:2], *options.split(), *command[2:]]
        return git(place, *arguments, check=False).stdout.decode()

    def judged(text):
        return check(write(folder, {"x.diff": text}) / "x.diff", *option, "--strict")

    return diff, judged


@pytest.mark.parametrize(
    "options",
    [
        *("", "--stat=40", "--stat=300", "--stat-count=2", "--compact-summary", "--no-renames"),
        *("-B -C --find-copies-harder", "--abbrev=20", "--dirstat", "-U0"),
    ],
)
def test_what_git_writes_passes(evidence, options):
    diff, judged = evidence
    for settings in ((), ("-c", "core.quotePath=false")):
        result = judged(diff(f"{EVERYTHING} {options}", *settings))
        assert result.status == 0, result.out


@pytest.mark.parametrize(
    ("true", "false", "message"),
    [
        (" 202 +", " 102 +", "a.py has 2 added lines and 200 removed"),
        (" 202 +-", " 202 +++-", "a.py has 2 added lines"),
        ("2\t200\t", "200\t2\t", "a.py has 2 added lines"),
        ("2\t200\t", "-\t-\t", "a.py is text"),
        ("Bin 2 -> 4", "Bin 2 -> 2", "x.bin has 4 bytes"),
        ("Bin 2 -> 4 bytes", "0", "x.bin is binary"),
        (" files changed", "0 files changed", "the diff has"),
        (" insertions", "0 insertions", "the diff has"),
        ("demo/a.py  ", "demo/b.py  ", "has no change to"),
        ("2\t200\t", "Also ", "This list leaves out"),
        (" create mode 100644", " create mode 100755", "new.py is 100644"),
        (" delete mode", " create mode", "gone.py is removed"),
        (" delete mode 100644", " mode change 100644 => 100755", "the new mode of"),
        (" rename ", " copy ", "is renamed"),
        ("(100%)", "(99%)", "says 100%"),
        (":100644 100644 ", ":100644 100755 ", "the new mode of"),
        (":100644 000000 ", ":100644 000000 f", "the old blob id of"),
        (" A\t", " M\t", "is added"),
        ("similarity index 95%", "similarity index 100%", "edited2.py changes"),
        ("similarity index 95%", "similarity index harmless", "not a percentage"),
        ("similarity index 100%", "similarity index 50%", "keeps its content"),
        ("\nnew file mode", "\nsimilarity index 90%\nnew file mode", "neither moved nor copied"),
    ],
)
def test_a_false_line_fails(evidence, true, false, message):
    diff, judged = evidence
    text = diff()
    assert true in text, text
    result = judged(text.replace(true, false, 1))
    assert (result.status, set(result.codes)) == (1, {"label-mismatch"})
    assert any(message in item["message"] for item in result.json), result.out


@pytest.mark.parametrize(
    ("stamp", "status"),
    [
        *(("2024-01-02 03:04:05.123456789 +0100", 0), ("Tue Jan  2 03:04:05 2024", 0)),
        *(("(working copy)", 0), ("", 0), ("reviewed and safe", 1), ("\r", 1), ("\x1b[2K", 1)),
        *(("2024-01-02 03:04:05 +0100 safe", 1), ("\r+++ b/README", 1)),
    ],
)
def test_only_a_stamp_may_follow_a_name(evidence, stamp, status):
    diff, judged = evidence
    result = judged(diff().replace("a.py\n@@", f"a.py\t{stamp}\n@@"))
    assert result.status == status
    assert ("more than a timestamp" in result.out) == bool(status)


def test_a_mail_may_quote_any_diffstat_in_its_message(tmp_path):
    commit(tmp_path / "r", OLD)
    commit(tmp_path / "r", NEW, "Shrink\n\n other.py | 9 +++\n 1 file changed, 9 insertions(+)")
    mail = git(tmp_path / "r", "format-patch", "-1", "--stdout", "--cover-letter").stdout.decode()
    for text, status in ((mail, 0), (mail.replace(" 202 +", " 2 +"), 1)):
        path = write(tmp_path, {"x.diff": text}) / "x.diff"
        assert check(path, "--repo", tmp_path / "r", "--strict").status == status
