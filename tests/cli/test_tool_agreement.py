"""Whole series and mailboxes: no warning where quilt or git am takes them, and one where not."""

import base64

import pytest

from support.builders import numbered, write
from support.checks import check, cli, summary
from support.git import commit, git
from support.quilt import quilt

FILE = numbered(12).replace("line 6", "\tline 6")
HEAD = "--- a/f\n+++ b/f\n"
HUNK = "@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n \tline 6\n"
PATCH = HEAD + HUNK
OTHER = f"{HEAD}@@ -9,3 +9,3 @@\n line 9\n-line 10\n+ten\n line 11\n"
SHOWN = "--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n"


def mail(body, transfer="8bit"):
    return (
        "From 1 Mon Sep 17 00:00:00 2001\nFrom: A <a@example.org>\nSubject: Change\n"
        f"Content-Transfer-Encoding: {transfer}\n\n{body}"
    )


def prefixed(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, {"f": FILE})


def complaints(*arguments):
    found = check(*arguments, "--root", ".").json
    return " ".join(item["message"] for item in found if item["severity"] != "info")


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (mail(base64.encodebytes(PATCH.encode()).decode(), "base64"), "does not decode"),
        (mail(PATCH.replace("line 4", "li=\nne 4"), "quoted-printable"), "does not decode"),
        (mail(f"Caf=C3=A9\n---\n{PATCH}", "quoted-printable"), None),
        (f"Description: Unlike\n{prefixed(' ', SHOWN)}{PATCH}", "indented diff"),
        (mail(f"Unlike\n{prefixed('    ', SHOWN)}---\n{PATCH}"), "indented diff"),
        (mail(f"Unlike\n{prefixed('> ', SHOWN)}---\n{PATCH}"), None),
        (mail(f"Unlike\n{prefixed('  ', HUNK)}---\n{PATCH}"), None),
        (HEAD, "holds no diff"),
        ("Binary files a/f and b/f differ\n", "holds no diff"),
        (PATCH.replace("/f", "//f"), None),
        (PATCH.replace(" \t", "\t"), None),
        (PATCH.replace(" \tline 6", "\tline 7"), "leading space"),
        (PATCH.replace(" line 4", "line 4"), "leading space"),
        (f"--- f\n+++ f\n{HUNK}", "give it -p0"),
        (f"--- x/y/f\n+++ x/y/f\n{HUNK}", "give it -p2"),
    ],
)
def test_a_listed_patch_is_read_as_patch_reads_it(root, patch, cause):
    write(root, {"patches/series": "a.patch\n", "patches/a.patch": patch})
    said = complaints("patches/series")
    [line] = summary("patches/series", "--root", ".")["patches"]
    assert (quilt(root, "push").returncode == 0) == (cause is None)
    if cause:
        assert cause in said
        assert cause in line["reason"]
    else:
        assert (said, line["status"]) == ("", "applies")


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        ("a.patch\r\n", "LF line ends"),
        ("a.patch -p1\r\n", "LF line ends"),
        ("\ufeffa.patch\n", "byte order mark"),
        ("  # why\na.patch\n", "indented #"),
        ("a.patch -pab\n", "number after -p"),
        ("# why\r\n  a.patch -p 1 # -pab\r\n\n", None),
    ],
)
def test_a_series_file_is_read_as_quilt_reads_it(root, series, cause):
    write(root, {"patches/series": series, "patches/a.patch": PATCH})
    said = complaints("patches/series")
    assert (quilt(root, "push", "-a").returncode == 0) == (cause is None)
    assert cause in said if cause else not said


@pytest.mark.parametrize("pushed", [0, 1])
def test_a_patch_that_upstream_took_is_a_warning_until_it_is_unlisted(root, pushed):
    write(root / "patches", {"series": "a.patch\nb.patch\n", "a.patch": OTHER, "b.patch": PATCH})
    write(root, {"f": FILE.replace("line 5", "five")})
    if pushed:
        quilt(root, "push")
    assert "take the patch out of the series" in complaints("patches/series")
    assert check("patches/series", "--root", ".", "--strict").status == 1
    assert quilt(root, "push", "-a").returncode


@pytest.mark.parametrize(
    ("mailbox", "cause"),
    [
        (mail(PATCH) + mail(OTHER), None),
        (mail(PATCH) + mail(PATCH), "already applied"),
        (mail("A cover letter\n") + mail(PATCH), "--empty=drop"),
        ("\ufeff" + mail(PATCH), "byte order mark"),
    ],
)
def test_a_mailbox_is_read_as_git_am_reads_it(root, mailbox, cause):
    commit(root, {"f": FILE})
    said = complaints(write(root, {"all.mbox": mailbox}) / "all.mbox")
    assert (git(root, "am", "all.mbox", check=False).returncode == 0) == (cause is None)
    assert cause in said if cause else not said


def test_a_named_patch_is_told_the_option_that_it_needs(root):
    write(root, {"d/f": FILE, "a.patch": f"--- d/f\n+++ d/f\n{HUNK}"})
    (root / "f").unlink()
    assert "a.patch: applies (with -p0)" in cli("check", "a.patch", "--root", ".").out


@pytest.mark.parametrize("above", ["", "new\nlines\nabove\n"])
def test_a_patch_that_would_go_in_twice_says_so_and_is_not_renumbered(root, above):
    patch = f"{HEAD}@@ -2,2 +2,4 @@\n end\n+added\n+end\n next\n"
    write(root, {"f": f"{above}top\nend\nadded\nend\nnext\n"})
    write(root / "patches", {"series": "a.patch\n", "a.patch": patch})
    result = cli("check", "patches", "--root", ".", "--fix", "--unsafe-fixes")
    assert "offset (it would repeat a change" in result.out
    assert (root / "patches/a.patch").read_text() == patch
    assert quilt(root, "push").returncode == 0
    assert (root / "f").read_text().count("added") == 2
