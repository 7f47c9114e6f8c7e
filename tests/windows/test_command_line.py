"""The command line, under Windows Python."""

import json
import subprocess
import tomllib

import pytest

from support.builders import distribution, numbered, row, wheel, wheels, write
from support.bumps import Bump
from support.checks import check, cli
from support.needs import EXAMPLES
from support.wine import on_z

pytestmark = pytest.mark.windows

PATCH = "--- a/src/f.py\n+++ b/src/f.py\n@@ -4,3 +4,3 @@\n line 4\n-line 5\n+fünf →\n line 6\n"
MISCOUNTED = PATCH.replace("-4,3 +4,3", "-4,9 +4,9")


def crlf(text):
    return text.replace("\n", "\r\n")


def findings(result):
    return [(item["code"], item["message"]) for item in json.loads(result.out)]


def test_a_pipe_gets_the_same_bytes_as_on_linux(wine, monkeypatch):
    pair = sorted(path.name for path in (EXAMPLES / "wheels").iterdir())
    monkeypatch.chdir(EXAMPLES / "wheels")
    result = wine.hunkwise("summary", *pair, cwd=EXAMPLES / "wheels")
    assert result == (0, cli("summary", *pair).out.encode(), b"")
    assert "→".encode() in result.out
    chosen = wine.hunkwise("summary", *pair, cwd=EXAMPLES / "wheels", PYTHONIOENCODING="ascii")
    assert rb"\u2192" in chosen.out


def test_a_diff_is_written_and_read_byte_for_byte(wine, tmp_path):
    content = b"crlf\r\nlf\n\x1a end of file to DOS\n" + "é\n".encode()
    pair = wheels(tmp_path / "my wheels é", {"demo/a.txt": b"a\n"}, {"demo/a.txt": content})
    written = wine.hunkwise("diff", *pair)
    assert written == (0, cli("diff", *pair).out.encode(), b"")
    assert b"+crlf\r\n+lf\n+\x1a" in written.out
    checked = wine.hunkwise("check", "-", "--strict", "--wheels", pair[0].parent, stdin=written.out)
    assert (checked.status, checked.err) == (0, b""), checked.out
    output = write(tmp_path, {"out.diff": "longer\n" * 999}) / "out.diff"
    assert wine.hunkwise("diff", *pair, "-o", output) == (0, b"", b"")
    assert output.read_bytes() == written.out


def test_a_closed_pipe_ends_it_quietly(wine, tmp_path):
    pair = wheels(tmp_path, {}, {"demo/a.txt": numbered(50_000)})
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*wine.command, "diff", *map(on_z, pair)]
    with subprocess.Popen(command, env=wine.environment(), **streams) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)


def test_settings_and_wildcards_take_backslashes(wine, tmp_path):
    write(tmp_path, {"a tree/sub/src/f.py": numbered(9), "p[1]/good.patch": PATCH})
    write(tmp_path, {"p[1]/bad.patch": PATCH.replace("line 5", "other")})
    root = on_z(tmp_path / "a tree/sub").replace("Z:", "z:")
    write(tmp_path, {"pyproject.toml": f"[tool.hunkwise]\nroot = '{root}'\n"})
    result = wine.hunkwise("check", r".\p[1]\*.patch", "--format=json", cwd=tmp_path)
    assert result.status == 1
    assert {item["path"] for item in json.loads(result.out)} == {r".\p[1]\bad.patch"}


def test_fix_keeps_line_ends_and_leaves_a_read_only_file(wine, tmp_path):
    files = {"lf.diff": MISCOUNTED, "crlf.diff": crlf(MISCOUNTED), "locked.diff": MISCOUNTED}
    write(tmp_path, files)
    (tmp_path / "locked.diff").chmod(0o444)
    result = wine.hunkwise("check", "--fix", *files, cwd=tmp_path)
    assert (result.status, b"it is read-only" in result.err) == (2, True)
    after = {path.name: path.read_bytes().decode() for path in tmp_path.iterdir()}
    assert after == {"lf.diff": PATCH, "crlf.diff": crlf(PATCH), "locked.diff": MISCOUNTED}
    piped = wine.hunkwise("check", "--fix", "-", stdin=crlf(MISCOUNTED).encode())
    assert piped.out == crlf(PATCH).encode()


