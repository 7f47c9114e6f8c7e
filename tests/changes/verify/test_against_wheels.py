"""A package diff against its wheels."""

import zipfile

import pytest

from support.builders import archive, distribution, numbered, row, wheel, wheels, write
from support.checks import check, cli, expect, findings, summary

OLD = {"demo/a.py": numbered(30), "demo/moved.py": "moved\n", "demo/gone.py": "gone\n"}
NEW = {
    "demo/a.py": numbered(30).replace("line 2\n", "LINE 2\n").replace("line 28\n", "LINE 28\n"),
    "demo/here.py": "moved\n",
    "demo/fresh.py": "fresh\n",
    "demo/logo.png": b"\x89PNG\0",
    "demo/empty.py": "",
}


@pytest.fixture
def diff(tmp_path):
    return cli("diff", *wheels(tmp_path, OLD, NEW)).out


def without(text, start, end):
    return text[: text.index(start)] + text[text.index(end, text.index(start) + 1) :]


def test_our_diff_is_complete_and_clean(diff, tmp_path):
    assert findings(diff) == []
    assert [found.code for found in findings(diff, wheels=tmp_path)] == ["public-name-removed"]
    assert "demo/{moved.py → here.py}\n\nFile renamed without changes" in diff
    assert "Binary file added (5 bytes)" in diff
    assert "{demo-1.0.dist-info → demo-1.1.dist-info}/METADATA" in diff
    assert "WHEEL\n\n" not in diff
    assert "@@ -0,0 +1 @@\n+fresh\n" in diff


@pytest.mark.parametrize(
    ("true", "forged"),
    [("+LINE 2\n", "+«LINE 3»\n"), ("-line 2\n", "-«line 3»\n"), (" line 4\n", " «line 9»\n")],
)
def test_a_forged_line_of_the_same_length(diff, tmp_path, true, forged):
    expect(diff.replace(true, forged).replace("«", "").replace("»", ""))
    [found] = expect(diff.replace(true, forged), "context-mismatch", wheels=tmp_path)
    assert f'is "{true[1:-1]}"' in found.message


def test_a_dropped_hunk_is_reported_on_the_files_header(diff, tmp_path):
    text = without(diff, "@@ -25,", "\ndemo/empty.py").replace("\ndemo/a.py\n", "\n«demo/a.py»\n")
    [found] = expect(text, "context-mismatch", wheels=tmp_path)
    assert "line 28" in found.message


def test_text_passed_off_as_binary(diff, tmp_path):
    text = diff.replace(
        "demo/fresh.py\n\n@@ -0,0 +1 @@\n+fresh", "«demo/fresh.py»\n\nBinary file added"
    )
    expect(text, "context-mismatch", wheels=tmp_path)


def test_a_forged_row_gives_one_finding(diff, tmp_path):
    _, hashed, _ = row("", "other\n").split(",")
    text = diff.replace(row("demo/fresh.py", "fresh\n"), f"demo/fresh.py,«{hashed}»,6")
    expect(text, "hash-mismatch", wheels=tmp_path)


def test_a_change_behind_records_back_is_found(diff, tmp_path):
    kept = {"demo/same.py": "same\n"}
    text = cli("diff", *wheels(tmp_path, OLD | kept, NEW | kept)).out
    new = wheel(tmp_path, NEW | kept, "1.1", tamper={"demo/same.py": "evil\n", "x.pth": ""})
    codes = [found.code for found in findings(text, wheels=tmp_path)]
    signals = {"startup-hook", "public-name-removed"}
    assert {"hash-mismatch", "unrecorded-file", "change-not-shown", *signals} == set(codes)
    assert "+evil" in cli("diff", tmp_path / "demo-1.0-py3-none-any.whl", new).out


def test_a_damaged_wheel_verifies_nothing_and_says_so(diff, tmp_path):
    members = distribution(NEW, "1.1")
    path = archive(tmp_path / "demo-1.1-py3-none-any.whl", members, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"LINE 28", b"LINE 99"))
    assert [found.code for found in findings(diff, wheels=tmp_path)] == ["not-checked"] * 2


def test_hidden_crlf_and_final_newline_still_verify(tmp_path):
    text = cli("diff", *wheels(tmp_path, {"d/a": "a\r\nb"}, {"d/a": "a\r\nc"})).out
    lossy = text.replace("\r", "").replace("\\ No newline at end of file\n", "")
    assert lossy != text
    assert findings(lossy) == findings(lossy, wheels=tmp_path) == []


@pytest.mark.parametrize("place", ["docs", "dist", "cache/wheels"])
def test_wheels_are_found_without_being_named(diff, tmp_path, monkeypatch, place):
    project = write(tmp_path / "project", {"docs/up.diff": diff.replace("+LINE 2\n", "+LINE 3\n")})
    monkeypatch.chdir(project)
    monkeypatch.setenv("HUNKWISE_CACHE_DIR", str(project / "cache"))
    assert check("docs/up.diff").codes == []
    wheels(project / place, OLD, NEW)
    assert check("docs/up.diff").codes == ["context-mismatch"]


def test_a_wheel_with_other_tags_is_not_taken_and_the_user_is_told(diff, tmp_path):
    for version in ("1.0", "1.1"):
        wheel(tmp_path / "other", {}, version, tags="cp311-cp311-win_amd64")
    assert [found.code for found in findings(diff, wheels=tmp_path / "other")] == ["not-checked"]


def test_the_summary_of_two_wheels(tmp_path):
    files = summary(*wheels(tmp_path, OLD, NEW | {"demo/twin.py": OLD["demo/a.py"]}))["files"]
    by_path = {file.pop("path"): file for file in files}
    assert by_path["demo/a.py"] == {
        "old_path": "demo/a.py",
        "status": "modified",
        "similar_to": None,
        "shown": True,
        "added": 2,
        "removed": 2,
        "old_size": 231,
        "new_size": 231,
        "verdict": "verified",
        "rank": 2,
        "group": "Modified",
        "commit": None,
        "subject": None,
        "symbols": [],
        "symbols_from": None,
    }
    origins = {path: (file["status"], file["old_path"]) for path, file in by_path.items()}
    assert origins["demo/here.py"] == ("renamed", "demo/moved.py")
    assert origins["demo/twin.py"] == ("copied", "demo/a.py")
    assert origins["demo/gone.py"] == ("removed", "demo/gone.py")
    assert origins["demo/empty.py"] == ("added", None)


def test_a_first_folder_cannot_pass_a_module_off_as_a_test(tmp_path):
    pair = wheels(tmp_path, {"a.py": "1\n"}, {"a.py": "2\n"})
    true = cli("diff", *pair, "--style", "git").out
    forged = true.replace("a/a.py", "docs/a.py").replace("b/a.py", "tests/a.py")
    for text, status in ((true, 0), (forged, 1)):
        (tmp_path / "x.diff").write_text(text)
        assert cli("check", tmp_path / "x.diff", "--wheels", tmp_path, "--strict").status == status
