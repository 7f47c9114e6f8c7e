"""Other projects' test patches in ../shared, against git's reading of them."""

import json

import pytest

from support.checks import analyse, check, fixed, problems, summary
from support.needs import shared

ODD_NAMES = {
    # git keeps a timestamp, or padding and a prefix, as part of these names.
    "diff.py-python25.diff": "trunk/diff.py",
    "139-file-with-space-delimited-dash.diff": "strange - file.txt",
}
REFUSED_BY_GIT = {
    # Files, lines added, lines removed, findings.
    "sample1.diff": (1, 12, 8, "hunk-count"),
    "sample2.diff": (2, 9, 1, "hunk-count"),
    "sample5.diff": (2, 6, 2, "missing-prefix"),
    "sample6.diff": (1, 12, 8, "hunk-count"),
    "sample7.diff": (1, 8, 6, "hunk-count"),
    "apache-attachment-2241.diff": (1, 1, 1),
    "cvs-header.diff": (1, 0, 0, "empty-hunk"),
    "diff-context-blah.diff": (1, 8, 3, "hunk-count"),
    "diff-context.diff": (1, 5, 3),
    "diff-default.diff": (1, 5, 3),
    "diff-ed.diff": (0, 0, 0, "unsupported-format"),
    "diff-rcs.diff": (0, 0, 0, "unsupported-format"),
    "git-oneline-add.diff": (1, 1, 0, "missing-final-newline"),
    "git-oneline-rm.diff": (1, 0, 1, "missing-final-newline"),
    "mozilla-252983.diff": (1, 1, 1),
    "svn-context.patch": (3, 9, 6),
    "svn-default.patch": (3, 9, 6),
    "bin_fragment_delta_modify.patch": (1, 0, 0, "malformed-file-header"),
    "file_bin_modify.patch": (1, 0, 0, "malformed-file-header"),
    "no_files.patch": (0, 0, 0),
    "svn-added-new-empty-file.diff": (1, 0, 0),
    "context-format.diff": (1, 3, 1),
    "missing-hunk-line.diff": (2, 3, 2, "hunk-count"),
    "125-merge-conflict-1.diff": (1, 18, 0),
    "125-merge-conflict-2.diff": (1, 24, 0),
    "189-merge-conflict.1.diff": (1, 17, 0),
    "189-merge-conflict.2.diff": (0, 0, 0, "unsupported-format"),
    "189-merge-conflict.3.diff": (1, 23, 0, "hunk-count"),
    "189-merge-conflict.4.diff": (1, 4, 0),
    "189-merge-conflict.5.diff": (1, 5, 0),
    "388-whitespace_error_keep_plus_minus_marker": (1, 1, 0, "hunk-count"),
    "72-color-moved-3.diff": (0, 0, 0, "unsupported-format"),
    "822-hunk-header-within-merge-conflict.diff": (3, 293, 0),
}


def corpus():
    expected = json.loads(shared("patches/expected.json").read_text("utf-8"))
    return {shared(f"patches/{name}"): entry["numstat"] for name, entry in expected.items()}


def test_what_git_reads_gives_gits_files_and_counts(subtests):
    for path, numstat in corpus().items():
        if numstat is None:
            continue
        with subtests.test(path.name):
            assert check(path).codes == (["ignored-lines"] if "blah" in path.name else [])
            files = [file for file in summary(path)["files"] if file["shown"]]
            counts = [(file["added"] or 0, file["removed"] or 0) for file in files]
            assert counts == [tuple(n if isinstance(n, int) else 0 for n in e[:2]) for e in numstat]
            # git drops a first folder even where it is no prefix.
            names = [ODD_NAMES.get(path.name, entry[2]) for entry in numstat]
            assert all(f["path"].endswith(name) for f, name in zip(files, names, strict=True))


def test_what_git_refuses_has_a_stated_result():
    results = {}
    for path, numstat in corpus().items():
        if numstat is None:
            sections = analyse(path.read_bytes().decode(errors="replace")).document.sections
            counts = sum(s.added for s in sections), sum(s.removed for s in sections)
            results[path.name] = (len(sections), *counts, *(f["code"] for f in check(path).json))
    assert results == REFUSED_BY_GIT


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("dashes", [("f", 1, 1)]),
        ("signature", [("f", 1, 1)]),
        ("lone-cr", [("f", 1, 1)]),
        ("quoted", [("ñ", 1, 1)]),
        ("spaces", [("p b/q", 1, 1)]),
        ("prefixes", [("f", 1, 1)]),
        ("no-names", [(None, 1, 1)]),
        ("crlf", [("f", 1, 1)]),
        ("prose", [("f", 1, 1)]),
        ("no-newline", [("f", 1, 1)]),
    ],
)
def test_cases_that_trip_other_tools(name, files):
    path = shared(f"cases/{name}.patch")
    assert check(path).json == []
    assert [(f["path"], f["added"], f["removed"]) for f in summary(path)["files"]] == files


def test_a_rename_with_a_signature_and_a_merge():
    [file] = summary(shared("cases/rename-signature.patch"))["files"]
    assert (file["status"], file["added"], file["removed"]) == ("renamed", 0, 0)
    assert check(shared("cases/combined.patch")).json == []


@pytest.mark.parametrize(("name", "counts"), [("undercount", "+1,3 "), ("overcount", "-1,2 +1,2 ")])
def test_miscounted_cases_are_mended(name, counts):
    text = shared(f"cases/{name}.patch").read_text()
    assert [(found.code, found.severity) for found in problems(text)] == [("hunk-count", "error")]
    assert counts in fixed(text)
    assert problems(fixed(text)) == []
