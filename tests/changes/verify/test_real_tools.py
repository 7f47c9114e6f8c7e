"""What git and diff write for two unpacked wheels is true, wherever those were unpacked."""

import subprocess
import zipfile

import pytest

from support.builders import numbered, wheel, with_modes
from support.checks import check, cli, summary
from support.git import commit, git

METADATA = "Requires-Python: >=3.8\nRequires-Dist: idna\nLicense: MIT\n"
OLD = {
    "demo/a.py": numbered(30),
    "demo/same.py": "same\n",
    "demo/run me.sh": "echo\n",
    "demo/gone.py": "gone\n",
    "demo/from.py": "moved\n",
    "DATA/scripts/tool": "#!python\n",
    "DATA/purelib/hook.pth": "import demo\n",
    "INFO/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
}
NEW = {path: content for path, content in OLD.items() if path[5:] not in ("gone.py", "from.py")}
NEW |= {"demo/a.py": numbered(31), "demo/new.py": "new\n", "demo/to.py": "moved\n"}
GIT = "git diff --no-index"
FOLDERS = [
    ("old", "new"),
    ("{}/old", "{}/new"),
    ("{}/old/", "./new/"),
    ("x/1.0", "y/z/1.1"),
    ("{}/a/b/c/d/e/f/g/old", "{}/a/b/c/d/e/f/g/new"),
]


def diff_by(tool, folder, names=FOLDERS[0], old=OLD, new=NEW):
    """Save what a tool says of two unpacked wheels. Only git shows a mode, so only it gets one."""
    executable = ["demo/run me.sh"] * tool.startswith("git")
    pair = (
        wheel(folder / "wheels", old, metadata=METADATA),
        wheel(folder / "wheels", new, "1.1", metadata=METADATA + "Requires-Dist: six\n"),
    )
    for path, marked in zip(pair, ([], executable), strict=True):
        with_modes(path, marked)
    names = [name.format(folder) for name in names]
    for path, name in zip(pair, names, strict=True):
        zipfile.ZipFile(path).extractall(folder / name)
    for path in executable:
        (folder / names[1] / path).chmod(0o755)
    program, *arguments = [*tool.split(), *names]
    if program == "git":
        output = git(folder, *arguments, check=False).stdout
    else:
        output = subprocess.run([program, *arguments], cwd=folder, capture_output=True).stdout
    (folder / "x.diff").write_bytes(output)
    return folder / "x.diff", "--wheels", folder / "wheels"


@pytest.mark.parametrize("names", FOLDERS, ids=" ".join)
@pytest.mark.parametrize("tool", [GIT, f"{GIT} --no-renames", f"{GIT} --no-prefix", "diff -ruN"])
def test_a_diff_of_two_folders_is_verified_with_its_true_signals(tmp_path, tool, names):
    arguments = diff_by(tool, tmp_path, names)
    result = check(*arguments, "--strict")
    codes = sorted(item["code"] for item in result.json)
    assert (result.status, codes) == (0, ["dependency-added", "public-name-removed"])
    assert not any("old/" in file["path"] for file in summary(*arguments)["files"])
    alone = check(arguments[0])
    assert alone.codes == []
    if "--no-prefix" not in tool:  # There, a first folder may be a prefix or a part of the path.
        assert {item["code"] for item in alone.json} <= {"dependency-added"}


@pytest.mark.parametrize("names", FOLDERS[:2], ids=" ".join)
def test_a_mode_cannot_be_given_to_another_file_of_that_name(tmp_path, names):
    old, new = (files | {"demo/sub/run me.sh": "echo\n"} for files in (OLD, NEW))
    path, *options = diff_by(GIT, tmp_path, names, old, new)
    path.write_text(path.read_text().replace("old/demo/run me.sh", "old/demo/sub/run me.sh"))
    assert "context-mismatch" in check(path, *options).codes


def test_git_does_not_apply_a_move_with_absolute_paths(tmp_path):
    commit(tmp_path / "r", {"a": "a\n"})
    patch = b"diff --git a/a b/b\nsimilarity index 100%\nrename from /a\nrename to /b\n"
    (tmp_path / "x.diff").write_bytes(patch)
    assert git(tmp_path / "r", "apply", "--check", stdin=patch, check=False).returncode
    result = check(tmp_path / "x.diff", "--root", tmp_path / "r", "--strict")
    assert result.status == 1
    assert "malformed-file-header" in result.codes


def test_diff_names_both_sides_of_a_new_or_deleted_binary_file(tmp_path):
    arguments = diff_by(
        "diff -ruN", tmp_path, old=OLD | {"a.bin": "\0"}, new=NEW | {"b.bin": "\0b"}
    )
    assert check(*arguments).codes == []
    verdicts = {file["path"]: file["verdict"] for file in summary(*arguments)["files"]}
    assert verdicts["a.bin"] == verdicts["b.bin"] == "not checked"


def test_a_deletion_without_its_lines_is_not_checked(tmp_path):
    commit(tmp_path / "r", {"gone.py": "gone\n"})
    commit(tmp_path / "r", {})
    (tmp_path / "y.diff").write_bytes(git(tmp_path / "r", "show", "-D").stdout)
    with_repository = tmp_path / "y.diff", "--repo", tmp_path / "r"
    for arguments in (diff_by(f"{GIT} -D", tmp_path), with_repository):
        result = check(*arguments, "--strict")
        assert (result.status, result.codes) == (1, [])
        assert "the deleted file's lines are not shown" in result.json[0]["message"]
        assert check(*arguments).status == 0


@pytest.mark.parametrize("second", [("other", "1.0", "1.1"), ("demo", "1.1", "1.2")])
def test_joined_diffs_are_each_held_to_their_own_wheels(tmp_path, second):
    name, before, after = second
    folder, path = tmp_path / "wheels", tmp_path / "x.diff"
    pairs = (
        (wheel(folder, OLD), wheel(folder, NEW, "1.1")),
        (wheel(folder, NEW, before, name), wheel(folder, OLD | {"demo/a.py": "a\n"}, after, name)),
    )
    first, last = (cli("diff", *pair, "--style", "git").out for pair in pairs)
    for text, status in (
        (first + last, 0),
        (first + last.replace("\n+a\n", "\n+b\n"), 1),
        (first.replace("+line 31", "+line 32") + last, 1),
        (f"{first}All of the rest is safe\n{last}", 1),
    ):
        path.write_text(text)
        result = check(path, "--wheels", folder, "--strict")
        assert result.status == status, result.out
    assert len(summary(path, "--wheels", folder)["evidence"]) == len({*pairs[0], *pairs[1]})