def test_a_crlf_checkout_with_no_git_to_ask(wine, tmp_path):
    write(
        tmp_path, {"tree/src/f.py": crlf(numbered(9)), "lf.diff": PATCH, "crlf.diff": crlf(PATCH)}
    )
    write(tmp_path, {"bad.diff": crlf(PATCH.replace("line 5", "other"))})
    result = wine.hunkwise("check", "*.diff", "--root", "tree", "--format=json", cwd=tmp_path)
    found = [(item["path"], item["code"]) for item in json.loads(result.out)]
    assert found == [("bad.diff", "context-mismatch"), ("lf.diff", "not-checked")]
    assert "CRLF line ends, which git may convert, and git is not on PATH" in findings(result)[1][1]


def test_an_lf_patch_fits_a_crlf_checkout_that_git_converts(wine, tmp_path):
    """There is no git for Windows here, so its answer is a mock."""
    write(tmp_path, {"tree/src/f.py": crlf(numbered(9)), "lf.diff": PATCH})
    script = """
from hunkwise.cli.main import main
from hunkwise.sources.git import line_ends, program
for answer in (b"true", b"false"):
    program.run = lambda folder, command, *_: answer if command == "config" else None
    line_ends._ask.cache_clear()
    print("status", main(["check", "lf.diff", "--root", "tree"]))
"""
    lines = wine.python(script, cwd=tmp_path)
    assert [line for line in lines if line.startswith("status")] == ["status 0", "status 1"]
    assert any("only the line ends differ" in line for line in lines)


def test_a_repository_cannot_be_used_without_git(wine, tmp_path):
    header = "diff --git a/src/f.py b/src/f.py\nindex 1234567..89abcde 100644\n"
    result = wine.hunkwise("check", "-", "--repo", tmp_path, stdin=(header + PATCH).encode())
    assert (result.status, b"git is not on PATH" in result.err) == (2, True)


def test_an_environment_in_the_layout_of_windows(wine, tmp_path):
    site = tmp_path / "env/Lib/site-packages"
    files = distribution({"demo/__init__.py": "", "demo/sub/a.py": "a = 1\r\n"})
    outside = {"Scripts/a.exe": b"MZa", "Scripts/b.exe": b"MZb", "share/c.txt": b"c"}
    spellings = "../../Scripts/a.exe", r"..\..\Scripts\b.exe", on_z(tmp_path / "env/share/c.txt")
    rows = "".join(f"{line}\n" for line in map(row, spellings, outside.values()))
    record = "demo-1.0.dist-info/RECORD"
    write(site, files | {record: crlf(rows + files[record].replace("demo/sub/", "demo\\sub\\"))})
    write(tmp_path / "env", outside | {"pyvenv.cfg": "home = C:\\Python312\r\n"})
    # This one's folder was made by the first, in another case.
    other = distribution({"Demo/b.py": "b = 1\n"}, name="other")
    write(site, {path.replace("Demo/", "demo/"): text for path, text in other.items()})
    result = wine.hunkwise("check", tmp_path / "env", "--strict")
    assert result.status == 0, result.out.decode()

    write(tmp_path / "env", {"Scripts/b.exe": b"MZ!", "Lib/site-packages/evil.pth": "import os"})
    result = wine.hunkwise("check", "env", "--format=json", cwd=tmp_path)
    messages = [message for _, message in findings(result)]
    assert result.status == 1
    assert ["b.exe" in messages[0], "evil.pth" in messages[1], len(messages)] == [True, True, 2]


