"""An edited file is one finding, and a message shows the difference first."""

import pytest

from support.builders import distribution, hunk, wheel, write
from support.checks import check, cli, problems


@pytest.fixture(params=["installed", "wheel"])
def edited(request, tmp_path):
    def edited(members):
        if request.param == "wheel":
            return wheel(tmp_path, {"demo/a.py": "one\n"}, tamper=members)
        return (
            write(tmp_path, distribution({"demo/a.py": "one\n"}) | members) / "demo-1.0.dist-info"
        )

    return edited


@pytest.mark.parametrize("content", ["two\n", "three\n"])
def test_an_edited_file_is_one_finding(edited, content, snapshot):
    [found] = check(edited({"demo/a.py": content})).json
    assert f"{found['code']}: {found['message']}" == snapshot


def test_a_wrong_size_alone_keeps_its_rule(edited):
    name = "demo-1.0.dist-info/RECORD"
    record = distribution({"demo/a.py": "one\n"})[name].replace(",4\n", ",5\n")
    assert check(edited({name: record})).codes == ["size-mismatch"]


@pytest.mark.parametrize("option", ["--select=size-mismatch", "--ignore=hash-mismatch"])
def test_the_size_is_reported_where_the_hash_is_not(edited, option):
    assert check(edited({"demo/a.py": "three\n"}), option).codes == ["size-mismatch"]


def test_a_lowered_hash_rule_does_not_hide_the_size(edited, tmp_path, monkeypatch):
    write(tmp_path, {"pyproject.toml": '[tool.hunkwise]\nrules = { hash-mismatch = "info" }\n'})
    monkeypatch.chdir(tmp_path)
    result = check(edited({"demo/a.py": "three\n"}))
    assert (result.codes, result.status) == (["size-mismatch"], 1)


def test_one_fix_rewrites_both_fields(tmp_path):
    write(tmp_path, distribution({"demo/a.py": "one\n"}) | {"demo/a.py": "three\n"})
    record = tmp_path / "demo-1.0.dist-info" / "RECORD"
    assert "Fixed 1." in cli("check", record, "--fix", "--unsafe-fixes").out
    assert record.read_text() == distribution({"demo/a.py": "three\n"})["demo-1.0.dist-info/RECORD"]


@pytest.mark.parametrize(
    ("real", "stated"),
    [
        (" " * 24 + "return 1", " " * 24 + "return 2"),
        (" " * 8 + "return 1", " " * 4 + "return 1"),
        ("\t  return 1", "return 1"),
        ("    return 1 ", "    return 1"),
        ("  ", "    "),
    ],
    ids=["text", "depth", "tab", "trailing", "blank"],
)
def test_indentation_is_named_and_not_quoted(tmp_path, real, stated, snapshot):
    write(tmp_path, {"f": f"a\n{real}\nb\n"})
    patch = f"--- a/f\n+++ b/f\n{hunk(' a', f'-{stated}', '+new', ' b')}\n"
    assert [found.message for found in problems(patch, root=tmp_path)] == snapshot
