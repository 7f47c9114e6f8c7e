"""The real package diffs in ../shared, as they are and spoiled."""

import re
import zipfile
from collections import Counter

import pytest

from support.checks import analyse, check, cli, problems, summary
from support.git import git, read_tree
from support.samples import DOWNLOADS, SAMPLES, published, sample, sample_wheels

each_sample = pytest.mark.parametrize("name", SAMPLES)


def text_of(name):
    return sample(name).read_text("utf-8")


@each_sample
def test_a_sample_is_clean_and_lists_its_changes(name):
    assert check(sample(name)).codes == []
    analysis = analyse(text_of(name))
    [changes], sections = analysis.changesets, analysis.document.sections
    rows = Counter((bool(pair.old), bool(pair.new)) for pair in changes.pairs if pair.changed)
    assert SAMPLES[name] == (
        len(sections),
        sum(len(section.hunks) for section in sections),
        *(rows[False, True], rows[True, False], rows[True, True]),
        len(changes.unshown),
    )


@each_sample
def test_a_summary_fits_one_screen(name):
    lines = cli("summary", sample(name)).out.splitlines()
    assert 10 < len(lines) <= 36
    assert max(map(len, lines)) <= 80


def spoil(text, pattern, replacement):
    """The text with the first match replaced, and that match's line."""
    match = re.search(pattern, text, re.MULTILINE)
    spoiled = text[: match.start()] + match.expand(replacement) + text[match.end() :]
    return spoiled, text.count("\n", 0, match.start())


@pytest.mark.parametrize(
    ("pattern", "replacement", "code"),
    [
        (r"^(\+sky/optimizer.py,sha256=).", r"\1", "malformed-hash"),
        (r"^(\+sky/optimizer.py,.*,)", r"\g<1>1", "size-mismatch"),
        (r"^@@ -75,7", "@@ -75,9", "hunk-count"),
        (r"^(@@ -176,7 \+177),8", r"\1,2", "hunk-count"),
    ],
)
def test_one_spoiled_value_gives_one_finding_on_its_line(pattern, replacement, code):
    spoiled, line = spoil(text_of("20250410-20250411"), pattern, replacement)
    assert [(found.code, found.span.line) for found in problems(spoiled)] == [(code, line)]


@each_sample
def test_every_spoiled_count_is_found_alone(name):
    lines = text_of(name).split("\n")
    for at, line in enumerate(lines):
        for group, step in ((1, 1), (2, -1), (1, -1), (2, 1)):
            match = re.match(r"@@ -\d+,(\d+) \+\d+,(\d+)", line)
            if match and (count := int(match[group]) + step) >= 0:
                header = f"{line[: match.start(group)]}{count}{line[match.end(group) :]}"
                found = problems("\n".join([*lines[:at], header, *lines[at + 1 :]]))
                assert [(f.code, f.span.line) for f in found] == [("hunk-count", at)], header


def test_a_word_added_to_any_file_contradicts_its_row():
    text = text_of("20250410-20250411")
    lines = text.split("\n")
    for section in analyse(text).document.sections[:9]:
        at = next(n for n in range(section.start, section.end) if lines[n].startswith("+"))
        [found] = problems("\n".join([*lines[:at], lines[at] + " word", *lines[at + 1 :]]))
        assert found.code == "size-mismatch"
        assert lines[found.span.line].startswith(f"+{section.path},")


@pytest.mark.network
@each_sample
def test_a_sample_verifies_against_its_wheels(name):
    sample_wheels(name)
    assert summary(sample(name), "--wheels", DOWNLOADS)["verdict"] == "verified"
    result = check(sample(name), "--wheels", DOWNLOADS, "--strict")
    assert (result.codes, result.status) == ([], 0 if name == "20250410-20250411" else 1)
    assert check(sample(name), "--strict").status == 1


@pytest.mark.network
@each_sample
def test_our_diff_of_the_wheels_is_true_and_complete(name, tmp_path):
    old, new = sample_wheels(name)
    assert cli("diff", old, new, "-o", tmp_path / "ours.diff").status == 0
    for evidence in ((), ("--wheels", DOWNLOADS)):
        result = check(tmp_path / "ours.diff", *evidence)
        assert result.codes == []
        assert "change-not-shown" not in result.out
    ours, theirs = (
        {(file["path"], file["status"]) for file in summary(path)["files"]}
        for path in (tmp_path / "ours.diff", sample(name))
    )
    assert ours == theirs

    for wheel, folder in ((old, "old"), (new, "new")):
        zipfile.ZipFile(wheel).extractall(tmp_path / folder)
    git(tmp_path / "old", "apply", stdin=cli("diff", old, new, "--style", "git").data)
    assert read_tree(tmp_path / "old") == read_tree(tmp_path / "new")


@pytest.mark.network
def test_the_summaries_name_what_matters():
    def added(name):
        signals = summary(*sample_wheels(name))["signals"]
        return {s["subject"] for s in signals if s["kind"] == "dependency-added" and not s["extra"]}

    assert added("20250804-20250807") == {"aiohttp"}
    assert added("20250216-20250217") == {
        *("aiofiles", "fastapi", "httpx", "pydantic"),
        *("python-multipart", "setproctitle", "uvicorn"),
    }
    assert summary(*sample_wheels("20250410-20250411"))["signals"] == []
    text = cli("summary", sample("20250216-20250217"), "--wheels", DOWNLOADS).out
    assert "sky/client/cli.py is a copy of sky/cli.py" in text
    assert "setproctitle" in text


@pytest.mark.network
@pytest.mark.parametrize(
    ("wheel", "expected"),
    [
        (("furo", "2022.12.7"), {"malformed-hash": 83}),
        (
            ("black", "22.10.0", "--platform=macosx_11_0_x86_64", "--python-version=3.10"),
            {"hash-mismatch": 1},
        ),
        (("maturin", "0.7.7", "--platform=win_amd64"), {"backslash-path": 1}),
        (("wcwidth", "0.8.3"), {}),
    ],
)
def test_real_faulty_wheels(wheel, expected):
    assert Counter(check(published(*wheel)).codes) == expected