def test_a_package_folder_that_was_renamed_to_another_case_is_found(wine, tmp_path):
    files = distribution({"demo/__init__.py": "", "demo/sub/a.py": "a = 1\n"})
    site = write(tmp_path / "env/Lib/site-packages", files)
    assert wine.hunkwise("check", site, "--strict").status == 0
    (site / "demo/sub").rename(site / "demo/Sub")
    result = wine.hunkwise("check", site, "--format=json")
    assert (result.status, "demo/Sub/a.py" in findings(result)[0][1]) == (1, True)


def test_one_file_under_two_spellings_is_not_checked(wine, tmp_path):
    def change(name, old, new):
        return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"

    patches = {
        "clash/1.patch": change("f", "a", "b"),
        "clash/2.patch": change("F", "a", "c"),
        "clash/series": "1.patch\n2.patch\n",
        "chain.patch": change("f", "a", "b") + change("F", "b", "c"),
        "move.patch": "diff --git a/f b/F\nrename from f\nrename to F\n",
    }
    write(tmp_path, patches | {"tree/f": "a\n"})
    for name in ("clash/series", "chain.patch", "move.patch"):
        result = wine.hunkwise("summary", name, "--root=tree", "--format=json", cwd=tmp_path)
        last = json.loads(result.out)["patches"][-1]
        assert (last["status"], "letter case" in last["reason"]) == ("not checked", True)
    assert check(tmp_path / "move.patch", "--root", tmp_path / "tree", "--strict").status == 0


def test_a_bump_is_summarised_and_approved_and_no_code_of_the_checkout_is_run(wine, tmp_path):
    bump = Bump(tmp_path)
    write(bump.project, {"multiprocessing.py": "open('ran', 'w')", "uv.lock": crlf(bump.new)})
    arguments = bump.diff, "--wheels", bump.wheels
    result = wine.hunkwise("summary", *arguments, "--format=json", cwd=bump.project)
    assert (result.status, result.err) == (0, b"")
    assert not (bump.project / "ran").exists()
    here = json.loads(cli("summary", *arguments, "--format=json").out)
    there = json.loads(result.out)
    assert there["signals"] == here["signals"] != []
    assert there["verdict"] == here["verdict"]

    for which in (["--package", "loud"], []):  # The second rewrites the file.
        approved = wine.hunkwise("approve", *arguments, *which, cwd=bump.project)
        assert approved.status == 0, approved
    assert bump.hash_of("loud", "1.1") in str(tomllib.loads(bump.approvals.read_text()))
    assert cli("check", *arguments, "--approvals", bump.approvals).status == 0


def test_packages_are_read_in_spawned_processes(wine, tmp_path):
    """The command would hide a pool that failed, by reading them itself."""
    for name in "ab":
        wheel(tmp_path, {f"{name}.py": "import os\n"}, name=name)
    script = """if __name__ == "__main__":
    from pathlib import Path
    from hunkwise.changes.locks import contents
    from hunkwise.settings import Limits
    contents._cores = lambda: 2
    pairs = [contents.ArtifactPair(None, path) for path in Path.cwd().glob("*.whl")]
    insides = [contents.Inside(pair, Limits()) for pair in pairs]
    contents.read_in_processes(insides, lambda *_: None)
    print([bool(inside.known) for inside in insides])
"""
    assert wine.python(script, cwd=tmp_path) == ["[True, True]"]


def test_special_paths_in_a_patch_reach_no_file(wine, tmp_path):
    write(tmp_path, {"tree/f": "a\n", "secret": "a\n"})
    names = "f.", "f::$DATA", "Z:f", "NUL", "sub/con.txt", r"..\secret", on_z(tmp_path / "secret")
    for index, name in enumerate(("f", *names)):
        write(tmp_path, {f"p/{index}.diff": f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n"})
    result = wine.hunkwise("check", "p", "--root", "tree", "--format=json", cwd=tmp_path)
    assert {item["path"] for item in json.loads(result.out)} == {
        rf"p\{index + 1}.diff" for index in range(len(names))
    }, result
