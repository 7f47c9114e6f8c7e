"""What a diff proves on its own."""

import pytest

from support.builders import TITLE, digest, hunk, package_diff, row
from support.checks import expect, findings, fixed, unmarked

OLD, NEW = "LIMIT = 5\nx\ny\nz\n", "LIMIT = 50\nx\ny\nz\n"
EDIT = hunk("-LIMIT = 5", "+LIMIT = 50", " x", " y", " z")


def changed(old, new, size=None):
    added = row("a.py", new) if size is None else f"a.py,{digest(new)},«{size}»"
    return ["-" + row("a.py", old), "+" + added]


def test_a_true_diff_is_clean():
    assert findings(package_diff({"a.py": EDIT}, changed(OLD, NEW))) == []


def test_a_size_that_the_hunks_contradict():
    [found] = expect(package_diff({"a.py": EDIT}, changed(OLD, NEW, 99)), "size-mismatch")
    assert "99" in found.message
    assert "17 bytes" in found.message
    assert [related.message for related in found.related] == ["The old size", "The file's hunks"]


def test_sizes_are_in_utf8_bytes():
    expect(package_diff({"a.py": hunk("-a", "+é😀", " x", " y", " z")}, changed("a\n", "é😀\n")))


def test_hidden_crlf_excuses_one_byte_a_line_and_no_more():
    edit = hunk("+one", "+two", " x", " y", " z")
    old = "x\r\ny\r\nz\r\n"
    expect(package_diff({"a.py": edit}, changed(old, "one\r\ntwo\r\n" + old)))
    for size in (len(old) + 9, len(old) + 11):
        expect(package_diff({"a.py": edit}, changed(old, "other", size)), "size-mismatch")


def test_a_hidden_final_newline_excuses_one_byte_only_at_the_end_of_the_file():
    at_end = hunk(" x", "-a", "+b")
    expect(package_diff({"a.py": at_end}, changed("x\na\n", "x\nb")))
    expect(package_diff({"a.py": at_end}, changed("x\na\n", "other", 7)), "size-mismatch")
    expect(package_diff({"a.py": EDIT}, changed(OLD, NEW, len(NEW) - 1)), "size-mismatch")


@pytest.mark.parametrize("content", ["a\nb\n", "a\nb", "a\r\nb\r\n", "a\r\nb"])
def test_a_whole_file_is_hashed_in_every_reading(content):
    expect(package_diff({"a.py": hunk("+a", "+b")}, ["+" + row("a.py", content)]))
    expect(package_diff({"a.py": hunk("-a", "-b")}, ["-" + row("a.py", content)]))


def test_a_forged_line_in_a_new_file():
    rows = [f"+a.py,«{digest(b'good' + bytes([10]))}»,5"]
    [found] = expect(package_diff({"a.py": hunk("+evil")}, rows), "hash-mismatch")
    assert digest("evil\n") in found.message


def test_a_forged_deleted_file_is_the_old_releases_fault():
    expect(package_diff({"a.py": hunk("-evil")}, [f"-a.py,«{digest('good')}»,5"]), "hash-mismatch?")


def test_an_empty_file_that_gains_content_is_not_new():
    expect(package_diff({"a.py": hunk("+a")}, changed("", "a\n")))


def test_a_changed_file_cannot_keep_its_hash():
    expect(package_diff({"a.py": EDIT}, [f" a.py,«{digest(OLD)}»,{len(OLD)}"]), "hash-mismatch")


def test_one_hash_has_one_size():
    rows = [" " + row("a.py", "abc"), " " + row("b.py", "abc"), f"+c.py,{digest('abc')},«4»"]
    [found] = expect(package_diff({}, rows), "size-mismatch")
    assert found.related


@pytest.mark.parametrize("line", [f"+a.py,{digest('')},«3»", f"+a.py,{digest('abc')},«0»"])
def test_only_the_empty_digest_has_size_zero(line):
    expect(package_diff({}, [line]), "size-mismatch")


def test_a_git_diff_hides_nothing():
    def diff(content):
        return (
            "diff --git a/a.py b/a.py\nnew file mode 100644\n--- /dev/null\n+++ b/a.py\n"
            "@@ -0,0 +1 @@\n+a\n"
            "--- a/d-1.dist-info/RECORD\n+++ b/d-1.dist-info/RECORD\n@@ -0,0 +1 @@\n"
            f"+a.py,«{digest(content)}»,2\n"
        )

    expect(unmarked(diff("a\n"))[0])
    expect(diff("a\r\n"), "hash-mismatch")


def test_a_renamed_file_is_proven_through_both_rows():
    rows = ["-" + row("pkg/a.py", OLD), f"+pkg/b.py,{digest(NEW)},«5»"]
    expect(package_diff({"pkg/{a.py → b.py}": EDIT}, rows), "size-mismatch")


def test_a_damaged_hunk_proves_nothing_more():
    text = package_diff(
        {"a.py": EDIT.replace("@@ -1,4 +1,4 @@", "«@@ -1,4 +1,4 @@»") + "\n+more"},
        changed(OLD, NEW),
    )
    expect(text, "hunk-count")


def test_a_change_that_a_complete_record_lacks():
    expect(package_diff({"«b.py»": EDIT}, changed(OLD, NEW)), "unrecorded-change?")


def test_a_row_outside_an_excerpt_is_unknown_not_absent():
    excerpt = hunk(*changed(OLD, NEW), *(" " + row(name, name) for name in "xyz"))
    expect(
        package_diff({"b.py": EDIT, "{demo-1.0.dist-info → demo-1.1.dist-info}/RECORD": excerpt})
    )


def test_a_vendored_record_proves_nothing_about_the_release():
    vendored = {"v/a.py": EDIT, "v/x-1.dist-info/RECORD": hunk(" " + row("a.py", OLD), "+b,,")}
    expect(package_diff(vendored))


def test_change_not_shown_is_one_note_on_the_title():
    [found] = findings(package_diff({}, [*changed(OLD, NEW), "+" + row("a/b.txt", "b")]))
    assert (found.code, found.severity, found.span.line) == ("change-not-shown", "info", 0)
    assert "2 changed files" in found.message


METADATA = "{demo-1.0.dist-info → demo-1.1.dist-info}/METADATA"


def release(title=TITLE, version="1.1"):
    old, new = "Version: 1.0\n", unmarked(f"Version: {version}\n")[0]
    rows = [
        "-" + row("demo-1.0.dist-info/METADATA", old),
        "+" + row("demo-1.1.dist-info/METADATA", new),
    ]
    return package_diff({METADATA: hunk("-Version: 1.0", f"+Version: {version}")}, rows, title)


def test_version_mismatch_points_at_the_odd_one_out():
    expect(release())
    expect(release(version="1.1.0"))
    expect(release(TITLE.replace("demo", "Demo")))
    expect(release(version="«1.2»"), "version-mismatch")
    expect(release(TITLE.replace("1.1", "«1.2»")), "version-mismatch")
    expect(release(TITLE.replace("demo", "«other»")), "version-mismatch")
    expect(
        release().replace("→ demo-1.1.dist-info}/RECORD", "→ demo-«2».dist-info}/RECORD"),
        "version-mismatch",
    )


def test_rewriting_a_size_is_never_a_safe_fix():
    text, _ = unmarked(package_diff({"a.py": EDIT}, changed(OLD, NEW, 99)))
    assert fixed(text) == text
    assert fixed(text, unsafe=True) == package_diff({"a.py": EDIT}, changed(OLD, NEW))
